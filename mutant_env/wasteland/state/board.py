"""W14, W18, H1 and H2: the map."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mutant_env.protocol import NOBODY
from mutant_env.wasteland.constants import BOARD_SIZE, TILE_SIZE, TILES_ACROSS, Square
from mutant_env.wasteland.content import Content, TileCard
from mutant_env.wasteland.state.dice import Dice


class Terrain(NamedTuple):
    name: str
    ap: int
    rads: int


GROUND, WATER, SWAMP = Terrain("ground", 1, 0), Terrain("water", 2, 2), Terrain("swamp", 3, 4)
# H7: the sign of the karma that is welcome.
WELCOMES = {"good_town": 1, "brotherhood": 1, "bad_town": -1, "enclave": -1}


class Trap(NamedTuple):
    at: Square
    damage: int
    # NOBODY for one that came with the map.
    owner: int = NOBODY


class Site(NamedTuple):
    name: str
    welcomes: int

    def admits(self, karma: int) -> bool:
        return self.welcomes == 0 or self.welcomes * karma > 0


@dataclass
class Tile:
    card: TileCard
    corner: Square
    terrain: dict[Square, Terrain] = field(default_factory=dict)
    sites: dict[Square, Site] = field(default_factory=dict)
    boss_at: Square | None = None
    revealed: bool = False

    def __post_init__(self) -> None:
        self.welcomes = WELCOMES.get(self.card.land, 0)
        # Whether it is good, bad and guarded.
        self.temper = bytes((self.welcomes > 0, self.welcomes < 0, self.card.guards > 0))

    def squares(self, margin: int = 0) -> Iterator[Square]:
        columns, rows = (range(at + margin, at + TILE_SIZE - margin) for at in self.corner)
        return itertools.product(columns, rows)


class Board:
    """`open`, `terrain` and `sites` hold only what is revealed, so reading them cannot leak."""

    def __init__(self, content: Content, trap_damage: int, dice: Dice, recruits: bool) -> None:
        self._recruits = recruits
        self.tiles: list[Tile] = []  # Row by row.
        self.open: set[Square] = set()
        self.terrain: dict[Square, Terrain] = {}
        self.sites: dict[Square, Site] = {}
        self.traps: list[Trap] = []  # Oldest first.
        # H16: story items that wait for a hero.
        self.dropped: dict[Square, list[str]] = {}
        cards = _lay_out(content.tile_deck(), dice)
        for y, x in itertools.product(range(TILES_ACROSS), repeat=2):
            self._furnish(Tile(cards[x, y], (x * TILE_SIZE, y * TILE_SIZE)), trap_damage, dice)

    def tile_at(self, square: Square) -> Tile:
        return self.tiles[square[1] // TILE_SIZE * TILES_ACROSS + square[0] // TILE_SIZE]

    def turn_up(self, tile: Tile) -> None:
        tile.revealed = True
        self.open.update(tile.squares())
        self.terrain |= tile.terrain
        self.sites |= tile.sites

    def _furnish(self, tile: Tile, trap_damage: int, dice: Dice) -> None:
        card, free = tile.card, dice.shuffled(tile.squares(margin=1))
        names = [name for name in card.sites if self._recruits or name != "recruit"]
        tile.sites = {free.pop(): Site(name, tile.welcomes) for name in names}
        tile.terrain = {free.pop(): kind for kind in [WATER] * card.water + [SWAMP] * card.swamp}
        tile.boss_at = free.pop() if card.boss else None
        self.traps += [Trap(free.pop(), trap_damage) for _ in range(card.traps)]
        self.tiles.append(tile)


def on_board(square: Square) -> bool:
    return 0 <= square[0] < BOARD_SIZE and 0 <= square[1] < BOARD_SIZE


def _lay_out(deck: list[TileCard], dice: Dice) -> dict[Square, TileCard]:
    """R6: the start in a corner, then 4 × 4, and then the last row and column."""

    def of(*lands: str) -> list[TileCard]:
        return [card for card in deck if card.land in lands]

    held_back = of("start", "brotherhood", "enclave", "horrigan")
    others = dice.shuffled(card for card in deck if card not in held_back)
    places = sorted(itertools.product(range(TILES_ACROSS), repeat=2), key=lambda p: (max(p), p))
    inside = (TILES_ACROSS - 1) ** 2 - len(of("start"))
    edge = dice.shuffled(others[inside:] + of("brotherhood", "enclave"))
    cards = dice.shuffled(of("start")) + others[:inside] + edge + of("horrigan")
    return dict(zip(((x, y) for x, y in places), cards, strict=True))
