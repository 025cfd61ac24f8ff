"""Opening outside games, and finding them again by the names that stored files use.

Only `open_outside_game` runs a user's file, and it is called only with what the user has typed or
passed. A name from a stored file goes to `find_outside_game`, which runs none.
"""

import dataclasses
import os
import re
import warnings
from pathlib import Path

from mutant_env.errors import InputError, advice, needs_extra, shorten
from mutant_env.outside.rules import OPENED, OutsideRules, open_definition
from mutant_env.outside.user_games import definition_from_class, definition_from_file, name_of_file

_FILE = re.compile(r"(.+\.py)(?::(\w+))?", re.IGNORECASE)
_LIBRARY_GAME = re.compile(r"(pettingzoo|open_?spiel):\s*(.*)")
# A file or a class, as it is stored or as someone would write it in a rule file.
_USER_GAME = re.compile(r"(?:.*[/\\])?(.+\.py(?::\w+)?|<\w+>)(@[0-9a-f]{8})?")
# The full name of each game of a library, by the ways in which it has been written.
_LIBRARY_NAMES: dict[str, str] = {}


class ChangedGameWarning(UserWarning):
    """A stored file was made with another version of a user's game than the one that is open."""


def open_outside_game(game: str | os.PathLike[str] | type) -> type[OutsideRules] | None:
    """Open the game in a user's file or class, and return None for anything else.

    Raises:
        InputError: If the file is missing or fails, or the game lacks a member.
    """
    if isinstance(game, type):
        return open_definition(definition_from_class(game))
    source = os.fspath(game).strip()
    if not (file := _FILE.fullmatch(source)):
        return None
    path = Path(file[1]).expanduser()
    if rules_class := OPENED.pop(name_of_file(path, file[2]), None):
        rules_class.definition = dataclasses.replace(rules_class.definition, source=source)
        OPENED[rules_class.game] = rules_class
        return rules_class
    return open_definition(definition_from_file(path, file[2], source))


def find_outside_game(name: str) -> type[OutsideRules] | None:
    """Find a library's game, or a user's that is open. Return None if the name is of neither kind.

    Args:
        name: In lower case. A user's game may be named without its hash, or with an earlier one,
            which gives a warning.

    Raises:
        InputError: If it is a user's game that is not open, or a library has no such game.
    """
    if rules_class := OPENED.get(_LIBRARY_NAMES.get(name, name)):
        return rules_class
    if library_game := _LIBRARY_GAME.fullmatch(name):
        rules_class = _open_library_game(*library_game.groups())
        _LIBRARY_NAMES[name] = rules_class.game
        return rules_class
    if not (user_game := _USER_GAME.fullmatch(name)):
        return None
    title, digest = user_game.groups()
    for opened in reversed(OPENED):
        if opened.rpartition("@")[0] == title:
            if digest:
                message = (
                    f"{title} has changed since it was stored as {name}, and may play otherwise"
                )
                warnings.warn(message, ChangedGameWarning, stacklevel=1)
            return OPENED[opened]
    title = shorten(title, 80)
    how = advice(
        command=f"add --game {title}, with its folder",
        python=f"first call mutant_env.game_rules({title!r}), with its folder",
    )
    if title.startswith("<"):
        how = "first pass that class to mutant_env.game_rules"
    raise InputError(
        f"the game {title} is Python code, which a stored file may not start by itself; {how}"
    )


def _open_library_game(library: str, name: str) -> type[OutsideRules]:
    # The libraries' games are slow to import, and OpenSpiel is an extra.
    if library == "pettingzoo":
        from mutant_env.outside.pettingzoo_games import definition
    else:
        with needs_extra("open-spiel"):
            from mutant_env.outside.openspiel_games import definition
    game = definition(name)
    return OPENED.get(game.name) or open_definition(game)
