"""The layout of an observation: the index, shape and meaning of each field.

An observation is one flat float32 array: a table block, then one seat block for each seat, going up
from the observer. Both blocks have a fixed size, so compiled code reads them as records.
"""

from collections import namedtuple
from typing import Any, NamedTuple

import numpy as np

from mutant_env.arrays import Floats, as_array
from mutant_env.errors import InputError
from mutant_env.mutants.constants import KINDS, PASS_KIND, PASSABLE_PHASES, PHASE_NAMES, SLOTS

# Checkpoints record this. Any change to the layout or to its meaning needs a new number.
VERSION = 1
RECENT_MOVES = 3


class Field(NamedTuple):
    """One field of an observation. `meaning` is its description in docs/spaces.md."""

    name: str
    shape: tuple[int, ...]
    meaning: str


# In each block the flags come first, and then the counts.
TABLE_FIELDS = (
    Field("phase", (len(PHASE_NAMES),), f"The current phase: {', '.join(PHASE_NAMES)}"),
    Field("push_card", (KINDS,), "During assist and patch, the attacker's card"),
    Field("push_slot", (SLOTS,), "During assist and patch, the slot under attack"),
    Field(
        "move_kind",
        (RECENT_MOVES, PASS_KIND),
        "The kind of each of the three latest moves other than passes, newest first: "
        "wall, mix, push, assist, patch, make, discard or load",
    ),
    Field(
        "move_card",
        (RECENT_MOVES, KINDS),
        "The card of each of those moves, if it was a push, assist or discard",
    ),
    Field(
        "move_slot",
        (RECENT_MOVES, SLOTS),
        "The target slot of each of those moves, if it was a push",
    ),
    Field("round", (), "The round, divided by `max_rounds`"),
    Field("pushes", (), "The number of pushes so far in this turn"),
    Field("deck_size", (), "Cards in the deck, divided by all the cards in the game"),
    Field("discards", (KINDS,), "Discards of each kind, divided by the game's cards of that kind"),
)
SEAT_FIELDS = (
    Field("first", (), "This seat starts the round, as seat 0 always does without `rotate_start`"),
    Field("ally", (), "This seat is the observer or a teammate"),
    Field("turn", (), "It is this seat's turn"),
    Field("to_act", (), "This seat must decide now, which may be during another seat's turn"),
    Field("push_target", (), "During assist and patch, this seat is under attack"),
    Field("filled", (SLOTS,), "Which slots hold a wall"),
    Field("known", (SLOTS,), "Which of those walls the observer sees or remembers"),
    Field("face", (SLOTS, KINDS), "The card of each known wall, or zeros for any other slot"),
    Field("shown", (SLOTS,), "Which walls every player knows, after a failed push or a patch"),
    Field(
        "shown_hand", (KINDS,), "How many cards of each kind every player knows to be in this hand"
    ),
    Field(
        "passed",
        (PASSABLE_PHASES,),
        "Whether this seat passed when last asked to place, mix, push, assist, patch or make. "
        "It is reset when the seat's turn starts",
    ),
    Field("move_actor", (RECENT_MOVES,), "Which of the three latest moves this seat made"),
    Field(
        "move_target",
        (RECENT_MOVES,),
        "Which of the three latest moves had this seat as their target",
    ),
    Field("mutants", (), "The number of mutants that this seat has made"),
    Field("fev", (), "The number of FEV cards in this seat's vat"),
    Field("hand_size", (), "The number of cards in this seat's hand"),
    Field(
        "hand",
        (KINDS,),
        "The hand's cards of each kind. For a hidden hand, the same as `shown_hand`",
    ),
    Field(
        "shown_cards",
        (KINDS,),
        "How many cards of each kind every player knows to be in this hand and these walls",
    ),
)

TABLE_VIEW = np.dtype([(field.name, np.float32, field.shape) for field in TABLE_FIELDS])
SEAT_VIEW = np.dtype([(field.name, np.float32, field.shape) for field in SEAT_FIELDS])
TABLE_SIZE = TABLE_VIEW.itemsize // 4
SEAT_SIZE = SEAT_VIEW.itemsize // 4


def _field_indices(name: str, view: np.dtype[np.void]) -> Any:
    """Return each field's first index in its block, in a form that Numba reads as constants."""
    fields: Any = view.fields
    indices: Any = namedtuple(name, fields)  # type: ignore[misc]
    return indices(*(field[1] // 4 for field in fields.values()))


TABLE_INDEX = _field_indices("TableAt", TABLE_VIEW)
SEAT_INDEX = _field_indices("SeatAt", SEAT_VIEW)


def observation_size(players: int) -> int:
    """Return the length of one observation for this number of players."""
    return TABLE_SIZE + players * SEAT_SIZE


def observation_slices(players: int) -> dict[str, slice]:
    """Return the slice of the flat observation that each field occupies.

    Args:
        players: The number of seats.

    Returns:
        The slices by field name, in the observation's order. A seat's fields are named by its
        offset from the observer, as in "seat1.known".

    Example:
        >>> observation_slices(players=2)["phase"]
        slice(0, 8, None)
    """
    blocks = [("", TABLE_FIELDS), *((f"seat{offset}.", SEAT_FIELDS) for offset in range(players))]
    slices, start = {}, 0
    for prefix, fields in blocks:
        for field in fields:
            stop = start + int(np.prod(field.shape))
            slices[prefix + field.name] = slice(start, stop)
            start = stop
    return slices


def observation_fields(observations: Floats) -> dict[str, Floats]:
    """Split one observation, or a batch of them, into named fields.

    Args:
        observations: An array of shape (..., observation size).

    Returns:
        An array for each field in docs/spaces.md. Table fields have the shape (..., *field shape),
        and seat fields (..., players, *field shape), by the seat's offset from the observer. They
        are views of `observations` if that is a contiguous float32 array.

    Raises:
        InputError: If the last axis is not the size of an observation for any number of players.

    Example:
        >>> from mutant_env import Game
        >>> observation_fields(Game().observe(0))["hand_size"].tolist()
        [2.0, 1.0]
    """
    array = np.ascontiguousarray(as_array("observations", observations), np.float32)
    players, remainder = divmod(array.shape[-1] - TABLE_SIZE, SEAT_SIZE)
    if remainder or players < 2:
        raise InputError(f"an array of shape {array.shape} does not hold observations")
    table: Any = array[..., :TABLE_SIZE].view(TABLE_VIEW)[..., 0]
    seats: Any = array[..., TABLE_SIZE:].view(SEAT_VIEW)
    return {field.name: table[field.name] for field in TABLE_FIELDS} | {
        field.name: seats[field.name] for field in SEAT_FIELDS
    }


def pushes_upper_bound(players: int) -> int:
    """Return the most pushes in one turn (E11).

    The printed game stays below it: each wall falls once, and once more if it was patched.
    """
    return 2 * SLOTS * players
