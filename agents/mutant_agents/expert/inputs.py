"""Encodes an observation as the expert network's inputs: the table's, and each seat's.

Walls are only counted by their appearance, so the network cannot tell apart two that look alike. No
input is negative, and counts are capped, so that any rules give inputs in the usual range.
"""

import functools

import numpy as np

from mutant_agents.scripted.features import (
    card_count,
    missing_walls,
    observer_seat,
    read_round,
    unseen_cards,
)
from mutant_env import Rules
from mutant_env.arrays import Floats, Record
from mutant_env.jit.compiling import helper
from mutant_env.jit.intrinsics import record_overlay
from mutant_env.mutants.constants import KINDS, MAX_PLAYERS, OVER, PASS_KIND, PASSABLE_PHASES, SLOTS
from mutant_env.mutants.layout import RECENT_MOVES
from mutant_env.mutants.observation.encoding import seat_view, table_view
from mutant_env.mutants.state import seat_at, total_cards

# A wall's appearance is its card if the observer knows that, and else `UNKNOWN`.
UNKNOWN = KINDS
APPEARANCES = KINDS + 1


def float_record(**shapes: int | tuple[int, ...]) -> np.dtype[np.void]:
    """Return a record of float32 fields with these names and shapes."""
    return np.dtype([(name, np.float32, shape) for name, shape in shapes.items()])


_TABLE = float_record(
    phase=OVER + 1, push_card=KINDS, attacked=APPEARANCES,
    move_kind=(RECENT_MOVES, PASS_KIND), move_card=(RECENT_MOVES, KINDS),
    pushes=2, last_push=(), early=(), late=(), truce=2, thin_deck=(), unseen=KINDS,
    few_seats=(), few_rivals=(), discards=4, waste=(), drawn_out=2,
)  # fmt: skip
_SEAT = float_record(
    ally=(), first=(), turn=(), push_target=(), next=(), previous=(), near=(), far=(), alone=(),
    unknown=SLOTS, known=KINDS, shown=KINDS, missing=SLOTS + 1, fev=3, enough_fev=(),
    needed=5, progress=(), hand_size=3, full_hand=(), large_hand=(), hand=(KINDS, 3),
    shown_hand=KINDS, shown_cards=KINDS, passed=PASSABLE_PHASES,
    move_actor=RECENT_MOVES, move_target=RECENT_MOVES,
)  # fmt: skip
_table_inputs = record_overlay("table_in", _TABLE)
_seat_inputs = record_overlay("seat_in", _SEAT)

TABLE_INPUTS = _TABLE.itemsize // 4
SEAT_INPUTS = _SEAT.itemsize // 4
# The table's inputs, followed by those of the observer's seat.
OWN_INPUTS = TABLE_INPUTS + SEAT_INPUTS
# The index, among a seat's inputs, of the flag that marks a teammate.
ALLY = 0
# The part of `rules.features()` that is used. The entries before it are by seat, and reach the
# network among the seats' inputs.
_FEATURES = slice(4 * MAX_PLAYERS, 4 * MAX_PLAYERS + 23)
RULE_INPUTS = _FEATURES.stop - _FEATURES.start


@functools.lru_cache(maxsize=256)
def rule_inputs(rules: Rules) -> Floats:
    """Encode the rules as their difference from the printed game for two, whose inputs are zero.

    The result is shared: never write to it.
    """
    return np.asarray(2 * (rules.features() - Rules().features())[_FEATURES], np.float32)


@helper
def encode_observation(
    rules: Record, observation: Floats, own: Floats, others: Floats, scores: Floats
) -> None:
    """Write one observation's inputs into `own` and `others`.

    Args:
        rules: The rules, as a record.
        observation: (observation_size,).
        own: Gets the table's inputs and the observer's. Anything after those is set to zero.
        others: Gets a row for each other seat, in the order of play, likewise padded with zeros.
        scores: Gets each side's mutants. It has an entry for each seat at least.
    """
    observer = observer_seat(rules, observation)
    for side in range(rules.players):
        scores[side] = 0
    for offset in range(rules.players):
        side = rules.side[seat_at(rules, observer, offset)]
        scores[side] += seat_view(observation, offset).mutants
    _clear(own)
    _encode_table(rules, observation, _table_inputs(own, 0), observer)
    for offset in range(rules.players):
        if offset == 0:
            inputs = _seat_inputs(own, TABLE_INPUTS)
        else:
            _clear(others[offset - 1])
            inputs = _seat_inputs(others[offset - 1], 0)
        seat = seat_at(rules, observer, offset)
        view = seat_view(observation, offset)
        _encode_position(rules, view, offset, inputs)
        _encode_progress(rules, view, seat, int(scores[rules.side[seat]]), inputs)
        _encode_cards(rules, view, seat, inputs)


@helper
def wall_appearance(view: Record, slot: int) -> int:
    """Return the card of the wall in a filled slot, or `UNKNOWN` if the observer cannot see it."""
    for card in range(KINDS):
        if view.face[slot, card]:
            return card
    return UNKNOWN


@helper
def unseen_share(own: Floats, card: int) -> float:
    """Read from the encoded inputs what share of the hidden cards is of this kind."""
    return float(_table_inputs(own, 0).unseen[card] / 2)


