"""Running users' files, which hold agents, learners or games, and describing their errors."""

import ast
import functools
import importlib.util
import os
import site
import sys
import sysconfig
import threading
import traceback
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from mutant_env.errors import InputError, printable, shorten

_OUR_PACKAGES = ("mutant_env", "mutant_agents", "mutant_experiments")
# Python 3.11 can raise SystemError if two threads build syntax trees at once.
AST_LOCK = threading.RLock()


def run_file(path: Path) -> ModuleType:
    """Run a file as a module that may import its neighbours.

    Neither stays in `sys.modules`. So two folders may each have their own helper.py, an edited
    file is read again, and cloudpickle sends their code to workers.
    """
    if not path.is_file():
        raise InputError(f"there is no agent at {path}: no such file")
    folder, module = path.resolve().parent, ModuleType("_agent_file")
    hidden = {name: sys.modules.pop(name) for name in _conflicting_modules(folder)}
    module.__file__, already_imported = str(path), set(sys.modules)
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(folder))
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot run {printable(str(path))}: {describe_error(error)}") from error
    finally:
        del sys.modules[module.__name__]
        neighbours = _forget_neighbours(folder, already_imported)
        sys.path.remove(str(folder))
        sys.modules.update(hidden)
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # For imports inside its functions.
    for file in (path, *neighbours):
        _check_late_imports(file, folder)
    return module


def _conflicting_modules(folder: Path) -> list[str]:
    """The user's modules from elsewhere that would be taken for this folder's."""
    return [
        module.__name__
        for module in user_modules()
        if module.__name__ != "__main__"
        and _has_module(folder, module.__name__.partition(".")[0])
        and not _contains_file(folder, module.__file__ or "")
    ]


def _forget_neighbours(folder: Path, already_imported: set[str]) -> list[Path]:
    """Drop the modules newly imported from `folder` from `sys.modules`, and return their files."""
    files = {module.__name__: Path(module.__file__ or "") for module in user_modules()}
    new = {name: file for name, file in files.items() if name not in already_imported}
    neighbours = {name: file for name, file in new.items() if folder in file.parents}
    # A folder without __init__.py has no file, but it holds on to its modules all the same.
    packages = {name.rsplit(".", n)[0] for name in neighbours for n in range(name.count(".") + 1)}
    for name in packages - already_imported:
        sys.modules.pop(name, None)
    return list(neighbours.values())


def _check_late_imports(file: Path, folder: Path) -> None:
    """Raise `InputError` if an import inside a function would get another agent's module.

    Such an import runs when other agents' folders are on the path too.
    """
    with AST_LOCK:
        tree = ast.parse(file.read_bytes())
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    for node in (inner for function in functions for inner in ast.walk(function)):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names = [node.module]
        for name in (dotted.partition(".")[0] for dotted in names):
            spec = importlib.util.find_spec(name) if _has_module(folder, name) else None
            origin = (spec.origin or "") if spec else ""
            if is_user_file(origin) and not _contains_file(folder, origin):
                raise InputError(
                    f"{file} imports {name} inside a function, and would get {origin}; "
                    "import it at the top of the file"
                )


def _has_module(folder: Path, name: str) -> bool:
    return PathFinder.find_spec(name, [str(folder)]) is not None


def _contains_file(folder: Path, file: str) -> bool:
    return folder in Path(file).resolve().parents


def user_modules() -> list[ModuleType]:
    """Return the imported modules that belong neither to Python nor to an installed package."""
    return [
        module
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType
        and name == module.__name__
        and is_user_file(vars(module).get("__file__") or "")
        and Path(module.__file__ or "").is_file()
    ]


def is_user_module(name: str) -> bool:
    """Return whether a module is the user's. A notebook and a forgotten agent file count too."""
    module = sys.modules.get(name)
    return name == "__main__" or not module or is_user_file(vars(module).get("__file__") or "")


def is_from_user_code(error: BaseException) -> bool:
    """Return whether an exception passed through the user's code."""
    return bool(_user_frames(error))


def describe_error(error: BaseException) -> str:
    """Describe an exception in one line, with the place in the user's code."""
    frames = _user_frames(error)
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return printable(f"{type(error).__name__}: {shorten(str(error), 500)}{place}")


def user_traceback(error: BaseException) -> str:
    """Format the last frames in the user's code, of an exception or else of its cause."""
    while error.__cause__ and not _user_frames(error):
        error = error.__cause__
    if not (frames := _user_frames(error)[-10:]) and not isinstance(error, SyntaxError):
        return ""
    lines = [*traceback.format_list(frames), *traceback.format_exception_only(error)]
    return "".join(shorten(line, 500) for line in lines[:20])


def _user_frames(error: BaseException) -> list[traceback.FrameSummary]:
    return [
        frame for frame in traceback.extract_tb(error.__traceback__) if is_user_file(frame.filename)
    ]


def is_user_file(file: str) -> bool:
    """Return whether a file is the user's Python, and not Python's own or a package's."""
    our_folders = (
        vars(sys.modules[name])["__path__"][0] for name in _OUR_PACKAGES if name in sys.modules
    )
    return file.endswith(".py") and not file.startswith(_library_prefixes(*our_folders))


@functools.cache
def _library_prefixes(*our_folders: str) -> tuple[str, ...]:
    """How the paths of Python's files, of installed packages and of our own start."""
    # On Windows, these include the environment's whole folder, which may be the user's project.
    installed = {*site.getsitepackages(), site.getusersitepackages()} - {sys.prefix}
    return tuple(
        folder + os.sep for folder in (sysconfig.get_path("stdlib"), *installed, *our_folders)
    )
