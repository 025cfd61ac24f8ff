"""The kinds of table, for each of which `expert-v2` has its own weights."""

from typing import Literal

from mutant_env import Rules
from mutant_env.mutants.card_kinds import PRINTED_BEATS
from mutant_env.protocol import GameRules

TableKind = Literal["two-players", "small-tables", "large-tables", "teams", "changed-beats"]
_MOST_PLAYERS_AT_A_SMALL_TABLE = 5


def table_kind(rules: GameRules) -> TableKind:
    """Return the kind for these rules.

    Any change of which card beats which makes it "changed-beats". Otherwise it is "teams" if a seat
    has a teammate, and else the kind for the table's size.
    """
    if isinstance(rules, Rules) and rules.beats != PRINTED_BEATS:
        return "changed-beats"
    if rules.side_count < rules.players:
        return "teams"
    if rules.players == 2:
        return "two-players"
    return "small-tables" if rules.players <= _MOST_PLAYERS_AT_A_SMALL_TABLE else "large-tables"


def typical_rules(kind: TableKind) -> Rules:
    """Return rules of this kind that differ little from the printed ones."""
    if kind == "changed-beats":
        return Rules(beats={"H": "GF"})
    if kind == "teams":
        return Rules(teams="2v2")
    return Rules(players={"two-players": 2, "small-tables": 4, "large-tables": 6}[kind])
