"""A report as plain data. `terminal` and `page` render it, and `plots` draws its plots."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mutant_experiments.stats.intervals import Estimate


@dataclass(frozen=True)
class Table:
    """A table of text, whose first column names the row.

    Attributes:
        columns: The headings.
        rows: The cells of each row.
        prose: Whether the last column holds sentences, which may wrap.
    """

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    prose: bool = False


@dataclass(frozen=True)
class Plot:
    """The base class of the plots.

    Attributes:
        name: The stem of its file.
        measure: What the values are, for an axis label or the title.
        neutral: A reference value to mark, such as a fair share.
        narrow: Whether it is drawn for a phone's screen. The page sets this.
    """

    name: str
    measure: str
    neutral: float | None
    narrow: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class Intervals(Plot):
    """A forest plot: one row for each named estimate, with its 95% interval."""

    estimates: dict[str, Estimate]
    percent: bool = True


@dataclass(frozen=True)
class Matrix(Plot):
    """A grid of shares by (row, column), shown in percent and coloured around `neutral`."""

    rows: Sequence[str]
    columns: Sequence[str]
    shares: dict[tuple[str, str], float]


@dataclass(frozen=True)
class HeatMap(Matrix):
    """A matrix of differences either side of zero, shown in percentage points."""

    # The deepest colour begins at this share. Maps that are read together have the same.
    colour_limit: float = 0.1


@dataclass(frozen=True)
class Bars(Plot):
    """A grouped bar chart with error bars, in percentage points."""

    # By group, and then by bar. Every group has the same bars.
    groups: dict[str, dict[str, Estimate]]


@dataclass(frozen=True)
class Curves(Plot):
    """Learning curves with confidence bands."""

    # Each line's (x, estimate) points, by its label.
    lines: Mapping[str, Sequence[tuple[float, Estimate]]]
    x_label: str = "Training steps"
    # False for a measure such as exploitability, which is no share and spans orders of magnitude.
    percent: bool = True
    # The labels of the lines to draw dashed, such as those of baselines.
    dashed: Sequence[str] = ()


@dataclass(frozen=True)
class Histogram(Plot):
    """The distribution of a count over games."""

    # The share of each whole number. The largest stands for all from there up.
    shares: dict[int, float]


@dataclass(frozen=True)
class Scatter(Plot):
    """A scatter plot of named (x, share) points. The share is shown in percentage points."""

    x_label: str
    points: dict[str, tuple[float, float]]
    # The names of the points to highlight.
    marked: Sequence[str] = ()


@dataclass(frozen=True)
class TableFigure(Plot):
    """A table drawn as a figure, to be included in a paper."""

    table: Table


@dataclass(frozen=True)
class Section:
    """One section of a report.

    Attributes:
        heading: Its title.
        table: Its figures.
        plots: Its plots, which only the HTML page shows.
        findings: What was found, a paragraph each.
        method: How to read the section, which only the HTML page shows.
        code: Preformatted text, such as a traceback, which the page shows after the findings.
        findings_first: Whether the findings stand above the table.
        links: By their text, paths from the page to other pages. Only the HTML page shows them.
    """

    heading: str
    table: Table | None = None
    plots: Sequence[Plot] = ()
    findings: Sequence[str] = ()
    method: str = ""
    code: str = ""
    findings_first: bool = False
    links: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Report:
    """What a result has to say, independent of where it is shown."""

    title: str
    # The evidence, in one line: games, rules and seed.
    subtitle: str
    sections: Sequence[Section]
    # The answer in a sentence or two, where the first section is a table.
    headline: str = ""
    # What each agent's name stands for, so that a user's agent is not explained as a baseline.
    sources: Mapping[str, str] = field(default_factory=dict)
