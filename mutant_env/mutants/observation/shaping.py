"""A rough measure of who is ahead, for reward shaping. It uses only public facts."""

import numpy as np

from mutant_env.arrays import Floats
from mutant_env.mutants.layout import observation_fields
from mutant_env.mutants.rules import Rules

# In mutants.
_FEV_VALUE, _WALL_VALUE = 0.4, 0.15


def shaping_potential(rules: Rules, observations: Floats) -> Floats:
    """The progress of the observer's side less that of the others, seat for seat, as a share of
    the goal."""
    seen, goal = observation_fields(observations), rules.mutants_to_win
    walls = seen["filled"] @ np.ones(seen["filled"].shape[-1], np.float32)
    progress = seen["mutants"] + _FEV_VALUE * np.minimum(seen["fev"], goal) + _WALL_VALUE * walls
    ally, rival = seen["ally"], 1 - seen["ally"]
    weights = ally / ally.sum(-1, keepdims=True) - rival / rival.sum(-1, keepdims=True)
    return np.asarray((progress * weights).sum(-1) / goal, np.float32)
