"""Agents from whatever names them. docs/agents.md lists the forms."""

import contextlib
import difflib
import hashlib
import inspect
import os
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from mutant_agents import baselines
from mutant_agents.checkpoint import open_checkpoint
from mutant_agents.loading import folders, user_code
from mutant_agents.loading.factories import maker_of, sb3_policy
from mutant_agents.loading.file_digests import code_digest
from mutant_env import Agent, InputError
from mutant_env.deals import check_seed
from mutant_env.protocol import GameRules, check_rules
from mutant_env.switches import differing_switches

_FILE = re.compile(r"(.+\.py)(?::(\w+))?", re.IGNORECASE)
_MODULE = re.compile(r"(\w+(?:\.\w+)*):(\w+)")


class OtherRulesWarning(UserWarning):
    """A checkpoint plays under rules that it was not trained for."""


@dataclass(frozen=True)
class AgentSpec:
    """An agent whose files have been read, so that a worker on any machine can make it."""

    name: str
    # What to load to get it again, such as "heuristic-v1". An object has "<its name>".
    source: str
    # From a seed to a fresh agent.
    make: Callable[[int], Agent]
    # Of its code or weights. A baseline has its version instead.
    digest: str = ""
    # The user's own class, function or object, and the Python file in which it was found.
    own: Any = field(default=None, repr=False, compare=False)
    file: Path | None = None
    # Once it has entered a run, a digest of its data files and of what it holds in memory.
    state: str = ""


def load(spec: Any, rules: GameRules, seed: int = 0) -> Agent:
    """An agent for `rules`: a name, a path, "module:factory", or an object of your own."""
    baselines.refuse_ambiguous(spec)
    return resolve_agent(spec, rules).make(check_seed(seed))


def resolve_agent(spec: Any, rules: GameRules) -> AgentSpec:
    check_rules(rules)
    if isinstance(spec, AgentSpec):
        return spec
    if not isinstance(spec, str | os.PathLike):
        return _from_object(spec, rules)
    text = str(spec)
    if isinstance(spec, str) and (full_name := baselines.versioned_name(spec, rules.game)):
        return AgentSpec(text, full_name, baselines.baseline_factory(full_name, rules))
    if file := _FILE.fullmatch(text):
        return _from_module(text, user_code.run_file(_path(file[1])), file[1], file[2], rules)
    if named := _MODULE.fullmatch(text):
        return _from_module(text, user_code.import_module(named[1]), named[1], named[2], rules)
    path = _saved_agent(text, rules)
    if path.is_file() and path.suffix.lower() == ".py":
        return _from_module(text, user_code.run_file(path), str(path), None, rules)
    if path.is_file() and path.suffix.lower() == ".zip":
        return _from_sb3_file(text, path, rules)
    return _from_checkpoint(text, path, rules)


def check_exists(spec: Any, rules: GameRules) -> None:
    """Raise `InputError` for a name or a folder that leads to no agent. This runs no code."""
    if not isinstance(spec, str | os.PathLike):
        return
    if not baselines.versioned_name(str(spec), rules.game) and not is_code(str(spec), rules):
        _saved_agent(str(spec), rules)


def is_code(source: str, rules: GameRules) -> bool:
    """Whether this names a user's Python, which loading would run, or an object."""
    if baselines.versioned_name(source, rules.game):
        return False
    if _FILE.fullmatch(source) or _MODULE.fullmatch(source) or source.startswith("<"):
        return True
    folder = folders.named_folder(source, rules)
    agent = folders.find_agent(folder) if folder else None
    return agent is not None and agent.suffix.lower() == ".py"


def _saved_agent(text: str, rules: GameRules) -> Path:
    """Find the SB3 file, the checkpoint or the agent.py that a path leads to."""
    path = _path(text)
    if text and (folder := folders.named_folder(path, rules)):
        if agent := folders.find_agent(folder):
            return agent
        raise InputError(f"{text} is not one agent, since it {folders.why_no_agent(folder)}")
    # Like SB3 itself, take "model" for model.zip.
    for archive in (path, _path(f"{text}.zip")):
        if archive.suffix.lower() == ".zip" and archive.is_file() and not path.is_dir():
            return archive
    if text and path.exists():
        return path
    neighbours = [each.name for each in path.parent.glob("*")]
    near = difflib.get_close_matches(path.name, neighbours, n=1, cutoff=0.75)
    missing = "no such file or folder"
    if near:
        missing += f", but there is '{path.parent / near[0]}'"
    if re.search(r"[/\\.]", text):
        raise InputError(f"there is no agent at {text}: {missing}")
    raise InputError(f"{baselines.unknown_agent(text, rules.game)}. There is {missing}")


def _path(text: str) -> Path:
    path = Path(os.path.expanduser(text))  # noqa: PTH111
    try:
        path.exists()
    except OSError as error:  # Such as a name that is too long.
        raise InputError(f"cannot read {text:.200}: {error.strerror}") from None
    return path


def _from_object(thing: Any, rules: GameRules) -> AgentSpec:
    definition = thing if hasattr(thing, "__qualname__") else type(thing)
    name, content = definition.__name__, b""
    if (policy := sb3_policy(thing)) is not None:
        content = b"".join(w.cpu().numpy().tobytes() for w in policy.state_dict().values())
    else:
        with user_code.PARSING, contextlib.suppress(OSError, TypeError):
            content = inspect.getsource(definition).encode()
    make, own = maker_of(thing, name, rules), thing if policy is None else None
    return AgentSpec(name, f"<{name}>", make, _digest(content), own)


def _from_module(
    text: str, module: ModuleType, title: str, name: str | None, rules: GameRules
) -> AgentSpec:
    thing = user_code.find_in(module, title, name)
    make, own = maker_of(thing, text, rules), sb3_policy(thing) or thing
    if not (file := getattr(module, "__file__", None)):
        return AgentSpec(text, text, make, own=own)
    return AgentSpec(text, text, make, code_digest(Path(file)), own, Path(file).absolute())


def _from_sb3_file(text: str, path: Path, rules: GameRules) -> AgentSpec:
    from mutant_agents.loading.sb3_policies import read_policy

    return AgentSpec(
        text, text, maker_of(read_policy(path, rules), text, rules), _digest(path.read_bytes())
    )


def _from_checkpoint(text: str, path: Path, rules: GameRules) -> AgentSpec:
    checkpoint = open_checkpoint(path)
    make = checkpoint.agent_factory(rules)
    if not checkpoint.training.get("many_tables") and (
        other := differing_switches(checkpoint.rules, rules)
    ):
        message = f"{path} was trained with {other}, and may play badly under these rules"
        warnings.warn(message, OtherRulesWarning, stacklevel=4)
    return AgentSpec(
        text, text, make, Path(checkpoint.files["weights"]).stem.removeprefix("weights-")
    )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16] if content else ""
