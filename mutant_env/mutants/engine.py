"""The effect of each move (M4 to M7). `play` trusts that its action is legal."""

import numpy as np

from mutant_env.arrays import Record
from mutant_env.jit.compiling import helper
from mutant_env.jit.rng import GOLDEN_GAMMA, mix64, random_below
from mutant_env.mutants import public_memory, tally
from mutant_env.mutants.constants import (
    ASSIST,
    BEATS,
    DISCARD,
    FEV,
    GHOUL,
    HUMAN,
    KINDS,
    LOAD,
    MAKE,
    MIX,
    NONE,
    PASS_KIND,
    PATCH,
    PLACE,
    PUSH,
    SLOTS,
    WALL,
)
from mutant_env.mutants.moves import CARD_OF, KIND_OF, MIX_OF, OFFSET_OF, SLOT_OF
from mutant_env.mutants.state import has_reached_goal, seat_at, total_cards
from mutant_env.mutants.turn import ask_from, clear_push, end_game
from mutant_env.mutants.vat import set_wall, wall_at, wall_count, walls_of_kind

# Each move returns the phase from which the turn goes on, or this if it has set the phase itself.
PHASE_ALREADY_SET = -1

# Every way to pick one of 1, one of 2, one of 3 and one of 4 cards: a shuffle from one number.
_SHUFFLES = np.array(list(np.ndindex(*range(1, SLOTS + 1))), np.int8)
_BEATS = np.array([BEATS[card] for card in range(KINDS)], np.int8)


@helper
def play(rules: Record, state: Record, action: int) -> None:
    """Apply a legal action to `state`, and advance to the next decision or the end of the game."""
    state.decisions += 1
    kind, card = KIND_OF[action], CARD_OF[action]
    target = seat_at(rules, state.to_act, max(OFFSET_OF[action], 0))
    public_memory.remember_move(state, action, target)
    if kind == PASS_KIND:
        phase = decline(rules, state)
    elif kind == WALL:
        phase = wall(state, card, target)
    elif kind == LOAD:
        phase = load(state, target)
    elif kind == MIX:
        phase = mix(state, action)
    elif kind == PUSH:
        phase = push(rules, state, card, target, SLOT_OF[action])
    elif kind == ASSIST:
        phase = turn_up_wall(rules, state, card)
    elif kind == PATCH:
        phase = patch(rules, state)
    elif kind == MAKE:
        phase = make(rules, state, target)
    else:
        discard(state, state.seats[state.turn], card)
        phase = DISCARD
    if phase != PHASE_ALREADY_SET:
        clear_push(state)
        ask_from(rules, state, phase)


@helper
def wall_beaten_by(card: int) -> int:
    """Return the kind of wall that this card beats (M6)."""
    return int(_BEATS[card])


@helper
def beats(card: int, wall: int) -> bool:
    """Return whether the card, which may be NONE, beats the wall."""
    return card != NONE and wall == wall_beaten_by(card)


@helper
def decline(rules: Record, state: Record) -> int:
    """Pass in the current phase."""
    if state.phase == ASSIST:
        return ask_next_teammate(rules, state)
    if state.phase == PATCH:
        spill(state, state.seats[state.push_target])
        return PLACE
    return MAKE if state.phase == PUSH else int(state.phase + 1)


@helper
def wall(state: Record, card: int, target: int) -> int:
    """Lay a card from the hand as a wall, in the first empty slot of the target's vat."""
    owner = state.seats[target]
    slot = 0
    while wall_at(owner, slot) != NONE:  # R1
        slot += 1
    set_wall(owner, slot, card)
    state.seats[state.turn].hand[card] -= 1
    public_memory.remember_wall_laid(state, state.turn, target, slot)
    return MIX


@helper
def load(state: Record, target: int) -> int:
    """Load an FEV card from the hand into the target's vat."""
    spend(state.seats[state.turn], FEV)
    state.seats[target].fev += 1
    state.tally.fev_loaded += 1
    return MIX


