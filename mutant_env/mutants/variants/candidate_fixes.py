"""The rule changes that `mutant balance --fix` tries, alone and together."""

from typing import Any

from mutant_env.mutants.card_kinds import PRINTED_BEATS, parse_kinds
from mutant_env.mutants.rules import Rules

_RULINGS = ("make_uses_all_fev", "patch_saves_fev", "patch_stops_attacker", "draw_on_full_hand")


def candidate_fixes(rules: Rules) -> list[dict[str, Any]]:
    """List rule changes to try, each as switches. Some may be invalid here, or change nothing."""
    fixes: list[dict[str, Any]] = [{"finish_round": False, "tie_break": "share"}]
    fixes += [{"finish_round": True, "tie_break": tie_break} for tie_break in ("share", "play_on")]
    fixes += [{"starting_hand": hands} for hands in _starting_hands(rules.players)]
    fixes += [{name: not getattr(rules, name)} for name in ("rotate_start", *_RULINGS)]
    for name, counts in _counts_by_seat(rules).items():
        fixes += [{name: _one_or_per_seat([count + step for count in counts])} for step in (-1, 1)]
    fixes += [{"max_pushes": limit} for limit in (None, 1, 2)]
    fixes += [{"starting_walls": walls} for walls in _starting_walls(rules.players)]
    fixes += [{"truce_rounds": rounds} for rounds in (0, 4, 6, 8)]
    moves = ["mixing", "patching"]
    if rules.side_count < rules.players:
        moves.append("assisting")
    fixes += [{name: not getattr(rules, name)} for name in moves]
    return fixes + _edition_switches(rules) + _head_starts(rules) + _handicaps(rules)


def _counts_by_seat(rules: Rules) -> dict[str, tuple[int, ...]]:
    return {
        "hand_limit": rules.hand_limits,
        "mutants_to_win": rules.goal_shares,
        "walls_per_vat": rules.vat_sizes,
    }


def _one_or_per_seat(counts: list[int]) -> int | list[int]:
    return counts[0] if len(set(counts)) == 1 else counts


def _edition_switches(rules: Rules) -> list[dict[str, Any]]:
    """List other walls to patch, one more wall that a card fells, and a shorter or longer reach."""
    fixes: list[dict[str, Any]] = [{"patchable": kinds} for kinds in ("H", "HG", "HGF")]
    fixes.append({"beats": dict(PRINTED_BEATS)})
    fixes += [
        {"beats": {**rules.beats, card: parse_kinds(walls + card)}}
        for card, walls in rules.beats.items()
    ]
    # From half the table on, every seat is within reach.
    reaches = [reach for reach in (1, 2) if reach < rules.players // 2]
    return fixes + [{"reach": reach} for reach in (None, *reaches)]


def _head_starts(rules: Rules) -> list[dict[str, Any]]:
    """List extra starting cards and walls for the smallest teams. Even teams get none."""
    if not any(favoured := _in_smaller_team(rules)):
        return []

    def by_seat(smallest: int, others: int) -> list[int]:
        return [smallest if is_favoured else others for is_favoured in favoured]

    hands = [by_seat(*cards) for cards in ((1, 0), (2, 0), (2, 1), (3, 0), (3, 1))]
    walls = [by_seat(count, 0) for count in range(1, max(rules.vat_sizes) + 1)]
    return [{"starting_hand": hand} for hand in hands] + [
        {"starting_walls": counts} for counts in walls
    ]


def _handicaps(rules: Rules) -> list[dict[str, Any]]:
    """List goals, hand limits and vats that favour the smallest teams, or else the later seats."""
    favoured = _in_smaller_team(rules)
    # For the favoured seats and for the others, how many steps each count moves.
    steps = [(1, 0), (2, 0), (3, 0), (0, 1), (0, 2), (1, 1), (2, 1)]
    if not any(favoured):
        favoured = [seat >= (rules.players + 1) // 2 for seat in range(rules.players)]
        steps = [(1, 0)]
    fixes: list[dict[str, Any]] = []
    for name, counts in _counts_by_seat(rules).items():
        helpful = 1 if name == "hand_limit" else -1
        for bonus, penalty in steps:
            moved = [
                count + helpful * (bonus if is_favoured else -penalty)
                for count, is_favoured in zip(counts, favoured, strict=True)
            ]
            fixes.append({name: _one_or_per_seat(moved)})
    return fixes


def _in_smaller_team(rules: Rules) -> list[bool]:
    """Say for each seat whether its team is the smallest of several sizes."""
    sizes = [rules.sides.count(side) for side in rules.sides]
    return [size == min(sizes) < max(sizes) for size in sizes]


def _starting_hands(players: int) -> list[int | list[int]]:
    """List equal starting hands, and hands whose size changes from some seat on."""
    rising = [[3 * seat // players for seat in range(players)]] if players > 2 else []
    return [0, 1, 2, *_stepped(players, [(0, 1), (1, 2), (0, 2), (1, 0)]), *rising]


def _starting_walls(players: int) -> list[int | list[int]]:
    return [0, 1, 2, *_stepped(players, [(0, 1), (1, 2)])]


def _stepped(players: int, steps: list[tuple[int, int]]) -> list[list[int]]:
    """List counts by seat, with one count for the early seats and another for the late ones."""
    cuts = sorted({1, (players + 1) // 2, players - 1})
    return [[early] * cut + [late] * (players - cut) for early, late in steps for cut in cuts]
