"""The agent that plays the `ppo` learner's network without torch."""

from itertools import pairwise
from typing import Self

import numpy as np

from mutant_agents.networks.agent import NetworkAgent, Shapes, Weights, check_weights
from mutant_agents.networks.layers import aligned, apply_layer, pack_layer, softmax, tensor_shapes
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.jit.compiling import compiled
from mutant_env.protocol import GameRules


class MlpAgent(NetworkAgent):
    """Plays a multilayer perceptron with ReLUs, whose weights fit the spaces of one table."""

    name = "mlp"

    @classmethod
    def with_zero_weights(cls, rules: GameRules) -> Self:
        """Make an agent whose weights are all zero, so that it plays uniformly at random."""
        shapes = _shapes([rules.observation_space().shape[0], 1], rules.action_count)
        return cls(rules, {name: np.zeros(shape, np.float32) for name, shape in shapes.items()})

    def set_weights(self, weights: Weights) -> None:
        """Check the weights, and pack them for the compiled forward pass."""
        biases = [name for name in weights if name.startswith("hidden.") and name.endswith(".bias")]
        layers = [f"hidden.{layer}" for layer in range(len(biases))] + ["policy"]
        sizes = [np.size(weights.get(f"{layer}.bias", 0)) for layer in layers[:-1]]
        check_weights(weights, _shapes([len(self._observation_high), *sizes], self._action_count))
        self.weights, self.sizes = weights, sizes
        self._widths = np.array([len(self._observation_high), *sizes, self._action_count])
        self._packed = aligned(np.concatenate([pack_layer(weights, layer) for layer in layers]))

    def _probabilities(self, observations: Floats, masks: Masks) -> Floats:
        widest = int(self._widths.max())
        scratch = np.empty((2, widest), np.float32)
        active = np.empty(widest, np.int64)
        result = np.empty(masks.shape, np.float32)
        _forward(self._packed, self._widths, observations, masks, scratch, active, result)
        return result


def _shapes(sizes: list[int], actions: int) -> Shapes:
    layers = {f"hidden.{layer}": shape for layer, shape in enumerate(pairwise(sizes))}
    layers |= {"policy": (sizes[-1], actions), "value": (sizes[-1], 1)}
    return tensor_shapes(layers)


@compiled
def _forward(
    packed: Floats,
    sizes: Ints,
    observations: Floats,
    masks: Masks,
    scratch: Floats,
    active: Ints,
    result: Floats,
) -> None:
    for row in range(len(masks)):
        inputs, start = observations[row], 0
        for layer in range(1, len(sizes)):
            outputs = scratch[layer % 2][: sizes[layer]]
            apply_layer(packed[start:], inputs, active, outputs)
            start += (len(inputs) + 1) * len(outputs)
            inputs = outputs
        softmax(inputs, masks[row], result[row])
