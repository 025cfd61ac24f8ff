"""One agent alone against a table of each opponent in turn."""

from dataclasses import dataclass
from pathlib import Path

from mutant_experiments.intervals import Rate, Scores, mean_rate
from mutant_experiments.parts import Parts, play_all
from mutant_experiments.workers import Workers


@dataclass(frozen=True)
class Challenge:
    # By opponent.
    rates: dict[str, Rate]
    unfinished: int
    fair_share: float

    @property
    def mean(self) -> Rate:
        return mean_rate(list(self.rates.values()))


def play_challenges(
    contests: dict[Path, Parts], workers: Workers, progress: bool, rows: bool = True
) -> dict[Path, Challenge]:
    """Each schedule is a `challenge` by its first entrant."""
    found = {}
    for folder, outcomes in play_all(contests, workers, progress, rows).items():
        scores, opponents = (
            Scores.of(contests[folder].schedule, outcomes),
            contests[folder].names[1:],
        )
        rates = {name: scores.rate(0, other) for other, name in enumerate(opponents, start=1)}
        found[folder] = Challenge(
            {name: rate for name, rate in rates.items() if rate},
            int((outcomes["winners"] == 0).sum()),
            1 / scores.schedule.rotations,
        )
    return found
