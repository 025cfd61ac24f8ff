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

# The significance level: how often an interval may miss the truth.
ALPHA = 0.05
# Below this, Student's t grows so fast that a further deal would narrow an interval even if lost.
_MIN_DEGREES_OF_FREEDOM = 29
# A deal can differ from the mean by half or more. With less than this, the room for rare results
# would shrink so fast near a rate of 50% that a further lost deal could raise a lower bound.
_MIN_DEAL_DEVIATION = 0.6


@dataclass(frozen=True)
class Estimate:
    """A point estimate with its confidence interval, which need not be symmetric."""

    value: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """The longer half of the interval."""
        return max(self.value - self.low, self.high - self.value)

    def minus(self, amount: float) -> "Estimate":
        """Subtract a constant from the value and from both ends."""
        return Estimate(self.value - amount, self.low - amount, self.high - amount)

    def times(self, factor: float) -> "Estimate":
        """Scale the estimate. A negative factor swaps the ends."""
        low, high = sorted([factor * self.low, factor * self.high])
        return Estimate(factor * self.value, low, high)

    @property
    def sign(self) -> int:
        """1 if the whole interval is above zero, -1 if it is below, and else 0."""
        return (self.low > 0) - (self.high < 0)

    def columns(self, name: str) -> dict[str, float]:
        """Return the table columns `name`, `name_low` and `name_high`."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


@dataclass(frozen=True)
class Rate:
    """A win rate with its 95% confidence interval.

    Attributes:
        win_rate: The mean win share, from 0 to 1. A shared win counts in parts.
        low: The lower end of the interval.
        high: The upper end of the interval.
        games: The number of games behind the rate.

    Example:
        >>> print(Rate(win_rate=0.6, low=0.57, high=0.63, games=1000))
        60.0% (57.0% to 63.0%)
    """

    win_rate: float
    low: float
    high: float
    games: int

    @property
    def estimate(self) -> Estimate:
        """The same rate and interval, without the number of games."""
        return Estimate(self.win_rate, self.low, self.high)

    def __str__(self) -> str:
        return f"{self.win_rate:.1%} ({self.low:.1%} to {self.high:.1%})"


@dataclass(frozen=True)
class Sample:
    """The summary statistics of some deals, from which their interval follows.

    Attributes:
        mean: The mean win share.
        variance: The variance of that mean.
        deals: The number of independent deals.
        games: The number of games in those deals.
    """

    mean: float
    variance: float
    deals: int
    games: int

    @classmethod
    def from_deals(cls, means: Doubles, counts: Ints, strata: Ints, games_per_deal: int) -> Self:
        """Summarise deals that are stratified by line-up.

        Line-ups get a fixed number of deals each, so differences between them are not noise: the
        variance is taken within each. A line-up's only deal is compared with the mean of all.

        Args:
            means: The mean win share of each distinct result of a deal.
            counts: How many deals had each of those results.
            strata: The line-up of each of those results.
            games_per_deal: How many times each deal was played.
        """
        deals = int(counts.sum())
        mean = float(means @ counts / deals)
        groups = np.unique(strata, return_inverse=True)[1]
        sizes = np.bincount(groups, counts)
        centres = np.where(sizes > 1, np.bincount(groups, means * counts) / sizes, mean)
        squares = np.bincount(groups, counts * (means - centres[groups]) ** 2)
        variance = float(squares @ (sizes / np.maximum(sizes - 1, 1))) / deals**2
        # A single deal shows no variance, so it gets the most that a share can have.
        return cls(mean, variance if deals > 1 else 0.25, deals, deals * games_per_deal)

    @property
    def rate(self) -> Rate:
        """The win rate with its interval."""
        interval = share_interval(self.mean, self.variance, self.deals)
        return Rate(interval.value, interval.low, interval.high, self.games)


def mean_rate(samples: Sequence[Sample]) -> Rate:
    """Average rates from separate deals, with equal weights.

    A deal of the smallest sample weighs most, so that sample sets the effective number of deals.
    """
    mean = sum(sample.mean for sample in samples) / len(samples)
    variance = sum(sample.variance for sample in samples) / len(samples) ** 2
    deals = min(sample.deals for sample in samples) * len(samples)
    return Sample(mean, variance, deals, sum(sample.games for sample in samples)).rate


def mean_estimate(estimates: Sequence[Estimate]) -> Estimate:
    """Average independent estimates, with equal weights. Their margins add in quadrature."""
    value = sum(estimate.value for estimate in estimates) / len(estimates)
    below = math.hypot(*(estimate.value - estimate.low for estimate in estimates)) / len(estimates)
    above = math.hypot(*(estimate.high - estimate.value for estimate in estimates)) / len(estimates)
    return Estimate(value, value - below, value + above)


def share_interval(mean: float, variance: float, deals: float, alpha: float = ALPHA) -> Estimate:
    """Compute the interval for a mean of deals that each lie between 0 and 1.

    This is the score interval of Wilson (1927), "Probable Inference, the Law of Succession, and
    Statistical Inference", for the number of independent games that would be as precise.
    benchmarks/interval_coverage.py measures its coverage.

    Args:
        mean: The measured mean.
        variance: The measured variance of that mean.
        deals: The number of independent deals.
        alpha: The significance level.
    """
    mean = min(max(mean, 0.0), 1.0)
    z = _t_quantile(deals, alpha)
    variance = inflate_variance(variance, max(mean, 1 - mean, _MIN_DEAL_DEVIATION) / deals, z)
    # At worst each deal is wholly won or lost, and then it counts as one game.
    effective_games = max(mean * (1 - mean) / variance, deals)
    return Estimate(
        mean,
        _lower_bound(mean, effective_games, z, alpha),
        1 - _lower_bound(1 - mean, effective_games, z, alpha),
    )


def count_interval(mean: float, variance: float, deals: float, alpha: float = ALPHA) -> Estimate:
    """Compute Student's t interval for a mean of counts, with the arguments of `share_interval`.

    Counts have no upper end, so a deal too rare to have come up is taken to differ by one.
    """
    z = _t_quantile(deals, alpha)
    half_width = z * math.sqrt(inflate_variance(variance, 1 / deals, z))
    return Estimate(mean, max(mean - half_width, 0.0), mean + half_width)


def inflate_variance(variance: float, deal_influence: float, z: float) -> float:
    """Inflate a variance to allow for results too rare to have come up.

    Tied deals get the variance that 2z², or about eight, such deals would give. That fades as the
    measured variance grows, but slowly enough that a loss, where it lowers the variance, never
    narrows an interval by more than it lowers the mean.

    Args:
        variance: The measured variance of a figure.
        deal_influence: How far one deal can move the figure.
        z: The interval's critical value.
    """
    return math.hypot(variance, 2 * (z * deal_influence) ** 2)


def difference(new: Estimate, old: Estimate) -> Estimate:
    """Estimate `new` minus `old`, with their margins added in quadrature.

    This is the method of Newcombe (1998), "Interval Estimation for the Difference Between
    Independent Proportions". For games on the same deals, it errs on the wide side.
    """
    value = new.value - old.value
    below = math.hypot(new.value - new.low, old.high - old.value)
    above = math.hypot(new.high - new.value, old.value - old.low)
    return Estimate(value, value - below, value + above)


def paired_difference(new: Doubles, old: Doubles, alpha: float = ALPHA) -> Estimate:
    """Estimate the mean of `new - old`, where each pair of values comes from one deal.

    This is a paired t interval. A deal too rare to have come up is taken to change by one.
    """
    changes = new - old
    mean = float(changes.mean())
    variance = float(changes.var()) / max(len(new) - 1, 1)
    z = _t_quantile(len(new), alpha)
    half_width = z * math.sqrt(inflate_variance(variance, 1 / len(new), z))
    return Estimate(mean, mean - half_width, mean + half_width)


def t_interval(values: Sequence[float]) -> Estimate:
    """Compute Student's t interval for the mean of two or more independent values."""
    mean = float(np.mean(values))
    standard_error = float(np.std(values, ddof=1)) / math.sqrt(len(values))
    half_width = float(stdtrit(len(values) - 1, 1 - ALPHA / 2)) * standard_error
    return Estimate(mean, mean - half_width, mean + half_width)


def envelope(estimates: Sequence[Estimate]) -> Estimate:
    """Return the mean of the estimates, with an interval that contains all of theirs."""
    mean = sum(estimate.value for estimate in estimates) / len(estimates)
    return Estimate(
        mean,
        min(estimate.low for estimate in estimates),
        max(estimate.high for estimate in estimates),
    )


def _t_quantile(deals: float, alpha: float) -> float:
    return float(stdtrit(max(deals - 1, _MIN_DEGREES_OF_FREEDOM), 1 - alpha / 2))


def _lower_bound(mean: float, games: float, z: float, alpha: float) -> float:
    """Return the lower of Wilson's bound and the exact one of Clopper and Pearson (1934)."""
    wins = mean * games
    if wins == 0:
        return 0.0
    wilson = (wins + z * z / 2 - z * math.sqrt(wins * (1 - mean) + z * z / 4)) / (games + z * z)
    # After few wins Wilson's bound alone would miss up to 16% of the time. The exact bound keeps
    # this side to four fifths of the alpha, and after about twenty wins it is the higher one.
    exact = float(betaincinv(wins, games - wins + 1, 0.8 * alpha))
    return max(min(wilson, exact), 0.0)
