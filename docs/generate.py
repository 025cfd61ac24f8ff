"""Rewrite the docs' generated tables, and the rule files' schema. Tests fail if they are stale."""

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
from mutant_experiments.config.figures import Figure, all_figures, effect_figure, game_figures
from mutant_experiments.config.league import LeagueSettings
from mutant_experiments.config.packaged_rule_files import SCHEMA_FILE
from mutant_experiments.config.rule_schema import schema_text
from mutant_experiments.config.training import Training
from mutant_experiments.reports.formatting import interval_text
from mutant_experiments.studies.baseline_results import GAMES, BaselineResults


def markdown_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """Format a Markdown table."""
    header = list(header)
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def index_range(start: int, stop: int) -> str:
    """Write the indices from `start` to before `stop`, such as "4" or "4–7"."""
    return str(start) if stop == start + 1 else f"{start}–{stop - 1}"


def block_table(fields: tuple[layout.Field, ...], prefix: str) -> str:
    """Tabulate one block of the card game's observation, with indices from its start."""
    slices = observation_slices(2)
    first = slices[prefix + fields[0].name].start
    rows = []
    for field in fields:
        indices, shape = slices[prefix + field.name], " × ".join(map(str, field.shape)) or "1"
        rows.append(
            (
                index_range(indices.start - first, indices.stop - first),
                f"`{field.name}`",
                shape,
                field.meaning,
            )
        )
    return markdown_table(["Index", "Name", "Shape", "Meaning"], rows)


def sizes_table() -> str:
    """Tabulate the sizes of the spaces for several numbers of players."""
    tables = [Rules(players=players) for players in (2, 3, 4, 8, 16)]
    rows = [
        (
            rules.players,
            rules.observation_space().shape[0],
            rules.action_count,
            rules.state_space().shape[0],
        )
        for rules in tables
    ]
    return markdown_table(["Players", "Observation", "Actions", "`state()`"], rows)


def actions_table() -> str:
    """Tabulate the card game's actions, with related ones in one row."""

    def row_key(action: int) -> tuple[int, ...]:
        move = moves.MOVES[action]
        return move.kind, move.offset, len(move.mix), move.card if move.slot >= 0 else 0

    texts, rows = moves.move_texts(0, 2), []
    for _, group in groupby(range(len(texts)), row_key):
        row_actions = list(group)
        rows.append(
            (
                index_range(row_actions[0], row_actions[-1] + 1),
                ", ".join(f"`{texts[action]}`" for action in row_actions),
            )
        )
    return markdown_table(["Action", "Moves, in order, when seat 0 acts"], rows)


def rule_features_table() -> str:
    """List the indices of each of the rule features."""
    rows, start = [], 0
    for name, values in rule_features.features_by_switch(Rules()).items():
        rows.append((index_range(start, start + len(values)), f"`{name}`"))
        start += len(values)
    return ", ".join(f"{name} {indices}" for indices, name in rows) + "."


def numbered_list(names: Iterable[str]) -> str:
    """List names with their numbers, counted from 1."""
    return ", ".join(f"{number} `{name}`" for number, name in enumerate(names, 1)) + "."


def keys_table(model: type[Model]) -> str:
    """Tabulate a model's keys with their defaults and descriptions."""
    rows = []
    for name, field in model.model_fields.items():
        default = field.get_default(call_default_factory=True, validated_data={})
        rows.append(
            (f"`{name}`", f"`{json.dumps(default).replace(chr(34), '')}`", field.description)
        )
    return markdown_table(["Key", "Default", "Meaning"], rows)


def figures_table(figures: Iterable[Figure]) -> str:
    """Tabulate figures of a balance study, with their units and the games that they come from."""
    rows = [
        (f"`{figure.key}`", figure.description, figure.unit.value, figure.source.value)
        for figure in figures
    ]
    return markdown_table(["Figure", "Meaning", "Unit", "Estimated from"], rows)


def cards_table(names: Iterable[str], source: dict[str, Model], columns: str) -> str:
    """Tabulate cards of Wasteland's data file, under the keys that change them."""

    def cell(value: object) -> str:
        if isinstance(value, dict):
            return ", ".join(f"{key} {cell(item)}" for key, item in value.items())
        if isinstance(value, list):
            return ("; " if isinstance(value[0], dict) else ", ").join(map(cell, value))
        return "yes" if value is True else str(value)

    rows = []
    for name in names:
        data = source[name].model_dump(mode="json", exclude_defaults=True)
        rows.append([f"`{name}`", *(cell(data.get(column, "")) for column in columns.split())])
    return markdown_table(["Name", *(f"`{column}`" for column in columns.split())], rows)


def items_table(kinds: str, columns: str) -> str:
    """Tabulate the items of some kinds. Both arguments are names with spaces between."""
    names = [name for name, item in CONTENT.items.items() if item.kind in kinds.split()]
    return cards_table(names, CONTENT.items, columns)


def heroes_table() -> str:
    """Tabulate Wasteland's heroes with their derived statistics."""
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
    return markdown_table(
        ["Hero", "S P E C I A L", "Tags", "HP", "AP", "Carry", "Companions"], rows
    )


