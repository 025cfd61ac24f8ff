"""Finding users' own agents in their modules and files."""

import functools
import importlib
import site
import sys
import sysconfig
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from mutant_env import InputError, Player
from mutant_env.errors import suggest

_OURS = ("mutant_env", "mutant_agents", "mutant_experiments")
# The names that mark a file's agent, if it is entered without one.
_USUAL_NAMES = ("make_agent", "agent")


def import_module(name: str) -> ModuleType:
    # Unlike `python`, a console script does not look in the current folder.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot import '{name}': {describe(error)}") from error


def run_file(path: Path) -> ModuleType:
    """Run a file as a module that may import its neighbours.

    Neither stays in `sys.modules`. So two folders may each have their own helper.py, an edited
    file is read again, and cloudpickle sends their code to workers.
    """
    if not path.is_file():
        raise InputError(f"there is no agent at {path}: no such file")
    folder, module = path.resolve().parent, ModuleType("_agent_file")
    module.__file__, known = str(path), set(sys.modules)
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(folder))
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot run {path}: {describe(error)}") from error
    finally:
        sys.path.remove(str(folder))
        del sys.modules[module.__name__]
        for other in own_modules():
            if other.__name__ not in known and folder in Path(other.__file__ or "").parents:
                del sys.modules[other.__name__]
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # For imports inside its functions.
    return module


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
    for usual in _USUAL_NAMES:
        if hasattr(module, usual) and not isinstance(getattr(module, usual), ModuleType):
            return getattr(module, usual)
    classes = [
        key
        for key, value in defined.items()
        if isinstance(value, type) and (issubclass(value, Player) or hasattr(value, "act"))
    ]
    found = classes or list(defined)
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
        and _is_own(vars(module).get("__file__") or "")
        and Path(module.__file__ or "").is_file()
    ]


def describe(error: BaseException) -> str:
    """An exception in one line, with the place in the user's own code."""
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if _is_own(frame.filename)
    ]
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"


def _is_own(file: str) -> bool:
    parts = Path(file).parts
    return file.endswith(".py") and not file.startswith(_libraries()) and not set(parts) & {*_OURS}


@functools.cache
def _libraries() -> tuple[str, ...]:
    return sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()
