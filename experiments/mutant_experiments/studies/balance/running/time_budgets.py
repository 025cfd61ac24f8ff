"""How many games fit in a given time.

A game may take 10 rounds or 500. The cost is worked out from a trial's decisions and not from a
clock, so that a seed gives the same games on every machine.
"""

from collections.abc import Sequence

from mutant_agents import baselines
from mutant_env.arrays import Records
from mutant_experiments.studies.balance.running.conditions import Condition

TRIAL_GAMES = 60
FEWEST_GAMES = 100
# In seconds on one slow core, for a decision or a forced pass.
_SCRIPTED, _NETWORK, _NETWORK_A_SEAT = 2e-6, 7e-6, 1.2e-6


def is_network(cell: Condition) -> bool:
    simple = ["random", *baselines.scripted_names(cell.variant.rules.game)]
    return cell.agents[0].source.rpartition("-v")[0] not in simple


def seconds_a_game(cell: Condition, trials: Sequence[Records]) -> float:
    """For one game in each seating."""
    each = _NETWORK + _NETWORK_A_SEAT * cell.variant.rules.players
    decisions = sum(float(trial["decisions"].mean()) for trial in trials)
    return decisions * (each if is_network(cell) else _SCRIPTED)


def games_within(seconds: float, a_game: float) -> int:
    """Rounded to two figures."""
    return max(int(float(f"{seconds / a_game:.2g}")), FEWEST_GAMES)
