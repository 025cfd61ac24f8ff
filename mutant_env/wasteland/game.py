"""One game of Wasteland, played from Python."""

import copy
from typing import NamedTuple, Self

import numpy as np

from mutant_env.arrays import Doubles, Events, Floats, Masks, Pixels
from mutant_env.deals import check_seed
from mutant_env.errors import IllegalMoveError, RulesError, check_integer
from mutant_env.protocol import NOBODY, Playable
from mutant_env.wasteland.display import render_text
from mutant_env.wasteland.engine import Engine
from mutant_env.wasteland.moves import MOVE_TEXTS, MOVES, parse_move
from mutant_env.wasteland.observation.encoding import ObservationEncoder
from mutant_env.wasteland.observation.history import PRIVATE_VERBS, encode_history
from mutant_env.wasteland.position import HIDDEN, Position, write_position
from mutant_env.wasteland.rules import Rules
from mutant_env.wasteland.state.world import Event


class LogEntry(NamedTuple):
    """One move of a game's log.

    Attributes:
        round: The round in which it was played, from 1.
        seat: The seat that played it.
        move: The move as `Game.play` takes it, but with "?" for what the reader did not see.
        events: What came of it, the mobs' turns included.
    """

    round: int
    seat: int
    move: str
    events: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join([f"seat {self.seat}: {self.move}.", *self.events])


