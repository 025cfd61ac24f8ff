"""One step towards somewhere, round water and swamp where that pays."""

from mutant_agents.wasteland.situation import Situation
from mutant_env.wasteland.constants import DIRECTIONS, Square, distance
from mutant_env.wasteland.state.board import GROUND, SWAMP, WATER

_TERRAINS = (GROUND, WATER, SWAMP)
_OFF_THE_BOARD, _DEADLY, _LOOK_AHEAD = 2, 100, 4


def step_towards(now: Situation, east: int, south: int) -> str | None:
    """The first step of the cheapest direct way. None if that is not legal now, so that it waits.

    Only a deadly square is worth a detour: without a memory, a step away from the goal can make
    another goal or way look better, and the hero paces to and fro.
    """
    if not now.table.ap:
        return None
    goal = east, south

    def nearer(x: int, y: int) -> list[Square]:
        onward = ((x + (east > x) - (east < x), y), (x, y + (south > y) - (south < y)))
        return [square for square in onward if square != (x, y)]

    totals: dict[Square, float] = {}

    def total(square: Square) -> float:
        if square not in totals:
            totals[square] = work_out(square)
        return totals[square]

    def work_out(square: Square) -> float:
        gap, rest = distance(square, (0, 0)), distance(square, goal)
        if gap == 0:
            return _DEADLY
        if rest and gap < _LOOK_AHEAD:
            return _cost(now, *square) + min(map(total, nearer(*square)))
        # A little more for the longer leg keeps two ways open for longer.
        longer = max(abs(east - square[0]), abs(south - square[1]))
        return _cost(now, *square) + rest + 0.01 * longer

    ways = {square: way for way, square in DIRECTIONS.items() if _cost(now, *square) < _DEADLY}
    direct = [square for square in nearer(0, 0) if square in ways]
    if len(direct) == 1:
        return now.first_legal(f"move {ways[direct[0]]}")
    first = min(direct or ways, key=total, default=None) if any(goal) else None
    return first and now.first_legal(f"move {ways[first]}")


def _cost(now: Situation, east: int, south: int) -> float:
    near = now.seen.near
    if near("closed", east, south) == _OFF_THE_BOARD:
        return _DEADLY
    terrain = _TERRAINS[near("terrain", east, south)]
    figure = 0.5 if near("figure", east, south) else 0.0
    if not terrain.rads or now.table.companion_acts:
        return terrain.ap + figure
    if terrain.rads > now.spare_rads:
        return _DEADLY
    return terrain.ap + figure + 10 * terrain.rads / now.spare_rads
