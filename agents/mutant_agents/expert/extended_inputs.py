"""The inputs that `expert-v2` has beyond those of `inputs.py`: history, editions and the race.

They follow the basic inputs in each block, so the weights of `expert-v1` become weights for this
network when columns of zeros are added.
"""

import numpy as np

from mutant_agents.expert.effect_inputs import (
    CARDS_PER_WORTH_INPUT,
    DETAIL_INPUTS,
    SKIPS_MAKE_INPUT,
    WORTH_INPUTS,
)
from mutant_agents.expert.history_inputs import HISTORY_INPUTS
from mutant_agents.expert.inputs import (
    OWN_INPUTS,
    RULE_INPUTS,
    SEAT_INPUTS,
    encode_observation,
    float_record,
)
from mutant_agents.scripted.features import card_count, missing_walls, observer_seat, unseen_cards
from mutant_env.arrays import Floats, Record, Records
from mutant_env.jit.bitsets import has_flag
from mutant_env.jit.compiling import compiled, helper
from mutant_env.jit.intrinsics import record_overlay
from mutant_env.mutants.constants import BEATS, HUMAN, KINDS, NONE, SLOTS
from mutant_env.mutants.effect_words import AHEAD, BEHIND
from mutant_env.mutants.observation.encoding import seat_view
from mutant_env.mutants.state import seat_at

_TABLE = float_record(
    changed_beats=(KINDS, KINDS), changed_patchable=KINDS, fells_unknown=KINDS,
    effects=DETAIL_INPUTS,
)  # fmt: skip
_SEAT = float_record(
    turns_to_win=8, leads=(), before_observer=(), out_of_reach=(), fells_known=KINDS,
    effects=WORTH_INPUTS, history=HISTORY_INPUTS,
)  # fmt: skip
_table_inputs = record_overlay("extended_table_in", _TABLE)
_seat_inputs = record_overlay("extended_seat_in", _SEAT)

_OBSERVER_START = OWN_INPUTS + _TABLE.itemsize // 4
# The numbers of inputs, with the basic ones.
EXTENDED_OWN_INPUTS = _OBSERVER_START + _SEAT.itemsize // 4
EXTENDED_SEAT_INPUTS = SEAT_INPUTS + _SEAT.itemsize // 4

PRINTED_WALL_FELLED = tuple(BEATS[card] for card in range(KINDS))
_MAX_EFFECT_INPUT = np.float32(3)


@compiled
def encode_rows(
    rules: Records,
    effects: Floats,
    observations: Floats,
    histories: Floats,
    own_inputs: Floats,
    seat_inputs: Floats,
    scores: Floats,
) -> None:
    """Encode a batch for training. The rule inputs, which start `own_inputs`, are left alone."""
    count = rules[0].players - 1
    for row in range(len(observations)):
        own, others = own_inputs[row][RULE_INPUTS:], seat_inputs[row * count : (row + 1) * count]
        encode_observation(rules[0], observations[row], own, others, scores)
        extend_inputs(rules[0], effects, observations[row], histories[row], own, others, scores)


@helper
def extend_inputs(
    rules: Record,
    effects: Floats,
    observation: Floats,
    history: Floats,
    own: Floats,
    others: Floats,
    scores: Floats,
) -> None:
    """Add the further inputs to `own` and `others`, after `encode_observation` has written those.

    Args:
        rules: The rules, as a record.
        effects: The result of `encode_effects`.
        observation: (observation_size,).
        history: A row of `summarize_histories`, or an empty array if there is no history.
        own: As for `encode_observation`.
        others: As for `encode_observation`.
        scores: Each side's mutants, as `encode_observation` leaves them.
    """
    observer = observer_seat(rules, observation)
    table = _table_inputs(own, OWN_INPUTS)
    _encode_beats(rules, observation, table)
    _add_effects(rules, effects, observer, scores, WORTH_INPUTS, table.effects)
    turn_offset = 0
    for offset in range(rules.players):
        if seat_view(observation, offset).turn:
            turn_offset = offset

    leader = _seat_inputs(own, _OBSERVER_START)
    observers_finish = first_finish = 0
    for offset in range(rules.players):
        if offset == 0:
            inputs = _seat_inputs(own, _OBSERVER_START)
        else:
            inputs = _seat_inputs(others[offset - 1], SEAT_INPUTS)
        seat, view = seat_at(rules, observer, offset), seat_view(observation, offset)
        turns = _turns_to_win(rules, view, seat, int(scores[rules.side[seat]]))
        inputs.turns_to_win[min(turns, len(inputs.turns_to_win)) - 1] = 1
        # The turn in which the seat would win, counting all seats' turns from this one.
        finish = turns * rules.players + seat_at(rules, offset, rules.players - turn_offset)
        if offset == 0:
            observers_finish = first_finish = finish
        elif finish < first_finish:
            leader, first_finish = inputs, finish
        inputs.before_observer = finish < observers_finish
        inputs.out_of_reach = not view.ally and not has_flag(rules.reach[observer], seat)
        _encode_known_targets(rules, view, inputs)
        _add_effects(rules, effects, seat, scores, 0, inputs.effects)
        if len(history):
            for column in range(HISTORY_INPUTS):
                inputs.history[column] = history[offset * HISTORY_INPUTS + column]
    leader.leads = 1


