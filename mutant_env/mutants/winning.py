"""Who has won (M1), and how a tie is broken when the round is played out."""

from mutant_env.arrays import Record
from mutant_env.jit.compiling import helper
from mutant_env.mutants.constants import PLAY_ON
from mutant_env.mutants.state import side_score

_SHORT_OF_GOAL = -1


@helper
def leading_sides(rules: Record, state: Record) -> int:
    """A flag for each side that would win if the game ended now."""
    best = leaders = 0
    for seat in range(rules.players):
        standing = _standing(rules, state, seat)
        if standing > best:
            best, leaders = standing, 0
        if standing == best:
            leaders |= 1 << rules.side[seat]
    return leaders


@helper
def round_decides(rules: Record, state: Record) -> bool:
    """With `finish_round`: whether the game ends with the round that has just been played."""
    leaders = leading_sides(rules, state)
    tied = leaders & (leaders - 1) != 0
    return bool(leaders != 0 and not (tied and rules.tie_break == PLAY_ON))


@helper
def _standing(rules: Record, state: Record, seat: int) -> int:
    surplus = side_score(rules, state, seat) - rules.goal[seat]
    if surplus < 0:
        return _SHORT_OF_GOAL
    return int(surplus if rules.tie_break == PLAY_ON else 0)
