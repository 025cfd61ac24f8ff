"""One outside game in play. Every call of the user's code is here, and its answers are checked."""

import copy
import math
import numbers
import textwrap
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from mutant_env.arrays import Doubles, Events, Floats, Masks, Pixels, Record
from mutant_env.deals import check_seed
from mutant_env.errors import GameError, IllegalMoveError, check_integer, printable
from mutant_env.outside.definition import normalize_move, read_member
from mutant_env.outside.rules import DRAWS, FIRST_SEAT_WINS, OutsideRules, tally_field
from mutant_env.protocol import Playable
from mutant_env.user_code import describe_error

# An event has the seat that moved, counted from the reader, and its action. Each is its value plus
# one, so that zero is padding, or an action that the reader did not see.
EVENT = np.dtype((np.int32, 2))
# In a log, this stands for a move that the reader did not see whole.
HIDDEN = "?"
# A message lists at most this many moves. Its error holds them all.
_MAX_LISTED_MOVES = 60
# A picture of a text has room for about 80 columns and 28 lines.
_TEXT_PICTURE_SIZE, _TEXT_PICTURE_FONT_SIZE = (704, 512), 14
_Result = TypeVar("_Result")


class LogEntry(NamedTuple):
    """One move of an outside game's log.

    Attributes:
        round: The round in which it was played, from 1.
        seat: The seat that played it.
        move: The move as `play` takes it, or "?" if the reader did not see all of it.
        text: What the reader saw of it.
    """

    round: int
    seat: int
    move: str
    text: str

    def __str__(self) -> str:
        return f"seat {self.seat}: {self.text}"


