"""The effects of an edition (E5 to E10): which of them an event sets off, and what each does.

The engine calls `trigger` at each event. Each action is a function at the end of this file, which
does it once to one seat, records that as an event, and returns whether it could be done.
"""

from typing import NamedTuple

from mutant_env.arrays import Record
from mutant_env.jit.bitsets import has_flag
from mutant_env.jit.compiling import helper, helper_if_field, subroutine
from mutant_env.jit.rng import GOLDEN_GAMMA, mix64, random_below
from mutant_env.mutants import cards, effect_words, public_memory, tally
from mutant_env.mutants.constants import FEV, MAX_SCORE, NONE, OPEN, SLOTS
from mutant_env.mutants.events import (
    KIND_OF_ACTION,
    KIND_OF_SKIP,
    SECRET,
    Recorder,
    count_effect,
    one_card,
    one_wall,
    record,
    record_outcome,
)
from mutant_env.mutants.measures import ACTED, MET, REACHED
from mutant_env.mutants.state import seat_at, side_score, total_cards
from mutant_env.mutants.vat import first_empty_slot, set_wall, vat_is_finished, wall_at
from mutant_env.mutants.winning import is_won


class Trigger(NamedTuple):
    """An event that effects can follow (E5).

    Attributes:
        when: Its kind, such as ON_LOAD.
        player: The seat that it happens to.
        other: The other seat in it, or NONE.
        wall: The card of the wall that was turned up, or NONE.
    """

    when: int
    player: int
    other: int
    wall: int


@helper_if_field("effects")
def trigger(
    rules: Record,
    state: Record,
    when: int,
    player: int,
    other: int,
    wall: int,
    recorder: Recorder | None,
) -> bool:
    """Apply the effects of an event, and return whether they have ended the game (E10)."""
    if not has_flag(rules.triggers, when):
        return False
    return _apply_effects(rules, state, Trigger(when, player, other, wall), recorder)


@subroutine
def _apply_effects(rules: Record, state: Record, event: Trigger, recorder: Recorder | None) -> bool:
    scores_changed = False
    for index in range(rules.effect_count):  # E9
        effect = rules.effects[index]
        if effect.when != event.when:
            continue
        count_effect(recorder, index, REACHED)
        if not _conditions_hold(rules, state, effect, event):
            continue
        count_effect(recorder, index, MET)
        if _apply_to_seats(rules, state, index, event, recorder):
            count_effect(recorder, index, ACTED)
            scores_changed |= effect.do == effect_words.DO_SCORE
            scores_changed |= effect.do == effect_words.DO_LOSE_MUTANT
    if not scores_changed:
        return False
    for seat in range(rules.players):
        tally.note_who_trails(rules, state, seat)
    return is_won(rules, state)


@helper
def _conditions_hold(rules: Record, state: Record, effect: Record, event: Trigger) -> bool:
    """Return whether all of the effect's conditions hold (E6). An empty bitmask is no condition."""
    if effect.seats and not has_flag(effect.seats, event.player):
        return False
    if effect.cards and not has_flag(effect.cards, state.push_card):
        return False
    if effect.walls and not has_flag(effect.walls, event.wall):
        return False
    return bool(effect.standing == NONE or effect.standing == _standing(rules, state, event.player))


@helper
def _standing(rules: Record, state: Record, seat: int) -> int:
    """Return BEHIND or AHEAD for the seat's side, or NONE if it shares the lead."""
    score, standing = side_score(rules, state, seat), effect_words.AHEAD
    for rival in range(rules.players):
        if rules.side[rival] != rules.side[seat]:
            # The parts of their goals that they have made, compared without a division.
            lead = score * rules.goal[rival] - side_score(rules, state, rival) * rules.goal[seat]
            if lead < 0:
                return effect_words.BEHIND
            if lead == 0:
                standing = NONE
    return standing


@helper
def _apply_to_seats(
    rules: Record, state: Record, index: int, event: Trigger, recorder: Recorder | None
) -> bool:
    """Do an effect's action to each seat that it names, and return whether anything changed."""
    effect, acted = rules.effects[index], False
    for offset in range(rules.players):
        seat = seat_at(rules, event.player, offset)
        if not _is_named(rules, state, effect, event, seat):
            continue
        done = 0
        while done < effect.times and _do_once(rules, state, effect, event.player, seat, recorder):
            done += 1
        if done:
            record_outcome(recorder, state, index, event.player, seat, done)
            acted = True
    return acted


@helper
def _is_named(rules: Record, state: Record, effect: Record, event: Trigger, seat: int) -> bool:
    """Return whether the effect's `who` names this seat (E7)."""
    if effect.who == effect_words.PLAYER:
        return seat == event.player
    if effect.who == effect_words.OTHER:
        return seat == event.other
    if effect.who == effect_words.RIVALS:
        return bool(rules.side[seat] != rules.side[event.player])
    if effect.who == effect_words.EVERYONE:
        return True
    return bool(seat == state.turn)  # For the actions that take no `who`.


