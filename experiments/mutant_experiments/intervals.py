"""Win rates with 95% intervals, taken over deals.

The games of one deal share their cards, so they are not independent. The deal is the unit.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from mutant_env.arrays import Doubles, Ints, Records
from mutant_experiments.matches import side_shares
from mutant_experiments.schedule import Schedule

_DEALS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Rate:
    win_rate: float
    low: float
    high: float
    games: int

    def __str__(self) -> str:
        return f"{self.win_rate:.1%} ({self.low:.1%} to {self.high:.1%})"


@dataclass(frozen=True)
class Scores:
    """Each distinct result of a deal, and how often it came up. This is all that statistics need,
    and it stays small however many games were played."""

    schedule: Schedule
    lineups: Ints
    # With shape (results, rotations, places): the win share of each place in each game.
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
        rotation = np.arange(sides)[:, None]
        shares = side_shares(distinct[:, 1:], sides)[
            :, rotation, (rotation + np.arange(sides)) % sides
        ]
        return cls(schedule, distinct[:, 0].astype(np.int64), shares, counts)

    def rate(self, agent: int, against: int | None = None) -> Rate | None:
        """The agent's mean win share, in all its games or in those with this opponent."""
        seated = self.schedule.lineups[self.lineups]
        own = (seated == agent) & self.schedule.scored
        chosen = own.any(axis=1)
        if against is not None:
            chosen &= (seated == against).any(axis=1)
        if not chosen.any():
            return None
        means = (self.shares.mean(axis=1) * own).sum(axis=1)
        return rate_over_deals(
            means[chosen], self.counts[chosen], self.lineups[chosen], self.schedule.rotations
        )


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


def wilson(mean: float, games: float, z: float) -> tuple[float, float]:
    pull = z * z / games
    centre = (mean + pull / 2) / (1 + pull)
    half = math.sqrt(max(pull * mean * (1 - mean), 0) + pull * pull / 4) / (1 + pull)
    return min(max(centre - half, 0.0), mean), max(min(centre + half, 1.0), mean)