class OutsideGame(Playable):
    """The `Playable` of an outside game, which is also the `RowGame` of its batches.

    Whatever goes wrong in the game's own code is raised as a `GameError`.

    Attributes:
        rules: The rules that the game is played by.
        legal_actions: The legal actions of the seat to act, in ascending order.
    """

    rules: OutsideRules

    def __init__(self, rules: OutsideRules, deal: int) -> None:
        self.rules = rules
        self._layout = rules.layout
        self._seats = range(len(self._layout.sides))
        self._deal = check_seed(deal)
        self._actions: list[int] = []
        self._game = self._call("dealing", self._layout.deal, self._deal)
        self._read_decision()
        # Few games are asked for their log. So a second game writes it on demand, by playing the
        # same moves: for each, the round, the seat that moved, and what every seat saw of it.
        self._log_game: OutsideGame | None = None
        self._log: list[tuple[int, int, list[str]]] = []

    @property
    def to_act(self) -> int | None:
        """The seat that decides now, or None when the game is over."""
        return self._to_act

    @property
    def decisions(self) -> int:
        """The number of moves so far."""
        return len(self._actions)

    @property
    def round(self) -> int:
        """The game's own count of rounds. Without one, a round has as many moves as seats."""
        moves = len(self._actions) + (self._to_act is not None)
        number = self._read("round", math.ceil(moves / len(self._seats)))
        if not isinstance(number, numbers.Integral):
            raise self.error(f"gave {number!r:.80} as round, which must be a whole number")
        return max(int(number), 1)

    @property
    def winners(self) -> list[int]:
        """The seats that have won: all in a draw, and none if the game goes on or was cut off."""
        if self._to_act is not None or self._read("unfinished", False):
            return []
        named = self._read("winners")
        seats = list(named) if isinstance(named, Iterable) else [named]
        if named is None or not seats:
            return list(self._seats)
        if not all(map(self._is_seat, seats)):
            raise self.error(f"gave {named!r:.80} as winners, which must be a list of seats")
        sides = self._layout.sides
        winning_sides = {sides[seat] for seat in seats}
        return [seat for seat in self._seats if sides[seat] in winning_sides]

    def win_shares(self) -> Doubles:
        """Return each seat's share of the win."""
        shares = np.zeros(len(self._seats))
        if winners := self.winners:
            shares[winners] = 1 / len({self._layout.sides[seat] for seat in winners})
        return shares

    def play(self, move: int | str) -> None:
        """Play an action, or a move as text, for the seat to act.

        Raises:
            IllegalMoveError: If the move is illegal. The game is then unchanged.
        """
        if (action := self.action(move)) not in self.legal_actions:
            raise self._illegal_move_error(
                f"seat {self._to_act} cannot play '{self.move(action)}' (action {action})"
            )
        self.play_legal(action)

    def play_legal(self, action: int) -> None:
        """Play an action that is known to be legal."""
        self._actions.append(action)
        self._call("play", self._game.play, self._layout.moves[action])
        self._read_decision()
        if self._to_act is not None and len(self._actions) >= self._layout.max_moves:
            raise self.error(
                f"has not ended after {len(self._actions):,} moves. End it at a limit of your own, "
                "with unfinished = True, or give it a higher max_moves"
            )

    def action(self, move: int | str) -> int:
        """Convert a move to its action, without checking that it is legal now."""
        if not isinstance(move, str):
            return check_integer(
                "an action", move, 0, len(self._layout.moves) - 1, IllegalMoveError
            )
        if (action := self._layout.action_of_text.get(normalize_move(move))) is None:
            raise self._illegal_move_error(f"{move!r:.80} is not a move")
        return action

    def move(self, action: int) -> str:
        """Return the text of an action."""
        return self._layout.texts[self.action(action)]

    def legal_moves(self) -> list[str]:
        """List the legal moves of the seat to act, as text."""
        return [self._layout.texts[action] for action in self.legal_actions]

    def action_mask(self, seat: int | None = None) -> Masks:
        """Return 1 for each legal action and 0 for the rest. Only the seat to act has any."""
        flags = bytearray(len(self._layout.moves))
        if seat is None or self._check_seat(seat) == self._to_act:
            for action in self.legal_actions:
                flags[action] = 1
        return np.frombuffer(flags, np.int8)

    def observe(self, seat: int) -> Floats:
        """Return the seat's observation, as a flat array."""
        values = self._call("observe", self._game.observe, self._check_seat(seat))
        try:
            observation = np.array(values, np.float32).ravel()
        except (TypeError, ValueError):
            raise self.error(
                f"gave seat {seat} an observation that is no list of numbers"
            ) from None
        if len(observation) != self._layout.observation_size:
            raise self.error(
                f"gave seat {seat} an observation of {len(observation)} numbers, where the first "
                f"had {self._layout.observation_size}. All must have the same size"
            )
        if not np.isfinite(observation).all():
            raise self.error(f"gave seat {seat} an observation that holds None, NaN or infinity")
        return observation

    def state(self) -> Floats:
        """Return every seat's observation in turn, for a centralized critic."""
        return np.concatenate([self.observe(seat) for seat in self._seats])

    def history(self, seat: int) -> Events:
        """Return every move so far as the seat saw it, with a row of `EVENT` for each."""
        return self.latest_events(seat, len(self._actions))

    def latest_events(self, seat: int, count: int) -> Events:
        """Return the end of `history`."""
        seat, start = self._check_seat(seat), max(len(self._actions) - count, 0)
        events = []
        for (_, mover, seen), action in zip(
            self._written_log()[start:], self._actions[start:], strict=True
        ):
            place = (mover - seat) % len(self._seats)
            events.append((place + 1, action + 1 if seen[seat] == seen[mover] else 0))
        return np.array(events, EVENT.base).reshape(-1, *EVENT.shape)

    def log(self, seat: int | None = None, *, open_cards: bool = False) -> list[LogEntry]:
        """List each move so far: as `seat` saw it, as all saw it, or with nothing hidden."""
        readers = self._seats if seat is None else [self._check_seat(seat)]
        entries = []
        for (round_, mover, seen), action in zip(self._written_log(), self._actions, strict=True):
            others = {seen[reader] for reader in readers if reader != mover}
            if open_cards or others <= {seen[mover]}:
                entries.append(LogEntry(round_, mover, self._layout.texts[action], seen[mover]))
            else:
                text = others.pop() if len(others) == 1 else HIDDEN
                entries.append(LogEntry(round_, mover, HIDDEN, text))
        return entries

    def position(self, seat: int | None = None) -> dict[str, Any]:
        """Return the round, the seat to act, the winners, the `text`, and the moves' `labels`."""
        may_act = self._to_act is not None and seat in (None, self._to_act)
        labels = {
            self._layout.texts[action]: self._describe(action, self._to_act or 0)
            for action in (self.legal_actions if may_act else [])
        }
        return {
            "round": self.round,
            "to_act": self._to_act,
            "winners": self.winners,
            "text": self.render(seat),
            "labels": labels,
        }

    def render(self, seat: int | None = None) -> str:
        """Return the game's own text, or without one the observation of one seat or of each."""
        seat = None if seat is None else self._check_seat(seat)
        if hasattr(self._game, "render"):
            call = _view_call("render", seat)
            text = self._call(call, self._game.render, seat)
            if not isinstance(text, str):
                raise self.error(f"gave {text!r:.80} from {call}, which must return its text")
            return printable(text)
        lines = []
        for each in self._seats if seat is None else [seat]:
            values = " ".join(f"{value:g}" for value in self.observe(each))
            lines.append(textwrap.fill(f"Seat {each} sees: {values}", 80))
        return "\n".join(lines)

    def picture(self, seat: int | None = None) -> Pixels:
        """Return the game's own picture, or without one a picture of its text."""
        seat = None if seat is None else self._check_seat(seat)
        if not hasattr(self._game, "picture"):
            return _picture_of_text(self.render(seat))
        pixels = np.asarray(self._call(_view_call("picture", seat), self._game.picture, seat))
        if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,):
            raise self.error("gave a picture that is no uint8 array of shape (height, width, 3)")
        return pixels

    def fill_tally(self, tally: Record) -> None:
        """Write the finished game's measures into a record of `rules.tally`."""
        winning_sides = {self._layout.sides[seat] for seat in self.winners}
        tally[DRAWS.total] = winning_sides == set(self._layout.sides)
        tally[FIRST_SEAT_WINS.total] = winning_sides == {0}
        measures = self._read("measures", {})
        fields = [name for name in tally.dtype.names if name.startswith(tally_field(""))]
        if sorted(map(tally_field, measures)) != sorted(fields):
            raise self.error(
                f"gave the measures {list(measures)}, but others at the deal or with its default "
                "settings. It must always give the same ones"
            )
        for name, value in measures.items():
            if not (isinstance(value, numbers.Real | np.bool_) and 0 <= float(value) < math.inf):
                raise self.error(f"gave {value!r:.80} as '{name}', and a measure counts from 0 up")
            tally[tally_field(name)] = value

    def clone(self) -> Self:
        """Return an independent copy, which is made by playing the same moves again."""
        return copy.copy(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _played, (self.rules, self._deal, tuple(self._actions))

    def error(self, problem: str) -> GameError:
        """Build the error for a fault of the game, with the deal and the moves that led to it.

        Args:
            problem: What the game did, in words that follow its name.
        """
        moves = [self._layout.texts[action] for action in self._actions]
        return game_error(self.rules, problem, self._deal, moves)

    def _read_decision(self) -> None:
        """Ask the game who is to act, and what is legal."""
        seat = self._read("to_act")
        if seat is None:
            self._to_act: int | None = None
            self.legal_actions: list[int] = []
            return
        if not self._is_seat(seat):
            raise self.error(f"gave {seat!r:.80} as to_act, which is a seat, or None at the end")
        self._to_act = int(seat)
        legal = self._call("legal_moves", lambda: list(read_member(self._game, "legal_moves")))
        actions = self._layout.action_of_move
        try:
            self.legal_actions = sorted({actions[move] for move in legal})
        except (KeyError, TypeError):
            unknown = [
                move for move in legal if not (isinstance(move, Hashable) and move in actions)
            ]
            raise self.error(f"gave the legal move {unknown[0]!r:.80}, which moves lacks") from None
        if not legal:
            raise self.error(f"gave seat {seat} no legal move. If it is over, to_act must be None")

    def _describe(self, action: int, seat: int) -> str:
        """Say what a seat would see of an action. Unless the game tells, only the mover sees it."""
        if not hasattr(self._game, "describe"):
            return self._layout.texts[action] if seat == self._to_act else HIDDEN
        text = self._call("describe", self._game.describe, self._layout.moves[action], seat)
        return HIDDEN if text is None else printable(str(text))

    def _written_log(self) -> list[tuple[int, int, list[str]]]:
        if self._log_game is None:
            self._log_game = OutsideGame(self.rules, self._deal)
        game = self._log_game
        for action in self._actions[len(self._log) :]:
            if game.to_act is None or action not in game.legal_actions:
                raise self.error("played otherwise when it was dealt again from the same seed")
            seen = [game._describe(action, seat) for seat in self._seats]
            self._log.append((game.round, game.to_act, seen))
            game.play_legal(action)
        return self._log

    def _is_seat(self, value: Any) -> bool:
        return (type(value) is int or isinstance(value, np.integer)) and value in self._seats

    def _check_seat(self, seat: int) -> int:
        # This is called at every move, and nearly always with a seat that needs no conversion.
        return seat if type(seat) is int and seat in self._seats else super()._check_seat(seat)

    def _read(self, name: str, *default: Any) -> Any:
        return self._call(name, read_member, self._game, name, *default)

    def _call(self, name: str, function: Callable[..., _Result], *arguments: Any) -> _Result:
        try:
            return function(*arguments)
        except (Exception, SystemExit) as error:
            raise self.error(f"failed in {name} with {describe_error(error)}") from error


def _view_call(method: str, seat: int | None) -> str:
    """Name a call of `render` or `picture` for an error. Few authors expect the seat None."""
    if seat is None:
        return f"{method} (called with seat=None, which asks for the view with nothing hidden)"
    return method


def game_error(rules: OutsideRules, problem: str, deal: int, moves: list[str]) -> GameError:
    """Build the error for a fault of a game. `problem` is in words that follow the game's name."""
    if not moves:
        way = "before the first move"
    elif len(moves) <= _MAX_LISTED_MOVES:
        way = f"after the moves {moves}"
    else:
        way = f"after {len(moves):,} moves that end in {moves[-_MAX_LISTED_MOVES:]}"
    settings = ", ".join(f"{name}={value}" for name, value in rules.to_dict().items())
    message = (
        f"{rules.definition.source} {problem}.\nThat was with {settings}, in deal {deal}, {way}."
    )
    error = GameError(printable(message))
    error.deal, error.moves = deal, moves
    return error


def _played(rules: OutsideRules, deal: int, actions: Iterable[int]) -> OutsideGame:
    game = OutsideGame(rules, deal)
    for action in actions:
        game.play(action)
    return game


def _picture_of_text(text: str) -> Pixels:
    # Imported here, since only pictures need them.
    from PIL import Image, ImageDraw

    from mutant_env.fonts import monospace_font

    image = Image.new("RGB", _TEXT_PICTURE_SIZE, "white")
    ImageDraw.Draw(image).text((12, 12), text, "black", monospace_font(_TEXT_PICTURE_FONT_SIZE))
    return np.asarray(image)
