"""Names for the array types, and the checks that keep bad arrays out of compiled code."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mutant_env.errors import InputError

Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]
Masks: TypeAlias = NDArray[np.int8]
# The last axis holds the fields of one event.
Events: TypeAlias = NDArray[np.signedinteger]
Records: TypeAlias = NDArray[np.void]
# One row of a structured array. Numba gives it named attributes, which mypy cannot see.
Record: TypeAlias = Any
# 64 random bits: an unsigned integer inside compiled code.
Bits: TypeAlias = Any


def as_array(name: str, values: ArrayLike) -> NDArray[Any]:
    try:
        return np.asarray(values)
    except (ValueError, TypeError) as error:
        raise InputError(f"{name} must be a rectangular array: {error}") from None


def as_int_vector(name: str, values: ArrayLike, length: int | None = None) -> Ints:
    """`values` as a flat int64 array, of the given length if there is one."""
    array = as_array(name, values)
    if array.ndim != 1 or (length is not None and len(array) != length):
        wanted = "(any,)" if length is None else f"({length},)"
        raise InputError(f"{name} must have shape {wanted}, not {array.shape}")
    if array.size and array.dtype.kind not in "iu":
        raise InputError(f"{name} must be integers, not {array.dtype}")
    return _for_compiled_code(name, array, np.int64)


def as_matrix(name: str, values: ArrayLike, width: int | None, dtype: type[Any]) -> NDArray[Any]:
    """`values` as a matrix with one row a game."""
    array = as_array(name, values)
    if array.ndim != 2 or (width is not None and array.shape[1] != width):
        raise InputError(
            f"{name} must have shape (rows, {width or 'any'}) under these rules, not {array.shape}"
            + ("; for a single game, pass array[None]" if array.ndim == 1 else "")
        )
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must be numbers, not {array.dtype}")
    return _for_compiled_code(name, array, dtype)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view


def _for_compiled_code(name: str, array: NDArray[Any], dtype: type[Any]) -> NDArray[Any]:
    # Numba compiles anew for each memory layout, and for read-only arrays.
    if array.dtype == dtype and array.flags.carray:
        return array
    if np.can_cast(array.dtype, dtype):
        return np.array(array, dtype=dtype, order="C")
    with np.errstate(all="ignore"):
        cast = np.array(array, dtype=dtype, order="C")
    # As int8, 256 and 0.5 would both pass for 0. A float that is too large becomes inf.
    if cast.dtype.kind == "i" and (changed := cast != array).any():
        limits = np.iinfo(dtype)
        raise InputError(
            f"{name} must be whole numbers that fit {limits.dtype}, not {array[changed][0]}"
        )
    return cast


class OwnsArrays:
    """Base for classes that write to their arrays: after unpickling, they hold copies.

    Ray, and any pickle with out-of-band buffers, gives arrays that are read-only or shared.
    """

    def __setstate__(self, fields: dict[str, Any]) -> None:
        for name, value in fields.items():
            vars(self)[name] = value.copy() if isinstance(value, np.ndarray) else value
