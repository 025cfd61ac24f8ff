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
    goal = _goal_shares(rules, fields)
    walls = fields["filled"] @ np.ones(fields["filled"].shape[-1], np.float32)
    progress = (
        fields["mutants"] + _FEV_VALUE * np.minimum(fields["fev"], goal) + _WALL_VALUE * walls
    )
    ally, opponent = fields["ally"], 1 - fields["ally"]
    weights = ally / ally.sum(-1, keepdims=True) - opponent / opponent.sum(-1, keepdims=True)
    if isinstance(goal, int):
        return np.asarray((progress * weights).sum(-1) / goal, np.float32)
    return np.asarray((progress * weights / goal).sum(-1), np.float32)


def _goal_shares(rules: Rules, fields: dict[str, Floats]) -> int | Floats:
    """Return a side's goal for each of its members: one number, or one for each seat's offset."""
    if isinstance(rules.mutants_to_win, int):
        return rules.mutants_to_win
    team_sizes = np.bincount(rules.sides)[list(rules.sides)]
    by_seat = np.divide(rules.goals, team_sizes, dtype=np.float32)
    rounds = np.rint(fields["round"] * rules.max_rounds).astype(np.int64)
    first_seats = (rounds - 1) % rules.players if rules.rotate_start else 0
    observers = np.asarray(first_seats - fields["first"].argmax(axis=-1))
    return np.asarray(by_seat[(observers[..., None] + np.arange(rules.players)) % rules.players])
