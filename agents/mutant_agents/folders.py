"""Which things in a folder are agents. Python files are read for that, and never run."""

import ast
import os
import re
import unicodedata
import warnings
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from mutant_agents import baselines
from mutant_agents.checkpoint import INDEX
from mutant_agents.own_code import PARSING, USUAL_NAMES
from mutant_env import InputError
from mutant_env.errors import printable
from mutant_env.protocol import GameRules

# The file that makes a folder within the folder an entry.
OWN_FOLDER_FILE = "agent.py"
# It may be a student's mistake, or the teacher's own tool, so it is not run to find out.
SCRIPT = "is a script that defines no agent"
_METHODS = {"choose", "choose_in", "act"}
# Bases that make a class no agent.
_PLAIN_BASES = r".*(Enum|Flag|Error|Exception|NamedTuple|TypedDict|TestCase)|object"
_MOST_SOURCE_BYTES = 2**24
# How many folders may wrap an agent.
_DEEPEST = 4
# What Python, macOS, Windows and Jupyter leave in a folder by themselves.
_SYSTEM_FILE = re.compile(r"__pycache__|__MACOSX|\.DS_Store|\._.*|Thumbs\.db|\.ipynb_checkpoints")


class Listing(NamedTuple):
    """What a folder of entries holds."""

    # Each with its name, in the order of their names.
    entries: list[tuple[str, Path]]
    # By file name, why it is no entry.
    skipped: dict[str, str]


def named_folder(spec: Any, rules: GameRules) -> Path | None:
    """The folder that `spec` names, unless it is a checkpoint, a run or the name of a baseline."""
    if not isinstance(spec, str | os.PathLike) or not str(spec):
        return None
    if isinstance(spec, str) and baselines.versioned(spec, rules.game):
        return None
    folder = Path(os.path.expanduser(spec))  # noqa: PTH111
    is_folder = os.path.isdir(folder)  # noqa: PTH112 (Path.is_dir raises for too long a name)
    return folder if is_folder and not _is_checkpoint(folder) and not _is_run(folder) else None


def agent_file(folder: Path) -> Path | None:
    """The folder's own agent.py, which makes it one agent."""
    found = (path for path in _contents(folder) if path.name.lower() == OWN_FOLDER_FILE)
    return next(filter(_is_file, found), None)


def find_agent(folder: Path, depth: int = _DEEPEST) -> Path | None:
    """Find the one agent in a folder: a checkpoint, or else an agent.py.

    A folder with no Python file may instead wrap one SB3 .zip or one such folder, as unpacking
    an archive leaves it. With none, or with several, this returns None.
    """
    if _is_checkpoint(folder):
        return folder
    if file := agent_file(folder):
        return file
    paths = [path for path in _contents(folder) if not path.name.startswith((".", "_"))]
    if not depth or _is_run(folder) or any(_ending(path) == ".py" for path in paths):
        return None
    found = [path for path in paths if _ending(path) == ".zip"]
    found += filter(None, (find_agent(path, depth - 1) for path in filter(os.path.isdir, paths)))
    return found[0] if len(found) == 1 else None


def why_no_agent(folder: Path) -> str:
    """Say why `find_agent` found nothing, in words that follow the folder's name."""
    if not os.access(folder, os.R_OK | os.X_OK):
        return "cannot be read"
    if not (names := [path.name for path in _contents(folder)]):
        return "is an empty folder"
    held = ", ".join(names[:5]) + (" and more" if len(names) > 5 else "")
    return f"has no {OWN_FOLDER_FILE}, and is not just one checkpoint or SB3 .zip: it holds {held}"


def list_folder(folder: Path) -> Listing:
    """Sort everything in a folder into entries, and things that are skipped for a reason."""
    if not os.access(folder, os.R_OK | os.X_OK):
        raise InputError(f"cannot read {folder}: permission denied")
    paths = sorted(_contents(folder), key=lambda path: (_name(path).casefold(), path.name))
    python_files = (path for path in paths if _ending(path) == ".py" and _is_file(path))
    sources = {path: _Source.read(path) for path in python_files}
    listing = Listing([], {})
    for path in paths:
        if reason := _why_skipped(path, sources):
            listing.skipped[_shown(path.name)] = _shown(reason)
        elif agent := path if _is_file(path) else find_agent(path):
            listing.entries.append((_name(path), agent))
        else:
            listing.skipped[_shown(path.name)] = _shown(why_no_agent(path))
    return listing


