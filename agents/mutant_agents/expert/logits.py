"""Maps each action to the output of the expert network that holds its logit.

The `own` layer gives the logits of the actions that name no other seat. A head that all other seats
share gives the rest, with one output for all pushes of one card at walls that look alike.
"""

import math

from mutant_agents.expert.extended_inputs import mix_cost
from mutant_agents.expert.inputs import APPEARANCES, RULE_INPUTS, wall_appearance
from mutant_env.arrays import Floats, Ints
from mutant_env.jit.compiling import compiled, helper
from mutant_env.mutants import moves
from mutant_env.mutants.constants import KINDS, MIX, PUSH, SLOTS
from mutant_env.mutants.observation.encoding import seat_view

# In the `own` layer, the actions' logits are followed by three more: the critic's, that the
# observer's side wins, and that no side wins.
CRITIC, OWN_SIDE, NO_SIDE = range(moves.NEXT_BLOCK, moves.NEXT_BLOCK + 3)
OWN_OUTPUTS = NO_SIDE + 1
SEAT_OUTPUTS = moves.PUSH_IN_BLOCK + KINDS * APPEARANCES
# A printed mix is free, so a trained network prefers it to a pass by 20 nats or more. It would
# then never try a pass where an effect makes mixing ruinous, and could not learn to. This penalty
# on the logits of all mixes was tuned on editions that are not held out.
_PENALTY_PER_MIX_COST = 80.0


@helper
def logit_location(observation: Floats, action: int, cost_of_mix: float) -> tuple[int, int, float]:
    """Find an action's logit among the network's outputs.

    Returns:
        The offset of the seat that the action targets, which is 0 for the `own` layer; the index of
        the output; and a shift to add to it. The shift is -log(k) where k pushes share the output,
        so that they split its probability evenly. For a mix, it is a penalty for `cost_of_mix`.
    """
    if action < moves.NEXT_BLOCK:
        is_mix = moves.KIND_OF[action] == MIX
        return 0, action, -_PENALTY_PER_MIX_COST * cost_of_mix if is_mix else 0.0
    offset = int(moves.OFFSET_OF[action])
    if moves.KIND_OF[action] != PUSH:
        return offset, action - moves.NEXT_BLOCK - (offset - 1) * moves.BLOCK_SIZE, 0.0
    view = seat_view(observation, offset)
    appearance = wall_appearance(view, moves.SLOT_OF[action])
    alike = 0
    for slot in range(SLOTS):
        alike += view.filled[slot] > 0 and wall_appearance(view, slot) == appearance
    output = moves.PUSH_IN_BLOCK + int(moves.CARD_OF[action]) * APPEARANCES + appearance
    return offset, output, -math.log(max(alike, 1))


@compiled
def locate_logits(
    observations: Floats,
    own_inputs: Floats,
    rows: Ints,
    actions: Ints,
    locations: Ints,
    shifts: Floats,
) -> None:
    """Fill `locations` (L, 2) and `shifts` (L,) with the `logit_location` of L actions."""
    for index in range(len(rows)):
        row = rows[index]
        cost = mix_cost(own_inputs[row][RULE_INPUTS:])
        offset, output, shift = logit_location(observations[row], actions[index], cost)
        locations[index, 0] = offset
        locations[index, 1] = output
        shifts[index] = shift
