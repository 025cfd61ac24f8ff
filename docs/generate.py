"""Rewrites the tables in these pages that come from the code. A test fails when they are stale."""

import json
import re
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path

from mutant_env import EVENT_KINDS, Rules, observation_slices, wasteland
from mutant_env.mutants import layout, moves, rule_features
from mutant_env.parsing.model import Model
from mutant_env.wasteland import derived_stats
from mutant_env.wasteland import layout as wasteland_layout
from mutant_env.wasteland.moves import MOVE_TEXTS, MOVES
from mutant_env.wasteland.observation.history import VERBS
from mutant_experiments.config.training import Training


def table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    header = list(header)
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def span(start: int, stop: int) -> str:
    return str(start) if stop == start + 1 else f"{start}–{stop - 1}"


def block(fields: tuple[layout.Field, ...], prefix: str) -> str:
    slices = observation_slices(2)
    first = slices[prefix + fields[0].name].start
    rows = []
    for field in fields:
        at, shape = slices[prefix + field.name], " × ".join(map(str, field.shape)) or "1"
        rows.append(
            (span(at.start - first, at.stop - first), f"`{field.name}`", shape, field.meaning)
        )
    return table(["Index", "Name", "Shape", "Meaning"], rows)


def sizes() -> str:
    tables = [Rules(players=players) for players in (2, 3, 4, 8, 16)]
    rows = [
        (r.players, r.observation_space().shape[0], r.action_count, r.state_space().shape[0])
        for r in tables
    ]
    return table(["Players", "Observation", "Actions", "`state()`"], rows)


def actions() -> str:
    def run_of(action: int) -> tuple[int, ...]:
        move = moves.MOVES[action]
        return move.kind, move.offset, len(move.mix), move.card if move.slot >= 0 else 0

    texts, rows = moves.move_texts(0, 2), []
    for _, group in groupby(range(len(texts)), run_of):
        run = list(group)
        rows.append((span(run[0], run[-1] + 1), ", ".join(f"`{texts[action]}`" for action in run)))
    return table(["Action", "Moves, in order, when seat 0 acts"], rows)


def rule_features_table() -> str:
    rows, start = [], 0
    for name, values in rule_features.features_by_switch(Rules()).items():
        rows.append((span(start, start + len(values)), f"`{name}`"))
        start += len(values)
    return ", ".join(f"{name} {at}" for at, name in rows) + "."


def numbered(names: Iterable[str]) -> str:
    return ", ".join(f"{number} `{name}`" for number, name in enumerate(names, 1)) + "."


def keys(model: type[Model]) -> str:
    fields = model.model_fields.items()
    rows = [
        (f"`{name}`", f"`{json.dumps(f.default).replace(chr(34), '')}`", f.description)
        for name, f in fields
    ]
    return table(["Key", "Default", "Meaning"], rows)


def cards(names: Iterable[str], source: dict[str, Model], columns: str) -> str:
    """Rows of the data file, under the names that change them."""

    def cell(value: object) -> str:
        if isinstance(value, dict):
            return ", ".join(f"{key} {cell(each)}" for key, each in value.items())
        if isinstance(value, list):
            return ("; " if isinstance(value[0], dict) else ", ").join(map(cell, value))
        return "yes" if value is True else str(value)

    rows = []
    for name in names:
        data = source[name].model_dump(mode="json", exclude_defaults=True)
        rows.append([f"`{name}`", *(cell(data.get(column, "")) for column in columns.split())])
    return table(["Name", *(f"`{column}`" for column in columns.split())], rows)


def items(kinds: str, columns: str) -> str:
    names = [name for name, item in CONTENT.items.items() if item.kind in kinds.split()]
    return cards(names, CONTENT.items, columns)


def heroes() -> str:
    rows = []
    for hero in CONTENT.heroes:
        strength, _, endurance, charisma, _, agility, _ = hero.special
        tags = ", ".join(f"{tag} {hero.skills[tag]}" for tag in hero.tags)
        values = (
            derived_stats.max_hp(endurance),
            derived_stats.action_points(agility),
            derived_stats.carry_limit(strength),
        )
        special = " ".join(map(str, hero.special))
        rows.append((hero.name, special, tags, *values, derived_stats.companion_slots(charisma)))
    return table(["Hero", "S P E C I A L", "Tags", "HP", "AP", "Carry", "Companions"], rows)


def wasteland_actions() -> str:
    rows = []
    for _, group in groupby(range(len(MOVES)), lambda action: MOVES[action].verb):
        first, *rest = group
        texts = " … ".join(f"`{MOVE_TEXTS[action]}`" for action in (first, *rest[-1:]))
        rows.append((span(first, first + len(rest) + 1), texts))
    return table(["Action", "Moves"], rows)


def wasteland_blocks() -> str:
    rows = []
    for each in wasteland_layout.BLOCKS:
        at, shape = wasteland_layout.SLICES[each.name], f"{len(each.rows)} × {len(each.fields)}"
        rows.append((span(at.start, at.stop), f"`{each.name}`", shape, each.meaning))
    return table(["Index", "Block", "Shape", "Holds"], rows)


CONTENT = wasteland.RulesV1().content()
TABLES: dict[str, Callable[[], str]] = {
    "sizes": sizes,
    "table-block": lambda: block(layout.TABLE_FIELDS, ""),
    "seat-block": lambda: block(layout.SEAT_FIELDS, "seat0."),
    "actions": actions,
    "event-kinds": lambda: numbered(EVENT_KINDS),
    "rule-features": rule_features_table,
    "wasteland-verbs": lambda: numbered(VERBS),
    "training-keys": lambda: keys(Training),
    "wasteland-switches": lambda: keys(wasteland.RulesV1),
    "wasteland-actions": wasteland_actions,
    "wasteland-blocks": wasteland_blocks,
    "heroes": heroes,
    "tiles": lambda: cards(
        CONTENT.tiles, CONTENT.tiles, "land count tokens guards boss traps water swamp sites"
    ),
    "mobs": lambda: cards(
        CONTENT.mobs,
        CONTENT.mobs,
        "cards guard_cards perception hp endurance armour hits damage range xp loot karma",
    ),
    "weapons": lambda: items("weapon mine", "skill damage range strength weight price trader"),
    "gear": lambda: items("armour gear", "points raises helps weight price trader"),
    "supplies": lambda: items("medicine drug implant", "effects raises price"),
}


def refreshed(page: str) -> str:
    return re.sub(
        r"<!-- generated: ([\w-]+) -->.*?<!-- end -->",
        lambda match: f"<!-- generated: {match[1]} -->\n{TABLES[match[1]]()}\n<!-- end -->",
        page,
        flags=re.DOTALL,
    )


if __name__ == "__main__":
    for path in Path(__file__).parent.glob("*.md"):
        path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
