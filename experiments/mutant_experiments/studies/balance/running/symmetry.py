"""In what the seats of a table differ, and the same table with another seat starting."""

from collections import Counter
from typing import Any

from mutant_env import Rules
from mutant_env.games import parse_rules
from mutant_env.mutants.rules import PER_SEAT_SWITCHES
from mutant_env.protocol import GameRules
from mutant_env.switches import changed_switches


def has_uneven_teams(rules: GameRules) -> bool:
    """Say whether the sides differ in their number of players."""
    return len({rules.sides.count(side) for side in rules.sides}) > 1


def only_turn_order_differs(rules: GameRules) -> bool:
    """Say whether all sides have the same rules, so only the order of play sets them apart."""
    if not isinstance(rules, Rules) or has_uneven_teams(rules):
        return False
    members_by_side = [
        Counter(_seat_rules(rules, seat) for seat, own in enumerate(rules.sides) if own == side)
        for side in range(rules.side_count)
    ]
    return all(members == members_by_side[0] for members in members_by_side)


def _seat_rules(rules: Rules, seat: int) -> tuple[Any, ...]:
    """Describe all that the rules give one seat: its counts, its effects, and whom it can push."""
    by_seat = (
        rules.starting_hands,
        rules.walls_dealt,
        rules.hand_limits,
        rules.goal_shares,
        rules.vat_sizes,
    )
    effects = tuple(
        effect.model_copy(update={"name": None, "seats": None})
        for effect in rules.effects
        if seat in (effect.seats or [seat])
    )
    rivals_in_reach = sum(
        side != rules.sides[seat] and rules.within_reach(seat, other)
        for other, side in enumerate(rules.sides)
    )
    return *(counts[seat] for counts in by_seat), effects, rivals_in_reach


def start_rotations(rules: GameRules) -> list[tuple[GameRules, list[int]]]:
    """List the rules and, for uneven teams, the same table with each other seat starting.

    Each player keeps their team, their counts and their effects, such as a lone player's handicap.

    Returns:
        For each rotation, its rules and the number that it gives to each side of `rules`.
    """
    tables = [(rules, list(range(rules.side_count)))]
    seen = [_rotated_switches(rules, 0)]
    for first in range(1, rules.players if has_uneven_teams(rules) else 1):
        if (switches := _rotated_switches(rules, first)) not in seen:
            seen.append(switches)
            rotated = parse_rules(rules.game, switches)
            order = [
                rotated.sides[switches["teams"].index(side)] for side in range(rules.side_count)
            ]
            tables.append((rotated, order))
    return tables


def _rotated_switches(rules: GameRules, first: int) -> dict[str, Any]:
    """Renumber the seats in the rules' switches, so that seat `first` becomes seat 0."""
    switches: dict[str, Any] = changed_switches(rules) | {"teams": list(rules.sides)}
    for name in ("teams", *PER_SEAT_SWITCHES):
        if isinstance(by_seat := switches.get(name), list):
            switches[name] = by_seat[first:] + by_seat[:first]
    for effect in switches.get("effects", []):
        if "seats" in effect:
            effect["seats"] = sorted((seat - first) % rules.players for seat in effect["seats"])
    return switches
