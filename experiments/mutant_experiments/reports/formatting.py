"""Numbers as reports write them."""

from collections.abc import Mapping, Sequence

from mutant_env.protocol import GameRules
from mutant_env.switches import changed_switches, switches_text
from mutant_experiments.reports import Table
from mutant_experiments.stats.intervals import Estimate, Rate

# An interval is lopsided if its shorter half is less than this part of its longer one.
_EVEN = 0.75


def rules_text(rules: GameRules) -> str:
    return f"{rules.environment} ({switches_text(changed_switches(rules))})"


def join_with_and(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def interval_text(estimate: Estimate, form: str = "z.1%") -> str:
    return f"{estimate.low:{form}} to {estimate.high:{form}}"


def reward_text(reward: Estimate) -> str:
    """Write a reward, or a difference of rewards, with its interval."""
    return f"{reward.value:z.3f} ({interval_text(reward, 'z.3f')})"


def percent_text(estimate: Estimate, sign: str = "") -> str:
    """With the longer half of the interval, or with both ends if that would mislead.

    A figure without a sign is a share, and its margin must not reach past 0 or 100.
    """
    value, margin = estimate.value, estimate.margin
    shorter = min(value - estimate.low, estimate.high - value)
    shown, low, high = (f"{100 * each:{sign}.1f}" for each in (value, estimate.low, estimate.high))
    if shorter < _EVEN * margin or not (sign or margin <= value <= 1 - margin):
        return f"{shown} ({low} to {high})"
    return f"{shown} ±{max(100 * margin, 0.1):.1f}"  # ±0.0 would read as exact.


def signed_points_text(estimate: Estimate) -> str:
    return percent_text(estimate, sign="+z")


def estimate_phrase(estimate: Estimate, unit: str = "%", sign: str = "") -> str:
    """The figure and the margin of `percent_text`, for a sentence."""
    shown, margin = percent_text(estimate, sign).split(" ", 1)
    if margin.startswith("±"):
        return f"{shown.removeprefix('+')}{unit} (give or take {margin[1:]})"
    return f"{shown.removeprefix('+')}{unit} {margin.replace('+', '')}"


def points_text(share: float) -> str:
    shown = f"{100 * share:.1f}".removesuffix(".0")
    return f"{shown} point{'s' * (shown != '1')}"


def capitalize_first(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def rate_text(rate: Rate | None) -> str:
    return "" if rate is None else percent_text(rate.estimate)


def rate_cells(rate: Rate) -> list[str]:
    return [f"{rate.win_rate:.1%}", interval_text(rate.estimate), f"{rate.games:,}"]


def rate_table(heading: str, rates: Mapping[str, Rate]) -> Table:
    rows = [[name, *rate_cells(rate)] for name, rate in rates.items()]
    return Table([heading, "Win rate", "95% interval", "Games"], rows)