@helper
def _encode_table(rules: Record, observation: Floats, inputs: Record, observer: int) -> None:
    view = table_view(observation)
    round_ = read_round(rules, observation)
    _copy(view.phase, inputs.phase)
    _copy(view.push_card, inputs.push_card)
    for move in range(RECENT_MOVES):
        _copy(view.move_kind[move], inputs.move_kind[move])
        _copy(view.move_card[move], inputs.move_card[move])
    for slot in range(SLOTS):
        if view.push_slot[slot]:
            for offset in range(rules.players):
                defender = seat_view(observation, offset)
                if defender.push_target and defender.filled[slot]:
                    inputs.attacked[wall_appearance(defender, slot)] = 1
    _thermometer(view.pushes, inputs.pushes)
    inputs.last_push = view.pushes + 1 >= rules.max_pushes
    inputs.early = max(1 - round_ / 12, 0)
    inputs.late = max(1 - (rules.max_rounds - round_) / 24, 0)
    truce = rules.truce_rounds - round_ + 1
    inputs.truce[0] = truce > 0
    inputs.truce[1] = min(max(truce, 0) / 4, 2)
    inputs.thin_deck = max(1 - view.deck_size * total_cards(rules.deck) / 16, 0)
    unseen = unseen_cards(rules, observation)
    for card in range(KINDS):
        inputs.unseen[card] = min(2 * max(unseen[card], 0) / max(card_count(unseen), 1), 2)
    inputs.few_seats = 3 / rules.players
    inputs.few_rivals = 1 / max(rules.players - _team_size(rules, observer), 1)
    _encode_table_style(rules, view, round_, observer, inputs)


@helper
def _encode_table_style(
    rules: Record, view: Record, round_: int, observer: int, inputs: Record
) -> None:
    """Encode whether this table races or pushes, as far as one observation shows that."""
    discards = 0.0
    for card in range(KINDS):
        discards += view.discards[card] * rules.deck[card]
    for step in range(len(inputs.discards)):
        inputs.discards[step] = min(discards / 3**step, 1)
    inputs.waste = min(3 * discards / (rules.players * round_), 2)
    # A race takes a round for each wall and for each mutant's FEV.
    delay = round_ / (rules.walls_per_vat[observer] + rules.mutants_to_win[observer])
    inputs.drawn_out[0] = min(delay / 2, 1)
    inputs.drawn_out[1] = min(delay / 8, 1)


@helper
def _encode_position(rules: Record, view: Record, offset: int, inputs: Record) -> None:
    """Encode where the seat sits in the order of play, and its recent moves."""
    inputs.ally = view.ally
    inputs.first = view.first
    inputs.turn = view.turn
    inputs.push_target = view.push_target
    if offset > 0:
        inputs.next = offset == 1
        inputs.previous = offset == rules.players - 1
        inputs.near, inputs.far = 1 / offset, offset / rules.players
    _copy(view.passed, inputs.passed)
    _copy(view.move_actor, inputs.move_actor)
    _copy(view.move_target, inputs.move_target)


@helper
def _encode_progress(rules: Record, view: Record, seat: int, score: int, inputs: Record) -> None:
    goal = rules.goal[seat]
    inputs.alone = 1 / _team_size(rules, seat)
    inputs.missing[missing_walls(rules, view, seat)] = 1
    _thermometer(view.fev, inputs.fev)
    inputs.enough_fev = view.fev >= max(goal - score, 1)
    inputs.needed[min(max(goal - score, 0), len(inputs.needed) - 1)] = 1
    inputs.progress = min(2 * score / goal, 3)


@helper
def _encode_cards(rules: Record, view: Record, seat: int, inputs: Record) -> None:
    unknown = 0
    for slot in range(SLOTS):
        unknown += view.filled[slot] > view.known[slot]
        for card in range(KINDS):
            inputs.known[card] += view.face[slot, card] * np.float32(0.5)
            inputs.shown[card] += view.face[slot, card] * view.shown[slot]
    if unknown:
        inputs.unknown[unknown - 1] = 1
    _thermometer(view.hand_size, inputs.hand_size)
    inputs.full_hand = view.hand_size >= rules.hand_limit[seat]
    inputs.large_hand = min(max(view.hand_size - 3, 0) / 4, 2)
    _copy(view.shown_hand, inputs.shown_hand)
    for card in range(KINDS):
        _thermometer(view.hand[card], inputs.hand[card])
        inputs.shown_cards[card] = min(view.shown_cards[card] / 2, 2)


@helper
def _team_size(rules: Record, seat: int) -> int:
    size = 0
    for other in range(rules.players):
        size += rules.side[other] == rules.side[seat]
    return size


@helper
def _thermometer(count: float, flags: Floats) -> None:
    """Set the first `count` flags to 1, and the rest to 0."""
    for index in range(len(flags)):
        flags[index] = count > index


@helper
def _copy(source: Floats, target: Floats) -> None:
    for index in range(len(target)):
        target[index] = source[index]


@helper
def _clear(values: Floats) -> None:
    for index in range(len(values)):
        values[index] = 0