@helper
def _do_once(
    rules: Record, state: Record, effect: Record, player: int, seat: int, recorder: Recorder | None
) -> bool:
    action, kind = effect.do, KIND_OF_ACTION[effect.do]
    if action == effect_words.DO_DRAW:
        done = draw(state, seat, kind, recorder)
    elif action == effect_words.DO_DISCARD:
        done = discard(state, seat, kind, recorder)
    elif action == effect_words.DO_STEAL_CARD:
        done = steal_card(state, seat, player, kind, recorder)
    elif action == effect_words.DO_STEAL_FEV:
        done = steal_fev(state, seat, player, kind, recorder)
    elif action == effect_words.DO_SPILL:
        done = spill(state, seat, kind, recorder)
    elif action == effect_words.DO_BUILD:
        done = build(rules, state, seat, kind, recorder)
    elif action == effect_words.DO_REVEAL:
        done = reveal(rules, state, seat, kind, recorder)
    elif action == effect_words.DO_SCORE:
        done = score(state, seat, kind, recorder)
    elif action == effect_words.DO_LOSE_MUTANT:
        done = lose_mutant(state, seat, kind, recorder)
    elif action == effect_words.DO_LOSE_CARD:
        done = lose_card(state, seat, kind, recorder)
    else:
        done = skip(state, seat, effect.phase, recorder)
    return done


# The actions (E8). `kind` is the kind of event that each records.


@helper
def draw(state: Record, seat: int, kind: int, recorder: Recorder | None) -> bool:
    """Draw a card, whatever the hand's limit."""
    card = cards.draw(state, state.seats[seat])
    if card == NONE:
        return False
    record(recorder, kind, seat, NONE, SECRET | one_card(card))
    return True


@helper
def discard(state: Record, seat: int, kind: int, recorder: Recorder | None) -> bool:
    """Discard a random card of the hand, face up."""
    player = state.seats[seat]
    if total_cards(player.hand) == 0:
        return False
    card = _random_card(state, player)
    cards.discard(state, player, card)
    record(recorder, kind, seat, NONE, one_card(card))
    return True


@helper
def steal_card(state: Record, seat: int, thief: int, kind: int, recorder: Recorder | None) -> bool:
    """Give the thief a random card of the hand, which only those two see."""
    player = state.seats[seat]
    if seat == thief or total_cards(player.hand) == 0:
        return False
    card = _random_card(state, player)
    player.hand[card] -= 1
    state.seats[thief].hand[card] += 1
    public_memory.remember_card_given(player)
    record(recorder, kind, seat, thief, SECRET | one_card(card))
    return True


@helper
def steal_fev(state: Record, seat: int, thief: int, kind: int, recorder: Recorder | None) -> bool:
    """Move an FEV from the vat to the thief's hand, face up."""
    if seat == thief or state.seats[seat].fev == 0:
        return False
    state.seats[seat].fev -= 1
    state.seats[thief].hand[FEV] += 1
    public_memory.remember_card_shown(state.seats[thief], FEV)
    record(recorder, kind, seat, thief, one_card(FEV))
    return True


@helper
def spill(state: Record, seat: int, kind: int, recorder: Recorder | None) -> bool:
    """Discard an FEV from the vat."""
    if state.seats[seat].fev == 0:
        return False
    cards.spill(state, state.seats[seat], 1)
    record(recorder, kind, seat, NONE, one_card(FEV))
    return True


@helper
def build(rules: Record, state: Record, seat: int, kind: int, recorder: Recorder | None) -> bool:
    """Lay the top card of the deck face down in the first empty slot."""
    if vat_is_finished(rules, state, seat):
        return False
    card = cards.take_from_deck(state)
    if card == NONE:
        return False
    slot = first_empty_slot(state.seats[seat])
    set_wall(state.seats[seat], slot, card)
    record(recorder, kind, seat, NONE, SECRET | one_wall(slot, card))
    return True


@helper
def reveal(rules: Record, state: Record, seat: int, kind: int, recorder: Recorder | None) -> bool:
    """Show the first wall that the table does not know. With open cards it knows them all."""
    player = state.seats[seat]
    for slot in range(SLOTS):
        card = wall_at(player, slot)
        if card != NONE and not has_flag(player.shown, slot) and rules.visibility != OPEN:
            public_memory.remember_wall_shown(player, slot)
            record(recorder, kind, seat, NONE, one_wall(slot, card))
            return True
    return False


@helper
def score(state: Record, seat: int, kind: int, recorder: Recorder | None) -> bool:
    """Gain a mutant."""
    if state.seats[seat].mutants >= MAX_SCORE:
        return False
    state.seats[seat].mutants += 1
    record(recorder, kind, seat, NONE, 0)
    return True


@helper
def lose_mutant(state: Record, seat: int, kind: int, recorder: Recorder | None) -> bool:
    """Lose a mutant."""
    if state.seats[seat].mutants == 0:
        return False
    state.seats[seat].mutants -= 1
    record(recorder, kind, seat, NONE, 0)
    return True


@helper
def lose_card(state: Record, seat: int, kind: int, recorder: Recorder | None) -> bool:
    """Discard a card of the kind that the seat pushed with."""
    player = state.seats[seat]
    if player.hand[state.push_card] == 0:
        return False
    cards.discard(state, player, state.push_card)
    record(recorder, kind, seat, NONE, one_card(state.push_card))
    return True


@helper
def skip(state: Record, seat: int, phase: int, recorder: Recorder | None) -> bool:
    """Leave a phase out for the rest of the seat's turn."""
    if has_flag(state.skipped, phase):
        return False
    state.skipped |= 1 << phase
    record(recorder, KIND_OF_SKIP[phase], seat, NONE, 0)
    return True


@helper
def _random_card(state: Record, player: Record) -> int:
    """Pick a card of a hand that is not empty. Effects have an RNG apart from the deck's."""
    state.effect_rng += GOLDEN_GAMMA
    index = random_below(mix64(state.effect_rng), total_cards(player.hand))
    return cards.pick_card(player.hand, index)
