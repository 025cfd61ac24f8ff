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

_NO_FIGURE = bytes(Sighting()), bytes(Track())
_SIGHTINGS = SLICES["sightings"]
_BEARINGS = SLICES["bearings"]
_TILES = SLICES["tiles"]
_TRACKS = SLICES["tracks"]
_FIGURE_PLANE = ROWS["window"]["figure"]
_MAP_PLANES = len(PLANES) - 1, WINDOW_SIZE, WINDOW_SIZE
_WINDOW_CENTRE = WINDOW_RADIUS * WINDOW_SIZE + WINDOW_RADIUS
_BEYOND_BOARD = 2 * BOARD_SIZE


class SurroundingsEncoder:
    """Writes one seat's sightings, bearings and window into the buffer `out`.

    It is valid while `world.state_version` stays the same.
    """

    def __init__(
        self,
        world: World,
        me: Hero,
        figure_encoder: FigureEncoder,
        map_encoder: MapEncoder,
        out: bytearray,
    ) -> None:
        self._world = world
        self._me = me
        self._figure_encoder = figure_encoder
        self._map_encoder = map_encoder
        self._out = out
        self._window = np.ndarray(_MAP_PLANES, np.uint8, out, SLICES["window"].start)
        self._foes = {mob for mob in world.mobs if me.owner in mob.hostile_to}
        self._carriers = [
            hero for hero in world.heroes if hero.story and hero is not me and hero.chips
        ]
        bosses = {mob.kind: mob for mob in world.mobs if mob.is_boss}
        self._bosses = [bosses.get(name) for name in BOSSES]
        # Each figure's sighting and track.
        self._rows: dict[Figure | None, tuple[bytes, bytes]] = {None: _NO_FIGURE}
        # What was last written.
        self._figures: list[Figure | None] = []
        self._traps: list[Trap] = []
        self._laid: list[Square | None] = [None, None]
        out[_TILES] = map_encoder.tiles

    def write(self, centre: Hero | Companion, by_distance: FiguresByDistance) -> None:
        """Write the blocks that depend on where the centre and the other figures stand."""
        world = self._world
        me = self._me
        out = self._out
        board = self._world.board
        x, y = at = centre.at
        foe, out[_FIGURE_PLANE] = self._scan(x, y, by_distance)
        figures: list[Figure | None] = [figure for _, figure in by_distance[:TARGETS]]
        figures += [None] * (TARGETS - len(figures))
        figures += foe, self._nearest_carrier(at) if self._carriers else None, *self._bosses
        if figures != self._figures:
            self._write_sightings(figures)
        home_and_frontier, sites = self._map_encoder.bearings_from(
            at, me.karma, world.occupants, centre
        )
        # In the order of layout.FIGURES and layout.PLACES.
        rows = [
            BEARINGS[figure.at[0] - x][figure.at[1] - y] if figure else NO_BEARING
            for figure in figures
        ]
        rows.append(home_and_frontier)
        dropped = _nearest(list(board.dropped), at) if board.dropped else None
        if board.traps != self._traps:
            self._traps = board.traps.copy()
            self._laid = [*(trap.at for trap in traps.laid_by(world, me.owner)), None, None][:2]
        for square in (dropped, me.at if me.on_board else None, *self._laid):
            rows.append(BEARINGS[square[0] - x][square[1] - y] if square else NO_BEARING)
        rows.append(sites)
        out[_BEARINGS] = b"".join(rows)
        self._window[...] = self._map_encoder.planes[:, y : y + WINDOW_SIZE, x : x + WINDOW_SIZE]

    def _scan(
        self, x: int, y: int, by_distance: FiguresByDistance
    ) -> tuple[Figure | None, bytearray]:
        """Return the nearest hostile mob, and the window's plane of figures."""
        foes, plane = self._foes, bytearray(WINDOW_SIZE**2)
        foe, foe_distance = None, _BEYOND_BOARD
        for figure_distance, figure in by_distance:
            if figure_distance > 2 * WINDOW_RADIUS:
                if figure_distance > foe_distance or not foes:
                    break
                if figure not in foes:
                    continue
            hostile = figure in foes
            if hostile and figure_distance <= foe_distance and (foe is None or figure.at < foe.at):
                foe, foe_distance = figure, figure_distance
            east, south = figure.at[0] - x, figure.at[1] - y
            if -WINDOW_RADIUS <= east <= WINDOW_RADIUS and -WINDOW_RADIUS <= south <= WINDOW_RADIUS:
                plane[_WINDOW_CENTRE + south * WINDOW_SIZE + east] = 1 + hostile
        return foe, plane

    def _nearest_carrier(self, centre: Square) -> Hero:
        return min(self._carriers, key=lambda hero: (distance(hero.at, centre), hero.at))

    def _write_sightings(self, figures: list[Figure | None]) -> None:
        cached_rows, seat = self._rows, self._me.owner
        for figure in figures:
            if figure not in cached_rows and figure:
                cached_rows[figure] = (
                    self._figure_encoder.sighting(figure, seat),
                    _track(figure, seat),
                )
        sightings, tracks = zip(*map(cached_rows.__getitem__, figures), strict=True)
        self._out[_SIGHTINGS] = b"".join(sightings)
        self._out[_TRACKS] = b"".join(tracks[:TARGETS])
        self._figures = figures


def _track(figure: Figure, seat: int) -> bytes:
    if type(figure) is not Mob or figure.kind == TOKEN or figure.is_boss:
        return _NO_FIGURE[1]
    if not figure.joining:
        return bytes((figure.card.endurance, 0, 0))
    rivals = [steps for player, steps in figure.joining.items() if player != seat]
    return bytes((figure.card.endurance, figure.joining.get(seat, 0), max([0, *rivals])))


def _nearest(squares: list[Square], centre: Square) -> Square:
    return min(squares, key=lambda square: (distance(square, centre), square))
