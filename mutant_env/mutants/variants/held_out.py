"""Which rules are kept out of training, for testing. There are three splits.

"combinations" holds out a tenth of all rules, by a hash of the switches that differ from the
printed game. "switches" holds out all rules that change one of four switches. "effects" holds out
all editions with certain kinds of effect, and "combinations" holds those out too.

Published results rest on these splits, so they must never change. A later switch changes nothing
while it has its default.
"""

import hashlib
import json
from typing import Any

from mutant_env.errors import RulesError, check_choice
from mutant_env.mutants.layout import pushes_upper_bound
from mutant_env.mutants.rules import Rules

COMBINATIONS, SWITCHES, EFFECTS = "combinations", "switches", "effects"
# The switches that the second split holds out, with their printed values. One each is about the
# deal, the opening rounds, defending a vat and making a mutant.
HELD_OUT_SWITCHES = {
    "starting_walls": 0,
    "truce_rounds": 0,
    "patching": True,
    "make_uses_all_fev": False,
}
# The kinds of effect that the third split holds out, as (when, do). Training meets each of these
# events with other actions, and each action at other events.
HELD_OUT_EFFECTS = frozenset(
    {
        ("turn_starts", "reveal"),
        ("wall_laid", "skip"),
        ("load", "build"),
        ("mix", "discard"),
        ("wall_falls", "steal_card"),
        ("wall_falls", "lose_mutant"),
        ("wall_holds", "draw"),
        ("wall_holds", "spill"),
        ("patch", "score"),
        ("make", "steal_fev"),
    }
)
_HELD_OUT_ONE_IN = 10
_PATCH_SWITCHES = ("patch_saves_fev", "patch_stops_attacker", "patchable")
_PUSH_SWITCHES = ("truce_rounds", "assisting", "patching", "beats", "reach", *_PATCH_SWITCHES)


def is_held_out(rules: Rules, *, split: str = COMBINATIONS) -> bool:
    """Return whether these rules are kept out of training.

    `draw_rules` gives such rules only when asked to. The printed game is never held out, at any
    table.

    Args:
        rules: Rules of the card game.
        split: "combinations" holds out a fixed tenth of all rules. "switches" holds out those that
            change `starting_walls`, `truce_rounds`, `patching` or `make_uses_all_fev`. "effects"
            holds out editions with one of ten kinds of effect, which "combinations" does too.

    Returns:
        True if the rules are for testing only.

    Raises:
        RulesError: If `rules` are not the card game's.
        InputError: If there is no such split.

    Example:
        >>> is_held_out(Rules()), is_held_out(Rules(deck=55))
        (False, True)
        >>> is_held_out(Rules(patching=False), split="switches")
        True
    """
    if not isinstance(rules, Rules):
        raise RulesError(f"only the card game's Rules have a held-out part, not {rules!r:.80}")
    if check_split(split) == SWITCHES:
        # Even a switch that has no effect counts, since a network would see it in the features.
        switches = rules.to_dict() | {"starting_walls": max(rules.walls_dealt)}
        return any(switches[name] != printed for name, printed in HELD_OUT_SWITCHES.items())
    if any((effect.when, effect.do) in HELD_OUT_EFFECTS for effect in rules.effects):
        return True
    if split == EFFECTS:
        return False
    changed = _effective_changes(rules)
    if not changed:
        return False
    text = json.dumps([rules.sides, changed], sort_keys=True)
    return int.from_bytes(hashlib.sha256(text.encode()).digest()) % _HELD_OUT_ONE_IN == 0


def check_split(split: str) -> str:
    """Return the name of a split, or raise `InputError` if there is none of that name."""
    return check_choice("split", split, (COMBINATIONS, SWITCHES, EFFECTS))


def uses_held_out_switch(rules: Rules) -> bool:
    """Return whether a held-out switch affects play, which `patching` does not without pushes."""
    return not _effective_changes(rules).keys().isdisjoint(HELD_OUT_SWITCHES)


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
        "reach": rules.reach if rules.reach and rules.reach < rules.players // 2 else None,
        "effects": [effect.model_copy(update={"name": None}).to_dict() for effect in rules.effects],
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
