"""A digest of what a user's agent holds, which is the same in every process.

A pickle would not do: it holds addresses, and lists a set in an order that changes.
"""

import dis
import hashlib
import inspect
import random
import secrets
import sys
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pydantic

from mutant_agents.factories import sb3_policy
from mutant_agents.own_code import is_own_module

_PLAIN = (bool, int, str, bytes, type(None))
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)


def state_digest(entered: Any, made: Any) -> str:
    """Of all that was entered, and of the weights that an agent made from it has loaded."""
    reader, is_copy = _Reader(), type(made) is type(entered)
    try:
        return (reader.read(entered, True) + reader.read(None if is_copy else made, False)).hex()
    except Exception:
        return secrets.token_hex()  # What cannot be read counts as changed.


class _Reader:
    """Reads a thing `whole`, or else only its weights: its arrays, fractions and code.

    The second is for where agents keep counters and logs, which change without changing them.
    """

    def __init__(self) -> None:
        # Each thing is kept, so that no other gets its id.
        self._seen: dict[tuple[int, bool], tuple[Any, bytes]] = {}

    def read(self, thing: Any, whole: bool) -> bytes:
        """Empty for what holds nothing that counts."""
        if type(thing) in _PLAIN:
            return repr(thing).encode() if whole else b""
        if isinstance(thing, float):
            return thing.hex().encode()
        if (key := (id(thing), whole)) not in self._seen:
            self._seen[key] = thing, b""  # It may hold itself.
            self._seen[key] = thing, _joined(list(self._pieces(thing, whole)))
        return self._seen[key][1]

    def _pieces(self, thing: Any, whole: bool) -> Iterator[bytes]:
        torch = sys.modules.get("torch")
        if isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
            yield f"{thing.dtype}{thing.shape}".encode() + thing.tobytes()
        elif torch and isinstance(thing, torch.Tensor):
            yield self.read(thing.detach().cpu().to_dense().double().numpy(), whole)
        elif torch and isinstance(thing, torch.jit.ScriptModule):
            yield self.read(dict(thing.state_dict()), whole)
        elif type(thing) in (set, frozenset):
            yield from sorted(self.read(each, whole) for each in thing)
        elif type(thing) is dict:
            values = ((key, self.read(value, whole)) for key, value in thing.items())
            yield from sorted(self.read(key, True) + b":" + value for key, value in values if value)
        elif type(thing) in (list, tuple):
            yield from (self.read(each, whole) for each in thing)
        elif isinstance(thing, CodeType):
            yield thing.co_code + self.read((thing.co_consts, thing.co_names), True)
        elif isinstance(thing, ModuleType):
            yield self.read(thing.__name__, whole)
        elif isinstance(thing, type | FunctionType) and not _wraps(thing):
            yield from self._definition(thing, whole)
        else:
            yield self.read(_contents(thing), whole)

    def _definition(self, thing: type | FunctionType, whole: bool) -> Iterator[bytes]:
        yield self.read(thing.__qualname__, whole)
        if not is_own_module(thing.__module__):
            return
        if isinstance(thing, type):
            methods = [each.__code__ for each in vars(thing).values() if inspect.isfunction(each)]
            yield self.read(thing.__bases__, False)
            yield from self._shared(vars(thing), methods)
            return
        code = thing.__code__
        yield self.read((code, thing.__defaults__, thing.__kwdefaults__), True)
        used = {step.argval for step in _steps(code) if step.opname == "LOAD_GLOBAL"}
        outer = {name: thing.__globals__[name] for name in used & thing.__globals__.keys()}
        closure = dict(zip(code.co_freevars, map(_filling, thing.__closure__ or ()), strict=True))
        yield from self._shared(outer | closure, [code])
        yield self.read(closure, True) if whole else b""

    def _shared(self, variables: Mapping[str, Any], codes: list[CodeType]) -> Iterator[bytes]:
        """Variables outside the object. Those that its own code assigns are its notes."""
        steps = (step for code in codes for step in _steps(code))
        notes = {step.argval for step in steps if step.opname.startswith("STORE_")}
        for name, value in sorted(variables.items()):
            is_internal = name.startswith(("__", "_abc_")) and not inspect.isfunction(value)
            is_note = name in notes and type(value) in (*_PLAIN, float)
            if not (is_internal or is_note or isinstance(value, _GENERATORS)):
                yield self.read({name: value}, type(value) in (*_PLAIN, tuple, frozenset))


def _contents(thing: Any) -> Any:
    """What a copy would be made from."""
    try:
        if _wraps(thing):
            return thing.__wrapped__
        if isinstance(thing, MethodType):
            return thing.__func__, thing.__self__
        if isinstance(thing, property):
            return thing.fget
        if isinstance(thing, pydantic.BaseModel):
            return type(thing), dict(thing)
        if (policy := sb3_policy(thing)) is not None:
            return dict(policy.state_dict())  # The rest of a model is for training.
        parts = thing.__reduce_ex__(4)
        return [list(part) if isinstance(part, Iterator) else part for part in parts]
    except RecursionError:
        raise
    except Exception:  # It cannot be copied, like a lock or a connection.
        return type(thing), getattr(thing, "__dict__", None)


def _wraps(thing: Any) -> bool:
    """As a library's decorator does, such as `njit` or `cache`."""
    is_own = inspect.isfunction(thing) and is_own_module(thing.__globals__.get("__name__", ""))
    return not is_own and inspect.getattr_static(thing, "__wrapped__", None) is not None


def _filling(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _steps(inner)


def _joined(pieces: list[bytes]) -> bytes:
    kept = [b"%d:%b" % (len(piece), piece) for piece in pieces if piece]
    return hashlib.sha256(b"".join(kept)).digest()[:16] if kept else b""
