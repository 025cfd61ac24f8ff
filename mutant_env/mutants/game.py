"""One game of Making Mutants, played from Python."""

import copy
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from mutant_env.arrays import Doubles, Events, Floats, Masks, Pixels, Records
from mutant_env.deals import check_seed
from mutant_env.errors import IllegalMoveError, RulesError, check_integer
from mutant_env.mutants import backend, moves
from mutant_env.mutants.backend import play_one
from mutant_env.mutants.constants import KINDS, NONE, VISIBILITY_NAMES
from mutant_env.mutants.display import render_text
from mutant_env.mutants.display.illegal_moves import why_illegal
from mutant_env.mutants.layout import observation_size
from mutant_env.mutants.log import LogEntry, log_entry
from mutant_env.mutants.position import Position, mask_hidden_cards, read_position, write_position
from mutant_env.mutants.rules import Rules
from mutant_env.mutants.state import STATE, rules_record
from mutant_env.protocol import Playable


class Game(Playable):
    """A game from its deal to its end. The seed is the deal: it fixes every draw and mix."""

    rules: Rules

    def __init__(self, rules: Rules | None = None, seed: int = 0) -> None:
        self._prepare(Rules() if rules is None else rules, np.zeros(1, STATE))
        deal = check_seed(seed)
        backend.start_one(self._rules, self._states, deal, self._observation, self._mask)
        self._begin()

    @classmethod
    def from_position(cls, rules: Rules, position: Mapping[str, Any], seed: int = 0) -> Self:
        """Start at a position, with nothing remembered. docs/rules.md gives the format."""
        return cls._from_states(
            rules, read_position(_check_rules(rules), position, check_seed(seed))
        )

    @classmethod
    def _from_states(cls, rules: Rules, states: Records) -> Self:
        game = cls.__new__(cls)
        game._prepare(rules, states)
        game._begin()
        backend.mask_one(game._rules, states, game._mask)
        game._observation = game._observe(game._to_act or 0, game._visibility)
        return game

    def _prepare(self, rules: Rules, states: Records) -> None:
        self.rules = _check_rules(rules)
        self._rules = rules_record(rules)
        self._visibility = VISIBILITY_NAMES.index(rules.visibility)
        self._states, self._action_count = states, rules.action_count
        # The mask and observation of the seat to act are made with each move, in the same call.
        self._mask: Masks = np.empty(self._action_count, np.int8)
        self._observation: Floats = np.empty(observation_size(rules.players), np.float32)

    def _begin(self) -> None:
        self._start = self._states.tobytes()
        self._actions: list[int] = []
        self._logs: dict[tuple[int | None, bool], tuple[Game, list[LogEntry]]] = {}
        seat = int(self._states["to_act"][0])
        self._to_act = None if seat == NONE else seat

    @property
    def to_act(self) -> int | None:
        """The seat that decides now; None when the game is over."""
        return self._to_act

    @property
    def winners(self) -> list[int]:
        """Empty while the game runs, and after the round limit."""
        return [int(seat) for seat in np.flatnonzero(self.win_shares())]

    @property
    def decisions(self) -> int:
        """How many moves have been played, passes included."""
        return len(self._actions)

    def play(self, move: int | str) -> None:
        """Play a move, as text or as an action. An illegal one raises and changes nothing."""
        action = move if type(move) is int and 0 <= move < self._action_count else self.action(move)
        seat = play_one.call(self._rules, self._states, action, self._observation, self._mask)
        if seat < 0:
            if seat == backend.REFUSED:
                raise self._illegal_move_error(self._why_illegal(action))
            self._to_act = None
        else:
            self._to_act = seat
        self._actions.append(action)

    def action(self, move: int | str) -> int:
        """The integer action for a move by the seat to act, be it legal or not."""
        if not isinstance(move, str):
            return check_integer("an action", move, 0, len(self._mask) - 1, IllegalMoveError)
        action = moves.parse_move(move, self._actor(), self.rules.players)
        if action is None:
            raise self._illegal_move_error(f"{move!r:.80} is not a move for seat {self._to_act}")
        return action

    def move(self, action: int) -> str:
        """The text for an action by the seat to act."""
        return moves.move_texts(self._actor(), self.rules.players)[self.action(action)]

    def legal_moves(self) -> list[str]:
        texts = moves.move_texts(self._to_act or 0, self.rules.players)
        return [texts[action] for action in self._mask.nonzero()[0]]

    def action_mask(self, seat: int | None = None) -> Masks:
        """The legal actions of the seat to act. Any other seat gets zeros, which tell nothing."""
        if seat is None or seat is self._to_act or self._check_seat(seat) == self._to_act:
            return self._mask.copy()
        return np.zeros_like(self._mask)

    def observe(self, seat: int) -> Floats:
        """All that `seat` knows, as one flat array. docs/spaces.md gives its layout."""
        if seat is self._to_act and seat is not None:
            return self._observation.copy()
        return self._observe(self._check_seat(seat), self._visibility)

    def state(self) -> Floats:
        """For central critics: seat 0's observation with all cards open, then the deck's cards."""
        central = np.empty((1, len(self._observation) + KINDS), np.float32)
        backend.fill_central_states(self._rules, self._states, np.zeros(1, np.int64), central)
        return central.ravel()

    def history(self, seat: int) -> Events:
        """All that `seat` has seen, one event a row. docs/spaces.md gives the fields."""
        start, seats = (
            np.frombuffer(bytearray(self._start), STATE),
            np.array([self._check_seat(seat)]),
        )
        return np.asarray(backend.histories(self.rules, start, self._actions, seats)[0])

    def position(self, seat: int | None = None) -> Position:
        """The position as plain data: all of it, or with "?" for what `seat` does not know."""
        whole = write_position(self.rules, self._states[0])
        if seat is None:
            return whole
        return mask_hidden_cards(whole, self.observe(seat), self._check_seat(seat))

    def win_shares(self) -> Doubles:
        """By seat: 1 for a side that won alone, split among sides that share a win, else 0."""
        shares = np.empty((1, self.rules.players))
        rows, rounds = np.zeros((2, 1), np.int64)
        backend.fill_outcomes(self._rules, self._states, rows, shares, rounds)
        return shares.ravel()

    def log(self, seat: int | None = None, *, open_cards: bool = False) -> list[LogEntry]:
        """Every move so far: as everyone saw it, with all that `seat` saw, or with all cards."""
        reader = None if seat is None else self._check_seat(seat)
        # Replayed on request, so that play pays nothing for it, and from where it last stopped.
        if (reader, open_cards) not in self._logs:
            start = np.frombuffer(self._start, STATE).copy()
            self._logs[reader, open_cards] = self._from_states(self.rules, start), []
        replay, entries = self._logs[reader, open_cards]
        before = replay.position()
        for action in self._actions[len(entries) :]:
            replay.play(action)
            after = replay.position()
            seen = (
                None if reader is None else mask_hidden_cards(after, replay.observe(reader), reader)
            )
            entry = log_entry(self.rules, before, action, after, reader, seen)
            if open_cards:
                move = moves.move_text(action, entry.seat, self.rules.players)
                entry = entry._replace(move=move, seen=after)
            entries.append(entry)
            before = after
        return entries.copy()

    def clone(self) -> Self:
        """An independent copy, with the same memories and the same draws to come."""
        return copy.copy(self)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        # Compiled code writes to these unchecked, and unpickled arrays may be read-only or shared.
        self.__dict__.update(fields)
        self._states, self._mask = self._states.copy(), self._mask.copy()
        self._observation, self._actions = self._observation.copy(), self._actions.copy()
        self._logs = {}

    def render(self, seat: int | None = None) -> str:
        """The table as text: all cards open, or as `seat` sees it."""
        return render_text.position_text(self.rules, self.position(seat))

    def picture(self, seat: int | None = None) -> Pixels:
        """The same as an RGB image."""
        from mutant_env.mutants.display.render_image import (
            position_image,  # Late, as it loads Pillow.
        )

        return position_image(self.rules, self.position(seat))

    def _observe(self, seat: int, visibility: int) -> Floats:
        observation = np.empty_like(self._observation)
        backend.observe_one.call(self._rules, self._states, seat, visibility, observation)
        return observation

    def _actor(self) -> int:
        if self._to_act is None:
            raise IllegalMoveError("the game is over")
        return self._to_act

    def _why_illegal(self, action: int) -> str:
        attempt = f"seat {self._to_act} cannot play '{self.move(action)}' (action {action})"
        return f"{attempt}: {why_illegal(self.rules, self.position(self._to_act), action)}"


def _check_rules(rules: Rules) -> Rules:
    if not isinstance(rules, Rules):
        raise RulesError(f"expected mutant_env.Rules(...), not {rules!r:.80}")
    return rules
