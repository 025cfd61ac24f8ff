"""Reading part of a flat array as a record with named fields, in compiled code."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic

from mutant_env.arrays import Floats, Record
from mutant_env.compiling import helper


def record_overlay(name: str, dtype: np.dtype[np.void]) -> Callable[[Floats, int], Record]:
    """A helper `overlay(array, start)` that means `array[start:].view(dtype)[0]`.

    Numba's own `view` spends some sixty instructions on shapes; this spends one.
    """
    record_type, size = numba.from_dtype(dtype), dtype.itemsize // 4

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
