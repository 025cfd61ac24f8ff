"""Luck against skill: the same deals played twice, and each level against the one below."""

import dataclasses
import functools
import itertools
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from mutant_agents import baselines
from mutant_agents.loading.specs import AgentSpec
from mutant_env import Agent, Rules
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.deals import EVALUATION
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import load_entrants
from mutant_experiments.studies.balance.running.conditions import Condition
from mutant_experiments.studies.balance.running.skill_tests import SkillTest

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


def replay_contest(condition: Condition, seed: int) -> Contest:
    """Make a contest that plays the condition's deals again, with reseeded agents."""
    agents = [
        dataclasses.replace(spec, make=functools.partial(ReseededAgent, spec.make))
        for spec in condition.agent_per_rotation
    ]
    return dataclasses.replace(condition, agent_per_rotation=agents).contests(seed, EVALUATION)[0]


def skill_step_tests(rules: Rules, strongest: AgentSpec, games: int) -> list[SkillTest]:
    """Plan a test of each level alone against a table of the one below, weakest first."""
    names = ["random", *baselines.scripted_names(rules.game)]
    agents = [
        *load_entrants({name: baselines.newest_version(name, rules.game) for name in names}, rules),
        strongest,
    ]
    return [
        SkillTest(rules, upper, {lower.name: lower.source}, games)
        for lower, upper in itertools.pairwise(agents)
    ]
