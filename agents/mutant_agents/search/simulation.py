"""One simulation: descend the searcher's tree, roll out with `heuristic`, back up the return."""

from typing import NamedTuple

import numpy as np

from mutant_agents.scripted.heuristic import choose_by_value
from mutant_agents.search.evaluation import estimate_win_share
from mutant_agents.search.tree import find_or_add, node_key, select_ucb
from mutant_agents.search.worlds import seed_chance
from mutant_env.arrays import Doubles, Floats, Ints, Masks, Record, Records
from mutant_env.jit.bitsets import has_flag
from mutant_env.jit.compiling import helper
from mutant_env.jit.rng import fold_in
from mutant_env.mutants.constants import KINDS, MIX, NONE, OVER, PUSH
from mutant_env.mutants.effect_words import ON_MIX
from mutant_env.mutants.engine import play
from mutant_env.mutants.legal import fill_mask
from mutant_env.mutants.moves import CARD_OF, KIND_OF, OFFSET_OF, SLOT_OF
from mutant_env.mutants.observation.encoding import observe, seat_view
from mutant_env.mutants.state import seat_at
from mutant_env.mutants.turn import first_seat
from mutant_env.protocol import PASS


class Workspace(NamedTuple):
    """The buffers of one search. Compiled code allocates nothing."""

    # What the searcher knows, a world sampled from that, and the game being simulated in it.
    states: Records
    observation: Floats
    mask: Masks
    scores: Doubles
    card_priors: Doubles
    features: Doubles
    tree: Records
    # The entries that the current simulation has passed through.
    path: Ints


KNOWN, WORLD, SIMULATED = range(3)


@helper
def simulate(
    rules: Record,
    weights: Record,
    hyperparameters: Record,
    workspace: Workspace,
    action: int,
    world_seed: int,
) -> float:
    """Play `action` in the sampled world, and return the searcher's win share."""
    workspace.states[SIMULATED] = workspace.states[WORLD]
    state, tree = workspace.states[SIMULATED], workspace.tree
    seat, first_turn = state.to_act, turn_number(rules, state)
    key = fold_in(0, action)
    depth = 0
    in_tree = True
    while True:
        # Luck is tied to the turn, not to the moves before it. Two actions tried in one world
        # then meet the same draws, and the difference between them stands out.
        seed_chance(state, fold_in(world_seed, turn_number(rules, state)))
        play_until_a_choice(rules, state, action, workspace.mask)
        turn = turn_number(rules, state)
        if state.phase == OVER or turn - first_turn >= max(
            hyperparameters.horizon, 2 * rules.players
        ):
            break
        observe(rules, state, state.to_act, rules.visibility, workspace.observation)
        seed = int(np.int64(fold_in(world_seed, -1 - (turn * 8 + state.phase) * 64 - state.pushes)))
        action = choose_by_value(
            rules, weights, workspace.observation, workspace.mask, seed, workspace.scores
        )
        if in_tree and state.to_act == seat:
            key = node_key(rules, state, seat, key)
            node = find_or_add(tree, key)
            in_tree = node != NONE and depth + 2 <= len(workspace.path)
            if in_tree:
                action = merge_equivalent_actions(
                    rules, workspace.observation, workspace.mask, workspace.scores, action
                )
                in_tree = tree[node].visits >= hyperparameters.expansion_visits
                if in_tree:
                    action = select_ucb(
                        tree, node, workspace.mask, workspace.scores, action, hyperparameters
                    )
                key = fold_in(key, action)
                workspace.path[depth], workspace.path[depth + 1] = node, find_or_add(tree, key)
                depth += 2
    share = estimate_win_share(rules, state, seat, workspace.features)
    for index in workspace.path[:depth]:
        if index != NONE:
            tree[index].visits += 1
            tree[index].return_sum += share
    return share


@helper
def merge_equivalent_actions(
    rules: Record, observation: Floats, mask: Masks, scores: Doubles, chosen: int
) -> int:
    """Keep in `mask` one of each set of equivalent actions, and return the one for `chosen`.

    Pushes are equivalent if they aim the same card at walls of one seat that look the same. Passing
    the mix is dropped, since mixing the same cards keeps them and hides them too, unless a mix
    has an effect.
    """
    for action in range(len(mask)):
        if mask[action] and KIND_OF[action] == MIX:
            mask[PASS] &= has_flag(rules.triggers, ON_MIX)
        elif mask[action] and KIND_OF[action] == PUSH:
            for earlier in range(action - SLOT_OF[action], action):
                if mask[earlier] and pushes_look_alike(observation, earlier, action):
                    mask[action], scores[earlier] = 0, max(scores[earlier], scores[action])
                    chosen = earlier if chosen == action else chosen
    return chosen


@helper
def pushes_look_alike(observation: Floats, push: int, other: int) -> bool:
    """Return whether two pushes aim the same card at walls that the observer cannot tell apart."""
    if CARD_OF[push] != CARD_OF[other] or OFFSET_OF[push] != OFFSET_OF[other]:
        return False
    faces = seat_view(observation, OFFSET_OF[push]).face
    for card in range(KINDS):
        if faces[SLOT_OF[push], card] != faces[SLOT_OF[other], card]:
            return False
    return True


@helper
def play_until_a_choice(rules: Record, state: Record, action: int, mask: Masks) -> None:
    """Play the action and any forced passes after it, and fill the next decision's mask."""
    while True:
        play(rules, state, action, None)
        if fill_mask(rules, state, mask) or state.phase == OVER:
            return
        action = PASS


@helper
def turn_number(rules: Record, state: Record) -> int:
    """Return a number that goes up by one with each turn of the game."""
    place = seat_at(rules, state.turn, rules.players - first_seat(rules, state.round))
    return int(state.round * rules.players + place)
