"""Playing a study's cells, and keeping their games."""

import collections
import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mutant_env import InputError
from mutant_env.arrays import Records
from mutant_env.deals import EVALUATION, TRAINING
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.games_csv import PlayedContest, write_games
from mutant_experiments.evaluation.playing import play_contests
from mutant_experiments.runs.progress import duration_text, print_status
from mutant_experiments.runs.workers import Workers
from mutant_experiments.studies.balance.running import precision, time_budgets
from mutant_experiments.studies.balance.running.conditions import Condition, Level

# All of a study's games are held in memory, at about 50 bytes each.
MAX_GAMES = 30_000_000
# By the variant's name, and then the level's.
Levels = dict[str, dict[str, Level]]


@dataclass(frozen=True)
class StudyRunner:
    folder: Path
    seed: int
    workers: Workers
    progress: bool

    @contextlib.contextmanager
    def open(self) -> Iterator[None]:
        """A study has many stages, and Ray takes seconds to start."""
        with (
            self.workers.connected() if self.workers.backend == "ray" else contextlib.nullcontext()
        ):
            yield

    def say(self, line: str) -> None:
        print_status(line, self.progress)

    def run(self, stage: str, contests: Sequence[Contest]) -> list[Records]:
        """A stage's name must differ from all others of the run."""
        return self._run({f"{stage}/{number}": each for number, each in enumerate(contests)})

    def sized(self, cells: Sequence[Condition], stage: str = "study") -> list[Condition]:
        """Give each cell its games, and say how long all will take."""
        budgeted = [cell for cell in cells if cell.seconds]
        tried = [cell.with_games(time_budgets.TRIAL_GAMES) for cell in budgeted]
        trials = iter(self._play(tried, f"trial-{stage}", TRAINING))
        sized, seconds = [], 0.0
        for cell in cells:
            games, sides = cell.games, cell.variant.rules.side_count
            if cell.seconds:
                a_game = time_budgets.seconds_a_game(cell, next(trials))
                if cell.precision:
                    games = precision.games_at_most(sides, cell.precision)
                games = min(games, time_budgets.games_within(cell.seconds, a_game))
                seconds += games * a_game
            elif cell.precision or self.progress:
                games, taken = precision.try_out(cell, self.seed)
                seconds += taken
            sized.append(cell.with_games(games))
        duration = duration_text(seconds / self.workers.cores)
        if stage == "study":
            self.say(f"{count_games(sized):,} games should take {duration}.")
        return sized

    def play(self, cells: Sequence[Condition], stage: str, pool: range) -> Levels:
        return self._levels(cells, self._play(cells, stage, pool))

    def study(self, cells: Sequence[Condition], sizing: bool = True) -> Levels:
        """Play on evaluation deals, and write games.csv."""
        cells = self.sized(cells) if sizing else cells
        outcomes, played = self._play(cells, "study", EVALUATION), []
        for cell, by_seating in zip(cells, outcomes, strict=True):
            for seating, contest in enumerate(cell.contests(self.seed, EVALUATION)):
                labels = {"variant": cell.variant.name, "level": cell.level, "seating": seating}
                played.append(PlayedContest(contest, by_seating[seating], labels=labels))
        write_games(self.folder, played)
        return self._levels(cells, outcomes)

    def _play(self, cells: Sequence[Condition], stage: str, pool: range) -> list[list[Records]]:
        """Each cell's games in each seating."""
        count_games(cells)
        contests = [cell.contests(self.seed, pool) for cell in cells]
        places = {
            f"{stage}/{number}-{turn}": contest
            for number, seatings in enumerate(contests)
            for turn, contest in enumerate(seatings)
        }
        played = iter(self._run(places))
        return [[next(played) for _ in seatings] for seatings in contests]

    def _run(self, contests: dict[str, Contest]) -> list[Records]:
        if not contests:
            return []
        places = {self.folder / "parts" / place: each for place, each in contests.items()}
        return list(play_contests(places, self.workers, self.progress, rows=False).values())

    def _levels(self, cells: Sequence[Condition], outcomes: list[list[Records]]) -> Levels:
        levels: Levels = collections.defaultdict(dict)
        for cell, games in zip(cells, outcomes, strict=True):
            levels[cell.variant.name][cell.level] = Level.of(cell, games)
        return dict(levels)


def count_games(cells: Sequence[Condition]) -> int:
    games = sum(cell.games * len(cell.agents) for cell in cells)
    if games > MAX_GAMES:
        raise InputError(
            f"that takes {games:,} games, and a study may have {MAX_GAMES:,}; "
            "ask for less precision, or for fewer games, agents or variants"
        )
    return games
