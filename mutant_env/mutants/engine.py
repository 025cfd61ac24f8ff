"""What each move does (M4 to M7). `play` trusts that its action is legal."""

import numpy as np

from mutant_env.arrays import Record
from mutant_env.jit.bitsets import has_flag
from mutant_env.jit.compiling import helper
from mutant_env.jit.rng import GOLDEN_GAMMA, mix64, random_below
from mutant_env.mutants import effect_words, events, public_memory, tally
from mutant_env.mutants.cards import discard, spend, spill
from mutant_env.mutants.constants import (
    ASSIST,
    DISCARD,
    FEV,
    GHOUL,
    HUMAN,
    KINDS,
    LOAD,
    MAKE,
    MIX,
    NONE,
    OVER,
    PASS_KIND,
    PATCH,
    PLACE,
    PUSH,
    SLOTS,
    WALL,
)
from mutant_env.mutants.effects import trigger
from mutant_env.mutants.events import SECRET, Recorder, one_card, one_wall, record
from mutant_env.mutants.moves import CARD_OF, KIND_OF, MIX_OF, OFFSET_OF, SLOT_OF
from mutant_env.mutants.state import seat_at, total_cards
from mutant_env.mutants.turn import ask_from, clear_push
from mutant_env.mutants.vat import first_empty_slot, set_wall, wall_at, wall_count, walls_of_kind
from mutant_env.mutants.winning import is_won

# Each move returns the phase from which the turn goes on, OVER if the game ends with it, or this
# if it has set the phase itself.
PHASE_ALREADY_SET = -1

# Every way to pick one of 1, one of 2, one of 3 and one of 4 cards: a shuffle from one number.
_SHUFFLES = np.array(list(np.ndindex(*range(1, SLOTS + 1))), np.int8)


@helper
def play(rules: Record, state: Record, action: int, recorder: Recorder | None) -> None:
    """Apply a legal action to `state`, and advance to the next decision or the end of the game."""
    state.decisions += 1
    kind, card = KIND_OF[action], CARD_OF[action]
    target = seat_at(rules, state.to_act, max(OFFSET_OF[action], 0))
    public_memory.remember_move(state, action, target)
    if kind == PASS_KIND:
        phase = decline(rules, state, recorder)
    elif kind == WALL:
        phase = wall(rules, state, card, target, recorder)
    elif kind == LOAD:
        phase = load(rules, state, target, recorder)
    elif kind == MIX:
        phase = mix(rules, state, action, recorder)
    elif kind == PUSH:
        phase = push(rules, state, card, target, SLOT_OF[action], recorder)
    elif kind == ASSIST:
        phase = assist(rules, state, card, recorder)
    elif kind == PATCH:
        phase = patch(rules, state, recorder)
    elif kind == MAKE:
        phase = make(rules, state, target, recorder)
    else:
        discard(state, state.seats[state.turn], card)
        record(recorder, DISCARD, state.turn, NONE, one_card(card))
        phase = DISCARD
    if phase != PHASE_ALREADY_SET:
        clear_push(state)
        ask_from(rules, state, phase, recorder)


@helper
def beats(rules: Record, card: int, wall: int) -> bool:
    """Return whether the card, which may be NONE, beats the wall (M6, E2)."""
    return card != NONE and has_flag(rules.beats[card], wall) == 1


@helper
def decline(rules: Record, state: Record, recorder: Recorder | None) -> int:
    """Pass in the current phase."""
    record(recorder, PASS_KIND + state.phase, state.to_act, NONE, 0)
    if state.phase == ASSIST:
        return ask_next_teammate(rules, state, recorder)
    if state.phase == PATCH:
        spill_vat(state, state.seats[state.push_target])
        return PLACE
    return MAKE if state.phase == PUSH else int(state.phase + 1)


