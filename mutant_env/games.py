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


def printed(rules: GameRules) -> GameRules:
    """The printed rules for the same seats and sides."""
    table = {key: value for key, value in changes(rules).items() if key in ("players", "teams")}
    return rules_for(rules.game, table)


def rule_flags(rules: GameRules) -> list[str]:
    """The same, as words for the `mutant` command."""
    flags = [] if rules.game == Rules.game else ["--game", rules.game]
    for name, value in changes(rules).items():
        flags += ["--set", f"{name}={value_text(value).strip('[]')}"]
    return flags


def switches_text(switches: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value_text(value)}" for name, value in switches.items())


def value_text(value: Any) -> str:
    """As a rule file or the command line takes it."""
    if value is None or isinstance(value, str):
        return value or "none"
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=str)
