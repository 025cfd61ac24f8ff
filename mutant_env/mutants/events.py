"""Recording what happens in a game as events, from which histories and logs are read.

An event is eight small numbers, which docs/spaces.md explains. They are packed in one integer here,
a byte each. A game records each event once, with absolute seats and all its cards.
observation/history.py and log.py hide what a reader did not see.

The engine's functions take a `Recorder`, or None. Numba compiles apart for None, so a game that is
not recorded pays nothing for this.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mutant_env.arrays import Ints, Record, Records
from mutant_env.jit.compiling import helper, helper_unless_none
from mutant_env.mutants import constants
from mutant_env.mutants.constants import KINDS, NONE, PASS_KIND, SLOTS
from mutant_env.mutants.effect_words import DO_NAMES, MAX_EFFECTS, SKIPPABLE_PHASES
from mutant_env.mutants.measures import EFFECT_COUNTERS
from mutant_env.mutants.vat import unpack_walls

# The columns of a history, in order.
EVENT_FIELDS = ("kind", "seat", "target", "card", *constants.SLOT_LETTERS)
SEAT_FIELD, TARGET_FIELD, CARD_FIELD, FIRST_SLOT_FIELD = 1, 2, 3, 4
# The names of the kinds of event. Each field of an event, `kind` among them, holds its value plus
# one, so that zero is padding, or "does not apply".
PRINTED_EVENT_KINDS = (
    *constants.MOVE_NAMES[:PASS_KIND],
    *(f"pass {phase}" for phase in constants.PHASE_NAMES[: constants.PASSABLE_PHASES]),
    *("draw", "walls", "holds", "falls"),
)
EVENT_KINDS = (
    *PRINTED_EVENT_KINDS,
    *(f"skip {phase}" for phase in SKIPPABLE_PHASES),
    *(f"effect {action}" for action in DO_NAMES if action != "skip"),
)
DRAW, WALLS, HOLDS, FALLS = map(EVENT_KINDS.index, ("draw", "walls", "holds", "falls"))


def _kind_numbers(prefix: str, names: tuple[str, ...]) -> Ints:
    kinds = [f"{prefix} {name}" for name in names]
    return np.array([EVENT_KINDS.index(kind) if kind in EVENT_KINDS else NONE for kind in kinds])


# The kind of event for each action of an effect, and for a skip of each phase.
KIND_OF_ACTION = _kind_numbers("effect", DO_NAMES)
KIND_OF_SKIP = _kind_numbers("skip", constants.PHASE_NAMES)

# Without effects: the move, the wall that it turns up, and the next turn's draw.
MAX_EVENTS_PER_MOVE = 3
# The value of a card that the reader did not see.
UNSEEN = KINDS
# Marks a recorded event whose cards only its seat and its target see.
SECRET = 128
_WALL_FIELDS = np.array(
    [
        sum(card + 1 << 8 * (FIRST_SLOT_FIELD + slot) for slot, card in enumerate(cards))
        for cards in map(unpack_walls, range(4**SLOTS))
    ]
)

# What one effect did to one seat: `events` events from `first_event` on, after `decisions` moves.
OUTCOME = np.dtype(
    [
        (name, np.int64)
        for name in ("decisions", "round", "effect", "player", "seat", "first_event", "events")
    ]
)
EVENT_COUNT, OUTCOME_COUNT = range(2)


class Recorder(NamedTuple):
    """The buffers into which one game is recorded.

    Attributes:
        events: A ring buffer that holds the latest events twice over, so that they can be read in
            one sweep from any index. If it is empty, no events are kept.
        outcomes: The first `OUTCOME` records, as many as fit. Only the log needs them.
        counts: How many events and how many outcomes there have been.
        effect_tally: The `EFFECT_COUNTERS` of each effect, with a row for each at least.
    """

    events: Ints
    outcomes: Records
    counts: Ints
    effect_tally: NDArray[np.uint32]


def new_recorder(events: int, outcomes: int = 0) -> Recorder:
    """Return an empty recorder with room for this many events and outcomes."""
    return Recorder(
        np.zeros(2 * events, np.int64),
        np.empty(outcomes, OUTCOME),
        np.zeros(2, np.int64),
        np.zeros((MAX_EFFECTS, len(EFFECT_COUNTERS)), np.uint32),
    )


@helper_unless_none
def record(recorder: Recorder | None, kind: int, seat: int, target: int, cards: int) -> None:
    """Record an event. `cards` is 0, or comes from the helpers below, with SECRET if it is one."""
    if recorder is not None and len(recorder.events):
        capacity = len(recorder.events) // 2
        index = np.uint64(recorder.counts[EVENT_COUNT]) % np.uint64(capacity)
        seats = _pack_field(SEAT_FIELD, seat) | _pack_field(TARGET_FIELD, target)
        event = _pack_field(0, kind) | seats | cards
        recorder.events[index] = recorder.events[index + np.uint64(capacity)] = event
        recorder.counts[EVENT_COUNT] += 1


@helper
def record_start(rules: Record, state: Record, recorder: Recorder | None) -> None:
    """Clear the recorder, and record each seat's hand and walls."""
    if recorder is not None:
        recorder.counts[EVENT_COUNT] = recorder.counts[OUTCOME_COUNT] = 0
        for index in range(len(recorder.events)):
            recorder.events[index] = 0
        for effect in range(len(recorder.effect_tally)):
            for counter in range(len(EFFECT_COUNTERS)):
                recorder.effect_tally[effect, counter] = 0
        for seat in range(rules.players):
            player = state.seats[seat]
            for card in range(KINDS):
                for _ in range(player.hand[card]):
                    record(recorder, DRAW, seat, NONE, SECRET | one_card(card))
            if player.walls:
                record(recorder, WALLS, seat, NONE, SECRET | all_walls(player))


@helper
def record_outcome(
    recorder: Recorder | None, state: Record, effect: int, player: int, seat: int, count: int
) -> None:
    """Record that the latest `count` events are what this effect did to this seat."""
    if recorder is not None:
        if recorder.counts[OUTCOME_COUNT] < len(recorder.outcomes):
            outcome = recorder.outcomes[recorder.counts[OUTCOME_COUNT]]
            outcome.decisions, outcome.round = state.decisions, state.round
            outcome.effect, outcome.player, outcome.seat = effect, player, seat
            outcome.first_event, outcome.events = recorder.counts[EVENT_COUNT] - count, count
        recorder.counts[OUTCOME_COUNT] += 1


@helper
def count_effect(recorder: Recorder | None, effect: int, counter: int) -> None:
    """Add one to a counter of the effect at this index."""
    if recorder is not None:
        recorder.effect_tally[effect, counter] += 1


@helper
def one_card(card: int) -> int:
    """Return the fields of an event that names this card."""
    return _pack_field(CARD_FIELD, card)


@helper
def one_wall(slot: int, card: int) -> int:
    """Return the fields of an event that names this card in this slot."""
    return _pack_field(FIRST_SLOT_FIELD + slot, card)


@helper
def all_walls(player: Record) -> int:
    """Return the fields of an event that names each of the player's walls."""
    return int(_WALL_FIELDS[player.walls])


@helper
def _pack_field(field_index: int, value: int) -> int:
    return int(np.int64(value) + 1 << 8 * field_index)