@helper
def wall(rules: Record, state: Record, card: int, target: int, recorder: Recorder | None) -> int:
    """Lay a card from the hand as a wall, in the first empty slot of the target's vat."""
    slot = first_empty_slot(state.seats[target])  # R1
    set_wall(state.seats[target], slot, card)
    state.seats[state.turn].hand[card] -= 1
    public_memory.remember_wall_laid(state, state.turn, target, slot)
    state.tally.teammate_builds += target != state.turn
    record(recorder, WALL, state.turn, target, SECRET | one_wall(slot, card))
    won = trigger(rules, state, effect_words.ON_WALL_LAID, state.turn, target, NONE, recorder)
    return OVER if won else MIX


@helper
def load(rules: Record, state: Record, target: int, recorder: Recorder | None) -> int:
    """Load an FEV card from the hand into the target's vat."""
    spend(state.seats[state.turn], FEV)
    state.seats[target].fev += 1
    state.tally.fev_loaded += 1
    state.tally.teammate_builds += target != state.turn
    record(recorder, LOAD, state.turn, target, 0)
    won = trigger(rules, state, effect_words.ON_LOAD, state.turn, target, NONE, recorder)
    return OVER if won else MIX


@helper
def mix(rules: Record, state: Record, action: int, recorder: Recorder | None) -> int:
    """Shuffle the cards that the action names into the occupied slots (R9)."""
    player = state.seats[state.turn]
    for card in range(KINDS):
        player.hand[card] += walls_of_kind(player, card) - MIX_OF[action, card]
    humans, ghouls, remaining = MIX_OF[action, HUMAN], MIX_OF[action, GHOUL], wall_count(player)
    state.mix_rng += GOLDEN_GAMMA
    shuffle = random_below(mix64(state.mix_rng), len(_SHUFFLES))
    for slot in range(SLOTS):
        if wall_at(player, slot) != NONE:
            index = _SHUFFLES[shuffle, remaining - 1]
            card = int(index >= humans) + int(index >= humans + ghouls)
            humans -= card == HUMAN
            ghouls -= card == GHOUL
            remaining -= 1
            set_wall(player, slot, card)
    public_memory.forget_card_locations(player)
    state.tally.mixes += 1
    record(recorder, MIX, state.turn, NONE, SECRET | events.all_walls(player))
    won = trigger(rules, state, effect_words.ON_MIX, state.turn, NONE, NONE, recorder)
    return OVER if won else PUSH


@helper
def push(
    rules: Record, state: Record, card: int, target: int, slot: int, recorder: Recorder | None
) -> int:
    """Declare a push. The card is shown, and stays in the hand until the wall is turned up (R8)."""
    state.pushes += 1
    state.tally.pushes += 1
    state.push_card, state.push_target, state.push_slot = card, target, slot
    public_memory.remember_card_shown(state.seats[state.turn], card)
    record(recorder, PUSH, state.turn, target, one_card(card) | one_wall(slot, events.UNSEEN))
    return ask_next_teammate(rules, state, recorder)


@helper
def ask_next_teammate(rules: Record, state: Record, recorder: Recorder | None) -> int:
    """Offer the assist to the next teammate with a card, or resolve the push if none is left."""
    seat = seat_at(rules, state.to_act, 1)
    while rules.assisting and seat != state.turn:
        if rules.side[seat] == rules.side[state.turn] and total_cards(state.seats[seat].hand) > 0:
            state.phase, state.to_act = ASSIST, seat
            return PHASE_ALREADY_SET
        seat = seat_at(rules, seat, 1)
    return turn_up_wall(rules, state, NONE, recorder)


@helper
def assist(rules: Record, state: Record, card: int, recorder: Recorder | None) -> int:
    """Add a card to a teammate's push."""
    state.tally.assists += 1
    record(recorder, ASSIST, state.to_act, NONE, one_card(card))
    return turn_up_wall(rules, state, card, recorder)


