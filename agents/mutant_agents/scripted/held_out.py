"""Styles that are set aside for testing. No shipped config trains with them."""

import numpy as np

from mutant_agents.scripted.agent import Heuristic, check_card_rules
from mutant_agents.scripted.weights import WEIGHTS, frozen_weights
from mutant_env import Agent, Rules


def wrecker(rules: Rules, seed: int = 0) -> Agent:
    """Make a heuristic with the weights tuned for teams, which put knocking walls down first.

    It is meant for tables without teams.
    """
    return Heuristic(rules, seed, frozen_weights(Rules(teams="2v2")))


def loner(rules: Rules, seed: int = 0) -> Agent:
    """Make a heuristic with the weights tuned for four lone players, to play in a team."""
    return Heuristic(rules, seed, frozen_weights(Rules(players=4)))


def wildcard(rules: Rules, seed: int = 0) -> Agent:
    """Make a heuristic with Gaussian noise on every weight. The noise is the same each time."""
    weights = frozen_weights(check_card_rules(rules)).view(np.float64)
    perturbed = weights + 0.3 * np.random.default_rng(0).standard_normal(len(weights))
    return Heuristic(rules, seed, perturbed.view(WEIGHTS))
