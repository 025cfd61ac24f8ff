"""Importing a user's module, and finding the agent in it."""

import importlib
import inspect
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from mutant_env import InputError, Player
from mutant_env.errors import suggest
from mutant_env.user_code import describe_error

# The names that mark a file's agent, if it is entered without one.
DEFAULT_AGENT_NAMES = ("make_agent", "agent")


def import_module(name: str) -> ModuleType:
    """Import a user's module, also from the working folder, or raise `InputError`."""
    # Unlike `python`, a console script does not look in the current folder.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot import '{name}': {describe_error(error)}") from error


def find_agent_in_module(module: ModuleType, title: str, name: str | None) -> Any:
    """Return a module's attribute `name`, or with no name, the one agent that it defines.

    `title` is what error messages call the module.
    """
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
    for default_name in DEFAULT_AGENT_NAMES:
        if hasattr(module, default_name) and not isinstance(
            getattr(module, default_name), ModuleType
        ):
            return getattr(module, default_name)
    classes = [
        key
        for key, value in defined.items()
        if isinstance(value, type) and (issubclass(value, Player) or hasattr(value, "act"))
    ]
    candidates = [key for key in classes if not inspect.isabstract(defined[key])]
    candidates = candidates or classes or list(defined)
    if len(candidates) != 1:
        advice = "define a Player, a class with act(), or make_agent(rules, seed)"
        if candidates:
            advice = f"name one of {', '.join(candidates)}, as in {title}:{candidates[0]}"
        raise InputError(f"cannot tell which agent {title} means; {advice}")
    return defined[candidates[0]]
