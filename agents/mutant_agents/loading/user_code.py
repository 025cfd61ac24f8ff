"""Finding users' own agents in their modules and files."""

import ast
import functools
import importlib
import importlib.util
import inspect
import os
import site
import sys
import sysconfig
import threading
import traceback
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from mutant_env import InputError, Player
from mutant_env.errors import printable, shorten, suggest

_OURS = ("mutant_env", "mutant_agents", "mutant_experiments")
# The names that mark a file's agent, if it is entered without one.
USUAL_NAMES = ("make_agent", "agent")
# Python 3.11 can raise SystemError if two threads build syntax trees at once.
PARSING = threading.RLock()


def import_module(name: str) -> ModuleType:
    # Unlike `python`, a console script does not look in the current folder.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot import '{name}': {describe_error(error)}") from error


def run_file(path: Path) -> ModuleType:
    """Run a file as a module that may import its neighbours.

    Neither stays in `sys.modules`. So two folders may each have their own helper.py, an edited
    file is read again, and cloudpickle sends their code to workers.
    """
    if not path.is_file():
        raise InputError(f"there is no agent at {path}: no such file")
    folder, module = path.resolve().parent, ModuleType("_agent_file")
    hidden = {name: sys.modules.pop(name) for name in _namesakes(folder)}
    module.__file__, known = str(path), set(sys.modules)
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(folder))
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot run {printable(str(path))}: {describe_error(error)}") from error
    finally:
        del sys.modules[module.__name__]
        neighbours = _forget_neighbours(folder, known)
        sys.path.remove(str(folder))
        sys.modules.update(hidden)
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # For imports inside its functions.
    for file in (path, *neighbours):
        _check_late_imports(file, folder)
    return module


def _namesakes(folder: Path) -> list[str]:
    """The user's modules from elsewhere that would be taken for this folder's."""
    return [
        module.__name__
        for module in own_modules()
        if module.__name__ != "__main__"
        and _is_in(folder, module.__name__.partition(".")[0])
        and not _lies_in(folder, module.__file__ or "")
    ]


def _forget_neighbours(folder: Path, known: set[str]) -> list[Path]:
    """Returns their files."""
    files = {each.__name__: Path(each.__file__ or "") for each in own_modules()}
    new = {name: file for name, file in files.items() if name not in known}
    neighbours = {name: file for name, file in new.items() if folder in file.parents}
    # A folder without __init__.py has no file, but it holds on to its modules all the same.
    packages = {name.rsplit(".", n)[0] for name in neighbours for n in range(name.count(".") + 1)}
    for name in packages - known:
        sys.modules.pop(name, None)
    return list(neighbours.values())


def _check_late_imports(file: Path, folder: Path) -> None:
    """An import inside a function runs when other agents' folders are on the path too."""
    with PARSING:
        tree = ast.parse(file.read_bytes())
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    for node in (inner for function in functions for inner in ast.walk(function)):
        names = [each.name for each in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names = [node.module]
        for name in (each.partition(".")[0] for each in names):
            found = importlib.util.find_spec(name) if _is_in(folder, name) else None
            if found and is_own_file(other := found.origin or "") and not _lies_in(folder, other):
                raise InputError(
                    f"{file} imports {name} inside a function, and would get {other}; "
                    "import it at the top of the file"
                )


def _is_in(folder: Path, name: str) -> bool:
    return PathFinder.find_spec(name, [str(folder)]) is not None


def _lies_in(folder: Path, file: str) -> bool:
    return folder in Path(file).resolve().parents


def find_in(module: ModuleType, title: str, name: str | None) -> Any:
    """What has that name; with none, the one thing in the module that looks like an agent."""
    defined = {
        key: value
        for key, value in vars(module).items()
        if key[0] != "_" and callable(value) and getattr(value, "__module__", "") == module.__name__
    }
    if name:
        if not hasattr(module, name):
            hint = f"; {suggest(name, defined)}" if defined else ""
            raise InputError(f"'{title}' has no function or class '{name}'{hint}")
        return getattr(module, name)
    for usual in USUAL_NAMES:
        if hasattr(module, usual) and not isinstance(getattr(module, usual), ModuleType):
            return getattr(module, usual)
    classes = [
        key
        for key, value in defined.items()
        if isinstance(value, type) and (issubclass(value, Player) or hasattr(value, "act"))
    ]
    found = [key for key in classes if not inspect.isabstract(defined[key])]
    found = found or classes or list(defined)
    if len(found) != 1:
        cure = f"name one of {', '.join(found)}, as in {title}:{found[0]}" if found else None
        raise InputError(
            f"cannot tell which agent {title} means; "
            + (cure or "define a Player, a class with act(), or make_agent(rules, seed)")
        )
    return defined[found[0]]


def own_modules() -> list[ModuleType]:
    """The imported Python files that belong neither to Python nor to an installed package."""
    return [
        module
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType
        and name == module.__name__
        and is_own_file(vars(module).get("__file__") or "")
        and Path(module.__file__ or "").is_file()
    ]


def is_own_module(name: str) -> bool:
    """Also a notebook, and an agent's file that has left `sys.modules`."""
    module = sys.modules.get(name)
    return name == "__main__" or not module or is_own_file(vars(module).get("__file__") or "")


def is_from_user_code(error: BaseException) -> bool:
    return bool(_own_frames(error))


def describe_error(error: BaseException) -> str:
    """An exception in one line, with the place in the user's own code."""
    frames = _own_frames(error)
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return printable(f"{type(error).__name__}: {shorten(str(error), 500)}{place}")


def own_traceback(error: BaseException) -> str:
    """The last steps through the user's own code, to the first cause of an exception."""
    while error.__cause__ and not _own_frames(error):
        error = error.__cause__
    if not (frames := _own_frames(error)[-10:]) and not isinstance(error, SyntaxError):
        return ""
    lines = [*traceback.format_list(frames), *traceback.format_exception_only(error)]
    return "".join(shorten(line, 500) for line in lines[:20])


def _own_frames(error: BaseException) -> list[traceback.FrameSummary]:
    return [
        each for each in traceback.extract_tb(error.__traceback__) if is_own_file(each.filename)
    ]


def is_own_file(file: str) -> bool:
    """Whether it is a Python file of the user's, and not of Python or an installed package."""
    ours = (vars(sys.modules[name])["__path__"][0] for name in _OURS if name in sys.modules)
    return file.endswith(".py") and not file.startswith(_inside(*ours))


@functools.cache
def _inside(*ours: str) -> tuple[str, ...]:
    """How the paths of Python's files, of installed packages and of our own start."""
    # On Windows, these include the environment's whole folder, which may be the user's project.
    installed = {*site.getsitepackages(), site.getusersitepackages()} - {sys.prefix}
    return tuple(each + os.sep for each in (sysconfig.get_path("stdlib"), *installed, *ours))
