"""Numba's compiler without the passes that our code does not need, and the calling of helpers.

A helper has no dispatcher and no machine code. It is typed and lowered to LLVM once for each list
of argument types, and the entry points that call it take it from there; see linking.py.
"""

import gc
import inspect
import multiprocessing
import sys
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core.compiler import Compiler, DefaultPassBuilder, Flags
from numba.core.registry import cpu_target
from numba.core.typed_passes import PreLowerStripPhis
from numba.core.untyped_passes import IRProcessing
from numba.extending import lower_builtin, type_callable

from mutant_env.jit.arithmetic import DirectBuiltins
from mutant_env.jit.indexing import DirectIndexing
from mutant_env.jit.linking import EntryPointLibrary, HelperLibrary, SubroutineLibrary

OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
NOTICE = "mutant-env: compiling for this machine; each part is compiled once, at its first use"
# Small functions compile in a moment, and are not worth a notice.
_HELPERS_BEFORE_NOTICE = 10
_UNUSED_PASSES = {
    # For `with`, inner functions, comprehensions, array expressions and Numba's own inlining.
    "with_lifting",
    "inline_closure_likes",
    "make_function_op_code_to_jit_function",
    "nopython_rewrites",
    "inline_inlinables",
    "inline_overloads",
    # For `literally`, `literal_unroll`, `isinstance` and `prange`.
    "find_literally",
    "literal_unroll",
    "LiteralPropagation",
    "dump_parfor_diagnostics",
    # This one marks where each variable dies, for reference counting.
    "ir_legalization",
    # For branches on an array's `ndim`, errors with variable text, and `inspect_types`.
    "rewrite_semantic_constants",
    "Rewrite dynamic raises",
    "annotate_types",
}

_pipelines: dict[bool, Any] = {}
_compiled_helpers: dict[tuple[Any, ...], Any] = {}


class _LeanCompiler(Compiler):
    """A compiler that runs `_lean_pipeline`."""

    def define_pipelines(self) -> Any:
        return [_lean_pipeline(self.state)]


def _lean_pipeline(state: Any) -> Any:
    """Return Numba's usual passes, each once, less `_UNUSED_PASSES` and with two of our own."""
    checks_bounds = bool(state.targetctx.enable_boundscheck)
    if checks_bounds not in _pipelines:
        pipeline: Any = DefaultPassBuilder.define_nopython_pipeline(state)  # type: ignore[no-untyped-call]
        pipeline.add_pass_after(DirectBuiltins, IRProcessing)
        if not checks_bounds:
            pipeline.add_pass_after(DirectIndexing, PreLowerStripPhis)
        steps = dict(pipeline.passes).items()
        pipeline.passes = [step for step in steps if step[0].name() not in _UNUSED_PASSES]
        pipeline.finalize()
        _pipelines[checks_bounds] = pipeline
    return _pipelines[checks_bounds]


class EntryPointCompiler(_LeanCompiler):
    """The compiler of a function that Python calls."""

    def compile_extra(self, func: Any) -> Any:
        """Compile the function, and any helpers that have not been compiled yet."""
        codegen = self.state.targetctx.codegen()
        self.state.library = EntryPointLibrary(codegen, func.__qualname__)  # type: ignore[no-untyped-call]
        self.state.library.enable_object_caching()
        return _call_with_room(super().compile_extra, func)


def _call_with_room(function: Callable[[Any], Any], argument: Any) -> Any:
    """Call a function, with room on Python's stack for all the calls that it makes.

    CPython keeps frames in chunks of 16 kB. It gets a chunk from the system whenever a call passes
    the end of one, and gives it back on return, which the compiler's loops would make it do some
    20,000 times. A large frame gets a chunk of twice its size, whose other half later calls use.
    """
    return function(argument)


_call_with_room.__code__ = _call_with_room.__code__.replace(co_stacksize=2**16)


def register_helper(
    function: Callable[..., Any], inline: bool, applies_to: Callable[[Any], bool] | None = None
) -> None:
    """Let compiled code call a function, with positional arguments.

    Args:
        function: The helper, which is compiled when a caller first needs it.
        inline: Whether each caller gets a copy of it.
        applies_to: A test of the first argument's type. A call that fails it is the constant False.
    """
    parameters = inspect.signature(function).parameters.values()

    def is_left_out(argument_types: Any) -> bool:
        return applies_to is not None and not applies_to(argument_types[0])

    def type_call(*argument_types: Any) -> Any:
        if is_left_out(argument_types):
            return types.boolean(*argument_types)
        widened = tuple(map(_widen, parameters, argument_types))
        return _compile_once(function, widened, inline).signature

    def emit_call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if is_left_out(signature.args):
            return context.get_constant(types.boolean, False)
        result = _compile_once(function, signature.args, inline)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, arguments)

    type_call.pysig = inspect.signature(function)  # type: ignore[attr-defined]
    type_callable(function)(lambda context: type_call)
    lower_builtin(function, types.VarArg(types.Any))(emit_call)  # type: ignore[no-untyped-call]


def _widen(parameter: inspect.Parameter, argument_type: Any) -> Any:
    """Take any signed integer as int64 for an `int`, so that one compilation serves them all."""
    is_signed = argument_type in types.signed_domain
    return types.int64 if parameter.annotation is int and is_signed else argument_type


def _compile_once(function: Callable[..., Any], argument_types: Any, inline: bool) -> Any:
    """Return Numba's `CompileResult` for a helper, which is compiled at the first request."""
    key = (function, *argument_types)
    if key not in _compiled_helpers:
        _compiled_helpers[key] = _compile_helper(function, argument_types, inline)
        gc.collect(0)  # Only the youngest objects, which is quick; see shortcuts.py.
        if len(_compiled_helpers) == _HELPERS_BEFORE_NOTICE:
            _print_notice()
    return _compiled_helpers[key]


def _compile_helper(function: Callable[..., Any], argument_types: Any, inline: bool) -> Any:
    flags: Any = Flags()  # type: ignore[no-untyped-call]
    cpu: Any = cpu_target
    cpu.options.parse_as_flags(flags, OPTIONS | {"nopython": True, "forceinline": inline})
    flags.no_compile = flags.no_cpython_wrapper = True
    library_class: Any = HelperLibrary if inline else SubroutineLibrary
    library = library_class(cpu.target_context.codegen(), function.__qualname__)
    compiler: Any = _LeanCompiler(  # type: ignore[no-untyped-call]
        cpu.typing_context, cpu.target_context, library, argument_types, None, flags, {}
    )
    result = compiler.compile_extra(function)
    # These would keep all of the function's intermediate forms in memory.
    result.fndesc.typemap = result.fndesc.calltypes = None
    return result._replace(metadata=None)


def _print_notice() -> None:
    # Workers compile beside the process that started them, which prints the notice for all.
    if sys.stderr and multiprocessing.parent_process() is None:
        print(NOTICE, file=sys.stderr, flush=True)
