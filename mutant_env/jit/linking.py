"""Compiling helpers only as far as their callers need.

Numba optimises each function together with all that it calls, and makes machine code of it. For a
helper that work is thrown away, since its caller does it all again, and so at every level.

This overrides two private methods. Should Numba rename them, compiling is slower but as correct.
"""

import multiprocessing
import sys
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

NOTICE = "mutant-env: compiling for this machine, which takes a while the first time"
# Small functions compile in a moment, and are not worth a notice.
_HELPERS_BEFORE_NOTICE = 10

_compiled_helpers: dict[tuple[Any, ...], Any] = {}


class _HelperLibrary(JITCodeLibrary):
    """A library of LLVM code that skips the final optimisation and emits no machine code."""

    def _optimize_final_module(self) -> None:
        library: Any = self
        # Callers link a copy. The original is then left with no code to emit.
        library._shared_module = library._final_module.clone()
        _set_linkage(library._shared_module, "linkonce_odr")
        _set_linkage(library._final_module, "available_externally")


class _SubroutineLibrary(_HelperLibrary):
    """The library of a helper that is never inlined."""

    def add_ir_module(self, ir_module: Any) -> None:
        # LLVM would judge its size before its own helpers are inlined, and copy it to each call.
        for function in ir_module.functions:
            if not function.is_declaration:
                function.attributes.add("noinline")
        super().add_ir_module(ir_module)  # type: ignore[no-untyped-call]


def _set_linkage(module: Any, linkage: str) -> None:
    for function in module.functions:
        if not function.is_declaration and function.linkage.name != "internal":
            function.linkage = linkage


def _print_notice() -> None:
    # Workers compile beside the process that started them, which prints the notice for all.
    if sys.stderr and multiprocessing.parent_process() is None:
        print(NOTICE, file=sys.stderr, flush=True)


class HelperCompiler(Compiler):
    """Numba's usual pipeline, for a function that only compiled code calls."""

    library_class: type[_HelperLibrary] = _HelperLibrary

    def compile_extra(self, func: Any) -> Any:
        """Compile the function once for each list of argument types, into a `_HelperLibrary`."""
        # Numba asks again for each kind of caller, and wants metadata of its own each time.
        key = (func, *self.state.args)
        if key not in _compiled_helpers:
            self.state.library = self.library_class(self.state.targetctx.codegen(), func.__name__)
            _compiled_helpers[key] = super().compile_extra(func)  # type: ignore[no-untyped-call]
            if len(_compiled_helpers) == _HELPERS_BEFORE_NOTICE:
                _print_notice()
        return _compiled_helpers[key]._replace(metadata={})


class SubroutineCompiler(HelperCompiler):
    """The same for a helper that all its callers share, in place of each having a copy."""

    library_class = _SubroutineLibrary
