"""Our compiler passes give the results of NumPy and of Numba's own compiler."""

import itertools
from types import SimpleNamespace

import numba
import numpy as np
import pytest

from mutant_env.jit.pipeline import OPTIONS, EntryPointCompiler

lean = numba.njit(pipeline_class=EntryPointCompiler, **OPTIONS)
INNER = np.dtype([("flag", np.int8), ("counts", np.int16, 3)], align=True)
OUTER = np.dtype([("id", np.int8), ("grid", np.float32, (2, 3)), ("inner", INNER, 2)], align=True)


def move_entries(cube, strided, records, first, second):
    cube[first, second, -1] += cube[1, first, second] + strided[second, first]
    cube[0, 0, np.uint8(2)] = 7.9
    strided[first, second] = cube[second][first][1]
    record = records[first]
    record.grid[first, second] = cube[first, second, -1] / 2
    record.inner[second].counts[first] -= len(record.grid[first]) + record.grid.size
    record.inner[0].counts[2] = first < second


def convert(first, second):
    return int(first), min(first, second), max(first, second)


def as_attributes(records):
    """Give Python the access to fields that compiled code has, at each depth."""
    return [
        SimpleNamespace(grid=record["grid"], inner=record["inner"].view(np.recarray))
        for record in records
    ]


def new_arrays():
    cube = np.arange(24, dtype=np.int16).reshape(2, 3, 4)
    return cube, np.arange(24).reshape(4, 6)[::2, ::2], np.zeros(3, OUTER)


@pytest.mark.slow
def test_arrays_are_indexed_as_in_numpy_from_either_end():
    compiled = lean(move_entries)
    for indices in itertools.product(range(-2, 2), repeat=2):
        ours, (cube, strided, records) = new_arrays(), new_arrays()
        compiled(*ours, *indices)
        move_entries(cube, strided, as_attributes(records), *indices)
        for actual, expected in zip(ours, (cube, strided, records), strict=True):
            np.testing.assert_array_equal(actual, expected)


@pytest.mark.slow
def test_int_min_and_max_have_numbas_types_and_values():
    ours, numbas = lean(convert), numba.njit(convert)
    pairs = [
        (np.int8(-3), 2**40),
        (np.uint64(2**63), np.uint64(1)),
        (True, np.uint8(200)),
        (-2.5, np.int16(-2)),
        (1.5, np.nan),
    ]
    for pair in pairs:
        np.testing.assert_array_equal(ours(*pair), numbas(*pair))
    assert ours.nopython_signatures == numbas.nopython_signatures
