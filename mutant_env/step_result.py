"""What a step of a batch returns."""

import functools
from dataclasses import dataclass

import numpy as np

from mutant_env.arrays import Bools, Doubles, Floats, Ints, Records


@dataclass(frozen=True)
class StepResult:
    """What one step ended. The fields have one entry for each game that ended."""

    size: int
    rows: Ints
    # Games are numbered in the order they were dealt, so this indexes a given list of deals.
    games: Ints
    deals: Ints
    win_shares: Doubles
    rounds: Ints
    decisions: Ints
    # Every seat's last view, with shape (ended, players, observation size).
    final_observations: Floats
    # If the batch was asked for them: counts of pushes and the like.
    tallies: Records | None = None

    @functools.cached_property
    def rewards(self) -> Floats:
        """For every row of the batch, by seat."""
        rewards = np.zeros((self.size, self.win_shares.shape[1]), np.float32)
        rewards[self.rows] = rewards_from_win_shares(self.win_shares)
        return rewards

    @functools.cached_property
    def terminated(self) -> Bools:
        """For every row of the batch: its game ended, by a win or at the round limit.

        The limit is a rule of the game, so a learner must not bootstrap through it.
        """
        return self._by_row(True)

    @functools.cached_property
    def truncated(self) -> Bools:
        """For every row of the batch: its game met the round limit with no winner."""
        return self._by_row(self.win_shares.sum(axis=1) == 0)

    def _by_row(self, flags: Bools | bool) -> Bools:
        by_row = np.zeros(self.size, np.bool_)
        by_row[self.rows] = flags
        return by_row


def rewards_from_win_shares(win_shares: Doubles) -> Doubles:
    """Rewards by seat, along the last axis. They sum to zero, and an unfinished game pays 0."""
    players = win_shares.shape[-1]
    mean = win_shares.sum(axis=-1, keepdims=True) / players
    return np.asarray((win_shares - mean) * (players / (players - 1)))
