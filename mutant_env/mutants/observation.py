"""What a seat may know, written into an observation. layout.py says where each fact goes."""

from mutant_env.arrays import Floats, Record
from mutant_env.bitsets import flag_writer, has, one_hot
from mutant_env.compiling import helper
from mutant_env.mutants import layout
from mutant_env.mutants.memory import flags_of_seat
from mutant_env.mutants.state import seat_at, total
from mutant_env.mutants.turn import first_seat
from mutant_env.mutants.vat import faces, filled_slots
from mutant_env.mutants.words import KINDS, OPEN, TEAM
from mutant_env.overlay import record_overlay

_table_overlay = record_overlay("table", layout.TABLE_VIEW)
_seat_overlay = record_overlay("seat", layout.SEAT_VIEW)
_write_table_flags = flag_writer(layout.TABLE_AT.round)
_write_seat_flags = flag_writer(layout.SEAT_AT.mutants)


@helper
def table_view(observation: Floats) -> Record:
    return _table_overlay(observation, 0)


@helper
def seat_view(observation: Floats, offset: int) -> Record:
    """The block of the seat `offset` places after the observer."""
    return _seat_overlay(observation, layout.TABLE_SIZE + offset * layout.SEAT_SIZE)


@helper
def observe(
    rules: Record, state: Record, observer: int, visibility: int, observation: Floats
) -> None:
    _observe_table(rules, state, observation)
    starter = first_seat(rules, state.round)
    for offset in range(rules.players):
        seat = seat_at(rules, observer, offset)
        player = state.seats[seat]
        ally = rules.side[seat] == rules.side[observer]
        sees = (offset == 0) | (visibility == OPEN) | (visibility == TEAM) & ally
        flags = _public_flags(state, seat, starter) | _wall_flags(player, observer, sees)
        start = layout.TABLE_SIZE + offset * layout.SEAT_SIZE
        _write_seat_flags(flags | ally << layout.SEAT_AT.ally, observation, start)
        view = seat_view(observation, offset)
        view.mutants, view.fev, view.hand_size = player.mutants, player.fev, total(player.hand)
        for card in range(KINDS):
            view.hand[card] = player.hand[card] if sees else has(player.shown_hand, card)
            view.shown_cards[card] = player.shown_cards[card]


@helper
def _observe_table(rules: Record, state: Record, observation: Floats) -> None:
    flags = (
        one_hot(state.phase) << layout.TABLE_AT.phase
        | one_hot(state.push_card) << layout.TABLE_AT.push_card
        | one_hot(state.push_slot) << layout.TABLE_AT.push_slot
        | state.move_kind << layout.TABLE_AT.move_kind
        | state.move_card << layout.TABLE_AT.move_card
        | state.move_slot << layout.TABLE_AT.move_slot
    )
    _write_table_flags(flags, observation, 0)
    view = table_view(observation)
    view.round = state.round / rules.max_rounds
    view.pushes = state.pushes
    view.deck_size = total(state.deck) / total(rules.deck)
    for card in range(KINDS):
        view.discards[card] = state.discards[card] / max(rules.deck[card], 1)


@helper
def _public_flags(state: Record, seat: int, starter: int) -> int:
    player = state.seats[seat]
    return int(
        (seat == starter) << layout.SEAT_AT.first
        | (seat == state.turn) << layout.SEAT_AT.turn
        | (seat == state.to_act) << layout.SEAT_AT.to_act
        | (seat == state.push_target) << layout.SEAT_AT.push_target
        | filled_slots(player) << layout.SEAT_AT.filled
        | player.shown << layout.SEAT_AT.shown
        | player.shown_hand << layout.SEAT_AT.shown_hand
        | player.passed << layout.SEAT_AT.passed
        | flags_of_seat(state.move_actor, seat) << layout.SEAT_AT.move_actor
        | flags_of_seat(state.move_target, seat) << layout.SEAT_AT.move_target
    )


@helper
def _wall_flags(player: Record, observer: int, sees: bool) -> int:
    known = sees * filled_slots(player) | player.shown | flags_of_seat(player.laid, observer)
    return int(known << layout.SEAT_AT.known | faces(player, known) << layout.SEAT_AT.face)
