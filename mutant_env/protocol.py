"""The interfaces between a game, an agent, and the code that works with any game.

There are four main ones:

- `GameRules` is a game's validated settings. Its class says which game is meant.
- `Playable` is one game in progress, played a move at a time.
- `Backend` is many games in arrays, which `Batch` steps together.
- `Agent` maps a batch of observations and action masks to actions.

A game bundles its code in an `Implementation`, which `games.py` looks up. The other classes here
are plain records, in which a game describes itself to studies, replays and language models.

The games are turn-based, with hidden information. A *seat* is a player's index, and a *side* is a
team or a lone player. An *action* is an integer, and a *move* is the same thing as text. A *deal*
is the seed of a game's chance events, and a *switch* is one setting of the rules. A *row* of a
batch, also called a *lane*, plays one game after another. `rules.game` is a title, such as
"mutants"; everywhere else a *game* is one episode.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, TypeGuard, runtime_checkable

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike

from mutant_env.arrays import Doubles, Events, Floats, Ints, Masks, Pixels, Records
from mutant_env.errors import IllegalMoveError, RulesError, check_integer
from mutant_env.parsing.model import RulesModel

# Action 0 is "pass" in our own games, and may be any move in an outside one. In all of them it is
# played without asking where it is the only legal action, and it is what an idle row offers.
PASS = 0
# In an array of seats to act, this marks a game that is over, or a row that holds no game.
NOBODY = -1
# The most characters that a move may have as text.
MAX_MOVE_LENGTH = 200
# The error for an illegal move lists at most this many legal ones.
_MAX_LISTED_MOVES = 16


class GameRules(Protocol):
    """A game's validated, immutable settings. Their class says which game is meant.

    Attributes:
        game: The game's name, as `--game` takes it.
        environment: The versioned PettingZoo id without its namespace, such as "mutants-v0".
        observation_version: The version of the observation's layout, which checkpoints record.
        measures: The statistics that a balance study computes from the counters of `tally`.
        metadata: What else tournaments and studies must know about the game.
    """

    game: ClassVar[str]
    environment: ClassVar[str]
    observation_version: ClassVar[int]
    measures: ClassVar[tuple["Measure", ...]]
    metadata: ClassVar["GameMetadata"]

    @property
    def players(self) -> int:
        """The number of seats."""

    @property
    def sides(self) -> tuple[int, ...]:
        """Each seat's side, numbered from 0 in the order of their first seats."""

    @property
    def side_count(self) -> int:
        """The number of sides, which is `players` if there are no teams."""

    @property
    def action_count(self) -> int:
        """The size of the discrete action space, and so the length of an action mask."""

    @property
    def tally(self) -> np.dtype[np.void]:
        """The record of counters, such as pushes made, that is kept for each game."""

    def observation_space(self) -> Box:
        """Return the space of one seat's observation."""

    def state_space(self) -> Box:
        """Return the space of the global state, which a centralized critic may see."""

    def roles(self) -> tuple["Role", ...]:
        """List what the deal assigns to each seat, such as a hero. It may be nothing."""

    def why_unwinnable(self) -> str | None:
        """Explain why every game from a deal would end before anyone can win, or return None."""

    def to_dict(self) -> dict[str, Any]:
        """Return every switch, as JSON data that the class reads back."""


