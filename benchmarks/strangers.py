"""Styles that no shipped config trains with, to test how `ppo` meets the unfamiliar.

mutant tournament ppo benchmarks.strangers:wrecker benchmarks.strangers:wildcard
"""

import numpy as np

from mutant_agents.scripted.agent import Heuristic
from mutant_agents.scripted.weights import WEIGHTS, frozen_weights
from mutant_env import Agent, Rules


def wrecker(rules: Rules, seed: int = 0) -> Agent:
    """Plays alone with the weights tuned for teams, which put knocking walls down first."""
    return Heuristic(rules, seed, frozen_weights(Rules(teams="2v2")))


def wildcard(rules: Rules, seed: int = 0) -> Agent:
    """Plays with every weight of the heuristic moved at random, the same way each time."""
    weights = frozen_weights(rules).view(np.float64)
    moved = weights + 0.3 * np.random.default_rng(0).standard_normal(len(weights))
    return Heuristic(rules, seed, moved.view(WEIGHTS))
