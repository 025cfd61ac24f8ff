"""Luck: the same deals played twice, by players who make their random choices afresh."""

import dataclasses
import functools
from collections.abc import Callable

from mutant_env import Agent
from mutant_env.arrays import Ints, Masks, Records
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.stats.repeats import repeated_share
from mutant_experiments.studies.balance.running.conditions import Condition
from mutant_experiments.studies.balance.running.mechanics import shares_with_draws
from mutant_experiments.studies.balance.running.wrapped_agent import WrappedAgent

_SEED_SALT = 0x5DEECE66D


class ReseededAgent(WrappedAgent):
    """Wraps an agent so that it makes its random choices afresh.

    A decision's seed follows from the deal, so the same deal would otherwise repeat the whole game.
    """

    def __init__(self, make: Callable[[int], Agent], seed: int) -> None:
        super().__init__(make(seed))

    def change(self, masks: Masks, seeds: Ints) -> tuple[Masks, Ints]:
        """Replace the seeds."""
        return masks, seeds ^ _SEED_SALT


def replay_contest(condition: Condition, seed: int, pool: range) -> Contest:
    """Make a contest that plays the condition's deals again, with reseeded agents."""
    agents = [
        dataclasses.replace(spec, make=functools.partial(ReseededAgent, spec.make))
        for spec in condition.agent_per_rotation
    ]
    return dataclasses.replace(condition, agent_per_rotation=agents).contests(seed, pool)[0]


def luck_share(first: Records, replayed: Records, sides: int) -> Estimate | None:
    """Estimate the share of who wins that the deal decides, or None if no result varied."""
    return repeated_share(shares_with_draws(first, sides), shares_with_draws(replayed, sides))
