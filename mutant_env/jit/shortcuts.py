"""Quicker stand-ins for a few of Numba's methods, in force only while our own code is compiled.

Numba offers no setting for any of these. They are swapped in under its compiler's lock, so other
code that uses Numba never meets them.
"""

import contextlib
import gc
import importlib
from collections.abc import Callable, Iterator
from typing import Any

from numba.core.compiler_lock import global_compiler_lock
from numba.core.cpu import CPUContext
from numba.core.runtime.nrt import rtsys
from numba.core.types import Record
from numba.core.types.functions import BaseFunction

# The modules of Numba that implement arithmetic, loops, tuples and the indexing of arrays.
_BASIC_MODULES = (
    "core.optional",
    "cpython.builtins",
    "cpython.iterators",
    "cpython.numbers",
    "cpython.rangeobj",
    "cpython.slicing",
    "cpython.tupleobj",
    "np.arrayobj",
)


@contextlib.contextmanager
def shortcuts(basics_only: bool) -> Iterator[None]:
    """Speed up the compiling, or the loading from the cache, that is done inside this block.

    Args:
        basics_only: Whether the code needs only `_BASIC_MODULES`. The rest of Numba's library,
            with `math` and most of NumPy's functions, imports SciPy, which is slow.
    """
    with global_compiler_lock, contextlib.ExitStack() as undo:

        def replace(owner: type, name: str, method: Any) -> None:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, method)

        replace(BaseFunction, "get_call_type", _remembering(BaseFunction.get_call_type))
        # Every pass describes its argument types for profilers, and a record's repr is long.
        replace(Record, "__repr__", lambda record: record.name)
        if basics_only:
            replace(CPUContext, "load_additional_registries", _load_basic_modules)
        # A compiler makes so many objects that Python would sweep the whole heap many times.
        if gc.isenabled():
            undo.callback(gc.enable)
            gc.disable()
        yield


def _remembering(get_call_type: Callable[..., Any]) -> Callable[..., Any]:
    """Make a method that works out the signature of each kind of call only once.

    Numba asks about each operator many times, and answers by trying every overload that it has.
    """
    signatures: dict[tuple[Any, ...], Any] = {}

    def remembered(function: Any, context: Any, args: Any, kws: Any) -> Any:
        key = (function, tuple(args), tuple(dict(kws).items()))
        if key not in signatures:
            signatures[key] = get_call_type(function, context, args, kws)
        return signatures[key]

    return remembered


def _load_basic_modules(context: Any) -> None:
    rtsys.initialize(context)
    for name in _BASIC_MODULES:
        importlib.import_module(f"numba.{name}")
    # If other code has loaded the rest, Numba files each new intrinsic in one of its registries.
    for registry in list(context._registries):
        context.install_registry(registry)
