"""Win rates with 95% intervals, taken over deals.

The games of one deal share their cards, so they are not independent. The deal is the unit.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from mutant_env.arrays import Bools, Doubles, Ints, Records
from mutant_experiments.matches import side_shares
from mutant_experiments.schedule import Schedule

_DEALS_AT_ONCE = 50_000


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


@dataclass(frozen=True)
class Scores:
    """Each distinct result of a deal, and how often it came up. This is all that statistics need,
    and it stays small however many games were played."""

    schedule: Schedule
    lineups: Ints
    # For each rotation, the flags of the winning sides.
    winners: NDArray[np.uint16]
    # For each place in the line-up, its mean win share over the deal.
    shares: Doubles
    counts: Ints

    @classmethod
    def of(cls, schedule: Schedule, outcomes: Records) -> "Scores":
        sides = schedule.rotations
        winners = outcomes["winners"].reshape(-1, sides)
        distinct, counts = np.empty((0, sides + 1), np.uint16), np.empty(0, np.int64)
        for start in range(0, len(winners), _DEALS_AT_ONCE):
            block = winners[start : start + _DEALS_AT_ONCE]
            lineups = schedule.lineup_of((start + np.arange(len(block))) * sides).astype(np.uint16)
            rows = np.vstack([distinct, np.column_stack([lineups, block])])
            # As single items, rows sort several times faster.
            items = rows.view(np.dtype((np.void, rows.strides[0]))).ravel()
            _, first, which = np.unique(items, return_index=True, return_inverse=True)
            weights = np.concatenate([counts, np.ones(len(block))])
            distinct, counts = rows[first], np.bincount(which, weights).astype(np.int64)
        shares = np.zeros((len(distinct), sides))
        for rotation, places in enumerate(schedule.places_of_sides):
            shares[:, places] += side_shares(distinct[:, 1 + rotation], sides) / sides
        return cls(schedule, distinct[:, 0].astype(np.int64), distinct[:, 1:], shares, counts)

    def rate(self, agent: int, against: int | None = None) -> Rate | None:
        """The agent's mean win share, in all its games or in those with this opponent."""
        own = (self.schedule.lineups == agent) & self.schedule.scored
        chosen = own.any(axis=1)
        if against is not None:
            chosen &= (self.schedule.lineups == against).any(axis=1)
        return self._weighted(chosen, own.astype(np.float64))

    def duel(self, agent: int, other: int) -> Rate | None:
        """Half, plus half of what a side of `agent` wins more than a side of `other` where both
        sit. With two sides, that is a win rate in which an unfinished game is a draw."""
        ours, theirs = (self.schedule.lineups == each for each in (agent, other))
        sides = [np.maximum(places.sum(axis=1, keepdims=True), 1) for places in (ours, theirs)]
        chosen = ours.any(axis=1) & theirs.any(axis=1)
        return self._weighted(chosen, (ours / sides[0] - theirs / sides[1]) / 2, 0.5)

    def _weighted(self, chosen: Bools, weights: Doubles, base: float = 0.0) -> Rate | None:
        """The rate over the chosen line-ups, with a weight for each of their places."""
        rows = np.flatnonzero(chosen[self.lineups])
        if len(rows) == 0:
            return None
        lineups = self.lineups[rows]
        means = base + (self.shares[rows] * weights[lineups]).sum(axis=1)
        return rate_over_deals(means, self.counts[rows], lineups, self.schedule.rotations)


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
