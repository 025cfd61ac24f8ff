"""Intervals and a test for a handful of games, such as those that people played in an evening.

The moves of one game are not independent, so the game is the unit. A figure is a ratio of two
totals, such as pushes over chances to push. benchmarks/people_coverage.py measures both the
intervals' coverage and the test's false alarms.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

from mutant_env.arrays import Doubles
from mutant_experiments.stats.intervals import ALPHA, Estimate

# A few games can agree by luck. So a share's variance is raised as if one more game had differed
# from the rest by this much.
_UNSEEN_DEVIATION = 0.3
_PERMUTATIONS = 4000


def win_interval(share: float, games: float) -> Estimate:
    """Compute the exact interval of Clopper and Pearson (1934) for a share of so many games."""
    wins, losses = share * games, (1 - share) * games
    low = float(betaincinv(wins, losses + 1, ALPHA / 2)) if wins > 0 else 0.0
    high = float(betaincinv(wins + 1, losses, 1 - ALPHA / 2)) if losses > 0 else 1.0
    return Estimate(share, low, high)


def habit_interval(uses: Doubles, chances: Doubles) -> Estimate:
    """Estimate the share of chances that are taken, from each game's counts.

    This is the exact interval for as many independent chances as would be as precise, less for
    the few degrees of freedom: Korn and Graubard (1998), "Confidence Intervals for Proportions
    with Small Expected Number of Positive Counts Estimated from Survey Data". It is never wider
    than if each game were a single chance. One game cannot show how games vary, and gives 0 to 1.

    Args:
        uses: How often each game took the chance.
        chances: How many chances each game had. At least one must have had some.
    """
    uses, chances = uses[chances > 0], chances[chances > 0]
    games, total = len(chances), float(chances.sum())
    share = float(uses.sum() / total)
    if games == 1:
        return Estimate(share, 0.0, 1.0)
    # Games of unequal weight tell as much as this many equal ones.
    equal_games = total**2 / float(chances @ chances)
    variance = float(((uses - share * chances) ** 2).sum()) / total**2 * games / (games - 1)
    variance += (_UNSEEN_DEVIATION / equal_games) ** 2
    smoothed = (share * games + 0.5) / (games + 1)
    independent = min(smoothed * (1 - smoothed) / variance, total)
    independent *= float(ndtri(1 - ALPHA / 2) / stdtrit(games - 1, 1 - ALPHA / 2)) ** 2
    return win_interval(share, max(independent, equal_games))


def length_interval(totals: Doubles, games: Doubles, min_spread: float, longest: float) -> Estimate:
    """Estimate a mean length by Student's t on a logarithmic scale, since lengths are skewed.

    Args:
        totals: For each deal, the sum of its games' lengths, each of which is at least 1.
        games: How many games were played from each deal.
        min_spread: The least standard deviation to assume, as a part of the mean. A few games can
            be alike by luck, so pass that of many similar games.
        longest: The longest that a game can be. One deal gives the interval from 1 to this.
    """
    mean, deals = float(totals.sum() / games.sum()), len(games)
    if deals == 1:
        return Estimate(mean, 1.0, longest)
    spread = max(float((totals / games).std(ddof=1)) / mean, min_spread)
    error = spread * math.sqrt(games @ games) / float(games.sum())
    factor = math.exp(float(stdtrit(deals - 1, 1 - ALPHA / 2)) * error)
    return Estimate(mean, max(mean / factor, 1.0), min(mean * factor, longest))


class MatchedResult(NamedTuple):
    """What `matched_test` found for one figure.

    Attributes:
        p_value: How often chance alone makes any of the tested figures as extreme as this one.
        chance_low: The 2.5% quantile of the figure, if the real games were like their matches.
        chance_high: The 97.5% quantile.
    """

    p_value: float
    chance_low: float
    chance_high: float


class MatchedCounts(NamedTuple):
    """One figure's counts. For each unit that has any, entry 0 is real, and the rest match it."""

    numerators: dict[int, Doubles]
    denominators: dict[int, Doubles]


def matched_test(figures: Sequence[MatchedCounts], seed: int) -> list[MatchedResult]:
    """Test for each figure whether real games differ from the simulated ones that match them.

    If they do not, it is arbitrary which game of each matched set is called the real one. So this
    permutation test picks one of each at random, many times. It is valid for any number of games.
    The p-values hold for all figures together, by the smallest-p method of Westfall and Young
    (1993), "Resampling-Based Multiple Testing".

    Args:
        figures: The counts of each figure, by independent unit, such as a deal. A unit has equally
            many entries in all figures, and each figure has a real denominator above 0.
        seed: Seeds the permutations.
    """
    if not figures:
        return []
    rng = np.random.default_rng(seed)
    sizes = {unit: len(each) for figure in figures for unit, each in figure.numerators.items()}
    picks = {unit: rng.integers(size, size=_PERMUTATIONS) for unit, size in sizes.items()}
    for pick in picks.values():
        pick[0] = 0  # The first permutation is the games as they were.
    rarities, ranges = [], []
    for figure in figures:
        above, below = (
            np.sum([counts[picks[unit]] for unit, counts in by_unit.items()], axis=0)
            for by_unit in figure
        )
        rarities.append(_rarity(above, below))
        ranges.append(np.quantile(above[below > 0] / below[below > 0], [ALPHA / 2, 1 - ALPHA / 2]))
    rarest = np.min(rarities, axis=0)
    return [
        MatchedResult(float(np.mean(rarest <= rarity[0])), float(low), float(high))
        for rarity, (low, high) in zip(rarities, ranges, strict=True)
    ]


def _rarity(numerators: Doubles, denominators: Doubles) -> Doubles:
    """For each permutation, count those whose ratio lies as far out on its side, or further."""
    ratio = numerators.sum() / denominators.sum()
    # Scaled, so that a ratio of two or three chances is not the most extreme.
    scores = (numerators - ratio * denominators) / np.sqrt(np.maximum(denominators, 1))
    ordered = np.sort(scores)
    at_most = np.searchsorted(ordered, scores, "right")
    at_least = len(scores) - np.searchsorted(ordered, scores, "left")
    # Each figure has a most extreme permutation. A fraction breaks those ties by distance.
    distance = np.abs(scores) / (scores.std() or 1.0)
    return np.asarray(np.minimum(at_most, at_least) + 0.5 / (1 + distance))
