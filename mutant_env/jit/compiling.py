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
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, NoReturn, TypeVar, cast

import numba
import numba.extending
from numba.core.caching import CompileResultCacheImpl, FunctionCache, UserProvidedCacheLocator

from mutant_env.errors import InputError
from mutant_env.jit.linking import HelperCompiler, SubroutineCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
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
    options = _OPTIONS | {"forceinline": True, "pipeline_class": HelperCompiler}
    return numba.extending.register_jitable(**options)(function)


def subroutine(function: Function) -> Function:
    """Mark a helper that is large and seldom called, so that its callers share one copy of it."""
    options = _OPTIONS | {"forceinline": False, "pipeline_class": SubroutineCompiler}
    return numba.extending.register_jitable(**options)(function)


def compiled(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and checks no bounds."""
    if _config.DISABLE_JIT:
        return cast(Function, _refuse_without_jit)
    return cast(Function, _dispatcher(function, nogil=True))


class DirectCall(Generic[Function]):
    """A decorator for a compiled function so brief that Numba's dispatch would take longer.

    `call` goes straight to the code for the types of its first call, and never looks at types
    again: pass it only arrays of your own making. It keeps the GIL.
    """

    call: Function

    def __init__(self, function: Function) -> None:
        dispatcher = _dispatcher(function, nogil=False)

        def first_call(*arguments: Any) -> Any:
            self.call = dispatcher.compile(tuple(map(dispatcher.typeof_pyval, arguments)))
            return self.call(*arguments)

        self.call = cast(Function, _refuse_without_jit if _config.DISABLE_JIT else first_call)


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
    folder = _cache_folder(package_folder(sys.modules[function.__module__.partition(".")[0]]))
    # Numba reads this setting when it makes a cache. Other code that uses Numba keeps its own.
    previous_cache_dir = _config.CACHE_DIR
    _config.CACHE_DIR = str(folder or "")
    try:
        dispatcher = numba.njit(nogil=nogil, **_OPTIONS)(function)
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
