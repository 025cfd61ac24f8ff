"""Playing a study's conditions on the workers, and storing their games so that a run resumes."""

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
    """Plays a study's games, one named stage after another.

    Each stage's games are stored under `parts/` in the run's folder, and a resumed run reads them
    from there. So a stage's name must differ from all others of the run.

    Attributes:
        folder: The run's folder.
        seed: Picks the deals.
        workers: Where the games are played.
        progress: Whether to print progress.
    """

    folder: Path
    seed: int
    workers: Workers
    progress: bool

    @contextlib.contextmanager
    def open(self) -> Iterator[None]:
        """Keep the workers connected for all stages, since Ray takes seconds to start."""
        with contextlib.ExitStack() as stack:
            if self.workers.backend == "ray":
                stack.enter_context(self.workers.connected())
            yield

    def print_status(self, line: str) -> None:
        """Print a line of progress, unless progress is off."""
        print_status(line, self.progress)

    def play_stage(self, stage: str, contests: Sequence[Contest]) -> list[Records]:
        """Play any contests as one stage, and return the outcomes of each."""
        return self._play_stored(
            {f"{stage}/{number}": contest for number, contest in enumerate(contests)}
        )

    def with_sample_sizes(
        self, conditions: Sequence[Condition], stage: str = "study"
    ) -> list[Condition]:
        """Turn each condition's precision and time budget into a number of games.

        What a condition plays depends on which of its `precision` and `seconds` are set:

        - Neither: exactly its `games`.
        - `precision`: as many as a trial says that this margin needs. `games` is ignored.
        - `seconds`: as many as fit in that time, and at most `games`.
        - Both: as many as fit in that time, and at most what the margin needs at a fair table.
          `games` is ignored.

        This plays short trials on training deals. The main stage also prints how long it will take.
        """
        budgeted = [condition for condition in conditions if condition.seconds]
        trial_conditions = [
            condition.with_games(time_budgets.COST_TRIAL_GAMES) for condition in budgeted
        ]
        trials = iter(self._play(trial_conditions, f"trial-{stage}", TRAINING))
        sized = []
        seconds = 0.0
        for condition in conditions:
            games, sides = condition.games, condition.variant.rules.side_count
            if condition.seconds:
                game_seconds = time_budgets.seconds_per_game(condition, next(trials))
                if condition.precision:
                    games = precision.games_at_most(sides, condition.precision)
                games = min(games, time_budgets.games_within(condition.seconds, game_seconds))
                seconds += games * game_seconds
            elif condition.precision or self.progress:
                games, condition_seconds = precision.estimate_games_and_seconds(
                    condition, self.seed
                )
                seconds += condition_seconds
            sized.append(condition.with_games(games))
        duration = duration_text(seconds / self.workers.cores)
        if stage == "study":
            check_game_limit(sized)
            self.print_status(f"{count_games(sized):,} games should take {duration}.")
        return sized

    def play(self, conditions: Sequence[Condition], stage: str, pool: range) -> LevelResults:
        """Play the conditions as one stage, on deals from `pool`, and compute their metrics."""
        return self._level_results(conditions, self._play(conditions, stage, pool))

    def play_study(self, conditions: Sequence[Condition], sizing: bool = True) -> LevelResults:
        """Play the main stage on evaluation deals, write games.csv, and compute the metrics.

        With `sizing`, the conditions first go through `with_sample_sizes`.
        """
        conditions = self.with_sample_sizes(conditions) if sizing else conditions
        outcomes = self._play(conditions, "study", EVALUATION)
        played = []
        for condition, by_rotation in zip(conditions, outcomes, strict=True):
            for rotation, contest in enumerate(condition.contests(self.seed, EVALUATION)):
                labels = {
                    "variant": condition.variant.name,
                    "level": condition.level,
                    "seating": rotation,
                }
                played.append(PlayedContest(contest, by_rotation[rotation], labels=labels))
        write_games(self.folder, played)
        return self._level_results(conditions, outcomes)

    def _play(
        self, conditions: Sequence[Condition], stage: str, pool: range
    ) -> list[list[Records]]:
        """Return each condition's outcomes in each rotation."""
        check_game_limit(conditions)
        contests = [condition.contests(self.seed, pool) for condition in conditions]
        by_path = {
            f"{stage}/{number}-{rotation}": contest
            for number, by_rotation in enumerate(contests)
            for rotation, contest in enumerate(by_rotation)
        }
        played = iter(self._play_stored(by_path))
        return [[next(played) for _ in by_rotation] for by_rotation in contests]

    def _play_stored(self, contests: dict[str, Contest]) -> list[Records]:
        """Play or read the contests, which are keyed by their paths under `parts/`."""
        if not contests:
            return []
        by_folder = {self.folder / "parts" / path: contest for path, contest in contests.items()}
        return list(play_contests(by_folder, self.workers, self.progress, rows=False).values())

    def _level_results(
        self, conditions: Sequence[Condition], outcomes: list[list[Records]]
    ) -> LevelResults:
        levels: LevelResults = collections.defaultdict(dict)
        for condition, games in zip(conditions, outcomes, strict=True):
            levels[condition.variant.name][condition.level] = LevelResult.from_outcomes(
                condition, games
            )
        return dict(levels)


def count_games(conditions: Sequence[Condition]) -> int:
    """Count the games in all rotations of the conditions."""
    return sum(condition.games * condition.rotation_count for condition in conditions)


def check_game_limit(conditions: Sequence[Condition]) -> None:
    """Refuse conditions whose games would not fit in memory.

    Raises:
        InputError: If there are more than `MAX_GAMES`.
    """
    games = count_games(conditions)
    if games > MAX_GAMES:
        raise InputError(
            f"that takes {games:,} games, and a study may have {MAX_GAMES:,}; "
            "ask for less precision, or for fewer games, agents or variants"
        )
