"""The NumPy records that hold a game's rules and state, and basic queries on them."""

import functools

import numpy as np

from mutant_env.arrays import Record, Records
from mutant_env.jit.compiling import helper
from mutant_env.mutants import constants
from mutant_env.mutants.measures import TALLY
from mutant_env.mutants.rules import Rules

# Fields that the engine takes from `Rules` as they are.
_SWITCHES = (
    "players",
    "hand_limit",
    "mutants_to_win",
    "walls_per_vat",
    "rotate_start",
    "max_rounds",
    "finish_round",
    "make_uses_all_fev",
    "patch_saves_fev",
    "patch_stops_attacker",
    "draw_on_full_hand",
    "truce_rounds",
    "mixing",
    "patching",
    "assisting",
)
RULES = np.dtype(
    [
        *((name, np.int64) for name in _SWITCHES),
        ("max_pushes", np.int64),
        ("visibility", np.int64),
        ("tie_break", np.int64),
        ("deck", np.int64, constants.KINDS),
        ("side", np.int64, constants.MAX_PLAYERS),
        ("goal", np.int64, constants.MAX_PLAYERS),
        ("starting_hand", np.int64, constants.MAX_PLAYERS),
        ("starting_walls", np.int64, constants.MAX_PLAYERS),
    ],
    align=True,
)

SEAT = np.dtype(
    [
        ("hand", np.int16, constants.KINDS),
        ("fev", np.int16),
        ("mutants", np.int32),
        ("behind", np.int16),  # the most mutants by which its side has trailed; see tally.py
        ("walls", np.uint8),  # packed into one byte; see vat.py
        ("drawn", np.int8),  # its latest card, for history.py
        # What is remembered about this seat; see public_memory.py.
        ("shown_cards", np.int8, constants.KINDS),
        ("shown_hand", np.int8),  # a flag for each kind
        ("shown", np.int8),  # a flag for each slot
        ("passed", np.int8),  # a flag for each phase
        ("laid", np.int64),  # for each seat, a flag for each slot where it laid the wall
    ],
    align=True,
)

STATE = np.dtype(
    [
        # Draws and mixes have separate RNG states, so that mixing never changes the cards drawn.
        ("deck_rng", np.uint64),
        ("mix_rng", np.uint64),
        ("decisions", np.int64),
        ("round", np.int32),
        # Counts only: a draw picks at random from what is left, which equals a shuffle.
        ("deck", np.int16, constants.KINDS),
        ("discards", np.int16, constants.KINDS),
        ("pushes", np.int16),
        ("turn", np.int8),
        ("to_act", np.int8),
        ("phase", np.int8),
        ("push_card", np.int8),
        ("push_target", np.int8),
        ("push_slot", np.int8),
        # The latest moves, as the flags of the observation's fields of these names. The last two
        # have four flags for each seat.
        ("move_kind", np.int32),
        ("move_card", np.int16),
        ("move_slot", np.int16),
        ("move_actor", np.int64),
        ("move_target", np.int64),
        ("tally", TALLY),
        ("seats", SEAT, constants.MAX_PLAYERS),
    ],
    align=True,
)


@functools.lru_cache(maxsize=256)
def rules_record(rules: Rules) -> Records:
    """Return `rules` as a one-row array for compiled code. It is shared: never write to it."""
    record = np.zeros(1, RULES)
    for name in (*_SWITCHES, "deck"):
        record[name] = getattr(rules, name)
    record["max_pushes"] = np.iinfo(np.int64).max if rules.max_pushes is None else rules.max_pushes
    record["visibility"] = constants.VISIBILITY_NAMES.index(rules.visibility)
    record["tie_break"] = constants.TIE_BREAK_NAMES.index(rules.tie_break)
    record["side"][0, : rules.players] = rules.sides
    record["goal"][0, : rules.players] = rules.goals
    record["starting_hand"][0, : rules.players] = rules.starting_hands
    record["starting_walls"][0, : rules.players] = rules.walls_dealt
    return record


@helper
def total_cards(counts: Record) -> int:
    """Return the number of cards in a pile, given its count of each kind."""
    return int(counts[constants.HUMAN] + counts[constants.GHOUL] + counts[constants.FEV])


@helper
def seat_at(rules: Record, seat: int, offset: int) -> int:
    """Return the seat `offset` places after `seat`, without a division, which is slow."""
    unwrapped = seat + offset
    # The mask changes no seat. It spares each use the test for a negative index.
    return (
        int(unwrapped - rules.players if unwrapped >= rules.players else unwrapped)
        & constants.MAX_PLAYERS - 1
    )


@helper
def seat_offset(rules: Record, seat: int, observer: int) -> int:
    """Return how many places `seat` comes after `observer`."""
    return seat_at(rules, seat, rules.players - observer)


@helper
def side_score(rules: Record, state: Record, seat: int) -> int:
    """Return the number of mutants that this seat's side has made."""
    score = 0
    for other in range(rules.players):
        if rules.side[other] == rules.side[seat]:
            score += state.seats[other].mutants
    return score


@helper
def has_reached_goal(rules: Record, state: Record, seat: int) -> bool:
    """Return whether this seat's side has made enough mutants to win."""
    return bool(side_score(rules, state, seat) >= rules.goal[seat])


@helper
def kinds_in_hand(player: Record) -> int:
    """Return the bitmask of the kinds of card that the hand holds."""
    flags = 0
    for card in range(constants.KINDS):
        flags |= int(player.hand[card] > 0) << card
    return flags
