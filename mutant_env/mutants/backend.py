"""The card game's compiled entry points.

`CardBackend` steps many games, one in each row of its arrays. `Game` calls the `*_one` functions on
an array of one row.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mutant_env.arrays import (
    Doubles,
    Events,
    Floats,
    Ints,
    Masks,
    OwnsArrays,
    Pixels,
    Record,
    Records,
)
from mutant_env.jit.compiling import DirectCall, compiled, helper
from mutant_env.jit.intrinsics import prefetch_row
from mutant_env.mutants import events, measures, position
from mutant_env.mutants.constants import KINDS, NONE, OPEN
from mutant_env.mutants.display import render_text
from mutant_env.mutants.engine import play
from mutant_env.mutants.events import EVENT_COUNT, Recorder
from mutant_env.mutants.layout import observation_size
from mutant_env.mutants.legal import fill_mask
from mutant_env.mutants.observation import history
from mutant_env.mutants.observation.encoding import observe
from mutant_env.mutants.rules import Rules
from mutant_env.mutants.state import SEAT, STATE, engine_view, rules_record
from mutant_env.mutants.turn import set_up
from mutant_env.mutants.winning import leading_sides
from mutant_env.protocol import PASS

_Outputs = tuple[Floats, Masks, Ints, Ints]
# The fields of a `Recorder`, each with a row for every game, but for the empty outcomes.
_EventBuffers = tuple[Ints, Records, Ints, NDArray[np.uint32]]
# What `play_one` returns for an illegal action.
REFUSED = NONE - 1
_PREFETCH_DISTANCE = 4
_TABLE_BYTES, _SEAT_BYTES = STATE.fields["seats"][1], SEAT.itemsize  # type: ignore[index]


class CardBackend(OwnsArrays):
    """The card game behind the `Backend` protocol."""

    event = np.dtype((np.int8, len(events.EVENT_FIELDS)))

    def __init__(self, rules: Rules, size: int, skip_forced: bool, event_count: int) -> None:
        self.rules, self._skip_forced = rules, skip_forced
        self.observations = np.zeros((size, observation_size(rules.players)), np.float32)
        self.masks = np.zeros((size, rules.action_count), np.int8)
        self.to_act = np.full(size, NONE, np.int64)
        self.decisions = np.zeros(size, np.int64)
        self.states = np.zeros(size, STATE)
        # One record that all rows share, or after `set_rules` one for each row. Compiled code gets
        # `_rules`, which is a view of these.
        self._records = rules_record(rules)
        self._row_rules: dict[int, Rules] = {}
        self._outputs = self.observations, self.masks, self.to_act, self.decisions
        self._effect_count = 0  # The most that any row's rules have had.
        # Numba compiles apart for None, so a batch pays only if it has histories or effects.
        self._event_buffers: _EventBuffers | None = None
        if event_count:
            self._event_buffers = _new_event_buffers(size, event_count)
        self._make_room_for_effects(len(rules.effects))
        self._rules = engine_view(self._records, self._effect_count > 0)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        super().__setstate__(fields)
        self._outputs = self.observations, self.masks, self.to_act, self.decisions
        self._rules = engine_view(self._records, self._effect_count > 0)
        if self._event_buffers:
            rings, outcomes, counts, by_effect = self._event_buffers
            self._event_buffers = rings.copy(), outcomes.copy(), counts.copy(), by_effect.copy()

    def set_rules(self, rows: Ints, rules: Sequence[Rules]) -> None:
        """Give each of these rows its own rules. Their games must then be started again."""
        if not self._row_rules:
            self._records = self._records.repeat(len(self.states))
        self._row_rules.update(zip(rows.tolist(), rules, strict=True))
        for row, row_rules in zip(rows.tolist(), rules, strict=True):
            self._records[row] = rules_record(row_rules)[0]
            self._make_room_for_effects(len(row_rules.effects))
        self._rules = engine_view(self._records, self._effect_count > 0)

    def _make_room_for_effects(self, count: int) -> None:
        """Let every row count this many effects. Spare room would slow a large batch down."""
        if count > self._effect_count:
            buffers = self._event_buffers or _new_event_buffers(len(self.states), 0)
            padding = (0, 0), (0, count - self._effect_count), (0, 0)
            self._event_buffers = (*buffers[:3], np.pad(buffers[3], padding))
            self._effect_count = count

    def start(self, rows: Ints, deals: Ints) -> None:
        """Start a new game in each of the rows, from its deal."""
        skip_forced, buffers = self._skip_forced, self._event_buffers
        _start_rows(self._rules, self.states, rows, deals, skip_forced, self._outputs, buffers)

    def play(self, rows: Ints, actions: Ints) -> None:
        """Play one legal action in each of the rows."""
        skip_forced, buffers = self._skip_forced, self._event_buffers
        # Numba compiles apart for None, so with one set of rules the hottest loop looks none up.
        rules_by_row = self._rules if self._row_rules else None
        _play_rows(
            self._rules,
            rules_by_row,
            self.states,
            rows,
            actions,
            skip_forced,
            self._outputs,
            buffers,
        )

    def fill_observations(self, rows: Ints, seat: int, observations: Floats) -> None:
        """Write this seat's observation of each row into `observations`."""
        _observe_seat(self._rules, self.states, rows, seat, observations)

    def fill_states(self, rows: Ints, central: Floats) -> None:
        """Write each row's central state, with all cards open, into `central`."""
        fill_central_states(self._rules, self.states, rows, central)

    def fill_histories(self, rows: Ints, seats: Ints, histories: Events) -> None:
        """Write the latest events that each row's seat saw into `histories`, after any padding."""
        assert self._event_buffers is not None
        rings, _, counts, _ = self._event_buffers
        _read_histories(self._rules, rings, counts, rows, seats, histories.view(np.int64)[..., 0])

    def outcomes(self, rows: Ints) -> tuple[Doubles, Ints]:
        """Return the win shares, of shape (rows, players), and the rounds played."""
        shares, rounds = np.empty((len(rows), self.rules.players)), np.empty(len(rows), np.int64)
        fill_outcomes(self._rules, self.states, rows, shares, rounds)
        return shares, rounds

    def tallies(self, rows: Ints) -> Records:
        """Return each row's record of pushes, spills, comebacks and effects."""
        tallies = np.zeros(len(rows), measures.tally_dtype(self._effect_count))
        tallies[list(measures.TALLY.names or ())] = self.states["tally"][rows]
        if self._event_buffers is not None:
            by_effect = self._event_buffers[3][rows]
            for index in range(self._effect_count):
                for column, counter in enumerate(measures.EFFECT_COUNTERS):
                    tallies[measures.effect_field(index, counter)] = by_effect[:, index, column]
        behind = self.states["seats"]["behind"][rows, : self.rules.players]
        winners_behind = (behind * (self.outcomes(rows)[0] > 0)).max(axis=1)
        tallies["comeback"], tallies["long_comeback"] = winners_behind >= 1, winners_behind >= 2
        return tallies

    def observe_all_seats(self, rows: Ints) -> Floats:
        """Return every seat's observation, with shape (rows, players, observation size)."""
        views = np.empty((len(rows), self.rules.players, self.observations.shape[1]), np.float32)
        _observe_rows(self._rules, self.states, rows, views)
        return views

    def render(self, row: int, seat: int | None) -> str:
        """Return a row's table as text, as `seat` sees it or, for None, with all cards open."""
        return render_text.position_text(self._rules_in(row), self._position(row, seat))

    def picture(self, row: int, seat: int | None) -> Pixels:
        """Return a row's table as an RGB image, as `seat` sees it or with all cards open."""
        from mutant_env.mutants.display.render_image import (
            position_image,  # Late, as it loads Pillow.
        )

        return position_image(self._rules_in(row), self._position(row, seat))

    def _rules_in(self, row: int) -> Rules:
        return self._row_rules.get(row, self.rules)

    def _position(self, row: int, seat: int | None) -> position.Position:
        full_position = position.write_position(self._rules_in(row), self.states[row])
        if seat is None:
            return full_position
        return position.mask_hidden_cards(
            full_position, self.observe_all_seats(np.array([row]))[0, seat], seat
        )


