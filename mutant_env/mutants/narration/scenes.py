"""A game narrated move by move, for replays."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

from mutant_env.mutants.game import Game
from mutant_env.mutants.narration import descriptions
from mutant_env.protocol import Scene

# In seconds: for a move, and for a wall that is turned up.
_MOVE_SECONDS, _PUSH_SECONDS = 0.7, 1.5


def replay_scenes(game: Game, moves: Sequence[str], seat: int | None) -> list[dict[str, Any]]:
    """Play the moves on `game`, which is at its deal, and return a scene for the deal and each.

    The scenes are dicts, as `descriptions.narrate_game` gives them.
    """
    text = f"The cards are dealt. {descriptions.narrate_opening(game, seat)}".strip()
    deal = {"moves": 0, "round": 1, "text": text, "turned_up": None, "effects": []}
    line = {"turn": -1, "done": deal["text"], "passed": ""}
    start = deal | line | {"seat": None, "quiet": False, "position": game.position(seat)}
    for move in moves:
        game.play(move)
    return [start, *descriptions.narrate_game(game, seat)]


def scenes(game: Game, moves: Sequence[str], seat: int | None) -> Iterator[Scene]:
    """Yield the captioned pictures of a replay, leaving out the quiet passes."""
    from mutant_env.mutants.display.render_image import position_image  # Late, as it loads Pillow.

    for scene in replay_scenes(game, moves, seat):
        if scene["quiet"]:
            continue
        text, turned_up = scene["text"], scene["turned_up"]
        draw = functools.partial(position_image, game.rules, scene["position"], text, turned_up)
        yield Scene([text], draw, _PUSH_SECONDS if turned_up else _MOVE_SECONDS)
