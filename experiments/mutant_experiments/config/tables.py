"""The tables of a training, which go by names such as "3p" and "2v2"."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from mutant_env.errors import InputError
from mutant_env.games import DEFAULT_GAME, parse_rules
from mutant_env.parsing.model import normalize_keys
from mutant_experiments.config.training import DRAWN_TABLES, EDITIONS, VARIED


def table_switches(table: str, game: str = DEFAULT_GAME) -> dict[str, Any]:
    """Return the switches that a table's name stands for."""
    if re.fullmatch(r"[0-9]{1,2}p", table):
        return {"players": int(table[:-1])} | ({"teams": None} if game == DEFAULT_GAME else {})
    if re.fullmatch(r"[0-9]{1,2}(v[0-9]{1,2})+", table):
        return {"teams": table}
    raise InputError(f"a table is written like 3p, 2v2, {VARIED} or {EDITIONS}, not {table!r:.80}")


def table_name(sides: tuple[int, ...]) -> str:
    """Name the table whose seats are on these sides."""
    sizes = Counter(sides)
    if len(sizes) == len(sides):
        return f"{len(sides)}p"
    return "v".join(str(sizes[side]) for side in sorted(sizes))


def table_fits(table: str, game: str, switches: Mapping[str, Any]) -> bool:
    """Return whether a table has the players and teams that the switches set, if they set any."""
    if table in DRAWN_TABLES:
        return True  # Drawn rules keep every switch that is given.
    switches = normalize_keys(switches)
    requested = parse_rules(game, switches)
    table_rules = parse_rules(game, table_switches(table, game))
    if switches.get("teams") is not None:
        return table_name(table_rules.sides) == table_name(requested.sides)
    if "teams" in switches and table_rules.side_count < table_rules.players:
        return False
    return switches.get("players") is None or table_rules.players == requested.players


def fitted_tables(
    tables: Mapping[str, int], game: str, switches: Mapping[str, Any]
) -> dict[str, int]:
    """Give the weight of each table that does not fit the switches to the table that they set."""
    requested_table = table_name(parse_rules(game, switches).sides)
    weights: Counter[str] = Counter()
    for table, weight in tables.items():
        weights[table if table_fits(table, game, switches) else requested_table] += weight
    return dict(weights)
