"""The files that a user's learner leaves in its run's folder.

An agent of a shipped architecture is saved as a plain checkpoint, and any other as a pickle. The
record is JSON and stands apart from both, so reading a run never loads its agent.
"""

import contextlib
import shutil
from pathlib import Path
from typing import Any, Literal

from mutant_agents.checkpoint import ARCHITECTURES, save_checkpoint
from mutant_agents.loading.pickles import PICKLED_AGENT, save_pickled_agent
from mutant_env import InputError
from mutant_env.atomic_files import write_json
from mutant_env.parsing.input_files import read_json
from mutant_env.parsing.model import Model
from mutant_experiments.config.configs import Config
from mutant_experiments.runs.folders import DamagedRunError, package_versions
from mutant_experiments.training.training_log import TrainingLog

RECORD = "training.json"
# The copy of the learner's file. Nothing runs it.
LEARNER_COPY = "learner-source.txt"
# What a training writes besides the folders `checkpoint` and `tensorboard`.
OUTPUT_FILES = (RECORD, LEARNER_COPY, PICKLED_AGENT)


class LearnerRecord(Model):
    """The content of training.json.

    Attributes:
        format_version: The version of this layout.
        config: The training's config.
        digest: The hash of the learner's code.
        finished: Whether the training ran to its end.
        pickled: Whether the agent is in agent.pkl, and not in a checkpoint.
        log: The steps, the time and the learning curve.
    """

    format_version: Literal[1] = 1
    config: Config
    digest: str
    finished: bool = False
    pickled: bool = False
    log: TrainingLog


def read_learner_record(folder: Path) -> LearnerRecord | None:
    """Read a run's record, or return None if no user's learner has saved one there."""
    if not (folder / RECORD).exists():
        return None
    try:
        return LearnerRecord.parse(read_json(folder / RECORD))
    except InputError as error:
        raise DamagedRunError(f"{folder / RECORD} is damaged: {error}") from None


def save_training(folder: Path, record: LearnerRecord, agent: Any, command: str) -> None:
    """Save an agent and then its record, in place of those that the folder holds.

    Args:
        folder: The run's folder.
        record: The training as it stands. Its `pickled` is filled in here.
        agent: What the learner reported or returned.
        command: The command line that repeats the training, which a checkpoint records.
    """
    rules, config = record.config.game_rules(), record.config.resolved()
    # A subclass may play differently from the same weights, so only the class itself will do.
    pickled = type(agent) not in ARCHITECTURES.values()
    if pickled:
        save_pickled_agent(folder / PICKLED_AGENT, agent, rules)
        _remove_folder(folder / "checkpoint")
    else:
        origin = {
            "command": command,
            "finished": record.finished,
            "versions": package_versions(),
            "config": config,
            **record.log.model_dump(),
        }
        tensors = {"weights": agent.weights}
        save_checkpoint(folder / "checkpoint", rules, origin, tensors, type(agent))
        (folder / PICKLED_AGENT).unlink(missing_ok=True)
    write_json(folder / RECORD, record.model_dump() | {"config": config, "pickled": pickled})


def discard_training(folder: Path) -> None:
    """Remove the agent, the record and the curves of an unfinished training."""
    for name in (*OUTPUT_FILES, "report.html"):
        (folder / name).unlink(missing_ok=True)
    for name in ("checkpoint", "tensorboard"):
        _remove_folder(folder / name)


def _remove_folder(folder: Path) -> None:
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(folder)
