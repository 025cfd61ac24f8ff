"""The `Backend` of every game that is written in plain Python: Wasteland, and outside games."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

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
from mutant_env.protocol import NOBODY, PASS, GameRules


class RowGame(Protocol):
    """The game in one row of a `PythonBackend`. A member that `Playable` has means the same."""

    @property
    def to_act(self) -> int | None:
        """The seat that decides now, or None when the game is over."""

    @property
    def decisions(self) -> int:
        """The number of actions so far."""

    @property
    def round(self) -> int:
        """The number of the round, from 1."""

    @property
    def legal_actions(self) -> list[int]:
        """The legal actions of the seat to act."""

    def play_legal(self, action: int) -> None:
        """Play an action that is known to be legal."""

    def action_mask(self) -> Masks:
        """Return the mask of the seat to act."""

    def observe(self, seat: int) -> Floats:
        """Return a seat's observation."""

    def state(self) -> Floats:
        """Return the global state."""

    def latest_events(self, seat: int, count: int) -> Events:
        """Return the last `count` events that a seat has seen, or all if there are fewer."""

    def win_shares(self) -> Doubles:
        """Return each seat's share of the win."""

    def fill_tally(self, tally: Record) -> None:
        """Write the finished game's counters into a zeroed record of `GameRules.tally`."""

    def render(self, seat: int | None) -> str:
        """Draw the game as text."""

    def picture(self, seat: int | None) -> Pixels:
        """Draw the game as an RGB array."""


class PythonBackend(OwnsArrays):
    """A `Backend` that holds one `RowGame` in each row, and loops over them.

    It is plain Python, so threads gain nothing here.

    Args:
        new_game: Starts a row's game, from (rules, deal).
        event: The dtype, with its shape, of one event of a history.
        rules: The rules of all rows, until `set_rules` gives them others.
        size: The number of rows.
        skip_forced: Whether to play action 0 by itself where no other is legal.
    """

    def __init__(
        self,
        new_game: Callable[[Any, int], RowGame],
        event: np.dtype[Any],
        rules: GameRules,
        size: int,
        skip_forced: bool,
    ) -> None:
        self.rules = rules
        self.event = event
        self._new_game = new_game
        self._skip_forced = skip_forced
        self.observations = np.zeros((size, rules.observation_space().shape[0]), np.float32)
        self.masks = np.zeros((size, rules.action_count), np.int8)
        self.to_act = np.full(size, NOBODY, np.int64)
        self.decisions = np.zeros(size, np.int64)
        # The rules of the rows that do not play `rules`.
        self._row_rules: dict[int, GameRules] = {}
        self._games: dict[int, RowGame] = {}

    def set_rules(self, rows: Ints, rules: Sequence[GameRules]) -> None:
        """Give each of these rows its own rules, for the games that start from here on."""
        self._row_rules.update(zip(rows.tolist(), rules, strict=True))

    def start(self, rows: Ints, deals: Ints) -> None:
        """Start a new game in each of these rows."""
        for row, deal in zip(rows.tolist(), deals.tolist(), strict=True):
            game = self._games[row] = self._new_game(self._row_rules.get(row, self.rules), deal)
            self._advance(row, game)
            if self.to_act[row] == NOBODY:
                # A game that is over before any decision offers one action, and ends with it.
                self.to_act[row] = 0
                self.masks[row, PASS] = 1
                self.observations[row] = game.observe(0)

    def play(self, rows: Ints, actions: Ints) -> None:
        """Play one legal action in each row, and then any forced moves that are skipped."""
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            game = self._games[row]
            if game.to_act is not None:
                game.play_legal(action)
            self._advance(row, game)

    def fill_observations(self, rows: Ints, seat: int, observations: Floats) -> None:
        """Write one seat's observation of each row into `observations`."""
        for index, row in enumerate(rows.tolist()):
            observations[index] = self._games[row].observe(seat)

    def fill_states(self, rows: Ints, states: Floats) -> None:
        """Write each row's global state into `states`."""
        for index, row in enumerate(rows.tolist()):
            states[index] = self._games[row].state()

    def fill_histories(self, rows: Ints, seats: Ints, histories: Events) -> None:
        """Write each row's latest events into `histories`, padded with zeros at the front."""
        for history, row, seat in zip(histories, rows.tolist(), seats.tolist(), strict=True):
            events = self._games[row].latest_events(seat, len(history))
            history[:] = 0
            history[len(history) - len(events) :] = events

    def outcomes(self, rows: Ints) -> tuple[Doubles, Ints]:
        """Return the win shares, of shape (rows, players), and the round of each row."""
        games = [self._games[row] for row in rows.tolist()]
        shares = np.array([game.win_shares() for game in games]).reshape(-1, self.rules.players)
        return shares, np.array([game.round for game in games], np.int64)

    def tallies(self, rows: Ints) -> Records:
        """Return the counts of each finished game, for balance studies."""
        tallies = np.zeros(len(rows), self.rules.tally)
        for tally, row in zip(tallies, rows.tolist(), strict=True):
            self._games[row].fill_tally(tally)
        return tallies

    def observe_all_seats(self, rows: Ints) -> Floats:
        """Return every seat's observation, as an array of shape (rows, players, size)."""
        seats = range(self.rules.players)
        views = [self._games[row].observe(seat) for row in rows.tolist() for seat in seats]
        return np.array(views, np.float32).reshape(-1, len(seats), self.observations.shape[1])

    def render(self, row: int, seat: int | None) -> str:
        """Return a row as text: everything, or what `seat` knows."""
        return self._games[row].render(seat)

    def picture(self, row: int, seat: int | None) -> Pixels:
        """Return a row as an RGB image: everything, or what `seat` knows."""
        return self._games[row].picture(seat)

    def _advance(self, row: int, game: RowGame) -> None:
        """Play the forced moves that are skipped, and write the row's next decision."""
        while self._skip_forced and game.legal_actions == [PASS]:
            game.play_legal(PASS)
        self.decisions[row] = game.decisions
        if (seat := game.to_act) is None:
            self.to_act[row] = NOBODY
            self.masks[row] = 0
        else:
            self.to_act[row] = seat
            self.masks[row] = game.action_mask()
            self.observations[row] = game.observe(seat)
