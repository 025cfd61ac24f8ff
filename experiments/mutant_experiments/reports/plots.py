"""Draw plots as SVG or PDF, leaving a notebook's own matplotlib settings and figures alone."""

import functools
import io
import itertools
import warnings

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from mutant_experiments.reports import (
    Bars,
    Curves,
    HeatMap,
    Histogram,
    Intervals,
    Matrix,
    Plot,
    Scatter,
    TableFigure,
    narrow_plots,
)
from mutant_experiments.reports.formatting import rounded_percent

# Okabe and Ito's colours, which people with any kind of colour blindness can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "osD^vP"
_MAX_LABEL_LENGTH = 60


def draw(plot: Plot) -> str:
    """Draw a plot, and return it as SVG text."""
    return export(plot, "svg").decode()


def export(plot: Plot, file_type: str) -> bytes:
    """Draw a plot, and return the content of its "svg" or "pdf" file."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        # Text stays text, which the viewer's fonts can show in any script, and "$" is no formula.
        matplotlib.rc("svg", fonttype="none", hashsalt="mutant-env")
        matplotlib.rc("pdf", fonttype=42)  # TrueType, since publishers refuse Type 3 fonts.
        matplotlib.rc("text", parse_math=False)
        matplotlib.rc("axes.spines", top=False, right=False)
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        if plot.narrow:
            matplotlib.rc("font", size=narrow_plots.FONT_SIZE)
        figure = Figure(layout="constrained")
        file = io.BytesIO()
        axes = figure.subplots()
        size = _draw(plot, axes)
        if plot.narrow:
            size = narrow_plots.rearrange(figure, axes, size[1])
        figure.set_size_inches(size)
        date_key = "Date" if file_type == "svg" else "CreationDate"
        figure.savefig(file, format=file_type, metadata={date_key: None, "Creator": None})
    return file.getvalue()


@functools.singledispatch
def _draw(plot: Plot, axes: Axes) -> tuple[float, float]:
    """Draw a plot on the axes, and return the size that the figure needs, in inches."""
    raise TypeError(f"cannot draw {type(plot).__name__}")


@_draw.register
def _draw_intervals(plot: Intervals, axes: Axes) -> tuple[float, float]:
    values, lows, highs = np.array([(e.value, e.low, e.high) for e in plot.estimates.values()]).T
    rows = np.arange(len(values))
    errors = values - lows, highs - values
    axes.errorbar(values, rows, xerr=errors, fmt="o", color=_COLOURS[0], capsize=4, markersize=5)
    axes.set_yticks(rows, [_label(name) for name in plot.estimates])
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=f"{plot.measure}, with 95% interval")
    axes.grid(color="0.9")
    if plot.percent:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    if plot.neutral is not None:
        axes.axvline(plot.neutral, color="0.4", linestyle="--", linewidth=1)
    return 7.5, 0.8 + 0.32 * len(rows)


@_draw.register
def _draw_matrix(plot: Matrix, axes: Axes) -> tuple[float, float]:
    norm = TwoSlopeNorm(plot.neutral or 0.5, 0, 1)
    return _draw_cells(plot, axes, norm, ".0f", "percent")


@_draw.register
def _draw_heat_map(plot: HeatMap, axes: Axes) -> tuple[float, float]:
    signed = min(plot.shares.values(), default=0) < 0
    norm = TwoSlopeNorm(0, -plot.colour_limit, plot.colour_limit)
    width, height = _draw_cells(plot, axes, norm, "+z.1f" if signed else ".1f", "")
    ticks = [-plot.colour_limit, 0, plot.colour_limit]
    is_exceeded = any(abs(share) > plot.colour_limit for share in plot.shares.values())
    colour_bar = axes.figure.colorbar(
        axes.collections[0],
        ax=axes,
        ticks=ticks,
        aspect=12,
        label="points",
        extend="both" if is_exceeded else "neither",
    )
    colour_bar.set_ticklabels([f"{100 * tick:+.0f}" if tick else "fair" for tick in ticks])
    return width + 1, max(height, 2.2)


@_draw.register
def _draw_histogram(plot: Histogram, axes: Axes) -> tuple[float, float]:
    axes.bar(list(plot.shares), list(plot.shares.values()), 0.9, color=_COLOURS[0])
    axes.set(xlabel=plot.measure, ylabel="Games", axisbelow=True)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", color="0.9")
    return 7.5, 2.8


@_draw.register
def _draw_scatter(plot: Scatter, axes: Axes) -> tuple[float, float]:
    for name, (x, share) in plot.points.items():
        xy = (x, 100 * share)
        if name in plot.marked:
            axes.plot(*xy, marker=_MARKERS[2], color=_COLOURS[1])
        else:
            axes.plot(*xy, marker=_MARKERS[0], color=_COLOURS[0])
        axes.annotate(_label(name), xy, xytext=(5, 3), textcoords="offset points")
    if plot.neutral is not None:
        axes.axhline(100 * plot.neutral, color="0.4", linestyle="--", linewidth=1)
    axes.set(xlabel=plot.x_label, ylabel=plot.measure)
    axes.set_ylim(bottom=0)
    axes.grid(color="0.9")
    return 7.5, 4


@_draw.register
def _draw_bars(plot: Bars, axes: Axes) -> tuple[float, float]:
    names = list(next(iter(plot.groups.values())))
    width = 0.8 / len(names)
    positions = np.arange(len(plot.groups))
    # Seats have an order, so they go from dark to light.
    colours = matplotlib.colormaps["viridis"](np.linspace(0.2, 0.9, len(names)))
    for number, name in enumerate(names):
        estimates = [group[name] for group in plot.groups.values()]
        values, lows, highs = 100 * np.array([(e.value, e.low, e.high) for e in estimates]).T
        centres = positions + (number + 0.5) * width - 0.4
        errors = (values - lows, highs - values)
        axes.bar(centres, values, 0.9 * width, yerr=errors, color=colours[number], label=name)
    axes.axhline(0, color="0.2", linewidth=1)
    rotation = 20 if len(positions) > 5 else 0
    axes.set_xticks(positions, [_label(name) for name in plot.groups], rotation=rotation)
    axes.set(ylabel=plot.measure, axisbelow=True)
    axes.grid(axis="y", color="0.9")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return 7.5, max(3.4, 0.27 * len(names))


@_draw.register
def _draw_table(plot: TableFigure, axes: Axes) -> tuple[float, float]:
    lines = [[_label(cell) for cell in row] for row in (plot.table.columns, *plot.table.rows)]
    # Across, the unit is a character. Down, it is a line.
    right_edges = np.cumsum([max(map(len, column)) + 3 for column in zip(*lines, strict=True)])
    for number, (name, *figures) in enumerate(lines):
        axes.text(0, number, name, va="center")
        for edge, figure in zip(right_edges[1:], figures, strict=True):
            axes.text(edge, number, figure, ha="right", va="center")
    for y, width in ((-0.5, 1.2), (0.5, 0.6), (len(lines) - 0.5, 1.2)):
        axes.axhline(y, color="black", linewidth=width)
    axes.set(xlim=(0, right_edges[-1]), ylim=(len(lines) - 0.4, -0.6))
    axes.set_axis_off()
    return 0.085 * right_edges[-1], 0.28 * len(lines) + 0.15


def _draw_cells(
    plot: Matrix, axes: Axes, norm: TwoSlopeNorm, format_spec: str, unit: str
) -> tuple[float, float]:
    shares = np.array([[plot.shares.get((r, c), np.nan) for c in plot.columns] for r in plot.rows])
    colours = matplotlib.colormaps["RdBu"].with_extremes(bad="white")
    axes.pcolormesh(shares, cmap=colours, norm=norm, edgecolors="white", linewidth=2)
    for row, column in np.argwhere(~np.isnan(shares)).tolist():
        share = shares[row, column]
        text_colour = "white" if abs(norm(share) - 0.5) > 0.3 else "black"
        # Whole percents must not be rounded twice.
        percent = rounded_percent(share) if format_spec.endswith(".1f") else 100 * share
        text = f"{percent:{format_spec}}"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=text_colour)
    x_labels = [_label(name) for name in plot.columns]
    y_labels = [_label(name) for name in plot.rows]
    axes.set_xticks(np.arange(len(x_labels)) + 0.5, x_labels, rotation=35, ha="right")
    axes.set_yticks(np.arange(len(y_labels)) + 0.5, y_labels)
    axes.set_title(f"{plot.measure}, in {unit}" if unit else plot.measure, fontsize="medium")
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.set_frame_on(False)
    margin = 0.09 * max(map(len, x_labels + y_labels))
    return max(0.6 * len(x_labels), 4) + margin + 0.5, 0.4 * len(y_labels) + 0.6 * margin + 0.7


@_draw.register
def _draw_curves(plot: Curves, axes: Axes) -> tuple[float, float]:
    styles = zip(itertools.cycle(_COLOURS), itertools.cycle(_MARKERS))
    handles = []
    for (name, points), (colour, marker) in zip(plot.lines.items(), styles, strict=False):
        steps, values, lows, highs = np.array([(s, e.value, e.low, e.high) for s, e in points]).T
        line_style = "--" if name in plot.dashed else "-"
        handles += axes.plot(steps, values, line_style, color=colour, marker=marker, markersize=4)
        axes.fill_between(steps, lows, highs, color=colour, alpha=0.18, linewidth=0)
    if plot.neutral is not None:
        axes.axhline(plot.neutral, color="0.4", linestyle="--", linewidth=1)
    axes.set(xlabel=plot.x_label, ylabel=plot.measure)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(EngFormatter())
    if plot.percent:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    else:
        _use_log_scale(
            axes, [estimate.value for line in plot.lines.values() for _, estimate in line]
        )
    axes.grid(color="0.9")
    labels = [_label(name) for name in plot.lines]
    axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return 6.5 + 0.08 * max(map(len, labels)), max(3.8, 0.25 * len(labels))


def _use_log_scale(axes: Axes, values: list[float]) -> None:
    """Make the y axis logarithmic if all values are positive. A band may run off the plot."""
    if min(values) > 0:
        axes.set(yscale="log", ylim=(min(values) / 2, max(values) * 2))
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(NullFormatter())


def _label(name: str) -> str:
    """Make a name fit to be a label.

    XML forbids control codes, so they become spaces. A long name loses its middle, because paths
    differ at their ends.
    """
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    if len(name) <= _MAX_LABEL_LENGTH:
        return name
    return f"{name[: _MAX_LABEL_LENGTH // 3]}…{name[-2 * _MAX_LABEL_LENGTH // 3 :]}"
