"""`Operations` in compiled code, each with its gradient, for float32 on one CPU thread."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mutant_agents.networks.layers import aligned_empty
from mutant_agents.networks.sparse_products import product, transposed_product
from mutant_agents.networks.vectors import VECTOR_SIZE, larger
from mutant_env.arrays import Floats, Ints
from mutant_env.jit.compiling import compiled
from mutant_experiments.training.self_play.networks.operations import Operations


class CompiledOperations(Operations):
    """Skips the zeros in matrix products, and reads rows in place where torch would copy them."""

    def linear(self, parts: Sequence[Tensor], weight: Tensor, bias: Tensor, relu: bool) -> Tensor:
        """Return `cat(parts, dim=1) @ weight.T + bias`, or its ReLU."""
        result: Tensor = _SparseLinear.apply(relu, weight, bias, *parts)  # type: ignore[no-untyped-call]
        return result

    def pool(self, features: Tensor, rows: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
        """Return the mean and the maximum of each group of rows."""
        means, maxima = _Pool.apply(features, rows, sizes)  # type: ignore[no-untyped-call]
        return means, maxima

    def row_dots(
        self, left: Tensor, left_rows: Tensor, right: Tensor, right_rows: Tensor
    ) -> Tensor:
        """Return the dot product of each pair of rows."""
        result: Tensor = _RowDots.apply(left, left_rows, right, right_rows)  # type: ignore[no-untyped-call]
        return result


def _arrays(*tensors: Tensor) -> list[Any]:
    """Return the tensors as contiguous arrays, which share their memory where they can."""
    return [np.ascontiguousarray(tensor.numpy(force=True)) for tensor in tensors]


class _SparseLinear(torch.autograd.Function):
    """A linear layer in which the left factor of each product is the one that is mostly zeros.

    That holds for an input that comes from a ReLU, and for the gradient of an output that goes into
    one.
    """

    @staticmethod
    def forward(context: Any, relu: bool, weight: Tensor, bias: Tensor, *parts: Tensor) -> Tensor:
        weights, biases, *inputs = _arrays(weight, bias, *parts)
        output = torch.from_numpy(product(inputs, weights.T, biases, relu))
        context.relu = relu
        context.save_for_backward(output, weight, *parts)
        return output

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        output_gradient, output, weights, *inputs = _arrays(*gradients, *context.saved_tensors)
        gradient, for_bias = aligned_empty(*output.shape), np.zeros(len(weights), np.float32)
        _activation_gradient(context.relu, output, output_gradient, gradient, for_bias)
        # Either factor can be the sparse one. This one needs no transposing and no padding.
        if len(inputs) == 1 and weights.shape[1] % VECTOR_SIZE == 0:
            for_weight = transposed_product([gradient], inputs[0])
        else:
            for_weight = transposed_product(inputs, gradient).T.copy()
        for_parts = []
        for part, is_needed in zip(inputs, context.needs_input_grad[3:], strict=True):
            columns, weights = weights[:, : part.shape[1]], weights[:, part.shape[1] :]
            for_parts.append(torch.from_numpy(product([gradient], columns)) if is_needed else None)
        return None, torch.from_numpy(for_weight), torch.from_numpy(for_bias), *for_parts


class _Pool(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, features: Tensor, rows: Tensor, sizes: Tensor) -> tuple[Tensor, ...]:
        means, maxima = (features.new_zeros(len(sizes), features.shape[1]) for _ in range(2))
        _pool(*_arrays(features, rows, sizes, means, maxima))
        context.save_for_backward(features, rows, sizes, maxima)
        return means, maxima

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        features, rows, sizes, maxima = context.saved_tensors
        result = features.new_zeros(features.shape)
        _pool_gradient(*_arrays(features, rows, sizes, maxima, *gradients, result))
        return result, None, None


class _RowDots(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, *tensors: Tensor) -> Tensor:
        context.save_for_backward(*tensors)
        left, left_rows, right, right_rows = tensors
        dots = left.new_zeros(len(left_rows))
        _row_dots(*_arrays(left, left_rows, right, right_rows, dots))
        return dots

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, Tensor, None]:
        left, left_rows, right, right_rows = context.saved_tensors
        for_left, for_right = left.new_zeros(left.shape), right.new_zeros(right.shape)
        _add_scaled_rows(*_arrays(*gradients, right, right_rows, for_left, left_rows))
        _add_scaled_rows(*_arrays(*gradients, left, left_rows, for_right, right_rows))
        return for_left, None, for_right, None


@compiled
def _activation_gradient(
    relu: bool, output: Floats, output_gradient: Floats, gradient: Floats, totals: Floats
) -> None:
    """Fill in the gradient from before the ReLU, if there is one, and add its rows to `totals`."""
    for row in range(len(output)):
        for unit in range(len(totals)):
            value, is_off = output_gradient[row, unit], relu & (output[row, unit] == 0)
            gradient[row, unit] = value = np.float32(0) if is_off else value
            totals[unit] += value


@compiled
def _pool(features: Floats, rows: Ints, sizes: Ints, means: Floats, maxima: Floats) -> None:
    start = 0
    for group, size in enumerate(sizes):
        mean, maximum, share = means[group], maxima[group], np.float32(1 / size)
        for row in rows[start : start + size]:
            values = features[row]
            for unit in range(len(values)):
                mean[unit] += share * values[unit]
                maximum[unit] = larger(maximum[unit], values[unit])
        start += size


@compiled
def _pool_gradient(
    features: Floats,
    rows: Ints,
    sizes: Ints,
    maxima: Floats,
    mean_gradients: Floats,
    max_gradients: Floats,
    result: Floats,
) -> None:
    """Add the features' gradient to `result`.

    Each row that ties for a maximum gets its gradient. Ties are at zero, where the ReLU drops that.
    """
    start = 0
    for group, size in enumerate(sizes):
        maximum, share = maxima[group], np.float32(1 / size)
        for_mean, for_max = mean_gradients[group], max_gradients[group]
        for row in rows[start : start + size]:
            values, gradient = features[row], result[row]
            for unit in range(len(values)):
                is_maximum = np.float32(values[unit] == maximum[unit])
                gradient[unit] += share * for_mean[unit] + is_maximum * for_max[unit]
        start += size


@compiled
def _row_dots(left: Floats, left_rows: Ints, right: Floats, right_rows: Ints, dots: Floats) -> None:
    for pair in range(len(dots)):
        first, second, total = left[left_rows[pair]], right[right_rows[pair]], np.float32(0)
        for unit in range(len(first)):
            total += first[unit] * second[unit]
        dots[pair] = total


@compiled
def _add_scaled_rows(
    scales: Floats, source: Floats, source_rows: Ints, target: Floats, target_rows: Ints
) -> None:
    for pair, scale in enumerate(scales):
        values, totals = source[source_rows[pair]], target[target_rows[pair]]
        for unit in range(len(values)):
            totals[unit] += scale * values[unit]
