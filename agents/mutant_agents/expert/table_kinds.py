"""The kinds of table, for each of which `expert-v2` has its own weights."""

from typing import Literal

from mutant_env import Rules
from mutant_env.protocol import GameRules

TableKind = Literal["two-players", "small-tables", "large-tables", "teams"]
_MOST_PLAYERS_AT_A_SMALL_TABLE = 5


def table_kind(rules: GameRules) -> TableKind:
    """Return "teams" if any seat has a teammate, and otherwise the kind for the table's size."""
    if rules.side_count < rules.players:
        return "teams"
    if rules.players == 2:
        return "two-players"
    return "small-tables" if rules.players <= _MOST_PLAYERS_AT_A_SMALL_TABLE else "large-tables"


def typical_rules(kind: TableKind) -> Rules:
    """Return the printed rules at one table of this kind."""
    if kind == "teams":
        return Rules(teams="2v2")
    return Rules(players={"two-players": 2, "small-tables": 4, "large-tables": 6}[kind])
