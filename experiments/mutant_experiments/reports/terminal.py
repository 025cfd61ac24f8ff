"""A report in a terminal. Names are always shown as text, never as markup or control codes."""

from collections.abc import Iterable, Sequence
from typing import TextIO

import rich.table
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from mutant_env.errors import printable
from mutant_experiments.reports import Report, Table

# A figure, a heading or a word of a row's name is not broken up to this length.
_WIDEST_WORD = 24
_GAP = 3
# Its heading, and then its cells.
_Column = Sequence[str]


def print_report(report: Report, file: TextIO | None = None) -> None:
    console = Console(file=file)
    console.print(_text(report.title, "bold"), _text(report.subtitle), sep="\n", soft_wrap=True)
    for section in report.sections:
        if section.table or section.findings:
            console.print(_text(f"\n{section.heading}", "bold"))
        if section.table and not section.findings_first:
            _show_table(section.table, console)
        for finding in section.findings:
            console.print(_text(finding), soft_wrap=True)
        if section.table and section.findings_first:
            _show_table(section.table, console)


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _show_table(table: Table, console: Console) -> None:
    parts = [_wrapped(table)] if table.prose else _parts(table, console.width)
    for number, part in enumerate(parts):
        if number:
            console.print()
        console.print(part, crop=False)


def _wrapped(table: Table) -> rich.table.Table:
    columns = (rich.table.Column(_text(heading), overflow="fold") for heading in table.columns)
    drawn = rich.table.Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in table.rows:
        drawn.add_row(*map(_text, row))
    return drawn


def _parts(table: Table, room: int) -> list[rich.table.Table]:
    """Columns that do not fit go on in another table, which repeats the rows' names."""
    names, *others = zip(table.columns, *table.rows, strict=True)
    narrowest = _width(word for name in names for word in name.split())
    groups: list[list[_Column]] = [[]]
    for column in others:
        if groups[-1] and narrowest + _span([*groups[-1], column]) > room:
            groups.append([])
        groups[-1].append(column)
    return [_drawn(names, group, room) for group in groups]


def _drawn(names: _Column, others: list[_Column], room: int) -> rich.table.Table:
    drawn = rich.table.Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    drawn.add_column(_text(names[0]), overflow="fold", max_width=max(room - _span(others), 1))
    for column in others:
        drawn.add_column(_text(column[0]), justify="right", overflow="fold", width=_width(column))
    _, *rows = zip(names, *others, strict=True)
    for row in rows:
        drawn.add_row(*map(_text, row))
    return drawn


def _span(columns: list[_Column]) -> int:
    return sum(_GAP + _width(column) for column in columns)


def _width(texts: Iterable[str]) -> int:
    return min(max((cell_len(printable(text)) for text in texts), default=1), _WIDEST_WORD)
