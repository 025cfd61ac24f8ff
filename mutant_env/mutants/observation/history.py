"""Each seat's history: the recorded events as it saw them, its own draws and mixes included."""

import numpy as np

from mutant_env.arrays import Ints, Record
from mutant_env.jit.compiling import helper
from mutant_env.mutants import constants
from mutant_env.mutants.events import CARD_FIELD, SEAT_FIELD, SECRET, TARGET_FIELD, UNSEEN


@helper
def read_latest(rules: Record, buffer: Ints, count: int, reader: int, latest: Ints) -> None:
    """Fill `latest` with the latest events, as `reader` saw them. Any padding comes first.

    `buffer` is a recorder's ring buffer, to which `count` events have been written.
    """
    # Bit `seat + 1`, which is the seat's value in a field, is set if the reader sees its cards.
    players, visible_seats = rules.players, 0
    for seat in range(players):
        teammate = (rules.visibility == constants.TEAM) & (rules.side[reader] == rules.side[seat])
        visible_seats |= (
            (seat == reader) | (rules.visibility == constants.OPEN) | teammate
        ) << seat + 1
    capacity = len(buffer) // 2
    oldest = count % capacity + capacity - len(latest)
    for index in range(len(latest)):
        event = buffer[np.uint64(oldest + index)]
        seat, target = event >> 8 * SEAT_FIELD & 255, event >> 8 * TARGET_FIELD & 255
        cards = event >> 8 * CARD_FIELD << 8 * CARD_FIELD
        if (event & SECRET != 0) & ((visible_seats >> seat | visible_seats >> target) & 1 == 0):
            # A card's field holds 1 to 3, so one of its two lowest bits is set.
            cards = ((cards | cards >> 1) & 0x0101010101010101) * (UNSEEN + 1)
        seat_fields = (
            _relative_seat(reader, seat, players) << 8 * SEAT_FIELD
            | _relative_seat(reader, target, players) << 8 * TARGET_FIELD
        )
        latest[np.uint64(index)] = event & SECRET - 1 | seat_fields | cards


@helper
def _relative_seat(reader: int, field: int, players: int) -> int:
    """Convert a seat's field into its offset from the reader. An empty field stays zero."""
    return int((field != 0) * (field - reader + players * (field <= reader)))