@helper
def mix(state: Record, action: int) -> int:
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
    return PUSH


@helper
def push(rules: Record, state: Record, card: int, target: int, slot: int) -> int:
    """Declare a push. The card is shown, and stays in the hand until the wall is turned up (R8)."""
    state.pushes += 1
    state.tally.pushes += 1
    state.push_card, state.push_target, state.push_slot = card, target, slot
    public_memory.remember_card_shown(state.seats[state.turn], card)
    return ask_next_teammate(rules, state)


@helper
def ask_next_teammate(rules: Record, state: Record) -> int:
    """Offer the assist to the next teammate with a card, or resolve the push if none is left."""
    seat = seat_at(rules, state.to_act, 1)
    while rules.assisting and seat != state.turn:
        if rules.side[seat] == rules.side[state.turn] and total_cards(state.seats[seat].hand) > 0:
            state.phase, state.to_act = ASSIST, seat
            return PHASE_ALREADY_SET
        seat = seat_at(rules, seat, 1)
    return turn_up_wall(rules, state, NONE)


@helper
def turn_up_wall(rules: Record, state: Record, assist: int) -> int:
    """Resolve the push. `assist` is the card added by the seat to act, or NONE."""
    defender, slot = state.seats[state.push_target], state.push_slot
    face = wall_at(defender, slot)
    if not (beats(state.push_card, face) or beats(assist, face)):
        discard(state, state.seats[state.turn], state.push_card)
        if assist != NONE:
            discard(state, state.seats[state.to_act], assist)
        public_memory.remember_wall_shown(defender, slot)
        return MAKE  # R7
    if assist != NONE:
        public_memory.remember_card_shown(state.seats[state.to_act], assist)
    set_wall(defender, slot, NONE)
    state.discards[face] += 1  # R10
    public_memory.remember_wall_fallen(defender, slot, face)
    tally.count_felled_wall(state)
    if rules.patching and face == HUMAN and total_cards(defender.hand) > 0:
        state.phase, state.to_act = PATCH, state.push_target
        return PHASE_ALREADY_SET
    spill(state, defender)
    return PLACE


@helper
def patch(rules: Record, state: Record) -> int:
    """Replace the fallen Human wall with a Ghoul from the defender's hand."""
    defender = state.seats[state.push_target]
    spend(defender, GHOUL)
    set_wall(defender, state.push_slot, GHOUL)
    public_memory.remember_wall_shown(defender, state.push_slot)  # R6
    if not rules.patch_saves_fev:  # R4
        spill(state, defender)
    return MAKE if rules.patch_stops_attacker else PLACE  # R5


@helper
def make(rules: Record, state: Record, target: int) -> int:
    """Make a mutant from a Human in the hand and FEV in the target's vat."""
    player, vat = state.seats[state.turn], state.seats[target]
    discard(state, player, HUMAN)
    fev_used = vat.fev if rules.make_uses_all_fev else 1  # R3
    vat.fev -= fev_used
    state.discards[FEV] += fev_used
    player.mutants += 1  # R13
    tally.note_who_trails(rules, state)
    if has_reached_goal(rules, state, state.turn) and not rules.finish_round:
        end_game(state)
        return PHASE_ALREADY_SET
    return DISCARD


@helper
def spill(state: Record, player: Record) -> None:
    """Discard all the FEV in a broken vat (M4)."""
    state.discards[FEV] += player.fev
    state.tally.fev_spilled += player.fev
    player.fev = 0


@helper
def discard(state: Record, player: Record, card: int) -> None:
    """Move a card from the player's hand to the discards."""
    spend(player, card)
    state.discards[card] += 1


@helper
def spend(player: Record, card: int) -> None:
    """Take a card from the hand, face up."""
    player.hand[card] -= 1
    public_memory.remember_card_spent(player, card)
