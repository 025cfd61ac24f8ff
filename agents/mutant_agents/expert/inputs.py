"""What the network reads off an observation: the table, and the same facts about each seat.

Walls are only counted by their looks, so the network cannot tell apart two that look alike. No
input is negative, and counts are capped, so that any rules give inputs of the usual size.
"""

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

# A wall looks like its card, or like this.
UNKNOWN = KINDS
APPEARANCES = KINDS + 1


def _floats(**shapes: int | tuple[int, ...]) -> np.dtype[np.void]:
    return np.dtype([(name, np.float32, shape) for name, shape in shapes.items()])


_TABLE = _floats(
    phase=OVER + 1, push_card=KINDS, attacked=APPEARANCES,
    move_kind=(RECENT_MOVES, PASS_KIND), move_card=(RECENT_MOVES, KINDS),
    pushes=2, last_push=(), early=(), late=(), truce=2, thin_deck=(), unseen=KINDS,
    few_seats=(), few_rivals=(), discards=4, waste=(), drawn_out=2,
)  # fmt: skip
_SEAT = _floats(
    ally=(), first=(), turn=(), push_target=(), next=(), previous=(), near=(), far=(), alone=(),
    unknown=SLOTS, known=KINDS, shown=KINDS, missing=SLOTS + 1, fev=3, enough_fev=(),
    needed=5, progress=(), hand_size=3, full_hand=(), large_hand=(), hand=(KINDS, 3),
    shown_hand=KINDS, shown_cards=KINDS, passed=PASSABLE_PHASES,
    move_actor=RECENT_MOVES, move_target=RECENT_MOVES,
)  # fmt: skip
_table_inputs, _seat_inputs = record_overlay("table_in", _TABLE), record_overlay("seat_in", _SEAT)

TABLE_INPUTS, SEAT_INPUTS = _TABLE.itemsize // 4, _SEAT.itemsize // 4
# The table's and then the observer's.
OWN_INPUTS = TABLE_INPUTS + SEAT_INPUTS
# The first of a seat's inputs.
ALLY = 0
# Of `rules.features()`. The entries before are by seat, and reach the network as seats' inputs.
_FEATURES = slice(4 * MAX_PLAYERS, 4 * MAX_PLAYERS + 23)
RULE_INPUTS = _FEATURES.stop - _FEATURES.start


def rule_inputs(rules: Rules) -> Floats:
    """Zero for the printed game of two."""
    return np.asarray(2 * (rules.features() - Rules().features())[_FEATURES], np.float32)


@helper
def encode_observation(
    rules: Record, observation: Floats, own: Floats, others: Floats, scores: Floats
) -> None:
    """`others` gets a row for each later seat. `scores` is scratch, an entry for each seat."""
    observer = observer_seat(rules, observation)
    for side in range(rules.players):
        scores[side] = 0
    for offset in range(rules.players):
        side = rules.side[seat_at(rules, observer, offset)]
        scores[side] += seat_view(observation, offset).mutants
    _clear(own)
    _read_table(rules, observation, _table_inputs(own, 0), rules.goal[observer])
    for offset in range(rules.players):
        if offset == 0:
            inputs = _seat_inputs(own, TABLE_INPUTS)
        else:
            _clear(others[offset - 1])
            inputs = _seat_inputs(others[offset - 1], 0)
        seat, view = seat_at(rules, observer, offset), seat_view(observation, offset)
        _read_place(rules, view, offset, inputs)
        _read_race(rules, view, rules.goal[seat], int(scores[rules.side[seat]]), inputs)
        _read_cards(rules, view, inputs)


@helper
def wall_appearance(view: Record, slot: int) -> int:
    """Of a slot that holds a wall."""
    for card in range(KINDS):
        if view.face[slot, card]:
            return card
    return UNKNOWN


@helper
def _read_table(rules: Record, observation: Floats, inputs: Record, goal: int) -> None:
    view, round_ = table_view(observation), read_round(rules, observation)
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
    _count(view.pushes, inputs.pushes)
    inputs.last_push = view.pushes + 1 >= rules.max_pushes
    inputs.early = max(1 - round_ / 12, 0)
    inputs.late = max(1 - (rules.max_rounds - round_) / 24, 0)
    truce = rules.truce_rounds - round_ + 1
    inputs.truce[0], inputs.truce[1] = truce > 0, min(max(truce, 0) / 4, 2)
    inputs.thin_deck = max(1 - view.deck_size * total_cards(rules.deck) / 16, 0)
    unseen = unseen_cards(rules, observation)
    for card in range(KINDS):
        inputs.unseen[card] = min(2 * max(unseen[card], 0) / max(card_count(unseen), 1), 2)
    inputs.few_seats = 3 / rules.players
    inputs.few_rivals = 1 / max(rules.players - goal / rules.mutants_to_win, 1)
    _read_style(rules, view, round_, inputs)


@helper
def _read_style(rules: Record, view: Record, round_: int, inputs: Record) -> None:
    """Whether this table races or pushes, as far as that shows without a memory."""
    discards = 0.0
    for card in range(KINDS):
        discards += view.discards[card] * rules.deck[card]
    for step in range(len(inputs.discards)):
        inputs.discards[step] = min(discards / 3**step, 1)
    inputs.waste = min(3 * discards / (rules.players * round_), 2)
    # A race takes a round for each wall and for each mutant's FEV.
    delay = round_ / (rules.walls_per_vat + rules.mutants_to_win)
    inputs.drawn_out[0], inputs.drawn_out[1] = min(delay / 2, 1), min(delay / 8, 1)


@helper
def _read_place(rules: Record, view: Record, offset: int, inputs: Record) -> None:
    """Where the seat sits in the order of play, and what it has lately done."""
    inputs.ally, inputs.first, inputs.turn = view.ally, view.first, view.turn
    inputs.push_target = view.push_target
    if offset > 0:
        inputs.next, inputs.previous = offset == 1, offset == rules.players - 1
        inputs.near, inputs.far = 1 / offset, offset / rules.players
    _copy(view.passed, inputs.passed)
    _copy(view.move_actor, inputs.move_actor)
    _copy(view.move_target, inputs.move_target)


@helper
def _read_race(rules: Record, view: Record, goal: int, score: int, inputs: Record) -> None:
    inputs.alone = rules.mutants_to_win / goal
    inputs.missing[missing_walls(rules, view)] = 1
    _count(view.fev, inputs.fev)
    inputs.enough_fev = view.fev >= max(goal - score, 1)
    inputs.needed[min(max(goal - score, 0), len(inputs.needed) - 1)] = 1
    inputs.progress = min(2 * score / goal, 3)


@helper
def _read_cards(rules: Record, view: Record, inputs: Record) -> None:
    unknown = 0
    for slot in range(SLOTS):
        unknown += view.filled[slot] > view.known[slot]
        for card in range(KINDS):
            inputs.known[card] += view.face[slot, card] * np.float32(0.5)
            inputs.shown[card] += view.face[slot, card] * view.shown[slot]
    if unknown:
        inputs.unknown[unknown - 1] = 1
    _count(view.hand_size, inputs.hand_size)
    inputs.full_hand = view.hand_size >= rules.hand_limit
    inputs.large_hand = min(max(view.hand_size - 3, 0) / 4, 2)
    _copy(view.shown_hand, inputs.shown_hand)
    for card in range(KINDS):
        _count(view.hand[card], inputs.hand[card])
        inputs.shown_cards[card] = min(view.shown_cards[card] / 2, 2)


@helper
def _count(count: float, flags: Floats) -> None:
    """As many flags as the count, from the first."""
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
