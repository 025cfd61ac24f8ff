"""Summarises a seat's latest events as inputs for each seat: how it plays, and what it just did.

The counts tell a table that races from one that pushes, and the latest turns hint at hidden cards.
Only public events are read, and nothing is remembered between decisions, so the summary is a plain
function of the events that it is given.
"""

import numpy as np

from mutant_env import Rules
from mutant_env.arrays import Events, Floats, Ints
from mutant_env.jit.compiling import compiled, helper
from mutant_env.mutants.constants import KINDS, MIX, NONE, PUSH, SLOTS
from mutant_env.mutants.events import (
    CARD_FIELD,
    EVENT_KINDS,
    FALLS,
    FIRST_SLOT_FIELD,
    HOLDS,
    SEAT_FIELD,
    TARGET_FIELD,
)

# A turn has four or five events, so this covers about seven rounds, or fewer at a large table.
_EVENTS_PER_SEAT, _MAX_EVENTS = 32, 256
# What one event adds to a count, and the most that a count can reach.
_COUNT_STEP, _MAX_COUNT = np.float32(0.25), np.float32(2)

# The moves that only the seat whose turn it is can make. Each has a flag for each recent turn.
_TURN_MOVES = ("wall", "load", "pass place", "mix", "push", "pass push", "make", "pass make")
_RECENT_TURNS = 2
# The kinds of event that are counted over the whole history.
_COUNTED = (
    *("push", "pass push", "mix", "pass place", "pass make"),
    *("patch", "pass patch", "assist", "pass assist"),
)

# The columns of a seat's summary.
_RECENT = 0
_COUNTS = _RECENT + _RECENT_TURNS * len(_TURN_MOVES)
_PUSHES = _COUNTS + _COUNTED.index("push")
_PASSED_PUSHES = _COUNTS + _COUNTED.index("pass push")
_PUSHED_WITH = _COUNTS + len(_COUNTED)  # For each card.
_WALLS_SEEN = _PUSHED_WITH + KINDS  # For each card: its walls that a push turned up.
_FALLEN_SINCE_MIX = _WALLS_SEEN + KINDS  # For each card.
_PUSHES_AT_OBSERVER = _FALLEN_SINCE_MIX + KINDS
_PUSH_RATE = _PUSHES_AT_OBSERVER + 1
_HAS_HISTORY = _PUSH_RATE + 1
HISTORY_INPUTS = _HAS_HISTORY + 1


def _columns_by_kind(kinds: tuple[str, ...], first_column: int) -> Ints:
    """Return each kind of event's column, or NONE if it has none."""
    return np.array(
        [first_column + kinds.index(kind) if kind in kinds else NONE for kind in EVENT_KINDS]
    )


_TURN_MOVE_COLUMN = _columns_by_kind(_TURN_MOVES, _RECENT)
_COUNT_COLUMN = _columns_by_kind(_COUNTED, _COUNTS)
_TURN_MOVE_COUNT = len(_TURN_MOVES)


def history_length(rules: Rules) -> int:
    """Return how many of a seat's latest events the network reads."""
    return min(_EVENTS_PER_SEAT * rules.players, _MAX_EVENTS)


def summarize_histories(rules: Rules, histories: Events) -> Floats:
    """Summarise valid histories, whose shape is (N, any length, event fields).

    Returns:
        An array of shape (N, players * HISTORY_INPUTS), with the seats in the order of their
        offsets from the observer. A history without events gives zeros, as no history does.
    """
    summaries = np.zeros((len(histories), rules.players, HISTORY_INPUTS), np.float32)
    latest = np.ascontiguousarray(histories[:, -history_length(rules) :], np.int8)
    _summarize(latest, summaries, np.empty(rules.players, np.int64))
    return summaries.reshape(len(histories), rules.players * HISTORY_INPUTS)


@compiled
def _summarize(histories: Events, summaries: Floats, turns: Ints) -> None:
    for row in range(len(histories)):
        if _add_events(histories[row], summaries[row], turns):
            for summary in summaries[row]:
                chances = summary[_PUSHES] + summary[_PASSED_PUSHES]
                summary[_PUSH_RATE] = 2 * summary[_PUSHES] / (chances + _COUNT_STEP)
                summary[_HAS_HISTORY] = 1
                for column in range(HISTORY_INPUTS):
                    summary[column] = min(summary[column], _MAX_COUNT)


@helper
def _add_events(events: Events, summaries: Floats, turns: Ints) -> bool:
    """Add the events to the seats' summaries, newest first, and return whether there were any."""
    for seat in range(len(turns)):
        turns[seat] = 0
    turn_seat, seats_that_mixed = NONE, 0
    for index in range(len(events) - 1, -1, -1):
        # Each field holds its value plus one.
        kind, seat = events[index, 0] - 1, events[index, SEAT_FIELD] - 1
        if kind == NONE:
            return index < len(events) - 1
        if _TURN_MOVE_COLUMN[kind] != NONE:
            turns[seat] += seat != turn_seat
            turn_seat = seat
            if turns[seat] <= _RECENT_TURNS:
                summaries[seat, _TURN_MOVE_COLUMN[kind] + (turns[seat] - 1) * _TURN_MOVE_COUNT] = 1
        if _COUNT_COLUMN[kind] != NONE:
            summaries[seat, _COUNT_COLUMN[kind]] += _COUNT_STEP
        if kind == MIX:
            seats_that_mixed |= 1 << seat
        elif kind == PUSH:
            summaries[seat, _PUSHED_WITH + events[index, CARD_FIELD] - 1] += _COUNT_STEP
            if events[index, TARGET_FIELD] == 1:
                summaries[seat, _PUSHES_AT_OBSERVER] += _COUNT_STEP
        elif kind in (HOLDS, FALLS):
            card = NONE
            for slot in range(SLOTS):
                card += events[index, FIRST_SLOT_FIELD + slot]
            summaries[seat, _WALLS_SEEN + card] += _COUNT_STEP
            if kind == FALLS and not seats_that_mixed >> seat & 1:
                summaries[seat, _FALLEN_SINCE_MIX + card] += 2 * _COUNT_STEP
    return len(events) > 0
