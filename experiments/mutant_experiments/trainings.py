"""`mutant train`, and many trainings side by side. Torch is imported only when they run."""

import contextlib
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from mutant_agents.checkpoint import INDEX, open_checkpoint
from mutant_env import InputError
from mutant_env.files import write_file
from mutant_env.protocol import GameRules
from mutant_experiments.casts import Cast, cast_of
from mutant_experiments.commands import config_command
from mutant_experiments.config import Config, ConfigSource, load_config
from mutant_experiments.history import History
from mutant_experiments.intervals import Rate
from mutant_experiments.progress import say
from mutant_experiments.reports import Curves, Report, Section
from mutant_experiments.reports.words import rate_table, rules_text
from mutant_experiments.results import Result, Rows
from mutant_experiments.runs import open_run, resumable
from mutant_experiments.workers import Workers, in_worker

if TYPE_CHECKING:
    from mutant_experiments.training.trainer import Trainer

# By path within a run's folder.
Files = dict[str, bytes]


@dataclass(frozen=True)
class Trained(Result):
    folder: Path
    rules: GameRules
    seed: int
    steps: int
    seconds: float
    # One row for each evaluation and baseline.
    curve: Rows

    @classmethod
    def of(cls, folder: Path) -> Self:
        checkpoint = open_checkpoint(folder)
        return cls(folder, checkpoint.rules, **History.of(checkpoint).model_dump())

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint"

    def rates(self) -> dict[str, dict[int, Rate]]:
        """Against each baseline, by step."""
        rates: dict[str, dict[int, Rate]] = {}
        for row in self.curve:
            rate = Rate(row["win_rate"], row["low"], row["high"], row["games"])
            rates.setdefault(row["opponent"], {})[row["steps"]] = rate
        return rates

    def tables(self) -> dict[str, Rows]:
        last = [row for row in self.curve if row["steps"] == self.steps]
        return {"summary": last, "curve": self.curve}

    def to_dict(self) -> dict[str, Any]:
        paths = {"folder": str(self.folder), "checkpoint": str(self.checkpoint)}
        return vars(self) | {"rules": self.rules.to_dict()} | paths

    def report(self) -> Report:
        rates = self.rates()
        lines = {n: [(s, rate.estimate) for s, rate in by.items()] for n, by in rates.items()}
        last = {name: by[self.steps] for name, by in rates.items() if self.steps in by}
        fair_share = 1 / self.rules.side_count
        section = Section(
            "Training",
            rate_table("Against", last) if last else None,
            [Curves("curve", "Win rate", fair_share, lines)] if lines else [],
            [
                f"{self.steps:,} steps took {self.seconds:.0f} s "
                f"({self.steps / max(self.seconds, 0.01):,.0f} a second)."
            ],
            "The learner plays alone against a table of each baseline, on training deals. "
            "Bands are 95% intervals, and the dashed line is a fair share.",
        )
        return Report("PPO", f"{rules_text(self.rules)}, seed {self.seed}", [section])


def train(
    config: ConfigSource,
    *,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Trained:
    """Train a PPO agent. `config` is a file, a packaged config's name, a dict or a `Config`."""
    job = Job.of("train", load_config(config))
    trainer = job.trainer()
    with open_run(out, "train", job.config.resolved(), job.command, resume) as folder:
        trainer.run(folder, progress)
        return Trained.of(folder).save()


@dataclass(frozen=True)
class Job:
    """One training, with all that it needs."""

    config: Config
    command: str
    cast: Cast

    @classmethod
    def of(cls, command: str, config: Config, known: Cast | None = None) -> Self:
        if config.experiment:
            raise InputError("this config has an experiment section; run it with mutant experiment")
        return cls(config, config_command(command, config), cast_of(config, known))

    def trainer(self) -> "Trainer":
        from mutant_experiments.training.trainer import Trainer

        return Trainer(self.config, self.command, self.cast)


def train_all(jobs: dict[Path, Job], workers: Workers, progress: bool) -> dict[Path, Trained]:
    """Each folder becomes a run. One that has begun goes on, and a finished one stays."""
    for folder, job in jobs.items():
        begun = (folder / "run.json").exists()
        with open_run(folder, "train", job.config.resolved(), job.command, begun):
            pass
    left = [(folder, job) for folder, job in jobs.items() if not (folder / "report.html").exists()]
    if workers.share_disk:
        work = partial(_train_in_place, left, progress)
    else:
        work = partial(_train_elsewhere, [(_files_in(folder), job) for folder, job in left])
    with resumable(), contextlib.closing(workers.run(work, range(len(left)))) as answers:
        for done, (task, files) in enumerate(answers, start=len(jobs) - len(left) + 1):
            folder = left[task][0]
            _write_files(folder, files)
            Trained.of(folder).save()
            say(f"Trained {done} of {len(jobs)}: {folder}", progress)
    return {folder: Trained.of(folder) for folder in jobs}


def _train_in_place(jobs: Sequence[tuple[Path, Job]], progress: bool, task: int) -> Files:
    folder, job = jobs[task]
    job.trainer().run(folder, progress and not in_worker())
    return {}


def _train_elsewhere(jobs: Sequence[tuple[Files, Job]], task: int) -> Files:
    files, job = jobs[task]
    with tempfile.TemporaryDirectory() as name:
        _write_files(Path(name), files)
        job.trainer().run(Path(name), False)
        return _files_in(Path(name))


def _files_in(folder: Path) -> Files:
    paths = [*folder.glob("checkpoint/*"), *folder.glob("tensorboard/*")]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _write_files(folder: Path, files: Files) -> None:
    # A checkpoint's index names its other files, so it goes last.
    for name in sorted(files, key=lambda name: name.endswith(INDEX)):
        write_file(folder / name, files[name])
