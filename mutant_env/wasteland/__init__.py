"""Wasteland: a race across a hidden map for the water chip. docs/wasteland-rules.md has the rules.

Comments name them: W rules are printed, R rulings interpret those, and H rules are ours.
"""

import importlib
from typing import TYPE_CHECKING, Any

from mutant_env.wasteland.builds import Build
from mutant_env.wasteland.rules import Rules

if TYPE_CHECKING:
    from mutant_env.wasteland.game import Game, LogEntry
    from mutant_env.wasteland.layout import Seen

__all__ = ["Build", "Game", "LogEntry", "Rules", "Seen"]
# These read the data file, which a user of the card game should not wait for.
_LATE = {"Game": "game", "LogEntry": "game", "Seen": "layout"}


def __getattr__(name: str) -> Any:
    if name not in _LATE:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(importlib.import_module(f"{__name__}.{_LATE[name]}"), name)
