"""What agents share: checked input, seeds, and the agent that plays at random."""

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
    """An agent whose `choose` gets only well-formed arrays, and always a seed a row."""

    def __init__(self, rules: GameRules, seed: int = 0) -> None:
        self.rules = check_rules(rules)
        self._generator = np.random.default_rng(check_seed(seed))
        self._action_count = rules.action_count
        self._observation_high = rules.observation_space().high.astype(np.float32)

    def act(self, observations: Floats, masks: Masks, seeds: ArrayLike | None = None) -> Ints:
        """One legal action a row. Without `seeds`, the agent draws them from its own seed."""
        observations, masks = self._check_inputs(observations, masks)
        if seeds is None:
            seeds = self._generator.integers(MAX_SEED, size=len(masks))
        return self.choose(observations, masks, as_int_vector("seeds", seeds, len(masks)))

    @abstractmethod
    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints: ...

    def _check_inputs(self, observations: Floats, masks: Masks) -> tuple[Floats, Masks]:
        observations = self._check_observations(observations)
        masks = as_matrix("masks", masks, self._action_count, np.int8)
        if len(masks) != len(observations):
            raise InputError(f"got {len(observations)} observations but {len(masks)} masks")
        if (row := _first_bad_mask(masks)) >= 0:
            raise InputError(
                f"the mask in row {row} must be zeros and ones with at least one legal action; "
                "only the seat to act has one"
            )
        return observations, masks

    def _check_observations(self, observations: Floats) -> Floats:
        return check_observations(observations, self._observation_high)


class RandomAgent(CheckedAgent):
    """Plays every legal action with the same probability."""

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        actions = np.empty(len(masks), np.int64)
        _choose_at_random(masks, seeds, actions)
        return actions

    def _check_observations(self, observations: Floats) -> Floats:
        rows = as_array("observations", observations)  # It only counts them.
        if rows.ndim == 0:
            raise InputError("observations must have one row a game, not be a single value")
        return rows


def check_observations(observations: ArrayLike, highest: Floats) -> Floats:
    """Rows of observations that lie between 0 and `highest`."""
    rows: Floats = as_matrix("observations", observations, len(highest), np.float32)
    if (row := _first_out_of_range(rows, highest)) >= 0:
        index = int(np.argmin((rows[row] >= 0) & (rows[row] <= highest)))
        raise InputError(
            f"observations[{row}, {index}] is {rows[row, index]}, outside 0 to {highest[index]}; "
            "was it made under other rules?"
        )
    return rows


@compiled
def _first_out_of_range(observations: Floats, highest: Floats) -> int:
    for row in range(len(observations)):
        inside = 0
        for index in range(len(highest)):
            value = observations[row, index]
            inside += (value >= 0) & (value <= highest[index])
        if inside < len(highest):
            return row
    return -1


@compiled
def _first_bad_mask(masks: Masks) -> int:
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
        legal = np.int32(0)
        for action in range(masks.shape[1]):
            legal = np.int32(legal + masks[row, action])
        # Counts without branching, since no processor can predict a random choice.
        to_skip = random_below(fold_in(seeds[row], 0), int(legal))
        seen = chosen = 0
        for action in range(masks.shape[1]):
            seen += masks[row, action]
            chosen += seen <= to_skip
        actions[row] = chosen
