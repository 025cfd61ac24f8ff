"""A table's files in its run's folder: the settings, the players, and each game."""

import contextlib
import json
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import Field

from mutant_env import InputError
from mutant_env.atomic_files import write_file
from mutant_env.errors import option
from mutant_env.games import parse_rules
from mutant_env.parsing.input_files import MAX_VALUE_LENGTH, read_json
from mutant_env.parsing.model import Integer, Model
from mutant_env.protocol import GameRules
from mutant_env.switches import changed_switches, rule_flags
from mutant_experiments.runs import played_games
from mutant_experiments.runs.folders import open_run, read_run_record
from mutant_experiments.runs.saved_games import Replay
from mutant_experiments.runs.settings import Settings

_Source = Annotated[str, Field(max_length=MAX_VALUE_LENGTH, pattern=r"^[^\x00]*$")]
_ModelT = TypeVar("_ModelT", bound=Model)


class PlaySettings(Settings):
    """The settings of a table. Its players are not among them, since each game may have others."""

    game: str
    rules: dict[str, Any]
    # None if every deal is random.
    seed: Integer | None

    def game_rules(self) -> GameRules:
        """Build the rules of the table's first game."""
        return parse_rules(self.game, self.rules)


class _TableFile(Model):
    format_version: Literal[1]
    people: Annotated[list[str], Field(min_length=1)]
    # By each agent's name, what to load to get it again.
    sources: dict[str, _Source]
    hint: _Source | None


class StoredTable(NamedTuple):
    """What it takes to go on with a table.

    Attributes:
        people: The names of all who have had a seat.
        sources: By each agent's name, what to load to get it again.
        hint: The same for the user's hint agent.
        games: How many games were dealt.
        number: The number of the game to go on with.
        game: That game.
    """

    people: Sequence[str]
    sources: Mapping[str, str]
    hint: str | None
    games: int
    number: int
    game: Replay


def new_run(
    out: str | Path | None, rules: GameRules, seed: int | None, players: Sequence[str]
) -> contextlib.AbstractContextManager[Path]:
    """Create and lock a table's folder. `players` are the arguments that name them."""
    settings = PlaySettings(game=rules.game, rules=changed_switches(rules), seed=seed)
    seed_flag = [] if seed is None else ["--seed", str(seed)]
    command = shlex.join(["mutant", "play", *players, *rule_flags(rules), *seed_flag])
    return open_run(out, played_games.KIND, settings, command)


@contextlib.contextmanager
def reopened_run(
    out: str | Path | None, rules: GameRules | None, seed: int | None
) -> Iterator[tuple[Path, PlaySettings]]:
    """Lock a table's folder, and yield it with its settings.

    Raises:
        InputError: If it is no table's or is in use, or if `rules` or `seed` is given and differs.
    """
    if out is None:
        raise InputError(f"to resume, name the run's folder with {option('out', 'DIR')}")
    record = read_run_record(Path(out))
    if record["kind"] != played_games.KIND:
        raise InputError(f"{out} holds a {record['kind']} run, not games that people played")
    stored = _parse(PlaySettings, record["config"], Path(out, "run.json"))
    given: dict[str, Any] = {} if seed is None else {"seed": seed}
    if rules is not None and rules != stored.game_rules():
        given |= {"game": rules.game, "rules": changed_switches(rules)}
    settings = stored.model_copy(update=given)
    with open_run(out, played_games.KIND, settings, record["command"], resume=True) as folder:
        yield folder, stored


def read_table(folder: Path, number: int | None) -> StoredTable:
    """Read a table with one of its games, by default the last. This runs nobody's code.

    Raises:
        InputError: If there is no such game, or a file is damaged.
    """
    last = max(played_games.game_numbers(folder), default=0)
    number = last if number is None else number
    game = played_games.load_played_game(folder, number)
    if not game.people:
        raise InputError(f"no person has a seat in {played_games.game_path(folder, number)}")
    file = read_model(_TableFile, folder / played_games.TABLE_FILE)
    people = list(dict.fromkeys([*file.people, *(game.agents[seat] for seat in game.people)]))
    return StoredTable(people, file.sources, file.hint, last + 1, number, game)


def write_table(
    folder: Path, people: Sequence[str], sources: Mapping[str, str], hint: str | None
) -> None:
    """Write the table's players, unless the file has them already."""
    data = {"format_version": 1, "people": people, "sources": sources, "hint": hint}
    path, content = folder / played_games.TABLE_FILE, json.dumps(data, indent=2).encode() + b"\n"
    if not path.exists() or path.read_bytes() != content:
        write_file(path, content)


def write_game(folder: Path, number: int, game: Replay) -> None:
    """Write a game. Its deal gives every card away, so the file is private until the game ends."""
    write_file(played_games.game_path(folder, number), game.to_json(), private=not game.game.over)


def read_model(model: type[_ModelT], path: Path) -> _ModelT:
    """Read one of the table's JSON files, and name it in any error."""
    return _parse(model, read_json(path), path)


def _parse(model: type[_ModelT], data: Any, path: Path) -> _ModelT:
    try:
        return model.parse(data)
    except InputError as error:
        raise InputError(f"{path} is damaged, or from a newer release: {error}") from None
