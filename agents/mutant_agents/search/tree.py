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

# An entry counts the visits to a node, or to one action at a node. Key 0 marks a free entry.
ENTRY = np.dtype([("key", np.uint64), ("visits", np.float64), ("total", np.float64)], align=True)
_PROBES = 16


def tree_size(simulations: int) -> int:
    """A power of two, with room for the few entries that a simulation adds."""
    return 1 << min(max(8 * simulations, 64).bit_length(), 22)


@helper
def node_key(rules: Record, state: Record, seat: int, parent: Bits) -> Bits:
    """Extend a path by what `seat` sees now. The order of its own walls changes nothing."""
    seen = int(state.phase)
    for card in range(KINDS):
        player = state.seats[seat]
        seen = seen * 131 + player.hand[card] * 5 + walls_of_kind(player, card)
        seen = seen * 131 + state.discards[card]
    for other in range(rules.players):
        player = state.seats[other]
        seen = seen * 131 + player.fev * 8 + player.mutants
        if other != seat:
            seen = seen * 65537 + faces(player, player.shown) * 16 + filled_slots(player)
    return fold_in(parent, seen)


@helper
def find(tree: Records, key: Bits) -> int:
    """The key's entry, which is added if need be; NONE if there is no room."""
    for probe in range(_PROBES):
        index = (np.int64(key >> np.uint64(8)) + probe) & (len(tree) - 1)
        if tree[index].key == 0:
            tree[index].key = key
        if tree[index].key == key:
            return int(index)
    return NONE


@helper
def handicap(tuning: Record, scores: Doubles, action: int, habit: int) -> float:
    """The win share that an action is expected to lose against the heuristic's own."""
    return float(tuning.card_worth * min(scores[habit] - scores[action], tuning.widest_gap))


@helper
def select(
    tree: Records, node: int, choices: Masks, scores: Doubles, habit: int, tuning: Record
) -> int:
    """The action with the highest upper bound. `habit`, the heuristic's move, starts ahead."""
    visits, best, best_bound = tree[node].visits, habit, -math.inf
    usual = tree[node].total / visits
    for action in range(len(choices)):
        if not choices[action]:
            continue
        edge = find(tree, fold_in(tree[node].key, action))
        if edge != NONE:
            prior = usual - handicap(tuning, scores, action, habit)
            tries = tree[edge].visits + tuning.prior_visits
            bound = (tree[edge].total + tuning.prior_visits * prior) / tries
            bound += tuning.exploration * math.sqrt(math.log(visits) / tries)
            if bound > best_bound:
                best, best_bound = action, bound
    return best
