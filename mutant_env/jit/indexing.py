"""A compiler pass that reads and writes the entries of arrays in a few LLVM instructions.

Numba copies an array's whole description to the stack for each index, in some thirty instructions.
LLVM removes them again, but writing, parsing and removing them is much of a compilation. Slices,
other layouts and checked bounds are left to Numba.
"""

# Numba's IR and code generation have no annotations.
# mypy: allow-untyped-calls

import functools
from typing import Any

from llvmlite.ir import Constant
from numba import types
from numba.core import cgutils, ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typing.templates import Signature
from numba.extending import intrinsic


@register_pass(mutates_CFG=False, analysis_only=False)
class DirectIndexing(FunctionPass):
    """Replaces `array[index]` and `record.array` in typed code by calls of the functions below."""

    _name = "mutant_env_direct_indexing"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        """Rewrite each block of the function."""
        for block in state.func_ir.blocks.values():
            writer = _BlockWriter(state, block.scope)
            for statement in block.body:
                writer.add(statement)
            block.body = writer.body
        return True


class _BlockWriter:
    """Builds a block of Numba's typed IR anew, a statement at a time."""

    def __init__(self, state: Any, scope: Any) -> None:
        self.body: list[Any] = []
        self._state, self._scope = state, scope

    def add(self, statement: Any) -> None:
        """Append the statement, or a call that does the same."""
        if isinstance(statement, ir.SetItem | ir.StaticSetItem):
            signature = self._state.calltypes[statement]
            if _selects_one_entry(signature) and isinstance(signature.args[2], types.Number):
                arguments = [statement.target, _index_of(statement), statement.value]
                self._assign(self._call(_store, arguments, signature.args), types.none)
                return
        elif isinstance(statement, ir.Assign) and isinstance(statement.value, ir.Expr):
            statement.value = self._rewritten(statement.value)
        self.body.append(statement)

    def _rewritten(self, expression: Any) -> Any:
        if expression.op in ("getitem", "static_getitem"):
            signature = self._state.calltypes[expression]
            if _selects_one_entry(signature):
                return self._call(_load, [expression.value, _index_of(expression)], signature.args)
        elif expression.op == "getattr":
            owner, name = self._state.typemap[expression.value.name], expression.attr
            if isinstance(owner, types.Record) and isinstance(owner.typeof(name), types.Array):
                return self._call(_array_field(name), [expression.value], (owner,))
        return expression

    def _call(self, function: Any, arguments: list[Any], argument_types: Any) -> Any:
        """Return the typed call of an intrinsic."""
        location, context = arguments[0].loc, self._state.typingctx
        context.refresh()  # The intrinsic may be new.
        function_type = context.resolve_value_type(function)
        callee = self._assign(ir.Global(function.__name__, function, location), function_type)
        call = ir.Expr.call(callee, arguments, (), location)
        self._state.calltypes[call] = function_type.get_call_type(context, argument_types, {})
        return call

    def _assign(self, value: Any, value_type: Any) -> Any:
        """Append the assignment of a value to a new variable, and return the variable."""
        variable = self._scope.redefine("$indexing", value.loc)
        self._state.typemap[variable.name] = value_type
        self.body.append(ir.Assign(value, variable, value.loc))
        return variable


def _index_of(node: Any) -> Any:
    """Return the variable that holds the index. A constant index is kept beside its variable."""
    return node.index if isinstance(node.index, ir.Var) else node.index_var


def _axis_types(index_type: Any) -> list[Any]:
    """Return the type of the index along each axis."""
    is_tuple = isinstance(index_type, types.BaseTuple)
    return list(index_type) if is_tuple else [index_type]


def _selects_one_entry(signature: Any) -> bool:
    """Return whether this indexes a contiguous array with an integer for each of its axes."""
    if signature is None:
        return False
    array, index = signature.args[:2]
    indices = _axis_types(index)
    return (
        isinstance(array, types.Array)
        and isinstance(array.dtype, types.Number | types.Record)
        and array.layout == "C"
        and array.aligned
        and len(indices) == array.ndim
        and all(one in (types.intp, types.uintp) for one in indices)
    )


@intrinsic
def _load(typing_context: Any, array: Any, index: Any) -> Any:
    """Return `array[index]`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return context.unpack_value(builder, array.dtype, address)

    return Signature(array.dtype, (array, index), None), emit


@intrinsic
def _store(typing_context: Any, array: Any, index: Any, number: Any) -> Any:
    """Do `array[index] = number`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        entry = context.cast(builder, arguments[2], number, array.dtype)
        builder.store(entry, _address(context, builder, signature, arguments))
        return context.get_dummy_value()

    return types.void(array, index, number), emit


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Write the code that finds an entry. A negative index counts from the end of its axis."""
    (array_type, index_type), (array, index) = signature.args[:2], arguments[:2]
    is_tuple = isinstance(index_type, types.BaseTuple)
    positions = cgutils.unpack_tuple(builder, index) if is_tuple else [index]
    model = context.data_model_manager[array_type]
    shape = cgutils.unpack_tuple(builder, model.get(builder, array, "shape"))
    offset = None
    for length, kind, position in zip(shape, _axis_types(index_type), positions, strict=True):
        if kind.signed:
            is_negative = builder.icmp_signed("<", position, position.type(0))
            position = builder.select(is_negative, builder.add(length, position), position)
        offset = position if offset is None else builder.add(builder.mul(offset, length), position)
    return builder.gep(model.get(builder, array, "data"), [offset])


@functools.cache
def _array_field(name: str) -> Any:
    """Build the intrinsic that returns the array that a record holds under this name."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array_type, offset = signature.return_type, signature.args[0].offset(name)
        entry_type, integer = context.get_data_type(array_type.dtype), cgutils.intp_t
        members = {
            "nitems": integer(array_type.nitems),
            "itemsize": integer(array_type.strides[-1]),
            "data": cgutils.get_record_member(builder, arguments[0], offset, entry_type),
            "shape": Constant.literal_array(list(map(integer, array_type.shape))),
            "strides": Constant.literal_array(list(map(integer, array_type.strides))),
        }
        model, array = context.data_model_manager[array_type], context.get_constant_null(array_type)
        for member, value in members.items():
            array = model.set(builder, array, value, member)
        return array

    @intrinsic
    def array_field(typing_context: Any, record: Any) -> Any:
        return Signature(record.typeof(name), (record,), None), emit

    return array_field
