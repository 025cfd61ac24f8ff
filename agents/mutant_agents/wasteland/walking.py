"""One step towards somewhere, round water and swamp where that pays."""

from mutant_agents.wasteland.situation import Situation
from mutant_env.wasteland.board import GROUND, SWAMP, WATER
from mutant_env.wasteland.words import DIRECTIONS

_TERRAINS = (GROUND, WATER, SWAMP)
_OFF_THE_BOARD, _DEADLY = 2, 100


def step(now: Situation, east: int, south: int) -> str | None:
    """The cheapest first of two steps. None if that one is not legal now, so that it waits."""
    costs = {(0, 0): 0.0}

    def cost(x: int, y: int) -> float:
        if (x, y) not in costs:
            costs[x, y] = _cost(now, x, y)
        return costs[x, y]

    def left(x: int, y: int) -> float:
        # A little more for the longer leg keeps two ways open for longer.
        return abs(east - x) + abs(south - y) + 0.01 * max(abs(east - x), abs(south - y))

    def total(way: str) -> float:
        x, y = DIRECTIONS[way]
        onward = [(x + a, y + b) for a, b in DIRECTIONS.values() if left(x + a, y + b) < left(x, y)]
        rest = min((cost(*at) + left(*at) for at in onward if at != (0, 0)), default=2 * left(x, y))
        return cost(x, y) + rest

    way = min(DIRECTIONS, key=total)
    return now.first_legal(f"move {way}") if cost(*DIRECTIONS[way]) < _DEADLY else None


def _cost(now: Situation, east: int, south: int) -> float:
    near = now.seen.near
    if near("closed", east, south) == _OFF_THE_BOARD:
        return _DEADLY
    terrain, figure = (
        _TERRAINS[near("terrain", east, south)],
        0.5 * bool(near("figure", east, south)),
    )
    if not terrain.rads or now.table.companion_acts:
        return terrain.ap + figure
    if terrain.rads > now.spare_rads:
        return _DEADLY
    return terrain.ap + figure + 10 * terrain.rads / now.spare_rads
