"""A rough measure of who is ahead, for reward shaping. It uses only public facts."""

import numpy as np

from mutant_env.arrays import Floats
from mutant_env.mutants.layout import observation_fields
from mutant_env.mutants.rules import Rules

# The value of a loaded FEV and of a wall, measured in mutants.
_FEV_VALUE, _WALL_VALUE = 0.4, 0.15


def shaping_potential(rules: Rules, observations: Floats) -> Floats:
    """Return how far the observer's side is ahead, as a potential for reward shaping.

    It is the mean progress of the side's seats less that of the other seats, divided by the goal.
    See Ng, Harada and Russell (1999), "Policy invariance under reward transformations".

    Args:
        rules: The game's rules.
        observations: An array of shape (..., observation size).

    Returns:
        A float32 array of shape (...).
    """
    fields = observation_fields(observations)
    goal = rules.mutants_to_win
    walls = fields["filled"] @ np.ones(fields["filled"].shape[-1], np.float32)
    progress = (
        fields["mutants"] + _FEV_VALUE * np.minimum(fields["fev"], goal) + _WALL_VALUE * walls
    )
    ally, opponent = fields["ally"], 1 - fields["ally"]
    weights = ally / ally.sum(-1, keepdims=True) - opponent / opponent.sum(-1, keepdims=True)
    return np.asarray((progress * weights).sum(-1) / goal, np.float32)
