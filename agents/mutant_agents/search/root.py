"""The choice at the root: a racing algorithm over the legal moves, on shared sampled worlds.

One move's advantage over another is small against the luck of a game. So every move still in the
race is simulated in each world (common random numbers), and only the paired differences are
compared. The heuristic's scores are the prior.
"""

import math
from typing import NamedTuple

import numpy as np

from mutant_agents.scripted.heuristic import choose_by_value
from mutant_agents.search.evaluation import fill_card_priors
from mutant_agents.search.simulation import (
    KNOWN,
    WORLD,
    Workspace,
    merge_equivalent_actions,
    pushes_look_alike,
    simulate,
)
from mutant_agents.search.tree import prior_regret
from mutant_agents.search.worlds import deal_unseen, restore_known_state
from mutant_env.arrays import Doubles, Floats, Ints, Masks, Record, Records
from mutant_env.jit.compiling import compiled, helper
from mutant_env.jit.rng import fold_in, random_below
from mutant_env.mutants.constants import PUSH, SLOTS
from mutant_env.mutants.moves import KIND_OF, SLOT_OF

_WORLDS_PER_ELIMINATION = 16


class Race(NamedTuple):
    """The statistics of the root's moves. Each array has one entry for each move in the race."""

    actions: Ints
    running: Masks
    priors: Doubles
    latest_returns: Doubles
    return_sums: Doubles
    # For each pair of moves, the sum of the squared differences of their returns.
    squared_differences: Doubles


@compiled
def search(
    rule_rows: Records,
    weight_rows: Records,
    hyperparameter_rows: Records,
    workspace: Workspace,
    race: Race,
    observation: Floats,
    mask: Masks,
    seed: int,
) -> int:
    """Return the best action for one decision, within the budget of simulations.

    The first three arguments are arrays of one record. `workspace` and `race` are overwritten.
    """
    rules, weights, hyperparameters = rule_rows[0], weight_rows[0], hyperparameter_rows[0]
    heuristic_action = choose_by_value(rules, weights, observation, mask, seed, workspace.scores)
    count = _start_race(
        rules, hyperparameters, workspace, race, observation, mask, heuristic_action
    )
    restore_known_state(rules, observation, workspace.states[KNOWN])
    fill_card_priors(rules, observation, workspace.card_priors)
    if count > 1:
        for entry in range(len(workspace.tree)):
            workspace.tree[entry].key = 0
            workspace.tree[entry].visits = workspace.tree[entry].return_sum = 0
    leader = world_count = 0
    running = count
    budget = hyperparameters.simulations
    while 1 < running <= budget:
        world_seed = int(np.int64(fold_in(seed, world_count)))
        workspace.states[WORLD] = workspace.states[KNOWN]
        deal_unseen(rules, observation, workspace.card_priors, world_seed, workspace.states[WORLD])
        for move in range(count):
            if race.running[move]:
                action = race.actions[move]
                race.latest_returns[move] = simulate(
                    rules, weights, hyperparameters, workspace, action, world_seed
                )
        _add_results(race, count)
        world_count += 1
        budget = budget - running
        if world_count % _WORLDS_PER_ELIMINATION == 0 or running > budget:
            leader, running = _eliminate(hyperparameters, race, count, leader, world_count)
    return _random_equivalent(observation, mask, race.actions[leader], seed)


@helper
def _start_race(
    rules: Record,
    hyperparameters: Record,
    workspace: Workspace,
    race: Race,
    observation: Floats,
    mask: Masks,
    heuristic_action: int,
) -> int:
    """Enter each distinct move, the heuristic's first, and return how many there are."""
    for action in range(len(mask)):
        workspace.mask[action] = mask[action]
    heuristic_action = merge_equivalent_actions(
        rules, observation, workspace.mask, workspace.scores, heuristic_action
    )
    race.actions[0], count = heuristic_action, 1
    for action in range(len(mask)):
        if workspace.mask[action] and action != heuristic_action:
            race.actions[count] = action
            count += 1
    for move in range(count):
        race.running[move], race.return_sums[move] = 1, 0
        race.priors[move] = -prior_regret(
            hyperparameters, workspace.scores, race.actions[move], heuristic_action
        )
        for other in range(count):
            race.squared_differences[move, other] = 0
    return count


@helper
def _add_results(race: Race, count: int) -> None:
    for move in range(count):
        if race.running[move]:
            race.return_sums[move] += race.latest_returns[move]
            for other in range(count):
                if race.running[other]:
                    race.squared_differences[move, other] += (
                        race.latest_returns[move] - race.latest_returns[other]
                    ) ** 2


@helper
def _eliminate(
    hyperparameters: Record, race: Race, count: int, leader: int, world_count: int
) -> tuple[int, int]:
    """Drop the moves that are not worth more simulations; return the leader and the number left."""
    for move in range(count):
        if (
            race.running[move]
            and _advantage_posterior(hyperparameters, race, move, leader, world_count)[0] > 0
        ):
            leader = move
    running = 0
    for move in range(count):
        if race.running[move] and move != leader:
            advantage, std = _advantage_posterior(hyperparameters, race, move, leader, world_count)
            min_gain = hyperparameters.min_gain / math.sqrt(hyperparameters.simulations)
            race.running[move] = advantage + hyperparameters.confidence * std > min_gain
        running += race.running[move]
    return leader, running


@helper
def _advantage_posterior(
    hyperparameters: Record, race: Race, move: int, other: int, world_count: int
) -> tuple[float, float]:
    """Return the Gaussian posterior's mean and deviation for how much better `move` is."""
    mean = (race.return_sums[move] - race.return_sums[other]) / world_count
    # One pseudo-observation keeps a run of equal returns from giving zero variance.
    variance = (race.squared_differences[move, other] - world_count * mean**2 + 0.25) / world_count
    data_precision = world_count / variance
    prior_precision = 1 / hyperparameters.prior_std**2
    precision = data_precision + prior_precision
    prior = race.priors[move] - race.priors[other]
    return (data_precision * mean + prior_precision * prior) / precision, precision**-0.5


@helper
def _random_equivalent(observation: Floats, mask: Masks, action: int, seed: int) -> int:
    """Aim at any of the walls that look alike, so that the choice cannot be foreseen."""
    chosen, candidates = action, 1
    if KIND_OF[action] == PUSH:
        for other in range(action + 1, action - SLOT_OF[action] + SLOTS):
            if mask[other] and pushes_look_alike(observation, action, other):
                candidates += 1
                chosen = other if random_below(fold_in(seed, -other), candidates) == 0 else chosen
    return chosen
