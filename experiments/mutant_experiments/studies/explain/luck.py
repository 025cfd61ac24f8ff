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
from mutant_experiments.studies.balance.running.skill_gaps import SkillTest

_SEED_SALT = 0x5DEECE66D


class ReseededAgent:
    """The same agent with other dice. A decision's seed follows from the deal, so a deal alone
    would otherwise repeat the whole game."""

    def __init__(self, make: Callable[[int], Agent], seed: int) -> None:
        self._agent = make(seed)

    def act(self, observations: Floats, masks: Masks, seeds: ArrayLike | None = None) -> Ints:
        return self._agent.act(observations, masks, np.asarray(seeds) ^ _SEED_SALT)


def replay_contest(condition: Condition, seed: int) -> Contest:
    agents = [
        dataclasses.replace(a, make=functools.partial(ReseededAgent, a.make))
        for a in condition.agents
    ]
    return dataclasses.replace(condition, agents=agents).contests(seed, EVALUATION)[0]


def steps(rules: Rules, strongest: AgentSpec, games: int) -> list[SkillTest]:
    """Each level alone against a table of the one below."""
    names = ["random", *baselines.scripted_names(rules.game)]
    agents = [
        *load_entrants({name: baselines.newest_version(name, rules.game) for name in names}, rules),
        strongest,
    ]
    return [
        SkillTest(rules, upper, {lower.name: lower.source}, games)
        for lower, upper in itertools.pairwise(agents)
    ]
