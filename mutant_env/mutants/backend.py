"""The compiled entry points: many games side by side, of which `Game` uses one row."""

import numpy as np

from mutant_env.arrays import Doubles, Floats, Ints, Masks, Pixels, Records
from mutant_env.compiling import Direct, compiled, helper
from mutant_env.mutants import drawing, position
from mutant_env.mutants.layout import observation_size
from mutant_env.mutants.legal import fill_mask, play_and_mask
from mutant_env.mutants.observation import observe
from mutant_env.mutants.rules import Rules
from mutant_env.mutants.state import SEAT, STATE, rules_record
from mutant_env.mutants.turn import set_up
from mutant_env.mutants.winning import leading_sides
from mutant_env.mutants.words import NONE
from mutant_env.prefetching import prefetch_row

_Outputs = tuple[Floats, Masks, Ints, Ints]
REFUSED = NONE - 1
_ROWS_AHEAD = 4
_TABLE_BYTES, _SEAT_BYTES = STATE.itemsize - STATE["seats"].itemsize, SEAT.itemsize


class CardBackend:
    """The card game behind the `Backend` protocol."""

    def __init__(self, rules: Rules, size: int) -> None:
        self.rules = rules
        self.observations = np.zeros((size, observation_size(rules.players)), np.float32)
        self.masks = np.zeros((size, rules.action_count), np.int8)
        self.to_act = np.full(size, NONE, np.int64)
        self.decisions = np.zeros(size, np.int64)
        self.states = np.zeros(size, STATE)
        self._rules = rules_record(rules)
        self._outputs = self.observations, self.masks, self.to_act, self.decisions

    def start(self, rows: Ints, deals: Ints) -> None:
        _start_rows(self._rules, self.states, rows, deals, self._outputs)

    def play(self, rows: Ints, actions: Ints, skip_forced: bool) -> None:
        _play_rows(self._rules, self.states, rows, actions, skip_forced, self._outputs)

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

    def views(self, rows: Ints) -> Floats:
        views = np.empty((len(rows), self.rules.players, self.observations.shape[1]), np.float32)
        _observe_rows(self._rules, self.states, rows, views)
        return views

    def render(self, row: int, seat: int | None) -> str:
        return drawing.as_text(self.rules, self._position(row, seat))

    def picture(self, row: int, seat: int | None) -> Pixels:
        from mutant_env.mutants.picture import as_picture  # Late, as it loads Pillow.

        return as_picture(self.rules, self._position(row, seat))

    def _position(self, row: int, seat: int | None) -> position.Position:
        whole = position.write_position(self.rules, self.states[row])
        if seat is None:
            return whole
        return position.as_seen(whole, self.views(np.array([row]))[0, seat], seat)


@helper
def _observe_actor(rules: Records, states: Records, row: int, observation: Floats) -> None:
    # A finished game has no actor, and nobody reads its row.
    observe(rules[0], states[row], max(states[row].to_act, 0), rules[0].visibility, observation)


@compiled
def start_one(rules: Records, states: Records, deal: int, observation: Floats, mask: Masks) -> None:
    set_up(rules[0], states[0], deal)
    fill_mask(rules[0], states[0], mask)
    _observe_actor(rules, states, 0, observation)


@Direct
def play_one(rules: Records, states: Records, action: int, observation: Floats, mask: Masks) -> int:
    """Play an action that is in range, and return the next seat to act, or else REFUSED."""
    if not mask[action]:
        return REFUSED
    play_and_mask(rules[0], states[0], action, mask, False)
    _observe_actor(rules, states, 0, observation)
    return int(states[0].to_act)


@compiled
def mask_one(rules: Records, states: Records, mask: Masks) -> None:
    fill_mask(rules[0], states[0], mask)


@Direct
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
def _start_rows(
    rules: Records, states: Records, rows: Ints, deals: Ints, outputs: _Outputs
) -> None:
    observations, masks, to_act, decisions = outputs
    for index, row in enumerate(rows):
        set_up(rules[0], states[row], deals[index])
        fill_mask(rules[0], states[row], masks[row])
        _observe_actor(rules, states, row, observations[row])
        to_act[row] = decisions[row] = 0


@compiled
def _play_rows(
    rules: Records, states: Records, rows: Ints, actions: Ints, skip_forced: bool, outputs: _Outputs
) -> None:
    observations, masks, to_act, decisions = outputs
    used = _TABLE_BYTES + _SEAT_BYTES * rules[0].players
    for index in range(len(rows)):
        row = rows[index]
        prefetch_row(states, rows[min(index + _ROWS_AHEAD, len(rows) - 1)], used)
        play_and_mask(rules[0], states[row], actions[index], masks[row], skip_forced)
        _observe_actor(rules, states, row, observations[row])
        to_act[row] = states[row].to_act
        decisions[row] = states[row].decisions


@compiled
def _observe_rows(rules: Records, states: Records, rows: Ints, views: Floats) -> None:
    for index, row in enumerate(rows):
        for seat in range(rules[0].players):
            observe(rules[0], states[row], seat, rules[0].visibility, views[index, seat])
