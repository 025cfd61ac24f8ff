"""Who has won (M1), and how a tie is broken when the round is played out."""

from mutant_env.arrays import Record
from mutant_env.jit.compiling import helper
from mutant_env.mutants.constants import PLAY_ON
from mutant_env.mutants.state import has_reached_goal, side_score

_SHORT_OF_GOAL = -1


@helper
def leading_sides(rules: Record, state: Record) -> int:
    """Return the bitmask of the sides that would win if the game ended now."""
    best = leaders = 0
    for seat in range(rules.players):
        score = _rank_score(rules, state, seat)
        if score > best:
            best, leaders = score, 0
        if score == best:
            leaders |= 1 << rules.side[seat]
    return leaders


@helper
def is_won(rules: Record, state: Record) -> bool:
    """Return whether a side has its goal, and the game ends with that at once (M1, E10)."""
    if rules.finish_round:
        return False
    won = False
    for seat in range(rules.players):
        won |= has_reached_goal(rules, state, seat)
    return won


@helper
def round_decides(rules: Record, state: Record) -> bool:
    """Return whether, under `finish_round`, the round that was just played ends the game."""
    leaders = leading_sides(rules, state)
    tied = leaders & (leaders - 1) != 0
    return bool(leaders != 0 and not (tied and rules.tie_break == PLAY_ON))


@helper
def _rank_score(rules: Record, state: Record, seat: int) -> int:
    """Return the score by which sides are ranked. A surplus counts only when ties play on."""
    surplus = side_score(rules, state, seat) - rules.goal[seat]
    if surplus < 0:
        return _SHORT_OF_GOAL
    return int(surplus if rules.tie_break == PLAY_ON else 0)
