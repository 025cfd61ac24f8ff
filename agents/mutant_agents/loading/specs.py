"""Resolving a name, a path or an object to an agent. docs/agents.md lists the forms."""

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

from mutant_agents import baselines, cache
from mutant_agents.checkpoint import open_checkpoint
from mutant_agents.loading import folders, pickles, user_code
from mutant_agents.loading.factories import agent_factory, sb3_policy
from mutant_env import Agent, InputError
from mutant_env.deals import check_seed
from mutant_env.file_digests import code_digest
from mutant_env.protocol import GameRules, check_rules
from mutant_env.switches import differing_switches
from mutant_env.user_code import AST_LOCK, run_file

_PYTHON_FILE = re.compile(r"(.+\.py)(?::(\w+))?", re.IGNORECASE)
# No Python name begins with a digit, so "serch:500" is a mistyped baseline and not a module.
_MODULE_AND_NAME = re.compile(r"(\w+(?:\.\w+)*):((?!\d)\w+)")


class OtherRulesWarning(UserWarning):
    """A checkpoint is loaded for rules other than those that it was trained under.

    It still plays, but perhaps badly. `warnings.simplefilter("ignore", OtherRulesWarning)` silences
    this.
    """


@dataclass(frozen=True)
class AgentSpec:
    """An agent whose files have been read, so that a worker on any machine can make it.

    Attributes:
        name: The name under which it is reported.
        source: What to load to get it again, such as "heuristic-v1". An object has "<its name>".
        make: A function from a seed to a fresh agent.
        digest: A hash of its code or weights. A baseline has its version instead.
        user_object: The user's class, function or object, if it came from one.
        file: The Python file in which that was found.
        state: Once it has entered a run, a hash of its data files and of what it holds in memory.
    """

    name: str
    source: str
    make: Callable[[int], Agent]
    digest: str = ""
    user_object: Any = field(default=None, repr=False, compare=False)
    file: Path | None = None
    state: str = ""


def load(spec: Any, rules: GameRules, seed: int = 0) -> Agent:
    """Load an agent that plays under the given rules.

    A Python file, a module or a .pkl file runs code, so load only those that you trust.

    Args:
        spec: A baseline's name, such as "heuristic" or "search:500"; the path of a checkpoint, a
            training run, an SB3 .zip, a Python file, a folder with an agent.py or a training's
            agent.pkl; "module:factory"; "practised", for the kept agent that has practised these
            rules; or an agent, `Player`, class, function or SB3 model of your own.
        rules: The rules of the games that it will play.
        seed: The seed that the agent is made with.

    Returns:
        An agent with the method `act(observations, masks, seeds)`.

    Raises:
        InputError: `spec` leads to no agent, its code fails, or it cannot play under these rules.
        MissingExtraError: An SB3 model is named, and the `train` extra is not installed.

    Example:
        >>> from mutant_env import Batch, Rules
        >>> agent = load("heuristic", Rules())
        >>> batch = Batch(Rules(), 4)
        >>> agent.act(batch.observations, batch.masks).shape
        (4,)
    """
    baselines.refuse_ambiguous(spec)
    return resolve_agent(spec, rules).make(check_seed(seed))


def resolve_agent(spec: Any, rules: GameRules) -> AgentSpec:
    """Read the files of anything that `load` takes, and return a spec that can make the agent."""
    check_rules(rules)
    if isinstance(spec, AgentSpec):
        return spec
    if not isinstance(spec, str | os.PathLike):
        return _from_object(spec, rules)
    text = str(spec)
    if isinstance(spec, str) and (full_name := baselines.versioned_name(spec, rules.game)):
        return AgentSpec(text, full_name, baselines.baseline_factory(full_name, rules))
    if file := _PYTHON_FILE.fullmatch(text):
        return _from_module(text, run_file(_path(file[1])), file[1], file[2], rules)
    if module_match := _MODULE_AND_NAME.fullmatch(text):
        return _from_module(
            text, user_code.import_module(module_match[1]), module_match[1], module_match[2], rules
        )
    path = _find_saved_agent(text, rules)
    if path.is_file() and path.suffix.lower() == pickles.SUFFIX:
        return _from_pickle(text, path, rules)
    if path.is_file() and path.suffix.lower() == ".py":
        return _from_module(text, run_file(path), str(path), None, rules)
    if path.is_file() and path.suffix.lower() == ".zip":
        return _from_sb3_file(text, path, rules)
    return _from_checkpoint(text, path, rules)


