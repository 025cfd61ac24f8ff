"""Which rules are kept out of training, for testing.

Published results rest on this split, so it must never change. It hashes only the switches that
differ from the printed game, so a later switch changes nothing while it has its default.
"""

import hashlib
import json
from typing import Any

from mutant_env.errors import RulesError
from mutant_env.mutants.layout import pushes_upper_bound
from mutant_env.mutants.rules import Rules

_HELD_OUT_ONE_IN = 10
_PATCH_SWITCHES = ("patch_saves_fev", "patch_stops_attacker")
_PUSH_SWITCHES = ("truce_rounds", "assisting", "patching", *_PATCH_SWITCHES)


def is_held_out(rules: Rules) -> bool:
    """Return whether these rules are in the tenth that is kept out of training.

    `draw_rules` gives such rules only when asked to. The printed game is never held out, at any
    table.

    Args:
        rules: Rules of the card game.

    Returns:
        True if the rules are for testing only.

    Raises:
        RulesError: If `rules` are not the card game's.

    Example:
        >>> is_held_out(Rules()), is_held_out(Rules(deck=55))
        (False, True)
    """
    if not isinstance(rules, Rules):
        raise RulesError(f"only the card game's Rules have a held-out part, not {rules!r:.80}")
    changed = _effective_changes(rules)
    if not changed:
        return False
    text = json.dumps([rules.sides, changed], sort_keys=True)
    return int.from_bytes(hashlib.sha256(text.encode()).digest()) % _HELD_OUT_ONE_IN == 0


def _effective_changes(rules: Rules) -> dict[str, Any]:
    """Return the switches that differ from the printed game in a way that affects play."""
    switches = _canonical_switches(rules)
    printed = _canonical_switches(type(rules)(players=rules.players))
    # `sides` stands for the teams. Another round limit makes no new game: it only cuts one off.
    ignored = {"teams", "max_rounds", *_ineffective_switches(rules)}
    return {
        name: value
        for name, value in switches.items()
        if value != printed[name] and name not in ignored
    }


def _canonical_switches(rules: Rules) -> dict[str, Any]:
    """Return the switches, with one spelling for values that play the same."""
    return rules.to_dict() | {
        "starting_hand": rules.starting_hands,
        "starting_walls": rules.walls_dealt,
        "max_pushes": _push_limit(rules),
    }


def _push_limit(rules: Rules) -> int | None:
    if rules.truce_rounds >= rules.max_rounds:
        return 0
    beyond_reach = (rules.max_pushes or 0) >= pushes_upper_bound(rules.players)
    return None if beyond_reach else rules.max_pushes


def _ineffective_switches(rules: Rules) -> list[str]:
    """List the switches that the other switches leave without effect."""
    names: list[str] = []
    if rules.side_count == rules.players:
        names += ["assisting", "visibility"] if rules.visibility == "team" else ["assisting"]
    if _push_limit(rules) == 0:
        names += _PUSH_SWITCHES
    if not rules.patching:
        names += _PATCH_SWITCHES
    if max(rules.goals) == 1 and not rules.finish_round:
        names += ["make_uses_all_fev"]
    return names
