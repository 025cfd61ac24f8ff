"""What every trained network shares, as it is played without torch."""

from abc import abstractmethod
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from mutant_env import CheckedAgent, InputError
from mutant_env.arrays import Doubles, Floats, Ints, Masks, as_int_vector, as_matrix
from mutant_env.jit.compiling import compiled
from mutant_env.jit.rng import fold_in, uniform
from mutant_env.protocol import GameRules

Weights: TypeAlias = dict[str, Floats]
Shapes: TypeAlias = dict[str, tuple[int, ...]]


class NetworkAgent(CheckedAgent):
    """Samples from its policy, since the likeliest move would throw its bluffs away.

    Each subclass is an architecture.
    """

    # What a checkpoint calls the architecture.
    name: ClassVar[str]
    weights: Weights
    # As the training key `network` gives them.
    sizes: list[int]

    def __init__(self, rules: GameRules, weights: Weights, seed: int = 0) -> None:
        super().__init__(rules, seed)
        self.set_weights(weights)

    @classmethod
    def fits(cls, trained_for: GameRules, rules: GameRules) -> bool:
        """Whether weights that were trained under the first rules can play the second."""
        return (trained_for.game, *spaces(trained_for)) == (rules.game, *spaces(rules))

    @abstractmethod
    def set_weights(self, weights: Weights) -> None: ...

    def probabilities(self, observations: Floats, masks: Masks) -> Floats:
        """For each row, the probability of each action."""
        return self._probabilities(*self._check_inputs(observations, masks))

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        return sample_actions(self._probabilities(observations, masks), masks, seeds)

    @abstractmethod
    def _probabilities(self, observations: Floats, masks: Masks) -> Floats: ...


def spaces(rules: GameRules) -> tuple[int, int]:
    return rules.observation_space().shape[0], rules.action_count


def check_weights(weights: Weights, shapes: Shapes) -> None:
    for name, shape in shapes.items():
        if (tensor := weights.get(name)) is None:
            raise InputError(f"the weights lack the tensor '{name}'")
        if not isinstance(tensor, np.ndarray) or tensor.dtype.kind != "f":
            raise InputError(f"the tensor '{name}' must be an array of floats")
        if tensor.shape != shape:
            raise InputError(f"the tensor '{name}' has shape {tensor.shape}, not {shape}")
        # A larger float64 would become inf in play.
        if not (np.abs(tensor) <= np.finfo(np.float32).max).all():
            raise InputError(f"the tensor '{name}' holds values that are not finite")
    if spare := weights.keys() - shapes.keys():
        raise InputError(f"the tensor '{min(spare)}' is no part of the network")


def checked_policy(shares: ArrayLike, masks: Masks, whose: str) -> Doubles:
    """The probabilities that any agent gave for these masks."""
    shares = np.array(shares, np.float64)
    totals = (shares * masks).sum(axis=1, keepdims=True) if shares.shape == masks.shape else 0
    if not (np.all(shares >= 0) and np.allclose(totals, 1, rtol=0, atol=1e-4)):
        raise InputError(f"{whose} does not give all of its probability to legal actions")
    return np.asarray(shares / totals)


def sample_actions(probabilities: Floats, masks: Masks, seeds: Ints) -> Ints:
    masks = as_matrix("masks", masks, None, np.int8)
    probabilities = as_matrix("probabilities", probabilities, None, np.float32)
    if probabilities.shape != masks.shape:
        raise InputError(f"probabilities have shape {probabilities.shape}, not {masks.shape}")
    actions = np.zeros(len(masks), np.int64)
    _sample(probabilities, masks, as_int_vector("seeds", seeds, len(masks)), actions)
    return actions


@compiled
def _sample(probabilities: Floats, masks: Masks, seeds: Ints, actions: Ints) -> None:
    for row in range(len(masks)):
        left = uniform(fold_in(seeds[row], 0))
        for action in range(masks.shape[1]):
            if masks[row, action]:
                actions[row] = action
                left -= probabilities[row, action]
                if left <= 0:
                    break
