"""Which moves are legal, as a mask over the actions."""

import numpy as np

from mutant_env.arrays import Ints, Masks, Record
from mutant_env.jit.bitsets import flag_writer, has_flag
from mutant_env.jit.compiling import helper
from mutant_env.mutants import moves
from mutant_env.mutants.constants import (
    ASSIST,
    DISCARD,
    FEV,
    GHOUL,
    HUMAN,
    KINDS,
    MAKE,
    MIX,
    PASSABLE_PHASES,
    PATCH,
    PLACE,
    PUSH,
    SLOTS,
)
from mutant_env.mutants.state import kinds_in_hand, seat_at
from mutant_env.mutants.vat import filled_slots, wall_count, walls_of_kind
from mutant_env.protocol import PASS


def _mix_bitmask(allowed: np.ndarray) -> int:
    return sum(1 << int(action) for action in np.flatnonzero(allowed & (moves.KIND_OF == MIX)))


_COUNTS = range(SLOTS + 1)
_MIXES_OF_SIZE: Ints = np.array([_mix_bitmask(moves.MIX_OF.sum(1) == size) for size in _COUNTS])
_MIXES_WITH_AT_MOST: Ints = np.array(
    [[_mix_bitmask(moves.MIX_OF[:, card] <= limit) for limit in _COUNTS] for card in range(KINDS)]
)

_write_actor_actions = flag_writer(moves.NEXT_BLOCK)
_write_block = flag_writer(moves.BLOCK_SIZE)


@helper
def fill_mask(rules: Record, state: Record, mask: Masks) -> bool:
    """Fill the mask of the seat to act, and return whether it can do more than pass.

    Conditions multiply rather than branch: across a batch, the phase cannot be predicted.
    """
    actor, phase = max(state.to_act, 0), state.phase
    player = state.seats[actor]
    kinds = kinds_in_hand(player)
    legal = (
        (phase == MIX) * _legal_mixes(player)
        | (phase == ASSIST) * kinds << moves.ASSIST_ACTION
        | (phase == PATCH) * has_flag(kinds, GHOUL) << moves.PATCH_ACTION
        | (phase == DISCARD) * kinds << moves.DISCARD_ACTION
        | _moves_for_ally(rules.walls_per_vat[actor], phase, kinds, player) << moves.OWN_BLOCK
    )
    _write_actor_actions(legal | (phase < PASSABLE_PHASES) << PASS, mask, 0)
    pushes_at_first_slot = (phase == PUSH) * _pushes_at_first_slot(kinds)
    actor_side, in_reach = rules.side[actor], rules.reach[actor]
    for offset in range(1, rules.players):
        seat = seat_at(rules, actor, offset)
        if rules.side[seat] == actor_side:
            block = _moves_for_ally(rules.walls_per_vat[seat], phase, kinds, state.seats[seat])
        else:
            slots = filled_slots(state.seats[seat]) * has_flag(in_reach, seat)  # E4
            block = pushes_at_first_slot * slots
        _write_block(block, mask, moves.NEXT_BLOCK + (offset - 1) * moves.BLOCK_SIZE)
        legal |= block
    return bool(legal != 0)


@helper
def _legal_mixes(player: Record) -> int:
    """Return the bitmask of the mixes that the player's hand and walls can supply."""
    mixes = _MIXES_OF_SIZE[wall_count(player)]
    for card in range(KINDS):
        owned = player.hand[card] + walls_of_kind(player, card)
        mixes &= _MIXES_WITH_AT_MOST[card, min(owned, SLOTS)]
    return int(mixes)


@helper
def _moves_for_ally(vat_size: int, phase: int, kinds: int, owner: Record) -> int:
    """Return the bitmask of the legal wall, load and make actions in the block of `owner`."""
    finished = wall_count(owner) == vat_size
    return int(
        ((phase == PLACE) & (not finished)) * kinds << moves.WALL_IN_BLOCK
        | ((phase == PLACE) & finished) * has_flag(kinds, FEV) << moves.LOAD_IN_BLOCK
        | ((phase == MAKE) & (owner.fev > 0)) * has_flag(kinds, HUMAN) << moves.MAKE_IN_BLOCK
    )


@helper
def _pushes_at_first_slot(kinds: int) -> int:
    """Return the bitmask of the pushes at slot 0. Times a set of slots, it gives those at each."""
    pushes = 0
    for card in range(KINDS):
        pushes |= has_flag(kinds, card) << card * SLOTS
    return pushes << moves.PUSH_IN_BLOCK
