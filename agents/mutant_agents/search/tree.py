"""The tree of the searcher's own information sets, as a hash map.

A node stands for all that the searcher has seen since the root. So the moves chosen there cannot
depend on the hidden cards of one sampled world.
"""

import math

import numpy as np

from mutant_env.arrays import Bits, Doubles, Masks, Record, Records
from mutant_env.jit.compiling import helper
from mutant_env.jit.rng import fold_in
from mutant_env.mutants.constants import KINDS, NONE
from mutant_env.mutants.vat import faces, filled_slots, walls_of_kind

# An entry holds the statistics of a node, or of one action at a node. Key 0 marks a free entry.
ENTRY = np.dtype(
    [("key", np.uint64), ("visits", np.float64), ("return_sum", np.float64)], align=True
)
_PROBES = 16


def tree_size(simulations: int) -> int:
    """Return the map's size: a power of two, with room for the few entries a simulation adds."""
    return 1 << min(max(8 * simulations, 64).bit_length(), 22)


@helper
def node_key(rules: Record, state: Record, seat: int, parent: Bits) -> Bits:
    """Extend the parent's key by what `seat` sees now. The order of its walls changes nothing."""
    view_hash = int(state.phase)
    for card in range(KINDS):
        player = state.seats[seat]
        view_hash = view_hash * 131 + player.hand[card] * 5 + walls_of_kind(player, card)
        view_hash = view_hash * 131 + state.discards[card]
    for other in range(rules.players):
        player = state.seats[other]
        view_hash = view_hash * 131 + player.fev * 8 + player.mutants
        if other != seat:
            view_hash = view_hash * 65537 + faces(player, player.shown) * 16 + filled_slots(player)
    return fold_in(parent, view_hash)


@helper
def find_or_add(tree: Records, key: Bits) -> int:
    """Return the index of the key's entry, adding it if need be, or NONE if there is no room."""
    for probe in range(_PROBES):
        index = (np.int64(key >> np.uint64(8)) + probe) & (len(tree) - 1)
        if tree[index].key == 0:
            tree[index].key = key
        if tree[index].key == key:
            return int(index)
    return NONE


@helper
def prior_regret(
    hyperparameters: Record, scores: Doubles, action: int, heuristic_action: int
) -> float:
    """Return the win share that an action is expected to lose against the heuristic's choice."""
    return float(
        hyperparameters.win_share_per_card
        * min(scores[heuristic_action] - scores[action], hyperparameters.max_score_gap)
    )


@helper
def select_ucb(
    tree: Records,
    node: int,
    mask: Masks,
    scores: Doubles,
    heuristic_action: int,
    hyperparameters: Record,
) -> int:
    """Return the action with the highest upper confidence bound; priors favour the heuristic's.

    See Kocsis and Szepesvári (2006), "Bandit based Monte-Carlo planning".
    """
    visits, best, best_bound = tree[node].visits, heuristic_action, -math.inf
    node_value = tree[node].return_sum / visits
    for action in range(len(mask)):
        if not mask[action]:
            continue
        edge = find_or_add(tree, fold_in(tree[node].key, action))
        if edge != NONE:
            prior = node_value - prior_regret(hyperparameters, scores, action, heuristic_action)
            pseudo_visits = tree[edge].visits + hyperparameters.prior_visits
            bound = (tree[edge].return_sum + hyperparameters.prior_visits * prior) / pseudo_visits
            bound += hyperparameters.exploration * math.sqrt(math.log(visits) / pseudo_visits)
            if bound > best_bound:
                best, best_bound = action, bound
    return best
