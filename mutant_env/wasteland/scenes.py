"""A game told turn by turn, for replays."""

import functools
from collections.abc import Iterator, Sequence

from mutant_env.protocol import Scene
from mutant_env.wasteland.drawing import headline
from mutant_env.wasteland.game import Game
from mutant_env.wasteland.position import Position

_SECONDS = 0.5


def scenes(game: Game, moves: Sequence[str], seat: int | None) -> Iterator[Scene]:
    """`game` is at its start. A turn has a dozen moves, which would be too many pictures."""
    position, told = game.position(seat), 0
    yield _scene(position, [headline(position)])
    for number, move in enumerate(moves, start=1):
        game.play(move)
        if game.to_act != position["to_act"] or number == len(moves):
            entries = game.log(seat, open_cards=seat is None)[told:]
            name = f"{position['heroes'][position['to_act']]['name']} {position['to_act']}"
            events = [event for entry in entries for event in entry.events]
            position, told = game.position(seat), number
            yield _scene(position, [f"Round {entries[0].round}, the turn of {name}.", *events])


def _scene(position: Position, lines: list[str]) -> Scene:
    from mutant_env.wasteland.picture import as_picture  # Late, as it loads Pillow.

    return Scene(lines, functools.partial(as_picture, position), _SECONDS)
