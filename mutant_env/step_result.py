"""The result of a step of a `Batch`, and the reward that every environment pays."""

import functools
from dataclasses import dataclass

import numpy as np

from mutant_env.arrays import Bools, Doubles, Floats, Ints, Records


def rewards_from_win_shares(win_shares: Doubles) -> Doubles:
    """Convert the seats' shares of a win to their rewards, which sum to zero.

    A lone winner gets 1, and each of the n - 1 losers gets -1 / (n - 1). A game with no winner
    pays 0 to all. Each member of a winning team has a share of 1, so at 2v2 the winners get 2/3
    each and the losers -2/3.

    Args:
        win_shares: An array of shape (..., players).

    Returns:
        The rewards, in the same shape.
    """
    players = win_shares.shape[-1]
    mean = win_shares.sum(axis=-1, keepdims=True) / players
    return np.asarray((win_shares - mean) * (players / (players - 1)))


@dataclass(frozen=True)
class StepResult:
    """The result of `Batch.step`: the games that ended, and what they paid.

    `rewards`, `terminated` and `truncated` have an entry for every row of the batch. The arrays
    below have an entry only for each game that ended, so in many steps they are empty.

    Attributes:
        size: The number of rows in the batch.
        rows: The row in which each game was played.
        games: Each game's number in the order of dealing. If the batch was given its deals, this
            is an index into them.
        deals: Each game's deal.
        win_shares: Each seat's share of the win, with shape (ended, players). It is 1 divided by
            the number of winning sides if the seat's side won, or else 0.
        rounds: How many rounds each game lasted.
        decisions: How many moves each game had, passes included.
        final_observations: Every seat's last observation, with shape (ended, players, observation
            size).
        tallies: A record of each game's counters, such as pushes, if the batch was made with
            `tallies=True`. Otherwise None.
    """

    size: int
    rows: Ints
    games: Ints
    deals: Ints
    win_shares: Doubles
    rounds: Ints
    decisions: Ints
    final_observations: Floats
    tallies: Records | None = None

    @functools.cached_property
    def rewards(self) -> Floats:
        """Each seat's reward, with shape (size, players). It is 0 where no game ended."""
        rewards = np.zeros((self.size, self.win_shares.shape[1]), np.float32)
        rewards[self.rows] = rewards_from_win_shares(self.win_shares)
        return rewards

    @functools.cached_property
    def terminated(self) -> Bools:
        """For every row, whether its game ended, by a win or at the round limit.

        The limit is a rule of the game, so a learner must not bootstrap through it.
        """
        return self._scatter(True)

    @functools.cached_property
    def truncated(self) -> Bools:
        """For every row, whether its game met the round limit with no winner.

        Such a game is "unfinished". Its row is also `terminated`, so do not bootstrap from it.
        """
        return self._scatter(self.win_shares.sum(axis=1) == 0)

    def _scatter(self, flags: Bools | bool) -> Bools:
        """Put the ended games' flags into an array for all rows, which is False elsewhere."""
        by_row = np.zeros(self.size, np.bool_)
        by_row[self.rows] = flags
        return by_row
