"""Lay plots out for a phone's screen, on which a shrunken plot could not be read."""

import dataclasses
import math
import re
import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, MaxNLocator

from mutant_experiments.reports import HeatMap, Matrix, Plot

# In inches. At 96 pixels each, that fills a screen of 390 pixels within the page's margins.
WIDTH = 3.7
FONT_SIZE = 9
# In inches, at that font size.
_LINE_HEIGHT, _CHARACTER_WIDTH = 0.15, 0.075
# In characters: a line of a row's label, a line across the picture, and the room for the columns.
_LABEL_WIDTH, _LINE_WIDTH, _COLUMNS_WIDTH = 18, 44, 28
# What fits into one picture.
_MAX_COLUMNS, _MAX_HEAT_MAP_COLUMNS = 7, 4


def split(plot: Plot) -> list[Plot]:
    """Return the narrow plots that together show a plot. One with many columns takes several."""
    plot = dataclasses.replace(plot, narrow=True)
    if not isinstance(plot, Matrix):
        return [plot]
    most = _MAX_HEAT_MAP_COLUMNS if isinstance(plot, HeatMap) else _MAX_COLUMNS
    parts: list[Plot] = []
    for columns in _parts(plot.columns, most):
        rows = [row for row in plot.rows if any((row, each) in plot.shares for each in columns)]
        if rows:
            parts.append(dataclasses.replace(plot, rows=rows, columns=columns))
    return parts


def rearrange(figure: Figure, axes: Axes, height: float) -> tuple[float, float]:
    """Wrap and move the labels of a drawn plot so that it fits `WIDTH`, and return its new size."""
    title = axes.get_title()
    for cells in axes.collections:
        if cells.colorbar:  # Each cell states its figure, so only the unit is needed.
            if (unit := cells.colorbar.ax.get_ylabel()) not in title.lower():
                title += f", in {unit}"
            cells.colorbar.remove()
    labels_height = _fit_column_labels(axes)
    if isinstance(axes.yaxis.get_major_locator(), FixedLocator):
        label = _wrap(axes.get_xlabel(), _LINE_WIDTH)
        height = _wrap_row_labels(axes) + 0.45 + _LINE_HEIGHT * _line_count(label)
        figure.supxlabel(label, fontsize="medium")
        axes.set_xlabel("")
    else:
        height = min(height, 2.8)
        axes.set_xlabel(_wrap(axes.get_xlabel(), _LINE_WIDTH - 8))
        axes.set_ylabel(_wrap(axes.get_ylabel(), _COLUMNS_WIDTH))
    if title:
        axes.set_title("")
        heading = figure.suptitle(_wrap(title, _LINE_WIDTH), fontsize="medium")
        height += _LINE_HEIGHT * _line_count(heading.get_text())
    return WIDTH, height + labels_height + _move_legend_above(figure, axes)


def _parts(names: Sequence[str], most: int) -> list[Sequence[str]]:
    """Cut names into as few runs of at most `most` as possible, of nearly equal lengths."""
    size = math.ceil(len(names) / math.ceil(len(names) / most))
    return [names[start : start + size] for start in range(0, len(names), size)]


def _wrap_row_labels(axes: Axes) -> float:
    """Wrap the names of the rows, and return the height that the rows then need."""
    labels = [_wrap(label.get_text(), _LABEL_WIDTH) for label in axes.get_yticklabels()]
    axes.set_yticks(axes.get_yticks(), labels)
    return len(labels) * (0.12 + _LINE_HEIGHT * max(map(_line_count, labels)))


def _fit_column_labels(axes: Axes) -> float:
    """Thin out a numeric x axis, or wrap or turn its names. Return the height that they need."""
    locator = axes.xaxis.get_major_locator()
    if isinstance(locator, MaxNLocator):
        locator.set_params(nbins=4)
    if not isinstance(locator, FixedLocator):
        return 0
    names = [label.get_text() for label in axes.get_xticklabels()]
    room = max(_COLUMNS_WIDTH // len(names), 1)
    if all(len(word.strip()) <= room for name in names for word in _words(name)):
        labels = [_wrap(name, room) for name in names]
        axes.set_xticks(axes.get_xticks(), labels, rotation=0, ha="center")
        return _LINE_HEIGHT * max(map(_line_count, labels))
    # A turned label has room for two lines.
    longest = max(map(len, names))
    width = max(_LABEL_WIDTH, math.ceil(longest / 2))
    labels = [
        f"{name[:width]}\n{name[width:]}".strip() if len(name) > width else name for name in names
    ]
    axes.set_xticks(axes.get_xticks(), labels, rotation=90, ha="center")
    return _CHARACTER_WIDTH * min(width, longest)


def _move_legend_above(figure: Figure, axes: Axes) -> float:
    """Move any legend from beside the plot to above it, and return the height that it takes."""
    if (legend := axes.get_legend()) is None:
        return 0
    names = [text.get_text() for text in legend.get_texts()]
    labels = [_wrap(name, _LINE_WIDTH - 8) for name in names]
    columns = max(_LINE_WIDTH // (max(map(len, names)) + 6), 1)
    handles = [handle for handle in legend.legend_handles if handle]
    legend.remove()
    figure.legend(
        handles, labels, loc="outside upper left", ncols=columns, frameon=False, columnspacing=1
    )
    return 0.1 + 1.3 * _LINE_HEIGHT * math.ceil(sum(map(_line_count, labels)) / columns)


def _words(text: str) -> list[str]:
    """Cut text after each space, and within a switch or a path after each = or /."""
    return re.findall(r"[^ =/]+[ =/]*|[ =/]+", text)


def _wrap(text: str, width: int) -> str:
    """Wrap text between its `_words`, and within one only if it is longer than a line."""
    lines = [""]
    for word in _words(text):
        if len((lines[-1] + word).rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return "\n".join(textwrap.fill(line, width) for line in lines if line)


def _line_count(text: str) -> int:
    return text.count("\n") + 1
