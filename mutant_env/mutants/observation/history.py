"""Each seat's history as events: all that it has seen, its own draws and mixes included.

An event is eight small numbers, which docs/spaces.md explains. They are packed in one integer here.
The engine knows nothing of this: events are read off the state on either side of a move. A game
notes each once, with absolute seats and all its cards, and `read_latest` hides what a seat did not see.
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

EVENT_FIELDS = ("kind", "seat", "target", "card", *constants.SLOT_LETTERS)
# Each field holds its value plus one, so that zero is padding, or "does not apply".
EVENT_KINDS = (
    *constants.MOVE_NAMES[:PASS_KIND],
    *(f"pass {phase}" for phase in constants.PHASE_NAMES[: constants.PASSABLE_PHASES]),
    *("draw", "walls", "holds", "falls"),
)
_DRAW, _WALLS, _HOLDS, _FALLS = range(len(EVENT_KINDS) - 4, len(EVENT_KINDS))
# In the place of a card.
_UNSEEN = KINDS
_SEAT, _TARGET, _CARD, _FIRST_SLOT = 1, 2, 3, 4
# The move, the wall that it turns up, and the next turn's draw.
MAX_EVENTS_PER_MOVE = 3

# Marks a noted event whose cards only its seat and its target see.
_SECRET = 128
_WALL_FIELDS = np.array(
    [
        sum(card + 1 << 8 * (_FIRST_SLOT + slot) for slot, card in enumerate(unpack_walls(walls)))
        for walls in range(4**SLOTS)
    ]
)

# `ring` holds the latest events twice over, so that they can be read in one sweep from any place.
# `count[0]` is how many have gone in.


@helper
def record_start(rules: Record, state: Record, ring: Ints, count: Ints) -> None:
    count[0] = 0
    for at in range(len(ring)):
        ring[at] = 0
    for seat in range(rules.players):
        player = state.seats[seat]
        for card in range(KINDS):
            for _ in range(player.hand[card]):
                _record_event(ring, count, _DRAW, seat, NONE, _SECRET | _pack_field(_CARD, card))
        if player.walls:
            _record_event(ring, count, _WALLS, seat, NONE, _SECRET | _WALL_FIELDS[player.walls])


@helper
def play_and_record(rules: Record, state: Record, action: int, ring: Ints, count: Ints) -> None:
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
    _record_event(ring, count, kind + (kind == PASS_KIND) * phase, actor, target, cards)
    if (kind == constants.PUSH or phase == constants.ASSIST) and state.phase != constants.ASSIST:
        face = before & 255 << 8 * (_FIRST_SLOT + slot)
        _record_event(ring, count, _HOLDS if after == before else _FALLS, owner, NONE, face)
    if state.deck_rng != deck_rng:
        drawn = _pack_field(_CARD, state.seats[state.turn].drawn)
        _record_event(ring, count, _DRAW, state.turn, NONE, _SECRET | drawn)


@helper
def read_latest(rules: Record, ring: Ints, count: int, reader: int, latest: Ints) -> None:
    """As many of the latest events as fit, as `reader` saw them. Any padding comes first."""
    # A flag for each seat whose secrets it sees, at the seat's place in a field.
    players, open_to_it = rules.players, 0
    for seat in range(players):
        teammate = (rules.visibility == constants.TEAM) & (rules.side[reader] == rules.side[seat])
        open_to_it |= (
            (seat == reader) | (rules.visibility == constants.OPEN) | teammate
        ) << seat + 1
    half = len(ring) // 2
    oldest = count % half + half - len(latest)
    for at in range(len(latest)):
        event = ring[np.uint64(oldest + at)]
        seat, target = event >> 8 * _SEAT & 255, event >> 8 * _TARGET & 255
        cards = event >> 8 * _CARD << 8 * _CARD
        if (event & _SECRET != 0) & (open_to_it >> seat & 1 == 0) & (target != reader + 1):
            # A card's field holds 1 to 3, so one of its two lowest bits is set.
            cards = ((cards | cards >> 1) & 0x0101010101010101) * (_UNSEEN + 1)
        places = (
            _relative_seat(reader, seat, players) << 8 * _SEAT
            | _relative_seat(reader, target, players) << 8 * _TARGET
        )
        latest[np.uint64(at)] = event & _SECRET - 1 | places | cards


@helper
def _relative_seat(reader: int, field: int, players: int) -> int:
    """A seat's field, counted from the reader. An empty one stays so."""
    return int((field != 0) * (field - reader + players * (field <= reader)))


@helper
def _record_event(ring: Ints, count: Ints, kind: int, seat: int, target: int, cards: int) -> None:
    half = len(ring) // 2
    at = np.uint64(count[0]) % np.uint64(half)
    event = _pack_field(0, kind) | _pack_field(_SEAT, seat) | _pack_field(_TARGET, target) | cards
    ring[at] = ring[at + np.uint64(half)] = event
    count[0] += 1


@helper
def _pack_field(place: int, value: int) -> int:
    return int(np.int64(value) + 1 << 8 * place)
