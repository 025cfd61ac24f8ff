"""Each seat's history as events: all that it has seen, its own draws and mixes included.

An event is eight small numbers, which docs/spaces.md explains. They are packed in one integer here,
a byte each. The engine knows nothing of this: events are read off the state before and after a
move. A game records each once, with absolute seats and all its cards, and `read_latest` hides what
a seat did not see.
"""

import numpy as np

from mutant_env.arrays import Ints, Record
from mutant_env.jit.compiling import helper
from mutant_env.mutants import constants
from mutant_env.mutants.constants import KINDS, NONE, PASS_KIND, SLOTS
from mutant_env.mutants.engine import play
from mutant_env.mutants.moves import CARD_OF, KIND_OF, OFFSET_OF, SLOT_OF
from mutant_env.mutants.state import seat_at
from mutant_env.mutants.vat import unpack_walls

# The columns of a history, in order.
EVENT_FIELDS = ("kind", "seat", "target", "card", *constants.SLOT_LETTERS)
# The names of the kinds of event. Each field of an event, `kind` among them, holds its value plus
# one, so that zero is padding, or "does not apply".
EVENT_KINDS = (
    *constants.MOVE_NAMES[:PASS_KIND],
    *(f"pass {phase}" for phase in constants.PHASE_NAMES[: constants.PASSABLE_PHASES]),
    *("draw", "walls", "holds", "falls"),
)
_DRAW, _WALLS, _HOLDS, _FALLS = range(len(EVENT_KINDS) - 4, len(EVENT_KINDS))
# The value of a card that the reader did not see.
_UNSEEN = KINDS
_SEAT, _TARGET, _CARD, _FIRST_SLOT = 1, 2, 3, 4
# The move, the wall that it turns up, and the next turn's draw.
MAX_EVENTS_PER_MOVE = 3

# Marks a recorded event whose cards only its seat and its target see.
_SECRET = 128
_WALL_FIELDS = np.array(
    [
        sum(card + 1 << 8 * (_FIRST_SLOT + slot) for slot, card in enumerate(unpack_walls(walls)))
        for walls in range(4**SLOTS)
    ]
)

# `buffer` is a ring buffer that holds the latest events twice over, so that they can be read in one
# sweep from any index. `count[0]` is how many have been written.


@helper
def record_start(rules: Record, state: Record, buffer: Ints, count: Ints) -> None:
    """Clear the buffer, and record each seat's starting hand and walls."""
    count[0] = 0
    for index in range(len(buffer)):
        buffer[index] = 0
    for seat in range(rules.players):
        player = state.seats[seat]
        for card in range(KINDS):
            for _ in range(player.hand[card]):
                _record_event(buffer, count, _DRAW, seat, NONE, _SECRET | _pack_field(_CARD, card))
        if player.walls:
            _record_event(buffer, count, _WALLS, seat, NONE, _SECRET | _WALL_FIELDS[player.walls])


@helper
def play_and_record(rules: Record, state: Record, action: int, buffer: Ints, count: Ints) -> None:
    """Play a legal action, and record the move, any wall that it turns up, and any draw."""
    actor, phase, kind = state.to_act, state.phase, KIND_OF[action]
    target = NONE if OFFSET_OF[action] == NONE else seat_at(rules, actor, OFFSET_OF[action])
    # The seat whose vat may change, and the slot under attack, if there is one.
    answering = phase == constants.ASSIST or phase == constants.PATCH
    owner = state.push_target if answering else actor if target == NONE else target
    slot = state.push_slot if answering else SLOT_OF[action]
    before, deck_rng = _WALL_FIELDS[state.seats[owner].walls], state.deck_rng
    play(rules, state, action)
    after = _WALL_FIELDS[state.seats[owner].walls]

    # Conditions multiply rather than branch: across a batch, the kind cannot be predicted.
    cards = (
        (kind != constants.WALL) * _pack_field(_CARD, CARD_OF[action])
        | (kind == constants.WALL) * (_SECRET | after - before)
        | (kind == constants.MIX) * (_SECRET | after)
        | (kind == constants.PUSH) * _pack_field(_FIRST_SLOT + slot, _UNSEEN)
        | (kind == constants.PATCH) * (after - before)
    )
    _record_event(buffer, count, kind + (kind == PASS_KIND) * phase, actor, target, cards)
    if (kind == constants.PUSH or phase == constants.ASSIST) and state.phase != constants.ASSIST:
        face = before & 255 << 8 * (_FIRST_SLOT + slot)
        _record_event(buffer, count, _HOLDS if after == before else _FALLS, owner, NONE, face)
    if state.deck_rng != deck_rng:
        drawn = _pack_field(_CARD, state.seats[state.turn].drawn)
        _record_event(buffer, count, _DRAW, state.turn, NONE, _SECRET | drawn)


@helper
def read_latest(rules: Record, buffer: Ints, count: int, reader: int, latest: Ints) -> None:
    """Fill `latest` with the latest events, as `reader` saw them. Any padding comes first."""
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
        seat, target = event >> 8 * _SEAT & 255, event >> 8 * _TARGET & 255
        cards = event >> 8 * _CARD << 8 * _CARD
        if (event & _SECRET != 0) & (visible_seats >> seat & 1 == 0) & (target != reader + 1):
            # A card's field holds 1 to 3, so one of its two lowest bits is set.
            cards = ((cards | cards >> 1) & 0x0101010101010101) * (_UNSEEN + 1)
        seat_fields = (
            _relative_seat(reader, seat, players) << 8 * _SEAT
            | _relative_seat(reader, target, players) << 8 * _TARGET
        )
        latest[np.uint64(index)] = event & _SECRET - 1 | seat_fields | cards


@helper
def _relative_seat(reader: int, field: int, players: int) -> int:
    """Convert a seat's field into its offset from the reader. An empty field stays zero."""
    return int((field != 0) * (field - reader + players * (field <= reader)))


@helper
def _record_event(buffer: Ints, count: Ints, kind: int, seat: int, target: int, cards: int) -> None:
    capacity = len(buffer) // 2
    index = np.uint64(count[0]) % np.uint64(capacity)
    event = _pack_field(0, kind) | _pack_field(_SEAT, seat) | _pack_field(_TARGET, target) | cards
    buffer[index] = buffer[index + np.uint64(capacity)] = event
    count[0] += 1


@helper
def _pack_field(field_index: int, value: int) -> int:
    return int(np.int64(value) + 1 << 8 * field_index)
