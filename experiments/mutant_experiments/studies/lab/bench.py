"""Playing a study's cells, and keeping their games."""

import collections
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mutant_env import InputError
from mutant_env.arrays import Records
from mutant_env.deals import EVALUATION
from mutant_experiments.evaluation.games_csv import Played, write_games
from mutant_experiments.evaluation.playing import play_all
from mutant_experiments.runs.progress import duration_text, say
from mutant_experiments.runs.workers import Workers
from mutant_experiments.studies.lab.cells import Cell, Level
from mutant_experiments.studies.lab.precision import try_out

# All of a study's games are held in memory, at about 50 bytes each.
MAX_GAMES = 30_000_000
# By the variant's name, and then the level's.
Levels = dict[str, dict[str, Level]]


@dataclass(frozen=True)
class Bench:
    folder: Path
    seed: int
    workers: Workers
    progress: bool

    def sized(self, cells: Sequence[Cell], precision: float | None) -> list[Cell]:
        """Give each cell the games that it needs, and say how long all will take."""
        if precision is None and not self.progress:
            return list(cells)
        levels = _levels_by_variant(cells)
        tried = [try_out(c, self.seed, precision, levels[c.variant.name]) for c in cells]
        games = count_games([cell for cell, _ in tried])
        seconds = sum(seconds for _, seconds in tried) / self.workers.cores
        say(f"{games:,} games should take {duration_text(seconds)}.", self.progress)
        return [cell for cell, _ in tried]

    def play(
        self, cells: Sequence[Cell], stage: str = "study", pool: range = EVALUATION
    ) -> tuple[Levels, list[list[Records]]]:
        """What each cell showed, and its games in each seating."""
        count_games(cells)
        contests = [cell.contests(self.seed, pool) for cell in cells]
        places = {
            self.folder / "parts" / stage / f"{number}-{turn}": contest
            for number, seatings in enumerate(contests)
            for turn, contest in enumerate(seatings)
        }
        played = iter(play_all(places, self.workers, self.progress, rows=False).values())
        outcomes = [[next(played) for _ in seatings] for seatings in contests]
        counts = _levels_by_variant(cells)
        levels: Levels = collections.defaultdict(dict)
        for cell, games in zip(cells, outcomes, strict=True):
            levels[cell.variant.name][cell.level] = Level.of(cell, games, counts[cell.variant.name])
        return dict(levels), outcomes

    def study(self, cells: Sequence[Cell], precision: float | None) -> Levels:
        """Play on evaluation deals, and write games.csv."""
        cells = self.sized(cells, precision)
        levels, outcomes = self.play(cells)
        played = []
        for cell, by_seating in zip(cells, outcomes, strict=True):
            for seating, contest in enumerate(cell.contests(self.seed, EVALUATION)):
                labels = {"variant": cell.variant.name, "level": cell.level, "seating": seating}
                played.append(Played(contest, by_seating[seating], labels=labels))
        write_games(self.folder, played)
        return levels


def count_games(cells: Sequence[Cell]) -> int:
    games = sum(cell.games * len(cell.agents) for cell in cells)
    if games > MAX_GAMES:
        raise InputError(
            f"that takes {games:,} games, and a study may have {MAX_GAMES:,}; "
            "ask for less precision, or for fewer games, agents or variants"
        )
    return games


def _levels_by_variant(cells: Sequence[Cell]) -> dict[str, int]:
    return collections.Counter(cell.variant.name for cell in cells)
