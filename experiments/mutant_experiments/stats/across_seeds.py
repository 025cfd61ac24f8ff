"""Statistics over training seeds. The seed is the unit: each run gives one score.

Both are recommended by Agarwal et al. (2021), "Deep Reinforcement Learning at the Edge of the
Statistical Precipice". Their intervals come from a bootstrap, which is too narrow with few seeds.
The intervals here keep their 95% from about five seeds up.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import ndtri, stdtrit

from mutant_experiments.stats.intervals import Estimate


def interquartile_mean(scores: ArrayLike, games: int) -> Estimate:
    """Estimate the mean without the best and the worst quarter of the scores.

    The interval is that of Tukey and McLaughlin (1963), "Less Vulnerable Confidence and
    Significance Procedures for Location Based on a Single Sample: Trimming/Winsorization 1".

    Args:
        scores: One win rate for each seed.
        games: The games behind each score. Scores that agree are known only to within one game.
    """
    ranked = np.sort(scores)
    trimmed = len(ranked) // 4
    middle = ranked[trimmed : len(ranked) - trimmed]
    mean, kept = float(middle.mean()), len(middle)
    if kept == 1:  # One seed says nothing of the spread.
        return Estimate(mean, 0.0, 1.0)
    winsorized_squares = float(ranked.clip(middle[0], middle[-1]).var()) * len(ranked)
    variance = math.hypot(winsorized_squares / kept / (kept - 1), 1 / games**2)
    half_width = float(stdtrit(kept - 1, 0.975)) * math.sqrt(variance)
    return Estimate(mean, max(mean - half_width, 0.0), min(mean + half_width, 1.0))


def probability_of_improvement(scores: ArrayLike, others: ArrayLike) -> Estimate:
    """Estimate the probability that a run of `scores` beats a run of `others`. A tie counts half.

    The interval stays wide even if every pair agrees. It is that of Newcombe (2006), "Confidence
    Intervals for an Effect Size Measure Based on the Mann-Whitney Statistic".
    """
    signs = np.sign(np.subtract.outer(scores, others))
    probability = float(signs.mean() + 1) / 2
    weight = sum(signs.shape) / 2 - 1

    def excess(candidate: float) -> float:
        """Return a figure that is zero at the interval's ends, and negative between them."""
        variance_factor = 1 + weight * (
            (1 - candidate) / (2 - candidate) + candidate / (1 + candidate)
        )
        return float(
            abs(candidate - probability)
            - ndtri(0.975) * math.sqrt(candidate * (1 - candidate) * variance_factor / signs.size)
        )

    inside = min(max(probability, 1e-9), 1 - 1e-9)
    low = brentq(excess, 0, inside) if probability > 0 else 0.0
    high = brentq(excess, inside, 1) if probability < 1 else 1.0
    return Estimate(probability, float(low), float(high))
