"""Runs many trainings in parallel, one on each worker."""

import contextlib
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from mutant_agents.checkpoint import INDEX
from mutant_env.atomic_files import write_file
from mutant_experiments.runs.folders import open_run, resumable, run_exists
from mutant_experiments.runs.progress import print_status
from mutant_experiments.runs.workers import Workers, in_worker
from mutant_experiments.training.command import Trained
from mutant_experiments.training.trainer_choice import AnyTrainer
from mutant_experiments.training.user_learner.record import OUTPUT_FILES, RECORD
from mutant_experiments.training.user_learner.trainer import UserTrainer

# The contents of files, by their paths within a run's folder.
Files = dict[str, bytes]


def train_all(
    trainers: Mapping[Path, AnyTrainer], workers: Workers, progress: bool
) -> dict[Path, Trained]:
    """Run each trainer in its folder, and return the results by folder.

    A run that has begun is resumed, and a finished one is left as it is.
    """
    for folder, trainer in trainers.items():
        with open_run(folder, "train", trainer.config, trainer.command, run_exists(folder)):
            if isinstance(trainer, UserTrainer):
                trainer.prepare_folder(folder)
    unfinished = (folder for folder in trainers if not (folder / "report.html").exists())
    pending = [(folder, trainers[folder]) for folder in unfinished]
    if workers.shares_disk:
        work = partial(_train_in_place, pending, progress)
    else:
        work = partial(
            _train_in_temporary_folder,
            [(_read_files(folder), trainer) for folder, trainer in pending],
        )
    devices = {task: trainer.config.training.device for task, (_, trainer) in enumerate(pending)}
    with resumable(), contextlib.closing(workers.run(work, list(devices), devices)) as results:
        for done, (task, files) in enumerate(results, start=len(trainers) - len(pending) + 1):
            folder = pending[task][0]
            _write_files(folder, files)
            Trained.from_folder(folder).save()
            print_status(f"Trained {done} of {len(trainers)}: {folder}", progress)
    return {folder: Trained.from_folder(folder) for folder in trainers}


def _train_in_place(
    trainers: Sequence[tuple[Path, AnyTrainer]], progress: bool, task: int
) -> Files:
    folder, trainer = trainers[task]
    trainer.run(folder, progress and not in_worker())
    return {}


def _train_in_temporary_folder(trainers: Sequence[tuple[Files, AnyTrainer]], task: int) -> Files:
    """Train on a worker that has a disk of its own, and return the files to send back."""
    files, trainer = trainers[task]
    with tempfile.TemporaryDirectory() as name:
        _write_files(Path(name), files)
        trainer.run(Path(name), False)
        return _read_files(Path(name))


def _read_files(folder: Path) -> Files:
    paths = [*folder.glob("checkpoint/*"), *folder.glob("tensorboard/*")]
    paths += [folder / name for name in OUTPUT_FILES if (folder / name).exists()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _write_files(folder: Path, files: Files) -> None:
    # A checkpoint's index names its other files, and a learner's record vouches for them all.
    for name in sorted(files, key=lambda name: (name == RECORD, name.endswith(INDEX))):
        write_file(folder / name, files[name])
