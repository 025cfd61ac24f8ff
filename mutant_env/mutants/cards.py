"""Moving cards between the deck, the hands, the vats and the discards, for moves and effects."""

from mutant_env.arrays import Record
from mutant_env.jit.compiling import helper
from mutant_env.jit.rng import GOLDEN_GAMMA, mix64, random_below
from mutant_env.mutants import public_memory
from mutant_env.mutants.constants import FEV, GHOUL, HUMAN, KINDS, NONE
from mutant_env.mutants.state import total_cards


@helper
def take_from_deck(state: Record) -> int:
    """Take the top card, or return NONE (R11). An empty deck is refilled from the discards."""
    if total_cards(state.deck) == 0:
        state.tally.ran_dry = 1
        for card in range(KINDS):
            state.deck[card] = state.discards[card]
            state.discards[card] = 0
        if total_cards(state.deck) == 0:
            state.tally.nothing_to_draw = 1
            return NONE
    state.deck_rng += GOLDEN_GAMMA
    card = pick_card(state.deck, random_below(mix64(state.deck_rng), total_cards(state.deck)))
    state.deck[card] -= 1
    return card


@helper
def pick_card(counts: Record, index: int) -> int:
    """Return the card at `index` in a pile with these counts that is sorted H, G, F."""
    return int(index >= counts[HUMAN]) + int(index >= counts[HUMAN] + counts[GHOUL])


@helper
def draw(state: Record, player: Record) -> int:
    """Draw a card into the player's hand and return it, or return NONE if there is none."""
    card = take_from_deck(state)
    if card != NONE:
        player.drawn = card
        player.hand[card] += 1
    return card


@helper
def spill(state: Record, player: Record, count: int) -> None:
    """Discard this much FEV from the player's vat."""
    state.discards[FEV] += count
    state.tally.fev_spilled += count
    player.fev -= count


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
