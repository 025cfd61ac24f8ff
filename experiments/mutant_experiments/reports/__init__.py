"""What a result says, as plain data. `terminal` and `page` show it, and `plots` draws it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mutant_experiments.stats.intervals import Estimate


@dataclass(frozen=True)
class Table:
    """The first column names the row."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    # Whether its last column holds sentences, which may wrap.
    prose: bool = False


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

    # The share that gets the deepest colour. Maps that are read together have the same.
    colour_limit: float = 0.1


@dataclass(frozen=True)
class Bars(Plot):
    # By group, and then by bar. Every group has the same bars. They are shown in points.
    groups: dict[str, dict[str, Estimate]]


@dataclass(frozen=True)
class Curves(Plot):
    # For each line: the steps, and the estimate there.
    lines: Mapping[str, Sequence[tuple[float, Estimate]]]
    along: str = "Training steps"


@dataclass(frozen=True)
class Histogram(Plot):
    # The share of each whole number. The largest stands for all from there up.
    shares: dict[int, float]


@dataclass(frozen=True)
class Scatter(Plot):
    """Each named point has a plain value across, and a share upward, which is shown in points."""

    across: str
    points: dict[str, tuple[float, float]]
    # The points to pick out.
    marked: Sequence[str] = ()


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
    # Whether the findings stand above the table.
    findings_first: bool = False


@dataclass(frozen=True)
class Report:
    title: str
    # The evidence, in one line: games, rules and seed.
    subtitle: str
    sections: Sequence[Section]