@dataclass(frozen=True)
class _Source:
    """What a file's text shows."""

    imports: frozenset[str] = frozenset()
    # The parts of the paths that it may name.
    files: frozenset[str] = frozenset()
    has_agent: bool = False
    # Also true of an empty or broken file, whose author should be told.
    may_mean_agent: bool = True
    is_script: bool = False

    @classmethod
    def read(cls, path: Path) -> "_Source":
        try:
            with PARSING, path.open("rb") as file, warnings.catch_warnings(action="ignore"):
                tree = ast.parse(file.read(_MOST_SOURCE_BYTES))
        except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
            return cls()
        nodes = list(ast.walk(tree))
        imports = {a.name for node in nodes if isinstance(node, ast.Import) for a in node.names}
        imports |= {node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)}
        texts = (n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str))
        has_agent = any(map(_is_agent, tree.body))
        return cls(
            frozenset(name.partition(".")[0] for name in imports),
            frozenset(part for text in texts for part in PurePath(text).parts),
            has_agent,
            has_agent or not tree.body or any(map(_may_mean_agent, nodes)) or _is_factory(tree),
            any(map(_does_something, tree.body)),
        )


def _why_skipped(path: Path, sources: dict[Path, _Source]) -> str | None:
    is_folder = os.path.isdir(path)  # noqa: PTH112
    if path.name.startswith("."):
        return "starts with a dot"
    if path.name.startswith("_"):
        return "starts with an underscore"
    if not is_folder and not _is_file(path):
        return "is a broken link, or no ordinary file"
    others = {other: source for other, source in sorted(sources.items()) if other != path}
    importer = next((o.name for o, its in others.items() if path.stem in its.imports), None)
    if source := sources.get(path):
        if importer and not source.has_agent:
            return f"is a helper of {importer}"
        if source.may_mean_agent:
            return None
        return SCRIPT if source.is_script else "defines no agent"
    if is_folder and importer and any(path.glob("*.py")):
        return f"is a helper of {importer}"
    if is_folder and agent_file(path):
        return None
    users = (o for o, its in others.items() if path.name in its.files or o.stem == path.stem)
    if user := next(users, None):
        return f"belongs to {user.name}"
    if is_folder or _ending(path) == ".zip":
        return None
    return "does not end in .py or .zip"


def _is_agent(statement: ast.stmt) -> bool:
    """A usual name, or a class that chooses and leaves nothing for a subclass to fill in."""
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return any(isinstance(each, ast.Name) and each.id in USUAL_NAMES for each in targets)
    if isinstance(statement, ast.FunctionDef):
        return statement.name in USUAL_NAMES
    if not isinstance(statement, ast.ClassDef):
        return False
    methods = {each.name for each in statement.body if isinstance(each, ast.FunctionDef)}
    words = {getattr(n, "id", None) or getattr(n, "attr", None) for n in ast.walk(statement)}
    chooses = bool(methods & _METHODS) and (bool(statement.bases) or "act" in methods)
    return chooses and not words & {"abstractmethod", "NotImplementedError"}


def _may_mean_agent(node: ast.AST) -> bool:
    if isinstance(node, ast.ClassDef):
        return not all(re.fullmatch(_PLAIN_BASES, ast.unparse(base)) for base in node.bases)
    if isinstance(node, ast.alias):
        return (node.asname or node.name) in USUAL_NAMES
    return isinstance(node, ast.FunctionDef) and node.name in _METHODS


def _does_something(statement: ast.stmt) -> bool:
    calls = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
    return calls or isinstance(statement, ast.While | ast.Raise)


def _is_factory(tree: ast.Module) -> bool:
    """A file's only function is its agent, if it asks for nothing but the rules and a seed."""
    functions = [n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name[0] != "_"]
    return len(functions) == 1 and [a.arg for a in functions[0].args.args[:1]] in (
        ["rules"],
        ["seed"],
    )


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


def _is_run(path: Path) -> bool:
    return _is_file(path / "run.json")


def _ending(path: Path) -> str:
    return "" if os.path.isdir(path) else path.suffix.lower()  # noqa: PTH112


def _name(path: Path) -> str:
    """The name of an entry. macOS writes an accent apart from its letter, so they are joined."""
    return _shown(unicodedata.normalize("NFC", path.stem if _ending(path) else path.name))


def _shown(name: str) -> str:
    """A file's name as one line of text that any file and terminal can take."""
    return printable(name).replace("\n", "\\n").encode(errors="backslashreplace").decode()
