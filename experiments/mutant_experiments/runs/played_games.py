"""The games that `mutant play` saves in a run's folder, and loading a folder of them."""

import contextlib
import itertools
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from mutant_env import InputError
from mutant_env.parsing.input_files import read_json, read_text
from mutant_experiments.runs.folders import read_run_record, run_exists
from mutant_experiments.runs.saved_games import MAX_BYTES, Replay

# The `kind` in the run.json of `mutant play`.
KIND = "play"
TABLE_FILE = "table.json"
# Why a game is left out.
COPY = "it is a copy of another game"
_GAME_FILE = re.compile(r"game-(0|[1-9][0-9]*)\.json")
_MAX_REASONS = 5


def is_played_run(folder: Path) -> bool:
    """Return whether `mutant play` made this folder."""
    return run_exists(folder) and read_run_record(folder)["kind"] == KIND


def game_path(folder: Path, number: int) -> Path:
    """Return the file in which a played run keeps its game with this number."""
    return folder / "games" / f"game-{number}.json"


def game_numbers(folder: Path) -> list[int]:
    """List the numbers of a played run's games, in the order in which they were dealt."""
    names = (path.name for path in folder.glob("games/*.json"))
    matches = (_GAME_FILE.fullmatch(name) for name in names)
    return sorted(int(match[1]) for match in matches if match)


def load_played_game(folder: Path, number: int) -> Replay:
    """Load one game of a played run.

    Raises:
        InputError: If the run has no such game, or its file is damaged.
    """
    if number not in (numbers := game_numbers(folder)):
        known = f"its games are {', '.join(map(str, numbers))}" if numbers else "it has none"
        raise InputError(f"{folder} has no game {number}; {known}")
    return Replay.load(game_path(folder, number))


def load_played_games(
    folder: str | Path, skipped: dict[Path, str] | None = None
) -> dict[Path, Replay]:
    """Load every saved game in a folder and below it in which a person had a seat.

    Args:
        folder: A run of `mutant play`, or any folder that holds such runs or saved games. Other
            runs and other files in it are passed over.
        skipped: If given, each saved game that is left out is added to it with the reason, and a
            damaged one is no error.

    Returns:
        The games by their files, unfinished ones included. Of several copies of a game, such as
        the run's own and one that a player downloaded, the first is kept.

    Raises:
        InputError: If there is no such game, or a saved game is damaged.
    """
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    games: dict[Path, Replay] = {}
    reasons = {} if skipped is None else skipped
    seen: set[str] = set()
    for path in _saved_game_files(folder):
        try:
            replay = Replay.load(path)
            text = replay.to_json()
        except InputError as error:
            if skipped is None:
                raise
            reasons[path] = f"it cannot be read: {str(error).removeprefix(str(path)).lstrip(':, ')}"
            continue
        if not replay.people:
            reasons[path] = "no person had a seat"
        elif text in seen:
            reasons[path] = COPY
        else:
            seen.add(text)
            games[path] = replay
    if not games:
        raise no_games_error(folder, reasons)
    return games


def no_games_error(folder: Path, skipped: Mapping[Path, str]) -> InputError:
    """Build the error for a folder without a game to use, with why its first files are left out."""
    first = itertools.islice(skipped.items(), _MAX_REASONS)
    reasons = "".join(f"\n{path}: {reason}" for path, reason in first)
    return InputError(
        f"{folder} holds no game that a person played; `mutant play` saves them{reasons}"
    )


def agent_sources(game_file: Path) -> dict[str, str]:
    """Return where each agent at a game's table came from, by name, if the table's file says so."""
    with contextlib.suppress(InputError):
        table = read_json(game_file.resolve().parent.parent / TABLE_FILE)
        if isinstance(table, dict) and isinstance(sources := table.get("sources"), dict):
            return {name: str(source) for name, source in sources.items()}
    return {}


def _saved_game_files(folder: Path) -> Iterator[Path]:
    # A damaged run.json does not make the games beside it any less readable.
    with contextlib.suppress(InputError):
        if run_exists(folder) and not is_played_run(folder):
            return
    # A run's own games come first, so that they are the ones kept of any copies.
    for path in sorted(folder.glob("[!.]*"), key=lambda path: (path.name != "games", _order(path))):
        if path.is_dir() and not path.is_symlink():
            yield from _saved_game_files(path)
        elif path.suffix.lower() == ".json" and _looks_like_saved_game(path):
            yield path


def _order(path: Path) -> str:
    """Return a key by which game-2 comes before game-10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), path.name)


def _looks_like_saved_game(path: Path) -> bool:
    """Tell a saved game from other JSON by its name or its keys, even if it is broken."""
    if not path.is_file():
        return False
    if _GAME_FILE.fullmatch(path.name):
        return True
    try:
        text = read_text(path, MAX_BYTES)
    except InputError:
        return False
    return all(f'"{key}"' in text for key in ("format_version", "environment", "deal"))
