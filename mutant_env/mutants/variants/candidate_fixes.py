"""The rule changes that `mutant balance --fix` tries, alone and together."""

from typing import Any

from mutant_env.mutants.rules import Rules

_RULINGS = ("make_uses_all_fev", "patch_saves_fev", "patch_stops_attacker", "draw_on_full_hand")


def candidate_fixes(rules: Rules) -> list[dict[str, Any]]:
    """List rule changes to try, each as switches. Some may be invalid here, or change nothing."""
    fixes: list[dict[str, Any]] = [{"finish_round": False, "tie_break": "share"}]
    fixes += [{"finish_round": True, "tie_break": tie_break} for tie_break in ("share", "play_on")]
    fixes += [{"starting_hand": hands} for hands in _starting_hands(rules.players)]
    fixes += [{name: not getattr(rules, name)} for name in ("rotate_start", *_RULINGS)]
    for name in ("hand_limit", "mutants_to_win", "walls_per_vat"):
        fixes += [{name: getattr(rules, name) + step} for step in (-1, 1)]
    fixes += [{"max_pushes": limit} for limit in (None, 1, 2)]
    fixes += [{"starting_walls": walls} for walls in _starting_walls(rules.players)]
    fixes += [{"truce_rounds": rounds} for rounds in (0, 4, 6, 8)]
    moves = ["mixing", "patching"]
    if rules.side_count < rules.players:
        moves.append("assisting")
    fixes += [{name: not getattr(rules, name)} for name in moves]
    return fixes + _head_starts(rules)


def _head_starts(rules: Rules) -> list[dict[str, Any]]:
    """List extra starting cards and walls for the smallest teams. Even teams get none."""
    sizes = [rules.sides.count(side) for side in rules.sides]
    if min(sizes) == max(sizes):
        return []

    def by_seat(smallest: int, others: int) -> list[int]:
        return [smallest if size == min(sizes) else others for size in sizes]

    hands = [by_seat(*cards) for cards in ((1, 0), (2, 0), (2, 1), (3, 0), (3, 1))]
    walls = [by_seat(count, 0) for count in range(1, rules.walls_per_vat + 1)]
    return [{"starting_hand": hand} for hand in hands] + [
        {"starting_walls": counts} for counts in walls
    ]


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
