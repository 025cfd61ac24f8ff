"""The parts of an observation that change only when a tile is revealed or a site is used up."""

from collections.abc import Mapping, Set
from typing import NamedTuple

import numpy as np

from mutant_env.wasteland.constants import (
    AXIS_DISTANCES,
    BOARD_SIZE,
    DIRECTIONS,
    LANDS,
    SITES,
    START_SQUARES,
    TILE_SIZE,
    Square,
)
from mutant_env.wasteland.layout import PLANES, WINDOW_RADIUS
from mutant_env.wasteland.layout_records import Bearing
from mutant_env.wasteland.state.board import Board, Tile

NO_BEARING = bytes(len(Bearing._fields))
_KINDS = {name: kind for kind, name in enumerate(SITES)}
_LAST, _FAR = TILE_SIZE - 1, 2 * BOARD_SIZE


class MapBearings(NamedTuple):
    """The map from one square."""

    # The bearings of home and of the frontier.
    ways: bytes
    # Of each kind of site, the nearest that admits the observer and has nobody else on it.
    site_bearings: bytes


class MapEncoder:
    def __init__(self, board: Board) -> None:
        self.version = board_version(board)
        self.tiles = bytes(
            tile.revealed and tile.card.land == land for tile in board.tiles for land in LANDS
        )
        self._frontier = [t.corner for t in board.tiles if not t.revealed and _borders(board, t)]
        # All but that of the figures. With a margin, so that any window is a slice.
        self.planes = np.zeros((len(PLANES) - 1, *[BOARD_SIZE + 2 * WINDOW_RADIUS] * 2), np.uint8)
        self.planes[0] = 2
        closed, terrain, sites = self.planes[
            :, WINDOW_RADIUS:-WINDOW_RADIUS, WINDOW_RADIUS:-WINDOW_RADIUS
        ]
        for tile in board.tiles:
            x, y = tile.corner
            closed[y : y + TILE_SIZE, x : x + TILE_SIZE] = not tile.revealed
        for (x, y), kind in board.terrain.items():
            terrain[y, x] = kind.ap - 1
        for x, y in board.sites:
            sites[y, x] = 2
        self._sites = {
            karma: [(_KINDS[s.name], at) for at, s in board.sites.items() if s.admits(karma)]
            for karma in (-1, 0, 1)
        }
        self._site_squares = frozenset(board.sites)
        self._outlooks: dict[object, MapBearings] = {}

    def outlook(
        self, centre: Square, karma: int, occupants: Mapping[Square, object], me: object
    ) -> MapBearings:
        sign, taken = (karma > 0) - (karma < 0), self._site_squares.intersection(occupants)
        if taken and occupants.get(centre) is me:
            taken -= {centre}
        if not (found := self._outlooks.get(key := (centre, sign, taken))):
            x, y = centre
            places = START_SQUARES[2 * (x > 7) + (y > 7)], self._nearest_hidden(centre)
            ways = b"".join([BEARINGS[to[0] - x][to[1] - y] if to else NO_BEARING for to in places])
            sites = _nearest_sites(self._sites[sign], x, y, taken)
            found = self._outlooks[key] = MapBearings(ways, sites)
        return found

    def _nearest_hidden(self, centre: Square) -> Square | None:
        (x, y), best, least = centre, None, _FAR
        for left, top in self._frontier:
            near_x = left if x < left else left + _LAST if x > left + _LAST else x
            near_y = top if y < top else top + _LAST if y > top + _LAST else y
            if (gap := abs(near_x - x) + abs(near_y - y)) < least:
                best, least = (near_x, near_y), gap
        return best


def _bearing(east: int, south: int) -> bytes:
    gap, ways = abs(east) + abs(south), (south < 0, east > 0, south > 0, east < 0)
    return bytes(Bearing(True, gap == 0, *ways, abs(east), abs(south), gap))


# By squares to the east and to the south. Negative ones count from the end, as Python does.
_OFFSETS = (*range(BOARD_SIZE), *range(1 - BOARD_SIZE, 0))
BEARINGS = [[_bearing(east, south) for south in _OFFSETS] for east in _OFFSETS]


def _nearest_sites(sites: list[tuple[int, Square]], x: int, y: int, taken: Set[Square]) -> bytes:
    gaps, bearings = [_FAR] * len(SITES), [NO_BEARING] * len(SITES)
    across, down = AXIS_DISTANCES[x], AXIS_DISTANCES[y]
    for kind, square in sites:
        if (gap := across[square[0]] + down[square[1]]) < gaps[kind] and square not in taken:
            gaps[kind], bearings[kind] = gap, BEARINGS[square[0] - x][square[1] - y]
    return b"".join(bearings)


def board_version(board: Board) -> tuple[int, int, int]:
    return len(board.open), len(board.sites), len(board.terrain)


def _borders(board: Board, tile: Tile) -> bool:
    x, y = tile.corner
    return any(
        (x + east * TILE_SIZE, y + south * TILE_SIZE) in board.open
        for east, south in DIRECTIONS.values()
    )
