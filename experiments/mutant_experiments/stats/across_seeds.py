"""Statistics over training seeds. The seed is the unit: each run gives one score.

Experiments have few seeds, and a bootstrap's intervals are then too narrow. These two methods keep
their 95% from about five seeds up.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import ndtri, stdtrit

from mutant_experiments.stats.intervals import Estimate


def interquartile_mean(scores: ArrayLike, games: int) -> Estimate:
    """The mean without the best and the worst quarter, with Tukey and McLaughlin's interval.

    Each score is a win rate over `games`. Scores that agree are known only to within one game.
    """
    ranked = np.sort(scores)
    cut = len(ranked) // 4
    middle = ranked[cut : len(ranked) - cut]
    mean, kept = float(middle.mean()), len(middle)
    if kept == 1:  # One seed says nothing of the spread.
        return Estimate(mean, 0.0, 1.0)
    squares = float(ranked.clip(middle[0], middle[-1]).var()) * len(ranked)
    variance = math.hypot(squares / kept / (kept - 1), 1 / games**2)
    half = float(stdtrit(kept - 1, 0.975)) * math.sqrt(variance)
    return Estimate(mean, max(mean - half, 0.0), min(mean + half, 1.0))


def probability_of_improvement(scores: ArrayLike, others: ArrayLike) -> Estimate:
    """The chance that a run of one kind scores above a run of the other; a tie counts half.

    The interval is Newcombe's for the Mann-Whitney statistic, which stays wide after a clean sweep.
    """
    signs = np.sign(np.subtract.outer(scores, others))
    chance, weight = float(signs.mean() + 1) / 2, sum(signs.shape) / 2 - 1

    def excess(true: float) -> float:
        spread = 1 + weight * ((1 - true) / (2 - true) + true / (1 + true))
        return float(
            abs(true - chance) - ndtri(0.975) * math.sqrt(true * (1 - true) * spread / signs.size)
        )

    inside = min(max(chance, 1e-9), 1 - 1e-9)
    low = brentq(excess, 0, inside) if chance > 0 else 0.0
    high = brentq(excess, inside, 1) if chance < 1 else 1.0
    return Estimate(chance, float(low), float(high))
