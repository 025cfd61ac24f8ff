"""What a result says, as plain data. `terminal` and `page` show it, and `plots` draws it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mutant_experiments.stats.intervals import Estimate


@dataclass(frozen=True)
class Table:
    """The first column names the row."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Plot:
    # The stem of its file.
    name: str
    # What the values are.
    measure: str
    # A value to mark, such as a fair share.
    neutral: float | None


@dataclass(frozen=True)
class Intervals(Plot):
    estimates: dict[str, Estimate]
    percent: bool = True


@dataclass(frozen=True)
class Matrix(Plot):
    rows: Sequence[str]
    columns: Sequence[str]
    shares: dict[tuple[str, str], float]


@dataclass(frozen=True)
class HeatMap(Matrix):
    """Its shares lie either side of zero, and are shown in points."""


@dataclass(frozen=True)
class Bars(Plot):
    # By group, and then by bar. Every group has the same bars. They are shown in points.
    groups: dict[str, dict[str, Estimate]]


@dataclass(frozen=True)
class Curves(Plot):
    # For each line: the steps, and the estimate there.
    lines: Mapping[str, Sequence[tuple[float, Estimate]]]


@dataclass(frozen=True)
class Section:
    heading: str
    table: Table | None = None
    plots: Sequence[Plot] = ()
    # What was found.
    findings: Sequence[str] = ()
    # How to read it. Only the page has room for this.
    method: str = ""
    # Such as a traceback. A page shows it after the findings, with its lines and indents.
    code: str = ""


@dataclass(frozen=True)
class Report:
    title: str
    # The evidence, in one line: games, rules and seed.
    subtitle: str
    sections: Sequence[Section]