def _new_event_buffers(size: int, event_count: int) -> _EventBuffers:
    return (
        np.zeros((size, 2 * event_count), np.int64),
        np.empty(0, events.OUTCOME),
        np.zeros((size, 2), np.int64),
        np.zeros((size, 0, len(measures.EFFECT_COUNTERS)), np.uint32),
    )


def record_game(rules: Rules, start: bytes | int, actions: list[int]) -> Recorder:
    """Replay a game, and return a recorder that holds all of it.

    Args:
        rules: The game's rules.
        start: Its deal, or the bytes of the state at which it began.
        actions: The legal actions to play.
    """
    deal, state = (NONE, start) if isinstance(start, bytes) else (start, bytes(STATE.itemsize))
    # Large hands and effects can need more room than this. The replay then says how much.
    sizes = [4 * rules.players + events.MAX_EVENTS_PER_MOVE * len(actions), 0]
    records = engine_view(rules_record(rules), bool(rules.effects))
    while True:
        recorder, states = events.new_recorder(*sizes), np.frombuffer(bytearray(state), STATE)
        _replay(records, states, deal, np.array(actions, np.int64), recorder)
        needed = recorder.counts.tolist()
        if needed[0] <= sizes[0] and needed[1] <= sizes[1]:
            return recorder
        sizes = needed


