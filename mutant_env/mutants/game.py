"""One game of Making Mutants, played from Python."""

import copy
import itertools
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
from mutant_env.mutants.log import LogEntry, Reader, effect_entries, move_entry, spilled_by_effects
from mutant_env.mutants.position import Position, mask_hidden_cards, write_position
from mutant_env.mutants.position_parsing import read_position
from mutant_env.mutants.rules import Rules
from mutant_env.mutants.state import STATE, engine_view, rules_record
from mutant_env.protocol import Playable


class Game(Playable):
    """One game of Making Mutants, from its deal to its end.

    Args:
        rules: The rules to play by. The default is the printed game.
        seed: The deal, which fixes every draw and mix.

    Attributes:
        rules: The rules that the game is played by.

    Raises:
        RulesError: If `rules` is not a `Rules`.
        InputError: If `seed` is not a valid seed.

    Example:
        >>> game = Game(Rules(players=3), seed=0)
        >>> while not game.over:
        ...     game.play(game.legal_moves()[-1])
        >>> game.to_act is None
        True
    """

    rules: Rules

    def __init__(self, rules: Rules | None = None, seed: int = 0) -> None:
        self._allocate_buffers(Rules() if rules is None else rules, np.zeros(1, STATE))
        deal = check_seed(seed)
        backend.start_one(self._rules, self._states, deal)
        self._begin(deal)

    @classmethod
    def from_position(cls, rules: Rules, position: Mapping[str, Any], seed: int = 0) -> Self:
        """Start a game at a position, with no earlier moves remembered.

        Args:
            rules: The rules to play by.
            position: Plain data in the format of docs/rules.md, such as `position()` returns.
            seed: Fixes the draws and mixes from here on.

        Returns:
            The game, at the position's decision.

        Raises:
            PositionError: If the position is malformed, or impossible under these rules.

        Example:
            >>> game = Game.from_position(Rules(), {"seats": [{"hand": "H"}, {}]})
            >>> game.legal_moves()
            ['pass', 'wall H 0']
        """
        return cls._from_states(
            rules, read_position(_check_rules(rules), position, check_seed(seed))
        )

    @classmethod
    def _from_states(cls, rules: Rules, states: Records) -> Self:
        game = cls.__new__(cls)
        game._allocate_buffers(rules, states)
        game._begin()
        return game

    def _allocate_buffers(self, rules: Rules, states: Records) -> None:
        self.rules = _check_rules(rules)
        self._has_effects = bool(rules.effects)
        self._rules = engine_view(rules_record(rules), self._has_effects)
        self._visibility = VISIBILITY_NAMES.index(rules.visibility)
        self._states, self._action_count = states, rules.action_count
        # The mask and observation of the seat to act are made with each move, in the same call.
        self._mask: Masks = np.empty(self._action_count, np.int8)
        self._observation: Floats = np.empty(observation_size(rules.players), np.float32)

    def _begin(self, deal: int | None = None) -> None:
        """Make the first mask and observation, and start the history at the current state."""
        self._start = self._states.tobytes()
        # Effects can come before the first decision, so a dealt game is recorded from its deal.
        self._origin = self._start if deal is None else deal
        self._actions: list[int] = []
        self._logs: dict[Reader, tuple[Game, list[LogEntry]]] = {}
        seat = play_one[self._has_effects](
            self._rules, self._states, NONE, self._observation, self._mask
        )
        self._to_act = None if seat == NONE else seat

    @property
    def to_act(self) -> int | None:
        """The seat that decides now; None when the game is over."""
        return self._to_act

    @property
    def winners(self) -> list[int]:
        """The seats that won. It is empty while the game runs, and if nobody won in time."""
        return [int(seat) for seat in np.flatnonzero(self.win_shares())]

    @property
    def decisions(self) -> int:
        """How many moves have been played, passes included."""
        return len(self._actions)

    def play(self, move: int | str) -> None:
        """Play a move for the seat to act.

        Args:
            move: An integer action, or a move as text, such as "push H 1 n".

        Raises:
            IllegalMoveError: If the move is illegal or the game is over. The game is unchanged.
        """
        action = move if type(move) is int and 0 <= move < self._action_count else self.action(move)
        seat = play_one[self._has_effects](
            self._rules, self._states, action, self._observation, self._mask
        )
        if seat < 0:
            if seat == backend.REFUSED:
                raise self._illegal_move_error(self._why_illegal(action))
            self._to_act = None
        else:
            self._to_act = seat
        self._actions.append(action)

    def action(self, move: int | str) -> int:
        """Convert a move by the seat to act into its integer action, be it legal or not.

        Args:
            move: A move as text, in any letter case. An action is checked and returned.

        Returns:
            The index of the move in the action mask.

        Raises:
            IllegalMoveError: If it is no move at this table, or is text and the game is over.
        """
        if not isinstance(move, str):
            return check_integer("an action", move, 0, len(self._mask) - 1, IllegalMoveError)
        action = moves.parse_move(move, self._actor(), self.rules.players)
        if action is None:
            raise self._illegal_move_error(f"{move!r:.80} is not a move for seat {self._to_act}")
        return action

    def move(self, action: int) -> str:
        """Convert an integer action by the seat to act into a move as text.

        Args:
            action: An index into the action mask, be it legal or not.

        Returns:
            The move, such as "wall H 0", with absolute seat numbers.

        Raises:
            IllegalMoveError: If the action is out of range, or the game is over.
        """
        return moves.move_texts(self._actor(), self.rules.players)[self.action(action)]

    def legal_moves(self) -> list[str]:
        """List the legal moves of the seat to act.

        Returns:
            The moves as text, in the order of their actions. A finished game has none.
        """
        texts = moves.move_texts(self._to_act or 0, self.rules.players)
        return [texts[action] for action in self._mask.nonzero()[0]]

    def action_mask(self, seat: int | None = None) -> Masks:
        """Return a seat's mask of legal actions.

        Args:
            seat: The seat. The default is the seat to act.

        Returns:
            An int8 array of shape (action_count,), with 1 for each legal action. A seat that is not
            to act gets zeros, which reveal nothing.

        Raises:
            InputError: If there is no such seat.
        """
        if seat is None or seat is self._to_act or self._check_seat(seat) == self._to_act:
            return self._mask.copy()
        return np.zeros_like(self._mask)

    def observe(self, seat: int) -> Floats:
        """Return a seat's observation, which holds only what that seat may know.

        Args:
            seat: The observer.

        Returns:
            A flat float32 array. docs/spaces.md gives its layout.

        Raises:
            InputError: If there is no such seat.
        """
        if seat is self._to_act and seat is not None:
            return self._observation.copy()
        return self._observe(self._check_seat(seat), self._visibility)

    def state(self) -> Floats:
        """Return the global state, for a centralised critic.

        Returns:
            A flat float32 array: seat 0's observation with all cards open, then for each kind the
            fraction of its cards that is in the deck.
        """
        central = np.empty((1, len(self._observation) + KINDS), np.float32)
        backend.fill_central_states(self._rules, self._states, np.zeros(1, np.int64), central)
        return central.ravel()

    def history(self, seat: int) -> Events:
        """Return every event that a seat has seen, which gives it perfect recall.

        Args:
            seat: The observer.

        Returns:
            An int8 array with one event a row, oldest first. docs/spaces.md gives the fields.

        Raises:
            InputError: If there is no such seat.
        """
        seats = np.array([self._check_seat(seat)])
        return np.asarray(backend.histories(self.rules, self._origin, self._actions, seats)[0])

    def position(self, seat: int | None = None) -> Position:
        """Return the current position as plain data.

        Args:
            seat: The observer, who gets "?" for each card that it does not know. With None, all
                cards are open.

        Returns:
            A dict in the format of docs/rules.md.

        Raises:
            InputError: If there is no such seat.
        """
        full_position = write_position(self.rules, self._states[0])
        if seat is None:
            return full_position
        return mask_hidden_cards(full_position, self.observe(seat), self._check_seat(seat))

    def win_shares(self) -> Doubles:
        """Return each seat's share of the win.

        Returns:
            An array of shape (players,). Each seat of a winning side gets 1 divided by the number
            of winning sides. Other seats get 0, as all do while the game runs.
        """
        shares = np.empty((1, self.rules.players))
        rows, rounds = np.zeros((2, 1), np.int64)
        backend.fill_outcomes(self._rules, self._states, rows, shares, rounds)
        return shares.ravel()

    def log(self, seat: int | None = None, *, open_cards: bool = False) -> list[LogEntry]:
        """List the moves played so far, and what effects did.

        Args:
            seat: The seat whose view is given. With None, the log shows what everyone saw.
            open_cards: Whether to show all cards, in each move and in the position after it.

        Returns:
            One entry for each move, passes included. In an edition, each thing that an effect did
            to a seat has an entry too, after the move that led to it.

        Raises:
            InputError: If there is no such seat.
        """
        reader = Reader(None if seat is None else self._check_seat(seat), open_cards)
        # Replayed on request, so that play pays nothing for it, and from where it last stopped.
        if reader not in self._logs:
            replay = self._from_states(self.rules, np.frombuffer(self._start, STATE).copy())
            seen = replay._seen_by(reader, replay.position())
            opening = self._effect_entries(reader, [], since=0).get(0, [])
            self._logs[reader] = replay, [entry._replace(seen=seen) for entry in opening]
        replay, entries = self._logs[reader]
        effects = self._effect_entries(reader, self._actions, since=replay.decisions + 1)
        before = replay.position()
        for action in self._actions[replay.decisions :]:
            spilled_before = replay._fev_spilled()
            replay.play(action)
            after, caused = replay.position(), effects.get(replay.decisions, [])
            spilled = replay._fev_spilled() - spilled_before - spilled_by_effects(caused)
            move = move_entry(self.rules, before, action, after, reader)
            seen = replay._seen_by(reader, after)
            entries.append(move._replace(seen=seen, spilled=spilled))
            entries += [entry._replace(seen=seen) for entry in caused]
            before = after
        return entries.copy()

    def _effect_entries(
        self, reader: Reader, actions: list[int], since: int
    ) -> dict[int, list[LogEntry]]:
        if not self.rules.effects:
            return {}
        recorder = backend.record_game(self.rules, self._origin, actions)
        return effect_entries(self.rules, recorder, since, reader)

    def _seen_by(self, reader: Reader, position: Position) -> Position | None:
        """Return the current position, which is given in full, as this reader's log keeps it."""
        if reader.open_cards:
            return position
        if reader.seat is None:
            return None
        return mask_hidden_cards(position, self.observe(reader.seat), reader.seat)

    def _fev_spilled(self) -> int:
        return int(self._states["tally"]["fev_spilled"][0])

    def clone(self) -> Self:
        """Copy the game.

        Returns:
            An independent game with the same history and the same draws to come.
        """
        return copy.copy(self)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        # Compiled code writes to these unchecked, and unpickled arrays may be read-only or shared.
        self.__dict__.update(fields)
        self._states, self._mask = self._states.copy(), self._mask.copy()
        self._observation, self._actions = self._observation.copy(), self._actions.copy()
        self._logs = {}

    def render(self, seat: int | None = None) -> str:
        """Draw the table as text.

        Args:
            seat: The seat whose view is drawn. With None, all cards are open.

        Returns:
            A few lines for a terminal. They end with what effects did after the last move.

        Raises:
            InputError: If there is no such seat.
        """
        return render_text.position_text(self.rules, self.position(seat), self._last_effects(seat))

    def picture(self, seat: int | None = None) -> Pixels:
        """Draw the table as an image.

        Args:
            seat: The seat whose view is drawn. With None, all cards are open.

        Returns:
            An RGB array of shape (height, width, 3). Its size depends on the rules alone.

        Raises:
            InputError: If there is no such seat.
        """
        from mutant_env.mutants.display.render_image import (
            position_image,  # Late, as it loads Pillow.
        )

        return position_image(self.rules, self.position(seat), effects=self._last_effects(seat))

    def _last_effects(self, seat: int | None) -> list[str]:
        """Say what effects have done since the last move, as `position(seat)` would show it."""
        log = self.log(seat, open_cards=seat is None) if self.rules.effects else []
        latest = itertools.takewhile(lambda entry: entry.effect, reversed(log))
        return [f"{entry}." for entry in latest][::-1]

    def _observe(self, seat: int, visibility: int) -> Floats:
        observation = np.empty_like(self._observation)
        backend.observe_one[self._has_effects](
            self._rules, self._states, seat, visibility, observation
        )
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
