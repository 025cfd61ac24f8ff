"""Numbers as reports write them."""

from collections.abc import Mapping, Sequence

from mutant_env.games import changes, switches_text
from mutant_env.protocol import GameRules
from mutant_experiments.reports import Table
from mutant_experiments.stats.intervals import Estimate, Rate


def rules_text(rules: GameRules) -> str:
    return f"{rules.environment} ({switches_text(changes(rules))})"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def span(estimate: Estimate, form: str = "z.1%") -> str:
    return f"{estimate.low:{form}} to {estimate.high:{form}}"


def percent(estimate: Estimate, sign: str = "") -> str:
    """With the longer half of the interval."""
    return f"{100 * estimate.value:{sign}.1f} ±{100 * estimate.margin:.1f}"


def with_margin(rate: Rate | None) -> str:
    return "" if rate is None else percent(rate.estimate)


def rate_cells(rate: Rate) -> list[str]:
    return [f"{rate.win_rate:.1%}", span(rate.estimate), f"{rate.games:,}"]


def rate_table(heading: str, rates: Mapping[str, Rate]) -> Table:
    rows = [[name, *rate_cells(rate)] for name, rate in rates.items()]
    return Table([heading, "Win rate", "95% interval", "Games"], rows)