def histories(rules: Rules, start: bytes | int, actions: list[int], seats: Ints) -> Events:
    """Replay a game as `record_game` does, and return the events that each of these seats sees.

    Returns:
        An int8 array of shape (seats, events, event fields).
    """
    ring, _, counts, _ = record_game(rules, start, actions)
    seen = np.empty((len(seats), counts[EVENT_COUNT]), np.int64)
    rows = np.zeros(len(seats), np.int64)
    _read_histories(rules_record(rules), ring[None], counts[None], rows, seats, seen)
    return seen.reshape(*seen.shape, 1).view(np.int8)


@helper
def _rules_of(rules: Records, row: int) -> Record:
    """Return a row's rules, from an array that has one record for all rows or one for each."""
    return rules[min(row, len(rules) - 1)]


@helper
def _observe_actor(rules: Record, states: Records, row: int, observation: Floats) -> None:
    # A finished game has no actor, and nobody reads its row.
    observe(rules, states[row], max(states[row].to_act, 0), rules.visibility, observation)


@compiled
def start_one(rules: Records, states: Records, deal: int) -> None:
    """Deal a single game."""
    set_up(rules[0], states[0], deal, None)


@DirectCall
def play_one(rules: Records, states: Records, action: int, observation: Floats, mask: Masks) -> int:
    """Play an action that is in range, or NONE, and write the next seat's mask and observation.

    Returns:
        The seat to act, or REFUSED.
    """
    if action != NONE:
        if not mask[action]:
            return REFUSED
        play(rules[0], states[0], action, None)
    fill_mask(rules[0], states[0], mask)
    _observe_actor(rules[0], states, 0, observation)
    return int(states[0].to_act)


@DirectCall
def observe_one(
    rules: Records, states: Records, seat: int, visibility: int, observation: Floats
) -> None:
    """Write a seat's observation of a single game."""
    observe(rules[0], states[0], seat, visibility, observation)


@compiled
def fill_outcomes(
    rules: Records, states: Records, rows: Ints, shares: Doubles, rounds: Ints
) -> None:
    """Write each row's win shares, which are zero while it runs, and its current round."""
    for index, row in enumerate(rows):
        row_rules = _rules_of(rules, row)
        rounds[index] = states[row].round
        winners = leading_sides(row_rules, states[row]) if states[row].to_act == NONE else 0
        winner_count = 0
        for side in range(row_rules.players):
            winner_count += winners >> side & 1
        for seat in range(row_rules.players):
            shares[index, seat] = (winners >> row_rules.side[seat] & 1) / max(winner_count, 1)


@compiled
def fill_central_states(rules: Records, states: Records, rows: Ints, central: Floats) -> None:
    """Write for each row seat 0's observation with all cards open, then the deck's cards."""
    for index, row in enumerate(rows):
        row_rules = _rules_of(rules, row)
        observe(row_rules, states[row], 0, OPEN, central[index])
        for card in range(KINDS):
            central[index, card - KINDS] = states[row].deck[card] / max(row_rules.deck[card], 1)


