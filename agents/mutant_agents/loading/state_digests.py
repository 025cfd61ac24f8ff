"""A digest of what a user's agent holds in memory, which is the same in every process.

A pickle would not do: it holds addresses, and lists a set in an order that changes.
"""

import hashlib
import inspect
import random
import secrets
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pydantic

from mutant_agents.loading.factories import sb3_policy
from mutant_agents.loading.file_digests import code_digest
from mutant_agents.loading.user_code import is_own_module

_PLAIN = (bool, int, float, str, bytes, type(None))
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)


def state_digest(entered: Any, made: Any, has_files: bool) -> str:
    """Hash a user's class, function or object, and the weights of an agent made from it.

    Args:
        entered: What the user entered, or what was found in their file.
        made: An agent that was made from it.
        has_files: Whether it came from a file. Its files are then hashed apart from this, and
            only its weights count here, since those may have been read from anywhere.
    """
    reader, is_copy = _Reader(), type(made) is type(entered)
    try:
        digest = reader.read(entered, whole=not has_files)
        return (digest + reader.read(None if is_copy else made, whole=False)).hex()
    except Exception:
        return secrets.token_hex()  # What cannot be read counts as changed.


class _Reader:
    """Hashes an object and all that it refers to: `whole`, or else only its arrays and tensors."""

    def __init__(self) -> None:
        # Each thing is kept, so that no other gets its id.
        self._seen: dict[tuple[int, bool], tuple[Any, bytes]] = {}
        self._modules: dict[str, bytes] = {}

    def read(self, thing: Any, whole: bool) -> bytes:
        """Empty for what holds nothing that counts."""
        if type(thing) in _PLAIN:
            return repr(thing).encode() if whole else b""
        if isinstance(thing, _GENERATORS) and not whole:
            return b""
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
            yield self.read((thing.co_code, thing.co_consts, thing.co_names), whole)
        elif isinstance(thing, ModuleType):
            yield self._module(thing.__name__) if whole else b""
        elif isinstance(thing, type | FunctionType) and not _wraps(thing):
            yield from self._definition(thing, whole)
        else:
            yield self.read(_contents(thing), whole)

    def _module(self, name: str) -> bytes:
        """Its name, and for a module of the user's, the hash of its files."""
        if name not in self._modules:
            file = getattr(sys.modules.get(name), "__file__", None)
            # The main script is left out, since adding `resume=True` to it changes no agent.
            hashed = file and name != "__main__" and is_own_module(name)
            self._modules[name] = (code_digest(Path(file)) if file and hashed else name).encode()
        return self._modules[name]

    def _definition(self, thing: type | FunctionType, whole: bool) -> Iterator[bytes]:
        """A class or a function. One from a notebook has no file, so its code is read here."""
        yield self.read(thing.__qualname__, whole)
        if not is_own_module(thing.__module__):
            return
        if whole:
            yield self._module(thing.__module__)
        if isinstance(thing, type):
            yield self.read((thing.__bases__, _variables(vars(thing))), whole)
            return
        code, outer = thing.__code__, thing.__globals__
        used = {name: outer[name] for name in _names(code) if name in outer}
        closure = [_filling(cell) for cell in thing.__closure__ or ()]
        defaults = thing.__defaults__, thing.__kwdefaults__
        yield self.read((code, defaults, _variables(used), closure), whole)


def _variables(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """A class's or module's variables, without Python's own and without shared generators."""
    return {
        name: value
        for name, value in namespace.items()
        if inspect.isfunction(value) or not name.startswith(("__", "_abc_"))
        if not isinstance(value, _GENERATORS)
    }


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


def _names(code: CodeType) -> Iterator[str]:
    """The names that a function and the functions within it use."""
    yield from code.co_names
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _names(inner)


def _joined(pieces: list[bytes]) -> bytes:
    kept = [b"%d:%b" % (len(piece), piece) for piece in pieces if piece]
    return hashlib.sha256(b"".join(kept)).digest()[:16] if kept else b""
