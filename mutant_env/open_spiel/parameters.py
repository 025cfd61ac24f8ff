"""Converting between our switches and OpenSpiel's parameters, each of which has one scalar type."""

from collections.abc import Mapping
from typing import Any

from mutant_env.errors import RulesError
from mutant_env.mutants.constants import CARD_LETTERS
from mutant_env.mutants.extensive.chance import why_no_tree
from mutant_env.mutants.rules import Rules
from mutant_env.switches import changed_switches

# The value of a numeric parameter whose switch is left out, since a parameter cannot be None.
UNSET = -1
# A switch that takes one number or a list has a second parameter for the list.
_LIST_PARAMETERS = {
    "deck": "deck_by_kind",
    "starting_hand": "starting_hand_by_seat",
    "starting_walls": "starting_walls_by_seat",
    "hand_limit": "hand_limit_by_seat",
    "mutants_to_win": "mutants_to_win_by_seat",
    "walls_per_vat": "walls_per_vat_by_seat",
}
DEFAULTS: dict[str, Any] = (
    Rules().to_dict()
    | dict.fromkeys(("players", "deck", "hand_limit", "max_pushes", "reach"), UNSET)
    | dict.fromkeys(("teams", "beats", "effects", *_LIST_PARAMETERS.values()), "")
)


def rules_from_parameters(parameters: Mapping[str, Any]) -> Rules:
    """Build rules from OpenSpiel's parameters, or raise `RulesError`."""
    switches = {key: value for key, value in parameters.items() if value != DEFAULTS.get(key)}
    for switch, list_parameter in _LIST_PARAMETERS.items():
        if list_parameter in switches:
            if switch in switches:
                raise RulesError(f"give {switch} or {list_parameter}, not both")
            switches[switch] = _split_list(switches.pop(list_parameter))
    if "effects" in switches:
        raise RulesError("OpenSpiel cannot play rules that have effects")
    if "beats" in switches:
        walls = _split_list(switches["beats"])
        if len(walls) != len(CARD_LETTERS):
            raise RulesError("beats takes the walls that H, G and F fell, as in 'G GF none'")
        switches["beats"] = dict(zip(CARD_LETTERS, walls, strict=True))
    # "0 1 0 1" lists a team for each seat, while "2 v 2" gives their sizes and stays text.
    teams = _split_list(switches.get("teams", ""))
    if len(teams) > 1 and "v" not in "".join(teams).lower():
        switches["teams"] = teams
    return Rules.parse(switches)


def parameters_from_rules(rules: Rules) -> dict[str, Any]:
    """Return the parameters that give these rules.

    Lists are written with spaces, since commas divide the parameters in a game's string.
    """
    if reason := why_no_tree(rules):
        raise RulesError(reason)
    parameters = {}
    for switch, value in changed_switches(rules).items():
        if switch == "beats":
            value = " ".join(walls or "none" for walls in value.values())
        elif switch == "patchable":
            value = value or "none"
        elif isinstance(value, list):
            switch, value = _LIST_PARAMETERS.get(switch, switch), " ".join(map(str, value))
        parameters[switch] = value
    return parameters


def _split_list(text: str) -> list[str]:
    return text.replace(",", " ").split()
