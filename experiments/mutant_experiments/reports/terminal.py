"""A report in a terminal. Names are always shown as text, never as markup."""

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from mutant_experiments.reports import Report, Table

# A row's name is not broken within a word of up to this length.
_WIDEST_WORD = 24


def show(report: Report) -> None:
    console = Console()
    console.print(Text(report.title, "bold"), Text(report.subtitle), sep="\n", soft_wrap=True)
    for section in report.sections:
        if section.table or section.findings:
            console.print(Text(f"\n{section.heading}", "bold"))
        if section.table:
            console.print(_table(section.table))
        for finding in section.findings:
            console.print(Text(finding), soft_wrap=True)


def _table(table: Table) -> rich.table.Table:
    drawn = rich.table.Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    (first, *others), words = table.columns, [w for row in table.rows for w in row[0].split()]
    width = min(max(map(len, words), default=1), _WIDEST_WORD)
    drawn.add_column(Text(first), overflow="fold", min_width=width)
    for column in others:
        drawn.add_column(Text(column), justify="right", overflow="fold")
    for row in table.rows:
        drawn.add_row(*map(Text, row))
    return drawn
