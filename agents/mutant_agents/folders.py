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
from mutant_env.protocol import GameRules

# The file that makes a folder within the folder an entry.
OWN_FOLDER_FILE = "agent.py"
# It may be a student's mistake, or the teacher's own tool, so it is not run to find out.
SCRIPT = "is a script that defines no agent"
_METHODS = {"choose", "choose_in", "act"}
# Bases that make a class no agent.
_PLAIN_BASES = r".*(Enum|Flag|Error|Exception|NamedTuple|TypedDict|TestCase)|object"
_MOST_SOURCE_BYTES = 2**24


class Listing(NamedTuple):
    # Each with its name, in the order of their names.
    entries: list[tuple[str, Path]]
    # By file name, why something that might be taken for an entry is none.
    skipped: dict[str, str]


def is_folder_of_agents(spec: Any, rules: GameRules) -> bool:
    """Whether it names a folder that is neither a checkpoint nor a run."""
    if not isinstance(spec, str | os.PathLike) or not str(spec):
        return False
    if isinstance(spec, str) and baselines.versioned(spec, rules.game):
        return False
    folder = Path(os.path.expanduser(spec))  # noqa: PTH111
    is_folder = os.path.isdir(folder)  # noqa: PTH112 (Path.is_dir raises for too long a name)
    return is_folder and not _is_checkpoint(folder) and not (folder / "run.json").exists()


def list_folder(folder: str | os.PathLike[str]) -> Listing:
    folder = Path(folder).expanduser()
    try:
        paths = [path for path in folder.iterdir() if not path.name.startswith((".", "__"))]
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    sources = {path: _Source.read(path) for path in paths if _ending(path) == ".py"}
    listing = Listing([], {})
    for path in sorted(paths, key=lambda path: (_name(path).casefold(), path.name)):
        if reason := _why_skipped(path, sources):
            listing.skipped[path.name] = reason
        elif _ending(path) in (".py", ".zip") or _is_checkpoint(path):
            listing.entries.append((_name(path), path))
        elif os.path.isfile(path / OWN_FOLDER_FILE):  # noqa: PTH113
            listing.entries.append((_name(path), path / OWN_FOLDER_FILE))
    if not listing.entries:
        skipped = "".join(f"; {name} {why}" for name, why in list(listing.skipped.items())[:5])
        raise InputError(
            f"there is no agent in {folder}: it is no checkpoint, and holds no agent's Python "
            f"file, SB3 .zip or checkpoint{skipped}"
        )
    return listing


@dataclass(frozen=True)
class _Source:
    """What a file's text shows."""

    imports: frozenset[str] = frozenset()
    # The last parts of the paths that it may name.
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
            frozenset(PurePath(text).name for text in texts),
            has_agent,
            has_agent or not tree.body or any(map(_may_mean_agent, nodes)) or _is_factory(tree),
            any(map(_does_something, tree.body)),
        )


def _why_skipped(path: Path, sources: dict[Path, _Source]) -> str | None:
    others = {other: source for other, source in sorted(sources.items()) if other != path}
    importer = next((o.name for o, its in others.items() if path.stem in its.imports), None)
    if source := sources.get(path):
        if path.name.startswith("_"):
            return "starts with an underscore"
        if importer and not source.has_agent:
            return f"is a helper of {importer}"
        if source.may_mean_agent:
            return None
        return SCRIPT if source.is_script else "defines no agent"
    if _ending(path) == ".zip" or _is_checkpoint(path):
        users = (o for o, its in others.items() if path.name in its.files or o.stem == path.stem)
        return next((f"belongs to {user.name}" for user in users), None)
    if _ending(path) == ".ipynb" or ".py." in path.name.lower():
        return "does not end in .py"
    if path.is_dir() and any(path.glob("*.py")):
        if importer:
            return f"is a helper of {importer}"
        return None if (path / OWN_FOLDER_FILE).exists() else f"has no {OWN_FOLDER_FILE}"
    return None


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


def _is_checkpoint(path: Path) -> bool:
    return any(os.path.isfile(path / inner / INDEX) for inner in ("", "checkpoint"))  # noqa: PTH113


def _ending(path: Path) -> str:
    return "" if path.is_dir() else path.suffix.lower()


def _name(path: Path) -> str:
    """macOS writes an accent apart from its letter."""
    return unicodedata.normalize("NFC", path.stem if _ending(path) else path.name)
