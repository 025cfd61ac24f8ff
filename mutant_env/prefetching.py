"""Asking the processor for memory ahead of its use.

A large batch does not fit the nearer caches, and only the start of each state is used, so the
processor does not see the pattern by itself.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from mutant_env.compiling import helper

_CACHE_LINE = 64


@helper
def prefetch_row(array: NDArray[Any], row: int, size: int) -> None:
    """The first `size` bytes of a row, for writing. A wrong address does no harm."""
    for offset in range(0, size + _CACHE_LINE - 1, _CACHE_LINE):
        _prefetch(np.int64(array.ctypes.data) + row * array.strides[0] + offset)  # type: ignore[call-arg]


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        # For writing, into the nearest cache, as data.
        flags = [cgutils.int32_t(flag) for flag in (1, 3, 1)]
        builder.call(function, [builder.inttoptr(arguments[0], cgutils.voidptr_t), *flags])
        return context.get_dummy_value()

    return types.void(types.intp), emit
