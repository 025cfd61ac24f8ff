"""What everyone at the table remembers. Nothing here changes the course of a game.

`shown_hand` is the least count of each kind in a seat's hand, which never exceeds 1.
`shown_cards` is the least count in its hand and walls together, so it outlasts a mix. Both follow
from public moves alone.
"""

from mutant_env.arrays import Record
from mutant_env.jit.bitsets import has_flag, one_hot
from mutant_env.jit.compiling import helper
from mutant_env.mutants.constants import KINDS, MAX_PLAYERS, NONE, PASS_KIND, SLOTS, WALL
from mutant_env.mutants.layout import RECENT_MOVES
from mutant_env.mutants.moves import CARD_OF, KIND_OF, OFFSET_OF, SLOT_OF
from mutant_env.mutants.vat import shown_walls_of_kind, wall_at

# `move_actor`, `move_target` and `laid` hold this many flags for each seat.
FLAGS_PER_SEAT = 4
_EVERY_SEAT = sum(1 << FLAGS_PER_SEAT * seat for seat in range(MAX_PLAYERS))
_OLDER_MOVES = _EVERY_SEAT * (2**RECENT_MOVES - 2)


@helper
def seat_flags(flags: int, seat: int) -> int:
    """Extract one seat's flags from a field that packs those of all seats."""
    return (flags >> FLAGS_PER_SEAT * seat) & ((1 << FLAGS_PER_SEAT) - 1)


@helper
def remember_move(state: Record, action: int, target: int) -> None:
    """Record a pass in the seat's `passed` flags, or any other move among the recent moves."""
    kind, player = KIND_OF[action], state.seats[state.to_act]
    if kind == PASS_KIND:
        player.passed |= 1 << state.phase
        return
    player.passed &= ~(1 << state.phase)
    state.move_kind = _add_move(state.move_kind, PASS_KIND, kind)
    state.move_card = _add_move(state.move_card, KINDS, NONE if kind == WALL else CARD_OF[action])
    state.move_slot = _add_move(state.move_slot, SLOTS, SLOT_OF[action])
    state.move_actor = (state.move_actor << 1) & _OLDER_MOVES | 1 << FLAGS_PER_SEAT * state.to_act
    has_target = int(OFFSET_OF[action] != NONE)
    state.move_target = (
        state.move_target << 1
    ) & _OLDER_MOVES | has_target << FLAGS_PER_SEAT * target


@helper
def remember_card_shown(player: Record, card: int) -> None:
    """Record that everyone saw this card in the player's hand."""
    player.shown_hand |= 1 << card
    _update_shown_cards(player, card, 0)


@helper
def remember_card_spent(player: Record, card: int) -> None:
    """Record that this card left the player's hand."""
    player.shown_hand &= ~(1 << card)
    _update_shown_cards(player, card, 1)


@helper
def remember_wall_laid(state: Record, layer: int, owner: int, slot: int) -> None:
    """Record that seat `layer` laid a wall face down, which may be any card shown in its hand."""
    if owner == layer:
        state.seats[layer].shown_hand = 0
    else:
        state.seats[owner].laid |= 1 << FLAGS_PER_SEAT * layer + slot
        remember_card_given(state.seats[layer])


@helper
def remember_card_given(player: Record) -> None:
    """Record that a card went face down from the player's hand to another seat."""
    player.shown_hand = 0
    for card in range(KINDS):
        _update_shown_cards(player, card, 1)


@helper
def remember_wall_shown(player: Record, slot: int) -> None:
    """Record that everyone saw the wall in this slot."""
    player.shown |= 1 << slot
    _update_shown_cards(player, wall_at(player, slot), 0)


@helper
def remember_wall_fallen(player: Record, slot: int, card: int) -> None:
    """Forget the wall in this slot, which fell and was this card."""
    player.shown &= ~(1 << slot)
    player.laid &= ~(_EVERY_SEAT << slot)
    _update_shown_cards(player, card, 1)


@helper
def forget_card_locations(player: Record) -> None:
    """Forget where the player's cards are. A mix keeps the cards, but may put them anywhere."""
    player.shown = player.laid = player.shown_hand = 0


@helper
def _add_move(flags: int, width: int, index: int) -> int:
    """Shift a move into a field that holds `width` one-hot flags for each recent move."""
    return (flags << width | one_hot(index)) & ((1 << width * RECENT_MOVES) - 1)


@helper
def _update_shown_cards(player: Record, card: int, lost: int) -> None:
    """Lower `shown_cards` by what was lost, but never below the cards whose place is known."""
    located = has_flag(player.shown_hand, card) + shown_walls_of_kind(player, card)
    player.shown_cards[card] = max(player.shown_cards[card] - lost, located)
