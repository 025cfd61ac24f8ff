"""The parts of an observation that depend on where the figures stand."""

import numpy as np

from mutant_env.wasteland import traps
from mutant_env.wasteland.charts import NO_BEARING, Chart, bearing
from mutant_env.wasteland.figures import TOKEN, Companion, Figure, Hero, Mob
from mutant_env.wasteland.layout import PLANES, REACH, ROWS, SLICES, WINDOW
from mutant_env.wasteland.portraits import Portraits
from mutant_env.wasteland.records import Sighting, Track
from mutant_env.wasteland.words import BOARD_SIZE, BOSSES, START_SQUARES, TARGETS, Square, distance
from mutant_env.wasteland.world import Near, World

_NOBODY = bytes(Sighting()), bytes(Track())
_FIGURES = slice(SLICES["sightings"].start, SLICES["bearings"].stop)
_TILES, _TRACKS, _FIGURE_PLANE = SLICES["tiles"], SLICES["tracks"], ROWS["window"]["figure"]
_MAP_PLANES = len(PLANES) - 1, WINDOW, WINDOW
_MIDDLE, _FAR = REACH * WINDOW + REACH, 2 * BOARD_SIZE


class Surroundings:
    """For one seat, for as long as `world.changes` stays the same. It writes into `out`."""

    def __init__(
        self, world: World, me: Hero, portraits: Portraits, chart: Chart, out: bytearray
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
        out[_TILES] = chart.tiles

    def write(self, centre: Hero | Companion, near: Near) -> None:
        world, me, out, known = self._world, self._me, self._out, self._rows
        x, y = at = centre.at
        foe, out[_FIGURE_PLANE] = self._scan(x, y, near)
        figures: list[Figure | None] = [figure for _, figure in near[:TARGETS]]
        figures += [None] * (TARGETS - len(figures))
        figures += foe, self._carrier(at) if self._carriers else None, *self._bosses
        sightings, tracks = zip(*[known.get(f) or self._describe(f) for f in figures], strict=True)
        frontier, sites = self._chart.outlook(at, me.karma, world.occupants, centre)
        old, new, *_ = *[trap.at for trap in traps.laid_by(world, me.owner)], None, None
        # In the order of layout.PLACES.
        home = START_SQUARES[2 * (x > 7) + (y > 7)]
        dropped = _nearest(list(world.board.dropped), at) if world.board.dropped else None
        places = home, frontier, dropped, me.at if me.on_board else None, old, new
        bearings = [bearing(f.at[0] - x, f.at[1] - y) if f else NO_BEARING for f in figures]
        bearings += [bearing(to[0] - x, to[1] - y) if to else NO_BEARING for to in places]
        out[_FIGURES] = b"".join((*sightings, *bearings, sites))
        out[_TRACKS] = b"".join(tracks[:TARGETS])
        self._window[...] = self._chart.planes[:, y : y + WINDOW, x : x + WINDOW]

    def _scan(self, x: int, y: int, near: Near) -> tuple[Figure | None, bytearray]:
        """The nearest hostile mob, and the window's plane of figures."""
        foes, plane = self._foes, bytearray(WINDOW**2)
        foe, least = None, _FAR
        for gap, figure in near:
            if gap > 2 * REACH and gap > least:
                break
            hostile = figure in foes
            if hostile and gap <= least and (foe is None or figure.at < foe.at):
                foe, least = figure, gap
            east, south = figure.at[0] - x, figure.at[1] - y
            if -REACH <= east <= REACH and -REACH <= south <= REACH:
                plane[_MIDDLE + south * WINDOW + east] = 1 + hostile
        return foe, plane

    def _carrier(self, centre: Square) -> Hero:
        return min(self._carriers, key=lambda hero: (distance(hero.at, centre), hero.at))

    def _describe(self, figure: Figure | None) -> tuple[bytes, bytes]:
        assert figure
        seat, track = self._me.owner, _NOBODY[1]
        if type(figure) is Mob and figure.kind != TOKEN and not figure.is_boss:
            rivals = [steps for player, steps in figure.joining.items() if player != seat]
            track = bytes((figure.card.endurance, figure.joining.get(seat, 0), max([0, *rivals])))
        rows = self._rows[figure] = self._portraits.sighting(figure, seat), track
        return rows


def _nearest(squares: list[Square], centre: Square) -> Square:
    return min(squares, key=lambda square: (distance(square, centre), square))
