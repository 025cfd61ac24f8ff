"""What each move is worth, by playing it in sampled worlds and judging a little later."""

import numpy as np

from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.expert.worlds import checked_actions, views
from mutant_agents.search.simulation import play_until_a_choice, turn_number
from mutant_env import Agent, Rules
from mutant_env.arrays import Doubles, Ints, Masks, Records
from mutant_env.jit.compiling import compiled
from mutant_env.jit.rng import fold_in
from mutant_env.mutants.backend import fill_outcomes
from mutant_env.mutants.constants import NONE
from mutant_env.mutants.state import rules_record

# A rollout ends after this many moves a seat and round: the searcher may never choose again.
_MOST_MOVES = 24


def roll_out(
    worlds: Records,
    luck: Ints,
    actions: Ints,
    own: Agent,
    others: Agent,
    judge: ExpertAgent,
    rounds: int,
) -> Doubles:
    """For each world and action, each side's chance to win. `own` plays the searcher's seat.

    A rollout is judged at the searcher's first choice once these rounds have passed.
    """
    rules, seat = judge.rules, int(worlds["to_act"][0])
    states, luck = worlds.repeat(len(actions)), luck.repeat(len(actions))
    chosen, rows = np.tile(actions, len(worlds)), np.arange(len(states))
    turns, seeds = np.empty((2, len(states)), np.int64)
    mask = np.empty(rules.action_count, np.int8)
    for _ in range(_MOST_MOVES * rounds * rules.players):
        _play(rules_record(rules), worlds[:1], states, rows, chosen, luck, mask, turns, seeds)
        to_act = states["to_act"][rows]
        rows = rows[(to_act != NONE) & ((to_act != seat) | (turns[rows] < rounds * rules.players))]
        if len(rows) == 0:
            break
        to_act = states["to_act"][rows]
        observations, masks = views(rules, states[rows], to_act)
        for agent, its in ((own, to_act == seat), (others, to_act != seat)):
            if its.any():
                chosen[rows[its]] = checked_actions(
                    agent, observations[its], masks[its], seeds[rows[its]]
                )
    return _judged(rules, states, seat, judge).reshape(len(worlds), len(actions), -1)


def _judged(rules: Rules, states: Records, seat: int, judge: ExpertAgent) -> Doubles:
    shares, rounds = np.empty((len(states), rules.players)), np.empty(len(states), np.int64)
    fill_outcomes(rules_record(rules), states, np.arange(len(states)), shares, rounds)
    chances = shares[:, np.unique(rules.sides, return_index=True)[1]]
    if (going := states["to_act"] != NONE).any():
        chances[going] = judge.win_chances(
            views(rules, states[going], np.full(going.sum(), seat))[0]
        )
    return chances


@compiled
def _play(
    rules: Records,
    root: Records,
    states: Records,
    rows: Ints,
    actions: Ints,
    luck: Ints,
    mask: Masks,
    turns: Ints,
    seeds: Ints,
) -> None:
    """Luck is tied to the turn, so the actions that are tried in one world meet the same draws."""
    for row in rows:
        state = states[row]
        state.deck_rng = fold_in(luck[row], turn_number(rules[0], state))
        state.mix_rng = ~state.deck_rng
        play_until_a_choice(rules[0], state, actions[row], mask)
        turns[row] = turn_number(rules[0], state) - turn_number(rules[0], root[0])
        moment = (turns[row] * 8 + state.phase) * 64 + state.pushes
        seeds[row] = np.int64(fold_in(luck[row], -1 - moment) >> np.uint64(1))
