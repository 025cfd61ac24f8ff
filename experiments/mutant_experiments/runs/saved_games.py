"""A saved game: its rules, its deal and its moves. docs/playing.md gives the format."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field

from mutant_env import InputError
from mutant_env.atomic_files import write_file
from mutant_env.deals import MAX_SEED
from mutant_env.errors import check_integer
from mutant_env.games import game_for_environment, new_game, parse_rules
from mutant_env.parsing.input_files import read_text
from mutant_env.parsing.model import Integer, Model
from mutant_env.protocol import Playable
from mutant_experiments.runs.folders import check_utf8

FORMAT_VERSION = 1
# In `agents`, the name of a person who plays alone and gave none.
PERSON = "person"
MAX_BYTES = 4 * 2**20
MAX_MOVES = 200_000


_Name = Annotated[str, Field(max_length=1000)]


class Handover(Model):
    """A seat that passed to another player in the middle of a game.

    Attributes:
        moves: How many moves of the game had been made by then.
        seat: The seat.
        name: The name of the agent or person who took it.
        person: Whether that was a person.
    """

    moves: Integer
    seat: Integer
    name: _Name
    person: bool


class ForfeitNote(Model):
    """The fault that ended a game before its last move.

    Attributes:
        seat: The seat that forfeited.
        problem: What its agent did, as it would follow the agent's name in a sentence.
    """

    seat: Integer
    problem: str


class _ReplayFile(Model):
    """The JSON of a saved game."""

    format_version: Integer
    environment: str
    rules: dict[str, Any]
    deal: Annotated[Integer, Field(ge=0, le=MAX_SEED)]
    agents: list[_Name]
    people: list[Integer] = Field(default_factory=list)
    handovers: list[Handover] = Field(default_factory=list)
    opening_seat: Integer | None = None
    forfeit: ForfeitNote | None = None
    winners: list[Integer] | None
    moves: Annotated[list[Any], Field(max_length=MAX_MOVES)]


@dataclass(frozen=True)
class Replay:
    """A game that was played from its deal, and who sat in each seat.

    In a notebook, a replay displays as a player that steps through the game.

    Attributes:
        game: The game after its last move, which need not have ended it.
        deal: The number of the deal from which it started.
        agents: The name of the agent or person who began in each seat.
        people: The seats in which people began. Left out, those that have the name "person".
        handovers: The seats that passed to another player, in order. Each has the number of
            `moves` made by then, the `seat`, the new player's `name`, and whether it is a `person`.
        opening_seat: The seat from whose view a page of the game opens, such as its author's.
        forfeit: For a game that a fault ended, the `seat` at fault and its `problem`.

    Example:
        >>> from mutant_agents import play_game
        >>> game = play_game(["random", "random"], deal=7)
        >>> replay = Replay(game, 7, ["random", "random"])
        >>> len(replay.moves) == game.decisions
        True
    """

    game: Playable
    deal: int
    agents: Sequence[str]
    people: Sequence[int] = field(default=(), kw_only=True)
    handovers: Sequence[Handover] = field(default=(), kw_only=True)
    opening_seat: int | None = field(default=None, kw_only=True)
    forfeit: ForfeitNote | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        named_person = [seat for seat, name in enumerate(self.agents) if name == PERSON]
        object.__setattr__(self, "people", list(self.people or named_person))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Load a saved game.

        Every move is played again, so a damaged file cannot pass for a game.

        Args:
            path: A file that `save` wrote.

        Returns:
            The replay, with its game after the last move.

        Raises:
            InputError: The file cannot be read, is too large, holds an illegal move, or names other
                winners than its moves lead to.
        """
        text = read_text(Path(path), MAX_BYTES)
        try:
            return cls._from_data(json.loads(text))
        except json.JSONDecodeError as error:
            raise InputError(
                f"{path}{_error_location(text, error)}: not whole JSON ({error.msg})"
            ) from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: {error}") from None

    @property
    def moves(self) -> list[str]:
        """The game's moves in order, as text, with hidden cards shown."""
        return [entry.move for entry in self.game.log(open_cards=True) if entry.move]

    def is_person(self, seat: int, moves: int) -> bool:
        """Return whether a person had the seat when `moves` moves had been made."""
        handovers = [each for each in self.handovers if each.seat == seat and each.moves <= moves]
        return handovers[-1].person if handovers else seat in self.people

    def forfeit_text(self, viewer: int | None = None) -> str:
        """Say who forfeited the game and why.

        Args:
            viewer: The seat that reads it. An error may name its agent's cards, so another seat is
                not told the reason. By default everything is open.

        Returns:
            One or two sentences, or nothing if there was no forfeit.
        """
        if not self.forfeit:
            return ""
        seat, moves = self.forfeit.seat, self.game.decisions
        when = f"after move {moves}" if moves else "before the first move"
        text = f"Seat {seat} ({self.agents[seat]}) forfeits the game {when}."
        return f"{text} It {self.forfeit.problem}" if viewer in (None, seat) else text

    def to_json(self) -> str:
        """Return the text of the saved game, with one key on each line."""
        game = self.game
        check_length(game.decisions)
        check_utf8(" ".join(self.agents))
        file = _ReplayFile.parse(
            {
                "format_version": FORMAT_VERSION,
                "environment": game.rules.environment,
                "rules": game.rules.to_dict(),
                "deal": self.deal,
                "agents": list(self.agents),
                "people": list(self.people),
                "handovers": list(self.handovers),
                "opening_seat": self.opening_seat,
                "forfeit": self.forfeit,
                "winners": _winners(game),
                "moves": self.moves,
            }
        )
        fields = (
            f'"{key}": {json.dumps(value, ensure_ascii=False)}'
            for key, value in file.model_dump(exclude_defaults=True).items()
        )
        text = "{\n" + ",\n".join(fields) + "\n}\n"
        if len(text.encode()) > MAX_BYTES:
            raise InputError("this game would be larger than the limit of 4 MiB for a saved game")
        return text

    def save(self, path: str | Path) -> None:
        """Write the game to a JSON file.

        Args:
            path: The file to write. An existing one is replaced.

        Raises:
            InputError: The game has more than 200,000 moves, or would take more than 4 MiB.
            OSError: The file cannot be written.
        """
        write_file(Path(path), self.to_json())

    def _repr_html_(self) -> str:
        # IPython looks for this method on the class, so it is the one import from a higher layer.
        from mutant_experiments.ui.replays.export import as_notebook_html

        return as_notebook_html(self)

    @classmethod
    def _from_data(cls, data: Any) -> Self:
        """Check a file's parsed JSON, and play its moves."""
        version = data.get("format_version") if isinstance(data, dict) else None
        if version != FORMAT_VERSION:
            raise InputError(
                f"it is no replay, or is from a newer release: its format_version is "
                f"{version!r:.40}, and this mutant-env reads {FORMAT_VERSION}"
            )
        file = _ReplayFile.parse(data)
        game = new_game(parse_rules(game_for_environment(file.environment), file.rules), file.deal)
        if len(file.agents) != game.rules.players:
            raise InputError(f"it names {len(file.agents)} agents for {game.rules.players} seats")
        _check_people(file)
        for key, seat in (
            ("opening_seat", file.opening_seat),
            ("forfeit", file.forfeit and file.forfeit.seat),
        ):
            if seat is not None:
                check_integer(f"the seat of its {key}", seat, 0, game.rules.players - 1)
        for number, move in enumerate(file.moves, start=1):
            try:
                if not isinstance(move, str):
                    raise InputError("a move is text, as `legal_moves` gives it")
                game.play(move)
            except InputError as error:
                raise InputError(f"move {number} ({move!r:.40}): {error}") from None
        if (winners := _winners(game)) != file.winners:
            outcome = "goes on" if winners is None else f"is won by seats {winners}"
            raise InputError(
                f"after the last move, move {len(file.moves)}, the game {outcome}, "
                f"but the file's winners are {file.winners!s:.80}"
            )
        return cls(
            game,
            file.deal,
            file.agents,
            people=file.people,
            handovers=file.handovers,
            opening_seat=file.opening_seat,
            forfeit=file.forfeit,
        )


