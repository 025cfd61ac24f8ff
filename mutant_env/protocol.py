"""All that the adapters and the experiments know about a game and an agent."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, TypeGuard, runtime_checkable

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike

from mutant_env.arrays import Doubles, Events, Floats, Ints, Masks, Pixels, Records
from mutant_env.errors import IllegalMoveError, RulesError, check_integer
from mutant_env.parsing.model import RulesModel

# Action 0 is "pass" in every game.
PASS = 0
# In arrays of seats: the game is over, or the row holds no game.
NOBODY = -1
# Of a move as text.
MAX_MOVE_LENGTH = 200


class Measure(NamedTuple):
    """A figure for balance studies: one total over all games, divided by another."""

    name: str
    label: str
    # Each is a field of the game's tally, or games, finished, unfinished, shared or rounds.
    total: str
    per: str = "games"
    # Whether it lies between 0 and 1, and is shown in percent.
    share: bool = False
    # The heading under which a report lists it.
    topic: str = "How the games go"


class Role(NamedTuple):
    """Something that the deal gives each seat, such as a hero. Balance studies compare by it."""

    # The tally's field `name_0` holds seat 0's place in `values`, and so on.
    name: str
    heading: str
    values: tuple[str, ...]
    caveat: str = ""
    # Whether the seats differ in it, and each has the same in every game.
    tied_to_seats: bool = False


class GameMetadata(NamedTuple):
    """What tournaments and balance studies must know about a game."""

    # A tournament's games, unless it is told. A study plays twice as many at each level.
    default_games: int
    # What its default rules are called.
    default_rules_name: str
    seats_play_in_order: bool
    # What to try when many games are unfinished.
    stall_advice: str = ""
    # The switches that say who plays. A sweep compares with the default rules for the same ones.
    seating_switches: tuple[str, ...] = ("players", "teams")


class Scene(NamedTuple):
    """One frame of a replay."""

    lines: Sequence[str]
    draw: Callable[[], Pixels]
    seconds: float


class Playable(Protocol):
    """One game. It starts at a decision of some seat."""

    rules: "GameRules"

    @property
    def to_act(self) -> int | None:
        """The seat that decides now; None when the game is over."""

    @property
    def winners(self) -> list[int]: ...

    @property
    def decisions(self) -> int:
        """How many moves have been played, passes included."""

    def play(self, move: int | str) -> None: ...

    def action(self, move: int | str) -> int: ...

    def legal_moves(self) -> list[str]: ...

    def log(self, seat: int | None = None, *, open_cards: bool = False) -> Sequence[Any]:
        """One entry a move, as everyone or as that seat saw it. Each has its `move` as text."""

    def position(self, seat: int | None = None) -> Mapping[str, Any]:
        """Plain data, with at least the `round`."""

    def observe(self, seat: int) -> Floats: ...

    def action_mask(self, seat: int | None = None) -> Masks: ...

    def state(self) -> Floats: ...

    def history(self, seat: int) -> Events:
        """All that the seat has seen, one event a row. No event is all zeros."""

    def win_shares(self) -> Doubles: ...

    def render(self, seat: int | None = None) -> str: ...

    def picture(self, seat: int | None = None) -> Pixels: ...

    @property
    def over(self) -> bool:
        return self.to_act is None

    def show(self, seat: int | None = None) -> Any:
        """The picture as a Pillow image, which a notebook displays."""
        from PIL import Image  # Late, since only pictures need it.

        return Image.fromarray(self.picture(seat))

    def _repr_png_(self) -> bytes:
        return bytes(self.show()._repr_png_())

    def __str__(self) -> str:
        return self.render()

    def _check_seat(self, seat: int) -> int:
        return check_integer("seat", seat, 0, self.rules.players - 1)

    def _illegal_move_error(self, fault: str) -> IllegalMoveError:
        if self.over:
            return IllegalMoveError("the game is over")
        legal = self.legal_moves()
        more = ", ..." if len(legal) > 16 else ""
        return IllegalMoveError(f"{fault}. Legal moves: {', '.join(legal[:16])}{more}")


class Backend(Protocol):
    """Many games side by side, one a row. `Batch` checks all input and does the dealing."""

    observations: Floats
    masks: Masks
    to_act: Ints
    decisions: Ints
    # The type and the shape of one event of a history.
    event: np.dtype[Any]

    def start(self, rows: Ints, deals: Ints) -> None: ...

    # Threads may call the next four at once for different rows.
    def play(self, rows: Ints, actions: Ints) -> None:
        """Play one legal action a row."""

    def fill_observations(self, rows: Ints, seat: int, observations: Floats) -> None: ...

    def fill_states(self, rows: Ints, central: Floats) -> None: ...

    def fill_histories(self, rows: Ints, seats: Ints, histories: Events) -> None:
        """For each of the rows, the latest events that its seat saw, after any padding."""

    def outcomes(self, rows: Ints) -> tuple[Doubles, Ints]:
        """Win shares by seat, and the rounds played."""

    def tallies(self, rows: Ints) -> Records:
        """What was counted in each of these games."""

    def observe_all_seats(self, rows: Ints) -> Floats:
        """Every seat's observation, with shape (rows, players, observation size)."""

    def render(self, row: int, seat: int | None) -> str: ...

    def picture(self, row: int, seat: int | None) -> Pixels: ...


