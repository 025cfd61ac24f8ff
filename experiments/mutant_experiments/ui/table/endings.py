"""Say when a game is in its last round, or tied."""

from collections.abc import Mapping, Sequence
from typing import Any

from mutant_env import Rules, wasteland
from mutant_env.protocol import GameRules

# The round limit is announced when this many rounds are left, the current one included.
_WARNING_ROUNDS = 3


def ending_notice(rules: GameRules, position: Mapping[str, Any]) -> str:
    """Return what everyone should know about the game's end in this position, or "" if nothing."""
    if not isinstance(rules, Rules | wasteland.Rules):
        return ""
    winning_sides = {rules.sides[seat] for seat in position["winners"]}
    if winning_sides:
        return "A tie: the win is shared." if len(winning_sides) > 1 else ""
    if position["to_act"] is None:
        return ""
    rounds_left = rules.max_rounds - position["round"] + 1
    if isinstance(rules, Rules) and (leaders := _leading_sides(rules, position)):
        return _finishing_notice(rules, leaders, rounds_left)
    if rounds_left > _WARNING_ROUNDS:
        return ""
    if rounds_left > 1:
        return f"{rounds_left} rounds are left, this one included."
    if isinstance(rules, Rules):
        return "Last round: unless someone reaches their goal in it, nobody wins."
    return "Last round: the game ends after it."


def _leading_sides(rules: Rules, position: Mapping[str, Any]) -> list[int]:
    """List the sides that would win if the round ended now."""
    surplus = {side: -goal for side, goal in zip(rules.sides, rules.goals, strict=True)}
    for side, seat in zip(rules.sides, position["seats"], strict=True):
        surplus[side] += seat["mutants"]
    needed = max(0, *surplus.values()) if rules.tie_break == "play_on" else 0
    return [side for side, extra in surplus.items() if extra >= needed]


def _finishing_notice(rules: Rules, leaders: Sequence[int], rounds_left: int) -> str:
    """Say what follows under `finish_round`, now that these sides are at their goal."""
    names = " and ".join(
        f"team {side + 1}" if rules.teams else f"seat {rules.sides.index(side)}" for side in leaders
    )
    can_play_on = rules.tie_break == "play_on" and rounds_left > 1
    if len(leaders) > 1 and can_play_on:
        return f"A tie between {names}: play goes on until one side leads at the end of a round."
    if len(leaders) > 1:
        return f"Last round: {names} are tied, and would share the win."
    if can_play_on:
        return f"Last round, unless someone draws level with {names}."
    return f"Last round: {names} has reached the goal. Anyone who draws level shares the win."
