"""Writing a figure's values as text, in its unit."""

from mutant_experiments.config.figures import Figure, Unit
from mutant_experiments.reports.formatting import percent_text, rounded_percent
from mutant_experiments.stats.intervals import Estimate


def value_text(figure: Figure, value: float) -> str:
    """Write a value for a sentence, such as "4.2", "0.31", "55.0%" or "3.1 points"."""
    if figure.unit == Unit.COUNT:
        return f"{value:.{_decimals(value)}f}"
    unit = "%" if figure.unit == Unit.SHARE else " points"
    return f"{rounded_percent(value):z.1f}{unit}"


def estimate_text(figure: Figure, estimate: Estimate, signed: bool = False) -> str:
    """Write an estimate with its margin for a table. `signed` is for a change of the figure."""
    sign = "+z" if signed or figure.unit == Unit.POINTS else ""
    if figure.unit == Unit.COUNT:
        return count_text(estimate, sign)
    value, margin_text = percent_text(estimate, sign).split(" ", 1)
    return f"{value} {margin_text} points" if sign else f"{value}% {margin_text}"


def count_text(count: Estimate, sign: str = "") -> str:
    """Write a mean count with its margin. `sign` is the sign option of a format spec."""
    decimals = _decimals(count.value)
    margin = max(count.margin, 10**-decimals) if count.margin else 0  # ±0.0 would read as exact.
    return f"{count.value:{sign}.{decimals}f} ±{margin:.{decimals}f}"


def _decimals(count: float) -> int:
    return 2 if abs(count) < 2 else 1
