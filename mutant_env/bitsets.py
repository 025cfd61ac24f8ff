"""Integers as sets of flags, and the fast way to write them into arrays.

Most of an observation and all of a mask are zeros and ones. Gathering those in an integer and
storing them with a few vector instructions is about three times as fast as one store each.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from mutant_env.compiling import helper


@helper
def one_hot(index: int) -> int:
    """The set that holds only `index`; empty for -1."""
    return (2 << (index + 1)) >> 2


@helper
def has(flags: int, index: int) -> int:
    return (flags >> index) & 1


def flag_writer(count: int) -> Callable[[int, NDArray[Any], int], None]:
    """A helper `write(flags, array, start)` that stores `count` flags, lowest first."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags, array, start = arguments
        data = context.make_array(signature.args[1])(context, builder, array).data
        dtype = signature.args[1].dtype
        vector = ir.VectorType(context.get_data_type(dtype), count)
        bits = builder.trunc(flags, ir.IntType(count))
        bits = builder.bitcast(bits, ir.VectorType(ir.IntType(1), count))
        widen = builder.uitofp if isinstance(dtype, types.Float) else builder.zext
        target = builder.bitcast(builder.gep(data, [start]), vector.as_pointer())
        builder.store(widen(bits, vector), target, align=1)
        return context.get_dummy_value()

    @intrinsic
    def store(typing_context: Any, flags: Any, array: Any, start: Any) -> Any:
        if array.ndim == 1 and array.layout == "C":
            return types.void(types.int64, array, types.intp), emit
        return None

    def write(flags: int, array: NDArray[Any], start: int) -> None:
        array[start + count - 1] = 0  # The vector store is never bounds-checked, but this can be.
        store(flags, array, start)  # type: ignore[call-arg]

    # Numba names machine code after the function, and each count needs a name of its own.
    write.__qualname__ = f"write_{count}_flags"
    return helper(write)
