"""The games that `mutant play` saves in a run's folder, and loading a folder of them."""

import re
from collections.abc import Iterator
from pathlib import Path

from mutant_env import InputError
from mutant_env.parsing.input_files import read_text
from mutant_experiments.runs.folders import read_run_record, run_exists
from mutant_experiments.runs.saved_games import MAX_BYTES, Replay

# The `kind` in the run.json of `mutant play`.
KIND = "play"


def is_played_run(folder: Path) -> bool:
    """Return whether `mutant play` made this folder."""
    return run_exists(folder) and read_run_record(folder)["kind"] == KIND


def game_path(folder: Path, number: int) -> Path:
    """Return the file in which a played run keeps its game with this number."""
    return folder / "games" / f"game-{number}.json"


def game_numbers(folder: Path) -> list[int]:
    """List the numbers of a played run's games, in the order in which they were dealt."""
    names = (path.name for path in folder.glob("games/*.json"))
    matches = (re.fullmatch(r"game-(0|[1-9][0-9]*)\.json", name) for name in names)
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


def load_played_games(folder: str | Path) -> dict[Path, Replay]:
    """Load every saved game in a folder and below it in which a person had a seat.

    Args:
        folder: A run of `mutant play`, or any folder that holds such runs or saved games. Other
            runs and other files in it are passed over.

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
    seen: set[str] = set()
    for path in _saved_game_files(folder):
        replay = Replay.load(path)
        if replay.people and (text := replay.to_json()) not in seen:
            seen.add(text)
            games[path] = replay
    if not games:
        raise InputError(f"{folder} holds no game that a person played; `mutant play` saves them")
    return games


def _saved_game_files(folder: Path) -> Iterator[Path]:
    if run_exists(folder):
        if is_played_run(folder):
            yield from (game_path(folder, number) for number in game_numbers(folder))
        return
    for path in sorted(folder.glob("[!.]*")):
        if path.is_dir() and not path.is_symlink():
            yield from _saved_game_files(path)
        elif path.suffix.lower() == ".json" and _looks_like_saved_game(path):
            yield path


def _looks_like_saved_game(path: Path) -> bool:
    """Tell a saved game from other JSON by its first keys, so that one cut short is noticed."""
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        return False
    text = read_text(path, MAX_BYTES)
    return all(f'"{key}"' in text for key in ("format_version", "environment", "deal"))
