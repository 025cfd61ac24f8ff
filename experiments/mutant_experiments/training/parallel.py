"""Many trainings side by side, on the workers."""

import contextlib
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from mutant_agents.checkpoint import INDEX
from mutant_env.atomic_files import write_file
from mutant_experiments.runs.folders import open_run, resumable, run_exists
from mutant_experiments.runs.progress import print_status
from mutant_experiments.runs.workers import Workers, in_worker
from mutant_experiments.training.command import Trained
from mutant_experiments.training.trainer import Trainer

# By path within a run's folder.
Files = dict[str, bytes]


def train_all(
    trainers: dict[Path, Trainer], workers: Workers, progress: bool
) -> dict[Path, Trained]:
    """Each folder becomes a run. One that has begun goes on, and a finished one stays."""
    for folder, trainer in trainers.items():
        with open_run(folder, "train", trainer.config, trainer.command, run_exists(folder)):
            pass
    unfinished = (folder for folder in trainers if not (folder / "report.html").exists())
    left = [(folder, trainers[folder]) for folder in unfinished]
    if workers.shares_disk:
        work = partial(_train_in_place, left, progress)
    else:
        work = partial(_train_elsewhere, [(_files_in(folder), trainer) for folder, trainer in left])
    devices = {task: trainer.config.training.device for task, (_, trainer) in enumerate(left)}
    with resumable(), contextlib.closing(workers.run(work, list(devices), devices)) as answers:
        for done, (task, files) in enumerate(answers, start=len(trainers) - len(left) + 1):
            folder = left[task][0]
            _write_files(folder, files)
            Trained.from_folder(folder).save()
            print_status(f"Trained {done} of {len(trainers)}: {folder}", progress)
    return {folder: Trained.from_folder(folder) for folder in trainers}


def _train_in_place(trainers: Sequence[tuple[Path, Trainer]], progress: bool, task: int) -> Files:
    folder, trainer = trainers[task]
    trainer.run(folder, progress and not in_worker())
    return {}


def _train_elsewhere(trainers: Sequence[tuple[Files, Trainer]], task: int) -> Files:
    files, trainer = trainers[task]
    with tempfile.TemporaryDirectory() as name:
        _write_files(Path(name), files)
        trainer.run(Path(name), False)
        return _files_in(Path(name))


def _files_in(folder: Path) -> Files:
    paths = [*folder.glob("checkpoint/*"), *folder.glob("tensorboard/*")]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _write_files(folder: Path, files: Files) -> None:
    # A checkpoint's index names its other files, so it goes last.
    for name in sorted(files, key=lambda name: name.endswith(INDEX)):
        write_file(folder / name, files[name])
