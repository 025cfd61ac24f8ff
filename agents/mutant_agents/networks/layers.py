"""Layers for networks that are played without torch.

Each row is computed on its own, in a fixed order. A matrix library rounds differently for
different batch sizes, which would let batching change a game.
"""

import math

import numpy as np

from mutant_agents.networks.agent import Shapes, Weights
from mutant_env import InputError
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.jit.compiling import compiled, helper


def tensor_shapes(layers: dict[str, tuple[int, int]]) -> Shapes:
    """Turn each layer's numbers of inputs and outputs into tensor shapes, with torch's names."""
    shapes: Shapes = {}
    for layer, (inputs, outputs) in layers.items():
        shapes |= {f"{layer}.weight": (outputs, inputs), f"{layer}.bias": (outputs,)}
    return shapes


def pack_layer(weights: Weights, layer: str) -> Floats:
    """Flatten a layer into one block: its bias, and then a row of weights for each input."""
    return np.vstack([weights[f"{layer}.bias"], weights[f"{layer}.weight"].T]).ravel()


def aligned(values: Floats) -> Floats:
    """Return a copy that starts on a cache line, which makes the forward pass a fifth faster."""
    buffer = np.empty(len(values) + 16, np.float32)
    start = -buffer.ctypes.data % 64 // buffer.itemsize
    copy = buffer[start : start + len(values)]
    copy[:] = values
    return copy


@helper
def apply_layer(block: Floats, inputs: Floats, active: Ints, outputs: Floats) -> None:
    """Compute `outputs = bias + weights @ relu(inputs)` for a layer from `pack_layer`.

    Skipping the inputs that are not positive applies the ReLU, and saves most of the work. `active`
    is scratch space for the indices of the others, which are then added four at a time.
    """
    width, count = len(outputs), 0
    for index in range(len(inputs)):
        active[count] = index
        count += inputs[index] > 0
    for unit in range(width):
        outputs[unit] = block[unit]
    for position in range(0, count - 3, 4):
        a = active[position]
        b = active[position + 1]
        c = active[position + 2]
        d = active[position + 3]
        row_a, row_b = block[(a + 1) * width :], block[(b + 1) * width :]
        row_c, row_d = block[(c + 1) * width :], block[(d + 1) * width :]
        x_a, x_b, x_c, x_d = inputs[a], inputs[b], inputs[c], inputs[d]
        for unit in range(width):
            outputs[unit] += (x_a * row_a[unit] + x_b * row_b[unit]) + (
                x_c * row_c[unit] + x_d * row_d[unit]
            )
    for position in range(count - count % 4, count):
        row = block[(active[position] + 1) * width :]
        x = inputs[active[position]]
        for unit in range(width):
            outputs[unit] += x * row[unit]


@helper
def softmax(logits: Floats, mask: Masks, result: Floats) -> None:
    """Write the softmax over the legal actions into `result`, with zeros for the illegal ones."""
    max_logit, total = -math.inf, 0.0
    for action in range(len(mask)):
        if mask[action]:
            max_logit = max(max_logit, logits[action])
    for action in range(len(mask)):
        result[action] = math.exp(logits[action] - max_logit) if mask[action] else 0.0
        total += result[action]
    scale = np.float32(1 / total)
    for action in range(len(mask)):
        result[action] *= scale


def masked_softmax(logits: Floats, masks: Masks) -> Floats:
    """Return each row's softmax over its legal actions. Both arrays have the shape (N, actions)."""
    if logits.shape != masks.shape:
        raise InputError(f"a network's logits have the shape {logits.shape}, not {masks.shape}")
    result = np.empty(masks.shape, np.float32)
    _softmax_rows(np.ascontiguousarray(logits, np.float32), masks, result)
    return result


@compiled
def _softmax_rows(logits: Floats, masks: Masks, result: Floats) -> None:
    for row in range(len(masks)):
        softmax(logits[row], masks[row], result[row])
