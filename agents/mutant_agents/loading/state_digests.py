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
from mutant_env.file_digests import code_digest
from mutant_env.user_code import is_user_module

_PLAIN_TYPES = (bool, int, float, str, bytes, type(None))
_RNG_TYPES = (random.Random, np.random.Generator, np.random.RandomState)


def state_digest(user_object: Any, instance: Any, has_files: bool) -> str:
    """Hash a user's class, function or object, and the weights of an agent made from it.

    Args:
        user_object: What the user entered, or what was found in their file.
        instance: An agent that was made from it.
        has_files: Whether it came from a file. Its files are then hashed apart from this, and
            only its weights count here, since those may have been read from anywhere.
    """
    hasher, is_copy = _Hasher(), type(instance) is type(user_object)
    try:
        digest = hasher.hash(user_object, whole=not has_files)
        return (digest + hasher.hash(None if is_copy else instance, whole=False)).hex()
    except Exception:
        return secrets.token_hex()  # What cannot be read counts as changed.


class _Hasher:
    """Hashes an object and all that it refers to: `whole`, or else only its arrays and tensors."""

    def __init__(self) -> None:
        # Each object is kept, so that no other gets its id.
        self._cache: dict[tuple[int, bool], tuple[Any, bytes]] = {}
        self._modules: dict[str, bytes] = {}

    def hash(self, obj: Any, whole: bool) -> bytes:
        """Return an object's hash, which is empty if it holds nothing that counts."""
        if type(obj) in _PLAIN_TYPES:
            return repr(obj).encode() if whole else b""
        if isinstance(obj, _RNG_TYPES) and not whole:
            return b""
        if (key := (id(obj), whole)) not in self._cache:
            self._cache[key] = obj, b""  # It may hold itself.
            self._cache[key] = obj, _combine(list(self._hash_pieces(obj, whole)))
        return self._cache[key][1]

    def _hash_pieces(self, obj: Any, whole: bool) -> Iterator[bytes]:
        torch = sys.modules.get("torch")
        if isinstance(obj, np.ndarray) and not obj.dtype.hasobject:
            yield f"{obj.dtype}{obj.shape}".encode() + obj.tobytes()
        elif torch and isinstance(obj, torch.Tensor):
            yield self.hash(obj.detach().cpu().to_dense().double().numpy(), whole)
        elif torch and isinstance(obj, torch.jit.ScriptModule):
            yield self.hash(dict(obj.state_dict()), whole)
        elif type(obj) in (set, frozenset):
            yield from sorted(self.hash(item, whole) for item in obj)
        elif type(obj) is dict:
            values = ((key, self.hash(value, whole)) for key, value in obj.items())
            yield from sorted(self.hash(key, True) + b":" + value for key, value in values if value)
        elif type(obj) in (list, tuple):
            yield from (self.hash(item, whole) for item in obj)
        elif isinstance(obj, CodeType):
            yield self.hash((obj.co_code, obj.co_consts, obj.co_names), whole)
        elif isinstance(obj, ModuleType):
            yield self._hash_module(obj.__name__) if whole else b""
        elif isinstance(obj, type | FunctionType) and not _is_library_wrapper(obj):
            yield from self._hash_definition(obj, whole)
        else:
            yield self.hash(_contents(obj), whole)

    def _hash_module(self, name: str) -> bytes:
        """Its name, and for a module of the user's, the hash of its files."""
        if name not in self._modules:
            file = getattr(sys.modules.get(name), "__file__", None)
            # The main script is left out, since adding `resume=True` to it changes no agent.
            hashed = file and name != "__main__" and is_user_module(name)
            self._modules[name] = (code_digest(Path(file)) if file and hashed else name).encode()
        return self._modules[name]

    def _hash_definition(self, obj: type | FunctionType, whole: bool) -> Iterator[bytes]:
        """A class or a function. One from a notebook has no file, so its code is read here."""
        yield self.hash(obj.__qualname__, whole)
        if not is_user_module(obj.__module__):
            return
        if whole:
            yield self._hash_module(obj.__module__)
        if isinstance(obj, type):
            yield self.hash((obj.__bases__, _variables(vars(obj))), whole)
            return
        code, namespace = obj.__code__, obj.__globals__
        used = {name: namespace[name] for name in _used_names(code) if name in namespace}
        closure = [_cell_contents(cell) for cell in obj.__closure__ or ()]
        defaults = obj.__defaults__, obj.__kwdefaults__
        yield self.hash((code, defaults, _variables(used), closure), whole)


def _variables(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """A class's or module's variables, without Python's own and without shared generators."""
    return {
        name: value
        for name, value in namespace.items()
        if inspect.isfunction(value) or not name.startswith(("__", "_abc_"))
        if not isinstance(value, _RNG_TYPES)
    }


def _contents(obj: Any) -> Any:
    """Return the data from which a copy of the object would be made."""
    try:
        if _is_library_wrapper(obj):
            return obj.__wrapped__
        if isinstance(obj, MethodType):
            return obj.__func__, obj.__self__
        if isinstance(obj, property):
            return obj.fget
        if isinstance(obj, pydantic.BaseModel):
            return type(obj), dict(obj)
        if (policy := sb3_policy(obj)) is not None:
            return dict(policy.state_dict())  # The rest of a model is for training.
        parts = obj.__reduce_ex__(4)
        return [list(part) if isinstance(part, Iterator) else part for part in parts]
    except RecursionError:
        raise
    except Exception:  # It cannot be copied, like a lock or a connection.
        return type(obj), getattr(obj, "__dict__", None)


def _is_library_wrapper(obj: Any) -> bool:
    """Return whether a library's decorator, such as `njit` or `cache`, made this object."""
    is_user_function = inspect.isfunction(obj) and is_user_module(
        obj.__globals__.get("__name__", "")
    )
    return not is_user_function and inspect.getattr_static(obj, "__wrapped__", None) is not None


def _cell_contents(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def _used_names(code: CodeType) -> Iterator[str]:
    """The names that a function and the functions within it use."""
    yield from code.co_names
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _used_names(inner)


def _combine(pieces: list[bytes]) -> bytes:
    framed = [b"%d:%b" % (len(piece), piece) for piece in pieces if piece]
    return hashlib.sha256(b"".join(framed)).digest()[:16] if framed else b""
