"""Render a report as one HTML file, which runs no script and fetches nothing."""

import base64
import functools
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import jinja2
from markupsafe import Markup, escape

from mutant_env.atomic_files import as_yaml, write_file
from mutant_experiments.reports import Report, Table, narrow_plots, plots, terms

# A plot may shrink to this part of its size, at which its labels are 11 pixels high.
_MIN_SCALE = 0.83
# In characters: a longer name may wrap to the first width, and a longer cell to the second.
_NAME_WIDTH, _MAX_FIGURE_WIDTH = 14, 26
# In the width of a digit: a bold letter, and the space between two columns.
_LETTER_WIDTH, _COLUMN_GAP = 1.1, 2
_CHARACTER_WIDTHS = dict.fromkeys(" .,()-t", 0.6) | dict.fromkeys("%±+mw", 1.5)
_MIN_CELL_WIDTH = 9
# A command's flag, with its value if that is a number.
_FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]{0,24}(?: \d{1,9}\b(?:\.\d+)?)?")


class TableLayout(NamedTuple):
    """The widths that a table needs, in digits.

    Attributes:
        roomy: With each figure and its interval on one line.
        tight: With the intervals under the figures. With less, each row becomes a block.
        cell: For one cell of such a block.
    """

    roomy: int
    tight: int
    cell: int


class Picture(NamedTuple):
    """A plot for the page.

    Attributes:
        wide: The SVG file in base 64.
        min_width: The least width in pixels at which it can be read.
        narrow: The SVG files that take its place on a narrower screen.
    """

    wide: str
    min_width: int
    narrow: list[str]


def write_report(folder: Path, report: Report, record: dict[str, Any]) -> None:
    """Write a run's report.html and its plots. `record` is the content of its run.json."""
    pictures = {}
    for plot in (plot for section in report.sections for plot in section.plots):
        svg = plots.draw(plot)
        write_file(folder / "plots" / f"{plot.name}.svg", svg.encode())
        points = float(ElementTree.fromstring(svg).get("width", "0").removesuffix("pt"))
        min_width = round(_MIN_SCALE * points * 96 / 72)
        narrow = [_base64(plots.draw(part)) for part in narrow_plots.split(plot)]
        pictures[plot.name] = Picture(_base64(svg), min_width, narrow)
    page = _template("page.html").render(
        report=report, pictures=pictures, run=record, config=as_yaml(record["config"])
    )
    write_file(folder / "report.html", page)


def write_page(path: Path, report: Report) -> None:
    """Write a report as an HTML page without plots and without details of its run."""
    write_file(path, _template("page.html").render(report=report, pictures={}, run=None))


def html_fragment(report: Report) -> str:
    """Render only the tables and findings as HTML, for a notebook."""
    return _template("body.html").render(report=report, pictures=None)


def _base64(svg: str) -> str:
    return base64.b64encode(svg.encode()).decode()


def _cell_parts(cell: str) -> list[str]:
    """Cut a figure from its interval, which may then stand on a second line."""
    return re.split(r" (?=[(±])", cell, maxsplit=1)


def _unbroken_flags(text: str) -> Markup:
    """Escape a text, and mark its flags, since a browser may break a line after any hyphen."""
    return Markup(_FLAG.sub(r'<span class="flag">\g<0></span>', str(escape(text))))


def _text_width(texts: Iterable[str]) -> float:
    """Estimate the width in digits of the widest text, up to that at which a cell wraps."""
    widths = (sum(_CHARACTER_WIDTHS.get(each, 1) for each in text) for text in texts)
    return min(max(widths, default=0), _MAX_FIGURE_WIDTH)


def _table_layout(table: Table) -> TableLayout:
    """Estimate the widths at which a table must change its layout."""
    names, *columns = zip(table.columns, *table.rows, strict=True)
    roomy = tight = _LETTER_WIDTH * min(max(map(len, names)), _NAME_WIDTH) + _COLUMN_GAP
    cell: float = _MIN_CELL_WIDTH
    for heading, *cells in columns:
        words = [heading] if len(heading) > _NAME_WIDTH else heading.split()
        heading_width = _LETTER_WIDTH * min(max(map(len, words), default=0), _NAME_WIDTH)
        part_width = _text_width(part for each in cells for part in _cell_parts(each))
        roomy += max(heading_width, _text_width(cells)) + _COLUMN_GAP
        tight += max(heading_width, part_width) + _COLUMN_GAP
        if part_width < _MAX_FIGURE_WIDTH:
            cell = max(cell, part_width)
    return TableLayout(math.ceil(roomy), math.ceil(tight), math.ceil(cell))


@functools.cache
def _template(name: str) -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    options: dict[str, Any] = {"trim_blocks": True, "undefined": jinja2.StrictUndefined}
    environment = jinja2.Environment(loader=loader, autoescape=True, **options)
    environment.filters.update(
        table_layout=_table_layout, cell_parts=_cell_parts, unbroken_flags=_unbroken_flags
    )
    environment.globals.update(
        explanations=terms.explanations,
        name_width=_NAME_WIDTH,
        max_figure_width=_MAX_FIGURE_WIDTH,
    )
    return environment.get_template(name)