@compiled
def _replay(rules: Records, states: Records, deal: int, actions: Ints, recorder: Recorder) -> None:
    """Record a game from its deal, or if that is NONE from the state that it is in."""
    if deal == NONE:
        events.record_start(rules[0], states[0], recorder)
    else:
        set_up(rules[0], states[0], deal, recorder)
    for action in actions:
        play(rules[0], states[0], action, recorder)


@helper
def _recorder_of(buffers: _EventBuffers | None, row: int) -> Recorder | None:
    if buffers is None:
        return None
    return Recorder(buffers[0][row], buffers[1], buffers[2][row], buffers[3][row])


@helper
def _play(
    rules: Record,
    states: Records,
    row: int,
    action: int,
    mask: Masks,
    skip_forced: bool,
    buffers: _EventBuffers | None,
) -> None:
    """Play a move and fill the next mask. `skip_forced` passes for any seat that can only pass."""
    while states[row].to_act != NONE:
        play(rules, states[row], action, _recorder_of(buffers, row))
        if fill_mask(rules, states[row], mask) or not skip_forced:
            return
        action = PASS


@compiled
def _start_rows(
    rules: Records,
    states: Records,
    rows: Ints,
    deals: Ints,
    skip_forced: bool,
    outputs: _Outputs,
    buffers: _EventBuffers | None,
) -> None:
    observations, masks, to_act, decisions = outputs
    for index, row in enumerate(rows):
        row_rules = _rules_of(rules, row)
        # A game of nothing but forced passes is dealt again, and ends in its first step.
        for skipping in (skip_forced, False):
            set_up(row_rules, states[row], deals[index], _recorder_of(buffers, row))
            if not fill_mask(row_rules, states[row], masks[row]) and skipping:
                _play(row_rules, states, row, PASS, masks[row], True, buffers)
            if states[row].to_act != NONE:
                break
        # Effects can end a game before any decision. Only a step reports an end, so that game
        # offers seat 0 a pass, which is no move of the game.
        masks[row, PASS] |= states[row].to_act == NONE
        _observe_actor(row_rules, states, row, observations[row])
        to_act[row], decisions[row] = max(states[row].to_act, 0), states[row].decisions


@compiled
def _play_rows(
    rules: Records,
    rules_by_row: Records | None,
    states: Records,
    rows: Ints,
    actions: Ints,
    skip_forced: bool,
    outputs: _Outputs,
    buffers: _EventBuffers | None,
) -> None:
    observations, masks, to_act, decisions = outputs
    state_bytes = _TABLE_BYTES + _SEAT_BYTES * rules[0].players
    for index in range(len(rows)):
        row = rows[index]
        upcoming_row = rows[min(index + _PREFETCH_DISTANCE, len(rows) - 1)]
        prefetch_row(states, upcoming_row, state_bytes)
        if buffers is not None:
            prefetch_row(buffers[0], upcoming_row, buffers[0].strides[0])
            prefetch_row(buffers[3], upcoming_row, buffers[3].strides[0])
        prefetch_row(masks, upcoming_row, masks.strides[0])
        prefetch_row(observations, upcoming_row, observations.strides[0])
        row_rules = rules[0] if rules_by_row is None else rules_by_row[row]
        _play(row_rules, states, row, actions[index], masks[row], skip_forced, buffers)
        _observe_actor(row_rules, states, row, observations[row])
        to_act[row], decisions[row] = states[row].to_act, states[row].decisions


@compiled
def _observe_seat(rules: Records, states: Records, rows: Ints, seat: int, views: Floats) -> None:
    for index, row in enumerate(rows):
        row_rules = _rules_of(rules, row)
        observe(row_rules, states[row], seat, row_rules.visibility, views[index])


@compiled
def _read_histories(
    rules: Records, buffers: Ints, counts: Ints, rows: Ints, seats: Ints, histories: Ints
) -> None:
    for index, row in enumerate(rows):
        row_rules = _rules_of(rules, row)
        history.read_latest(
            row_rules, buffers[row], counts[row, EVENT_COUNT], seats[index], histories[index]
        )


@compiled
def _observe_rows(rules: Records, states: Records, rows: Ints, views: Floats) -> None:
    for index, row in enumerate(rows):
        row_rules = _rules_of(rules, row)
        for seat in range(row_rules.players):
            observe(row_rules, states[row], seat, row_rules.visibility, views[index, seat])
