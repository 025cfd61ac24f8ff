"""Each side's win rate and its distance from a fair share, with intervals that hold together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from mutant_env.arrays import Bools, Doubles, Records
from mutant_experiments.stats.intervals import ALPHA, Estimate, share_interval
from mutant_experiments.stats.scores import side_shares

# With more unfinished games than this, the finished ones may not be typical.
MAX_UNFINISHED_SHARE = 0.05
MIN_GAMES_FOR_VERDICT = 30


@dataclass(frozen=True)
class Fairness:
    """Who wins the finished games, by side. A fair share is 1 / sides, whatever their sizes.

    Attributes:
        rates: Each side's win rate.
        distances: Each side's win rate minus the fair share.
        games: The number of games, finished or not.
        unfinished: The games that reached the round limit with no winner.
        no_verdict_reason: Why the games are too few or too untypical to judge by, or None.
        turn_order: For uneven teams, each side's win rate here minus its mean win rate over all
            rotations. It is None for other tables, and where a rotation gives no verdict.
    """

    rates: list[Estimate]
    distances: list[Estimate]
    games: int
    unfinished: int
    no_verdict_reason: str | None
    turn_order: list[Estimate] | None

    @classmethod
    def from_outcomes(cls, rotations: Sequence[tuple[Sequence[int], Records]]) -> Self:
        """Estimate the win rates. Their intervals hold for all sides together.

        Args:
            rotations: The rotation under study and, for uneven teams, those in which another seat
                starts. Each has its numbers for the sides of the first, and its games.
        """
        order, outcomes = rotations[0]
        sides = len(order)
        rates = _rates(outcomes, sides)
        turn_order = None
        if len(rotations) > 1 and not any(_why_no_verdict(games) for _, games in rotations):
            by_rotation = [
                (side_numbers, _rates(games, sides)) for side_numbers, games in rotations
            ]
            turn_order = [
                _above_mean(
                    [
                        rotation_rates[side_numbers[side]]
                        for side_numbers, rotation_rates in by_rotation
                    ]
                )
                for side in range(sides)
            ]
        return cls(
            rates=rates,
            distances=[rate.minus(1 / sides) for rate in rates],
            games=len(outcomes),
            unfinished=int(is_unfinished(outcomes).sum()),
            no_verdict_reason=_why_no_verdict(outcomes),
            turn_order=turn_order,
        )

    def advantage_sign(self, side: int) -> int:
        """Return 1 if the side is shown to be above its fair share, -1 if below, and else 0."""
        return 0 if self.no_verdict_reason else self.distances[side].sign

    @property
    def unfair(self) -> bool:
        """Whether any side's interval excludes the fair share."""
        return any(self.advantage_sign(side) for side in range(len(self.rates)))

    @property
    def unfairness(self) -> float:
        """The largest distance of a side from its fair share."""
        return max_distance(self.distances).value

    @property
    def unfairness_bound(self) -> float:
        """The largest distance that the intervals leave possible."""
        return max_distance(self.distances).high


def max_distance(distances: Sequence[Estimate]) -> Estimate:
    """Estimate the largest absolute distance, from simultaneous intervals."""
    return Estimate(
        max(abs(distance.value) for distance in distances),
        max(max(distance.low, -distance.high, 0.0) for distance in distances),
        max(max(-distance.low, distance.high) for distance in distances),
    )


def bonferroni_alpha(sides: int) -> float:
    """Return the significance level for one side's interval, so that all hold together at 95%.

    This is Bonferroni's correction, as in Dunn (1961), "Multiple Comparisons Among Means". Two
    sides' intervals mirror each other, so they need none.
    """
    return ALPHA / (1 if sides == 2 else sides)


def is_unfinished(outcomes: Records) -> Bools:
    """Say which games nobody won. `winners` is a bitmask of the winning sides, so those have 0."""
    return np.asarray(outcomes["winners"] == 0)


def finished_shares(outcomes: Records, sides: int) -> tuple[Doubles, Doubles]:
    """Return each distinct finished result's win shares by side, and how often it came up."""
    winners, counts = np.unique(outcomes["winners"], return_counts=True)
    finished = winners > 0  # The bitmask has at least one side.
    return side_shares(winners[finished], sides), counts[finished].astype(np.float64)


def _why_no_verdict(outcomes: Records) -> str | None:
    if (unfinished := float(is_unfinished(outcomes).mean())) > MAX_UNFINISHED_SHARE:
        return f"{unfinished:.1%} of the games were unfinished"
    if len(outcomes) < MIN_GAMES_FOR_VERDICT:
        return f"fewer than {MIN_GAMES_FOR_VERDICT} games were played"
    return None


def _rates(outcomes: Records, sides: int) -> list[Estimate]:
    """Estimate each side's win rate. Shared wins lower the variance, and so narrow its interval."""
    shares, counts = finished_shares(outcomes, sides)
    if (games := float(counts.sum())) == 0:
        return [Estimate(0.0, 0.0, 1.0)] * sides
    means = counts @ shares / games
    variances = counts @ (shares - means) ** 2 / games**2
    pairs = zip(means.tolist(), variances.tolist(), strict=True)
    return [
        share_interval(mean, variance, games, bonferroni_alpha(sides)) for mean, variance in pairs
    ]


def _above_mean(rates: list[Estimate]) -> Estimate:
    """Estimate how far the first of these independent rates is above the mean of all.

    For k rates, first - mean = ((k - 1) · first - sum of the others) / k. The terms' asymmetric
    half-widths add in quadrature, and a subtracted term gives its opposite one. This is the method
    of variance estimates recovery (MOVER): Zou and Donner (2008), "Construction of Confidence
    Limits about Effect Measures: A General Approach".
    """
    first, others = rates[0], rates[1:]
    distance = first.value - sum(rate.value for rate in rates) / len(rates)
    below = math.hypot(
        len(others) * (first.value - first.low), *(rate.high - rate.value for rate in others)
    )
    above = math.hypot(
        len(others) * (first.high - first.value), *(rate.value - rate.low for rate in others)
    )
    return Estimate(distance, distance - below / len(rates), distance + above / len(rates))
