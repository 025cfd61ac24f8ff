"""Layers for networks that are played without torch.

Each row is computed on its own, in a fixed order. A matrix library rounds differently for
different batch sizes, which would let batching change a game.
"""

import math

import numpy as np

from mutant_agents.networks.agent import Shapes, Weights
from mutant_agents.networks.vectors import (
    VECTOR_SIZE,
    Vector,
    add,
    load_vector,
    lowest_bit,
    multiply,
    positive_bits,
    store_what_fits,
)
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
    """Flatten a layer into one block, for `apply_layer`.

    The outputs are split into tiles of `VECTOR_SIZE`, and the last one is padded with zeros. Each
    tile has its biases, and then its weights for each input in turn.
    """
    rows = np.vstack([weights[f"{layer}.bias"], weights[f"{layer}.weight"].T])
    rows = np.pad(rows, [(0, 0), (0, -rows.shape[1] % VECTOR_SIZE)])
    return rows.reshape(len(rows), -1, VECTOR_SIZE).swapaxes(0, 1).ravel()


@helper
def packed_size(inputs: int, outputs: int) -> int:
    """Return the length of the block that `pack_layer` makes of a layer."""
    return (inputs + 1) * (outputs + -outputs % VECTOR_SIZE)


def aligned(values: Floats) -> Floats:
    """Return a copy that starts on a cache line, which makes the forward pass a fifth faster."""
    copy = aligned_empty(len(values))
    copy[:] = values
    return copy


def aligned_empty(*shape: int) -> Floats:
    """Return an uninitialised array that starts on a cache line."""
    size = math.prod(shape)
    buffer = np.empty(size + 16, np.float32)
    start = -buffer.ctypes.data % 64 // buffer.itemsize
    return buffer[start : start + size].reshape(shape)


@helper
def apply_layer(block: Floats, inputs: Floats, active: Ints, outputs: Floats) -> None:
    """Compute `outputs = bias + weights @ relu(inputs)` for a layer from `pack_layer`.

    Skipping the inputs that are not positive applies the ReLU, and saves most of the work. `active`
    is scratch space for the indices of the others, which are then added four at a time.
    """
    count = _list_positive(inputs, active)
    for start in range(0, len(outputs), VECTOR_SIZE):
        tile = start * (len(inputs) + 1)
        total = load_vector(block, tile)
        for group in range(count // 4):
            a = _term(block, tile, inputs, active, 4 * group)
            b = _term(block, tile, inputs, active, 4 * group + 1)
            c = _term(block, tile, inputs, active, 4 * group + 2)
            d = _term(block, tile, inputs, active, 4 * group + 3)
            total = add(total, add(add(a, b), add(c, d)))
        for position in range(count - count % 4, count):
            total = add(total, _term(block, tile, inputs, active, position))
        store_what_fits(outputs, start, total)


@helper
def _list_positive(inputs: Floats, indices: Ints) -> int:
    """Write the indices of the inputs that are above zero, and return how many there are."""
    count, tail = 0, len(inputs) - len(inputs) % VECTOR_SIZE
    for start in range(0, tail, VECTOR_SIZE):
        bits = positive_bits(load_vector(inputs, start))
        while bits:
            indices[count] = start + lowest_bit(bits)
            count += 1
            bits &= bits - 1
    for index in range(tail, len(inputs)):
        indices[count] = index
        count += inputs[index] > 0
    return count


@helper
def _term(block: Floats, tile: int, inputs: Floats, active: Ints, position: int) -> Vector:
    """Return one active input times its weights, in the tile that starts at `block[tile]`."""
    # An unsigned index spares Numba's check for a negative one.
    index = np.uint32(active[np.uint64(position)])
    return multiply(inputs[index], load_vector(block, tile + (index + 1) * VECTOR_SIZE))


@helper
def list_legal(mask: Masks, legal: Ints) -> int:
    """List a mask's ones at the start of `legal`, which is as long as it, and return their number.

    A loop over this list has none of the mispredicted branches of a loop over the mask.
    """
    count = 0
    for action in range(len(mask)):
        legal[np.uint64(count)] = action
        count += mask[action] != 0
    return count


@helper
def softmax(logits: Floats, legal: Ints, result: Floats) -> None:
    """Write the softmax over the `legal` actions into `result`, with zeros for the others."""
    max_logit, total = -math.inf, 0.0
    for action in legal:
        max_logit = max(max_logit, logits[action])
    for action in range(len(result)):
        result[action] = 0
    for action in legal:
        result[action] = math.exp(logits[action] - max_logit)
        total += result[action]
    scale = np.float32(1 / total)
    for action in range(len(result)):
        result[action] *= scale


def masked_softmax(logits: Floats, masks: Masks) -> Floats:
    """Return each row's softmax over its legal actions. Both arrays have the shape (N, actions)."""
    if logits.shape != masks.shape:
        raise InputError(f"a network's logits have the shape {logits.shape}, not {masks.shape}")
    result = np.empty(masks.shape, np.float32)
    scratch = np.empty(masks.shape[1], np.int64)
    _softmax_rows(np.ascontiguousarray(logits, np.float32), masks, scratch, result)
    return result


@compiled
def _softmax_rows(logits: Floats, masks: Masks, scratch: Ints, result: Floats) -> None:
    for row in range(len(masks)):
        legal = scratch[: list_legal(masks[row], scratch)]
        softmax(logits[row], legal, result[row])
