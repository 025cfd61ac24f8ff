"""Estimates the value of actions by short rollouts in sampled worlds."""

import numpy as np

from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.expert.worlds import checked_actions, observe_worlds
from mutant_agents.search.simulation import play_until_a_choice, turn_number
from mutant_agents.search.worlds import seed_chance
from mutant_env import Agent, Rules
from mutant_env.arrays import Doubles, Ints, Masks, Records
from mutant_env.jit.compiling import compiled
from mutant_env.jit.rng import fold_in
from mutant_env.mutants.backend import fill_outcomes
from mutant_env.mutants.constants import NONE
from mutant_env.mutants.state import rules_record

# A cap on a rollout's length, since the searching seat may never get to choose again.
_MAX_MOVES_PER_SEAT_AND_ROUND = 24


def roll_out(
    worlds: Records,
    chance_seeds: Ints,
    actions: Ints,
    own_policy: Agent,
    opponent_policy: Agent,
    evaluator: ExpertAgent,
    rounds: int,
) -> Doubles:
    """Play each action in each world, and return each side's chance to win.

    Args:
        worlds: (W,). Game states, all with the searching seat to act.
        chance_seeds: (W,). The seed of each world's draws, mixes and sampled actions.
        actions: (A,). The first moves to compare.
        own_policy: Plays the searching seat after its first move.
        opponent_policy: Plays all other seats.
        evaluator: Estimates the chances in the games that have not ended.
        rounds: A rollout ends at the searching seat's first choice after this many rounds.

    Returns:
        An array of shape (W, A, side_count).
    """
    rules, seat = evaluator.rules, int(worlds["to_act"][0])
    states = worlds.repeat(len(actions))
    chance_seeds = chance_seeds.repeat(len(actions))
    next_actions = np.tile(actions, len(worlds))
    rows = np.arange(len(states))
    turns, seeds = np.empty((2, len(states)), np.int64)
    mask = np.empty(rules.action_count, np.int8)
    for _ in range(_MAX_MOVES_PER_SEAT_AND_ROUND * rounds * rules.players):
        _step_worlds(
            rules_record(rules),
            worlds[:1],
            states,
            rows,
            next_actions,
            chance_seeds,
            mask,
            turns,
            seeds,
        )
        to_act = states["to_act"][rows]
        rows = rows[(to_act != NONE) & ((to_act != seat) | (turns[rows] < rounds * rules.players))]
        if len(rows) == 0:
            break
        to_act = states["to_act"][rows]
        observations, masks = observe_worlds(rules, states[rows], to_act)
        for agent, acts in ((own_policy, to_act == seat), (opponent_policy, to_act != seat)):
            if acts.any():
                next_actions[rows[acts]] = checked_actions(
                    agent, observations[acts], masks[acts], seeds[rows[acts]]
                )
    return _leaf_values(rules, states, seat, evaluator).reshape(len(worlds), len(actions), -1)


def _leaf_values(rules: Rules, states: Records, seat: int, evaluator: ExpertAgent) -> Doubles:
    """Return each side's win share where the game is over, and elsewhere its estimated chance."""
    shares = np.empty((len(states), rules.players))
    rounds = np.empty(len(states), np.int64)
    fill_outcomes(rules_record(rules), states, np.arange(len(states)), shares, rounds)
    chances = shares[:, np.unique(rules.sides, return_index=True)[1]]
    unfinished = states["to_act"] != NONE
    if unfinished.any():
        chances[unfinished] = evaluator.win_chances(
            observe_worlds(rules, states[unfinished], np.full(unfinished.sum(), seat))[0]
        )
    return chances


@compiled
def _step_worlds(
    rules: Records,
    root: Records,
    states: Records,
    rows: Ints,
    actions: Ints,
    chance_seeds: Ints,
    mask: Masks,
    turns: Ints,
    seeds: Ints,
) -> None:
    """Play one action in each of the `rows`, and then any forced moves.

    The seeds depend only on the world and the turn, so all actions that are tried in one world meet
    the same draws. These common random numbers reduce the variance of their comparison.
    """
    for row in rows:
        state = states[row]
        seed_chance(state, fold_in(chance_seeds[row], turn_number(rules[0], state)))
        play_until_a_choice(rules[0], state, actions[row], mask)
        turns[row] = turn_number(rules[0], state) - turn_number(rules[0], root[0])
        moment = (turns[row] * 8 + state.phase) * 64 + state.pushes
        seeds[row] = np.int64(fold_in(chance_seeds[row], -1 - moment) >> np.uint64(1))
