"""Layers for networks that are played without torch.

Each row is computed on its own, in a fixed order. A matrix library rounds differently for
different batch sizes, which would let batching change a game.
"""

import math

import numpy as np

from mutant_agents.networks.agent import Shapes, Weights
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.jit.compiling import helper


def tensor_shapes(layers: dict[str, tuple[int, int]]) -> Shapes:
    """From each layer's inputs and outputs to its tensors, named as torch names them."""
    shapes: Shapes = {}
    for layer, (inputs, outputs) in layers.items():
        shapes |= {f"{layer}.weight": (outputs, inputs), f"{layer}.bias": (outputs,)}
    return shapes


def pack_layer(weights: Weights, layer: str) -> Floats:
    """A layer's bias, and then one row for each input."""
    return np.vstack([weights[f"{layer}.bias"], weights[f"{layer}.weight"].T]).ravel()


def aligned(values: Floats) -> Floats:
    """A copy that starts on a cache line, which makes the forward pass a fifth faster."""
    room = np.empty(len(values) + 16, np.float32)
    start = -room.ctypes.data % 64 // room.itemsize
    copy = room[start : start + len(values)]
    copy[:] = values
    return copy


@helper
def apply_layer(block: Floats, inputs: Floats, active: Ints, outputs: Floats) -> None:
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
def softmax(logits: Floats, mask: Masks, result: Floats) -> None:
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
