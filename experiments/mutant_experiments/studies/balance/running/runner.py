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
from mutant_experiments.studies.balance.running.conditions import Condition, LevelResult

# All of a study's games are held in memory, at about 50 bytes each.
MAX_GAMES = 30_000_000
# By the variant's name, and then the level's.
LevelResults = dict[str, dict[str, LevelResult]]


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

    def with_sample_sizes(
        self, conditions: Sequence[Condition], stage: str = "study"
    ) -> list[Condition]:
        """Give each cell its games, and say how long all will take."""
        budgeted = [condition for condition in conditions if condition.seconds]
        tried = [condition.with_games(time_budgets.TRIAL_GAMES) for condition in budgeted]
        trials = iter(self._play(tried, f"trial-{stage}", TRAINING))
        with_sample_sizes, seconds = [], 0.0
        for condition in conditions:
            games, sides = condition.games, condition.variant.rules.side_count
            if condition.seconds:
                per_game = time_budgets.seconds_per_game(condition, next(trials))
                if condition.precision:
                    games = precision.games_at_most(sides, condition.precision)
                games = min(games, time_budgets.games_within(condition.seconds, per_game))
                seconds += games * per_game
            elif condition.precision or self.progress:
                games, taken = precision.estimate_games_and_seconds(condition, self.seed)
                seconds += taken
            with_sample_sizes.append(condition.with_games(games))
        duration = duration_text(seconds / self.workers.cores)
        if stage == "study":
            self.say(f"{count_games(with_sample_sizes):,} games should take {duration}.")
        return with_sample_sizes

    def play(self, conditions: Sequence[Condition], stage: str, pool: range) -> LevelResults:
        return self._levels(conditions, self._play(conditions, stage, pool))

    def study(self, conditions: Sequence[Condition], sizing: bool = True) -> LevelResults:
        """Play on evaluation deals, and write games.csv."""
        conditions = self.with_sample_sizes(conditions) if sizing else conditions
        outcomes, played = self._play(conditions, "study", EVALUATION), []
        for condition, by_seating in zip(conditions, outcomes, strict=True):
            for seating, contest in enumerate(condition.contests(self.seed, EVALUATION)):
                labels = {
                    "variant": condition.variant.name,
                    "level": condition.level,
                    "seating": seating,
                }
                played.append(PlayedContest(contest, by_seating[seating], labels=labels))
        write_games(self.folder, played)
        return self._levels(conditions, outcomes)

    def _play(
        self, conditions: Sequence[Condition], stage: str, pool: range
    ) -> list[list[Records]]:
        """Each cell's games in each seating."""
        count_games(conditions)
        contests = [condition.contests(self.seed, pool) for condition in conditions]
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

    def _levels(
        self, conditions: Sequence[Condition], outcomes: list[list[Records]]
    ) -> LevelResults:
        levels: LevelResults = collections.defaultdict(dict)
        for condition, games in zip(conditions, outcomes, strict=True):
            levels[condition.variant.name][condition.level] = LevelResult.of(condition, games)
        return dict(levels)


def count_games(conditions: Sequence[Condition]) -> int:
    games = sum(condition.games * len(condition.agents) for condition in conditions)
    if games > MAX_GAMES:
        raise InputError(
            f"that takes {games:,} games, and a study may have {MAX_GAMES:,}; "
            "ask for less precision, or for fewer games, agents or variants"
        )
    return games
