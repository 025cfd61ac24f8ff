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

_SCENE_SECONDS = 0.8


class _Walk(NamedTuple):
    name: str
    start: Square
    end: Square


def replay_scenes(game: Game, moves: Sequence[str], seat: int | None) -> Iterator[Scene]:
    """Play the moves on a new game, and yield a scene for its start and for each turn.

    A turn has a dozen moves, so a scene for each move would be too many pictures.
    """
    start = game.position(seat)
    yield _scene(start, None, [headline(start)])
    for position, turn, lines in replay_turns(game, moves, seat):
        yield _scene(position, turn, lines)


def replay_turns(
    game: Game, moves: Sequence[str], seat: int | None
) -> Iterator[tuple[Position, Turn, list[str]]]:
    """Play the moves, and yield each turn's final position, its trails and its caption."""
    world = game._engine.world
    recorder = _TrailRecorder(world)
    finished_turns: list[tuple[Position, list[Trail]]] = []
    # The move that ends a turn also begins the next, which brings a dead hero back.
    world.on_turn_end = lambda: finished_turns.append((game.position(seat), recorder.finish_turn()))
    walks: list[_Walk | None] = []
    for number, move in enumerate(moves, start=1):
        mover, walker = world.hero, world.actor or world.hero
        origin = walker.at
        game.play(move)
        recorder.record()
        walks.append(_Walk(walker.name, origin, walker.at) if move.startswith("move") else None)
        if number == len(moves) and (game.over or not finished_turns):
            finished_turns = [
                (
                    game.position(seat),
                    finished_turns[0][1] if finished_turns else recorder.finish_turn(),
                )
            ]
        if finished_turns:
            entries = game.log(seat, open_cards=seat is None)[-len(walks) :]
            position, trails = finished_turns[0]
            title = f"Round {entries[0].round}, the turn of {mover.name}"
            caption = [f"{title}.", *_describe_turn(entries, walks)]
            yield position, Turn(title, mover.owner, trails), caption
            finished_turns.clear()
            walks = []


class _TrailRecorder:
    """The squares that each figure has stood on in this turn."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._squares: dict[Figure, list[Square]] = {}
        self.record()

    def record(self) -> None:
        for figure in (*self._squares, *self._world.figures()):
            squares = self._squares.setdefault(figure, [figure.at])
            if figure.at != squares[-1]:
                squares.append(figure.at)

    def finish_turn(self) -> list[Trail]:
        self.record()
        trails = [
            Trail(figure.owner, squares, figure.hp <= 0)
            for figure, squares in self._squares.items()
        ]
        self._squares = {}
        return [trail for trail in trails if trail.died or len(trail.squares) > 1]


def _describe_turn(entries: list[LogEntry], walks: list[_Walk | None]) -> Iterator[str]:
    """Yield a turn's events, with each unbroken walk as one sentence among them."""
    squares = 0
    for entry, walk, next_walk in zip(entries, walks, [*walks[1:], None], strict=True):
        if walk:
            squares += distance(walk.start, walk.end)
            if entry.events or not next_walk:
                unit = "square" if squares == 1 else "squares"
                yield f"{walk.name} walks {squares} {unit}, to {walk.end}."
                squares = 0
        yield from entry.events


def _scene(position: Position, turn: Turn | None, lines: list[str]) -> Scene:
    from mutant_env.wasteland.display.render_image import Frame  # Late, as it loads Pillow.

    return Scene(lines, Frame(position, turn), _SCENE_SECONDS)
