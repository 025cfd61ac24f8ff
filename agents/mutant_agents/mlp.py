"""A network of ReLU layers, for the spaces of one table."""

import math
from itertools import pairwise
from typing import Self

import numpy as np

from mutant_agents.network import NetworkAgent, Shapes, Weights, check_weights
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.compiling import compiled, helper
from mutant_env.protocol import GameRules


class MlpAgent(NetworkAgent):
    """Each row is computed on its own, in a fixed order. A matrix library rounds differently for
    different batch sizes, which would let batching change a game.
    """

    name = "mlp"

    @classmethod
    def at_random(cls, rules: GameRules) -> Self:
        """One whose weights are all zero."""
        shapes = _shapes([rules.observation_space().shape[0], 1], rules.action_count)
        return cls(rules, {name: np.zeros(shape, np.float32) for name, shape in shapes.items()})

    def set_weights(self, weights: Weights) -> None:
        biases = [name for name in weights if name.startswith("hidden.") and name.endswith(".bias")]
        layers = [f"hidden.{layer}" for layer in range(len(biases))] + ["policy"]
        sizes = [np.size(weights.get(f"{layer}.bias", 0)) for layer in layers[:-1]]
        check_weights(weights, _shapes([len(self._highest), *sizes], self._action_count))
        self.weights, self.sizes = weights, sizes
        self._widths = np.array([len(self._highest), *sizes, self._action_count])
        # For each layer: its bias, and then one row for each input.
        blocks = [np.vstack([weights[f"{n}.bias"], weights[f"{n}.weight"].T]) for n in layers]
        self._packed = _aligned(np.concatenate([block.ravel() for block in blocks]))

    def _probabilities(self, observations: Floats, masks: Masks) -> Floats:
        widest = int(self._widths.max())
        scratch, active = np.empty((2, widest), np.float32), np.empty(widest, np.int64)
        result = np.empty(masks.shape, np.float32)
        _forward(self._packed, self._widths, observations, masks, scratch, active, result)
        return result


def _shapes(sizes: list[int], actions: int) -> Shapes:
    """Named as torch names them: "hidden.0.weight", "hidden.0.bias", and so on."""
    layers = {f"hidden.{layer}": shape for layer, shape in enumerate(pairwise(sizes))}
    layers |= {"policy": (sizes[-1], actions), "value": (sizes[-1], 1)}
    shapes: Shapes = {}
    for layer, (inputs, outputs) in layers.items():
        shapes |= {f"{layer}.weight": (outputs, inputs), f"{layer}.bias": (outputs,)}
    return shapes


def _aligned(values: Floats) -> Floats:
    """A copy that starts on a cache line, which makes the forward pass a fifth faster."""
    room = np.empty(len(values) + 16, np.float32)
    start = -room.ctypes.data % 64 // room.itemsize
    aligned = room[start : start + len(values)]
    aligned[:] = values
    return aligned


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
            _layer(packed[start:], inputs, active, outputs)
            start += (len(inputs) + 1) * len(outputs)
            inputs = outputs
        _softmax(inputs, masks[row], result[row])


@helper
def _layer(block: Floats, inputs: Floats, active: Ints, outputs: Floats) -> None:
    """Skipping the inputs that are not positive applies the ReLU, and saves most of the work."""
    width, count = len(outputs), 0
    for index in range(len(inputs)):
        active[count] = index
        count += inputs[index] > 0
    for unit in range(width):
        outputs[unit] = block[unit]
    for at in range(0, count - 3, 4):
        a, b, c, d = active[at], active[at + 1], active[at + 2], active[at + 3]
        row_a, row_b = block[(a + 1) * width :], block[(b + 1) * width :]
        row_c, row_d = block[(c + 1) * width :], block[(d + 1) * width :]
        x_a, x_b, x_c, x_d = inputs[a], inputs[b], inputs[c], inputs[d]
        for unit in range(width):
            outputs[unit] += (x_a * row_a[unit] + x_b * row_b[unit]) + (
                x_c * row_c[unit] + x_d * row_d[unit]
            )
    for at in range(count - count % 4, count):
        row, x = block[(active[at] + 1) * width :], inputs[active[at]]
        for unit in range(width):
            outputs[unit] += x * row[unit]


@helper
def _softmax(logits: Floats, mask: Masks, result: Floats) -> None:
    highest, total = -math.inf, 0.0
    for action in range(len(mask)):
        if mask[action]:
            highest = max(highest, logits[action])
    for action in range(len(mask)):
        result[action] = math.exp(logits[action] - highest) if mask[action] else 0.0
        total += result[action]
    scale = np.float32(1 / total)
    for action in range(len(mask)):
        result[action] *= scale
