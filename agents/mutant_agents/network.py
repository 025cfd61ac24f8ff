"""A trained policy, played without torch."""

import math
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from mutant_env import CheckedAgent, InputError
from mutant_env.arrays import Floats, Ints, Masks, rows_of, whole_numbers
from mutant_env.compiling import compiled, helper
from mutant_env.protocol import GameRules
from mutant_env.streams import branch, uniform

# Named as torch names them: "hidden.0.weight", "hidden.0.bias", ..., "policy.*" and "value.*".
Weights: TypeAlias = dict[str, Floats]


def hidden_sizes(weights: Weights) -> list[int]:
    layers = sum(name.startswith("hidden.") and name.endswith(".bias") for name in weights)
    return [weights[f"hidden.{layer}.bias"].size for layer in range(layers)]


def check_weights(weights: Weights, observation_size: int, action_count: int) -> None:
    for name, tensor in weights.items():
        check_tensor(name, tensor)
    try:
        sizes = [observation_size, *hidden_sizes(weights)]
    except KeyError as error:
        raise InputError(f"the weights lack the tensor {error}") from None
    layers = {f"hidden.{layer}": shape for layer, shape in enumerate(pairwise(sizes))}
    layers |= {"policy": (sizes[-1], action_count), "value": (sizes[-1], 1)}
    for layer, (inputs, outputs) in layers.items():
        for name, shape in ((f"{layer}.weight", (outputs, inputs)), (f"{layer}.bias", (outputs,))):
            if name not in weights:
                raise InputError(f"the weights lack the tensor '{name}'")
            if weights[name].shape != shape:
                raise InputError(
                    f"the tensor '{name}' has shape {weights[name].shape}, not {shape}"
                )
    if spare := weights.keys() - {f"{n}.{part}" for n in layers for part in ("weight", "bias")}:
        raise InputError(f"the tensor '{min(spare)}' is no part of the network")


def check_tensor(name: str, tensor: object) -> None:
    if not isinstance(tensor, np.ndarray) or tensor.dtype.kind != "f":
        raise InputError(f"the tensor '{name}' must be an array of floats")
    # A larger float64 would become inf in play.
    if not (np.abs(tensor) <= np.finfo(np.float32).max).all():
        raise InputError(f"the tensor '{name}' holds values that are not finite")


def sample_actions(probabilities: Floats, masks: Masks, seeds: Ints) -> Ints:
    masks = rows_of("masks", masks, None, np.int8)
    probabilities = rows_of("probabilities", probabilities, None, np.float32)
    if probabilities.shape != masks.shape:
        raise InputError(f"probabilities have shape {probabilities.shape}, not {masks.shape}")
    actions = np.zeros(len(masks), np.int64)
    _sample(probabilities, masks, whole_numbers("seeds", seeds, len(masks)), actions)
    return actions


class NetworkAgent(CheckedAgent):
    """Samples from a ReLU network's policy. The most likely move would throw its bluffs away.

    Each row is computed on its own, in a fixed order. A matrix library rounds differently for
    different batch sizes, which would let batching change a game.
    """

    def __init__(self, rules: GameRules, weights: Weights, seed: int = 0) -> None:
        super().__init__(rules, seed)
        self.set_weights(weights)

    def set_weights(self, weights: Weights) -> None:
        check_weights(weights, len(self._highest), self._action_count)
        self.weights = weights
        self._sizes = np.array([len(self._highest), *hidden_sizes(weights), self._action_count])
        layers = [f"hidden.{layer}" for layer in range(len(self._sizes) - 2)] + ["policy"]
        # For each layer: its bias, and then one row for each input.
        blocks = [np.vstack([weights[f"{n}.bias"], weights[f"{n}.weight"].T]) for n in layers]
        self._packed = _aligned(np.concatenate([block.ravel() for block in blocks]))

    def probabilities(self, observations: Floats, masks: Masks) -> Floats:
        """For each row, the probability of each action."""
        return self._probabilities(*self._checked(observations, masks))

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        return sample_actions(self._probabilities(observations, masks), masks, seeds)

    def _probabilities(self, observations: Floats, masks: Masks) -> Floats:
        widest = int(self._sizes.max())
        scratch, active = np.empty((2, widest), np.float32), np.empty(widest, np.int64)
        result = np.empty(masks.shape, np.float32)
        _forward(self._packed, self._sizes, observations, masks, scratch, active, result)
        return result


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


@compiled
def _sample(probabilities: Floats, masks: Masks, seeds: Ints, actions: Ints) -> None:
    for row in range(len(masks)):
        left = uniform(branch(seeds[row], 0))
        for action in range(masks.shape[1]):
            if masks[row, action]:
                actions[row] = action
                left -= probabilities[row, action]
                if left <= 0:
                    break
