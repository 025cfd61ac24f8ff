"""A report in a terminal. Names are always shown as text, never as markup."""

from collections.abc import Iterable, Iterator

import rich.table
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from mutant_experiments.reports import Report, Table

# A figure, a heading or a word of a row's name is not broken up to this length.
_WIDEST_WORD = 24
_GAP = 3


def show(report: Report) -> None:
    console = Console()
    console.print(Text(report.title, "bold"), Text(report.subtitle), sep="\n", soft_wrap=True)
    for section in report.sections:
        if section.table or section.findings:
            console.print(Text(f"\n{section.heading}", "bold"))
        if section.table:
            for number, part in enumerate(_parts(section.table, console.width)):
                if number:
                    console.print()
                console.print(part, crop=False)
        for finding in section.findings:
            console.print(Text(finding), soft_wrap=True)


def _parts(table: Table, room: int) -> Iterator[rich.table.Table]:
    """Columns that do not fit go on in another table, which repeats the rows' names."""
    names, *others = zip(table.columns, *table.rows, strict=True)
    narrowest = _width(word for name in names for word in name.split())
    while True:
        taken, left = others[:1], room - sum(_GAP + _width(column) for column in others[:1])
        for column in others[1:]:
            if left - _GAP - _width(column) < narrowest:
                break
            taken, left = [*taken, column], left - _GAP - _width(column)
        drawn = rich.table.Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        drawn.add_column(Text(names[0]), overflow="fold", max_width=max(left, 1))
        for column in taken:
            drawn.add_column(
                Text(column[0]), justify="right", overflow="fold", width=_width(column)
            )
        for row in list(zip(names, *taken, strict=True))[1:]:
            drawn.add_row(*map(Text, row))
        yield drawn
        if not (others := others[len(taken) :]):
            return


def _width(texts: Iterable[str]) -> int:
    return min(max(map(cell_len, texts), default=1), _WIDEST_WORD)
