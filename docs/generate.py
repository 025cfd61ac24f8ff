"""Rewrites the tables in these pages that come from the code. A test fails when they are stale."""

import json
import re
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path

from mutant_env import Rules, observation_slices
from mutant_env.mutants import layout, moves
from mutant_experiments.config import Training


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


def training_keys() -> str:
    fields = Training.model_fields.items()
    rows = [
        (f"`{name}`", f"`{json.dumps(f.default).replace(chr(34), '')}`", f.description)
        for name, f in fields
    ]
    return table(["Key", "Default", "Meaning"], rows)


TABLES: dict[str, Callable[[], str]] = {
    "sizes": sizes,
    "table-block": lambda: block(layout.TABLE_FIELDS, ""),
    "seat-block": lambda: block(layout.SEAT_FIELDS, "seat0."),
    "actions": actions,
    "training-keys": training_keys,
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
