"""Challenges, in which one agent plays alone against a table of each opponent in turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mutant_env.arrays import Records
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.playing import play_contests
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.runs.workers import Workers
from mutant_experiments.stats.intervals import Estimate, Rate, Sample, mean_rate
from mutant_experiments.stats.scores import Scores


@dataclass(frozen=True)
class Challenge:
    """The results of one agent against a table of each of its opponents.

    Attributes:
        samples: The agent's scores, by opponent.
        unfinished: How many games nobody won.
        fair_share: The win rate that equal agents would each have.
    """

    samples: dict[str, Sample]
    unfinished: int
    fair_share: float

    @classmethod
    def from_outcomes(cls, schedule: Schedule, outcomes: Records, opponents: Sequence[str]) -> Self:
        """Score agent 0 of a challenge schedule. `opponents` names the agents from 1 on."""
        scores = Scores.from_outcomes(schedule, outcomes)
        samples = {}
        for index, name in enumerate(opponents, start=1):
            if sample := scores.sample(0, index):
                samples[name] = sample
        return cls(samples, int((outcomes["winners"] == 0).sum()), 1 / schedule.rotations)

    @property
    def rates(self) -> dict[str, Rate]:
        """The win rate against each opponent."""
        return {name: sample.rate for name, sample in self.samples.items()}

    @property
    def mean(self) -> Rate:
        """The mean of the win rates against all opponents."""
        return mean_rate(list(self.samples.values()))

    @property
    def scaled_score(self) -> Estimate:
        """The mean win rate in fair shares, so that 1 means an equal of the opponents."""
        return self.mean.estimate.times(1 / self.fair_share)


def play_challenges(
    contests: dict[Path, Contest], workers: Workers, progress: bool, rows: bool = True
) -> dict[Path, Challenge]:
    """Play contests whose schedules are challenges, and score the first entrant of each.

    The arguments are those of `play_contests`.
    """
    return {
        folder: Challenge.from_outcomes(
            contests[folder].schedule, outcomes, contests[folder].names[1:]
        )
        for folder, outcomes in play_contests(contests, workers, progress, rows).items()
    }
