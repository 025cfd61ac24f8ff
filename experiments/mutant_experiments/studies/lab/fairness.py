"""Each side's win rate and its distance from a fair share, with intervals that hold together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from mutant_env.arrays import Doubles, Records
from mutant_experiments.stats.intervals import ERROR, Estimate, share_interval
from mutant_experiments.stats.scores import side_shares

# With more unfinished games than this, the finished ones may not be typical.
MOST_UNFINISHED = 0.05
_FEWEST_GAMES = 30


@dataclass(frozen=True)
class Fairness:
    """By side, over finished games."""

    rates: list[Estimate]
    distances: list[Estimate]
    games: int
    unfinished: int
    # Why there is no verdict, if there is none.
    withheld: str | None

    @classmethod
    def of(cls, seatings: Sequence[tuple[Sequence[int], Records]]) -> Self:
        """The first seating is the one under study. Uneven teams have others, in which another
        seat starts; each lists, for the sides of the first, their numbers in its own outcomes.

        The intervals hold at once for all sides.
        """
        sides = len(seatings[0][0])
        all_rates = [_rates(outcomes, sides, error_rate(sides)) for _, outcomes in seatings]
        by_side = [
            [rates[order[side]] for (order, _), rates in zip(seatings, all_rates, strict=True)]
            for side in range(sides)
        ]
        unfinished = [int((outcomes["winners"] == 0).sum()) for _, outcomes in seatings]
        games = [len(outcomes) for _, outcomes in seatings]
        withheld, worst = None, float(np.divide(unfinished, games).max())
        if worst > MOST_UNFINISHED:
            withheld = f"{worst:.1%} of the games were unfinished"
        elif games[0] < _FEWEST_GAMES:
            withheld = f"fewer than {_FEWEST_GAMES} games were played"
        distances = [_distance(rates, sides) for rates in by_side]
        return cls(all_rates[0], distances, games[0], unfinished[0], withheld)

    def leaning(self, side: int) -> int:
        """1 if the side is shown to be above its fair share, -1 if below, and else 0."""
        return 0 if self.withheld else self.distances[side].sign

    @property
    def unfair(self) -> bool:
        return any(self.leaning(side) for side in range(len(self.rates)))

    @property
    def unfairness(self) -> float:
        """The largest distance of a side from its fair share."""
        return max(abs(distance.value) for distance in self.distances)

    @property
    def bound(self) -> float:
        """The largest distance that the intervals leave possible."""
        return max(max(-distance.low, distance.high) for distance in self.distances)


def error_rate(sides: int) -> float:
    """Bonferroni's share of 5% for one interval. Two sides' intervals mirror each other."""
    return ERROR / (1 if sides == 2 else sides)


def finished_shares(outcomes: Records, sides: int) -> tuple[Doubles, Doubles]:
    """Each distinct result's win shares by side, and how often it came up."""
    winners, counts = np.unique(outcomes["winners"], return_counts=True)
    return side_shares(winners[winners > 0], sides), counts[winners > 0].astype(np.float64)


def _rates(outcomes: Records, sides: int, error: float) -> list[Estimate]:
    """Shared wins lower the variance, and so count as further games."""
    shares, counts = finished_shares(outcomes, sides)
    if (games := float(counts.sum())) == 0:
        return [Estimate(0.0, 0.0, 1.0)] * sides
    means = counts @ shares / games
    variances = counts @ (shares - means) ** 2 / games**2
    pairs = zip(means.tolist(), variances.tolist(), strict=True)
    return [share_interval(mean, variance, games, error) for mean, variance in pairs]


def _distance(rates: list[Estimate], sides: int) -> Estimate:
    """From 1 / sides; for uneven teams, from the side's mean over all seatings."""
    own, others = rates[0], rates[1:]
    if not others:
        return own.less(1 / sides)
    distance = own.value - sum(rate.value for rate in rates) / len(rates)
    below = math.hypot(len(others) * (own.value - own.low), *(e.high - e.value for e in others))
    above = math.hypot(len(others) * (own.high - own.value), *(e.value - e.low for e in others))
    return Estimate(distance, distance - below / len(rates), distance + above / len(rates))
