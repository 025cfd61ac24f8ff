"""How the games go: their length, and whatever else the game counts."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from mutant_env.arrays import Doubles, Records
from mutant_env.protocol import GameRules, Measure
from mutant_experiments.config.figures import (
    COMMON_MEASURES,
    Figure,
    Source,
    Unit,
    figures_of,
    shared_wins_are_draws,
    shared_wins_phrase,
)
from mutant_experiments.stats.intervals import ALPHA, Estimate, count_interval, share_interval

# Between players who never attack, most wins are from behind too. So reports give the changes of
# the lead instead, and these stay only in the files.
_HIDDEN_MEASURES = ("comebacks", "long_comebacks")
_LENGTH_QUANTILES = {"short": 0.1, "median": 0.5, "long": 0.9, "longest": 0.99}
_DERIVED_COLUMNS: dict[str, Callable[[Records], ArrayLike]] = {
    "games": lambda records: np.ones(len(records)),
    "unfinished": lambda records: records["winners"] == 0,
    "finished": lambda records: records["winners"] > 0,
    "shared": lambda records: np.bitwise_count(records["winners"]) > 1,
    # The rest are for traced games. In a share of turns each game weighs the same, or the few that
    # drag on would stand for all.
    "turns_without_choice": lambda records: 1 - records["turns_with_choice"] / records["turns"],
    "turns_without_card": lambda records: 1 - records["turns_with_card"] / records["turns"],
    "games_with_lead_change": lambda records: records["lead_changes"] > 0,
    "known_early": lambda records: records["known_in"] > 0,
}


def all_measures(rules: GameRules) -> tuple[Measure, ...]:
    """Return the measures of every game, followed by those of this one."""
    return COMMON_MEASURES + rules.measures


def measures_by_topic(rules: GameRules) -> dict[str, list[Measure]]:
    """Group the measures that reports show by their topic. The common topic comes last."""
    topics = dict.fromkeys(measure.topic for measure in rules.measures + COMMON_MEASURES)
    shown = []
    for measure in all_measures(rules):
        if measure.name == "shared_wins":
            if not shared_wins_are_draws(rules):
                shown.append(measure._replace(label=shared_wins_phrase(rules).capitalize()))
        elif measure.name not in _HIDDEN_MEASURES:
            shown.append(measure)
    return {topic: [measure for measure in shown if measure.topic == topic] for topic in topics}


def length_quantiles(outcomes: Records) -> dict[str, int]:
    """Return the rounds within which 10%, 50%, 90% and 99% of the games ended."""
    rounds = np.quantile(
        outcomes["rounds"], list(_LENGTH_QUANTILES.values()), method="inverted_cdf"
    )
    return dict(zip(_LENGTH_QUANTILES, map(int, rounds), strict=True))


def estimate_measures(rules: GameRules, outcomes: Records) -> dict[str, Estimate]:
    """Estimate each figure that comes from the games' tallies, by key."""
    figures = [figure for figure in figures_of(rules).values() if figure.source == Source.TALLY]
    return estimate_ratios(figures, outcomes)


def estimate_ratios(figures: Iterable[Figure], records: Records) -> dict[str, Estimate]:
    """Estimate figures that are ratios of two totals, with 95% intervals that have no correction.

    A share of something that never happened is left out.
    """
    estimates = {}
    for figure in figures:
        numerators, denominators = column(records, figure.total), column(records, figure.per)
        if denominators.any():
            is_share = figure.unit == Unit.SHARE
            estimates[figure.key] = ratio_estimate(numerators, denominators, is_share)
    return estimates


def column(records: Records, name: str) -> Doubles:
    """Return a number for each game: a field of the records, or one that follows from those."""
    values = _DERIVED_COLUMNS[name](records) if name in _DERIVED_COLUMNS else records[name]
    return np.asarray(values, np.float64)


def ratio_estimate(
    numerators: Doubles, denominators: Doubles, share: bool, alpha: float = ALPHA
) -> Estimate:
    """Estimate a ratio of two totals, such as walls felled per push.

    The game is the unit, since a game's pushes are not independent of each other. The variance is
    that of a ratio in a cluster sample, and the effective sample size is that of Kish (1965),
    "Survey Sampling".

    Args:
        numerators: Each game's count above the line.
        denominators: Each game's count below the line. Ones give a mean per game.
        share: Whether the ratio must lie between 0 and 1.
        alpha: The significance level.
    """
    value = float(numerators.sum() / denominators.sum())
    variance = float(((numerators - value * denominators) ** 2).sum() / denominators.sum() ** 2)
    # Games of unequal weight tell as much as this many equal ones.
    effective_games = float(denominators.sum() ** 2 / (denominators @ denominators))
    if not share:
        return count_interval(value, variance, effective_games, alpha)
    if variance * effective_games > value * (
        1 - value
    ):  # They tell less if the heavy ones differ most.
        effective_games = max(value * (1 - value) / variance, 1.0)
    return share_interval(value, variance, effective_games, alpha)


def mean_text(mean: Estimate, unit: str = "") -> str:
    """Write a mean count with its margin, for a sentence."""
    return f"{mean.value:.1f}{unit} (give or take {max(mean.margin, 0.1):.1f})"
