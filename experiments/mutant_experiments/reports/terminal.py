"""Print a report in a terminal. Names are shown as text, never as markup or control codes."""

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
_MAX_WORD_WIDTH = 24
_COLUMN_GAP = 3
# Its heading, and then its cells.
_Column = Sequence[str]


def print_report(report: Report, file: TextIO | None = None) -> None:
    """Print a report's tables and findings to `file`, by default standard output."""
    console = Console(file=file)
    console.print(_text(report.title, "bold"), _text(report.subtitle), sep="\n", soft_wrap=True)
    if report.headline:
        console.print(_text(f"\n{report.headline}"), soft_wrap=True)
    for section in report.sections:
        if section.table or section.findings:
            console.print(_text(f"\n{section.heading}", "bold"))
        if section.table and not section.findings_first:
            _print_table(section.table, console)
        for finding in section.findings:
            console.print(_text(finding), soft_wrap=True)
        if section.table and section.findings_first:
            _print_table(section.table, console)


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _print_table(table: Table, console: Console) -> None:
    parts = [_prose_table(table)] if table.prose else _split_to_fit(table, console.width)
    for number, part in enumerate(parts):
        if number:
            console.print()
        console.print(part, crop=False)


def _prose_table(table: Table) -> rich.table.Table:
    columns = (rich.table.Column(_text(heading), overflow="fold") for heading in table.columns)
    rich_table = rich.table.Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in table.rows:
        rich_table.add_row(*map(_text, row))
    return rich_table


def _split_to_fit(table: Table, max_width: int) -> list[rich.table.Table]:
    """Split a table into as many as the width needs, each of which repeats the rows' names."""
    names, *columns = zip(table.columns, *table.rows, strict=True)
    min_name_width = _width(word for name in names for word in name.split())
    groups: list[list[_Column]] = [[]]
    for column in columns:
        if groups[-1] and min_name_width + _total_width([*groups[-1], column]) > max_width:
            groups.append([])
        groups[-1].append(column)
    return [_numeric_table(names, group, max_width) for group in groups]


def _numeric_table(names: _Column, columns: list[_Column], max_width: int) -> rich.table.Table:
    rich_table = rich.table.Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    rich_table.add_column(
        _text(names[0]), overflow="fold", max_width=max(max_width - _total_width(columns), 1)
    )
    for column in columns:
        rich_table.add_column(
            _text(column[0]), justify="right", overflow="fold", width=_width(column)
        )
    _, *rows = zip(names, *columns, strict=True)
    for row in rows:
        rich_table.add_row(*map(_text, row))
    return rich_table


def _total_width(columns: list[_Column]) -> int:
    return sum(_COLUMN_GAP + _width(column) for column in columns)


def _width(texts: Iterable[str]) -> int:
    return min(max((cell_len(printable(text)) for text in texts), default=1), _MAX_WORD_WIDTH)
