"""Our switches as OpenSpiel's parameters, each of which is always a number, a truth or a text."""

from collections.abc import Mapping
from typing import Any

from mutant_env.errors import RulesError
from mutant_env.mutants.rules import Rules
from mutant_env.switches import changed_switches

UNSET = -1
# A switch that takes one number or a list has a second parameter for the list.
_LISTS = {
    "deck": "deck_by_kind",
    "starting_hand": "starting_hand_by_seat",
    "starting_walls": "starting_walls_by_seat",
}
DEFAULTS: dict[str, Any] = (
    Rules().to_dict()
    | dict.fromkeys(("players", "deck", "hand_limit", "max_pushes"), UNSET)
    | dict.fromkeys(("teams", *_LISTS.values()), "")
)


def rules_from_parameters(parameters: Mapping[str, Any]) -> Rules:
    switches = {key: value for key, value in parameters.items() if value != DEFAULTS.get(key)}
    for switch, listed in _LISTS.items():
        if listed in switches:
            if switch in switches:
                raise RulesError(f"give {switch} or {listed}, not both")
            switches[switch] = _items(switches.pop(listed))
    if len(teams := _items(switches.get("teams", ""))) > 1 and "v" not in "".join(teams).lower():
        switches["teams"] = teams
    return Rules.parse(switches)


def parameters_from_rules(rules: Rules) -> dict[str, Any]:
    """Lists are written with spaces, since commas divide the parameters in a game's string."""
    parameters = {}
    for switch, value in changed_switches(rules).items():
        if isinstance(value, list):
            switch, value = _LISTS.get(switch, switch), " ".join(map(str, value))
        parameters[switch] = value
    return parameters


def _items(text: str) -> list[str]:
    return text.replace(",", " ").split()
