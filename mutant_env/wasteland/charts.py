"""The parts of an observation that change only when a tile is revealed or a site is used up."""

import numpy as np

from mutant_env.wasteland.board import Board, Tile
from mutant_env.wasteland.layout import PLANES, REACH, WINDOW
from mutant_env.wasteland.words import BOARD_SIZE, DIRECTIONS, LANDS, TILE_SIZE, Square

_LAST = TILE_SIZE - 1


class Chart:
    def __init__(self, board: Board) -> None:
        self.version = version_of(board)
        self.tiles = bytes(
            tile.revealed and tile.card.land == land for tile in board.tiles for land in LANDS
        )
        self._frontier = [t.corner for t in board.tiles if not t.revealed and _borders(board, t)]
        # With a margin, so that any window is a slice.
        self._planes = np.zeros((len(PLANES) - 1, *[BOARD_SIZE + 2 * REACH] * 2), np.uint8)
        self._planes[0] = 2
        closed, terrain, sites = self._planes[:, REACH:-REACH, REACH:-REACH]
        for tile in board.tiles:
            x, y = tile.corner
            closed[y : y + TILE_SIZE, x : x + TILE_SIZE] = not tile.revealed
        for (x, y), kind in board.terrain.items():
            terrain[y, x] = kind.ap - 1
        for x, y in board.sites:
            sites[y, x] = 2

    def window(self, centre: Square) -> bytes:
        """All planes but that of the figures."""
        x, y = centre
        return self._planes[:, y : y + WINDOW, x : x + WINDOW].tobytes()

    def nearest_hidden(self, centre: Square) -> Square | None:
        (x, y), best, least = centre, None, 2 * BOARD_SIZE
        for left, top in self._frontier:
            near_x = left if x < left else left + _LAST if x > left + _LAST else x
            near_y = top if y < top else top + _LAST if y > top + _LAST else y
            if (gap := abs(near_x - x) + abs(near_y - y)) < least:
                best, least = (near_x, near_y), gap
        return best


def version_of(board: Board) -> tuple[int, int, int]:
    return len(board.open), len(board.sites), len(board.terrain)


def _borders(board: Board, tile: Tile) -> bool:
    x, y = tile.corner
    return any(
        (x + east * TILE_SIZE, y + south * TILE_SIZE) in board.open
        for east, south in DIRECTIONS.values()
    )
