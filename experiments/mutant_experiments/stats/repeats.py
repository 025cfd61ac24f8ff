"""How much of a result comes again when its deal is played again."""

import math

import numpy as np
from scipy.special import ndtri

from mutant_env.arrays import Doubles
from mutant_experiments.stats.intervals import ERROR, Estimate, padded


def repeated_share(first: Doubles, second: Doubles) -> Estimate | None:
    """The share of the variance that lies between deals: the intraclass correlation.

    Each has a row a deal and a column a side. What a side wins in every deal alike is no part of
    the variance, so a seat's advantage does not pass for luck. None if no result varies.
    """
    means = (first + second).mean(axis=0) / 2
    one, other = first - means, second - means
    common, whole = (one * other).sum(axis=1), (one**2 + other**2).sum(axis=1) / 2
    if whole.sum() < 1e-9:
        return None
    share, z = float(common.sum() / whole.sum()), float(ndtri(1 - ERROR / 2))
    variance = float(((common - share * whole) ** 2).sum() / whole.sum() ** 2)
    # Where one side nearly always wins, a few deals hold all the variance, and each weighs much.
    reach = float(whole.max() / whole.sum())
    half = z * math.sqrt(padded(variance, reach, z))
    value, low, high = np.clip([share, share - half, share + half], 0, 1).tolist()
    return Estimate(value, low, high)
