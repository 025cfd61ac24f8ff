"""One agent alone against a table of each opponent in turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mutant_env.arrays import Records
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.playing import play_contests
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.runs.workers import Workers
from mutant_experiments.stats.intervals import Rate, Sample, mean_rate
from mutant_experiments.stats.scores import Scores


@dataclass(frozen=True)
class Challenge:
    # By opponent.
    samples: dict[str, Sample]
    unfinished: int
    fair_share: float

    @classmethod
    def from_outcomes(cls, schedule: Schedule, outcomes: Records, opponents: Sequence[str]) -> Self:
        scores = Scores.from_outcomes(schedule, outcomes)
        found = {name: each for n, name in enumerate(opponents, 1) if (each := scores.sample(0, n))}
        return cls(found, int((outcomes["winners"] == 0).sum()), 1 / schedule.rotations)

    @property
    def rates(self) -> dict[str, Rate]:
        return {name: sample.rate for name, sample in self.samples.items()}

    @property
    def mean(self) -> Rate:
        return mean_rate(list(self.samples.values()))


def play_challenges(
    contests: dict[Path, Contest], workers: Workers, progress: bool, rows: bool = True
) -> dict[Path, Challenge]:
    """Each schedule is a `challenge` by its first entrant."""
    return {
        folder: Challenge.from_outcomes(
            contests[folder].schedule, outcomes, contests[folder].names[1:]
        )
        for folder, outcomes in play_contests(contests, workers, progress, rows).items()
    }
