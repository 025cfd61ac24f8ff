"""Sampled worlds (determinizations): whole states that agree with an observation."""

from mutant_agents.scripted import features
from mutant_env.arrays import Bits, Doubles, Floats, Record
from mutant_env.jit.compiling import helper
from mutant_env.jit.rng import GOLDEN_GAMMA, fold_in, mix64, random_below, uniform
from mutant_env.mutants.constants import FEV, GHOUL, HUMAN, KINDS, NONE, PASS_KIND, SLOTS
from mutant_env.mutants.layout import RECENT_MOVES
from mutant_env.mutants.observation.encoding import seat_view, table_view
from mutant_env.mutants.public_memory import FLAGS_PER_SEAT
from mutant_env.mutants.state import seat_at, total_cards
from mutant_env.mutants.turn import clear_table
from mutant_env.mutants.vat import set_wall, wall_at

# The locations of a hidden card, which are the middle axis of `card_priors`.
IN_WALL, IN_HAND = range(2)


@helper
def restore_known_state(rules: Record, observation: Floats, state: Record) -> None:
    """Put all that the observer knows into `state`. Every unseen card is left in its deck."""
    clear_table(rules, state, 0)
    table, observer = table_view(observation), features.observer_seat(rules, observation)
    state.phase = features.read_phase(observation)
    state.round = features.read_round(rules, observation)
    state.pushes = int(table.pushes)
    state.push_card, state.push_slot = (
        _one_hot_index(table.push_card),
        _one_hot_index(table.push_slot),
    )
    state.to_act = NONE
    for age in range(RECENT_MOVES):
        state.move_kind |= _pack_flags(table.move_kind[age]) << age * PASS_KIND
        state.move_card |= _pack_flags(table.move_card[age]) << age * KINDS
        state.move_slot |= _pack_flags(table.move_slot[age]) << age * SLOTS
    unseen = features.unseen_cards(rules, observation)
    for card in range(KINDS):
        state.deck[card] = max(unseen[card], 0)
        state.discards[card] = int(table.discards[card] * rules.deck[card] + 0.5)
    for offset in range(rules.players):
        seat = seat_at(rules, observer, offset)
        _restore_seat(state, observer, seat, seat_view(observation, offset))


@helper
def deal_unseen(
    rules: Record, observation: Floats, card_priors: Doubles, seed: int, state: Record
) -> None:
    """Deal the unseen cards into a state that `restore_known_state` has filled.

    `card_priors[offset, location, card]` weighs each unseen card.
    """
    observer = features.observer_seat(rules, observation)
    state.deck_rng, state.mix_rng = fold_in(seed, 1), fold_in(seed, 2)
    state.effect_rng = fold_in(seed, 4)
    rng = fold_in(seed, 3)
    # Cards that a seat is known to own go first, so that no other seat can use them up.
    for offset in range(1, rules.players):
        view, player = seat_view(observation, offset), state.seats[seat_at(rules, observer, offset)]
        for card in range(KINDS):
            for _ in range(
                player.shown_cards[card]
                - features.known_hand(view)[card]
                - features.known_walls(view)[card]
            ):
                rng += GOLDEN_GAMMA
                slot = _sample_slot(player, view, card_priors[offset], card, mix64(rng))
                _take_from_deck(state, player, card, slot)
    for offset in range(1, rules.players):
        view, player = seat_view(observation, offset), state.seats[seat_at(rules, observer, offset)]
        for slot in range(SLOTS):
            if view.filled[slot] and wall_at(player, slot) == NONE:
                rng += GOLDEN_GAMMA
                card = _sample_card(state, card_priors[offset, IN_WALL], mix64(rng))
                _take_from_deck(state, player, card, slot)
        for _ in range(int(view.hand_size) - total_cards(player.hand)):
            rng += GOLDEN_GAMMA
            _take_from_deck(
                state, player, _sample_card(state, card_priors[offset, IN_HAND], mix64(rng)), NONE
            )


@helper
def seed_chance(state: Record, seed: Bits) -> None:
    """Seed a world's draws, mixes and random effects."""
    state.deck_rng, state.mix_rng, state.effect_rng = seed, ~seed, mix64(seed)


@helper
def _restore_seat(state: Record, observer: int, seat: int, view: Record) -> None:
    player = state.seats[seat]
    if view.turn:
        state.turn = seat
    if view.to_act:
        state.to_act = seat
    if view.push_target:
        state.push_target = seat
    state.move_actor |= _pack_flags(view.move_actor) << FLAGS_PER_SEAT * seat
    state.move_target |= _pack_flags(view.move_target) << FLAGS_PER_SEAT * seat
    player.fev, player.mutants = int(view.fev), int(view.mutants)
    player.shown, player.passed = _pack_flags(view.shown), _pack_flags(view.passed)
    player.shown_hand = _pack_flags(view.shown_hand)
    if view.ally and seat != observer:
        player.laid = (_pack_flags(view.known) & ~player.shown) << FLAGS_PER_SEAT * observer
    for card in range(KINDS):
        player.hand[card] = int(view.hand[card])
        player.shown_cards[card] = int(view.shown_cards[card])
    for slot in range(SLOTS):
        set_wall(player, slot, _one_hot_index(view.face[slot]))


@helper
def _take_from_deck(state: Record, player: Record, card: int, slot: int) -> None:
    """Move a card from the deck into a slot, or for NONE into the hand."""
    if state.deck[card] > 0:
        state.deck[card] -= 1
        if slot == NONE:
            player.hand[card] += 1
        else:
            set_wall(player, slot, card)


@helper
def _sample_slot(player: Record, view: Record, card_priors: Doubles, card: int, bits: Bits) -> int:
    """Choose a hidden slot for a card that the seat is known to own, or NONE for its hand."""
    open_slots = 0
    for slot in range(SLOTS):
        open_slots += view.filled[slot] > 0 and wall_at(player, slot) == NONE
    in_wall = open_slots * card_priors[IN_WALL, card]
    in_hand = (view.hand_size - total_cards(player.hand)) * card_priors[IN_HAND, card]
    if uniform(bits) * (in_wall + in_hand) < in_wall:
        to_skip = random_below(mix64(bits), open_slots)
        for slot in range(SLOTS):
            if view.filled[slot] and wall_at(player, slot) == NONE:
                if to_skip == 0:
                    return slot
                to_skip -= 1
    return NONE


@helper
def _sample_card(state: Record, card_priors: Doubles, bits: Bits) -> int:
    humans, ghouls = state.deck[HUMAN] * card_priors[HUMAN], state.deck[GHOUL] * card_priors[GHOUL]
    point = uniform(bits) * (humans + ghouls + state.deck[FEV] * card_priors[FEV])
    return int(point >= humans) + int(point >= humans + ghouls)


@helper
def _pack_flags(values: Floats) -> int:
    flags = 0
    for index in range(len(values)):
        flags |= int(values[index] > 0) << index
    return flags


@helper
def _one_hot_index(one_hot: Floats) -> int:
    for index in range(len(one_hot)):
        if one_hot[index]:
            return index
    return NONE
