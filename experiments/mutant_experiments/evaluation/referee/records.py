"""What is kept of refereed games. An overrun cannot be played again, so their moves are kept."""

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
from mutant_env.games import new_game
from mutant_env.parsing.input_files import read_text
from mutant_env.protocol import PASS, GameRules, Playable
from mutant_experiments.evaluation.matches import FORFEITABLE
from mutant_experiments.runs.parts import PartStore

_MOST_BYTES = 2**30
_Count = Annotated[int, Field(ge=0, lt=2**32)]


class Forfeit(NamedTuple):
    seat: Annotated[int, Field(ge=0, lt=128)]
    # It follows the agent's name in a sentence.
    what: str
    traceback: str


class GameRecord(NamedTuple):
    # A flag for each winning side.
    winners: Annotated[int, Field(ge=0, lt=2**16)]
    rounds: _Count
    decisions: _Count
    # Without forced passes.
    actions: list[_Count]
    forfeit: Forfeit | None = None

    def fits(self, rules: GameRules) -> bool:
        seat = self.forfeit.seat if self.forfeit else 0
        return self.winners < 1 << rules.side_count and seat < rules.players


_PART = pydantic.TypeAdapter(list[GameRecord])


class MoveStore(PartStore):
    """The parts of a refereed contest: JSON files with each game's outcome and moves."""

    def __init__(self, folder: Path, digest: str, parts: list[range], rules: GameRules) -> None:
        super().__init__(folder, digest, parts, FORFEITABLE)
        self._part_path, self._rules = partial(part_path, folder, digest), rules

    def add(self, part: int, played: list[GameRecord]) -> None:
        write_file(self._part_path(part), _PART.dump_json(played))
        self._fill(part, _as_outcomes(played))

    def read(self, part: int) -> bool:
        played = read_part(self._part_path(part), len(self._parts[part]))
        if not played or not all(record.fits(self._rules) for record in played):
            return False
        self._fill(part, _as_outcomes(played))
        return True


def _as_outcomes(records: list[GameRecord]) -> Records:
    return np.array([(*r[:3], r.forfeit.seat if r.forfeit else -1) for r in records], FORFEITABLE)


def part_path(folder: Path, digest: str, part: int) -> Path:
    return folder / "parts" / digest / f"{part:06}.json"


def read_part(path: Path, games: int) -> list[GameRecord] | None:
    """None if it is missing or damaged."""
    with contextlib.suppress(InputError, pydantic.ValidationError):
        if len(records := _PART.validate_json(read_text(path, _MOST_BYTES))) == games:
            return records
    return None


def read_game(folder: Path, digest: str, parts: Sequence[range], game: int) -> GameRecord:
    part, place = divmod(game, len(parts[0]))
    if not (records := read_part(path := part_path(folder, digest, part), len(parts[part]))):
        raise InputError(f"the moves of game {game} are lost, as {path} is missing or damaged")
    return records[place]


def replay_actions(rules: GameRules, deal: int, actions: list[int]) -> Playable | None:
    """The game after these actions and the passes forced between them; None if one is illegal."""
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
    while must_pass(game):
        game.play(PASS)
