"""Each seat's history as events: all that it has seen, its own draws and mixes included.

An event is eight small numbers, which docs/spaces.md explains. They are packed in one integer here.
The engine knows nothing of this: events are read off the state on either side of a move.
"""

import numpy as np

from mutant_env.arrays import Ints, Record
from mutant_env.compiling import helper
from mutant_env.mutants import words
from mutant_env.mutants.engine import play
from mutant_env.mutants.moves import CARD_OF, KIND_OF, OFFSET_OF, SLOT_OF
from mutant_env.mutants.state import offset_of, seat_at
from mutant_env.mutants.vat import wall_at
from mutant_env.mutants.words import KINDS, NONE, PASSING, SLOTS

EVENT_FIELDS = ("kind", "seat", "target", "card", *words.SLOT_LETTERS)
# Each field holds its value plus one, so that zero is padding, or "does not apply".
EVENT_KINDS = (
    *words.MOVE_NAMES[:PASSING],
    *(f"pass {phase}" for phase in words.PHASE_NAMES[: words.PASSABLE_PHASES]),
    *("draw", "walls", "holds", "falls"),
)
_DRAW, _WALLS, _HOLDS, _FALLS = range(len(EVENT_KINDS) - 4, len(EVENT_KINDS))
# In the place of a card.
_UNSEEN = KINDS
_SEAT, _TARGET, _CARD, _FIRST_SLOT = 1, 2, 3, 4
# The move, the wall that it turns up, and the next turn's draw.
MOST_EVENTS_A_MOVE = 3

# `events` has a ring for each seat, and `count[0]` is how many events have gone into each.


@helper
def note_start(rules: Record, state: Record, events: Ints, count: Ints) -> None:
    count[0] = 0
    for seat in range(rules.players):
        for at in range(events.shape[1]):
            events[seat, at] = 0
    for seat in range(rules.players):
        player = state.seats[seat]
        for card in range(KINDS):
            for _ in range(player.hand[card]):
                _note(rules, events, count, _DRAW, seat, NONE, 0, _field(_CARD, card))
        if player.walls:
            _note(rules, events, count, _WALLS, seat, NONE, 0, _walls(player))


@helper
def play_and_note(rules: Record, state: Record, action: int, events: Ints, count: Ints) -> None:
    actor, phase, kind = state.to_act, state.phase, KIND_OF[action]
    target = NONE if OFFSET_OF[action] == NONE else seat_at(rules, actor, OFFSET_OF[action])
    # The seat whose vat may change, and the slot under attack, if there is one.
    answering = phase == words.ASSIST or phase == words.PATCH
    owner = state.push_target if answering else actor if target == NONE else target
    slot = state.push_slot if answering else SLOT_OF[action]
    before, deck_stream = _walls(state.seats[owner]), state.deck_stream
    play(rules, state, action)
    after = _walls(state.seats[owner])

    public, secret = _field(_CARD, CARD_OF[action]), 0
    if kind == PASSING:
        kind += phase
    elif kind == words.WALL:
        public, secret = 0, after - before
    elif kind == words.MIX:
        secret = after
    elif kind == words.PUSH:
        public |= _field(_FIRST_SLOT + slot, _UNSEEN)
    elif kind == words.PATCH:
        public = after - before
    _note(rules, events, count, kind, actor, target, public, secret)
    if (kind == words.PUSH or phase == words.ASSIST) and state.phase != words.ASSIST:
        face = before & 255 << 8 * (_FIRST_SLOT + slot)
        _note(rules, events, count, _HOLDS if after == before else _FALLS, owner, NONE, face, 0)
    if state.deck_stream != deck_stream:
        drawn = _field(_CARD, state.seats[state.turn].drawn)
        _note(rules, events, count, _DRAW, state.turn, NONE, 0, drawn)


@helper
def read_ring(ring: Ints, count: int, latest: Ints) -> None:
    """Oldest first, after any padding."""
    oldest = count % len(ring)
    older = len(ring) - oldest
    for at in range(older):
        latest[np.uint64(at)] = ring[np.uint64(oldest + at)]
    for at in range(oldest):
        latest[np.uint64(older + at)] = ring[np.uint64(at)]


@helper
def _note(
    rules: Record,
    events: Ints,
    count: Ints,
    kind: int,
    seat: int,
    target: int,
    public: int,
    secret: int,
) -> None:
    """`public` and `secret` are fields of cards. The seat and its target see the secret ones."""
    # A card's field holds 1 to 3, so one of its two lowest bits is set.
    hidden = ((secret | secret >> 1) & 0x0101010101010101) * (_UNSEEN + 1)
    at = count[0] % events.shape[1]
    count[0] += 1
    for reader in range(rules.players):
        teammate = (rules.visibility == words.TEAM) & (rules.side[reader] == rules.side[seat])
        sees = (reader == seat) | (reader == target) | (rules.visibility == words.OPEN) | teammate
        event = _field(0, kind) | _field(_SEAT, offset_of(rules, seat, reader)) | public
        event |= (target != NONE) * _field(_TARGET, offset_of(rules, target, reader))
        events[reader, at] = event | (secret if sees else hidden)


@helper
def _field(place: int, value: int) -> int:
    return int(np.int64(value) + 1 << 8 * place)


@helper
def _walls(player: Record) -> int:
    fields = 0
    for slot in range(SLOTS):
        fields |= _field(_FIRST_SLOT + slot, wall_at(player, slot))
    return fields
