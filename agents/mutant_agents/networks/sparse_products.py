"""Matrix products that skip the zeros of their left factor, for training on one CPU thread.

Three quarters of the expert network's inputs, activations and gradients are zero, which makes these
two to three times as fast as a dense library. The zeros change with every minibatch, so there is no
time to build a sparse matrix. Instead an integer's bits mark which of 64 entries are not zero.

Both products go through the right factor in blocks of 64 by 64, which fit the fastest cache. All
matrices are of float32.
"""

from collections.abc import Sequence

import numpy as np

from mutant_agents.networks.layers import aligned_empty
from mutant_agents.networks.vectors import (
    VECTOR_SIZE,
    larger,
    load_vector,
    lowest_bit,
    multiply_add,
    nonzero_bits,
    store_vector,
)
from mutant_env.arrays import Floats, Ints
from mutant_env.jit.compiling import compiled, helper

# So many rows of the result are finished at a time, and stay in the cache meanwhile.
_ROWS_AT_A_TIME = 128


def product(
    parts: Sequence[Floats], right: Floats, bias: Floats | float = 0.0, relu: bool = False
) -> Floats:
    """Return `hstack(parts) @ right + bias`, or its ReLU. The shapes are not checked."""
    width, right = right.shape[1], _whole_vectors(right)
    padded_bias = np.zeros(right.shape[1], np.float32)
    padded_bias[:width] = bias
    result = aligned_empty(len(parts[0]), right.shape[1])
    bits = np.empty(_ROWS_AT_A_TIME, np.int64)
    _product(tuple(map(np.ascontiguousarray, parts)), right, padded_bias, relu, result, bits)
    return np.ascontiguousarray(result[:, :width])


def transposed_product(parts: Sequence[Floats], right: Floats) -> Floats:
    """Return `hstack(parts).T @ right`. The shapes are not checked."""
    width, right = right.shape[1], _whole_vectors(right)
    rest = result = aligned_empty(sum(part.shape[1] for part in parts), right.shape[1])
    result.fill(0)
    bits = np.empty(len(result), np.int64)
    for part in parts:
        _add_transposed_product(np.ascontiguousarray(part), right, rest[: part.shape[1]], bits)
        rest = rest[part.shape[1] :]
    return result[:, :width]


def _whole_vectors(matrix: Floats) -> Floats:
    """Return a contiguous matrix whose rows are padded with zeros to whole vectors."""
    rows, width = matrix.shape
    if matrix.flags.c_contiguous and width % VECTOR_SIZE == 0:
        return matrix
    padded = aligned_empty(rows, width + -width % VECTOR_SIZE)
    padded[:, :width], padded[:, width:] = matrix, 0
    return padded


@compiled
def _product(
    parts: tuple[Floats, ...], right: Floats, bias: Floats, relu: bool, result: Floats, bits: Ints
) -> None:
    for first in range(0, len(result), _ROWS_AT_A_TIME):
        block, start = result[first : first + _ROWS_AT_A_TIME], 0
        for row in range(len(block)):
            for column in range(0, len(bias), VECTOR_SIZE):
                store_vector(block[row], column, load_vector(bias, column))
        for part in parts:
            _add_product(part[first:], right[start : start + part.shape[1]], block, bits)
            start += part.shape[1]
        if relu:
            for row in range(len(block)):
                for column in range(block.shape[1]):
                    block[row, column] = larger(block[row, column], 0)


@helper
def _add_product(left: Floats, right: Floats, result: Floats, bits: Ints) -> None:
    """Compute `result += left[: len(result)] @ right`."""
    for start in range(0, len(right), VECTOR_SIZE):
        for row in range(len(result)):
            bits[row] = _nonzero_from(left[row], start)
        for column in range(0, right.shape[1], VECTOR_SIZE):
            for row in range(len(result)):
                _add_rows(left[row], bits[row], right, start, column, result[row])


@compiled
def _add_transposed_product(left: Floats, right: Floats, result: Floats, bits: Ints) -> None:
    """Compute `result += left.T @ right`."""
    for start in range(0, len(right), VECTOR_SIZE):
        for row in range(len(result)):
            bits[row] = 0
        for offset in range(min(VECTOR_SIZE, len(right) - start)):
            entries = left[start + offset]
            for row in range(len(result)):
                bits[row] |= np.int64(entries[row] != 0) << offset
        for column in range(0, right.shape[1], VECTOR_SIZE):
            for row in range(len(result)):
                _add_rows(left[:, row], bits[row], right, start, column, result[row])


@helper
def _nonzero_from(entries: Floats, start: int) -> int:
    """Return an integer whose bit i says whether `entries[start + i]` exists and is not zero."""
    if start + VECTOR_SIZE <= len(entries):
        return int(nonzero_bits(load_vector(entries, start)))
    bits, tail = 0, entries[start:]
    for offset in range(len(tail)):
        bits |= int(tail[offset] != 0) << offset
    return bits


@helper
def _add_rows(
    factors: Floats, bits: int, right: Floats, start: int, column: int, result: Floats
) -> None:
    """Add `factors[i] * right[i]` to `result`, for each i that `bits` marks from `start` on.

    This does one vector's worth of the columns, from `column` on.
    """
    if not bits:
        return
    total = load_vector(result, column)
    while bits:
        # An unsigned index spares Numba's check for a negative one.
        index = np.uint64(start + lowest_bit(bits))
        total = multiply_add(factors[index], load_vector(right[index], column), total)
        bits &= bits - 1
    store_vector(result, column, total)
