"""Moving a hero or a companion (W18, H1)."""

from mutant_env.wasteland.constants import DIRECTIONS, Square
from mutant_env.wasteland.mechanics import chips, traps
from mutant_env.wasteland.mechanics.death import irradiate
from mutant_env.wasteland.mechanics.spawning import reveal_adjacent_tiles
from mutant_env.wasteland.state.board import GROUND
from mutant_env.wasteland.state.figures import Companion, Hero
from mutant_env.wasteland.state.world import World


def path(world: World, figure: Hero | Companion, direction: str) -> list[Square]:
    """Return the squares of one move, straight on to the first free one, or none if illegal."""
    x, y = figure.at
    east, south = DIRECTIONS[direction]
    ap = figure.ap
    squares = []
    while True:
        x, y = square = x + east, y + south
        ap -= world.board.terrain.get(square, GROUND).ap
        if ap < 0 or square not in world.board.open:
            return []
        squares.append(square)
        if square not in world.occupants:
            return squares


def move(world: World, figure: Hero | Companion, direction: str) -> None:
    """Walk a figure along its path, with all that happens on each square. It may die on the way."""
    squares = path(world, figure, direction)
    world.take_off_board(figure)
    for square in squares:
        terrain = world.board.terrain.get(square, GROUND)
        figure.at, figure.ap = square, figure.ap - terrain.ap
        if isinstance(figure, Hero):
            chips.pick_up(world, figure)
            if terrain.rads:
                irradiate(world, figure, terrain.rads)
        traps.trigger(world, figure)
        if figure.hp <= 0:
            return
        reveal_adjacent_tiles(world, figure)
    # On the way, a calmed guard may have gone home to the last square.
    if figure.at in world.occupants:
        world.place_near(figure, figure.at)
    else:
        world.place(figure, figure.at)