def wasteland_actions_table() -> str:
    """Tabulate Wasteland's actions, with a row for each verb."""
    rows = []
    for _, group in groupby(range(len(MOVES)), lambda action: MOVES[action].verb):
        first, *rest = group
        texts = " … ".join(f"`{MOVE_TEXTS[action]}`" for action in (first, *rest[-1:]))
        rows.append((index_range(first, first + len(rest) + 1), texts))
    return markdown_table(["Action", "Moves"], rows)


def wasteland_blocks_table() -> str:
    """Tabulate the blocks of Wasteland's observation."""
    rows = []
    for block in wasteland_layout.BLOCKS:
        indices, shape = (
            wasteland_layout.SLICES[block.name],
            f"{len(block.rows)} × {len(block.fields)}",
        )
        rows.append(
            (index_range(indices.start, indices.stop), f"`{block.name}`", shape, block.meaning)
        )
    return markdown_table(["Index", "Block", "Shape", "Holds"], rows)


CONTENT = wasteland.RulesV1().content()


def baseline_results_table() -> str:
    """Tabulate each baseline's metric in each game, and its CPU time in the miniature."""
    games = [BaselineResults.load(game) for game in GAMES]
    cells: dict[str, list[str]] = {}
    for game in games:
        for name, setting in game.settings().items():
            if mean := setting.final_exploitability:
                text = f"{mean.value:.3f} ({interval_text(mean, '.3f')})"
            else:
                text = f"{setting.score.value:.1%} ({interval_text(setting.score)})"
            cells.setdefault(name, []).append(text)
    seconds = games[0].runs.groupby("baseline")["cpu_seconds"].median()
    rows = [(name, *row, f"{seconds[name]:.0f}") for name, row in cells.items()]
    return markdown_table(["Baseline", *(f"`{game}`" for game in GAMES), "CPU seconds"], rows)


def baseline_settings_table() -> str:
    """Tabulate the values that each baseline's tuning tried, with the picked ones in bold."""
    defaults = dict(Training()) | {"settings.gamma": 1.0}  # That of examples/nfsp.py.
    rows = []
    for game in GAMES:
        trials = BaselineResults.load(game).trials
        for name, own in trials[trials["tuned_in"] == game].groupby("baseline", sort=False):
            tried = [json.loads(keys) for keys in own["keys"]]
            pick = json.loads(own["keys"][own["picked"]].item())
            texts = []
            for key in dict.fromkeys(key for keys in tried for key in keys):
                default = defaults.get(key)
                values = sorted({keys.get(key, default) for keys in tried})
                if len(values) > 1:
                    shown = (f"**{v}**" if v == pick.get(key, default) else str(v) for v in values)
                    texts.append(f"`{key.removeprefix('settings.')}` {', '.join(shown)}")
            rows.append((f"`{game}`", name, "; ".join(texts)))
    return markdown_table(["Tuned in", "Baseline", "Values tried"], rows)


TABLES: dict[str, Callable[[], str]] = {
    "sizes": sizes_table,
    "table-block": lambda: block_table(layout.TABLE_FIELDS, ""),
    "seat-block": lambda: block_table(layout.SEAT_FIELDS, "seat0."),
    "actions": actions_table,
    "event-kinds": lambda: numbered_list(EVENT_KINDS),
    "rule-features": rule_features_table,
    "wasteland-verbs": lambda: numbered_list(VERBS),
    "baseline-results": baseline_results_table,
    "baseline-settings": baseline_settings_table,
    "training-keys": lambda: keys_table(Training),
    "figures": lambda: figures_table([*game_figures(Rules.game).values(), effect_figure("NAME")]),
    "wasteland-figures": lambda: figures_table(
        figure for key, figure in all_figures().items() if key not in game_figures(Rules.game)
    ),
    "league-keys": lambda: keys_table(LeagueSettings),
    "wasteland-switches": lambda: keys_table(wasteland.RulesV1),
    "wasteland-actions": wasteland_actions_table,
    "wasteland-blocks": wasteland_blocks_table,
    "heroes": heroes_table,
    "tiles": lambda: cards_table(
        CONTENT.tiles, CONTENT.tiles, "land count tokens guards boss traps water swamp sites"
    ),
    "mobs": lambda: cards_table(
        CONTENT.mobs,
        CONTENT.mobs,
        "cards guard_cards perception hp endurance armour hits damage range xp loot karma",
    ),
    "weapons": lambda: items_table(
        "weapon mine", "skill damage range strength weight price trader"
    ),
    "gear": lambda: items_table("armour gear", "points raises helps weight price trader"),
    "supplies": lambda: items_table("medicine drug implant", "effects raises price"),
}


def refreshed(page: str) -> str:
    """Return a page with every part between "generated" markers rewritten."""
    return re.sub(
        r"<!-- generated: ([\w-]+) -->.*?<!-- end -->",
        lambda match: f"<!-- generated: {match[1]} -->\n{TABLES[match[1]]()}\n<!-- end -->",
        page,
        flags=re.DOTALL,
    )


if __name__ == "__main__":
    for path in Path(__file__).parent.rglob("*.md"):
        path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
    SCHEMA_FILE.write_text(schema_text(), encoding="utf-8")