@helper
def effect_worth(own: Floats, event: int) -> float:
    """Read from the encoded inputs what the effects at an event give the observer, in cards."""
    effects = _seat_inputs(own, _OBSERVER_START).effects
    gain, loss = effects[2 * event], effects[2 * event + 1]
    return float(CARDS_PER_WORTH_INPUT * (gain - loss))


@helper
def skips_make(own: Floats, event: int) -> bool:
    """Read from the encoded inputs whether an effect at an event skips the make phase."""
    return bool(_table_inputs(own, OWN_INPUTS).effects[SKIPS_MAKE_INPUT[event]] > 0)


@helper
def _encode_beats(rules: Record, observation: Floats, inputs: Record) -> None:
    """Encode how `beats` and `patchable` differ from print, and each card's odds on a new wall."""
    unseen = unseen_cards(rules, observation)
    for card in range(KINDS):
        inputs.changed_patchable[card] = has_flag(rules.patchable, card) != (card == HUMAN)
        for wall in range(KINDS):
            fells = has_flag(rules.beats[card], wall)
            inputs.changed_beats[card, wall] = fells != (wall == PRINTED_WALL_FELLED[card])
            if fells:
                chance = max(unseen[wall], 0) / max(card_count(unseen), 1)
                inputs.fells_unknown[card] += min(2 * chance, 2)


@helper
def _encode_known_targets(rules: Record, view: Record, inputs: Record) -> None:
    """Flag each card that would fell a wall of this seat that the observer knows."""
    for slot in range(SLOTS):
        if view.known[slot]:
            for wall in range(KINDS):
                for card in range(KINDS):
                    if view.face[slot, wall] and has_flag(rules.beats[card], wall):
                        inputs.fells_known[card] = 1


@helper
def _turns_to_win(rules: Record, view: Record, seat: int, score: int) -> int:
    """Return the turns that the seat needs if it has the right cards and nobody interferes."""
    needed = max(rules.goal[seat] - score, 1)
    loads = max(needed - int(view.fev), 0)
    return int(max(missing_walls(rules, view, seat) + loads, needed))


@helper
def _add_effects(
    rules: Record, effects: Floats, seat: int, scores: Floats, first_column: int, inputs: Floats
) -> None:
    """Sum some columns of the effects whose conditions `seats` and `if` hold for this seat."""
    for index in range(len(effects)):
        effect = rules.effects[index]
        if effect.seats and not has_flag(effect.seats, seat):
            continue
        if effect.standing != NONE and effect.standing != _standing(rules, seat, scores):
            continue
        for column in range(len(inputs)):
            total = inputs[column] + effects[index, first_column + column]
            inputs[column] = min(total, _MAX_EFFECT_INPUT)


@helper
def _standing(rules: Record, seat: int, scores: Floats) -> int:
    """Return BEHIND or AHEAD for the seat's side, or NONE if it shares the lead (E6)."""
    best_rival = -1.0
    for rival in range(rules.players):
        if rules.side[rival] != rules.side[seat]:
            best_rival = max(best_rival, scores[rules.side[rival]] / rules.goal[rival])
    progress = scores[rules.side[seat]] / rules.goal[seat]
    if progress == best_rival:
        return NONE
    return AHEAD if progress > best_rival else BEHIND
