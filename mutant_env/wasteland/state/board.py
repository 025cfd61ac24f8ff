"""The map: its tiles, terrain, sites and traps (W14, W18, H1, H2)."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mutant_env.protocol import NOBODY
from mutant_env.wasteland.constants import BOARD_SIZE, TILE_SIZE, TILES_ACROSS, Square
from mutant_env.wasteland.content import Content, TileCard
from mutant_env.wasteland.state.dice import Dice


class Terrain(NamedTuple):
    """A kind of square, with the AP and the rads that entering it costs."""

    name: str
    ap: int
    rads: int


GROUND = Terrain("ground", 1, 0)
WATER = Terrain("water", 2, 2)
SWAMP = Terrain("swamp", 3, 4)
# H7: the sign of the karma that is welcome.
WELCOMES = {"good_town": 1, "brotherhood": 1, "bad_town": -1, "enclave": -1}


class Trap(NamedTuple):
    """A hidden trap, which came with the map or was laid by a player."""

    at: Square
    damage: int
    # NOBODY for one that came with the map.
    owner: int = NOBODY


class Site(NamedTuple):
    """A place that a hero can use, with the sign of the karma that it welcomes (0 for any)."""

    name: str
    welcomes: int

    def admits(self, karma: int) -> bool:
        """Return whether a hero with this karma may use the site."""
        return self.welcomes == 0 or self.welcomes * karma > 0


@dataclass
class Tile:
    """One block of 8 × 8 squares, with its card and what was placed on it."""

    card: TileCard
    corner: Square
    terrain: dict[Square, Terrain] = field(default_factory=dict)
    sites: dict[Square, Site] = field(default_factory=dict)
    boss_at: Square | None = None
    revealed: bool = False

    def __post_init__(self) -> None:
        self.welcomes = WELCOMES.get(self.card.land, 0)
        # Whether the tile is good, bad and guarded, as the bytes that an observation holds.
        self.flags = bytes((self.welcomes > 0, self.welcomes < 0, self.card.guards > 0))

    def squares(self, margin: int = 0) -> Iterator[Square]:
        """Iterate over the tile's squares, leaving out `margin` squares along each edge."""
        columns, rows = (range(at + margin, at + TILE_SIZE - margin) for at in self.corner)
        return itertools.product(columns, rows)


class Board:
    """The 5 × 5 tiles of one game, and everything on them but the figures.

    `open`, `terrain` and `sites` hold only what is revealed, so reading them cannot leak.
    """

    def __init__(
        self, content: Content, trap_damage: int, dice: Dice, has_recruit_sites: bool
    ) -> None:
        self._has_recruit_sites = has_recruit_sites
        self.tiles: list[Tile] = []  # Row by row.
        self.open: set[Square] = set()
        self.terrain: dict[Square, Terrain] = {}
        self.sites: dict[Square, Site] = {}
        self.traps: list[Trap] = []  # Oldest first.
        # H16: story items that wait for a hero.
        self.dropped: dict[Square, list[str]] = {}
        cards = _lay_out(content.tile_deck(), dice)
        for y, x in itertools.product(range(TILES_ACROSS), repeat=2):
            self._add_tile(Tile(cards[x, y], (x * TILE_SIZE, y * TILE_SIZE)), trap_damage, dice)

    def tile_at(self, square: Square) -> Tile:
        """Return the tile that holds a square."""
        return self.tiles[square[1] // TILE_SIZE * TILES_ACROSS + square[0] // TILE_SIZE]

    def turn_face_up(self, tile: Tile) -> None:
        """Turn a tile face up, which makes its squares, terrain and sites part of the board."""
        tile.revealed = True
        self.open.update(tile.squares())
        self.terrain |= tile.terrain
        self.sites |= tile.sites

    def _add_tile(self, tile: Tile, trap_damage: int, dice: Dice) -> None:
        """Scatter a tile's sites, terrain, boss and traps over its inner squares, and add it."""
        card = tile.card
        free_squares = dice.shuffled(tile.squares(margin=1))
        names = [name for name in card.sites if self._has_recruit_sites or name != "recruit"]
        tile.sites = {free_squares.pop(): Site(name, tile.welcomes) for name in names}
        tile.terrain = {
            free_squares.pop(): kind for kind in [WATER] * card.water + [SWAMP] * card.swamp
        }
        tile.boss_at = free_squares.pop() if card.boss else None
        self.traps += [Trap(free_squares.pop(), trap_damage) for _ in range(card.traps)]
        self.tiles.append(tile)


def on_board(square: Square) -> bool:
    """Return whether a square lies within the map."""
    return 0 <= square[0] < BOARD_SIZE and 0 <= square[1] < BOARD_SIZE


def _lay_out(deck: list[TileCard], dice: Dice) -> dict[Square, TileCard]:
    """Deal the tile cards onto the grid, and return them by column and row (R6).

    The start tiles go in a corner. Then the 4 × 4 block is filled, and then the last row and
    column.
    """

    def cards_with_land(*lands: str) -> list[TileCard]:
        return [card for card in deck if card.land in lands]

    held_back = cards_with_land("start", "brotherhood", "enclave", "horrigan")
    others = dice.shuffled(card for card in deck if card not in held_back)
    places = sorted(itertools.product(range(TILES_ACROSS), repeat=2), key=lambda p: (max(p), p))
    inner_count = (TILES_ACROSS - 1) ** 2 - len(cards_with_land("start"))
    edge = dice.shuffled(others[inner_count:] + cards_with_land("brotherhood", "enclave"))
    cards = (
        dice.shuffled(cards_with_land("start"))
        + others[:inner_count]
        + edge
        + cards_with_land("horrigan")
    )
    return dict(zip(((x, y) for x, y in places), cards, strict=True))
