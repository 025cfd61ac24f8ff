"""Which of the network's outputs is the logit of each action.

The trunk gives those of the actions that name no other seat. A head that all other seats share
gives the rest, with one output for all pushes of a card at walls of one look.
"""

import math

from mutant_agents.expert.inputs import APPEARANCES, wall_appearance
from mutant_env.arrays import Floats
from mutant_env.jit.compiling import helper
from mutant_env.mutants import moves
from mutant_env.mutants.constants import KINDS, PUSH, SLOTS
from mutant_env.mutants.observation.encoding import seat_view

# After the actions' logits come the critic's, and those that the own side wins and that none does.
CRITIC, OWN_SIDE, NO_SIDE = range(moves.NEXT_BLOCK, moves.NEXT_BLOCK + 3)
OWN_OUTPUTS = NO_SIDE + 1
SEAT_OUTPUTS = moves.PUSH_IN_BLOCK + KINDS * APPEARANCES


@helper
def logit_location(observation: Floats, action: int) -> tuple[int, int, float]:
    """The seat's offset, its output, and what to add so that alike pushes share their chance."""
    if action < moves.NEXT_BLOCK:
        return 0, action, 0.0
    offset = int(moves.OFFSET_OF[action])
    if moves.KIND_OF[action] != PUSH:
        return offset, action - moves.NEXT_BLOCK - (offset - 1) * moves.BLOCK_SIZE, 0.0
    view = seat_view(observation, offset)
    look, alike = wall_appearance(view, moves.SLOT_OF[action]), 0
    for slot in range(SLOTS):
        alike += view.filled[slot] > 0 and wall_appearance(view, slot) == look
    output = moves.PUSH_IN_BLOCK + int(moves.CARD_OF[action]) * APPEARANCES + look
    return offset, output, -math.log(max(alike, 1))
