"""The choice at the root: a race between the legal moves, run on the same sampled worlds.

A move's lead over another is small against the luck of a game. So every move still in the race is
tried in each world, and only the differences are judged. The heuristic's scores are the prior.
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
    look_alike,
    merge_twins,
    simulate,
)
from mutant_agents.search.tree import handicap
from mutant_agents.search.worlds import deal_unseen, restore_known_state
from mutant_env.arrays import Doubles, Floats, Ints, Masks, Record, Records
from mutant_env.jit.compiling import compiled, helper
from mutant_env.jit.rng import fold_in, random_below
from mutant_env.mutants.constants import PUSH, SLOTS
from mutant_env.mutants.moves import KIND_OF, SLOT_OF

_WORLDS_BETWEEN_CUTS = 16


class Race(NamedTuple):
    """One entry for each move in the race."""

    actions: Ints
    running: Masks
    priors: Doubles
    latest: Doubles
    totals: Doubles
    # For each pair, the sum of the squared differences of their results.
    squares: Doubles


@compiled
def search(
    rule_rows: Records,
    weight_rows: Records,
    tuning_rows: Records,
    space: Workspace,
    race: Race,
    observation: Floats,
    mask: Masks,
    seed: int,
) -> int:
    rules, weights, tuning = rule_rows[0], weight_rows[0], tuning_rows[0]
    habit = choose_by_value(rules, weights, observation, mask, seed, space.scores)
    count = _enter_moves(tuning, space, race, observation, mask, habit)
    restore_known_state(rules, observation, space.states[KNOWN])
    fill_card_priors(rules, observation, space.odds)
    if count > 1:
        for entry in range(len(space.tree)):
            space.tree[entry].key = 0
            space.tree[entry].visits = space.tree[entry].total = 0
    leader, running, worlds, budget = 0, count, 0, tuning.simulations
    while 1 < running <= budget:
        world = int(np.int64(fold_in(seed, worlds)))
        space.states[WORLD] = space.states[KNOWN]
        deal_unseen(rules, observation, space.odds, world, space.states[WORLD])
        for move in range(count):
            if race.running[move]:
                action = race.actions[move]
                race.latest[move] = simulate(rules, weights, tuning, space, action, world)
        _add_results(race, count)
        worlds, budget = worlds + 1, budget - running
        if worlds % _WORLDS_BETWEEN_CUTS == 0 or running > budget:
            leader, running = _cut(tuning, race, count, leader, worlds)
    return _any_twin(observation, mask, race.actions[leader], seed)


@helper
def _enter_moves(
    tuning: Record, space: Workspace, race: Race, observation: Floats, mask: Masks, habit: int
) -> int:
    """Enter each distinct move, the heuristic's own first, and return how many there are."""
    for action in range(len(mask)):
        space.mask[action] = mask[action]
    habit = merge_twins(observation, space.mask, space.scores, habit)
    race.actions[0], count = habit, 1
    for action in range(len(mask)):
        if space.mask[action] and action != habit:
            race.actions[count] = action
            count += 1
    for move in range(count):
        race.running[move], race.totals[move] = 1, 0
        race.priors[move] = -handicap(tuning, space.scores, race.actions[move], habit)
        for other in range(count):
            race.squares[move, other] = 0
    return count


@helper
def _add_results(race: Race, count: int) -> None:
    for move in range(count):
        if race.running[move]:
            race.totals[move] += race.latest[move]
            for other in range(count):
                if race.running[other]:
                    race.squares[move, other] += (race.latest[move] - race.latest[other]) ** 2


@helper
def _cut(tuning: Record, race: Race, count: int, leader: int, worlds: int) -> tuple[int, int]:
    """Find the leader, and drop the moves that are not worth more simulations."""
    for move in range(count):
        if race.running[move] and _lead(tuning, race, move, leader, worlds)[0] > 0:
            leader = move
    running = 0
    for move in range(count):
        if race.running[move] and move != leader:
            lead, doubt = _lead(tuning, race, move, leader, worlds)
            trifle = tuning.trifle / math.sqrt(tuning.simulations)
            race.running[move] = lead + tuning.confidence * doubt > trifle
        running += race.running[move]
    return leader, running


@helper
def _lead(tuning: Record, race: Race, move: int, other: int, worlds: int) -> tuple[float, float]:
    """The mean and the deviation of the belief about how much better `move` is."""
    mean = (race.totals[move] - race.totals[other]) / worlds
    # One imagined difference keeps a run of equal results from passing for certainty.
    variance = (race.squares[move, other] - worlds * mean**2 + 0.25) / worlds
    evidence, trust = worlds / variance, 1 / tuning.prior_doubt**2
    prior = race.priors[move] - race.priors[other]
    return (evidence * mean + trust * prior) / (evidence + trust), (evidence + trust) ** -0.5


@helper
def _any_twin(observation: Floats, mask: Masks, action: int, seed: int) -> int:
    """Aim at any of the walls that look alike, so that the choice cannot be foreseen."""
    chosen, twins = action, 1
    if KIND_OF[action] == PUSH:
        for twin in range(action + 1, action - SLOT_OF[action] + SLOTS):
            if mask[twin] and look_alike(observation, action, twin):
                twins += 1
                chosen = twin if random_below(fold_in(seed, -twin), twins) == 0 else chosen
    return chosen
