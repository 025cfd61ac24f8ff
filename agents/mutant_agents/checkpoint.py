"""Checkpoints: a folder with `checkpoint.json` and the safetensors files that it names.

Tensor files are named after their content and written first. The JSON then replaces the old one
in a single step, so a crash at any moment leaves a whole checkpoint. Nothing is ever unpickled.
"""

import contextlib
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import Field

from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.expert.history_agent import HistoryExpertAgent
from mutant_agents.networks.agent import NetworkAgent, Weights, space_sizes
from mutant_agents.networks.gru import GruAgent
from mutant_agents.networks.mlp import MlpAgent
from mutant_agents.wasteland.network_agent import SharedAgent
from mutant_env import InputError
from mutant_env.atomic_files import write_file, write_json
from mutant_env.errors import SpaceMismatchError, advice
from mutant_env.games import game_argument, parse_rules
from mutant_env.outside.rules import OutsideRules
from mutant_env.parsing.input_files import read_json
from mutant_env.parsing.model import Integer, Model
from mutant_env.protocol import GameRules

FORMAT_VERSION = 1
INDEX = "checkpoint.json"
MAX_TENSOR_BYTES = 2**30
ARCHITECTURES: dict[str, type[NetworkAgent]] = {
    architecture.name: architecture
    for architecture in (MlpAgent, GruAgent, ExpertAgent, HistoryExpertAgent, SharedAgent)
}


class _Index(Model):
    format_version: Integer
    game: str
    environment: str
    observation_version: Integer
    observation_size: Integer
    action_count: Integer
    architecture: str = MlpAgent.name
    rules: dict[str, Any]
    # "weights", "training" in a run that can be resumed, and "peers" after practice.
    files: dict[str, Annotated[str, Field(pattern=r"^[a-z]+-[0-9a-f]{16}\.safetensors$")]]
    training: dict[str, Any]


@dataclass(frozen=True)
class Checkpoint:
    """A checkpoint whose index has been read. Its tensors are read on demand.

    Attributes:
        folder: The folder that holds its files.
        rules: The rules that it was trained under.
        training: How it was made, including the config, seed, command and steps.
        files: The tensor files' names by role: "weights", and "training" if it can be resumed.
        architecture: The class of agent that plays its weights.
    """

    folder: Path
    rules: GameRules
    training: dict[str, Any]
    files: dict[str, str]
    architecture: type[NetworkAgent]

    def tensors(self, role: str) -> Weights:
        """Read the tensor file with this role. A missing or damaged one raises `InputError`."""
        if role not in self.files:
            raise InputError(f"the checkpoint in {self.folder} has no {role} file")
        path = self.folder / self.files[role]
        try:
            if (size := path.stat().st_size) > MAX_TENSOR_BYTES:
                raise InputError(f"{path} is larger than the limit of 1 GiB")
            with path.open("rb") as file:
                content = file.read(size)
            if _file_name(role, content) != path.name:
                raise InputError(f"{path} is damaged: its content does not match its name")
            return safetensors.numpy.load(content)
        except InputError:
            raise
        except (OSError, safetensors.SafetensorError, TypeError, KeyError, ValueError) as error:
            raise InputError(f"cannot read {path}: {error}") from None

    def agent_factory(self, rules: GameRules) -> Callable[[int], NetworkAgent]:
        """Return a function from a seed to an agent that plays these weights under `rules`.

        Raises:
            InputError: If the network does not fit those rules, or the weights are damaged.
        """
        if not self.architecture.fits(self.rules, rules):
            flag = ""
            if self.rules.game != rules.game:
                game = game_argument(self.rules.game)
                flag = advice(command=f" (--game {game})", python="")
            raise SpaceMismatchError(
                f"the checkpoint in {self.folder} is for {describe_spaces(self.rules)}, "
                f"but these rules are for {describe_spaces(rules)}; "
                f"play it under its own rules{flag}"
            )
        make = partial(self.architecture, rules, self.tensors("weights"))
        try:
            make(0)
        except InputError as error:
            raise InputError(f"the checkpoint in {self.folder} is damaged: {error}") from None
        return make


