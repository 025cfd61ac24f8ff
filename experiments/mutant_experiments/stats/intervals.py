"""Win rates with 95% intervals, taken over deals.

The games of one deal share their cards, so they are not independent. The deal is the unit.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import betaincinv, stdtrit

from mutant_env.arrays import Doubles, Ints

ERROR = 0.05
# Below this, Student's t grows so fast that a further deal would narrow an interval even if lost.
_FEWEST_DEGREES = 29
# A deal can differ from the mean by half or more. With less than this, the room for rare results
# would shrink so fast near a rate of 50% that a further lost deal could raise a lower bound.
_LEAST_REACH = 0.6


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """The longer half of the interval."""
        return max(self.value - self.low, self.high - self.value)

    def minus(self, amount: float) -> "Estimate":
        return Estimate(self.value - amount, self.low - amount, self.high - amount)

    def times(self, factor: float) -> "Estimate":
        low, high = sorted([factor * self.low, factor * self.high])
        return Estimate(factor * self.value, low, high)

    @property
    def sign(self) -> int:
        """1 if it is shown to be above zero, -1 if below, and else 0."""
        return (self.low > 0) - (self.high < 0)

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


@dataclass(frozen=True)
class Rate:
    win_rate: float
    low: float
    high: float
    games: int

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.win_rate, self.low, self.high)

    def __str__(self) -> str:
        return f"{self.win_rate:.1%} ({self.low:.1%} to {self.high:.1%})"


@dataclass(frozen=True)
class Sample:
    """All that an interval needs to know of some deals."""

    mean: float
    # Of the mean.
    variance: float
    deals: int
    games: int

    @classmethod
    def from_deals(cls, means: Doubles, counts: Ints, strata: Ints, games_a_deal: int) -> Self:
        """Line-ups get a fixed number of deals each, so differences between them are not noise:
        the variance is taken within each. A line-up's only deal is compared with the mean of all.
        """
        deals = int(counts.sum())
        mean = float(means @ counts / deals)
        groups = np.unique(strata, return_inverse=True)[1]
        sizes = np.bincount(groups, counts)
        centres = np.where(sizes > 1, np.bincount(groups, means * counts) / sizes, mean)
        squares = np.bincount(groups, counts * (means - centres[groups]) ** 2)
        variance = float(squares @ (sizes / np.maximum(sizes - 1, 1))) / deals**2
        # A single deal shows no variance, so it gets the most that a share can have.
        return cls(mean, variance if deals > 1 else 0.25, deals, deals * games_a_deal)

    @property
    def rate(self) -> Rate:
        found = share_interval(self.mean, self.variance, self.deals)
        return Rate(found.value, found.low, found.high, self.games)


def mean_rate(samples: Sequence[Sample]) -> Rate:
    """The plain mean of rates from separate deals. A deal of the smallest sample weighs most."""
    mean = sum(each.mean for each in samples) / len(samples)
    variance = sum(each.variance for each in samples) / len(samples) ** 2
    deals = min(each.deals for each in samples) * len(samples)
    return Sample(mean, variance, deals, sum(each.games for each in samples)).rate


def mean_estimate(estimates: Sequence[Estimate]) -> Estimate:
    """The plain mean of figures from separate deals. Margins add in squares."""
    value = sum(each.value for each in estimates) / len(estimates)
    below = math.hypot(*(each.value - each.low for each in estimates)) / len(estimates)
    above = math.hypot(*(each.high - each.value for each in estimates)) / len(estimates)
    return Estimate(value, value - below, value + above)


def share_interval(mean: float, variance: float, deals: float, error: float = ERROR) -> Estimate:
    """For a mean of deals that each lie between 0 and 1, given the measured variance of that mean.

    It is Wilson's interval, for the number of independent games that would be as precise.
    """
    mean, z = min(max(mean, 0.0), 1.0), _quantile(deals, error)
    variance = padded(variance, max(mean, 1 - mean, _LEAST_REACH) / deals, z)
    # At worst each deal is wholly won or lost, and then it counts as one game.
    games = max(mean * (1 - mean) / variance, deals)
    return Estimate(mean, _lowest(mean, games, z, error), 1 - _lowest(1 - mean, games, z, error))


def count_interval(mean: float, variance: float, deals: float, error: float = ERROR) -> Estimate:
    """For a mean of counts. They have no upper end, so an unseen deal is taken to differ by one."""
    z = _quantile(deals, error)
    half = z * math.sqrt(padded(variance, 1 / deals, z))
    return Estimate(mean, max(mean - half, 0.0), mean + half)


def padded(variance: float, reach: float, z: float) -> float:
    """The variance, with room for results too rare to have come up. One deal can move the figure
    by `reach`.

    Tied deals get the variance that 2z², or about eight, such deals would give. That fades as the
    measured variance grows, but slowly enough that a loss, where it lowers the variance, never
    narrows an interval by more than it lowers the mean.
    """
    return math.hypot(variance, 2 * (z * reach) ** 2)


def difference(new: Estimate, old: Estimate) -> Estimate:
    """Margins add in squares. For games on the same deals, that errs on the wide side."""
    value = new.value - old.value
    below = math.hypot(new.value - new.low, old.high - old.value)
    above = math.hypot(new.high - new.value, old.value - old.low)
    return Estimate(value, value - below, value + above)


def paired_difference(new: Doubles, old: Doubles, error: float = ERROR) -> Estimate:
    """The mean change from one game to the other of each deal. An unseen deal changes by one."""
    changes, z = new - old, _quantile(len(new), error)
    mean, variance = float(changes.mean()), float(changes.var()) / max(len(new) - 1, 1)
    half = z * math.sqrt(padded(variance, 1 / len(new), z))
    return Estimate(mean, mean - half, mean + half)


def envelope(estimates: Sequence[Estimate]) -> Estimate:
    """Their mean, with an interval that holds all of theirs."""
    mean = sum(each.value for each in estimates) / len(estimates)
    return Estimate(mean, min(e.low for e in estimates), max(e.high for e in estimates))


def _quantile(deals: float, error: float) -> float:
    return float(stdtrit(max(deals - 1, _FEWEST_DEGREES), 1 - error / 2))


def _lowest(mean: float, games: float, z: float, error: float) -> float:
    if (wins := mean * games) == 0:
        return 0.0
    wilson = (wins + z * z / 2 - z * math.sqrt(wins * (1 - mean) + z * z / 4)) / (games + z * z)
    # After few wins Wilson's bound alone would miss up to 16% of the time. The exact bound keeps
    # this side to four fifths of the error, and after about twenty wins it is the higher one.
    exact = float(betaincinv(wins, games - wins + 1, 0.8 * error))
    return max(min(wilson, exact), 0.0)
