"""Skill against luck: each level against the one below."""

import itertools

from mutant_agents import baselines
from mutant_agents.loading.specs import AgentSpec
from mutant_env import Rules
from mutant_experiments.evaluation.entrants import load_entrants
from mutant_experiments.studies.balance.running.skill_tests import SkillTest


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
