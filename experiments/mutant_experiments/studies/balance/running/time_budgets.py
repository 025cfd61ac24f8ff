"""How many games fit in a given time.

A game may take 10 rounds or 500. The cost is worked out from a trial's decisions and not from a
clock, so that a seed gives the same games on every machine.
"""

from collections.abc import Sequence

from mutant_agents import baselines
from mutant_env.arrays import Records
from mutant_experiments.studies.balance.running.conditions import Condition

COST_TRIAL_GAMES = 60
MIN_BUDGETED_GAMES = 100
# In seconds on one slow core, for a decision or a forced pass.
_SCRIPTED_SECONDS, _NETWORK_SECONDS, _NETWORK_SECONDS_PER_SEAT = 2e-6, 7e-6, 1.2e-6


def is_network(condition: Condition) -> bool:
    """Say whether the condition's agent is anything but a random or scripted baseline."""
    scripted = ["random", *baselines.scripted_names(condition.variant.rules.game)]
    return condition.agent.source.rpartition("-v")[0] not in scripted


def seconds_per_game(condition: Condition, trials: Sequence[Records]) -> float:
    """Estimate the time for one game in each rotation, from the decisions in their trials."""
    network_seconds = _NETWORK_SECONDS + _NETWORK_SECONDS_PER_SEAT * condition.variant.rules.players
    # Effects can end a game before its first decision, which still takes a step.
    decisions = sum(max(float(trial["decisions"].mean()), 1) for trial in trials)
    return decisions * (network_seconds if is_network(condition) else _SCRIPTED_SECONDS)


def games_within(seconds: float, game_seconds: float) -> int:
    """Return how many games fit in the time, rounded to two significant figures."""
    return max(int(float(f"{seconds / game_seconds:.2g}")), MIN_BUDGETED_GAMES)
