"""What each agent won in a tournament, deal by deal."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mutant_env.arrays import Bools, Doubles, Ints, Records
from mutant_experiments.stats.intervals import Rate, Sample

_DEALS_AT_ONCE = 50_000


class Rotation(Protocol):
    """Deals go to the line-ups in turn, and each is played once in each rotation."""

    @property
    def agents(self) -> int: ...

    @property
    def rotations(self) -> int: ...

    @property
    def lineups(self) -> Ints: ...

    @property
    def scored(self) -> Bools: ...

    @property
    def places_of_sides(self) -> Ints: ...


@dataclass(frozen=True)
class Scores:
    """Each distinct result of a deal, and how often it came up. This is all that statistics need,
    and it stays small however many games were played."""

    schedule: Rotation
    lineups: Ints
    # For each rotation, the flags of the winning sides.
    winners: NDArray[np.uint16]
    # For each place in the line-up, its mean win share over the deal.
    shares: Doubles
    counts: Ints

    @classmethod
    def from_outcomes(cls, schedule: Rotation, outcomes: Records) -> "Scores":
        sides = schedule.rotations
        winners = outcomes["winners"].reshape(-1, sides)
        distinct, counts = np.empty((0, sides + 1), np.uint16), np.empty(0, np.int64)
        for start in range(0, len(winners), _DEALS_AT_ONCE):
            block = winners[start : start + _DEALS_AT_ONCE]
            lineups = ((start + np.arange(len(block))) % len(schedule.lineups)).astype(np.uint16)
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
        sample = self.sample(agent, against)
        return sample.rate if sample else None

    def sample(self, agent: int, against: int | None = None) -> Sample | None:
        """The deals behind `rate`."""
        own = (self.schedule.lineups == agent) & self.schedule.scored
        chosen = own.any(axis=1)
        if against is not None:
            chosen &= (self.schedule.lineups == against).any(axis=1)
        return self._weighted(chosen, own.astype(np.float64))

    def head_to_head(self, agent: int, other: int) -> Rate | None:
        """Half, plus half of what a side of `agent` wins more than a side of `other` where both
        sit. With two sides, that is a win rate in which an unfinished game is a draw."""
        ours, theirs = (self.schedule.lineups == each for each in (agent, other))
        sides = [np.maximum(places.sum(axis=1, keepdims=True), 1) for places in (ours, theirs)]
        chosen = ours.any(axis=1) & theirs.any(axis=1)
        sample = self._weighted(chosen, (ours / sides[0] - theirs / sides[1]) / 2, 0.5)
        return sample.rate if sample else None

    def _weighted(self, chosen: Bools, weights: Doubles, base: float = 0.0) -> Sample | None:
        """The deals of the chosen line-ups, with a weight for each of their places."""
        rows = np.flatnonzero(chosen[self.lineups])
        if len(rows) == 0:
            return None
        lineups = self.lineups[rows]
        means = base + (self.shares[rows] * weights[lineups]).sum(axis=1)
        return Sample.from_deals(means, self.counts[rows], lineups, self.schedule.rotations)


def side_shares(winners: ArrayLike, sides: int) -> Doubles:
    """Win shares by side, on a new last axis, from the `winners` of outcomes."""
    won = np.asarray(winners)[..., None] >> np.arange(sides, dtype=np.uint16) & 1
    return np.asarray(won / np.maximum(won.sum(axis=-1, keepdims=True), 1))


def with_draws(outcomes: Records, sides: int) -> Records:
    """Copy the outcomes, with each unfinished game as a win that all sides share."""
    drawn = outcomes.copy()
    drawn["winners"][drawn["winners"] == 0] = 2**sides - 1
    return drawn
