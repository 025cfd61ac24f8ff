"""What each agent won in a tournament, deal by deal."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mutant_env.arrays import Bools, Doubles, Ints, Records
from mutant_experiments.stats.intervals import Rate, Sample

_DEALS_PER_CHUNK = 50_000


class ScheduleLike(Protocol):
    """What statistics need of a tournament's schedule.

    Deals go to the line-ups in turn, and each deal is played once in each rotation of the seats.
    """

    @property
    def agents(self) -> int:
        """The number of agents."""

    @property
    def rotations(self) -> int:
        """The games in one deal, which is also the number of sides."""

    @property
    def lineups(self) -> Ints:
        """The agent at each place of each line-up, of shape (line-ups, sides)."""

    @property
    def scored(self) -> Bools:
        """Whether each place of each line-up counts towards its agent's win rate."""

    @property
    def places_of_sides(self) -> Ints:
        """The place in the line-up that holds each side, of shape (rotations, sides)."""


@dataclass(frozen=True)
class Scores:
    """Each distinct result of a deal, and how often it came up.

    This is all that statistics need, and it stays small however many games were played. Every array
    has a row for each distinct result.

    Attributes:
        schedule: Who sat where.
        lineups: The number of the line-up that played.
        winners: For each rotation, the winning sides as bit flags.
        shares: For each place in the line-up, its mean win share over the deal.
        counts: How many deals had this result.
    """

    schedule: ScheduleLike
    lineups: Ints
    winners: NDArray[np.uint16]
    shares: Doubles
    counts: Ints

    @classmethod
    def from_outcomes(cls, schedule: ScheduleLike, outcomes: Records) -> "Scores":
        """Count the distinct results in a schedule's outcomes, which are in the order of play."""
        sides = schedule.rotations
        winners = outcomes["winners"].reshape(-1, sides)
        distinct, counts = np.empty((0, sides + 1), np.uint16), np.empty(0, np.int64)
        for start in range(0, len(winners), _DEALS_PER_CHUNK):
            chunk = winners[start : start + _DEALS_PER_CHUNK]
            lineups = ((start + np.arange(len(chunk))) % len(schedule.lineups)).astype(np.uint16)
            rows = np.vstack([distinct, np.column_stack([lineups, chunk])])
            # As single items, rows sort several times faster.
            items = rows.view(np.dtype((np.void, rows.strides[0]))).ravel()
            _, first, inverse = np.unique(items, return_index=True, return_inverse=True)
            weights = np.concatenate([counts, np.ones(len(chunk))])
            distinct, counts = rows[first], np.bincount(inverse, weights).astype(np.int64)
        shares = np.zeros((len(distinct), sides))
        for rotation, places in enumerate(schedule.places_of_sides):
            shares[:, places] += side_shares(distinct[:, 1 + rotation], sides) / sides
        return cls(schedule, distinct[:, 0].astype(np.int64), distinct[:, 1:], shares, counts)

    def rate(self, agent: int, against: int | None = None) -> Rate | None:
        """Return the agent's win rate, in all its games or in those with one opponent, if any."""
        sample = self.sample(agent, against)
        return sample.rate if sample else None

    def sample(self, agent: int, against: int | None = None) -> Sample | None:
        """Summarise the deals behind `rate`, or return None if there are none."""
        is_agent = (self.schedule.lineups == agent) & self.schedule.scored
        chosen = is_agent.any(axis=1)
        if against is not None:
            chosen &= (self.schedule.lineups == against).any(axis=1)
        return self._weighted_sample(chosen, is_agent.astype(np.float64))

    def head_to_head(self, agent: int, other: int) -> Rate | None:
        """Compare two agents in the games where both sit, or return None if there are none.

        The figure is one half, plus half of what a side of `agent` wins more than a side of
        `other`. With two sides, that is a win rate in which an unfinished game is a draw.
        """
        ours, theirs = (self.schedule.lineups == player for player in (agent, other))
        sides = [np.maximum(places.sum(axis=1, keepdims=True), 1) for places in (ours, theirs)]
        chosen = ours.any(axis=1) & theirs.any(axis=1)
        sample = self._weighted_sample(chosen, (ours / sides[0] - theirs / sides[1]) / 2, 0.5)
        return sample.rate if sample else None

    def _weighted_sample(self, chosen: Bools, weights: Doubles, base: float = 0.0) -> Sample | None:
        """Summarise the deals of the chosen line-ups, with a weight for each of their places."""
        rows = np.flatnonzero(chosen[self.lineups])
        if len(rows) == 0:
            return None
        lineups = self.lineups[rows]
        means = base + (self.shares[rows] * weights[lineups]).sum(axis=1)
        return Sample.from_deals(means, self.counts[rows], lineups, self.schedule.rotations)


def side_shares(winners: ArrayLike, sides: int) -> Doubles:
    """Turn the winners' bit flags into win shares by side, on a new last axis."""
    won = np.asarray(winners)[..., None] >> np.arange(sides, dtype=np.uint16) & 1
    return np.asarray(won / np.maximum(won.sum(axis=-1, keepdims=True), 1))


def with_draws(outcomes: Records, sides: int) -> Records:
    """Copy the outcomes, with each unfinished game as a win that all sides share."""
    drawn = outcomes.copy()
    drawn["winners"][drawn["winners"] == 0] = 2**sides - 1
    return drawn
