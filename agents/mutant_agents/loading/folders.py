"""Finding the agents in a folder without running them, by the convention in docs/tournaments.md."""

import functools
import os
import re
import unicodedata
import warnings
from pathlib import Path
from typing import Any, NamedTuple

from mutant_agents import baselines
from mutant_agents.checkpoint import INDEX
from mutant_env import InputError
from mutant_env.errors import printable
from mutant_env.protocol import GameRules
from mutant_env.user_code import AST_LOCK

# The file that makes a folder within the folder an entry.
AGENT_FILE_NAME = "agent.py"
# It may be a student's mistake, or the teacher's own tool, so it is not run to find out.
NO_AGENT = "defines no agent, so it was not run"
# The lines that mark a Python file as an entry.
_AGENT_METHOD = re.compile(r"^\s*def (choose|choose_in|act)\(", re.MULTILINE)
_AGENT_NAME = re.compile(r"^(def |from .* import .*)?\b(make_)?agent\s*([(:=,]|$)", re.MULTILINE)
_SUBCLASS = re.compile(r"^class \w+\(", re.MULTILINE)
_PUBLIC_FUNCTION = re.compile(r"^def [^\W_]\w*\(\s*(\w*)", re.MULTILINE)
_IMPORT = re.compile(r"^\s*(?:from|import) (\w[\w., ]*?)(?: import\b|[;#]|$)", re.MULTILINE)
_LONG_STRING = re.compile(r"(\"{3}|'{3}).*?\1", re.DOTALL)
_MAX_SOURCE_BYTES = 2**24
# How many folders may wrap an agent.
_MAX_DEPTH = 4
# What Python, macOS, Windows and Jupyter leave in a folder by themselves.
_SYSTEM_FILE = re.compile(r"__pycache__|__MACOSX|\.DS_Store|\._.*|Thumbs\.db|\.ipynb_checkpoints")


class Listing(NamedTuple):
    """What a folder of entries holds."""

    # Each with its name, in the order of their names.
    entries: list[tuple[str, Path]]
    # By file name, why it is no entry.
    skipped: dict[str, str]


def named_folder(spec: Any, rules: GameRules) -> Path | None:
    """Return the folder that `spec` names, unless it is a checkpoint, a run or a baseline."""
    if not isinstance(spec, str | os.PathLike) or not str(spec):
        return None
    if isinstance(spec, str) and baselines.versioned_name(spec, rules.game):
        return None
    folder = Path(os.path.expanduser(spec))  # noqa: PTH111
    is_folder = os.path.isdir(folder)  # noqa: PTH112 (Path.is_dir raises for too long a name)
    return folder if is_folder and not _is_checkpoint(folder) and not is_run(folder) else None


def agent_file(folder: Path) -> Path | None:
    """Return the folder's agent.py, which makes the folder one agent, or None."""
    candidates = (path for path in _contents(folder) if path.name.lower() == AGENT_FILE_NAME)
    return next(filter(_is_file, candidates), None)


def find_agent(folder: Path, depth: int = _MAX_DEPTH) -> Path | None:
    """Find the one agent in a folder: a checkpoint, or else an agent.py.

    A folder with no Python file may instead wrap one SB3 .zip or one such folder, as unpacking
    an archive leaves it. With none, or with several, this returns None.
    """
    if _is_checkpoint(folder):
        return folder
    if file := agent_file(folder):
        return file
    paths = [path for path in _contents(folder) if not path.name.startswith((".", "_"))]
    if not depth or is_run(folder) or any(_suffix(path) == ".py" for path in paths):
        return None
    candidates = [path for path in paths if _suffix(path) == ".zip"]
    candidates += filter(
        None, (find_agent(path, depth - 1) for path in filter(os.path.isdir, paths))
    )
    return candidates[0] if len(candidates) == 1 else None


def why_no_agent(folder: Path) -> str:
    """Say why `find_agent` found nothing, in words that follow the folder's name."""
    if not os.access(folder, os.R_OK | os.X_OK):
        return "cannot be read"
    if not (names := [path.name for path in _contents(folder)]):
        return "is an empty folder"
    contents = ", ".join(names[:5]) + (" and more" if len(names) > 5 else "")
    return (
        f"has no {AGENT_FILE_NAME}, and is not just one checkpoint or SB3 .zip: it holds {contents}"
    )


