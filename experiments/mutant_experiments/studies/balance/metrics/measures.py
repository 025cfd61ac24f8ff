"""How the games go: their length, and whatever else the game counts."""

import numpy as np

from mutant_env.arrays import Doubles, Records
from mutant_env.protocol import GameRules, Measure
from mutant_experiments.stats.intervals import ERROR, Estimate, count_interval, share_interval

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
    return COMMON_MEASURES + rules.measures


def measures_by_topic(rules: GameRules) -> dict[str, list[Measure]]:
    """Those that reports show. The common topic comes last."""
    topics = dict.fromkeys(each.topic for each in rules.measures + COMMON_MEASURES)
    shown = [each for each in all_measures(rules) if each.name not in _HIDDEN_MEASURES]
    return {topic: [each for each in shown if each.topic == topic] for topic in topics}


def length_quantiles(outcomes: Records) -> dict[str, int]:
    """The rounds within which 10%, 50%, 90% and 99% of the games ended."""
    rounds = np.quantile(
        outcomes["rounds"], list(_LENGTH_QUANTILES.values()), method="inverted_cdf"
    )
    return dict(zip(_LENGTH_QUANTILES, map(int, rounds), strict=True))


def measure(rules: GameRules, outcomes: Records) -> dict[str, Estimate]:
    """By name, with plain 95% intervals. A share of something that never happened is left out."""
    found = {}
    for each in all_measures(rules):
        count, per = _column(outcomes, each.total), _column(outcomes, each.per)
        if per.any():
            found[each.name] = ratio_estimate(count, per, each.share)
    return found


def _column(outcomes: Records, name: str) -> Doubles:
    sides = np.bitwise_count(outcomes["winners"])
    flags = {
        "games": sides >= 0,
        "unfinished": sides == 0,
        "finished": sides > 0,
        "shared": sides > 1,
    }
    return np.asarray(flags[name] if name in flags else outcomes[name], np.float64)


def ratio_estimate(count: Doubles, per: Doubles, share: bool, error: float = ERROR) -> Estimate:
    """The game is the unit: a game's pushes are not independent of each other."""
    value = float(count.sum() / per.sum())
    variance = float(((count - value * per) ** 2).sum() / per.sum() ** 2)
    # Games of unequal weight tell as much as this many equal ones (Kish).
    games = float(per.sum() ** 2 / (per @ per))
    if not share:
        return count_interval(value, variance, games, error)
    if variance * games > value * (1 - value):  # They tell less if the heavy ones differ most.
        games = max(value * (1 - value) / variance, 1.0)
    return share_interval(value, variance, games, error)


def mean_text(mean: Estimate, unit: str = "") -> str:
    """Write a mean count with its margin, for a sentence."""
    return f"{mean.value:.1f}{unit} (give or take {max(mean.margin, 0.1):.1f})"
