"""A game told move by move, for replays."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

from mutant_env.mutants.game import Game
from mutant_env.mutants.narration import descriptions
from mutant_env.protocol import Scene

# In seconds: for a move, and for a wall that is turned up.
_MOVE_SECONDS, _PUSH_SECONDS = 0.7, 1.5


def replay_scenes(game: Game, moves: Sequence[str], seat: int | None) -> list[dict[str, Any]]:
    """`game` is at its deal. Each entry is as `telling.scenes` gives it."""
    deal = {"moves": 0, "round": 1, "text": "The cards are dealt.", "turned_up": None}
    line = {"turn": -1, "done": deal["text"], "passed": ""}
    start = deal | line | {"seat": None, "quiet": False, "position": game.position(seat)}
    for move in moves:
        game.play(move)
    return [start, *descriptions.narrate_game(game, seat)]


def scenes(game: Game, moves: Sequence[str], seat: int | None) -> Iterator[Scene]:
    from mutant_env.mutants.display.render_image import position_image  # Late, as it loads Pillow.

    for each in replay_scenes(game, moves, seat):
        if each["quiet"]:
            continue
        text, turned_up = each["text"], each["turned_up"]
        draw = functools.partial(position_image, game.rules, each["position"], text, turned_up)
        yield Scene([text], draw, _PUSH_SECONDS if turned_up else _MOVE_SECONDS)
