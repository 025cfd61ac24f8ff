"""The parts of an observation that depend on where the figures stand."""

import numpy as np

from mutant_env.wasteland.constants import BOARD_SIZE, BOSSES, TARGETS, Square, distance
from mutant_env.wasteland.layout import PLANES, ROWS, SLICES, WINDOW_RADIUS, WINDOW_SIZE
from mutant_env.wasteland.layout_records import Sighting, Track
from mutant_env.wasteland.mechanics import traps
from mutant_env.wasteland.observation.obs_figures import FigureEncoder
from mutant_env.wasteland.observation.obs_map import BEARINGS, NO_BEARING, MapEncoder
from mutant_env.wasteland.state.board import Trap
from mutant_env.wasteland.state.figures import TOKEN, Companion, Figure, Hero, Mob
from mutant_env.wasteland.state.world import FiguresByDistance, World

_NOBODY = bytes(Sighting()), bytes(Track())
_SIGHTINGS, _BEARINGS = SLICES["sightings"], SLICES["bearings"]
_TILES, _TRACKS, _FIGURE_PLANE = SLICES["tiles"], SLICES["tracks"], ROWS["window"]["figure"]
_MAP_PLANES = len(PLANES) - 1, WINDOW_SIZE, WINDOW_SIZE
_MIDDLE, _FAR = WINDOW_RADIUS * WINDOW_SIZE + WINDOW_RADIUS, 2 * BOARD_SIZE


class SurroundingsEncoder:
    """For one seat, for as long as `world.changes` stays the same. It writes into `out`."""

    def __init__(
        self, world: World, me: Hero, portraits: FigureEncoder, chart: MapEncoder, out: bytearray
    ) -> None:
        self._world, self._me, self._portraits, self._chart = world, me, portraits, chart
        self._out = out
        self._window = np.ndarray(_MAP_PLANES, np.uint8, out, SLICES["window"].start)
        self._foes = {mob for mob in world.mobs if me.owner in mob.hostile_to}
        self._carriers = [h for h in world.heroes if h.story and h is not me and h.chips]
        bosses = {mob.kind: mob for mob in world.mobs if mob.is_boss}
        self._bosses = [bosses.get(name) for name in BOSSES]
        # Each figure's sighting and track.
        self._rows: dict[Figure | None, tuple[bytes, bytes]] = {None: _NOBODY}
        # What was last written.
        self._figures: list[Figure | None] = []
        self._traps: list[Trap] = []
        self._laid: list[Square | None] = [None, None]
        out[_TILES] = chart.tiles

    def write(self, centre: Hero | Companion, near: FiguresByDistance) -> None:
        world, me, out, board = self._world, self._me, self._out, self._world.board
        x, y = at = centre.at
        foe, out[_FIGURE_PLANE] = self._scan(x, y, near)
        figures: list[Figure | None] = [figure for _, figure in near[:TARGETS]]
        figures += [None] * (TARGETS - len(figures))
        figures += foe, self._carrier(at) if self._carriers else None, *self._bosses
        if figures != self._figures:
            self._describe(figures)
        ways, sites = self._chart.outlook(at, me.karma, world.occupants, centre)
        # In the order of layout.FIGURES and layout.PLACES.
        rows = [BEARINGS[f.at[0] - x][f.at[1] - y] if f else NO_BEARING for f in figures]
        rows.append(ways)
        dropped = _nearest(list(board.dropped), at) if board.dropped else None
        if board.traps != self._traps:
            self._traps = board.traps.copy()
            self._laid = [*(trap.at for trap in traps.laid_by(world, me.owner)), None, None][:2]
        for to in (dropped, me.at if me.on_board else None, *self._laid):
            rows.append(BEARINGS[to[0] - x][to[1] - y] if to else NO_BEARING)
        rows.append(sites)
        out[_BEARINGS] = b"".join(rows)
        self._window[...] = self._chart.planes[:, y : y + WINDOW_SIZE, x : x + WINDOW_SIZE]

    def _scan(self, x: int, y: int, near: FiguresByDistance) -> tuple[Figure | None, bytearray]:
        """The nearest hostile mob, and the window's plane of figures."""
        foes, plane = self._foes, bytearray(WINDOW_SIZE**2)
        foe, least = None, _FAR
        for gap, figure in near:
            if gap > 2 * WINDOW_RADIUS:
                if gap > least or not foes:
                    break
                if figure not in foes:
                    continue
            hostile = figure in foes
            if hostile and gap <= least and (foe is None or figure.at < foe.at):
                foe, least = figure, gap
            east, south = figure.at[0] - x, figure.at[1] - y
            if -WINDOW_RADIUS <= east <= WINDOW_RADIUS and -WINDOW_RADIUS <= south <= WINDOW_RADIUS:
                plane[_MIDDLE + south * WINDOW_SIZE + east] = 1 + hostile
        return foe, plane

    def _carrier(self, centre: Square) -> Hero:
        return min(self._carriers, key=lambda hero: (distance(hero.at, centre), hero.at))

    def _describe(self, figures: list[Figure | None]) -> None:
        known, seat = self._rows, self._me.owner
        for figure in figures:
            if figure not in known and figure:
                known[figure] = self._portraits.sighting(figure, seat), _track(figure, seat)
        sightings, tracks = zip(*map(known.__getitem__, figures), strict=True)
        self._out[_SIGHTINGS], self._out[_TRACKS] = b"".join(sightings), b"".join(tracks[:TARGETS])
        self._figures = figures


def _track(figure: Figure, seat: int) -> bytes:
    if type(figure) is not Mob or figure.kind == TOKEN or figure.is_boss:
        return _NOBODY[1]
    if not figure.joining:
        return bytes((figure.card.endurance, 0, 0))
    rivals = [steps for player, steps in figure.joining.items() if player != seat]
    return bytes((figure.card.endurance, figure.joining.get(seat, 0), max([0, *rivals])))


def _nearest(squares: list[Square], centre: Square) -> Square:
    return min(squares, key=lambda square: (distance(square, centre), square))
