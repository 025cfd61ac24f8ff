"""Encoding what a seat may know as an observation. layout.py says where each fact goes."""

import numpy as np

from mutant_env.arrays import Floats, Record
from mutant_env.jit.bitsets import flag_writer, one_hot
from mutant_env.jit.compiling import helper
from mutant_env.jit.intrinsics import record_overlay
from mutant_env.mutants import layout
from mutant_env.mutants.constants import KINDS, NONE, OPEN, TEAM
from mutant_env.mutants.public_memory import seat_flags
from mutant_env.mutants.state import seat_at, seat_offset, total_cards
from mutant_env.mutants.turn import first_seat
from mutant_env.mutants.vat import faces, filled_slots

_table_overlay = record_overlay("table", layout.TABLE_VIEW)
_seat_overlay = record_overlay("seat", layout.SEAT_VIEW)
_write_table_flags = flag_writer(layout.TABLE_INDEX.round)
_write_seat_flags = flag_writer(layout.SEAT_INDEX.mutants)
# For each bitmask of kinds, a hand with one card of each of them.
_HAND_FROM_FLAGS = (np.arange(2**KINDS)[:, None] >> np.arange(KINDS) & 1).astype(np.float32)


@helper
def table_view(observation: Floats) -> Record:
    """Return the observation's table block as a record that shares its memory."""
    return _table_overlay(observation, 0)


@helper
def seat_view(observation: Floats, offset: int) -> Record:
    """Return the block of the seat `offset` places after the observer, as a shared record."""
    return _seat_overlay(observation, layout.TABLE_SIZE + offset * layout.SEAT_SIZE)


@helper
def observe(
    rules: Record, state: Record, observer: int, visibility: int, observation: Floats
) -> None:
    """Overwrite `observation` with what `observer` knows of `state`.

    `visibility` is HIDDEN, TEAM or OPEN. It is passed apart from the rules so that the central
    state can be encoded with all cards open.
    """
    _observe_table(rules, state, observation)
    observer_side = rules.side[observer]
    for offset in range(rules.players):
        seat = seat_at(rules, observer, offset)
        player = state.seats[seat]
        ally = rules.side[seat] == observer_side
        flags = _public_flags(state, seat) | ally << layout.SEAT_INDEX.ally
        known = player.shown | seat_flags(player.laid, observer)
        view = seat_view(observation, offset)
        if offset == 0 or visibility == OPEN or (visibility == TEAM and ally):
            known = filled_slots(player)
            for card in range(KINDS):
                view.hand[card] = player.hand[card]
        else:
            for card in range(KINDS):
                view.hand[card] = _HAND_FROM_FLAGS[player.shown_hand & (1 << KINDS) - 1, card]
        flags |= known << layout.SEAT_INDEX.known | faces(player, known) << layout.SEAT_INDEX.face
        _write_seat_flags(flags, observation, layout.TABLE_SIZE + offset * layout.SEAT_SIZE)
        view.mutants, view.fev, view.hand_size = (
            player.mutants,
            player.fev,
            total_cards(player.hand),
        )
        for card in range(KINDS):
            view.shown_cards[card] = player.shown_cards[card]
    _absolute_seat_view(rules, first_seat(rules, state.round), observer, observation).first = 1
    _absolute_seat_view(rules, state.turn, observer, observation).turn = 1
    # With no actor or no target, this writes a harmless zero to seat 0's flag.
    actor, target = state.to_act, state.push_target
    _absolute_seat_view(rules, max(actor, 0), observer, observation).to_act = actor != NONE
    _absolute_seat_view(rules, max(target, 0), observer, observation).push_target = target != NONE


@helper
def _absolute_seat_view(rules: Record, seat: int, observer: int, observation: Floats) -> Record:
    return seat_view(observation, seat_offset(rules, seat, observer))


@helper
def _observe_table(rules: Record, state: Record, observation: Floats) -> None:
    flags = (
        one_hot(state.phase) << layout.TABLE_INDEX.phase
        | one_hot(state.push_card) << layout.TABLE_INDEX.push_card
        | one_hot(state.push_slot) << layout.TABLE_INDEX.push_slot
        | state.move_kind << layout.TABLE_INDEX.move_kind
        | state.move_card << layout.TABLE_INDEX.move_card
        | state.move_slot << layout.TABLE_INDEX.move_slot
    )
    _write_table_flags(flags, observation, 0)
    view = table_view(observation)
    view.round = state.round / rules.max_rounds
    view.pushes = state.pushes
    view.deck_size = total_cards(state.deck) / total_cards(rules.deck)
    for card in range(KINDS):
        view.discards[card] = state.discards[card] / max(rules.deck[card], 1)


@helper
def _public_flags(state: Record, seat: int) -> int:
    player = state.seats[seat]
    return int(
        filled_slots(player) << layout.SEAT_INDEX.filled
        | player.shown << layout.SEAT_INDEX.shown
        | player.shown_hand << layout.SEAT_INDEX.shown_hand
        | player.passed << layout.SEAT_INDEX.passed
        | seat_flags(state.move_actor, seat) << layout.SEAT_INDEX.move_actor
        | seat_flags(state.move_target, seat) << layout.SEAT_INDEX.move_target
    )
