"""From win shares to rewards, the same for every game."""

import numpy as np

from mutant_env.arrays import Doubles


def rewards(win_shares: Doubles) -> Doubles:
    """Rewards by seat, along the last axis. They sum to zero, and an unfinished game pays 0."""
    players = win_shares.shape[-1]
    mean = win_shares.sum(axis=-1, keepdims=True) / players
    return np.asarray((win_shares - mean) * (players / (players - 1)))
