"""The games by name."""

import json
from collections.abc import Mapping
from typing import Any

from mutant_env.errors import InputError, suggest
from mutant_env.mutants.rules import Rules
from mutant_env.protocol import GameRules

_RULES = {Rules.game: Rules}


def rules_for(game: str, switches: Mapping[str, Any]) -> GameRules:
    if game not in _RULES:
        raise InputError(f"unknown game '{game}'; {suggest(game, _RULES)}")
    return _RULES[game].parse(switches)


def differences(rules: GameRules, other: GameRules) -> dict[str, Any]:
    """The fields of `rules` that make it play differently from `other`."""
    ours, theirs = rules.to_dict(), other.to_dict()
    if rules.sides == other.sides:
        ours.pop("teams", None)  # What the teams are called does not matter.
    return {name: value for name, value in ours.items() if value != theirs.get(name)}


def changes(rules: GameRules) -> dict[str, Any]:
    """The fewest switches that give these rules."""
    printed = rules_for(rules.game, {"players": rules.players})
    return {"players": rules.players} | differences(rules, printed)


def rule_flags(rules: GameRules) -> list[str]:
    """The same, as words for the `mutant` command."""
    flags = [] if rules.game == Rules.game else ["--game", rules.game]
    for name, value in changes(rules).items():
        text = json.dumps(value, separators=(",", ":")).strip('["]')
        flags += ["--set", f"{name}={text}"]
    return flags
