"""The actions, and moves as text.

Text names absolute seats. Actions count seats from the actor (the offset), and later offsets come
last, so an action means the same at every table size.
"""

import functools
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from mutant_env.mutants.constants import (
    ASSIST,
    CARD_LETTERS,
    DISCARD,
    KINDS,
    LOAD,
    MAKE,
    MAX_PLAYERS,
    MIX,
    MOVE_NAMES,
    NONE,
    PASS_KIND,
    PATCH,
    PUSH,
    SLOT_LETTERS,
    SLOTS,
    WALL,
)
from mutant_env.protocol import MAX_MOVE_LENGTH


class Move(NamedTuple):
    """An action split into its parts, with NONE for a part that it lacks.

    Attributes:
        kind: The kind of move, such as WALL or PUSH.
        card: The card that it names.
        offset: The seat that it names, counted from the actor.
        slot: The slot that a push aims at.
        mix: The cards that a mix makes walls.
    """

    kind: int
    card: int = NONE
    offset: int = NONE
    slot: int = NONE
    mix: tuple[int, ...] = ()


def _all_moves() -> list[Move]:
    cards = range(KINDS)
    moves = [Move(PASS_KIND)]
    for walls in range(1, SLOTS + 1):
        moves += [Move(MIX, mix=mix) for mix in combinations_with_replacement(cards, walls)]
    moves += [Move(ASSIST, card) for card in cards]
    moves += [Move(PATCH)]
    moves += [Move(DISCARD, card) for card in cards]
    for offset in range(MAX_PLAYERS):
        moves += [Move(WALL, card, offset) for card in cards]
        moves += [Move(LOAD, offset=offset), Move(MAKE, offset=offset)]
        if offset > 0:
            moves += [Move(PUSH, card, offset, slot) for card in cards for slot in range(SLOTS)]
    return moves


MOVES = _all_moves()

# For compiled code: from an action to its parts...
KIND_OF = np.array([move.kind for move in MOVES])
CARD_OF = np.array([move.card for move in MOVES])
OFFSET_OF = np.array([move.offset for move in MOVES])
SLOT_OF = np.array([move.slot for move in MOVES])
MIX_OF = np.array([[move.mix.count(card) for card in range(KINDS)] for move in MOVES])

# ...and back: where each run starts. A card adds its number, or SLOTS times that in a push.
ASSIST_ACTION = MOVES.index(Move(ASSIST, 0))
PATCH_ACTION = MOVES.index(Move(PATCH))
DISCARD_ACTION = MOVES.index(Move(DISCARD, 0))
# The actions on one seat form a block. The actor's own comes first, and has no pushes.
OWN_BLOCK = MOVES.index(Move(WALL, 0, 0))
NEXT_BLOCK = MOVES.index(Move(WALL, 0, 1))
BLOCK_SIZE = MOVES.index(Move(WALL, 0, 2)) - NEXT_BLOCK
WALL_IN_BLOCK, LOAD_IN_BLOCK, MAKE_IN_BLOCK, PUSH_IN_BLOCK = 0, KINDS, KINDS + 1, KINDS + 2


@functools.cache
def action_count(players: int) -> int:
    """Return the size of the action space for this number of players."""
    return sum(move.offset < players for move in MOVES)


def move_text(action: int, actor: int, players: int) -> str:
    """Return the text of an action by `actor`, such as "push H 1 n"."""
    move = MOVES[action]
    words = [MOVE_NAMES[move.kind]]
    if move.card != NONE:
        words.append(CARD_LETTERS[move.card])
    if move.offset != NONE:
        words.append(str((actor + move.offset) % players))
    if move.slot != NONE:
        words.append(SLOT_LETTERS[move.slot])
    if move.mix:
        words.append("".join(CARD_LETTERS[card] for card in move.mix))
    return " ".join(words)


@functools.cache
def move_texts(actor: int, players: int) -> tuple[str, ...]:
    """Return the text of every action by `actor`, in the order of the actions."""
    return tuple(move_text(action, actor, players) for action in range(action_count(players)))


def parse_move(text: str, actor: int, players: int) -> int | None:
    """Return the action for a move in any letter case and spacing, or None if it is no move."""
    if len(text) > MAX_MOVE_LENGTH:
        return None
    words = text.lower().split()
    if len(words) == 2 and words[0] == "mix":
        words[1] = "".join(sorted(words[1], key=CARD_LETTERS.lower().find))
    return _actions_by_text(actor, players).get(" ".join(words))


@functools.cache
def _actions_by_text(actor: int, players: int) -> dict[str, int]:
    return {text.lower(): action for action, text in enumerate(move_texts(actor, players))}
