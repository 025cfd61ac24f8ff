"""Format numbers, estimates and rules as text for reports."""

from collections.abc import Mapping, Sequence

from mutant_env.protocol import GameRules, Playable
from mutant_env.switches import changed_switches, switches_text
from mutant_experiments.reports import Table
from mutant_experiments.stats.intervals import Estimate, Rate

# An interval is lopsided if its shorter half is less than this part of its longer one.
_MIN_SYMMETRY = 0.75
_MAX_RIVALS_NAMED = 4


def rules_text(rules: GameRules) -> str:
    """Write rules as the environment's id and the switches that differ from the defaults."""
    return f"{rules.environment} ({switches_text(changed_switches(rules))})"


def join_with_and(items: Sequence[str]) -> str:
    """Join one or more items as in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def winner_text(winner: str, figure: str, close: Sequence[str]) -> str:
    """Say who came first and with what figure, and name the agents that are too close to tell."""
    if not close:
        return f"{winner} won, with {figure}."
    rivals = join_with_and(close) if len(close) <= _MAX_RIVALS_NAMED else f"{len(close)} others"
    return f"{winner} came first, with {figure}, but these games cannot tell it from {rivals}."


def leader_text(estimates: Mapping[str, Estimate], figure: str) -> str:
    """Write `winner_text` for the highest estimate, or nothing if there are not two to compare.

    Args:
        estimates: Each agent's figure. One whose interval meets the leader's is too close to tell.
        figure: A format string that describes the leader's value.
    """
    if len(estimates) < 2:
        return ""
    leader, *others = sorted(estimates, key=lambda name: -estimates[name].value)
    close = [name for name in others if estimates[name].high >= estimates[leader].low]
    return winner_text(leader, figure.format(estimates[leader].value), close)


def rounded_percent(share: float) -> float:
    """Round a share to a tenth of a percent, so that mirrored shares stay mirrored.

    Floating-point error would break a tie either way, so it is removed first. Ties then go to the
    even digit: 50.55 and 49.45 give 50.6 and 49.4, and their distances from 50 give +0.6 and -0.6.
    """
    return round(round(1000 * share, 6), 0) / 10


def interval_text(estimate: Estimate, format_spec: str = "z.1%") -> str:
    """Write an estimate's interval, such as "48.2% to 51.8%"."""
    return f"{estimate.low:{format_spec}} to {estimate.high:{format_spec}}"


def reward_text(reward: Estimate) -> str:
    """Write a reward, or a difference of rewards, with its interval."""
    return f"{reward.value:z.3f} ({interval_text(reward, 'z.3f')})"


def percent_text(estimate: Estimate, sign: str = "") -> str:
    """Write an estimate in percent, as "61.7 ±0.7" or as "2.5 (1.1 to 5.7)".

    The margin is the longer half of the interval. Both ends are written instead where a margin
    would mislead: if the interval is lopsided, if a share's margin would reach past 0 or 100, or
    if a difference's margin would reach past 0 although its interval does not.

    Args:
        estimate: A share, or a difference of shares.
        sign: The sign option of a format spec. It is "+z" for a difference, and empty for a share.
    """
    value, margin = estimate.value, estimate.margin
    shorter = min(value - estimate.low, estimate.high - value)
    bounds = map(rounded_percent, (value, estimate.low, estimate.high))
    text, low, high = (f"{bound:{sign}.1f}" for bound in bounds)
    if sign:
        overreaches = estimate.sign != 0 and margin > abs(value)
    else:
        overreaches = not margin <= value <= 1 - margin
    if shorter < _MIN_SYMMETRY * margin or overreaches:
        return f"{text} ({low} to {high})"
    return f"{text} ±{max(100 * margin, 0.1):.1f}"  # ±0.0 would read as exact.


def signed_points_text(estimate: Estimate) -> str:
    """Write a difference of shares in percentage points, such as "+3.1 ±0.7"."""
    return percent_text(estimate, sign="+z")


def estimate_phrase(estimate: Estimate, unit: str = "%", sign: str = "") -> str:
    """Write an estimate for use in a sentence, such as "61.7% (give or take 0.7)"."""
    text, margin = percent_text(estimate, sign).split(" ", 1)
    if margin.startswith("±"):
        return f"{text.removeprefix('+')}{unit} (give or take {margin[1:]})"
    return f"{text.removeprefix('+')}{unit} {margin.replace('+', '')}"


def points_text(share: float) -> str:
    """Write a difference of shares as "1 point" or "2.5 points"."""
    number = f"{rounded_percent(share):.1f}".removesuffix(".0")
    return "1 point" if number == "1" else f"{number} points"


def capitalize_first(sentence: str) -> str:
    """Capitalize the first letter, and leave the others as they are."""
    return sentence[:1].upper() + sentence[1:]


def rate_text(rate: Rate | None) -> str:
    """Write a win rate in percent with its margin, or nothing for None."""
    return "" if rate is None else percent_text(rate.estimate)


def rate_cells(rate: Rate) -> list[str]:
    """Return a win rate's table cells: the rate, its interval and the number of games."""
    return [
        f"{rounded_percent(rate.win_rate):.1f}%",
        interval_text(rate.estimate),
        f"{rate.games:,}",
    ]


def rate_table(heading: str, rates: Mapping[str, Rate]) -> Table:
    """Build a table with a row for each win rate. `heading` titles the column of names."""
    rows = [[name, *rate_cells(rate)] for name, rate in rates.items()]
    return Table([heading, "Win rate", "95% interval", "Games"], rows)


def outcome_text(game: Playable) -> str:
    """Say in a sentence how a game has ended, or that it has not."""
    winners = game.winners
    if not game.over:
        return "The game is not over."
    if not winners:
        return "The game was cut off with no winner."
    if len(winners) == game.rules.players:
        return "The game is drawn."
    seats = join_with_and([str(seat) for seat in winners])
    return f"Seats {seats} win." if len(winners) > 1 else f"Seat {seats} wins."
