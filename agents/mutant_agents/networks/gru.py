"""The agent that plays the recurrent network without torch.

A ReLU layer encodes the observation. A gated recurrent unit (GRU) folds that into the seat's
memory, as in Cho et al. (2014), "Learning Phrase Representations using RNN Encoder-Decoder for
Statistical Machine Translation". A second ReLU layer reads both the encoding and the memory.
"""

import math
from typing import NamedTuple

import numpy as np

from mutant_agents.networks.agent import NetworkAgent, Weights, check_weights, sample_actions
from mutant_agents.networks.layers import (
    aligned,
    apply_layer,
    list_legal,
    pack_layer,
    softmax,
    tensor_shapes,
)
from mutant_env import Context, InputError, RecurrentAgent
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.jit.compiling import compiled, helper
from mutant_env.protocol import PASS

# The coefficients of Taylor's series for exp, from the highest power down.
_EXP_SERIES = tuple(np.float32(1 / math.factorial(power)) for power in range(7, -1, -1))


def layer_sizes(inputs: int, sizes: list[int], actions: int) -> dict[str, tuple[int, int]]:
    """Return each layer's numbers of inputs and outputs, by its name in a checkpoint.

    `sizes` holds the width of the two ReLU layers, and that of the memory.
    """
    width, memory = sizes
    return {
        "encoder": (inputs, width),
        # Each gives the reset gate, the update gate and the candidate, as in `torch.nn.GRUCell`.
        "input_gates": (width, 3 * memory),
        "memory_gates": (memory, 3 * memory),
        "trunk": (width + memory, width),
        "policy": (width, actions),
        "value": (width, 1),
    }


class _Layers(NamedTuple):
    """An array for each layer that play needs: its packed weights, or room for its outputs."""

    encoder: Floats
    input_gates: Floats
    memory_gates: Floats
    trunk: Floats
    policy: Floats


class GruAgent(RecurrentAgent, NetworkAgent):
    """Plays a network with a memory for each seat, whose weights fit the spaces of one table."""

    name = "gru"

    def set_weights(self, weights: Weights) -> None:
        """Check the weights, and pack them for the compiled forward pass."""
        width, gates = (np.size(weights.get(f"{name}.bias", 0)) for name in _Layers._fields[:2])
        sizes = [width, gates // 3]
        layers = layer_sizes(len(self._observation_high), sizes, self._action_count)
        check_weights(weights, tensor_shapes(layers))
        self.weights, self.sizes = weights, sizes
        self._output_sizes = [layers[name][1] for name in _Layers._fields]
        # `apply_layer` drops negative inputs, so it gets the memory plus 1. The biases undo that.
        shifted = self._signed_weights(weights, "encoder")
        for name in ("memory_gates", "trunk"):
            memory_columns = weights[f"{name}.weight"][:, -sizes[1] :]
            shifted[f"{name}.bias"] = weights[f"{name}.bias"] - memory_columns.sum(axis=1)
        self._packed = _Layers(*(aligned(pack_layer(shifted, name)) for name in _Layers._fields))

    def blank_memory(self) -> Floats:
        """Start each seat with a memory of zeros."""
        return np.zeros(self.sizes[1], np.float32)

    def probabilities_in(self, context: Context, observations: Floats, masks: Masks) -> Floats:
        """Return the policy, with shape (N, action_count), and update `context.memory` in place."""
        observations = self._signed_inputs(observations)
        outputs = _Layers(*(np.empty(size, np.float32) for size in self._output_sizes))
        inputs = np.empty(sum(self.sizes), np.float32)
        active = np.empty(max(len(inputs), observations.shape[1], masks.shape[1]), np.int64)
        result = np.empty(masks.shape, np.float32)
        _forward(self._packed, observations, masks, context.memory, outputs, inputs, active, result)
        return result

    def choose_in(self, context: Context, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Sample each row's action from the policy, with that row's seed."""
        return sample_actions(self.probabilities_in(context, observations, masks), masks, seeds)

    def _probabilities(self, observations: Floats, masks: Masks) -> Floats:
        raise InputError("a recurrent network's policy depends on its memory; use probabilities_in")


@compiled
def _forward(
    weights: _Layers,
    observations: Floats,
    masks: Masks,
    memories: Floats,
    outputs: _Layers,
    inputs: Floats,
    active: Ints,
    result: Floats,
) -> None:
    width, size = len(outputs.encoder), memories.shape[1]
    features, shifted_memory = inputs[:width], inputs[width:]
    for row in range(len(masks)):
        memory = memories[row]
        # In a game tree, one observation comes with many memories.
        if row == 0 or not _are_equal(observations[row], observations[row - 1]):
            apply_layer(weights.encoder, observations[row], active, features)
            apply_layer(weights.input_gates, features, active, outputs.input_gates)
        for unit in range(size):
            shifted_memory[unit] = memory[unit] + np.float32(1)
        # Training skips forced passes, so they must leave no trace in the memory.
        if not _must_pass(masks[row]):
            apply_layer(weights.memory_gates, shifted_memory, active, outputs.memory_gates)
            _update_memory(outputs.input_gates, outputs.memory_gates, memory)
            for unit in range(size):
                shifted_memory[unit] = memory[unit] + np.float32(1)
        apply_layer(weights.trunk, inputs, active, outputs.trunk)
        apply_layer(weights.policy, outputs.trunk, active, outputs.policy)
        legal = active[: list_legal(masks[row], active)]
        softmax(outputs.policy, legal, result[row])


@helper
def _update_memory(from_input: Floats, from_memory: Floats, memory: Floats) -> None:
    """Apply the GRU, given the two layers' shares of its gates. It overwrites `from_memory`."""
    size, gates = len(memory), from_memory
    for unit in range(2 * size):
        gates[unit] = _sigmoid(from_input[unit] + from_memory[unit])
    reset, update = gates[:size], gates[size:]
    new_from_input, new_from_memory = from_input[2 * size :], from_memory[2 * size :]
    for unit in range(size):
        total = new_from_input[unit] + reset[unit] * new_from_memory[unit]
        candidate = np.float32(2) * _sigmoid(total + total) - np.float32(1)  # This is tanh.
        memory[unit] = candidate + update[unit] * (memory[unit] - candidate)


@helper
def _are_equal(first: Floats, second: Floats) -> bool:
    differences = 0
    for index in range(len(first)):
        differences += first[index] != second[index]
    return differences == 0


@helper
def _must_pass(mask: Masks) -> bool:
    legal_count = 0
    for action in range(len(mask)):
        legal_count += mask[action]
    return bool(legal_count == 1 and mask[PASS])


@helper
def _sigmoid(logit: np.float32) -> np.float32:
    """Return the logistic function to within 1e-6. Unlike `math.exp`, it runs on many at once."""
    one, limit = np.float32(1), np.float32(16)
    # exp(x) is exp(x / 16) to the 16th power, and Taylor's series is quick for that small argument.
    x = -min(max(logit, -limit), limit) / limit
    power = np.float32(0)
    for coefficient in _EXP_SERIES:
        power = power * x + coefficient
    for _ in range(4):
        power *= power
    return one / (one + power)