def check_exists(spec: Any, rules: GameRules) -> None:
    """Raise `InputError` for a name or a folder that leads to no agent. This runs no code."""
    if not isinstance(spec, str | os.PathLike):
        return
    if not baselines.versioned_name(str(spec), rules.game) and not _is_code_reference(str(spec)):
        _find_saved_agent(str(spec), rules)


def is_code(source: str, rules: GameRules) -> bool:
    """Return whether `source` names an object, Python or a pickle, which loading would run."""
    if baselines.versioned_name(source, rules.game):
        return False
    if _is_code_reference(source) or Path(source).suffix.lower() in (".py", pickles.SUFFIX):
        return True
    folder = folders.named_folder(source, rules)
    agent = folders.find_agent(folder) if folder else None
    return agent is not None and agent.suffix.lower() == ".py"


def _is_code_reference(source: str) -> bool:
    """Return whether `source` has the form "file.py", "file.py:name", "module:name" or "<name>"."""
    names_python = _PYTHON_FILE.fullmatch(source) or _MODULE_AND_NAME.fullmatch(source)
    return bool(names_python) or source.startswith("<")


def _find_saved_agent(text: str, rules: GameRules) -> Path:
    """Find the SB3 file, the checkpoint or the agent.py that a path leads to."""
    if cache.names_practised(text):
        return cache.practised_checkpoint(rules).folder
    path = _path(text)
    if text:
        pickles.refuse_unnamed_pickle(path)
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
    neighbours = [neighbour.name for neighbour in path.parent.glob("*")]
    close_matches = difflib.get_close_matches(path.name, neighbours, n=1, cutoff=0.75)
    similar = f"'{path.parent / close_matches[0]}'" if close_matches else ""
    if re.search(r"[/\\.]", text):
        hint = f", but there is {similar}" if similar else ""
        raise InputError(f"there is no agent at {text}: no such file or folder{hint}")
    hint = f". If you meant a saved agent, there is {similar}" if similar else ""
    raise InputError(f"{baselines.unknown_agent(text, rules.game)}{hint}")


def _path(text: str) -> Path:
    path = Path(os.path.expanduser(text))  # noqa: PTH111
    try:
        path.exists()
    except OSError as error:  # Such as a name that is too long.
        raise InputError(f"cannot read {text:.200}: {error.strerror}") from None
    return path


def _from_object(entered: Any, rules: GameRules) -> AgentSpec:
    definition = entered if hasattr(entered, "__qualname__") else type(entered)
    name = definition.__name__
    content = b""
    if (policy := sb3_policy(entered)) is not None:
        content = b"".join(
            tensor.cpu().numpy().tobytes() for tensor in policy.state_dict().values()
        )
    else:
        with AST_LOCK, contextlib.suppress(OSError, TypeError):
            content = inspect.getsource(definition).encode()
    make, user_object = agent_factory(entered, name, rules), entered if policy is None else None
    return AgentSpec(name, f"<{name}>", make, _digest(content), user_object)


def _from_module(
    text: str, module: ModuleType, title: str, name: str | None, rules: GameRules
) -> AgentSpec:
    entered = user_code.find_agent_in_module(module, title, name)
    make, user_object = agent_factory(entered, text, rules), sb3_policy(entered) or entered
    if not (file := getattr(module, "__file__", None)):
        return AgentSpec(text, text, make, user_object=user_object)
    return AgentSpec(text, text, make, code_digest(Path(file)), user_object, Path(file).absolute())


def _from_sb3_file(text: str, path: Path, rules: GameRules) -> AgentSpec:
    from mutant_agents.loading.sb3_policies import read_policy

    return AgentSpec(
        text, text, agent_factory(read_policy(path, rules), text, rules), _digest(path.read_bytes())
    )


def _from_pickle(text: str, path: Path, rules: GameRules) -> AgentSpec:
    pickled = pickles.read_pickled_agent(path)
    make = pickled.agent_factory(rules)
    _warn_of_other_rules(path, pickled.rules, rules)
    return AgentSpec(text, text, make, _digest(pickled.content))


def _from_checkpoint(text: str, path: Path, rules: GameRules) -> AgentSpec:
    checkpoint = open_checkpoint(path)
    make = checkpoint.agent_factory(rules)
    if not checkpoint.training.get("many_tables"):
        _warn_of_other_rules(path, checkpoint.rules, rules)
    return AgentSpec(
        text, text, make, Path(checkpoint.files["weights"]).stem.removeprefix("weights-")
    )


def _warn_of_other_rules(path: Path, trained_for: GameRules, rules: GameRules) -> None:
    if changed_rules := differing_switches(trained_for, rules):
        message = f"{path} was trained with {changed_rules}, and may play badly under these rules"
        warnings.warn(message, OtherRulesWarning, stacklevel=5)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16] if content else ""
