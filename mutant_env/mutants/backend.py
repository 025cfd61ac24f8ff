"""The compiled entry points: many games side by side, of which `Game` uses one row."""

from typing import Any

import numpy as np

from mutant_env.arrays import Doubles, Events, Floats, Ints, Masks, OwnsArrays, Pixels, Records
from mutant_env.jit.compiling import DirectCall, compiled, helper
from mutant_env.jit.intrinsics import prefetch_row
from mutant_env.mutants import position
from mutant_env.mutants.constants import KINDS, NONE, OPEN
from mutant_env.mutants.display import render_text
from mutant_env.mutants.engine import play
from mutant_env.mutants.layout import observation_size
from mutant_env.mutants.legal import fill_mask
from mutant_env.mutants.observation import history
from mutant_env.mutants.observation.encoding import observe
from mutant_env.mutants.rules import Rules
from mutant_env.mutants.state import SEAT, STATE, rules_record
from mutant_env.mutants.turn import set_up
from mutant_env.mutants.winning import leading_sides
from mutant_env.protocol import PASS

_Outputs = tuple[Floats, Masks, Ints, Ints]
# Each row's events, and their count.
_Rings = tuple[Ints, Ints] | None
REFUSED = NONE - 1
_ROWS_AHEAD = 4
_TABLE_BYTES, _SEAT_BYTES = STATE.itemsize - STATE["seats"].itemsize, SEAT.itemsize


class CardBackend(OwnsArrays):
    """The card game behind the `Backend` protocol."""

    event = np.dtype((np.int8, len(history.EVENT_FIELDS)))

    def __init__(self, rules: Rules, size: int, skip_forced: bool, events: int) -> None:
        self.rules, self._skip_forced = rules, skip_forced
        self.observations = np.zeros((size, observation_size(rules.players)), np.float32)
        self.masks = np.zeros((size, rules.action_count), np.int8)
        self.to_act = np.full(size, NONE, np.int64)
        self.decisions = np.zeros(size, np.int64)
        self.states = np.zeros(size, STATE)
        self._rules = rules_record(rules)
        self._outputs = self.observations, self.masks, self.to_act, self.decisions
        rings = np.zeros((size, 2 * events), np.int64), np.zeros((size, 1), np.int64)
        # Numba compiles apart for None, so a batch without histories pays nothing for them.
        self._rings = rings if events else None

    def __setstate__(self, fields: dict[str, Any]) -> None:
        super().__setstate__(fields)
        self._outputs = self.observations, self.masks, self.to_act, self.decisions
        if self._rings:
            self._rings = self._rings[0].copy(), self._rings[1].copy()

    def start(self, rows: Ints, deals: Ints) -> None:
        skip, rings = self._skip_forced, self._rings
        _start_rows(self._rules, self.states, rows, deals, skip, self._outputs, rings)

    def play(self, rows: Ints, actions: Ints) -> None:
        skip, rings = self._skip_forced, self._rings
        _play_rows(self._rules, self.states, rows, actions, skip, self._outputs, rings)

    def fill_observations(self, rows: Ints, seat: int, observations: Floats) -> None:
        _observe_seat(self._rules, self.states, rows, seat, observations)

    def fill_states(self, rows: Ints, central: Floats) -> None:
        fill_central_states(self._rules, self.states, rows, central)

    def fill_histories(self, rows: Ints, seats: Ints, histories: Events) -> None:
        assert self._rings is not None
        _read_rings(self._rules, *self._rings, rows, seats, histories.view(np.int64)[..., 0])

    def outcomes(self, rows: Ints) -> tuple[Doubles, Ints]:
        shares, rounds = np.empty((len(rows), self.rules.players)), np.empty(len(rows), np.int64)
        fill_outcomes(self._rules, self.states, rows, shares, rounds)
        return shares, rounds

    def tallies(self, rows: Ints) -> Records:
        tallies: Records = self.states["tally"][rows]
        behind = self.states["seats"]["behind"][rows, : self.rules.players]
        winners_behind = (behind * (self.outcomes(rows)[0] > 0)).max(axis=1)
        tallies["comeback"], tallies["long_comeback"] = winners_behind >= 1, winners_behind >= 2
        return tallies

    def observe_all_seats(self, rows: Ints) -> Floats:
        views = np.empty((len(rows), self.rules.players, self.observations.shape[1]), np.float32)
        _observe_rows(self._rules, self.states, rows, views)
        return views

    def render(self, row: int, seat: int | None) -> str:
        return render_text.position_text(self.rules, self._position(row, seat))

    def picture(self, row: int, seat: int | None) -> Pixels:
        from mutant_env.mutants.display.render_image import (
            position_image,  # Late, as it loads Pillow.
        )

        return position_image(self.rules, self._position(row, seat))

    def _position(self, row: int, seat: int | None) -> position.Position:
        whole = position.write_position(self.rules, self.states[row])
        if seat is None:
            return whole
        return position.mask_hidden_cards(
            whole, self.observe_all_seats(np.array([row]))[0, seat], seat
        )


def histories(rules: Rules, start: Records, actions: list[int], seats: Ints) -> Events:
    """All that each of these seats sees of the start and the actions. It plays on `start`."""
    at_start = int(start["seats"]["hand"].sum()) + rules.players
    room, record = at_start + history.MAX_EVENTS_PER_MOVE * len(actions), rules_record(rules)
    rings, counts = np.empty((1, 2 * room), np.int64), np.zeros((1, 1), np.int64)
    _replay(record, start, np.array(actions, np.int64), rings[0], counts[0])
    events = np.empty((len(seats), counts[0, 0]), np.int64)
    _read_rings(record, rings, counts, np.zeros(len(seats), np.int64), seats, events)
    return events.reshape(*events.shape, 1).view(np.int8)