@helper
def turn_up_wall(rules: Record, state: Record, added_card: int, recorder: Recorder | None) -> int:
    """Resolve the push. `added_card` is the assist of the seat to act, or NONE."""
    face = wall_at(state.seats[state.push_target], state.push_slot)
    if beats(rules, state.push_card, face) or beats(rules, added_card, face):
        return wall_falls(rules, state, added_card, face, recorder)
    return wall_holds(rules, state, added_card, face, recorder)


@helper
def wall_holds(
    rules: Record, state: Record, added_card: int, face: int, recorder: Recorder | None
) -> int:
    """End a push that failed: its cards are discarded, and everyone knows the wall."""
    owner, slot = state.push_target, state.push_slot
    discard(state, state.seats[state.turn], state.push_card)
    if added_card != NONE:
        discard(state, state.seats[state.to_act], added_card)
    public_memory.remember_wall_shown(state.seats[owner], slot)
    record(recorder, events.HOLDS, owner, NONE, one_wall(slot, face))
    won = trigger(rules, state, effect_words.ON_WALL_HOLDS, state.turn, owner, face, recorder)
    return OVER if won else MAKE  # R7


@helper
def wall_falls(
    rules: Record, state: Record, added_card: int, face: int, recorder: Recorder | None
) -> int:
    """End a push that succeeded: the wall is discarded, and then patched or the vat spills."""
    owner, slot = state.push_target, state.push_slot
    defender = state.seats[owner]
    if added_card != NONE:
        public_memory.remember_card_shown(state.seats[state.to_act], added_card)
    set_wall(defender, slot, NONE)
    state.discards[face] += 1  # R10
    public_memory.remember_wall_fallen(defender, slot, face)
    tally.count_felled_wall(state)
    record(recorder, events.FALLS, owner, NONE, one_wall(slot, face))
    won = trigger(rules, state, effect_words.ON_WALL_FALLS, state.turn, owner, face, recorder)
    if wall_at(defender, slot) == NONE:  # E10: an effect may have rebuilt it.
        patchable = rules.patching and has_flag(rules.patchable, face)  # M7, E3
        if patchable and total_cards(defender.hand) > 0 and not won:
            state.phase, state.to_act = PATCH, owner
            return PHASE_ALREADY_SET
        spill_vat(state, defender)
    return OVER if won else PLACE


@helper
def patch(rules: Record, state: Record, recorder: Recorder | None) -> int:
    """Replace the fallen wall with a Ghoul from the defender's hand."""
    owner, slot = state.push_target, state.push_slot
    defender = state.seats[owner]
    spend(defender, GHOUL)
    set_wall(defender, slot, GHOUL)
    public_memory.remember_wall_shown(defender, slot)  # R6
    state.tally.patches += 1
    record(recorder, PATCH, owner, NONE, one_wall(slot, GHOUL))
    if not rules.patch_saves_fev:  # R4
        spill_vat(state, defender)
    if trigger(rules, state, effect_words.ON_PATCH, owner, state.turn, NONE, recorder):
        return OVER
    return MAKE if rules.patch_stops_attacker else PLACE  # R5


@helper
def make(rules: Record, state: Record, target: int, recorder: Recorder | None) -> int:
    """Make a mutant from a Human in the hand and FEV in the target's vat."""
    player, vat = state.seats[state.turn], state.seats[target]
    discard(state, player, HUMAN)
    fev_used = vat.fev if rules.make_uses_all_fev else 1  # R3
    vat.fev -= fev_used
    state.discards[FEV] += fev_used
    player.mutants += 1  # R13
    record(recorder, MAKE, state.turn, target, 0)
    trigger(rules, state, effect_words.ON_MAKE, state.turn, target, NONE, recorder)
    tally.note_who_trails(rules, state, state.turn)
    return OVER if is_won(rules, state) else DISCARD


@helper
def spill_vat(state: Record, player: Record) -> None:
    """Discard all the FEV in a broken vat (M4)."""
    spill(state, player, player.fev)
