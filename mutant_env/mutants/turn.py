"""The course of a game: the deal, the draw, who is asked, and the end (M1, M3, M5)."""

from mutant_env.arrays import Record
from mutant_env.jit.bitsets import has_flag
from mutant_env.jit.compiling import helper
from mutant_env.jit.rng import fold_in
from mutant_env.mutants import constants, events, tally
from mutant_env.mutants.cards import draw, take_from_deck
from mutant_env.mutants.constants import NONE
from mutant_env.mutants.effect_words import ON_TURN_START
from mutant_env.mutants.effects import trigger
from mutant_env.mutants.events import Recorder
from mutant_env.mutants.public_memory import forget_card_locations
from mutant_env.mutants.state import seat_at, total_cards
from mutant_env.mutants.vat import set_wall
from mutant_env.mutants.winning import round_decides


@helper
def clear_table(rules: Record, state: Record, deal: int) -> None:
    """Put every card in the deck, clear the public memory, and seed the RNGs from the deal."""
    state.deck_rng = fold_in(deal, 1)
    state.mix_rng = fold_in(deal, 2)
    state.effect_rng = fold_in(deal, 3)
    state.decisions = state.pushes = state.skipped = state.turn = state.to_act = 0
    state.round = 1
    state.phase = constants.PLACE
    clear_push(state)
    tally.clear(state.tally)
    state.move_kind = state.move_card = state.move_slot = state.move_actor = state.move_target = 0
    for card in range(constants.KINDS):
        state.deck[card] = rules.deck[card]
        state.discards[card] = 0
    for seat in range(rules.players):
        player = state.seats[seat]
        player.walls = player.fev = player.mutants = player.passed = player.behind = 0
        for card in range(constants.KINDS):
            player.hand[card] = player.shown_cards[card] = 0
        forget_card_locations(player)


@helper
def set_up(rules: Record, state: Record, deal: int, recorder: Recorder | None) -> None:
    """Deal round the table (M3), then start seat 0's turn (R15)."""
    clear_table(rules, state, deal)
    dealing = True
    while dealing:
        dealing = False
        for seat in range(rules.players):
            if total_cards(state.seats[seat].hand) < rules.starting_hand[seat]:
                draw(state, state.seats[seat])
                dealing = True
    _deal_walls(rules, state)
    _draw_for_turn(rules, state)
    events.record_start(rules, state, recorder)
    ask_from(rules, state, _trigger_turn_start(rules, state, recorder), recorder)


@helper
def _deal_walls(rules: Record, state: Record) -> None:
    for slot in range(constants.SLOTS):
        for seat in range(rules.players):
            if slot < rules.starting_walls[seat]:
                set_wall(state.seats[seat], slot, take_from_deck(state))


@helper
def clear_push(state: Record) -> None:
    """Record that no push is waiting for an assist or a patch."""
    state.push_card = state.push_target = state.push_slot = NONE


@helper
def is_asked(rules: Record, state: Record, phase: int) -> bool:
    """Return whether the turn stops for a decision at this phase. Only public facts decide that."""
    player = state.seats[state.turn]
    cards = total_cards(player.hand)
    if has_flag(state.skipped, phase):
        return False
    if phase == constants.MIX:
        return bool(player.walls != 0 and rules.mixing)
    if phase == constants.DISCARD:
        return bool(cards > rules.hand_limit[state.turn])
    if cards == 0 or (phase == constants.PUSH and not may_push(rules, state.round, state.pushes)):
        return False
    if phase == constants.PLACE:
        return True
    if phase == constants.PUSH:
        return _has_wall_to_push(rules, state)
    return _side_has_fev(rules, state)


@helper
def _has_wall_to_push(rules: Record, state: Record) -> bool:
    """Return whether an opponent within reach has a wall (R7, E4)."""
    in_reach = rules.reach[state.turn]
    for seat in range(rules.players):
        if has_flag(in_reach, seat) and state.seats[seat].walls != 0:
            return True
    return False


@helper
def _side_has_fev(rules: Record, state: Record) -> bool:
    side = rules.side[state.turn]
    for seat in range(rules.players):
        if rules.side[seat] == side and state.seats[seat].fev > 0:
            return True
    return False


@helper
def may_push(rules: Record, round_: int, pushes: int) -> bool:
    """Return whether the truce, `max_pushes` and E11 allow another push in this turn."""
    return bool(round_ > rules.truce_rounds and pushes < rules.max_pushes)


@helper
def ask_from(rules: Record, state: Record, phase: int, recorder: Recorder | None) -> None:
    """Advance to the next decision at or after `phase`, through later turns if need be.

    If the game ends first, or `phase` is OVER, the winners are the `leading_sides`. With none, R14
    applies.
    """
    last_idle_round = state.round + constants.MAX_IDLE_ROUNDS
    while phase != constants.OVER and not is_asked(rules, state, phase):
        if phase != constants.DISCARD:
            phase = constants.MAKE if phase == constants.PUSH else phase + 1
        elif state.round > last_idle_round and rules.effect_count:
            # Effects that keep every seat from deciding could run on for a million rounds.
            state.round, phase = rules.max_rounds, constants.OVER
        else:
            phase = _next_turn(rules, state, recorder)
    state.phase = phase
    state.to_act = NONE if phase == constants.OVER else state.turn


@helper
def first_seat(rules: Record, round_: int) -> int:
    """Return the seat that starts this round."""
    return int((round_ - 1) % rules.players) if rules.rotate_start else 0


@helper
def _next_turn(rules: Record, state: Record, recorder: Recorder | None) -> int:
    """Start the next turn and return its first phase, or return OVER if the game ends here."""
    next_seat = seat_at(rules, state.turn, 1)
    if next_seat != first_seat(rules, state.round):
        state.turn = next_seat
    elif state.round >= rules.max_rounds or (rules.finish_round and round_decides(rules, state)):
        return constants.OVER
    else:
        state.round += 1
        state.turn = first_seat(rules, state.round)
    state.pushes = state.skipped = state.seats[state.turn].passed = 0
    card = _draw_for_turn(rules, state)
    if card != NONE:
        events.record(
            recorder, events.DRAW, state.turn, NONE, events.SECRET | events.one_card(card)
        )
    return _trigger_turn_start(rules, state, recorder)


@helper
def _draw_for_turn(rules: Record, state: Record) -> int:
    """Play the draw phase (M5), and return the card that was drawn, or NONE."""
    player = state.seats[state.turn]
    if rules.draw_on_full_hand or total_cards(player.hand) < rules.hand_limit[state.turn]:
        return draw(state, player)
    return NONE


@helper
def _trigger_turn_start(rules: Record, state: Record, recorder: Recorder | None) -> int:
    """Apply the effects that follow a turn's draw, and return the phase that comes next."""
    won = trigger(rules, state, ON_TURN_START, state.turn, NONE, NONE, recorder)
    return constants.OVER if won else constants.PLACE
