"""Luck: the same deals played twice, by players who make their random choices afresh."""

import dataclasses
import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from mutant_env import Agent
from mutant_env.arrays import Floats, Ints, Masks, Records
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.stats.repeats import repeated_share
from mutant_experiments.studies.balance.running.conditions import Condition
from mutant_experiments.studies.balance.running.mechanics import shares_with_draws

_SEED_SALT = 0x5DEECE66D


class ReseededAgent:
    """Wraps an agent so that it makes its random choices afresh.

    A decision's seed follows from the deal, so the same deal would otherwise repeat the whole game.
    """

    def __init__(self, make: Callable[[int], Agent], seed: int) -> None:
        self._agent = make(seed)

    def act(self, observations: Floats, masks: Masks, seeds: ArrayLike | None = None) -> Ints:
        """Choose actions as the wrapped agent does, with other seeds."""
        return self._agent.act(observations, masks, np.asarray(seeds) ^ _SEED_SALT)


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
