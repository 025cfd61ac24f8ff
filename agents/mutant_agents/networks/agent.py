"""The base class of agents that play a trained network without torch."""

from abc import abstractmethod
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from mutant_env import CheckedAgent, InputError
from mutant_env.arrays import Doubles, Floats, Ints, Masks, as_int_vector, as_matrix
from mutant_env.games import is_same_game
from mutant_env.jit.compiling import compiled
from mutant_env.jit.rng import fold_in, uniform
from mutant_env.protocol import GameRules

Weights: TypeAlias = dict[str, Floats]
Shapes: TypeAlias = dict[str, tuple[int, ...]]


class NetworkAgent(CheckedAgent):
    """An agent that samples from a network's policy. Each subclass is an architecture.

    It does not take the likeliest move, since that would throw away its bluffs.

    Attributes:
        name: The architecture's name in a checkpoint.
        weights: The network's tensors, by name.
        sizes: The layers' widths, as the training key `network` gives them.
    """

    name: ClassVar[str]
    weights: Weights
    sizes: list[int]

    def __init__(self, rules: GameRules, weights: Weights, seed: int = 0) -> None:
        super().__init__(rules, seed)
        self._has_negative_inputs = bool((self._observation_low < 0).any())
        self.set_weights(weights)

    @classmethod
    def fits(cls, trained_for: GameRules, rules: GameRules) -> bool:
        """Return whether weights that were trained under `trained_for` can play under `rules`."""
        return is_same_game(trained_for.game, rules.game) and (
            space_sizes(trained_for) == space_sizes(rules)
        )

    @classmethod
    def weights_from(cls, architecture: type["NetworkAgent"], weights: Weights) -> Weights | None:
        """Return weights of some architecture as weights of this one, or None if there are none."""
        return weights if architecture.name == cls.name else None

    @abstractmethod
    def set_weights(self, weights: Weights) -> None:
        """Replace the weights, or raise `InputError` if they do not fit the architecture."""

    def probabilities(self, observations: Floats, masks: Masks) -> Floats:
        """Return the policy's probability of each action.

        Args:
            observations: A batch of observations, with shape (N, observation_size).
            masks: Their legal actions, with shape (N, action_count).

        Returns:
            An array of shape (N, action_count). Each row sums to 1, and is 0 at illegal actions.

        Raises:
            InputError: If the arrays do not fit the agent's rules.

        Example:
            >>> import mutant_agents
            >>> from mutant_env import Game, Rules
            >>> agent, game = mutant_agents.load("ppo", Rules()), Game(seed=0)
            >>> agent.probabilities(game.observe(0)[None], game.action_mask()[None]).shape
            (1, 64)
        """
        return self._probabilities(*self._check_inputs(observations, masks))

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Sample each row's action from the policy, with that row's seed."""
        return sample_actions(self._probabilities(observations, masks), masks, seeds)

    # `apply_layer` drops negative inputs. Where observations may have some, the first layer gets
    # (x, -x) with the weights (W, -W), since W relu(x) - W relu(-x) = W x.

    def _signed_weights(self, weights: Weights, first_layer: str) -> Weights:
        """Return a copy of the weights whose first layer takes `_signed_inputs`."""
        if not self._has_negative_inputs:
            return dict(weights)
        matrix = weights[f"{first_layer}.weight"]
        return weights | {f"{first_layer}.weight": np.hstack([matrix, -matrix])}

    def _signed_inputs(self, observations: Floats) -> Floats:
        if not self._has_negative_inputs:
            return observations
        return np.hstack([observations, -observations])

    @abstractmethod
    def _probabilities(self, observations: Floats, masks: Masks) -> Floats: ...


def space_sizes(rules: GameRules) -> tuple[int, int]:
    """Return the size of an observation and the number of actions."""
    return rules.observation_space().shape[0], rules.action_count


def check_weights(weights: Weights, shapes: Shapes) -> None:
    """Raise `InputError` unless the weights are finite floats with just these names and shapes."""
    for name, shape in shapes.items():
        tensor = weights.get(name)
        if tensor is None:
            raise InputError(f"the weights lack the tensor '{name}'")
        if not isinstance(tensor, np.ndarray) or tensor.dtype.kind != "f":
            raise InputError(f"the tensor '{name}' must be an array of floats")
        if tensor.shape != shape:
            raise InputError(f"the tensor '{name}' has shape {tensor.shape}, not {shape}")
        # A larger float64 would become inf in play.
        if not (np.abs(tensor) <= np.finfo(np.float32).max).all():
            raise InputError(f"the tensor '{name}' holds values that are not finite")
    if unknown := weights.keys() - shapes.keys():
        raise InputError(f"the tensor '{min(unknown)}' is no part of the network")


def checked_policy(probabilities: ArrayLike, masks: Masks, agent_name: str) -> Doubles:
    """Return an agent's probabilities in float64, with each row scaled to sum to 1.

    Raises:
        InputError: If they are not a distribution over each row's legal actions.
    """
    probabilities = np.array(probabilities, np.float64)
    totals = (
        (probabilities * masks).sum(axis=1, keepdims=True)
        if probabilities.shape == masks.shape
        else 0
    )
    if not (np.all(probabilities >= 0) and np.allclose(totals, 1, rtol=0, atol=1e-4)):
        raise InputError(f"{agent_name} does not give all of its probability to legal actions")
    return np.asarray(probabilities / totals)


def sample_actions(probabilities: Floats, masks: Masks, seeds: Ints) -> Ints:
    """Sample a legal action for each row. Only its own seed and probabilities decide it."""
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
        remaining = uniform(fold_in(seeds[row], 0))
        for action in range(masks.shape[1]):
            if masks[row, action]:
                actions[row] = action
                remaining -= probabilities[row, action]
                if remaining <= 0:
                    break
