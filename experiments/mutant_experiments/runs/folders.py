"""Creating, locking and reopening a run's folder. A run never overwrites another."""

import contextlib
import errno
import itertools
import json
import os
import platform
import re
import reprlib
import shlex
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import filelock

from mutant_env import InputError
from mutant_env.atomic_files import as_yaml, write_file, write_json
from mutant_env.errors import advice, option, shorten
from mutant_env.games import game_argument, is_same_game
from mutant_env.parsing.input_files import read_json
from mutant_experiments.runs.settings import Settings

FORMAT_VERSION = 1
# In a command, this stands for the config.yaml that the run writes.
CONFIG_PLACEHOLDER = "RUN/config.yaml"
_RECORDED_PACKAGES = (
    "mutant-env",
    "numpy",
    "numba",
    "pettingzoo",
    "gymnasium",
    "torch",
    "sb3-contrib",
)
_RESUME_HINT_PREFIX = "To go on, repeat the "
# The keys of run.json that the report shows, with the type that each must have.
_RECORD_TYPES: dict[str, type | tuple[type, ...]] = {
    "kind": str,
    "command": str,
    "started": str,
    # A table's deals may be random.
    "seed": (int, type(None)),
    "versions": dict,
    "platform": str,
    "config": dict,
}


class DamagedRunError(InputError):
    """One of a run's files cannot be used, so resuming would fail in the same way."""


def is_disk_full(error: BaseException) -> bool:
    """Return whether an error comes from a full disk or an exceeded quota."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


@contextlib.contextmanager
def resumable() -> Iterator[None]:
    """Mark an `InputError` from the block as one after which the run can be resumed.

    Use it around play and training. What stops those is an agent or a worker, which can be fixed.
    """
    try:
        yield
    except InputError as error:
        error.resumable = not isinstance(error, DamagedRunError)
        raise


@contextlib.contextmanager
def open_run(
    out: str | Path | None, kind: str, settings: Settings, command: str, resume: bool = False
) -> Iterator[Path]:
    """Create and lock a run's folder, or reopen one that has the same settings.

    If the block is interrupted, the error gets a note on how to resume.

    Args:
        out: The folder. With None, a new one is made under `runs/`.
        kind: The command's name, such as "tournament".
        settings: What the run is asked to do. They go into run.json and config.yaml.
        command: A command line that repeats the run. It may hold `CONFIG_PLACEHOLDER`.
        resume: Whether `out` must already hold a run of this kind with these settings.

    Yields:
        The folder, which stays locked until the block ends.

    Raises:
        InputError: The folder is in use, cannot be made, or holds something else.
    """
    if resume and out is None:
        raise InputError(f"to resume, name the run's folder with {option('out', 'DIR')}")
    check_utf8(f"{out} {command} {json.dumps(settings.resolved(), ensure_ascii=False)}")
    try:
        folder = _new_folder(kind) if out is None else Path(out)
        _check_folder(folder, kind, settings, resume)
        folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(folder / ".lock")
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(f"another process is running in {out}") from None
    except OSError as error:
        if is_disk_full(error):
            raise
        raise InputError(f"cannot make a run in {out or 'runs'}: {error.strerror}") from None
    try:
        _check_folder(folder, kind, settings, resume)  # Again, now that nobody else can start here.
        # The record goes first, so that the folder is at every moment either empty or a run.
        config_file = folder / "config.yaml"
        if _is_empty(folder):
            command = command.replace(CONFIG_PLACEHOLDER, _config_arguments(config_file, settings))
            write_json(folder / "run.json", _new_record(kind, settings.resolved(), command))
        if not config_file.exists():
            write_file(config_file, as_yaml(settings.editable()))
        yield folder
    except (KeyboardInterrupt, OSError, InputError) as error:
        if not isinstance(error, InputError) or error.resumable:
            # A run within this one has named its own folder, which the user did not ask for.
            notes = [
                note
                for note in getattr(error, "__notes__", [])
                if not note.startswith(_RESUME_HINT_PREFIX)
            ]
            error.__notes__ = [*notes, _resume_hint(folder)]
        raise
    finally:
        lock.release()


def _config_arguments(config_file: Path, settings: Settings) -> str:
    """Name a run's config.yaml in a command, with the user's game, which it cannot start itself."""
    arguments = [config_file.as_posix()]
    if (game := getattr(settings, "game", None)) and game_argument(game) != game:
        arguments += ["--game", game_argument(game)]
    return shlex.join(arguments)


def _resume_hint(folder: Path) -> str:
    return _RESUME_HINT_PREFIX + advice(
        command=f"command with --resume --out {shlex.quote(folder.as_posix())}",
        python=f"call with resume=True, out={folder.as_posix()!r}",
    )


def run_exists(out: str | Path | None) -> bool:
    """Return whether a run has been started in the folder `out`."""
    return out is not None and os.path.exists(Path(out, "run.json"))  # noqa: PTH110


def check_utf8(text: str) -> None:
    """Raise `InputError` if the text holds a file name that is not valid UTF-8.

    Python decodes such bytes to lone surrogates, which cannot be written to a UTF-8 file.
    """
    for word in text.split():
        if re.search("[\ud800-\udfff]", word):
            name = shorten(word.encode(errors="replace").decode(), 200)
            raise InputError(f"the name {name} is not UTF-8, as can happen in unzipping; rename it")


def read_run_record(folder: Path) -> dict[str, Any]:
    """Read and check a run's run.json, which includes its config."""
    if not (folder / "run.json").is_file():
        raise InputError(f"{folder} is not a run's folder: it has no run.json")
    record = read_json(folder / "run.json")
    version = record.get("format_version") if isinstance(record, dict) else None
    if version != FORMAT_VERSION:
        raise InputError(
            f"cannot use {folder / 'run.json'}: it is damaged, or from a newer release "
            f"(its format_version is {reprlib.repr(version)}, and this mutant-env reads "
            f"{FORMAT_VERSION})"
        )
    for key, expected_type in _RECORD_TYPES.items():
        if key not in record or not isinstance(record[key], expected_type):
            raise InputError(f"{folder / 'run.json'} is damaged: its {key} is missing or changed")
    return dict(record)


