"""Integers as sets of flags, and a fast way to write them into arrays.

Most of an observation and all of a mask are zeros and ones. Gathering those in an integer and
storing them eight at a time is about three times as fast as one store each.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from mutant_env.jit.compiling import helper

# The eight flags of each byte. LLVM can spread bits over a vector by itself, but for some widths
# it aborts on processors without AVX-512.
_FLAGS_BY_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little")


@helper
def one_hot(index: int) -> int:
    """Return the set that holds only `index`, or the empty set for -1."""
    return (2 << (index + 1)) >> 2


@helper
def has_flag(flags: int, index: int) -> int:
    """Return 1 if the set holds `index`, or else 0."""
    return (flags >> index) & 1


def flag_writer(count: int) -> Callable[[int, NDArray[Any], int], None]:
    """Build a helper `write(flags, array, start)` that unpacks a set into an array.

    Args:
        count: How many flags it writes, from 8 to 63. Flag i goes to `array[start + i]`, as 0 or 1.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags, array, start = arguments
        array_type = signature.args[1]
        data = context.make_array(array_type)(context, builder, array).data
        constant = context.make_constant_array(
            builder, array_type, _FLAGS_BY_BYTE.astype(array_type.dtype.name)
        )
        patterns = context.make_array(array_type)(context, builder, constant).data
        vector_pointer = ir.VectorType(context.get_data_type(array_type.dtype), 8).as_pointer()
        # The last eight overlap those before, so that nothing is written past the end.
        for offset in (*range(0, count - 8, 8), count - 8):
            byte = builder.and_(builder.lshr(flags, flags.type(offset)), flags.type(255))
            source = builder.gep(builder.bitcast(patterns, vector_pointer), [byte])
            target = builder.gep(data, [builder.add(start, start.type(offset))])
            builder.store(
                builder.load(source, align=1), builder.bitcast(target, vector_pointer), align=1
            )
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
