"""Names for the array types, and the checks that keep bad arrays out of compiled code.

In each check, `name` is what an error message calls the array.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mutant_env.errors import InputError

# Observations, states and rewards.
Floats: TypeAlias = NDArray[np.float32]
# Win shares, probabilities and statistics.
Doubles: TypeAlias = NDArray[np.float64]
# Actions, seats, row indices, deals and seeds.
Ints: TypeAlias = NDArray[np.int64]
# Flags, such as `terminated`.
Bools: TypeAlias = NDArray[np.bool_]
# An RGB image, with shape (height, width, 3).
Pixels: TypeAlias = NDArray[np.uint8]
# Action masks: 1 for a legal action, and 0 for an illegal one.
Masks: TypeAlias = NDArray[np.int8]
# A history of events. The last axis holds the fields of one event.
Events: TypeAlias = NDArray[np.signedinteger]
# A structured array, whose rows have named fields.
Records: TypeAlias = NDArray[np.void]
# One row of a structured array. Numba gives it named attributes, which mypy cannot see.
Record: TypeAlias = Any
# 64 random bits: an unsigned integer inside compiled code.
Bits: TypeAlias = Any


def as_array(name: str, values: ArrayLike) -> NDArray[Any]:
    """Convert values to an array, or raise `InputError` if they are ragged."""
    try:
        return np.asarray(values)
    except (ValueError, TypeError) as error:
        raise InputError(f"{name} must be a rectangular array: {error}") from None


def as_int_vector(name: str, values: ArrayLike, length: int | None = None) -> Ints:
    """Convert values to a one-dimensional int64 array that compiled code can take.

    Raises:
        InputError: If they are not integers, not one-dimensional, or not of the given `length`.
    """
    array = as_array(name, values)
    if array.ndim != 1 or (length is not None and len(array) != length):
        expected_shape = "(any,)" if length is None else f"({length},)"
        raise InputError(f"{name} must have shape {expected_shape}, not {array.shape}")
    if array.size and array.dtype.kind not in "iu":
        raise InputError(f"{name} must be integers, not {array.dtype}")
    return _cast_for_numba(name, array, np.int64)


def as_matrix(name: str, values: ArrayLike, width: int | None, dtype: type[Any]) -> NDArray[Any]:
    """Convert values to a two-dimensional array of `dtype` that compiled code can take.

    Raises:
        InputError: If they are not numbers, do not fit `dtype`, or are not rows of that `width`.
    """
    array = as_array(name, values)
    if array.ndim != 2 or (width is not None and array.shape[1] != width):
        message = (
            f"{name} must have shape (rows, {width or 'any'}) under these rules, not {array.shape}"
        )
        if array.ndim == 1:
            message += "; for a single game, pass array[None]"
        raise InputError(message)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must be numbers, not {array.dtype}")
    return _cast_for_numba(name, array, dtype)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Return a view of the array that cannot be written to."""
    view = array.view()
    view.flags.writeable = False
    return view


def _cast_for_numba(name: str, array: NDArray[Any], dtype: type[Any]) -> NDArray[Any]:
    """Return a writable, C-contiguous array of `dtype`, copying only if need be."""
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
    """A base for classes that write to their arrays. It copies each array when unpickling.

    Ray, and any pickle with out-of-band buffers, would give arrays that are read-only or shared.
    """

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            vars(self)[name] = value.copy() if isinstance(value, np.ndarray) else value
