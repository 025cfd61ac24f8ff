"""Revealing tiles, and placing their mobs (W16)."""

from mutant_env.wasteland.constants import DIRECTIONS, TILE_SIZE, Square
from mutant_env.wasteland.content import INNER
from mutant_env.wasteland.mechanics import karma, quests
from mutant_env.wasteland.state.board import Tile, on_board
from mutant_env.wasteland.state.decks import display_name
from mutant_env.wasteland.state.figures import Companion, Hero, Mob
from mutant_env.wasteland.state.world import World


def reveal_adjacent_tiles(world: World, figure: Hero | Companion) -> None:
    """Reveal each hidden tile that borders on a figure's square."""
    if 0 < figure.at[0] % TILE_SIZE <= INNER and 0 < figure.at[1] % TILE_SIZE <= INNER:
        return  # It is not at the edge of its tile.
    for heading, (east, south) in DIRECTIONS.items():
        square = figure.at[0] + east, figure.at[1] + south
        if square not in world.board.open and on_board(square):
            tile = world.board.tile_at(square)
            world.log_event(f"{figure.name} reveals a tile: {display_name(tile.card.land)}.")
            world.counts["tiles_revealed"] += 1
            reveal(world, tile, heading)
            quests.do_deed(world, world.heroes[figure.owner], "reveal")


def reveal(world: World, tile: Tile, heading: str) -> None:
    """Turn a tile face up and place its mobs. `heading` is the direction of the approach."""
    world.board.turn_face_up(tile)
    if tile.card.boss and tile.boss_at:
        boss = Mob(tile.boss_at, tile.card.boss, world.content.mobs[tile.card.boss])
        world.place(boss, boss.at)
        world.mobs.append(boss)
    for number in range(tile.card.tokens + tile.card.guards):
        square = _spawn_square(tile, heading, world.dice.roll(INNER), world.dice.roll(INNER))
        if square not in world.occupants:
            spawn = _spawn_token if number < tile.card.tokens else _spawn_guard
            world.mobs.append(spawn(world, square))


def _spawn_token(world: World, square: Square) -> Mob:
    token = Mob(square)
    token.hostile_to = set(range(len(world.heroes)))
    world.place(token, square)
    return token


def _spawn_guard(world: World, square: Square) -> Mob:
    card = world.decks.draw_guard()
    guard = Mob(square, "guard", world.content.mobs[card])
    guard.name = display_name(card).title()
    world.place_near(guard, square)
    for hero in world.heroes:
        karma.update_hostility(world, guard, hero)
    return guard


def _spawn_square(tile: Tile, heading: str, length: int, width: int) -> Square:
    """Return the square that two dice point to on a tile.

    Length counts away from the hero's side, and width from the hero's left.
    """
    far = INNER + 1
    x, y = {
        "north": (width, far - length),
        "east": (length, width),
        "south": (far - width, length),
        "west": (far - length, far - width),
    }[heading]
    return tile.corner[0] + x, tile.corner[1] + y
