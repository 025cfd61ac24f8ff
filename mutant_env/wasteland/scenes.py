"""A game told turn by turn, for replays."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mutant_env.protocol import Scene
from mutant_env.wasteland.constants import Square, distance
from mutant_env.wasteland.display.render_text import Trail, Turn, headline
from mutant_env.wasteland.game import Game, LogEntry
from mutant_env.wasteland.position import Position
from mutant_env.wasteland.state.figures import Figure
from mutant_env.wasteland.state.world import World

_SECONDS = 0.8


class _Walk(NamedTuple):
    name: str
    start: Square
    end: Square


def replay_scenes(game: Game, moves: Sequence[str], seat: int | None) -> Iterator[Scene]:
    """`game` is at its start. A turn has a dozen moves, which would be too many pictures."""
    start = game.position(seat)
    yield _scene(start, None, [headline(start)])
    for position, turn, lines in replay_turns(game, moves, seat):
        yield _scene(position, turn, lines)


def replay_turns(
    game: Game, moves: Sequence[str], seat: int | None
) -> Iterator[tuple[Position, Turn, list[str]]]:
    """Each turn: the position at its end, who went where, and what happened."""
    world = game._engine.world
    ways = _Ways(world)
    ended: list[tuple[Position, list[Trail]]] = []
    # The move that ends a turn also begins the next, which brings a dead hero back.
    world.on_turn_end = lambda: ended.append((game.position(seat), ways.close()))
    walks: list[_Walk | None] = []
    for number, move in enumerate(moves, start=1):
        mover, walker = world.hero, world.actor or world.hero
        left = walker.at
        game.play(move)
        ways.follow()
        walks.append(_Walk(walker.name, left, walker.at) if move.startswith("move") else None)
        if number == len(moves) and (game.over or not ended):
            ended = [(game.position(seat), ended[0][1] if ended else ways.close())]
        if ended:
            entries = game.log(seat, open_cards=seat is None)[-len(walks) :]
            (position, trails), title = (
                ended[0],
                f"Round {entries[0].round}, the turn of {mover.name}",
            )
            yield position, Turn(title, mover.owner, trails), [f"{title}.", *_story(entries, walks)]
            ended.clear()
            walks = []


class _Ways:
    """The squares that each figure has stood on in this turn."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._squares: dict[Figure, list[Square]] = {}
        self.follow()

    def follow(self) -> None:
        for figure in (*self._squares, *self._world.figures()):
            way = self._squares.setdefault(figure, [figure.at])
            if figure.at != way[-1]:
                way.append(figure.at)

    def close(self) -> list[Trail]:
        self.follow()
        trails = [Trail(figure.owner, way, figure.hp <= 0) for figure, way in self._squares.items()]
        self._squares = {}
        return [trail for trail in trails if trail.died or len(trail.squares) > 1]


def _story(entries: list[LogEntry], walks: list[_Walk | None]) -> Iterator[str]:
    """The events, with each unbroken walk as one sentence among them."""
    squares = 0
    for entry, walk, then in zip(entries, walks, [*walks[1:], None], strict=True):
        if walk:
            squares += distance(walk.start, walk.end)
            if entry.events or not then:
                unit = "square" if squares == 1 else "squares"
                yield f"{walk.name} walks {squares} {unit}, to {walk.end}."
                squares = 0
        yield from entry.events


def _scene(position: Position, turn: Turn | None, lines: list[str]) -> Scene:
    from mutant_env.wasteland.display.render_image import Frame  # Late, as it loads Pillow.

    return Scene(lines, Frame(position, turn), _SECONDS)
