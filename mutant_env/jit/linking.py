"""Libraries of LLVM code that leave all optimising to the entry points, which do it once.

Numba links each function with all that it calls, optimises that three times, and makes machine
code of it. For a helper that work is thrown away, since its caller does it all again.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary


class _Library(JITCodeLibrary):
    """A library that takes in its functions as they are."""

    _codegen: Any
    _final_module: Any
    _linking_libraries: list[Any]

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout


class EntryPointLibrary(_Library):
    """The library of a function that Python calls."""

    def _optimize_final_module(self) -> None:
        # This omits Numba's first round, which only prepares for pruning reference counts.
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class HelperLibrary(_Library):
    """The library of a function that only compiled code calls. It emits no machine code."""

    _shared_module: Any

    def finalize(self) -> None:
        """Accept no more code. Linking waits until an entry point asks for the module."""
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """Return the helper's code together with one copy of all that it calls."""
        if self._shared_module is None:
            module, callees = self._final_module.clone(), self._all_callees()
            for library in callees:
                if isinstance(library, HelperLibrary):
                    module.link_in(library._final_module, preserve=True)
            # Numba's own functions come last, as the linker skips those that nothing calls yet.
            for library in callees:
                if not isinstance(library, HelperLibrary):
                    module.link_in(library._get_module_for_linking(), preserve=True)
            for function in module.functions:
                if not function.is_declaration and function.linkage.name == "external":
                    function.linkage = "linkonce_odr"  # Other helpers may bring it too.
            self._shared_module = module
        return self._shared_module

    def _all_callees(self) -> list[Any]:
        """List once each library that this one calls, directly or through other helpers."""
        callees = list(dict.fromkeys(self._linking_libraries))
        for library in callees:  # The list grows as it is read.
            if isinstance(library, HelperLibrary):
                theirs = dict.fromkeys(library._linking_libraries)
                callees.extend([callee for callee in theirs if callee not in callees])
        return callees


class SubroutineLibrary(HelperLibrary):
    """The library of a helper that is never inlined."""

    def add_ir_module(self, ir_module: Any) -> None:
        """Add the helper's code, marked so that LLVM does not copy it to each call."""
        for function in ir_module.functions:
            if not function.is_declaration:
                function.attributes.add("noinline")
        super().add_ir_module(ir_module)  # type: ignore[no-untyped-call]
