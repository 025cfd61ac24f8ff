"""A vector of 64 floats that compiled code keeps in the processor's registers.

Numba's own loops over an array load and store a running sum at every step. A sum in a `Vector`
stays in registers, which makes a layer about twice as fast. LLVM splits each operation into the
instructions that the processor has, so nothing here is specific to one.

All arrays here are one-dimensional, contiguous and of float32.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from mutant_env.arrays import Floats
from mutant_env.jit.compiling import helper

# Eight of AVX2's sixteen registers, and as many entries as an integer has bits.
VECTOR_SIZE = 64

Vector: TypeAlias = Any
_LLVM_VECTOR = ir.VectorType(ir.FloatType(), VECTOR_SIZE)
# Callers leave out the first parameter of an intrinsic, which a type checker cannot know.
_intrinsic: Callable[[Any], Callable[..., Any]] = intrinsic


class _VectorType(types.Type):
    """Numba's type for a `Vector`."""


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _LLVM_VECTOR)  # type: ignore[no-untyped-call]


_VECTOR = _VectorType("Vector")


@helper
def load_vector(array: Floats, start: Any) -> Vector:
    """Return `array[start : start + VECTOR_SIZE]`."""
    # Reading the last entry lets NUMBA_BOUNDSCHECK cover the whole vector.
    return _load(array, start, array[start + VECTOR_SIZE - 1])


@helper
def store_vector(array: Floats, start: int, vector: Vector) -> None:
    """Write a vector to `array[start : start + VECTOR_SIZE]`."""
    _store(array, start, vector, VECTOR_SIZE, array[start + VECTOR_SIZE - 1])


@helper
def store_what_fits(array: Floats, start: int, vector: Vector) -> None:
    """Write a vector to `array[start:]`, without the entries that would fall past the end."""
    if start + VECTOR_SIZE <= len(array):
        store_vector(array, start, vector)
    else:
        _store(array, start, vector, len(array) - start, array[start])


@_intrinsic
def add(typing_context: Any, left: Any, right: Any) -> Any:
    """Return the sum of two vectors."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fadd(*arguments)

    return _VECTOR(_VECTOR, _VECTOR), emit


@_intrinsic
def multiply(typing_context: Any, number: Any, vector: Any) -> Any:
    """Return a number times a vector."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fmul(_broadcast(builder, arguments[0]), arguments[1])

    return _VECTOR(types.float32, _VECTOR), emit


@_intrinsic
def multiply_add(typing_context: Any, number: Any, vector: Any, total: Any) -> Any:
    """Return `number * vector + total`. How that rounds depends on the processor."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_type = ir.FunctionType(_LLVM_VECTOR, [_LLVM_VECTOR] * 3)
        name = f"llvm.fmuladd.v{VECTOR_SIZE}f32"
        function = cgutils.get_or_insert_function(builder.module, function_type, name)  # type: ignore[no-untyped-call]
        return builder.call(function, [_broadcast(builder, arguments[0]), *arguments[1:]])

    return _VECTOR(types.float32, _VECTOR, _VECTOR), emit


@_intrinsic
def larger(typing_context: Any, left: Any, right: Any) -> Any:
    """Return the larger of two float32 numbers.

    LLVM turns a loop of `x[i] = max(x[i], y)` into masked stores, which are slow on AMD.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_type = ir.FunctionType(ir.FloatType(), [ir.FloatType()] * 2)
        function = builder.module.declare_intrinsic("llvm.maxnum", [ir.FloatType()], function_type)
        return builder.call(function, arguments)

    return types.float32(types.float32, types.float32), emit


@_intrinsic
def positive_bits(typing_context: Any, vector: Any) -> Any:
    """Return an int64 whose bit i says whether entry i is above zero."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.fcmp_ordered(">", arguments[0], _LLVM_VECTOR(None))
        return builder.bitcast(flags, ir.IntType(VECTOR_SIZE))

    return types.int64(_VECTOR), emit


@_intrinsic
def nonzero_bits(typing_context: Any, vector: Any) -> Any:
    """Return an int64 whose bit i says whether entry i is not zero."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.fcmp_unordered("!=", arguments[0], _LLVM_VECTOR(None))
        return builder.bitcast(flags, ir.IntType(VECTOR_SIZE))

    return types.int64(_VECTOR), emit


@_intrinsic
def lowest_bit(typing_context: Any, bits: Any) -> Any:
    """Return the index of the lowest bit that is set, in an int64 that is not zero."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.int64), emit


@_intrinsic
def _load(typing_context: Any, array: Any, start: Any, last: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return (_VECTOR(array, types.intp, last), emit) if _is_flat(array) else None


@_intrinsic
def _store(typing_context: Any, array: Any, start: Any, vector: Any, count: Any, last: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # LLVM drops this copy on the stack wherever `count` is the whole vector.
        source = cgutils.alloca_once_value(builder, arguments[2])  # type: ignore[no-untyped-call]
        target = _address(context, builder, signature, arguments)
        cgutils.raw_memcpy(builder, target, source, arguments[3], 4, align=4)  # type: ignore[no-untyped-call]
        return context.get_dummy_value()

    signature = types.void(array, types.intp, _VECTOR, types.intp, last)
    return (signature, emit) if _is_flat(array) else None


def _is_flat(array: Any) -> bool:
    return bool(array.ndim == 1 and array.layout == "C" and array.dtype == types.float32)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Return a pointer to the vector at `array[start]`, which are the first two arguments."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _LLVM_VECTOR.as_pointer())


def _broadcast(builder: Any, number: Any) -> Any:
    """Return a vector with this number in every entry."""
    first = builder.insert_element(_LLVM_VECTOR(None), number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, VECTOR_SIZE)(None))
