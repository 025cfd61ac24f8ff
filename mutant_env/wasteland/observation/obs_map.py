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
_SITE_INDEX = {name: kind for kind, name in enumerate(SITES)}
_LAST_IN_TILE = TILE_SIZE - 1
_BEYOND_BOARD = 2 * BOARD_SIZE


class MapBearings(NamedTuple):
    """The encoded bearings of the map's fixed places, from one square."""

    # The bearings of home and of the frontier.
    home_and_frontier: bytes
    # For each kind of site, the nearest one that admits the observer and has nobody else on it.
    site_bearings: bytes


class MapEncoder:
    """The encoding of the revealed map, which is valid while `board_version` stays the same."""

    def __init__(self, board: Board) -> None:
        self.version = board_version(board)
        self.tiles = bytes(
            tile.revealed and tile.card.land == land for tile in board.tiles for land in LANDS
        )
        self._frontier = [
            tile.corner
            for tile in board.tiles
            if not tile.revealed and _borders_revealed_tile(board, tile)
        ]
        # Every plane but that of the figures, with a margin so that any window is a slice.
        self.planes = np.zeros((len(PLANES) - 1, *[BOARD_SIZE + 2 * WINDOW_RADIUS] * 2), np.uint8)
        self.planes[0] = 2  # The margin is off the board.
        inside = slice(WINDOW_RADIUS, -WINDOW_RADIUS)
        closed, terrain, sites = self.planes[:, inside, inside]
        for tile in board.tiles:
            x, y = tile.corner
            closed[y : y + TILE_SIZE, x : x + TILE_SIZE] = not tile.revealed
        for (x, y), kind in board.terrain.items():
            terrain[y, x] = kind.ap - 1
        for x, y in board.sites:
            sites[y, x] = 2
        self._sites_by_karma = {
            karma: [
                (_SITE_INDEX[site.name], at)
                for at, site in board.sites.items()
                if site.admits(karma)
            ]
            for karma in (-1, 0, 1)
        }
        self._site_squares = frozenset(board.sites)
        self._bearings_cache: dict[object, MapBearings] = {}

    def bearings_from(
        self, centre: Square, karma: int, occupants: Mapping[Square, object], me: object
    ) -> MapBearings:
        """Return the bearings of home, the frontier and the usable sites from a square."""
        sign = (karma > 0) - (karma < 0)
        occupied = self._site_squares.intersection(occupants)
        if occupied and occupants.get(centre) is me:
            occupied -= {centre}
        key = centre, sign, occupied
        bearings = self._bearings_cache.get(key)
        if not bearings:
            x, y = centre
            places = START_SQUARES[2 * (x > 7) + (y > 7)], self._nearest_hidden(centre)
            home_and_frontier = b"".join(
                [BEARINGS[place[0] - x][place[1] - y] if place else NO_BEARING for place in places]
            )
            sites = _nearest_sites(self._sites_by_karma[sign], x, y, occupied)
            bearings = self._bearings_cache[key] = MapBearings(home_and_frontier, sites)
        return bearings

    def _nearest_hidden(self, centre: Square) -> Square | None:
        """Return the nearest square of a hidden tile that borders on a revealed one."""
        x, y = centre
        best = None
        best_distance = _BEYOND_BOARD
        for left, top in self._frontier:
            near_x = left if x < left else left + _LAST_IN_TILE if x > left + _LAST_IN_TILE else x
            near_y = top if y < top else top + _LAST_IN_TILE if y > top + _LAST_IN_TILE else y
            if (distance := abs(near_x - x) + abs(near_y - y)) < best_distance:
                best, best_distance = (near_x, near_y), distance
        return best


def _bearing(east: int, south: int) -> bytes:
    distance = abs(east) + abs(south)
    directions = (south < 0, east > 0, south > 0, east < 0)
    return bytes(Bearing(True, distance == 0, *directions, abs(east), abs(south), distance))


# Every encoded bearing, as BEARINGS[east][south]. Negative offsets index from the end.
_OFFSETS = (*range(BOARD_SIZE), *range(1 - BOARD_SIZE, 0))
BEARINGS = [[_bearing(east, south) for south in _OFFSETS] for east in _OFFSETS]


def _nearest_sites(sites: list[tuple[int, Square]], x: int, y: int, occupied: Set[Square]) -> bytes:
    distances = [_BEYOND_BOARD] * len(SITES)
    bearings = [NO_BEARING] * len(SITES)
    x_distances = AXIS_DISTANCES[x]
    y_distances = AXIS_DISTANCES[y]
    for kind, square in sites:
        distance = x_distances[square[0]] + y_distances[square[1]]
        if distance < distances[kind] and square not in occupied:
            distances[kind] = distance
            bearings[kind] = BEARINGS[square[0] - x][square[1] - y]
    return b"".join(bearings)


def board_version(board: Board) -> tuple[int, int, int]:
    """Return a value that changes whenever a tile is revealed or a site is used up."""
    return len(board.open), len(board.sites), len(board.terrain)


def _borders_revealed_tile(board: Board, tile: Tile) -> bool:
    x, y = tile.corner
    return any(
        (x + east * TILE_SIZE, y + south * TILE_SIZE) in board.open
        for east, south in DIRECTIONS.values()
    )
