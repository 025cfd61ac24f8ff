"""A run's folder. A run never overwrites another."""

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
from mutant_env.parsing.input_files import read_json
from mutant_experiments.runs.settings import Settings

FORMAT_VERSION = 1
# In a command, this stands for the config.yaml that the run writes.
CONFIG_PLACEHOLDER = "RUN/config.yaml"
_PACKAGES = ("mutant-env", "numpy", "numba", "pettingzoo", "gymnasium", "torch", "sb3-contrib")
_ADVICE = "To go on, repeat the "
# What a run's record holds besides its version, and the report shows.
_RECORDED = {
    "kind": str,
    "command": str,
    "started": str,
    "seed": int,
    "versions": dict,
    "platform": str,
    "config": dict,
}


class DamagedRunError(InputError):
    """A run's own file cannot be used, so resuming would only meet it again."""


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


@contextlib.contextmanager
def resumable() -> Iterator[None]:
    """Around play and training: what stops those is an agent or a worker, which can be mended."""
    try:
        yield
    except InputError as error:
        error.resumable = not isinstance(error, DamagedRunError)
        raise


@contextlib.contextmanager
def open_run(
    out: str | Path | None, kind: str, settings: Settings, command: str, resume: bool = False
) -> Iterator[Path]:
    """Claim a new folder and record the settings in it, or reopen one that has the same."""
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
        own_config = folder / "config.yaml"
        if _is_empty(folder):
            command = command.replace(CONFIG_PLACEHOLDER, shlex.quote(own_config.as_posix()))
            write_json(folder / "run.json", _record(kind, settings.resolved(), command))
        if not own_config.exists():
            write_file(own_config, as_yaml(settings.editable()))
        yield folder
    except (KeyboardInterrupt, OSError, InputError) as stop:
        if not isinstance(stop, InputError) or stop.resumable:
            # A run within this one has named its own folder, which the user did not ask for.
            notes = [n for n in getattr(stop, "__notes__", []) if not n.startswith(_ADVICE)]
            stop.__notes__ = [*notes, _how_to_resume(folder)]
        raise
    finally:
        lock.release()


def _how_to_resume(folder: Path) -> str:
    return _ADVICE + advice(
        command=f"command with --resume --out {shlex.quote(folder.as_posix())}",
        python=f"call with resume=True, out={folder.as_posix()!r}",
    )


def run_exists(out: str | Path | None) -> bool:
    return out is not None and os.path.exists(Path(out, "run.json"))  # noqa: PTH110


def check_utf8(text: str) -> None:
    """Python keeps such bytes of a path as half letters, which no file of ours can hold."""
    if bad := next((word for word in text.split() if re.search("[\ud800-\udfff]", word)), None):
        shown = shorten(bad.encode(errors="replace").decode(), 200)
        raise InputError(f"the name {shown} is not UTF-8, as can happen in unzipping; rename it")


def read_run_record(folder: Path) -> dict[str, Any]:
    """The run's record, with its config."""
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
    for key, kind in _RECORDED.items():
        if not isinstance(record.get(key), kind):
            raise InputError(f"{folder / 'run.json'} is damaged: its {key} is missing or changed")
    return dict(record)


def package_versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in _PACKAGES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def _record(kind: str, config: dict[str, Any], command: str) -> dict[str, Any]:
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
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{kind}"
    Path("runs").mkdir(exist_ok=True)
    for attempt in itertools.count(1):
        folder = Path("runs", stem if attempt == 1 else f"{stem}-{attempt}")
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


def _is_empty(folder: Path) -> bool:
    """But for what a run leaves if it is stopped before its first file is whole."""
    return all(path.name == ".lock" or path.match(".run.json.*.tmp") for path in folder.iterdir())


def _check_folder(folder: Path, kind: str, settings: Settings, resume: bool) -> None:
    if _is_empty(folder) if folder.exists() else not resume:
        return
    if not resume:
        more = f", or add {option('resume')}" if (folder / "run.json").exists() else ""
        raise InputError(f"{folder} is not empty; choose another {option('out', 'DIR')}{more}")
    record = read_run_record(folder)
    if record.get("kind") != kind:
        raise InputError(f"{folder} holds a {record.get('kind')} run, not a {kind} run")
    try:
        difference = settings.difference_from(record["config"])
    except InputError as error:
        raise InputError(f"cannot use the settings in {folder / 'run.json'}: {error}") from None
    if difference:
        raise InputError(f"cannot resume {folder} with other settings: {difference}")