def list_folder(folder: Path) -> Listing:
    """Sort everything in a folder into entries, and things that are skipped for a reason."""
    if not os.access(folder, os.R_OK | os.X_OK):
        raise InputError(f"cannot read {folder}: permission denied")
    paths = sorted(_contents(folder), key=lambda path: (_entry_name(path).casefold(), path.name))
    python_files = (path for path in paths if _suffix(path) == ".py" and _is_file(path))
    sources = {path: _read_source(path) for path in python_files}
    listing = Listing([], {})
    for path in paths:
        if reason := _why_skipped(path, sources):
            listing.skipped[_display_name(path.name)] = _display_name(reason)
        elif agent := path if _is_file(path) else find_agent(path):
            listing.entries.append((_entry_name(path), agent))
        else:
            listing.skipped[_display_name(path.name)] = _display_name(why_no_agent(path))
    return listing


def _why_skipped(path: Path, sources: dict[Path, str | None]) -> str | None:
    """Say why something is no entry. None means that it is one, or a folder that may hold one."""
    is_folder = os.path.isdir(path)  # noqa: PTH112
    if path.name.startswith("."):
        return "starts with a dot"
    if path.name.startswith("_"):
        return "starts with an underscore"
    if not is_folder and not _is_file(path):
        return "is a broken link, or no ordinary file"
    others = {other: text or "" for other, text in sources.items() if other != path}
    importer = next(
        (other.name for other, text in others.items() if path.stem in _imports(text)), None
    )
    if path in sources:
        if not (text := sources[path]):
            return None  # It is empty or broken, and its author should be told.
        if importer:
            return None if _is_complete_agent(text) else f"is a helper of {importer}"
        return None if _defines_agent(text, path.parent) else NO_AGENT
    if is_folder and importer and any(path.glob("*.py")):
        return f"is a helper of {importer}"
    if is_folder and agent_file(path):
        return None
    in_a_path = re.compile(rf"[\"'/\\]{re.escape(path.name)}[\"'/\\]")
    owners = (
        other for other, text in others.items() if other.stem == path.stem or in_a_path.search(text)
    )
    if owner := next(owners, None):
        return f"belongs to {owner.name}"
    if is_folder or _suffix(path) == ".zip":
        return None
    return "does not end in .py or .zip"


def _read_source(path: Path) -> str | None:
    """A Python file's text, without its docstrings; None if it is not valid Python."""
    try:
        with AST_LOCK, path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            compile(content := file.read(_MAX_SOURCE_BYTES), path, "exec")
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    text = content.decode("utf-8-sig", "replace").replace("\r", "")
    return _LONG_STRING.sub("", text).strip()


@functools.lru_cache(maxsize=256)
def _imports(text: str) -> frozenset[str]:
    """The top-level modules that a file's import lines name."""
    modules = (module for line in _IMPORT.findall(text) for module in line.split(","))
    return frozenset(re.split(r"[. ]", module.strip())[0] for module in modules)


def _defines_agent(text: str, folder: Path) -> bool:
    """Whether a file has an agent's method or name, or inherits or builds an agent."""
    if _AGENT_METHOD.search(text) or _AGENT_NAME.search(text):
        return True
    if _PUBLIC_FUNCTION.findall(text) in (["rules"], ["seed"]):
        return True
    libraries = {"mutant_env", "mutant_agents", *(path.stem for path in _contents(folder))}
    return bool(_SUBCLASS.search(text) and _imports(text) & libraries)


def _is_complete_agent(text: str) -> bool:
    """Whether a file that others import can also play by itself, as a base class cannot."""
    is_abstract = "abstractmethod" in text or "NotImplementedError" in text
    return bool(_AGENT_NAME.search(text) or (_AGENT_METHOD.search(text) and not is_abstract))


def _contents(folder: Path) -> list[Path]:
    """What a person put in the folder; nothing if it cannot be read."""
    try:
        return sorted(path for path in folder.iterdir() if not _SYSTEM_FILE.fullmatch(path.name))
    except OSError:
        return []


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises without permission)


def _is_checkpoint(path: Path) -> bool:
    return any(_is_file(path / inner / INDEX) for inner in ("", "checkpoint"))


def is_run(path: Path) -> bool:
    """Return whether a path is a run's folder."""
    return _is_file(path / "run.json")


def _suffix(path: Path) -> str:
    return "" if os.path.isdir(path) else path.suffix.lower()  # noqa: PTH112


def _entry_name(path: Path) -> str:
    """The name of an entry. macOS writes an accent apart from its letter, so they are joined."""
    return _display_name(unicodedata.normalize("NFC", path.stem if _suffix(path) else path.name))


def _display_name(name: str) -> str:
    """A file's name as one line of text that any file and terminal can take."""
    return printable(name).replace("\n", "\\n").encode(errors="backslashreplace").decode()
