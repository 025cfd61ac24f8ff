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
    round: int
    seat: int
    # As `Game.play` takes it, but with "?" for what the reader did not see.
    move: str
    # What came of it, the mobs' turns included.
    events: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join([f"seat {self.seat}: {self.move}.", *self.events])


class Game(Playable):
    """A game from its deal to its end. The seed is the deal: heroes, map, decks and dice."""

    rules: Rules

    def __init__(self, rules: Rules | None = None, seed: int = 0) -> None:
        self.rules = Rules() if rules is None else rules
        if not isinstance(self.rules, Rules):
            raise RulesError(f"expected wasteland.RulesV1(...) or Rules(...), not {rules!r:.80}")
        self._engine = Engine(self.rules, check_seed(seed))
        self._observer = ObservationEncoder(self._engine)
        self._history: list[tuple[int, int, int, list[Event]]] = []

    @property
    def to_act(self) -> int | None:
        """The seat that decides now; None when the game is over."""
        return None if self._engine.to_act == NOBODY else self._engine.to_act

    @property
    def winners(self) -> list[int]:
        """Empty while the game runs."""
        return self._engine.world.winners.copy()

    @property
    def decisions(self) -> int:
        return self._engine.decisions

    def play(self, move: int | str) -> None:
        """Play a move, as text or as an action. An illegal one raises and changes nothing."""
        engine, action = self._engine, self.action(move)
        if action not in engine.legal:
            raise self._illegal_move_error(
                f"seat {self.to_act} cannot play '{MOVE_TEXTS[action]}' (action {action})"
            )
        before = engine.world.round, engine.to_act
        engine.play(action)
        self._history.append((*before, action, engine.world.events))

    def action(self, move: int | str) -> int:
        """The integer action for a move, be it legal or not."""
        if isinstance(move, str):
            if (action := parse_move(move)) is None:
                raise self._illegal_move_error(f"{move!r:.80} is not a move")
            return action
        return check_integer("an action", move, 0, len(MOVES) - 1, IllegalMoveError)

    def move(self, action: int) -> str:
        """The text for an action."""
        return MOVE_TEXTS[self.action(action)]

    def legal_moves(self) -> list[str]:
        return [MOVE_TEXTS[action] for action in sorted(self._engine.legal)]

    def action_mask(self, seat: int | None = None) -> Masks:
        """The legal actions of the seat to act. Any other seat gets zeros, which tell nothing."""
        if seat is None or self._check_seat(seat) == self._engine.to_act:
            return self._engine.mask()
        return np.zeros(len(MOVES), np.int8)

    def observe(self, seat: int) -> Floats:
        """What `seat` knows, as one flat array. `Seen` reads it."""
        return self._observer.observe(self._check_seat(seat))

    def state(self) -> Floats:
        """For central critics: every seat's observation, the land of every tile, and the traps."""
        return self._observer.state()

    def history(self, seat: int) -> Events:
        """Every move as `seat` saw it, one a row. docs/wasteland.md gives the fields."""
        moves = ((actor, action) for _, actor, action, _ in self._history)
        return encode_history(moves, self._check_seat(seat), self.rules.players)

    def position(self, seat: int | None = None) -> Position:
        """The position as plain data: all of it, or without what `seat` does not know."""
        return write_position(self._engine.world, None if seat is None else self._check_seat(seat))

    def win_shares(self) -> Doubles:
        """By seat: 1 for a lone winner, split among those who share a win, else 0."""
        return self._engine.win_shares()

    def log(self, seat: int | None = None, *, open_cards: bool = False) -> list[LogEntry]:
        """Every move so far: as everyone saw it, with all that `seat` saw, or with everything."""
        reader, entries = None if seat is None else self._check_seat(seat), []
        for round_, actor, action, events in self._history:
            verb = MOVES[action].verb
            private = verb in PRIVATE_VERBS and reader != actor and not open_cards
            heard = (
                e.text for e in events if open_cards or not e.secret_to or reader in e.secret_to
            )
            move = f"{verb} {HIDDEN}" if private else MOVE_TEXTS[action]
            entries.append(LogEntry(round_, actor, move, tuple(heard)))
        return entries

    def last_move(self, seat: int) -> tuple[str, list[str]]:
        """Its verb, and what `seat` learnt of it: the events, with that seat's dice among them."""
        _, _, action, events = self._history[-1]
        dice = [
            (roll.after, 0, str(roll)) for roll in self._engine.world.rolls if seat in roll.known_to
        ]
        heard = [
            (n, 1, e.text) for n, e in enumerate(events) if not e.secret_to or seat in e.secret_to
        ]
        return MOVES[action].verb, [
            text for *_, text in sorted(dice + heard, key=lambda each: each[:2])
        ]

    def clone(self) -> Self:
        """An independent copy, with the same cards and dice to come."""
        world = self._engine.world
        shared = (world.rules, world.content, world.content.items, *self._history)
        return copy.deepcopy(self, {id(thing): thing for thing in shared})

    __copy__ = clone

    def render(self, seat: int | None = None) -> str:
        """The map and the heroes as text: everything, or as `seat` sees it."""
        return render_text.render_position(self.position(seat))

    def picture(self, seat: int | None = None) -> Pixels:
        """The same as an RGB image."""
        from mutant_env.wasteland.display.render_image import draw_position

        return draw_position(self.position(seat))