def check_length(moves: int) -> None:
    """Raise `InputError` if a game has too many moves to be saved."""
    if moves > MAX_MOVES:
        raise InputError(f"this game has {moves:,} moves, and a replay's limit is {MAX_MOVES:,}")


def _check_people(file: _ReplayFile) -> None:
    """Raise `InputError` unless the people and hand-overs fit the game's seats and moves."""
    seats = range(len(file.agents))
    if sorted(set(file.people) & set(seats)) != file.people:
        raise InputError(f"its people, {file.people!s:.80}, are not seats of the game in order")
    earliest = 0
    for number, handover in enumerate(file.handovers, start=1):
        if handover.seat not in seats or not earliest <= handover.moves <= len(file.moves):
            raise InputError(f"hand-over {number} names a seat or a move that the game lacks")
        if handover.person and handover.seat not in file.people:
            raise InputError(f"hand-over {number} gives an agent's seat to a person")
        earliest = handover.moves


def _winners(game: Playable) -> list[int] | None:
    return game.winners if game.to_act is None else None


def _error_location(text: str, error: json.JSONDecodeError) -> str:
    """Say where the JSON is broken: at which move, or else on which line."""
    _, moves_key, moves = text[: error.pos].rpartition('"moves"')
    return f", at move {moves.count(',') + 1}" if moves_key else f", line {error.lineno}"
