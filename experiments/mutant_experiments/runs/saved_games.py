"""A saved game: its rules, its deal and its moves. docs/playing.md gives the format."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field

from mutant_env import InputError
from mutant_env.atomic_files import write_file
from mutant_env.deals import MAX_SEED
from mutant_env.games import game_for_environment, new_game, parse_rules
from mutant_env.parsing.input_files import read_text
from mutant_env.parsing.model import Integer, Model
from mutant_env.protocol import Playable
from mutant_experiments.runs.folders import check_utf8

FORMAT_VERSION = 1
# In `agents`, for a seat that no agent had.
PERSON = "person"
MAX_BYTES, MAX_MOVES = 4 * 2**20, 200_000


class _File(Model):
    format_version: Integer
    environment: str
    rules: dict[str, Any]
    deal: Annotated[Integer, Field(ge=0, le=MAX_SEED)]
    agents: list[Annotated[str, Field(max_length=1000)]]
    winners: list[Integer] | None
    moves: Annotated[list[Any], Field(max_length=MAX_MOVES)]


@dataclass(frozen=True)
class Replay:
    """A game that was played from its deal, and who sat in each seat."""

    game: Playable
    deal: int
    agents: Sequence[str]

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Every move is played again, so a damaged file cannot pass for a game."""
        text = read_text(Path(path), MAX_BYTES)
        try:
            return cls._checked(json.loads(text))
        except json.JSONDecodeError as error:
            raise InputError(f"{path}{_place(text, error)}: not whole JSON ({error.msg})") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: {error}") from None

    @property
    def moves(self) -> list[str]:
        return [entry.move for entry in self.game.log(open_cards=True)]

    def to_json(self) -> str:
        game = self.game
        check_length(game.decisions)
        check_utf8(" ".join(self.agents))
        file = _File.parse(
            {
                "format_version": FORMAT_VERSION,
                "environment": game.rules.environment,
                "rules": game.rules.to_dict(),
                "deal": self.deal,
                "agents": list(self.agents),
                "winners": _winners(game),
                "moves": self.moves,
            }
        )
        fields = (f'"{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in file)
        text = "{\n" + ",\n".join(fields) + "\n}\n"
        if len(text.encode()) > MAX_BYTES:
            raise InputError("this game would be larger than the limit of 4 MiB for a saved game")
        return text

    def save(self, path: str | Path) -> None:
        write_file(Path(path), self.to_json())

    @classmethod
    def _checked(cls, data: Any) -> Self:
        version = data.get("format_version") if isinstance(data, dict) else None
        if version != FORMAT_VERSION:
            raise InputError(
                f"it is no replay, or is from a newer release: its format_version is "
                f"{version!r:.40}, and this mutant-env reads {FORMAT_VERSION}"
            )
        file = _File.parse(data)
        game = new_game(parse_rules(game_for_environment(file.environment), file.rules), file.deal)
        if len(file.agents) != game.rules.players:
            raise InputError(f"it names {len(file.agents)} agents for {game.rules.players} seats")
        for number, move in enumerate(file.moves, start=1):
            try:
                if not isinstance(move, str):
                    raise InputError("a move is text, as `legal_moves` gives it")
                game.play(move)
            except InputError as error:
                raise InputError(f"move {number} ({move!r:.40}): {error}") from None
        if (winners := _winners(game)) != file.winners:
            found = "goes on" if winners is None else f"is won by seats {winners}"
            raise InputError(
                f"after the last move, move {len(file.moves)}, the game {found}, "
                f"but the file's winners are {file.winners!s:.80}"
            )
        return cls(game, file.deal, file.agents)


def check_length(moves: int) -> None:
    if moves > MAX_MOVES:
        raise InputError(f"this game has {moves:,} moves, and a replay's limit is {MAX_MOVES:,}")


def _winners(game: Playable) -> list[int] | None:
    return game.winners if game.to_act is None else None


def _place(text: str, error: json.JSONDecodeError) -> str:
    _, found, moves = text[: error.pos].rpartition('"moves"')
    return f", at move {moves.count(',') + 1}" if found else f", line {error.lineno}"
