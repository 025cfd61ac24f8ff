"""Saving an agent that no checkpoint can hold, as a pickle with its code inside.

Unpickling runs code. So a pickle is read only when its own path is given as an agent, just as a
Python file is. Naming the folder that holds it never reads it.
"""

import os
import pickle
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle

from mutant_agents.checkpoint import describe_spaces
from mutant_agents.loading.factories import agent_factory
from mutant_agents.loading.folders import is_run
from mutant_agents.networks.agent import NetworkAgent
from mutant_env import Agent, InputError
from mutant_env.atomic_files import write_file
from mutant_env.errors import SpaceMismatchError
from mutant_env.games import parse_rules
from mutant_env.protocol import GameRules
from mutant_env.user_code import describe_error, user_modules

FORMAT_VERSION = 1
SUFFIX = ".pkl"
# The file's name in a training's folder.
PICKLED_AGENT = f"agent{SUFFIX}"
# The pickle holds bytecode, which another version of Python may crash on.
_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


@dataclass(frozen=True)
class PickledAgent:
    """An agent's pickle, which has been read from its file.

    Attributes:
        path: The file.
        rules: The rules that the agent was trained under.
        content: The pickle of the agent itself.
    """

    path: Path
    rules: GameRules
    content: bytes

    def agent_factory(self, rules: GameRules) -> Callable[[int], Agent]:
        """Return a function from a seed to a fresh agent, if the spaces of `rules` fit."""
        if not NetworkAgent.fits(self.rules, rules):
            raise SpaceMismatchError(
                f"{self.path} is for {describe_spaces(self.rules)}, but these rules are for "
                f"{describe_spaces(rules)}; play it under its own rules"
            )
        return partial(self._make, rules)

    def _make(self, rules: GameRules, seed: int) -> Agent:
        return agent_factory(_unpickle(self.content, self.path), str(self.path), rules)(seed)


def save_pickled_agent(path: Path, agent: Any, rules: GameRules) -> None:
    """Write an agent with the user's code that it needs, or raise `InputError` if that fails."""
    try:
        content = dumps_with_user_code(agent)
    except Exception as error:
        raise InputError(
            f"the agent cannot be saved ({describe_error(error)}); "
            "keep open files, locks and the like out of it"
        ) from error
    # The agent is a pickle within the pickle, so that the versions can be checked before it runs.
    record = {
        "format_version": FORMAT_VERSION,
        "python": _PYTHON,
        "game": rules.game,
        "rules": rules.to_dict(),
        "agent": content,
    }
    write_file(path, pickle.dumps(record))


def read_pickled_agent(path: Path) -> PickledAgent:
    """Read a file that `save_pickled_agent` wrote. This can run code.

    Raises:
        InputError: If it is damaged, is some other pickle, or is for another version of Python.
    """
    match _unpickle(path.read_bytes(), path):
        case {"format_version": version} if version != FORMAT_VERSION:
            raise InputError(f"{path} has the format_version {version!r:.20}; upgrade mutant-env")
        case {"python": python} if python != _PYTHON:
            raise InputError(f"{path} needs Python {python!s:.20}, and this is {_PYTHON}")
        case {"game": str(game), "rules": dict(switches), "agent": bytes(content)}:
            return PickledAgent(path, parse_rules(game, switches), content)
    raise InputError(
        f"{path} is not an agent that a training saved; "
        "to use another pickle, load it in a Python file that defines make_agent(rules, seed)"
    )


def refuse_unnamed_pickle(folder: Path) -> None:
    """Raise `InputError`, with the path to name, if this is a run whose agent is a pickle."""
    if is_run(folder) and os.path.isfile(path := folder / PICKLED_AGENT):  # noqa: PTH113
        raise InputError(
            f"the agent of {folder} is a pickle, and loading that runs its code; "
            f"if you trust it, name the file itself: {path}"
        )


def dumps_with_user_code(value: Any) -> bytes:
    """Pickle a value with the user's modules inside, for a machine that lacks their files."""
    registered = cloudpickle.list_registry_pickle_by_value()
    modules = [module for module in user_modules() if module.__name__ not in registered]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(value))
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _unpickle(content: bytes, path: Path) -> Any:
    try:
        return pickle.loads(content)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {path}: {describe_error(error)}") from error
