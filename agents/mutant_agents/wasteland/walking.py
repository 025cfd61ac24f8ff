"""Choosing one step towards a place, round water and swamp where that pays."""

from mutant_agents.wasteland.situation import Situation
from mutant_env.wasteland.constants import DIRECTIONS, Square, distance
from mutant_env.wasteland.state.board import GROUND, SWAMP, WATER

_TERRAINS = (GROUND, WATER, SWAMP)
_OFF_THE_BOARD = 2
_DEADLY = 100
_LOOK_AHEAD = 4


def step_towards(situation: Situation, east: int, south: int) -> str | None:
    """Return the first step of the cheapest direct route to an offset from the acting figure.

    It returns None if that step is not legal now, so that the figure waits.

    Only a deadly square is worth a detour: without a memory, a step away from the goal can make
    another goal or way look better, and the hero paces to and fro.
    """
    if not situation.table.ap:
        return None
    goal = east, south

    def steps_closer(x: int, y: int) -> list[Square]:
        onward = ((x + (east > x) - (east < x), y), (x, y + (south > y) - (south < y)))
        return [square for square in onward if square != (x, y)]

    route_costs: dict[Square, float] = {}

    def route_cost(square: Square) -> float:
        if square not in route_costs:
            route_costs[square] = compute_route_cost(square)
        return route_costs[square]

    def compute_route_cost(square: Square) -> float:
        from_start = distance(square, (0, 0))
        to_goal = distance(square, goal)
        if from_start == 0:
            return _DEADLY
        if to_goal and from_start < _LOOK_AHEAD:
            return _square_cost(situation, *square) + min(map(route_cost, steps_closer(*square)))
        # A little more for the longer leg keeps two ways open for longer.
        longer = max(abs(east - square[0]), abs(south - square[1]))
        return _square_cost(situation, *square) + to_goal + 0.01 * longer

    directions = {
        square: direction
        for direction, square in DIRECTIONS.items()
        if _square_cost(situation, *square) < _DEADLY
    }
    direct = [square for square in steps_closer(0, 0) if square in directions]
    if len(direct) == 1:
        return situation.first_legal(f"move {directions[direct[0]]}")
    first = min(direct or directions, key=route_cost, default=None) if any(goal) else None
    return first and situation.first_legal(f"move {directions[first]}")


def _square_cost(situation: Situation, east: int, south: int) -> float:
    """Return the cost of entering a square, in AP with a penalty for rads and figures."""
    near = situation.seen.near
    if near("closed", east, south) == _OFF_THE_BOARD:
        return _DEADLY
    terrain = _TERRAINS[near("terrain", east, south)]
    crowding = 0.5 if near("figure", east, south) else 0.0
    if not terrain.rads or situation.table.companion_acts:
        return terrain.ap + crowding
    if terrain.rads > situation.spare_rads:
        return _DEADLY
    return terrain.ap + crowding + 10 * terrain.rads / situation.spare_rads