@helper
def _observe_actor(rules: Records, states: Records, row: int, observation: Floats) -> None:
    # A finished game has no actor, and nobody reads its row.
    observe(rules[0], states[row], max(states[row].to_act, 0), rules[0].visibility, observation)


@compiled
def start_one(rules: Records, states: Records, deal: int, observation: Floats, mask: Masks) -> None:
    set_up(rules[0], states[0], deal)
    fill_mask(rules[0], states[0], mask)
    _observe_actor(rules, states, 0, observation)


@DirectCall
def play_one(rules: Records, states: Records, action: int, observation: Floats, mask: Masks) -> int:
    """Play an action that is in range, and return the next seat to act, or else REFUSED."""
    if not mask[action]:
        return REFUSED
    play(rules[0], states[0], action)
    fill_mask(rules[0], states[0], mask)
    _observe_actor(rules, states, 0, observation)
    return int(states[0].to_act)


@compiled
def mask_one(rules: Records, states: Records, mask: Masks) -> None:
    fill_mask(rules[0], states[0], mask)


@DirectCall
def observe_one(
    rules: Records, states: Records, seat: int, visibility: int, observation: Floats
) -> None:
    observe(rules[0], states[0], seat, visibility, observation)


@compiled
def fill_outcomes(
    rules: Records, states: Records, rows: Ints, shares: Doubles, rounds: Ints
) -> None:
    for index, row in enumerate(rows):
        rounds[index] = states[row].round
        winners = leading_sides(rules[0], states[row]) if states[row].to_act == NONE else 0
        sides = 0
        for side in range(rules[0].players):
            sides += winners >> side & 1
        for seat in range(rules[0].players):
            shares[index, seat] = (winners >> rules[0].side[seat] & 1) / max(sides, 1)


@compiled
def fill_central_states(rules: Records, states: Records, rows: Ints, central: Floats) -> None:
    for index, row in enumerate(rows):
        observe(rules[0], states[row], 0, OPEN, central[index])
        for card in range(KINDS):
            central[index, card - KINDS] = states[row].deck[card] / max(rules[0].deck[card], 1)


@compiled
def _replay(rules: Records, states: Records, actions: Ints, ring: Ints, count: Ints) -> None:
    history.record_start(rules[0], states[0], ring, count)
    for action in actions:
        history.play_and_record(rules[0], states[0], action, ring, count)


@helper
def _start(rules: Records, states: Records, row: int, deal: int, rings: _Rings) -> None:
    set_up(rules[0], states[row], deal)
    if rings is not None:
        history.record_start(rules[0], states[row], rings[0][row], rings[1][row])


@helper
def _play(
    rules: Records, states: Records, row: int, action: int, mask: Masks, skip: bool, rings: _Rings
) -> None:
    """Play a move and fill the next mask. `skip` passes for any seat that can do nothing else."""
    while True:
        if rings is None:
            play(rules[0], states[row], action)
        else:
            history.play_and_record(rules[0], states[row], action, rings[0][row], rings[1][row])
        if fill_mask(rules[0], states[row], mask) or not skip or states[row].to_act == NONE:
            return
        action = PASS


@compiled
def _start_rows(
    rules: Records,
    states: Records,
    rows: Ints,
    deals: Ints,
    skip: bool,
    outputs: _Outputs,
    rings: _Rings,
) -> None:
    observations, masks, to_act, decisions = outputs
    for index, row in enumerate(rows):
        # A game of nothing but forced passes is dealt again, and ends in its first step.
        for skipping in (skip, False):
            _start(rules, states, row, deals[index], rings)
            if not fill_mask(rules[0], states[row], masks[row]) and skipping:
                _play(rules, states, row, PASS, masks[row], True, rings)
            if states[row].to_act != NONE:
                break
        _observe_actor(rules, states, row, observations[row])
        to_act[row], decisions[row] = states[row].to_act, states[row].decisions


@compiled
def _play_rows(
    rules: Records,
    states: Records,
    rows: Ints,
    actions: Ints,
    skip: bool,
    outputs: _Outputs,
    rings: _Rings,
) -> None:
    observations, masks, to_act, decisions = outputs
    used = _TABLE_BYTES + _SEAT_BYTES * rules[0].players
    for index in range(len(rows)):
        row = rows[index]
        later = rows[min(index + _ROWS_AHEAD, len(rows) - 1)]
        prefetch_row(states, later, used)
        if rings is not None:
            prefetch_row(rings[0], later, rings[0].strides[0])
        prefetch_row(masks, later, masks.strides[0])
        prefetch_row(observations, later, observations.strides[0])
        _play(rules, states, row, actions[index], masks[row], skip, rings)
        _observe_actor(rules, states, row, observations[row])
        to_act[row], decisions[row] = states[row].to_act, states[row].decisions


@compiled
def _observe_seat(rules: Records, states: Records, rows: Ints, seat: int, views: Floats) -> None:
    for index, row in enumerate(rows):
        observe(rules[0], states[row], seat, rules[0].visibility, views[index])


@compiled
def _read_rings(
    rules: Records, rings: Ints, counts: Ints, rows: Ints, seats: Ints, histories: Ints
) -> None:
    for index, row in enumerate(rows):
        history.read_latest(rules[0], rings[row], counts[row, 0], seats[index], histories[index])


@compiled
def _observe_rows(rules: Records, states: Records, rows: Ints, views: Floats) -> None:
    for index, row in enumerate(rows):
        for seat in range(rules[0].players):
            observe(rules[0], states[row], seat, rules[0].visibility, views[index, seat])