class Playable(Protocol):
    """One game in progress. Until it is over, it always waits for one seat's decision.

    Each game's `Game` class inherits from this, which supplies `over`, `show` and printing.
    """

    rules: GameRules

    @property
    def to_act(self) -> int | None:
        """The seat that decides now, or None when the game is over."""

    @property
    def over(self) -> bool:
        """Whether the game has ended, with a winner or at the round limit."""
        return self.to_act is None

    @property
    def winners(self) -> list[int]:
        """The seats that have won. It is empty while nobody has."""

    @property
    def decisions(self) -> int:
        """The number of actions so far, of all seats. Every pass counts, even an automatic one."""

    def play(self, move: int | str) -> None:
        """Play an action, or a move as text, for the seat to act.

        Raises:
            IllegalMoveError: If the move is illegal. The game is then unchanged.
        """

    def action(self, move: int | str) -> int:
        """Convert a move to its action, without checking that it is legal now."""

    def legal_moves(self) -> list[str]:
        """List the legal moves of the seat to act, as text."""

    def action_mask(self, seat: int | None = None) -> Masks:
        """Return 1 for each legal action and 0 for the rest. Only the seat to act has any."""

    def observe(self, seat: int) -> Floats:
        """Return the seat's observation, which holds nothing that is hidden from it."""

    def state(self) -> Floats:
        """Return the global state, hidden information included, for a centralized critic."""

    def history(self, seat: int) -> Events:
        """Return all that the seat has seen, with a row for each event.

        No event is all zeros, so zeros can serve as padding.
        """

    def log(self, seat: int | None = None, *, open_cards: bool = False) -> Sequence[Any]:
        """List an entry for each move so far. Every entry has its `move` as text.

        A game may add entries for what happens between moves. Their `move` is empty.

        Args:
            seat: Show what this seat saw. With None, show only what was public.
            open_cards: Hide nothing.
        """

    def position(self, seat: int | None = None) -> Mapping[str, Any]:
        """Return the state as plain data, whole or as `seat` knows it. It has a key "round"."""

    def win_shares(self) -> Doubles:
        """Return each seat's share of the win: 1 / (winning sides) if its side won, or else 0."""

    def render(self, seat: int | None = None) -> str:
        """Draw the game as text: with nothing hidden, or as `seat` sees it."""

    def picture(self, seat: int | None = None) -> Pixels:
        """Draw the game as an RGB array: with nothing hidden, or as `seat` sees it."""

    def show(self, seat: int | None = None) -> Any:
        """Draw the game as an image, which a notebook displays.

        Args:
            seat: Draw what this seat sees. With None, nothing is hidden.

        Returns:
            `picture(seat)` as a Pillow image.

        Raises:
            InputError: If there is no such seat.
        """
        from PIL import Image  # Imported here, since only pictures need it.

        return Image.fromarray(self.picture(seat))

    def _repr_png_(self) -> bytes:
        """Let Jupyter display a game as its picture."""
        return bytes(self.show()._repr_png_())

    def __str__(self) -> str:
        return self.render()

    def _check_seat(self, seat: int) -> int:
        return check_integer("seat", seat, 0, self.rules.players - 1)

    def _illegal_move_error(self, reason: str) -> IllegalMoveError:
        """Build the error for an illegal move, with the moves that would have been legal."""
        if self.over:
            return IllegalMoveError("the game is over")
        legal_moves = self.legal_moves()
        listing = ", ".join(legal_moves[:_MAX_LISTED_MOVES])
        if len(legal_moves) > _MAX_LISTED_MOVES:
            listing += ", ..."
        return IllegalMoveError(f"{reason}. Legal moves: {listing}")


