"""The base class of batched agents, which checks their input, and the random agent."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from mutant_env.arrays import Floats, Ints, Masks, as_array, as_int_vector, as_matrix
from mutant_env.deals import MAX_SEED, check_seed
from mutant_env.errors import InputError
from mutant_env.jit.compiling import compiled
from mutant_env.jit.rng import fold_in, random_below
from mutant_env.protocol import GameRules, check_rules


class CheckedAgent(ABC):
    """A base class for batched agents, which checks their input and supplies seeds.

    A subclass implements `choose`, which gets only well-formed arrays and a seed for each row.

    Args:
        rules: The rules that the agent plays.
        seed: Seeds the generator from which `act` draws seeds when it is given none.

    Attributes:
        rules: The rules that the agent plays.

    Raises:
        InputError: If `rules` is not a game's rules, or the seed is out of range.

    Example:
        >>> from mutant_env import Batch, CheckedAgent, Rules
        >>> class FirstLegalAction(CheckedAgent):
        ...     def choose(self, observations, masks, seeds):
        ...         return masks.argmax(axis=1)
        >>> batch = Batch(Rules(), size=8)
        >>> FirstLegalAction(Rules()).act(batch.observations, batch.masks).shape
        (8,)
    """

    def __init__(self, rules: GameRules, seed: int = 0) -> None:
        self.rules = check_rules(rules)
        self._seed_rng = np.random.default_rng(check_seed(seed))
        self._action_count = rules.action_count
        space = rules.observation_space()
        self._observation_low = space.low.astype(np.float32)
        self._observation_high = space.high.astype(np.float32)

    def act(self, observations: Floats, masks: Masks, seeds: ArrayLike | None = None) -> Ints:
        """Check the input, and choose an action for each row.

        Args:
            observations: An array of shape (rows, observation size).
            masks: An array of shape (rows, actions), with 1 for each legal action.
            seeds: A seed for each row. With None, the agent draws them from its own seed.

        Returns:
            A legal action for each row, as integers of shape (rows,).

        Raises:
            InputError: If an array has the wrong shape, an observation lies outside its space, or
                a mask has no legal action.
        """
        observations, masks = self._check_inputs(observations, masks)
        if seeds is None:
            seeds = self._seed_rng.integers(MAX_SEED, size=len(masks))
        return self.choose(observations, masks, as_int_vector("seeds", seeds, len(masks)))

    @abstractmethod
    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Choose an action for each row. Subclasses implement this, and callers use `act`.

        Args:
            observations: A float32 array of shape (rows, observation size).
            masks: An int8 array of shape (rows, actions). Each row has a legal action.
            seeds: A seed for each row. Take all of a row's randomness from it, so that a game is
                the same however it is batched.

        Returns:
            A legal action for each row, as integers of shape (rows,).
        """

    def _check_inputs(self, observations: Floats, masks: Masks) -> tuple[Floats, Masks]:
        observations = self._check_observations(observations)
        masks = as_matrix("masks", masks, self._action_count, np.int8)
        if len(masks) != len(observations):
            raise InputError(f"got {len(observations)} observations but {len(masks)} masks")
        row = _first_bad_mask(masks)
        if row >= 0:
            raise InputError(
                f"the mask in row {row} must be zeros and ones with at least one legal action; "
                "only the seat to act has one"
            )
        return observations, masks

    def _check_observations(self, observations: Floats) -> Floats:
        return check_observations(observations, self._observation_low, self._observation_high)


class RandomAgent(CheckedAgent):
    """An agent that plays every legal action with the same probability.

    Args:
        rules: The rules that the agent plays.
        seed: Seeds the generator from which `act` draws seeds when it is given none.

    Raises:
        InputError: If `rules` is not a game's rules, or the seed is out of range.

    Example:
        >>> from mutant_env import Batch, RandomAgent, Rules
        >>> batch = Batch(Rules(), size=8)
        >>> result = batch.step(RandomAgent(Rules()).act(batch.observations, batch.masks))
    """

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Draw a legal action for each row, from that row's seed."""
        actions = np.empty(len(masks), np.int64)
        _choose_at_random(masks, seeds, actions)
        return actions

    def _check_observations(self, observations: Floats) -> Floats:
        rows = as_array("observations", observations)  # Only their number matters.
        if rows.ndim == 0:
            raise InputError("observations must have one row a game, not be a single value")
        return rows


def check_observations(observations: ArrayLike, low: Floats, high: Floats) -> Floats:
    """Convert observations to a float32 array of shape (rows, len(high)).

    Raises:
        InputError: If the shape is wrong, or an entry is not between its `low` and `high`.
    """
    rows: Floats = as_matrix("observations", observations, len(high), np.float32)
    row = _first_out_of_range(rows, low, high)
    if row >= 0:
        index = int(np.argmin((rows[row] >= low) & (rows[row] <= high)))
        raise InputError(
            f"observations[{row}, {index}] is {rows[row, index]}, "
            f"outside {low[index]:g} to {high[index]}; was it made under other rules?"
        )
    return rows


@compiled
def _first_out_of_range(observations: Floats, low: Floats, high: Floats) -> int:
    """Return the first row with an entry that is NaN or outside `low` to `high`, or else -1."""
    for row in range(len(observations)):
        in_range = 0
        for index in range(len(high)):
            value = observations[row, index]
            in_range += (value >= low[index]) & (value <= high[index])
        if in_range < len(high):
            return row
    return -1


@compiled
def _first_bad_mask(masks: Masks) -> int:
    """Return the first row that is all zeros or holds anything but 0 and 1, or else -1."""
    for row in range(len(masks)):
        bits = np.int8(0)
        for action in range(masks.shape[1]):
            bits = np.int8(bits | masks[row, action])
        if bits != 1:
            return row
    return -1


@compiled
def _choose_at_random(masks: Masks, seeds: Ints, actions: Ints) -> None:
    for row in range(len(masks)):
        legal_count = np.int32(0)
        for action in range(masks.shape[1]):
            legal_count = np.int32(legal_count + masks[row, action])
        # This counts without branching, since no processor can predict a random choice.
        to_skip = random_below(fold_in(seeds[row], 0), int(legal_count))
        legal_so_far = chosen = 0
        for action in range(masks.shape[1]):
            legal_so_far += masks[row, action]
            chosen += legal_so_far <= to_skip
        actions[row] = chosen
