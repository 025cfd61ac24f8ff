"""How the games go: their length, and whatever else the game counts."""

import numpy as np

from mutant_env.arrays import Doubles, Records
from mutant_env.protocol import GameRules, Measure
from mutant_experiments.stats.intervals import ALPHA, Estimate, count_interval, share_interval

COMMON_MEASURES = (
    Measure("rounds", "Rounds a game", "rounds"),
    Measure("unfinished", "Unfinished games", "unfinished", share=True),
    Measure("shared_wins", "Shared wins", "shared", "finished", share=True),
)
# Between players who never attack, most wins are from behind too. So reports give the changes of
# the lead instead, and these stay only in the files.
_HIDDEN_MEASURES = ("comebacks", "long_comebacks")
_LENGTH_QUANTILES = {"short": 0.1, "median": 0.5, "long": 0.9, "longest": 0.99}


def all_measures(rules: GameRules) -> tuple[Measure, ...]:
    """Return the measures of every game, followed by those of this one."""
    return COMMON_MEASURES + rules.measures


def measures_by_topic(rules: GameRules) -> dict[str, list[Measure]]:
    """Group the measures that reports show by their topic. The common topic comes last."""
    topics = dict.fromkeys(measure.topic for measure in rules.measures + COMMON_MEASURES)
    shown = [measure for measure in all_measures(rules) if measure.name not in _HIDDEN_MEASURES]
    return {topic: [measure for measure in shown if measure.topic == topic] for topic in topics}


def length_quantiles(outcomes: Records) -> dict[str, int]:
    """Return the rounds within which 10%, 50%, 90% and 99% of the games ended."""
    rounds = np.quantile(
        outcomes["rounds"], list(_LENGTH_QUANTILES.values()), method="inverted_cdf"
    )
    return dict(zip(_LENGTH_QUANTILES, map(int, rounds), strict=True))


def estimate_measures(rules: GameRules, outcomes: Records) -> dict[str, Estimate]:
    """Estimate each measure, by name, with a 95% interval that has no correction.

    A share of something that never happened is left out.
    """
    estimates = {}
    for measure in all_measures(rules):
        numerators, denominators = _column(outcomes, measure.total), _column(outcomes, measure.per)
        if denominators.any():
            estimates[measure.name] = ratio_estimate(numerators, denominators, measure.share)
    return estimates


def _column(outcomes: Records, name: str) -> Doubles:
    """Return a count for each game: a field of the outcomes, or a flag for how the game ended."""
    winner_counts = np.bitwise_count(outcomes["winners"])
    flags = {
        "games": winner_counts >= 0,
        "unfinished": winner_counts == 0,
        "finished": winner_counts > 0,
        "shared": winner_counts > 1,
    }
    return np.asarray(flags[name] if name in flags else outcomes[name], np.float64)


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
