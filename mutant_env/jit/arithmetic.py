"""A compiler pass that writes `int`, `min` and `max` of numbers as LLVM instructions.

Numba compiles a function for each of them and each list of argument types, and then calls it.
These give the same types and values.
"""

import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import get_definition, guard
from numba.extending import intrinsic

_NUMBERS = types.Integer, types.Float, types.Boolean


@intrinsic
def _int(typing_context: Any, number: Any) -> Any:
    if not isinstance(number, _NUMBERS):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.cast(builder, arguments[0], number, signature.return_type)

    return (number if isinstance(number, types.Integer) else types.intp)(number), emit


def _extreme(is_beyond: Callable[[Any, Any], Any]) -> Any:
    """Build `min` of two numbers from `operator.lt`, or `max` from `operator.gt`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first, second = arguments
        compare = context.get_function(is_beyond, types.boolean(*signature.args))
        return builder.select(compare(builder, (second, first)), second, first)

    @intrinsic
    def extreme(typing_context: Any, first: Any, second: Any) -> Any:
        if not (isinstance(first, _NUMBERS) and isinstance(second, _NUMBERS)):
            return None
        common = typing_context.unify_types(first, second)
        return common(common, common), emit

    return extreme


# By the built-in function and the number of its arguments.
_REPLACEMENTS = {(int, 1): _int, (min, 2): _extreme(operator.lt), (max, 2): _extreme(operator.gt)}


@register_pass(mutates_CFG=False, analysis_only=False)  # type: ignore[no-untyped-call]
class DirectBuiltins(FunctionPass):
    """Redirects the calls that have one of `_REPLACEMENTS`, before any types are known."""

    _name = "mutant_env_direct_builtins"

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]

    def run_pass(self, state: Any) -> bool:
        """Change the global that each such call has loaded."""
        for block in state.func_ir.blocks.values():
            for call in block.find_exprs("call"):
                callee = guard(get_definition, state.func_ir, call.func)  # type: ignore[no-untyped-call]
                if isinstance(callee, ir.Global) and callee.value in (int, min, max):
                    callee.value = _REPLACEMENTS.get((callee.value, len(call.args)), callee.value)
        return True