class GameRules(Protocol):
    """Validated rules. Their type says which game is meant."""

    game: ClassVar[str]
    # The versioned PettingZoo id, less its namespace.
    environment: ClassVar[str]
    observation_version: ClassVar[int]
    # The record that is kept of each game, and what balance studies report from it.
    tally: ClassVar[np.dtype[np.void]]
    measures: ClassVar[tuple[Measure, ...]]
    metadata: ClassVar[GameMetadata]

    @property
    def players(self) -> int: ...

    @property
    def sides(self) -> tuple[int, ...]:
        """Each seat's side, numbered from 0 in the order of their first seats."""

    @property
    def side_count(self) -> int: ...

    @property
    def action_count(self) -> int: ...

    def observation_space(self) -> Box: ...

    def state_space(self) -> Box: ...

    def roles(self) -> tuple[Role, ...]: ...

    def why_unwinnable(self) -> str | None:
        """Valid rules may still end every game from the deal before anyone can win."""

    def to_dict(self) -> dict[str, Any]:
        """Every field, as JSON data that the class reads back."""


class SeatKnowledge(NamedTuple):
    """What the seat to act knows, as plain data. Text is made from this alone."""

    rules: Any
    seat: int
    position: Any
    observation: Floats
    log: Sequence[Any]
    # The place in the log of the seat's last choice, or 0 before its first.
    last_decision: int


class TextInterface(NamedTuple):
    """A game in words, for a reader who has only text."""

    # By heading, for the given rules.
    rules: Callable[[Any], dict[str, str]]
    news: Callable[[SeatKnowledge], Iterable[str]]
    situation: Callable[[SeatKnowledge], Iterable[str]]
    question: Callable[[SeatKnowledge], str]
    # What a legal move does.
    label: Callable[[SeatKnowledge, str], str]
    # With the rules and the seat: a move as `legal_moves` would spell it, or None for other text.
    spelling: Callable[[Any, int, str], str | None]


class Implementation(NamedTuple):
    """What plays a game. Each `Any` is that game's rules, or for `scenes` a game at its deal."""

    new_game: Callable[[Any, int, Mapping[str, Any] | None], Playable]
    # With the rows, whether to skip forced passes, and how many events to keep.
    new_backend: Callable[[Any, int, bool, int], Backend]
    shaping_potential: Callable[[Any, Floats], Floats]
    replay_scenes: Callable[[Any, Sequence[str], int | None], Iterator[Scene]]
    candidate_fixes: Callable[[Any], list[dict[str, Any]]]
    text_interface: TextInterface
    # For a switch: what the rules say on it, as a sentence for a rulebook.
    rulebook_sentence: Callable[[Any, str], str] | None = None


@runtime_checkable
class Agent(Protocol):
    """Anything that chooses moves. It sees observations, never the state."""

    def act(self, observations: Floats, masks: Masks, seeds: ArrayLike | None = None) -> Ints:
        """One legal action a row. With `seeds`, each row's action depends on that row alone."""


def is_rules(value: object) -> TypeGuard[GameRules]:
    """Whether it is any game's rules, rather than switches or a file's name."""
    return isinstance(value, RulesModel)


def check_rules(rules: object) -> GameRules:
    if not is_rules(rules):
        raise RulesError(f"expected rules such as mutant_env.Rules(...), not {rules!r:.80}")
    return rules


_WORDS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


def ordinal(seat: int) -> str:
    """Seat 0 is the first. No table has more than 16."""
    return _WORDS[seat] if seat < len(_WORDS) else f"{seat + 1}th"
