"""The `Implementation` that registers Wasteland in `games.py`."""

from collections.abc import Mapping
from typing import Any

from mutant_env.errors import PositionError
from mutant_env.protocol import Implementation
from mutant_env.wasteland.backend import new_backend
from mutant_env.wasteland.display.llm_text import WORDING
from mutant_env.wasteland.game import Game
from mutant_env.wasteland.observation.shaping import shaping_potential
from mutant_env.wasteland.rules import Rules
from mutant_env.wasteland.scenes import replay_scenes


def new_game(rules: Rules, deal: int, position: Mapping[str, Any] | None) -> Game:
    """Start a game from a deal. A position is refused, since Wasteland cannot load one."""
    if position is not None:
        raise PositionError("Wasteland cannot start from a position; play moves from a deal")
    return Game(rules, deal)


# The seats are alike, so no remedy could even them out.
IMPLEMENTATION = Implementation(
    new_game,
    new_backend,
    shaping_potential,
    replay_scenes,
    candidate_fixes=lambda _: [],
    text_interface=WORDING,
)