def save_checkpoint(
    folder: Path,
    rules: GameRules,
    training: dict[str, Any],
    tensors: dict[str, Weights],
    architecture: type[NetworkAgent],
) -> None:
    """Write a checkpoint atomically, and delete the tensor files of the one that it replaces.

    Args:
        folder: The checkpoint's folder.
        rules: The rules that it was trained under.
        training: A record of how it was made, which must be valid JSON.
        tensors: Named arrays by role: "weights", and optionally "training".
        architecture: The class of agent that plays its weights.
    """
    files = {}
    for role, arrays in tensors.items():
        # safetensors copies an array's memory as it lies, which scrambles a transposed view.
        contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
        content = safetensors.numpy.save(contiguous)
        files[role] = _file_name(role, content)
        write_file(folder / files[role], content)
    observation_size, action_count = space_sizes(rules)
    index = _Index(
        format_version=FORMAT_VERSION,
        game=rules.game,
        environment=rules.environment,
        observation_version=rules.observation_version,
        observation_size=observation_size,
        action_count=action_count,
        architecture=architecture.name,
        rules=rules.to_dict(),
        files=files,
        training=training,
    )
    write_json(folder / INDEX, index.model_dump())
    for path in folder.glob(f"*-{'[0-9a-f]' * 16}.safetensors"):
        if path.name not in files.values():
            # Windows keeps a file that another program has open. The next save tries again.
            with contextlib.suppress(PermissionError):
                path.unlink()


def open_checkpoint(path: str | Path) -> Checkpoint:
    """Read and validate a checkpoint's index.

    Args:
        path: A checkpoint's folder, a file in it, or the folder of the run that made it.

    Raises:
        InputError: If there is no checkpoint there, or this release cannot use it.
    """
    index_path = _find_index(Path(path))
    data = read_json(index_path)
    try:
        version = data.get("format_version") if isinstance(data, dict) else None
        if version != FORMAT_VERSION:
            raise InputError(
                f"its format_version is {version}, and this mutant-env reads {FORMAT_VERSION}; "
                "if it comes from a newer release, upgrade"
            )
        index = _Index.parse(data)
        if not (architecture := ARCHITECTURES.get(index.architecture)):
            raise InputError(f"its architecture {index.architecture!r:.40} is unknown; upgrade")
        rules = parse_rules(index.game, index.rules)
        # An outside game's id changes with its file, of which `parse_rules` has warned.
        environment = index.game if isinstance(rules, OutsideRules) else rules.environment
        for name, current in (
            ("environment", environment),
            ("observation_version", rules.observation_version),
            *zip(("observation_size", "action_count"), space_sizes(rules), strict=True),
        ):
            if getattr(index, name) != current:
                raise InputError(
                    f"its {name} is {getattr(index, name)}, but its rules give {current}"
                )
    except InputError as error:
        raise InputError(f"cannot use {index_path}: {error}") from None
    return Checkpoint(index_path.parent, rules, index.training, index.files, architecture)


def copy_checkpoint(checkpoint: Checkpoint, folder: Path, all_tensors: bool = False) -> Checkpoint:
    """Copy a checkpoint's weights and record into a folder atomically, and return the copy."""
    roles = checkpoint.files if all_tensors else ["weights"]
    tensors = {role: checkpoint.tensors(role) for role in roles}
    save_checkpoint(folder, checkpoint.rules, checkpoint.training, tensors, checkpoint.architecture)
    return open_checkpoint(folder)


def _find_index(path: Path) -> Path:
    if path.is_file() and path.suffix == ".json":
        return path
    folder = path.parent if path.is_file() and path.suffix == ".safetensors" else path
    for index in (folder / INDEX, folder / "checkpoint" / INDEX):
        if index.is_file():
            return index
    raise InputError(f"{path} is not a checkpoint: expected a folder that holds {INDEX}")


def _file_name(role: str, content: bytes) -> str:
    return f"{role}-{hashlib.sha256(content).hexdigest()[:16]}.safetensors"


def describe_spaces(rules: GameRules) -> str:
    """Describe the game, the table and the sizes of the spaces, for an error message."""
    size, actions = space_sizes(rules)
    return f"{rules.game} with {rules.players} players ({size} inputs, {actions} actions)"
