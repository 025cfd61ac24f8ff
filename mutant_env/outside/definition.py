"""What is known about an outside game before it is played: its code, settings and spaces."""

import functools
import numbers
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mutant_env.errors import RulesError, check_integer
from mutant_env.protocol import MAX_MOVE_LENGTH
from mutant_env.user_code import describe_error

MAX_PLAYERS = 16
MAX_ACTIONS = 100_000
# A game that has not ended after this many moves is an error, unless it has its own `max_moves`.
DEFAULT_MAX_MOVES = 20_000


@dataclass(frozen=True)
class GameDefinition:
    """An outside game's code.

    Attributes:
        name: What stored files call it, in lower case. For a user's code it ends in a hash of that
            code, as in "nim.py@1f0c93aa".
        source: What `--game` takes to open it.
        deal: Starts a game, from a seed and the settings as keywords.
        settings: Each setting's default, by its keyword.
        description: The rules in words.
        heuristic: Chooses a move, from (observation, legal moves, `random.Random`), or is None.
    """

    name: str
    source: str
    deal: Callable[..., Any]
    settings: Mapping[str, Any]
    description: str
    heuristic: Callable[..., Hashable] | None = None


@dataclass(frozen=True)
class Layout:
    """What all games with the same settings have in common, read from one that was just dealt.

    Attributes:
        deal: Starts a game with these settings, from a seed.
        sides: Each seat's side.
        moves: The game's own object for each action.
        texts: The text of each action.
        action_of_move: The action of each of `moves`.
        action_of_text: The action of each text, as `normalize_move` gives it.
        observation_size: The number of entries of an observation.
        measures: For each of the game's measures, whether it is a truth value and not a count.
        max_moves: The most moves that a game may take.
        first_seat: The seat that acts first in that one game.
        counts_rounds: Whether the game has its own `round`.
    """

    deal: Callable[[int], Any]
    sides: tuple[int, ...]
    moves: tuple[Hashable, ...]
    texts: tuple[str, ...]
    action_of_move: Mapping[Hashable, int]
    action_of_text: Mapping[str, int]
    observation_size: int
    measures: Mapping[str, bool]
    max_moves: int
    first_seat: int | None
    counts_rounds: bool

    @classmethod
    def read(cls, definition: GameDefinition, settings: Mapping[str, Any]) -> Self:
        """Deal one game with these settings, and read its layout.

        Raises:
            RulesError: If the game refuses the settings, fails, or lacks a member.
        """
        try:
            return cls._read(functools.partial(definition.deal, **settings), settings)
        except RulesError as error:
            raise RulesError(f"{definition.source}: {error}") from None
        except Exception as error:
            message = f"{definition.source} cannot start a game: {describe_error(error)}"
            raise RulesError(message) from error

    @classmethod
    def _read(cls, deal: Callable[[int], Any], settings: Mapping[str, Any]) -> Self:
        game = deal(0)
        # `winners` may well fail before the end, so this must not evaluate a property.
        members = dir(game)
        required = ("moves", "to_act", "legal_moves", "play", "observe", "winners")
        if missing := [name for name in required if name not in members]:
            raise RulesError(f"a game needs {', '.join(required)}, and has no {', '.join(missing)}")
        players = settings.get("players", settings.get("num_players", 2))
        players = read_member(game, "players", players)
        players = check_integer("the number of players", players, 2, MAX_PLAYERS, RulesError)
        moves = _read_moves(game)
        texts = tuple(map(move_text, moves))
        action_of_text: dict[str, int] = {}
        for action, text in enumerate(texts):
            if not 0 < len(text) <= MAX_MOVE_LENGTH:
                raise RulesError(
                    f"a move's text has 1 to {MAX_MOVE_LENGTH} characters: {text!r:.80}"
                )
            if action_of_text.setdefault(normalize_move(text), action) != action:
                raise RulesError(f"moves has {text!r:.80} twice; letter case does not count")
        observation_size = np.array(game.observe(0), np.float32).size
        if not observation_size:
            raise RulesError("observe must give at least one number")
        max_moves = read_member(game, "max_moves", DEFAULT_MAX_MOVES)
        return cls(
            deal=deal,
            sides=_read_sides(game, players),
            moves=moves,
            texts=texts,
            action_of_move={move: action for action, move in enumerate(moves)},
            action_of_text=action_of_text,
            observation_size=observation_size,
            measures=_read_measures(game),
            max_moves=check_integer("max_moves", max_moves, 1, 2**31, RulesError),
            first_seat=read_member(game, "to_act"),
            counts_rounds="round" in members,
        )


def read_member(game: Any, name: str, *default: Any) -> Any:
    """Read a member that takes no arguments, be it an attribute, a property or a method."""
    # A default for `getattr` would hide an AttributeError inside a property.
    if default and not hasattr(type(game), name):
        value = getattr(game, name, default[0])
    else:
        value = getattr(game, name)
    return value() if callable(value) else value


def move_text(move: Hashable) -> str:
    """Write a move as text. The parts of a tuple are joined by spaces."""
    parts = move if isinstance(move, tuple) else (move,)
    return " ".join(" ".join(map(str, parts)).split())


def normalize_move(text: str) -> str:
    """Drop the letter case and the extra spaces of a move as it was typed."""
    return " ".join(text.lower().split())


def _read_moves(game: Any) -> tuple[Hashable, ...]:
    moves = read_member(game, "moves")
    # A set has another order in each process, and so would have other actions.
    if not isinstance(moves, list | tuple | range) or not 0 < len(moves) <= MAX_ACTIONS:
        raise RulesError(
            f"moves must be a list of all 1 to {MAX_ACTIONS:,} moves that can ever be legal, "
            f"not {moves!r:.80}"
        )
    for move in moves:
        if not isinstance(move, Hashable):
            raise RulesError(f"a move is text, a number or a tuple of those, not {move!r:.80}")
    return tuple(moves)


def _read_sides(game: Any, players: int) -> tuple[int, ...]:
    if (teams := read_member(game, "teams", None)) is None:
        return tuple(range(players))
    if not isinstance(teams, list | tuple) or len(teams) != players or len(set(teams)) < 2:
        raise RulesError(
            f"teams must list a team for each of the {players} seats, and at least two teams, "
            f"not {teams!r:.80}"
        )
    in_order = list(dict.fromkeys(teams))
    return tuple(in_order.index(team) for team in teams)


def _read_measures(game: Any) -> dict[str, bool]:
    measures = read_member(game, "measures", {})
    if not isinstance(measures, Mapping) or not all(
        isinstance(name, str) and len(name) > 1 and isinstance(value, numbers.Real | np.bool_)
        for name, value in measures.items()
    ):
        raise RulesError(f"measures must give a dict from words to numbers, not {measures!r:.80}")
    return {name: isinstance(value, bool | np.bool_) for name, value in measures.items()}
