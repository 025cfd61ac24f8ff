"""Playing a study's cells, and keeping their games."""

import collections
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mutant_env import InputError
from mutant_env.arrays import Records
from mutant_env.deals import EVALUATION
from mutant_env.files import atomic_file
from mutant_experiments.contests import write_contests
from mutant_experiments.lab.cells import Cell, Level
from mutant_experiments.lab.precision import try_out
from mutant_experiments.matches import side_shares
from mutant_experiments.parts import Parts, play_all
from mutant_experiments.progress import duration_text, say
from mutant_experiments.tables import as_text
from mutant_experiments.workers import Workers

# All of a study's games are held in memory, at about 50 bytes each.
MAX_GAMES = 30_000_000
_ROWS_AT_ONCE = 200_000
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
            self.folder / "parts" / stage / f"{number}-{turn}": parts
            for number, seatings in enumerate(contests)
            for turn, parts in enumerate(seatings)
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
        seats, first = max(cell.variant.rules.players for cell in cells), 0
        contests = [cell.contests(self.seed, EVALUATION) for cell in cells]
        write_contests(self.folder, [parts for seatings in contests for parts in seatings])
        with atomic_file(self.folder / "games.csv") as file:
            for cell, seatings, played in zip(cells, contests, outcomes, strict=True):
                names = {"variant": as_text(cell.variant.name), "level": as_text(cell.level)}
                for seating, (parts, games) in enumerate(zip(seatings, played, strict=True)):
                    for table in _rows(parts, games, first, names | {"seating": seating}, seats):
                        header = file.tell() == 0
                        table.to_csv(file, header=header, index=False, lineterminator="\n")
                    first += len(games)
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


def _rows(
    parts: Parts, outcomes: Records, first: int, labels: dict[str, object], seats: int
) -> Iterator[pd.DataFrame]:
    """Games are numbered on from `first`."""
    for start in range(0, len(outcomes), _ROWS_AT_ONCE):
        games = np.arange(start, min(start + _ROWS_AT_ONCE, len(outcomes)))
        block, sides = outcomes[games], parts.rules.sides
        shares = side_shares(block["winners"], parts.schedule.rotations).round(6)
        rows = {"game": first + games, "deal": parts.schedule.deal_of(games), **labels}
        for seat in range(seats):
            rows[f"win_share_{seat}"] = shares[:, sides[seat]] if seat < len(sides) else None
        rows["finished"] = (block["winners"] > 0).astype(np.int8)
        counts = [name for name in block.dtype.names or () if name != "winners"]
        rows |= {name: block[name] for name in counts}
        for role in parts.rules.roles():
            values = np.array([as_text(value) for value in role.values])
            for name in [name for name in counts if name.rpartition("_")[0] == role.name]:
                seated = int(name.rpartition("_")[2]) < len(sides)
                rows[name] = values[block[name]] if seated else None
        yield pd.DataFrame(rows)
