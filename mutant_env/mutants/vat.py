"""A seat's four walls, packed into one byte, so that any question about them is one look-up.

A set of slots is a bitmask in which bit `slot` is set for each member.
"""

import numpy as np

from mutant_env.arrays import Record
from mutant_env.jit.compiling import helper
from mutant_env.mutants.constants import KINDS, NONE, SLOTS

# Two bits a slot, holding the card plus one; so zero is a vat without walls.
_CARDS = (np.arange(4**SLOTS)[:, None] >> 2 * np.arange(SLOTS) & 3) - 1
_IS_KIND = _CARDS[:, :, None] == np.arange(KINDS)
_COUNT = (_CARDS != NONE).sum(axis=1).astype(np.int8)
_COUNT_OF_KIND = _IS_KIND.sum(axis=1).astype(np.int8)
_FILLED = ((_CARDS != NONE) @ 2 ** np.arange(SLOTS)).astype(np.int8)
_FIRST_EMPTY = (_CARDS == NONE).argmax(axis=1).astype(np.int8)
_FACES = (_IS_KIND.reshape(len(_CARDS), -1) @ 2 ** np.arange(SLOTS * KINDS)).astype(np.int16)
# For each set of slots, the mask that selects their bits in the packed byte.
_SLOT_MASKS = np.array(
    [sum(3 << 2 * slot for slot in range(SLOTS) if slots >> slot & 1) for slots in range(2**SLOTS)],
    np.uint8,
)


def pack_walls(cards: list[int]) -> int:
    """Pack each slot's card, or NONE, into one byte."""
    return sum((card + 1) << 2 * slot for slot, card in enumerate(cards))


def unpack_walls(walls: int) -> list[int]:
    """Return each slot's card, or NONE, from the packed byte."""
    return [int(card) for card in _CARDS[walls]]


@helper
def wall_at(player: Record, slot: int) -> int:
    """Return the card in the slot, or NONE."""
    return int(np.int64(player.walls) >> 2 * slot & 3) - 1


@helper
def set_wall(player: Record, slot: int, card: int) -> None:
    """Put a card in the slot, or empty it with NONE."""
    player.walls = np.int64(player.walls) & ~(3 << 2 * slot) | (card + 1) << 2 * slot


@helper
def wall_count(player: Record) -> int:
    """Return the number of walls that the player has."""
    return int(_COUNT[player.walls])


@helper
def walls_of_kind(player: Record, card: int) -> int:
    """Count the player's walls that are this kind of card."""
    return int(_COUNT_OF_KIND[player.walls, card])


@helper
def shown_walls_of_kind(player: Record, card: int) -> int:
    """Count the player's walls that everyone knows to be this kind of card."""
    return int(_COUNT_OF_KIND[player.walls & _SLOT_MASKS[np.uint8(player.shown)], card])


@helper
def filled_slots(player: Record) -> int:
    """Return the bitmask of the slots that hold a wall."""
    return int(_FILLED[player.walls])


@helper
def faces(player: Record, slots: int) -> int:
    """Return the cards in a set of slots as a one-hot bitmask, with bit `slot * KINDS + card`."""
    return int(_FACES[player.walls & _SLOT_MASKS[np.uint8(slots)]])


@helper
def first_empty_slot(player: Record) -> int:
    """Return the slot that the next wall takes (R1). The vat must not be finished."""
    return int(_FIRST_EMPTY[player.walls])


@helper
def vat_is_finished(rules: Record, state: Record, seat: int) -> bool:
    """Return whether the seat's vat has all its walls, so that it can be loaded."""
    return bool(wall_count(state.seats[seat]) == rules.walls_per_vat[seat])
