"""Reading a game's definition from a user's class, or from the Python file that holds it."""

import hashlib
import inspect
import sys
from pathlib import Path
from typing import Any

import cloudpickle

from mutant_env.errors import InputError, RulesError
from mutant_env.file_digests import code_digest, data_digest
from mutant_env.outside.definition import GameDefinition
from mutant_env.outside.rules import is_plain_data
from mutant_env.user_code import run_file


def name_of_file(path: Path, class_name: str | None) -> str:
    """Name the game in a file. The name changes with the file, its imports and its data files."""
    if not path.is_file():
        raise InputError(f"there is no game at {path}: no such file")
    title = f"{path.name}:{class_name}" if class_name else path.name
    return _name(title, _file_content(path))


def definition_from_file(path: Path, class_name: str | None, source: str) -> GameDefinition:
    """Run a file, and return the game in it: the named class, or the only one with `legal_moves`.

    Raises:
        InputError: If the file fails, or does not hold exactly one such game.
    """
    name, module = name_of_file(path, class_name), run_file(path)
    classes = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type) and (hasattr(value, "legal_moves") or hasattr(value, "observe"))
    }
    # A base class, and a game that was imported, are only there for the file's own game.
    candidates = [
        key
        for key, value in classes.items()
        if value.__module__ == module.__name__
        and not any(value in other.__mro__[1:] for other in classes.values())
    ]
    if class_name:
        candidates = [class_name] if class_name in classes else []
    if len(candidates) != 1:
        advice = "a game is a class with the methods legal_moves, play and observe"
        if classes:
            advice = f"name one of {', '.join(classes)}, as in {path}:{list(classes)[-1]}"
        raise InputError(f"cannot tell which game {source} means; {advice}")
    game_class = classes[candidates[0]]
    return _definition(game_class, name, source, game_class.__doc__ or module.__doc__)


def definition_from_class(game_class: type) -> GameDefinition:
    """Return the game that a class plays, such as one that a notebook has defined."""
    module = sys.modules.get(game_class.__module__)
    file = Path(getattr(module, "__file__", None) or "")
    is_in_file = file.is_file() and getattr(module, game_class.__qualname__, None) is game_class
    # Any other class may use variables that have changed, and its pickle holds those too.
    content = _file_content(file) if is_in_file else cloudpickle.dumps(game_class)
    title = f"<{game_class.__name__}>"
    return _definition(game_class, _name(title, content), title, game_class.__doc__)


def _file_content(path: Path) -> bytes:
    return (code_digest(path) + data_digest(path)).encode()


def _name(title: str, content: bytes) -> str:
    return f"{title.lower()}@{hashlib.sha256(content).hexdigest()[:8]}"


def _definition(game_class: type, name: str, source: str, text: str | None) -> GameDefinition:
    heuristic = getattr(game_class, "heuristic", None)
    if inspect.isfunction(inspect.getattr_static(game_class, "heuristic", None)):
        raise RulesError(
            f"{source}: heuristic must be a @staticmethod that takes (observation, legal_moves, "
            "rng), since with self it could see what is hidden"
        )
    description = text or f"{game_class.__name__} does not describe its rules."
    return GameDefinition(
        name, source, game_class, _settings(game_class, source), description, heuristic
    )


def _settings(game_class: type, source: str) -> dict[str, Any]:
    """Return the constructor's keywords after the seed, with their defaults."""
    parameters = list(inspect.signature(game_class).parameters.values())
    if not parameters or parameters[0].name not in ("seed", "deal"):
        raise RulesError(
            f"{source}: the constructor's first argument must be the seed, as in "
            "def __init__(self, seed, players=2)"
        )
    settings = {}
    for parameter in parameters[1:]:
        if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            continue
        default = parameter.default
        if default is parameter.empty:
            raise RulesError(f"{source}: the setting {parameter.name} needs a default")
        if parameter.annotation in (float, "float") and type(default) is int:
            default = float(default)
        if is_plain_data(default):
            settings[parameter.name] = default
    return settings
