"""The course of a game: the deal, the draw, who is asked, and the end (M1, M3, M5)."""

from mutant_env.arrays import Record
from mutant_env.jit.compiling import helper
from mutant_env.jit.rng import GOLDEN_GAMMA, fold_in, mix64, random_below
from mutant_env.mutants import constants, tally
from mutant_env.mutants.public_memory import forget_card_locations
from mutant_env.mutants.state import seat_at, total_cards
from mutant_env.mutants.vat import set_wall
from mutant_env.mutants.winning import round_decides


@helper
def clear_table(rules: Record, state: Record, deal: int) -> None:
    """Put every card in the deck, clear the public memory, and seed the two RNGs from the deal."""
    state.deck_rng = fold_in(deal, 1)
    state.mix_rng = fold_in(deal, 2)
    state.decisions = state.pushes = state.turn = state.to_act = 0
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
def set_up(rules: Record, state: Record, deal: int) -> None:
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
    _start_turn(rules, state)
    ask_from(rules, state, constants.PLACE)


@helper
def _deal_walls(rules: Record, state: Record) -> None:
    for slot in range(rules.walls_per_vat):
        for seat in range(rules.players):
            if slot < rules.starting_walls[seat]:
                set_wall(state.seats[seat], slot, _take_top_card(state))


@helper
def draw(state: Record, player: Record) -> None:
    """Draw a card into the player's hand. An empty deck is first refilled from the discards."""
    if total_cards(state.deck) == 0:
        state.tally.ran_dry = 1
        for card in range(constants.KINDS):
            state.deck[card] = state.discards[card]
            state.discards[card] = 0
        if total_cards(state.deck) == 0:
            state.tally.nothing_to_draw = 1
            return  # R11
    player.drawn = _take_top_card(state)
    player.hand[player.drawn] += 1


@helper
def _take_top_card(state: Record) -> int:
    state.deck_rng += GOLDEN_GAMMA
    card = pick_card(state.deck, random_below(mix64(state.deck_rng), total_cards(state.deck)))
    state.deck[card] -= 1
    return card


@helper
def pick_card(counts: Record, index: int) -> int:
    """Return the card at `index` in a pile with these counts that is sorted H, G, F."""
    return int(index >= counts[constants.HUMAN]) + int(
        index >= counts[constants.HUMAN] + counts[constants.GHOUL]
    )


@helper
def clear_push(state: Record) -> None:
    """Record that no push is waiting for an assist or a patch."""
    state.push_card = state.push_target = state.push_slot = constants.NONE


@helper
def is_asked(rules: Record, state: Record, phase: int) -> bool:
    """Return whether the turn stops for a decision at this phase. Only public facts decide that."""
    player = state.seats[state.turn]
    cards = total_cards(player.hand)
    if phase == constants.MIX:
        return bool(player.walls != 0 and rules.mixing)
    if phase == constants.DISCARD:
        return bool(cards > rules.hand_limit)
    if cards == 0 or (phase == constants.PUSH and not may_push(rules, state.round, state.pushes)):
        return False
    if phase == constants.PLACE:
        return True
    for seat in range(rules.players):
        ally = rules.side[seat] == rules.side[state.turn]
        if phase == constants.PUSH and not ally and state.seats[seat].walls != 0:
            return True
        if phase == constants.MAKE and ally and state.seats[seat].fev > 0:
            return True
    return False


@helper
def may_push(rules: Record, round_: int, pushes: int) -> bool:
    """Return whether the truce and `max_pushes` allow another push in this turn."""
    return bool(round_ > rules.truce_rounds and pushes < rules.max_pushes)


@helper
def ask_from(rules: Record, state: Record, phase: int) -> None:
    """Advance to the next decision at or after `phase`, through later turns if need be."""
    while not is_asked(rules, state, phase):
        if phase != constants.DISCARD:
            phase = constants.MAKE if phase == constants.PUSH else phase + 1
        elif _next_turn(rules, state):
            phase = constants.PLACE
        else:
            end_game(state)
            return
    state.phase = phase
    state.to_act = state.turn


@helper
def end_game(state: Record) -> None:
    """Mark the game as over. The winners are the `leading_sides`; with none, R14 applies."""
    state.phase = constants.OVER
    state.to_act = constants.NONE


@helper
def first_seat(rules: Record, round_: int) -> int:
    """Return the seat that starts this round."""
    return int((round_ - 1) % rules.players) if rules.rotate_start else 0


@helper
def _next_turn(rules: Record, state: Record) -> bool:
    """Start the next turn, or return False if the game ends here."""
    next_seat = seat_at(rules, state.turn, 1)
    if next_seat != first_seat(rules, state.round):
        state.turn = next_seat
    elif state.round >= rules.max_rounds or (rules.finish_round and round_decides(rules, state)):
        return False
    else:
        state.round += 1
        state.turn = first_seat(rules, state.round)
    _start_turn(rules, state)
    return True


@helper
def _start_turn(rules: Record, state: Record) -> None:
    player = state.seats[state.turn]
    state.pushes = player.passed = 0
    if rules.draw_on_full_hand or total_cards(player.hand) < rules.hand_limit:
        draw(state, player)