class Backend(Protocol):
    """The vectorized engine behind a `Batch`: a fixed number of games, one in each row.

    A backend trusts its arguments, since `Batch` has checked them, and `Batch` chooses the deals.
    `rows` is always an ascending array of row indices. Several threads may call `play` and the
    `fill_` methods at once, for different rows. Those methods write entry i of their last argument
    for `rows[i]`.

    Attributes:
        observations: The observation of each row's seat to act. Shape (size, observation size).
        masks: That seat's action mask. Shape (size, actions).
        to_act: Each row's seat to act, or `NOBODY`. Shape (size,).
        decisions: The number of actions so far in each row's game. Shape (size,).
        event: The dtype, with its shape, of one event of a history.
    """

    observations: Floats
    masks: Masks
    to_act: Ints
    decisions: Ints
    event: np.dtype[Any]

    def set_rules(self, rows: Ints, rules: Sequence[Any]) -> None:
        """Let `rows[i]` play `rules[i]`, which are for the same game and number of players.

        `start` is called next for those rows.
        """

    def start(self, rows: Ints, deals: Ints) -> None:
        """Start a new game from `deals[i]` in `rows[i]`, and update the arrays."""

    def play(self, rows: Ints, actions: Ints) -> None:
        """Play the legal action `actions[i]` in `rows[i]`, and update the arrays."""

    def fill_observations(self, rows: Ints, seat: int, observations: Floats) -> None:
        """Write one seat's observation of each game, whether or not that seat is to act."""

    def fill_states(self, rows: Ints, states: Floats, /) -> None:
        """Write each game's global state, as `Playable.state` gives it."""

    def fill_histories(self, rows: Ints, seats: Ints, histories: Events) -> None:
        """Write the latest events that `seats[i]` saw in `rows[i]`, padded in front with zeros."""

    def observe_all_seats(self, rows: Ints) -> Floats:
        """Return every seat's observation, with shape (rows, players, observation size)."""

    def outcomes(self, rows: Ints) -> tuple[Doubles, Ints]:
        """Return the win shares, with shape (rows, players), and the rounds of each game."""

    def tallies(self, rows: Ints) -> Records:
        """Return each game's counters, as records of the dtype `GameRules.tally`."""

    def render(self, row: int, seat: int | None) -> str:
        """Draw one game as text, like `Playable.render`."""

    def picture(self, row: int, seat: int | None) -> Pixels:
        """Draw one game as an RGB array, like `Playable.picture`."""


@runtime_checkable
class Agent(Protocol):
    """A batched policy. It sees observations, and never a game's hidden state.

    Any object with such an `act` method is an agent; it need not inherit from this class.

    Example:
        >>> from mutant_env import Agent, Batch, Rules
        >>> class FirstLegalAction:
        ...     def act(self, observations, masks, seeds=None):
        ...         return masks.argmax(axis=1)
        >>> isinstance(FirstLegalAction(), Agent)
        True
        >>> Batch(Rules(), size=8).ask(FirstLegalAction()).shape
        (8,)
    """

    def act(self, observations: Floats, masks: Masks, seeds: ArrayLike | None = None) -> Ints:
        """Choose an action for each row. The rows may come from any games and seats.

        Args:
            observations: A float32 array of shape (rows, observation size).
            masks: An int8 array of shape (rows, actions), with 1 for each legal action.
            seeds: A seed for each row. If they are given, a row's action must depend only on that
                row, so that a game is the same however it is batched.

        Returns:
            A legal action for each row, as integers of shape (rows,).
        """


class Implementation(NamedTuple):
    """The code of one game, as `games.py` looks it up. `Any` stands for that game's own classes.

    Attributes:
        new_game: Starts a game, from (rules, deal, position or None).
        new_backend: Makes a backend, from (rules, size, skip_forced, history). Those mean what
            they do for `Batch`.
        shaping_potential: Computes each observer's lead, from (rules, observations).
        replay_scenes: Yields a replay's frames, from (a new game, its moves, seat or None).
        candidate_fixes: Lists changes of switches that might even out the seats, from (rules).
        text_interface: The game in words, for a language model.
        rulebook_sentence: Writes one switch's setting as a sentence for a rulebook, from
            (rules, switch). It is None if the game has no such sentences.
    """

    new_game: Callable[[Any, int, Mapping[str, Any] | None], Playable]
    new_backend: Callable[[Any, int, bool, int], Backend]
    shaping_potential: Callable[[Any, Floats], Floats]
    replay_scenes: Callable[[Any, Sequence[str], int | None], Iterator["Scene"]]
    candidate_fixes: Callable[[Any], list[dict[str, Any]]]
    text_interface: "TextInterface"
    rulebook_sentence: Callable[[Any, str], str] | None = None


class GameMetadata(NamedTuple):
    """What tournaments and balance studies must know about a game.

    Attributes:
        default_games: How many games a tournament plays by default. A study plays twice as many
            at each skill level.
        default_rules_name: What reports call the default rules, such as "printed".
        seats_play_in_order: Whether turns follow the seats, so that the first may have an edge.
        stall_advice: What a report suggests when many games reach the round limit.
        seating_switches: The switches that say who plays. A variant is compared with the default
            rules that have the same values for these.
    """

    default_games: int
    default_rules_name: str
    seats_play_in_order: bool
    stall_advice: str = ""
    seating_switches: tuple[str, ...] = ("players", "teams")


