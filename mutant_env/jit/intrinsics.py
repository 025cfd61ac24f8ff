"""Two operations that compiled code needs and Numba lacks, written as LLVM intrinsics.

`record_overlay` reads part of a flat array as a record with named fields, and `prefetch_row` asks
the processor to load a row before it is needed.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from mutant_env.arrays import Floats, Record
from mutant_env.jit.compiling import helper

_CACHE_LINE_BYTES = 64


def record_overlay(name: str, dtype: np.dtype[np.void]) -> Callable[[Floats, int], Record]:
    """Build a helper `overlay(array, start)` that means `array[start:].view(dtype)[0]`.

    Numba's own `view` spends some sixty instructions on shapes; this spends one.

    Args:
        name: A name that no other overlay has.
        dtype: The record, all of whose fields are float32.
    """
    record_type = numba.from_dtype(dtype)
    size = dtype.itemsize // 4  # In entries of the float32 array.

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, start, _ = arguments
        data = context.make_array(signature.args[0])(context, builder, array).data
        return builder.bitcast(builder.gep(data, [start]), context.get_value_type(record_type))

    @intrinsic
    def cast(typing_context: Any, array: Any, start: Any, last: Any) -> Any:
        if array.ndim == 1 and array.layout == "C" and array.dtype == types.float32:
            return record_type(array, types.intp, last), emit
        return None

    def overlay(array: Floats, start: int) -> Record:
        # Reading the last entry lets NUMBA_BOUNDSCHECK cover the whole record.
        return cast(array, start, array[start + size - 1])  # type: ignore[call-arg]

    # Numba names machine code after the function, and each overlay needs a name of its own.
    overlay.__qualname__ = f"overlay_{name}"
    return helper(overlay)


@helper
def prefetch_row(array: NDArray[Any], row: int, size: int) -> None:
    """Prefetch the first `size` bytes of a row, for writing. A wrong address does no harm."""
    for offset in range(0, size + _CACHE_LINE_BYTES - 1, _CACHE_LINE_BYTES):
        _prefetch(np.int64(array.ctypes.data) + row * array.strides[0] + offset)  # type: ignore[call-arg]


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=function_type)
        # For writing, into the nearest cache, as data.
        flags = [cgutils.int32_t(flag) for flag in (1, 3, 1)]
        builder.call(function, [builder.inttoptr(arguments[0], cgutils.voidptr_t), *flags])
        return context.get_dummy_value()

    return types.void(types.intp), emit
