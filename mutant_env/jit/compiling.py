"""The decorators for Numba code, and a cache on disk that cannot go stale.

Numba's own cache watches only a function's file, so it misses changes to helpers and constants
elsewhere, and it ignores NUMBA_BOUNDSCHECK. Here the cache folder is named after all of those.

Compiled code allocates nothing: callers pass in every buffer. That lets it run without Numba's
reference counting, which would otherwise cost more than the rules themselves.
"""

import contextlib
import functools
import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Hashable
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn, TypeVar, cast

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache, UserProvidedCacheLocator

from mutant_env.errors import InputError
from mutant_env.jit.pipeline import OPTIONS, EntryPointCompiler, register_helper
from mutant_env.jit.shortcuts import shortcuts

Function = TypeVar("Function", bound=Callable[..., Any])

_ENV_PACKAGE_FOLDER = Path(__file__).parents[1]
# Compiled code takes nothing from these folders, so edits there keep the cache.
_UNCOMPILED_FOLDERS = ("wasteland", "extensive", "open_spiel", "outside")
_config: Any = numba.config
_ON_WINDOWS = sys.platform == "win32"
# Windows takes paths of 259 characters. Numba adds a folder, a file's name and a temporary suffix.
_MAX_WINDOWS_PATH = 259
_ADDED_BY_NUMBA = 130


def helper(function: Function) -> Function:
    """Mark a function that only compiled code calls. It is inlined into its callers."""
    register_helper(function, inline=True)
    return function


def subroutine(function: Function) -> Function:
    """Mark a helper that is large and seldom called, so that its callers share one copy of it."""
    register_helper(function, inline=False)
    return function


def helper_if_field(field: str) -> Callable[[Function], Function]:
    """Mark a helper that applies only if its first argument, a record, has this field.

    For any other record it is not compiled, and a call is the constant False.
    """

    def mark(function: Function) -> Function:
        register_helper(function, inline=True, applies_to=lambda record: field in record.fields)
        return function

    return mark


def helper_unless_none(function: Function) -> Function:
    """Mark a helper that does nothing if its first argument is None, and is not compiled then."""
    register_helper(function, inline=True, applies_to=lambda first: first != numba.types.none)
    return function


def compiled(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and checks no bounds."""
    if _config.DISABLE_JIT:
        return cast(Function, _refuse_without_jit)
    return cast(Function, _dispatcher(function, nogil=True))


class DirectCall(dict[Hashable, Function]):
    """A decorator for a compiled function so brief that Numba's dispatch would take longer.

    `function[key](...)` goes straight to the code for the types of the first call with that key,
    and never looks at types again: pass it only arrays of your own making, and give other types
    another key. It keeps the GIL.
    """

    def __init__(self, function: Function) -> None:
        if not _config.DISABLE_JIT:
            self._dispatcher = _dispatcher(function, nogil=False)

    def __missing__(self, key: Hashable) -> Function:
        def first_call(*arguments: Any) -> Any:
            argument_types = tuple(map(self._dispatcher.typeof_pyval, arguments))
            self[key] = self._dispatcher.compile(argument_types)
            return self[key](*arguments)

        return cast(Function, _refuse_without_jit if _config.DISABLE_JIT else first_call)


def _refuse_without_jit(*arguments: Any) -> NoReturn:
    # As plain Python, the code's small integers would overflow and give other games.
    raise InputError(
        "NUMBA_DISABLE_JIT is set, but the engine runs only as compiled code; unset it. "
        "To check the engine's indices, set NUMBA_BOUNDSCHECK=1"
    )


class _ModuleLocator(UserProvidedCacheLocator):
    """Files a function's machine code under the name of its package.

    Numba uses a hash of the source's path, so its cache serves only the environment that made it.
    """

    def __init__(self, py_func: Callable[..., Any], py_file: str) -> None:
        super().__init__(py_func, py_file)  # type: ignore[no-untyped-call]
        package = sys.modules[py_func.__module__].__package__ or ""
        self._cache_path = str(Path(_config.CACHE_DIR, package))

    def get_source_stamp(self) -> Any:
        # The folder's name covers the source. Some versions of Numba would use the file's date.
        return None


class _ModuleCacheImpl(CompileResultCacheImpl):
    _locator_classes: Any = (_ModuleLocator,)


class _OptionalCache(FunctionCache):
    """Numba's cache, except that a full disk does not fail the call that was compiled."""

    _impl_class = _ModuleCacheImpl

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


def _dispatcher(function: Callable[..., Any], nogil: bool) -> Any:
    """Wrap a function in Numba's dispatcher, with its cache in our folder."""
    package = function.__module__.partition(".")[0]
    folder = _cache_folder(package_folder(sys.modules[package]))
    # Numba reads this setting when it makes a cache. Other code that uses Numba keeps its own.
    previous_cache_dir = _config.CACHE_DIR
    _config.CACHE_DIR = str(folder or "")
    try:
        dispatcher: Any = numba.njit(nogil=nogil, pipeline_class=EntryPointCompiler, **OPTIONS)(
            function
        )
        dispatcher.compile = shortcuts(basics_only=package == "mutant_env")(dispatcher.compile)
        if folder:
            dispatcher._cache = _OptionalCache(function)  # type: ignore[no-untyped-call]
        return dispatcher
    finally:
        _config.CACHE_DIR = previous_cache_dir


def package_folder(package: ModuleType) -> Path:
    """Return the folder that holds a package's source."""
    return Path(package.__file__ or "").parent


def fingerprint(*packages: Path, without: tuple[str, ...] = ()) -> str:
    """Hash the Python source in some folders, except in subfolders whose names are in `without`."""
    digest = hashlib.sha256()
    for package in packages:
        for source in sorted(package.rglob("*.py")):
            if set(without).isdisjoint(source.relative_to(package).parts):
                digest.update(source.read_bytes().replace(b"\r", b""))
    return digest.hexdigest()[:16]


@functools.cache
def _cache_folder(package: Path) -> Path | None:
    """Create the package's cache folder in the first place that can be written to.

    If there is none, return None. Every process then compiles for itself.
    """
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    candidates = [_config.CACHE_DIR, package / "__pycache__", Path(user_cache, "mutant-env")]
    source_hash = fingerprint(_ENV_PACKAGE_FOLDER, package, without=_UNCOMPILED_FOLDERS)
    name = f"numba-{source_hash}" + ("-checked" if _config.BOUNDSCHECK else "")
    for candidate in filter(None, candidates):
        folder = Path(candidate, name).absolute()
        if _ON_WINDOWS and len(str(folder)) + _ADDED_BY_NUMBA > _MAX_WINDOWS_PATH:
            continue
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return folder
    return None