class Measure(NamedTuple):
    """A statistic that balance studies report: the ratio of two sums over all games.

    Each sum is of a field of `GameRules.tally`, or of one of these: "games", "finished",
    "unfinished", "shared" (games whose win was shared) and "rounds".

    Attributes:
        name: Its key in JSON and CSV files.
        label: What a report calls it.
        total: The name of the numerator.
        per: The name of the denominator.
        share: Whether it lies between 0 and 1, and is shown in percent.
        topic: The heading under which a report lists it.
        phrase: What a sentence calls it, where the label would not do.
        description: What it is, for the manual, where the label does not say enough.
        minor: Whether it mostly repeats another, so that a report's sentences leave it out.
    """

    name: str
    label: str
    total: str
    per: str = "games"
    share: bool = False
    topic: str = "How the games go"
    phrase: str = ""
    description: str = ""
    minor: bool = False


class Role(NamedTuple):
    """Something that the deal gives each seat, such as a hero. Studies compare win rates by it.

    Attributes:
        name: The prefix of its fields in `GameRules.tally`. For "hero", the field `hero_0` holds
            seat 0's index into `values`, and so on.
        heading: The heading of its section in a report.
        values: The names of what a seat can get.
        caveat: A warning that the report prints beside the comparison.
        tied_to_seats: Whether the seats differ in it and each has the same value in every game.
            Its effect cannot then be told from the seat's.
    """

    name: str
    heading: str
    values: tuple[str, ...]
    caveat: str = ""
    tied_to_seats: bool = False


class Scene(NamedTuple):
    """One frame of a replay.

    Attributes:
        lines: The caption.
        draw: Draws the frame as an RGB array. It is a function because drawing is slow.
        seconds: How long an animation shows the frame.
    """

    lines: Sequence[str]
    draw: Callable[[], Pixels]
    seconds: float


class SeatKnowledge(NamedTuple):
    """What the seat to act knows. A prompt is made from this alone, so it cannot leak a secret.

    Attributes:
        rules: The game's rules.
        seat: The seat to act.
        position: `Playable.position(seat)`.
        observation: `Playable.observe(seat)`.
        log: `Playable.log(seat)`.
        last_decision: The index in `log` of the seat's last choice, or 0 before its first.
    """

    rules: Any
    seat: int
    position: Any
    observation: Floats
    log: Sequence[Any]
    last_decision: int


class TextInterface(NamedTuple):
    """The functions that put a game into words for a language model, and read its moves back.

    Attributes:
        rules: Explains the given rules, as paragraphs by their headings.
        news: Lists what has happened since the seat last chose.
        situation: Lists what the seat sees now.
        question: Says what the seat must decide.
        label: Says what a legal move does.
        spelling: Normalizes a move, from (rules, seat, text), to the form that `legal_moves` has.
            It returns None for text that is no move.
    """

    rules: Callable[[Any], dict[str, str]]
    news: Callable[[SeatKnowledge], Iterable[str]]
    situation: Callable[[SeatKnowledge], Iterable[str]]
    question: Callable[[SeatKnowledge], str]
    label: Callable[[SeatKnowledge, str], str]
    spelling: Callable[[Any, int, str], str | None]


def is_rules(value: object) -> TypeGuard[GameRules]:
    """Tell whether a value is some game's rules, and not a dict of switches or a file's name."""
    return isinstance(value, RulesModel)


def check_rules(rules: object) -> GameRules:
    """Return the argument if it is some game's rules, or else raise `RulesError`."""
    if not is_rules(rules):
        raise RulesError(f"expected rules such as mutant_env.Rules(...), not {rules!r:.80}")
    return rules


_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


def ordinal(seat: int) -> str:
    """Name a seat's place in the order of play: "first" for seat 0, and "9th" for seat 8."""
    # No table has more than 16 seats, so "21st" is never needed.
    return _ORDINALS[seat] if seat < len(_ORDINALS) else f"{seat + 1}th"
