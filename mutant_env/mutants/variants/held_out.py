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

_ONE_IN = 10
_OF_PATCHES = ("patch_saves_fev", "patch_stops_attacker")
_OF_PUSHES = ("truce_rounds", "assisting", "patching", *_OF_PATCHES)


def is_held_out(rules: Rules) -> bool:
    """Whether these rules are in the tenth that `draw_rules` gives only when asked to.

    The printed game never is, at any table.
    """
    if not isinstance(rules, Rules):
        raise RulesError(f"only the card game's Rules have a held-out part, not {rules!r:.80}")
    if not (changed := _changes_in_play(rules)):
        return False
    text = json.dumps([rules.sides, changed], sort_keys=True)
    return int.from_bytes(hashlib.sha256(text.encode()).digest()) % _ONE_IN == 0


def _changes_in_play(rules: Rules) -> dict[str, Any]:
    ours, printed = _spelled_out(rules), _spelled_out(type(rules)(players=rules.players))
    # `sides` stands for the teams. Another round limit makes no new game: it only cuts one off.
    ignored = {"teams", "max_rounds", *_idle_switches(rules)}
    return {name: v for name, v in ours.items() if v != printed[name] and name not in ignored}


def _spelled_out(rules: Rules) -> dict[str, Any]:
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


def _idle_switches(rules: Rules) -> list[str]:
    """Those that the other switches leave without effect."""
    idle: list[str] = []
    if rules.side_count == rules.players:
        idle += ["assisting", "visibility"] if rules.visibility == "team" else ["assisting"]
    if _push_limit(rules) == 0:
        idle += _OF_PUSHES
    if not rules.patching:
        idle += _OF_PATCHES
    if max(rules.goals) == 1 and not rules.finish_round:
        idle += ["make_uses_all_fev"]
    return idle
