"""Win rates with 95% intervals, taken over deals.

The games of one deal share their cards, so they are not independent. The deal is the unit.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from mutant_env.arrays import Doubles, Ints


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """The longer half of the interval."""
        return max(self.value - self.low, self.high - self.value)

    def less(self, amount: float) -> "Estimate":
        return Estimate(self.value - amount, self.low - amount, self.high - amount)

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


def rate_over_deals(means: Doubles, counts: Ints, strata: Ints, games_a_deal: int) -> Rate:
    """Wilson's interval, for the number of independent games that would be as precise.

    Line-ups get a fixed number of deals each, so differences between them are not noise: the
    variance is taken within each, unless one has a single deal.
    """
    deals = int(counts.sum())
    mean = float(means @ counts / deals)
    groups = np.unique(strata, return_inverse=True)[1]
    if np.bincount(groups, counts).min() < 2:
        groups = np.zeros_like(groups)
    sizes = np.bincount(groups, counts)
    centred = means - (np.bincount(groups, means * counts) / sizes)[groups]
    squares = np.bincount(groups, counts * centred**2)
    variance = float((squares * sizes / np.maximum(sizes - 1, 1)).sum()) / deals**2
    # With no variance seen, as when one agent won everything, count each deal as one game.
    effective = mean * (1 - mean) / variance if variance > 1e-18 else deals
    z = float(stdtrit(max(deals - len(sizes), 1), 0.975))
    low, high = wilson(mean, effective, z)
    return Rate(mean, low, high, deals * games_a_deal)


def mean_rate(rates: Sequence[Rate]) -> Rate:
    """The plain mean of rates from separate deals. Their margins add in squares, on each side."""
    mean = sum(rate.win_rate for rate in rates) / len(rates)
    below = math.hypot(*(rate.win_rate - rate.low for rate in rates)) / len(rates)
    above = math.hypot(*(rate.high - rate.win_rate for rate in rates)) / len(rates)
    return Rate(mean, mean - below, mean + above, sum(rate.games for rate in rates))


def difference(new: Estimate, old: Estimate) -> Estimate:
    """Margins add in squares. For games on the same deals, that errs on the wide side."""
    value = new.value - old.value
    below = math.hypot(new.value - new.low, old.high - old.value)
    above = math.hypot(new.high - new.value, old.value - old.low)
    return Estimate(value, value - below, value + above)


def wilson(mean: float, games: float, z: float) -> tuple[float, float]:
    pull = z * z / games
    centre = (mean + pull / 2) / (1 + pull)
    half = math.sqrt(max(pull * mean * (1 - mean), 0) + pull * pull / 4) / (1 + pull)
    return min(max(centre - half, 0.0), mean), max(min(centre + half, 1.0), mean)
