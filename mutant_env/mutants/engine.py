"""What each move does (M4 to M7). `play` trusts that its action is legal."""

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

# Each move returns the phase from which the turn goes on, or this if it has settled that itself.
SETTLED = -1

# Every way to pick one of 1, one of 2, one of 3 and one of 4 cards: a shuffle from one number.
_ORDERS = np.array(list(np.ndindex(*range(1, SLOTS + 1))), np.int8)
_BEATS = np.array([BEATS[card] for card in range(KINDS)], np.int8)


@helper
def play(rules: Record, state: Record, action: int) -> None:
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
    if phase != SETTLED:
        clear_push(state)
        ask_from(rules, state, phase)


@helper
def wall_beaten_by(card: int) -> int:
    """Give the kind of wall that this card beats (M6)."""
    return int(_BEATS[card])


@helper
def beats(card: int, wall: int) -> bool:
    return card != NONE and wall == wall_beaten_by(card)


@helper
def decline(rules: Record, state: Record) -> int:
    if state.phase == ASSIST:
        return ask_next_teammate(rules, state)
    if state.phase == PATCH:
        spill(state, state.seats[state.push_target])
        return PLACE
    return MAKE if state.phase == PUSH else int(state.phase + 1)


@helper
def wall(state: Record, card: int, target: int) -> int:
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
    spend(state.seats[state.turn], FEV)
    state.seats[target].fev += 1
    state.tally.fev_loaded += 1
    return MIX


@helper
def mix(state: Record, action: int) -> int:
    """R9: the named cards are dealt at random into the occupied slots."""
    player = state.seats[state.turn]
    for card in range(KINDS):
        player.hand[card] += walls_of_kind(player, card) - MIX_OF[action, card]
    humans, ghouls, left = MIX_OF[action, HUMAN], MIX_OF[action, GHOUL], wall_count(player)
    state.mix_rng += GOLDEN_GAMMA
    order = random_below(mix64(state.mix_rng), len(_ORDERS))
    for slot in range(SLOTS):
        if wall_at(player, slot) != NONE:
            index = _ORDERS[order, left - 1]
            card = int(index >= humans) + int(index >= humans + ghouls)
            humans -= card == HUMAN
            ghouls -= card == GHOUL
            left -= 1
            set_wall(player, slot, card)
    public_memory.forget_card_locations(player)
    return PUSH


@helper
def push(rules: Record, state: Record, card: int, target: int, slot: int) -> int:
    """R8: the card is shown, and stays in the hand until the wall is turned up."""
    state.pushes += 1
    state.tally.pushes += 1
    state.push_card, state.push_target, state.push_slot = card, target, slot
    public_memory.remember_card_shown(state.seats[state.turn], card)
    return ask_next_teammate(rules, state)


@helper
def ask_next_teammate(rules: Record, state: Record) -> int:
    seat = seat_at(rules, state.to_act, 1)
    while rules.assisting and seat != state.turn:
        if rules.side[seat] == rules.side[state.turn] and total_cards(state.seats[seat].hand) > 0:
            state.phase, state.to_act = ASSIST, seat
            return SETTLED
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
        return SETTLED
    spill(state, defender)
    return PLACE


@helper
def patch(rules: Record, state: Record) -> int:
    defender = state.seats[state.push_target]
    spend(defender, GHOUL)
    set_wall(defender, state.push_slot, GHOUL)
    public_memory.remember_wall_shown(defender, state.push_slot)  # R6
    if not rules.patch_saves_fev:  # R4
        spill(state, defender)
    return MAKE if rules.patch_stops_attacker else PLACE  # R5


@helper
def make(rules: Record, state: Record, target: int) -> int:
    player, vat = state.seats[state.turn], state.seats[target]
    discard(state, player, HUMAN)
    used = vat.fev if rules.make_uses_all_fev else 1  # R3
    vat.fev -= used
    state.discards[FEV] += used
    player.mutants += 1  # R13
    tally.note_who_trails(rules, state)
    if has_reached_goal(rules, state, state.turn) and not rules.finish_round:
        end_game(state)
        return SETTLED
    return DISCARD


@helper
def spill(state: Record, player: Record) -> None:
    """M4: a broken vat loses all its FEV."""
    state.discards[FEV] += player.fev
    state.tally.fev_spilled += player.fev
    player.fev = 0


@helper
def discard(state: Record, player: Record, card: int) -> None:
    spend(player, card)
    state.discards[card] += 1


@helper
def spend(player: Record, card: int) -> None:
    """Take a card from the hand, face up."""
    player.hand[card] -= 1
    public_memory.remember_card_spent(player, card)