def package_versions() -> dict[str, str]:
    """Return the versions of Python and of the installed packages that affect results."""
    versions = {"python": platform.python_version()}
    for package in _RECORDED_PACKAGES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions


def _new_record(kind: str, config: dict[str, Any], command: str) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "kind": kind,
        "command": command,
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "seed": config["seed"],
        "versions": package_versions(),
        "platform": f"{platform.system()} {platform.machine()}",
        "config": config,
    }


def _new_folder(kind: str) -> Path:
    """Create a folder under `runs/`, named for the time and the kind of run."""
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{kind}"
    Path("runs").mkdir(exist_ok=True)
    for attempt in itertools.count(1):
        folder = Path("runs", stem if attempt == 1 else f"{stem}-{attempt}")
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def _is_empty(folder: Path) -> bool:
    """Return whether a folder is empty, apart from what a run leaves before its first file."""
    return all(path.name == ".lock" or path.match(".run.json.*.tmp") for path in folder.iterdir())


def _check_folder(folder: Path, kind: str, settings: Settings, resume: bool) -> None:
    """Raise `InputError` unless a run may start in the folder, or resume there."""
    if folder.exists():
        if _is_empty(folder):
            return
    elif not resume:
        return
    if not resume:
        resume_hint = f", or add {option('resume')}" if (folder / "run.json").exists() else ""
        raise InputError(
            f"{folder} is not empty; choose another {option('out', 'DIR')}{resume_hint}"
        )
    record = read_run_record(folder)
    if record.get("kind") != kind:
        raise InputError(f"{folder} holds a {record.get('kind')} run, not a {kind} run")
    # Parsing the stored settings would take the changed game for the one that they name.
    game, stored_game = getattr(settings, "game", ""), str(record["config"].get("game"))
    if game != stored_game and is_same_game(game, stored_game):
        raise InputError(
            f"cannot resume {folder}, since {game_argument(game)} has changed: it was "
            f"{stored_game}, and is now {game}. Undo the change, or start a new run"
        )
    try:
        difference = settings.difference_from(record["config"])
    except InputError as error:
        raise InputError(f"cannot use the settings in {folder / 'run.json'}: {error}") from None
    if difference:
        raise InputError(f"cannot resume {folder} with other settings: {difference}")
