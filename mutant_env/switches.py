"""Comparing rules by their switches, and writing switches as text. A switch is a field of rules."""

import contextlib
import json
from collections.abc import Mapping
from typing import Any

from mutant_env.errors import RulesError
from mutant_env.games import DEFAULT_GAME, game_argument, parse_rules
from mutant_env.protocol import GameRules


def differing_switches(rules: GameRules, other: GameRules) -> dict[str, Any]:
    """Return the switches of `rules` that make it play differently from `other`."""
    switches = rules.to_dict()
    other_switches = other.to_dict()
    if rules.sides == other.sides:
        switches.pop("teams", None)  # What the teams are called does not matter.
    return {name: value for name, value in switches.items() if value != other_switches.get(name)}


def changed_switches(rules: GameRules) -> dict[str, Any]:
    """Return `players` and each switch that is not at its default: enough to rebuild the rules."""
    defaults = parse_rules(rules.game, {"players": rules.players})
    return {"players": rules.players} | differing_switches(rules, defaults)


def default_rules_for_table(rules: GameRules) -> GameRules:
    """Return the default rules, as the rulebook prints them, for the same seats, teams, heroes."""
    seating = {
        name: value
        for name, value in changed_switches(rules).items()
        if name in rules.metadata.seating_switches
    }
    return parse_rules(rules.game, seating)


def rule_flags(rules: GameRules, brief: bool = False) -> list[str]:
    """Return the arguments that give these rules to the `mutant` command.

    They state the number of players. If `brief`, they do so only where the rules depend on it.
    """
    switches = changed_switches(rules)
    if brief:
        others = {name: value for name, value in switches.items() if name != "players"}
        with contextlib.suppress(RulesError):  # A list for each seat may need the number.
            if parse_rules(rules.game, others) == rules:
                switches = others
    flags = [] if rules.game == DEFAULT_GAME else ["--game", game_argument(rules.game)]
    for name, value in switches.items():
        if isinstance(value, list) and not any(isinstance(item, dict) for item in value):
            text = ",".join(map(value_text, value))
        else:
            text = value_text(value)
        flags += ["--set", f"{name}={text}"]
    return flags


def switches_text(switches: Mapping[str, Any], in_full: bool = False) -> str:
    """Format switches for people to read, as in "players=3, deck=[10,10,10]".

    A hero or an effect goes by its name alone, unless it is to be written `in_full`.
    """
    return ", ".join(f"{name}={short_text(value, in_full)}" for name, value in switches.items())


def value_text(value: Any) -> str:
    """Format a switch's value as a rule file or the command line takes it."""
    if value is None or isinstance(value, str):
        return value or "none"
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=str)


def short_text(value: Any, in_full: bool) -> str:
    """Format a value without quotes, and with only the name of each mapping that has one."""
    if isinstance(value, list):
        return f"[{','.join(short_text(item, in_full) for item in value)}]"
    if not isinstance(value, dict):
        return value_text(value)
    if value.get("name") and not in_full:
        return value_text(value["name"])
    pairs = (f"{key}: {short_text(item, in_full)}" for key, item in value.items())
    return f"{{{', '.join(pairs)}}}"
