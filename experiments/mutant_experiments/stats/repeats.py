"""How much of a result comes again when its deal is played again."""

import math

import numpy as np
from scipy.special import ndtri

from mutant_env.arrays import Doubles
from mutant_experiments.stats.intervals import ALPHA, Estimate, inflate_variance


def repeated_share(first: Doubles, second: Doubles) -> Estimate | None:
    """Estimate the share of the variance that lies between deals: the intraclass correlation.

    What a side wins in every deal alike is no part of the variance, so a seat's advantage does not
    pass for luck. The interval comes from the delta method for a ratio.

    Args:
        first: The win shares when each deal was first played, of shape (deals, sides).
        second: The same, when each deal was played again.

    Returns:
        The share, or None if no result varies.
    """
    means = (first + second).mean(axis=0) / 2
    one, other = first - means, second - means
    covariances = (one * other).sum(axis=1)
    variances = (one**2 + other**2).sum(axis=1) / 2
    if variances.sum() < 1e-9:
        return None
    share = float(covariances.sum() / variances.sum())
    z = float(ndtri(1 - ALPHA / 2))
    variance = float(((covariances - share * variances) ** 2).sum() / variances.sum() ** 2)
    # Where one side nearly always wins, a few deals hold all the variance, and each weighs much.
    deal_influence = float(variances.max() / variances.sum())
    half_width = z * math.sqrt(inflate_variance(variance, deal_influence, z))
    value, low, high = np.clip([share, share - half_width, share + half_width], 0, 1).tolist()
    return Estimate(value, low, high)
