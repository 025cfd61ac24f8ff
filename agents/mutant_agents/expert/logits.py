"""Maps each action to the output of the expert network that holds its logit.

The `own` layer gives the logits of the actions that name no other seat. A head that all other seats
share gives the rest, with one output for all pushes of one card at walls that look alike.
"""

import math

from mutant_agents.expert.edition_priors import edition_prior, has_priors, mixing_is_costly
from mutant_agents.expert.inputs import APPEARANCES, RULE_INPUTS, wall_appearance
from mutant_agents.scripted.features import known_walls, read_phase
from mutant_env.arrays import Floats, Ints, Record, Records
from mutant_env.jit.compiling import compiled, helper
from mutant_env.mutants import moves
from mutant_env.mutants.constants import FEV, GHOUL, HUMAN, KINDS, MIX, PUSH, SLOTS
from mutant_env.mutants.observation.encoding import seat_view
from mutant_env.protocol import PASS

# In the `own` layer, the actions' logits are followed by the critic's, by those that the observer's
# side wins and that no side wins, and by a term for passing a costly mix, which `expert-v1` lacks.
CRITIC, OWN_SIDE, NO_SIDE, PASS_OF_COSTLY_MIX = range(moves.NEXT_BLOCK, moves.NEXT_BLOCK + 4)
BASIC_OWN_OUTPUTS, OWN_OUTPUTS = NO_SIDE + 1, PASS_OF_COSTLY_MIX + 1
SEAT_OUTPUTS = moves.PUSH_IN_BLOCK + KINDS * APPEARANCES


@helper
def logit_location(observation: Floats, action: int) -> tuple[int, int, float]:
    """Find an action's logit among the network's outputs.

    Returns:
        The offset of the seat that the action targets, which is 0 for the `own` layer; the index of
        the output; and a shift to add to it. The shift is -log(k) where k pushes share the output,
        so that they split its probability evenly.
    """
    if action < moves.NEXT_BLOCK:
        return 0, action, 0.0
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


@helper
def logit_location_in_edition(
    rules: Record, observation: Floats, own: Floats, action: int
) -> tuple[int, int, float]:
    """Return the `logit_location` for a network that sees editions, with its prior in the shift.

    A printed mix is free, so the network's own logit for a pass in the mix phase is hopelessly low.
    Where mixing is costly, the pass takes the output of the mix that keeps the same cards instead.
    The caller adds the output `PASS_OF_COSTLY_MIX` to it, so that the two can be learnt apart.
    """
    offset, output, shift = logit_location(observation, action)
    if not has_priors(rules):
        return offset, output, shift
    if action == PASS and read_phase(observation) == MIX and mixing_is_costly(own):
        return 0, _mix_of_same_walls(observation), 0.0
    return offset, output, shift + edition_prior(rules, observation, own, action)


@helper
def _mix_of_same_walls(observation: Floats) -> int:
    walls = known_walls(seat_view(observation, 0))
    for action in range(moves.ASSIST_ACTION):
        mix = moves.MIX_OF[action]
        if (mix[HUMAN], mix[GHOUL], mix[FEV]) == walls:
            return action
    return PASS


@compiled
def locate_logits(
    rules: Records,
    observations: Floats,
    own_inputs: Floats,
    rows: Ints,
    actions: Ints,
    locations: Ints,
    shifts: Floats,
) -> None:
    """Fill `locations` (L, 2) and `shifts` (L,) by `logit_location_in_edition`, for L actions."""
    for index in range(len(rows)):
        observation, own = observations[rows[index]], own_inputs[rows[index]][RULE_INPUTS:]
        offset, output, shift = logit_location_in_edition(
            rules[0], observation, own, actions[index]
        )
        locations[index, 0] = offset
        locations[index, 1] = output
        shifts[index] = shift
