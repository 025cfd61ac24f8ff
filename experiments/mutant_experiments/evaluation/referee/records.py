"""Storing refereed games. An overrun cannot be reproduced, so every move is stored."""

import contextlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import pydantic
from pydantic import Field

from mutant_env import InputError
from mutant_env.agent_api.player import must_pass
from mutant_env.arrays import Records
from mutant_env.atomic_files import write_file
from mutant_env.errors import printable
from mutant_env.games import new_game
from mutant_env.parsing.input_files import read_text
from mutant_env.protocol import PASS, GameRules, Playable
from mutant_experiments.evaluation.matches import REFEREED_OUTCOME_DTYPE
from mutant_experiments.runs.parts import PartStore
from mutant_experiments.runs.saved_games import ForfeitNote

_MAX_FILE_BYTES = 2**30
_Count = Annotated[int, Field(ge=0, lt=2**32)]


class Forfeit(NamedTuple):
    """The fault by which a seat lost its game."""

    seat: Annotated[int, Field(ge=0, lt=128)]
    # It follows the agent's name in a sentence.
    problem: str
    traceback: str

    def note(self) -> ForfeitNote:
        """Return the fault as a saved game keeps it, which is without the traceback."""
        return ForfeitNote(seat=self.seat, problem=printable(self.problem))


class GameRecord(NamedTuple):
    """The outcome and the actions of one refereed game."""

    # A bit for each winning side.
    winners: Annotated[int, Field(ge=0, lt=2**16)]
    rounds: _Count
    decisions: _Count
    # Forced passes are left out.
    actions: list[_Count]
    forfeit: Forfeit | None = None

    def fits(self, rules: GameRules) -> bool:
        """Return whether its winners and its forfeiting seat exist under these rules."""
        seat = self.forfeit.seat if self.forfeit else 0
        return self.winners < 1 << rules.side_count and seat < rules.players


_PART_JSON = pydantic.TypeAdapter(list[GameRecord])


class MoveStore(PartStore):
    """The parts of a refereed contest: JSON files with each game's outcome and moves."""

    def __init__(self, folder: Path, digest: str, parts: list[range], rules: GameRules) -> None:
        super().__init__(folder, digest, parts, REFEREED_OUTCOME_DTYPE)
        self._part_path = partial(part_path, folder, digest)
        self._rules = rules

    def add(self, part: int, result: list[GameRecord]) -> None:
        """Save a part's games."""
        write_file(self._part_path(part), _PART_JSON.dump_json(result))
        self._fill(part, _as_outcomes(result))

    def read(self, part: int) -> bool:
        """Load a part's outcomes, and return whether they were there and valid."""
        records = read_part(self._part_path(part), len(self._parts[part]))
        if not records or not all(record.fits(self._rules) for record in records):
            return False
        self._fill(part, _as_outcomes(records))
        return True


def _as_outcomes(records: list[GameRecord]) -> Records:
    rows = []
    for record in records:
        forfeit_seat = record.forfeit.seat if record.forfeit else -1
        rows.append((record.winners, record.rounds, record.decisions, forfeit_seat))
    return np.array(rows, REFEREED_OUTCOME_DTYPE)


def part_path(folder: Path, digest: str, part: int) -> Path:
    """Return the file of a refereed part, within a run's folder."""
    return folder / "parts" / digest / f"{part:06}.json"


def read_part(path: Path, games: int) -> list[GameRecord] | None:
    """Read a part that should hold `games` games. Return None if it is missing or damaged."""
    with contextlib.suppress(InputError, pydantic.ValidationError):
        if len(records := _PART_JSON.validate_json(read_text(path, _MAX_FILE_BYTES))) == games:
            return records
    return None


def read_game(folder: Path, digest: str, parts: Sequence[range], game: int) -> GameRecord:
    """Read one game's record, or raise `InputError` if its part is missing or damaged."""
    part, offset = divmod(game, len(parts[0]))
    path = part_path(folder, digest, part)
    records = read_part(path, len(parts[part]))
    if not records:
        raise InputError(f"the moves of game {game} are lost, as {path} is missing or damaged")
    return records[offset]


def replay_actions(rules: GameRules, deal: int, actions: list[int]) -> Playable | None:
    """Play actions, and the passes forced between them, from a deal.

    Returns:
        The game after them, or None if one is illegal.
    """
    game = new_game(rules, deal)
    pass_while_forced(game)
    # A game of nothing but forced passes is over by now.
    for action in [] if game.over else actions:
        if action >= rules.action_count or not game.action_mask()[action]:
            return None
        game.play(action)
        pass_while_forced(game)
    return game


def pass_while_forced(game: Playable) -> None:
    """Pass for as long as that is the only legal move."""
    while must_pass(game):
        game.play(PASS)