class Game(Playable):
    """One game of Wasteland, from its deal to its end.

    Args:
        rules: A `RulesV1` or a `Rules`. The default is `Rules()`, which is version 0.
        seed: The deal, which fixes the heroes, the map, the decks and the dice.

    Attributes:
        rules: The rules that the game is played by.

    Raises:
        RulesError: If `rules` are not Wasteland's.
        InputError: If `seed` is not a valid seed.

    Example:
        >>> game = Game(Rules(heroes=["thief", "bruiser"]), seed=0)
        >>> game.play("choose 3")
        >>> game.to_act, "move east" in game.legal_moves()
        (0, True)
    """

    rules: Rules

    def __init__(self, rules: Rules | None = None, seed: int = 0) -> None:
        self.rules = Rules() if rules is None else rules
        if not isinstance(self.rules, Rules):
            raise RulesError(f"expected wasteland.RulesV1(...) or Rules(...), not {rules!r:.80}")
        self._engine = Engine(self.rules, check_seed(seed))
        self._encoder = ObservationEncoder(self._engine)
        self._history: list[tuple[int, int, int, list[Event]]] = []

    @property
    def to_act(self) -> int | None:
        """The seat that decides now; None when the game is over."""
        return None if self._engine.to_act == NOBODY else self._engine.to_act

    @property
    def winners(self) -> list[int]:
        """The seats that won. It is empty while the game runs."""
        return self._engine.world.winners.copy()

    @property
    def decisions(self) -> int:
        """The number of moves played so far."""
        return self._engine.decisions

    def play(self, move: int | str) -> None:
        """Play a move for the seat to act.

        Args:
            move: The move's text, such as "move east", or its integer action.

        Raises:
            IllegalMoveError: If the move is unknown or illegal now. The game is then unchanged.
        """
        engine, action = self._engine, self.action(move)
        if action not in engine.legal:
            raise self._illegal_move_error(
                f"seat {self.to_act} cannot play '{MOVE_TEXTS[action]}' (action {action})"
            )
        before = engine.world.round, engine.to_act
        engine.play(action)
        self._history.append((*before, action, engine.world.events))

    def action(self, move: int | str) -> int:
        """Return the integer action for a move, be it legal or not.

        Args:
            move: The move's text in any case, or an action to check.

        Returns:
            The move's index in the action mask.

        Raises:
            IllegalMoveError: If there is no such move.
        """
        if isinstance(move, str):
            if (action := parse_move(move)) is None:
                raise self._illegal_move_error(f"{move!r:.80} is not a move")
            return action
        return check_integer("an action", move, 0, len(MOVES) - 1, IllegalMoveError)

    def move(self, action: int) -> str:
        """Return the text for an action.

        Args:
            action: An index in the action mask.

        Returns:
            The move as `play` takes it.

        Raises:
            IllegalMoveError: If there is no such action.
        """
        return MOVE_TEXTS[self.action(action)]

    def legal_moves(self) -> list[str]:
        """Return the legal moves of the seat to act.

        Returns:
            The moves' texts, in the order of their actions.
        """
        return [MOVE_TEXTS[action] for action in sorted(self._engine.legal)]

    def action_mask(self, seat: int | None = None) -> Masks:
        """Return which actions are legal.

        Args:
            seat: The seat that asks. The default is the seat to act.

        Returns:
            An int8 array with 1 for each legal action. A seat that is not to act gets zeros, which
            reveal nothing.

        Raises:
            InputError: If there is no such seat.
        """
        if seat is None or self._check_seat(seat) == self._engine.to_act:
            return self._engine.mask()
        return np.zeros(len(MOVES), np.int8)

    def observe(self, seat: int) -> Floats:
        """Return what a seat knows, as an observation.

        Args:
            seat: The observer, who need not be the seat to act.

        Returns:
            A flat float32 array of numbers from 0 to 1, which `Seen` decodes.

        Raises:
            InputError: If there is no such seat.
        """
        return self._encoder.observe(self._check_seat(seat))

    def state(self) -> Floats:
        """Return the global state, for a centralized critic.

        Returns:
            A flat float32 array with every seat's observation, each tile's land and the traps.
        """
        return self._encoder.state()

    def history(self, seat: int) -> Events:
        """Return every move so far, as a seat saw it.

        Args:
            seat: The observer.

        Returns:
            An int16 array of shape (moves, 3) with each move's verb, seat and action, as
            docs/wasteland.md describes.

        Raises:
            InputError: If there is no such seat.
        """
        moves = ((actor, action) for _, actor, action, _ in self._history)
        return encode_history(moves, self._check_seat(seat), self.rules.players)

    def position(self, seat: int | None = None) -> Position:
        """Return the position as plain data.

        Args:
            seat: The seat whose knowledge to show. The default shows everything.

        Returns:
            A dict that can be written as JSON, with "?" for what the seat does not know.

        Raises:
            InputError: If there is no such seat.
        """
        return write_position(self._engine.world, None if seat is None else self._check_seat(seat))

    def win_shares(self) -> Doubles:
        """Return each seat's share of the win.

        Returns:
            By seat: 1 for a lone winner, equal parts for those who share a win, and otherwise 0.
        """
        return self._engine.win_shares()

    def log(self, seat: int | None = None, *, open_cards: bool = False) -> list[LogEntry]:
        """Return every move so far, with what came of it.

        Args:
            seat: Include what only this seat saw. The default shows what everyone saw.
            open_cards: Include every seat's secrets.

        Returns:
            A `LogEntry` for each move, the oldest first.

        Raises:
            InputError: If there is no such seat.
        """
        reader = None if seat is None else self._check_seat(seat)
        entries = []
        for round_, actor, action, events in self._history:
            verb = MOVES[action].verb
            private = verb in PRIVATE_VERBS and reader != actor and not open_cards
            texts = (
                event.text
                for event in events
                if open_cards or not event.secret_to or reader in event.secret_to
            )
            move = f"{verb} {HIDDEN}" if private else MOVE_TEXTS[action]
            entries.append(LogEntry(round_, actor, move, tuple(texts)))
        return entries

    def last_move(self, seat: int) -> tuple[str, list[str]]:
        """Return the last move's verb, and the events and dice of it that `seat` learnt."""
        _, _, action, events = self._history[-1]
        # A roll sorts before the event that it brought about.
        rolls = [
            (roll.events_before, 0, str(roll))
            for roll in self._engine.world.rolls
            if seat in roll.known_to
        ]
        outcomes = [
            (index, 1, event.text)
            for index, event in enumerate(events)
            if not event.secret_to or seat in event.secret_to
        ]
        lines = sorted(rolls + outcomes, key=lambda line: line[:2])
        return MOVES[action].verb, [text for *_, text in lines]

    def clone(self) -> Self:
        """Copy the game.

        Returns:
            An independent game with the same cards and dice to come.
        """
        world = self._engine.world
        shared = (world.rules, world.content, world.content.items, *self._history)
        return copy.deepcopy(self, {id(value): value for value in shared})

    __copy__ = clone

    def render(self, seat: int | None = None) -> str:
        """Return the map and the heroes as text.

        Args:
            seat: The seat whose knowledge to show. The default shows everything.

        Returns:
            Several lines for a terminal.

        Raises:
            InputError: If there is no such seat.
        """
        return render_text.render_position(self.position(seat))

    def picture(self, seat: int | None = None) -> Pixels:
        """Draw the map and the heroes.

        Args:
            seat: The seat whose knowledge to show. The default shows everything.

        Returns:
            An RGB image, as a uint8 array of shape (768, 1008, 3).

        Raises:
            InputError: If there is no such seat.
        """
        from mutant_env.wasteland.display.render_image import draw_position

        return draw_position(self.position(seat))
