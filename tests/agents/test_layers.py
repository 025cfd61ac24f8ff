"""The compiled layers and products, against NumPy."""

import numba
import numpy as np
import pytest

from mutant_agents.networks.gru import GruAgent, layer_sizes
from mutant_agents.networks.layers import apply_layer, pack_layer, packed_size, tensor_shapes
from mutant_agents.networks.sparse_products import product, transposed_product
from mutant_env import Batch, Context, Rules

# Inputs and outputs that are under, at and over a whole number of vectors.
SHAPES = [(1, 1), (5, 63), (64, 64), (66, 17), (191, 130), (128, 192)]


@numba.njit
def compiled_layer(block, inputs, active, outputs):
    apply_layer(block, inputs, active, outputs)


def random_floats(seed, *shape):
    """Return numbers of either sign, of which about half are zero."""
    rng = np.random.default_rng(seed)
    return rng.standard_normal(shape, np.float32) * (rng.random(shape) < 0.5)


@pytest.mark.parametrize(("inputs", "outputs"), SHAPES)
def test_a_layer_rounds_in_its_fixed_order_and_writes_only_its_outputs(inputs, outputs):
    weight, bias = random_floats(0, outputs, inputs), random_floats(1, outputs)
    block = pack_layer({"layer.weight": weight, "layer.bias": bias}, "layer")
    assert len(block) == packed_size(inputs, outputs)
    for values in (random_floats(2, inputs), np.ones(inputs, np.float32)):
        terms, expected = list((weight * values).T[values > 0]), bias
        while len(terms) >= 4:
            a, b, c, d, *terms = terms
            expected = expected + ((a + b) + (c + d))
        result = np.full(outputs + 64, 7, np.float32)
        compiled_layer(block, values, np.empty(inputs, np.int64), result[:outputs])
        assert result.tolist() == sum(terms, expected).tolist() + [7] * 64


@pytest.mark.parametrize("rows", [0, 1, 300])
@pytest.mark.parametrize(("inputs", "outputs"), SHAPES)
def test_sparse_products_equal_dense_ones(rows, inputs, outputs):
    left, right = random_floats(0, rows, inputs), random_floats(1, inputs, outputs)
    bias, gradient = random_floats(2, outputs), random_floats(3, rows, outputs)
    expected = left @ right + bias
    for parts in ([left], np.hsplit(left, [inputs // 3])):
        np.testing.assert_allclose(product(parts, right, bias), expected, atol=1e-4)
        np.testing.assert_allclose(product(parts, right, bias, True), expected.clip(0), atol=1e-4)
        np.testing.assert_allclose(
            transposed_product(parts, gradient), left.T @ gradient, atol=1e-4
        )


@pytest.mark.parametrize("scale", [0.1, 1], ids=["small gates", "saturated gates"])
def test_the_gru_updates_each_memory_by_its_formula_also_where_observations_repeat(scale):
    shapes = tensor_shapes(layer_sizes(172, [24, 40], 64))
    weights = {name: scale * random_floats(0, *shape) for name, shape in shapes.items()}
    batch, rows = Batch(Rules(), 8, seed=0, skip_forced=True), [0, 0, 0, 1, 2, 2, 3, 4, 0]
    observations, memory = batch.observations[rows], np.tanh(random_floats(1, len(rows), 40))

    def layer(name, inputs):
        return inputs.astype(float) @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    from_input = np.hsplit(layer("input_gates", layer("encoder", observations).clip(0)), 3)
    from_memory = np.hsplit(layer("memory_gates", memory), 3)
    reset, update = (1 / (1 + np.exp(-from_input[gate] - from_memory[gate])) for gate in (0, 1))
    candidate = np.tanh(from_input[2] + reset * from_memory[2])
    expected = (1 - update) * candidate + update * memory
    context = Context(None, None, None, memory, None)
    GruAgent(Rules(), weights).probabilities_in(context, observations, batch.masks[rows])
    np.testing.assert_allclose(memory, expected, atol=2e-5 * scale)
