"""The `train` function behind `mutant train`, and its result."""

import contextlib
import re
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, Self

from mutant_agents.checkpoint import open_checkpoint
from mutant_agents.loading.pickles import PICKLED_AGENT
from mutant_env import InputError
from mutant_env.errors import advice, option
from mutant_env.games import parse_rules
from mutant_env.protocol import GameRules
from mutant_experiments.config.configs import Config
from mutant_experiments.config.loading import ConfigSource, load_config
from mutant_experiments.config.tables import table_switches
from mutant_experiments.config.training import is_learner_file
from mutant_experiments.reports import Curves, Report, Section
from mutant_experiments.reports.formatting import rate_table, rules_text
from mutant_experiments.runs.folders import DamagedRunError, open_run, read_run_record
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.runs.workers import Workers
from mutant_experiments.stats.intervals import Estimate, Rate
from mutant_experiments.training.callbacks import Callback
from mutant_experiments.training.trainer_choice import make_trainer
from mutant_experiments.training.training_log import TABLE_SEPARATOR, TrainingLog
from mutant_experiments.training.user_learner.record import RECORD, read_learner_record

# What the reports of a training and of an experiment both say.
EXPLOITABILITY_METHOD = (
    "Exploitability is the mean reward of an exact best response, over the whole game tree. "
    "Lower is better, and an equilibrium has 0."
)
SAMPLED_POLICY = (
    "The agent gives no probabilities, so its actions were sampled. That tends to raise the figure."
)


@dataclass(frozen=True)
class Trained(Result):
    """The result of `train`.

    Attributes:
        folder: The run's folder.
        rules: The rules of the config.
        seed: The run's seed.
        steps: The decisions that the learner trained on.
        seconds: The time spent on training, without evaluations.
        curve: The learning curve, with one row for each evaluation and baseline. Its keys are
            `steps`, `seconds`, `opponent`, `win_rate`, `low`, `high`, `games` and `cpu_seconds`.
        device: The torch device that it last trained on, or None if the run does not record it.
        finished: False if a callback stopped it early, in which case it can be resumed.
        planned_steps: The training key `steps`. A finished run has fewer steps only if
            `max_minutes` ended it.
        learner_file: The name of the user's file that trained it, or None for one of our learners.
        pickled: Whether the agent is saved as a pickle, since no checkpoint can hold it.
        exploitability: The exact exploitability, with one row for each evaluation. Its keys are
            `steps`, `seconds`, `exploitability`, `samples` and `cpu_seconds`. It is empty unless
            the rules are as small as a solved game's.
        cpu_seconds: The CPU time of the training's process, without evaluations. It is None for a
            run that began before version 0.3.
    """

    folder: Path
    rules: GameRules
    seed: int
    steps: int
    seconds: float
    curve: Rows
    device: str | None = None
    finished: bool = True
    planned_steps: int = 0
    _: KW_ONLY
    learner_file: str | None = None
    pickled: bool = False
    exploitability: Rows = field(default_factory=list)
    cpu_seconds: float | None = None

    @classmethod
    def from_folder(cls, folder: Path) -> Self:
        """Read a training's result from its folder, without loading its agent."""
        if stored := read_learner_record(folder):
            # The record can lead to a pickle. Whoever resumes a run of one of our own learners has
            # asked for no code to be run, whatever files came with the folder.
            learner = Config.parse(read_run_record(folder)["config"]).training.learner
            if not is_learner_file(learner):
                raise DamagedRunError(f"{folder / RECORD} does not belong in a run of {learner}")
            return cls(
                folder,
                stored.config.game_rules(),
                **stored.log.model_dump(),
                finished=stored.finished,
                planned_steps=stored.config.training.steps,
                learner_file=Path(stored.config.training.learner).name,
                pickled=stored.pickled,
            )
        checkpoint = open_checkpoint(folder)
        log = TrainingLog.from_checkpoint(checkpoint)
        finished = checkpoint.training.get("finished") is not False
        planned = 0
        match checkpoint.training:
            case {"config": {"training": {"steps": int(steps)}}}:
                planned = steps
        return cls(
            folder, checkpoint.rules, **log.model_dump(), finished=finished, planned_steps=planned
        )

    @property
    def checkpoint(self) -> Path:
        """The path that names the trained agent: the checkpoint's folder, or else its pickle."""
        return self.folder / (PICKLED_AGENT if self.pickled else "checkpoint")

    def rates(self) -> dict[str, dict[int, Rate]]:
        """Return the win rates by baseline, and then by step."""
        rates: dict[str, dict[int, Rate]] = {}
        for row in self.curve:
            rate = Rate(row["win_rate"], row["low"], row["high"], row["games"])
            rates.setdefault(row["opponent"], {})[row["steps"]] = rate
        return rates

    def tables(self) -> dict[str, Rows]:
        """Return the run's tables.

        Returns:
            Lists of rows, by name: `curve` has every evaluation, and `summary` only the last. Under
            small rules, both have the column `exploitability`.
        """
        curve = self.curve or self.exploitability
        if by_step := {row["steps"]: row["exploitability"] for row in self.exploitability}:
            curve = [row | {"exploitability": by_step.get(row["steps"])} for row in curve]
        last = [row for row in curve if row["steps"] == curve[-1]["steps"]]
        return {"summary": last, "curve": curve}

    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data.

        Returns:
            The contents of `results.json`: the attributes, and the checkpoint's path.
        """
        paths = {"folder": str(self.folder), "checkpoint": str(self.checkpoint)}
        return vars(self) | {"rules": self.rules.to_dict()} | paths

    def report(self) -> Report:
        """Build the report, with the last win rates and a plot of the curve for each table."""
        rates = self.rates()
        lines: dict[str, dict[str, Any]] = {}
        for name, by_step in rates.items():
            table = "".join(re.findall(rf"{TABLE_SEPARATOR}([0-9][0-9pv]+)$", name))
            lines.setdefault(table, {})[name] = [
                (step, rate.estimate) for step, rate in by_step.items()
            ]
        last = {
            name: by_step[self.steps] for name, by_step in rates.items() if self.steps in by_step
        }
        section = Section(
            "Training",
            rate_table("Against", last) if last else None,
            [self._curves(table, table_lines) for table, table_lines in lines.items()],
            self._findings(),
            "The agent plays each opponent in turn, on training deals. If there are more than two "
            "sides, copies of that opponent take all the others. "
            "Bands are 95% intervals, and the dashed line is a fair share.",
        )
        rules = "Many tables" if any(lines) else rules_text(self.rules)
        learner = f", learner {self.learner_file}" if self.learner_file else ""
        sections = [section, self._exploitability_section()] if self.exploitability else [section]
        return Report("A training run", f"{rules}, seed {self.seed}{learner}", sections)

    def _exploitability_section(self) -> Section:
        points = [(row["steps"], row["exploitability"]) for row in self.exploitability]
        steps, last = points[-1]
        findings = [f"After {steps:,} steps, the exploitability is {last:z.4f}."]
        if any(row["samples"] for row in self.exploitability):
            findings.append(SAMPLED_POLICY)
        line = [(step, Estimate(value, value, value)) for step, value in points]
        plot = Curves("exploitability", "Exploitability", None, {"learner": line}, percent=False)
        return Section("Exploitability", None, [plot], findings, EXPLOITABILITY_METHOD)

    def _findings(self) -> list[str]:
        speed = self.steps / max(self.seconds, 0.01)
        device = f" on {self.device}" if self.device else ""
        findings = [
            f"{self.steps:,} steps took {self.seconds:.0f} s ({speed:,.0f} a second){device}."
        ]
        if self.pickled:
            findings.append(
                f"Its agent is {self.checkpoint}. That is a pickle, so loading it runs its code."
            )
        if not self.finished and self.learner_file:
            findings.append("It was stopped early. Resuming it trains from the start.")
        elif not self.finished:
            findings.append("It was stopped early, and can be resumed.")
        elif self.steps < self.planned_steps:
            findings.append(
                f"The time limit ended it before its {self.planned_steps:,} steps. "
                "To train them all, set max_minutes to null."
            )
        return findings

    def _curves(self, table: str, lines: dict[str, Any]) -> Curves:
        if not table:
            return Curves("curve", "Win rate", 1 / self.rules.side_count, lines)
        sides = parse_rules(self.rules.game, table_switches(table, self.rules.game)).side_count
        return Curves(f"curve-{table}", f"Win rate at {table}", 1 / sides, lines)


def train(
    config: ConfigSource,
    *,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
    callback: Callback | None = None,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
) -> Trained:
    """Train an agent, and write its checkpoint, curves and report to a run folder.

    Args:
        config: A YAML file, the name of a packaged config, a dict or a `Config`.
        out: The run's folder. By default it is a new one under `runs/`.
        resume: Whether to continue the run in `out` from its checkpoint. With a learner of your
            own, an unfinished run starts again.
        progress: Whether to show a progress bar.
        callback: A function that gets a `Progress` after each update. If it returns False, the run
            is saved and stops.
        workers: The number of Ray workers that play the games. Without Ray it can only be 1, and
            the training key `threads` sets the number of cores.
        backend: "ray" to have Ray's workers play the games, while the network learns in this
            process. Only the learner `self-play` supports that.
        address: The address of a Ray cluster, which implies `backend="ray"`.

    Returns:
        The run's folder, checkpoint and learning curve.

    Raises:
        InputError: If the config, an agent that it names or an argument is invalid, if a learner
            of your own fails, or if `out` holds a run that cannot be resumed with these arguments.
        MissingExtraError: If the `train` extra is not installed.

    Example:
        >>> config = {"training": {"steps": 1_000_000, "opponents": "builder"}}
        >>> trained = train(config, out="runs/mine")  # doctest: +SKIP
        >>> trained.checkpoint.as_posix()  # doctest: +SKIP
        'runs/mine/checkpoint'
    """
    if callback is not None and not callable(callback):
        raise InputError(f"callback must be a function of one Progress, not {callback!r:.80}")
    trainer = make_trainer("train", load_config(config))
    worker_pool = Workers.from_options(workers, backend, address)
    on_ray = worker_pool.backend == "ray"
    if (worker_pool.count or 1) > 1 and not on_ray:
        raise InputError(
            f"{option('workers', None)} above 1 is for Ray; to use more cores of this machine, "
            "set the training key threads"
        )
    if on_ray and not trainer.supports_rollout_workers:
        runner = advice(command="mutant experiment", python="experiment()")
        raise InputError(
            "only the learner self-play plays its games on Ray; "
            f"{runner} runs whole trainings there"
        )
    with (
        open_run(out, "train", trainer.config, trainer.command, resume) as folder,
        worker_pool.connected() if on_ray else contextlib.nullcontext(),
    ):
        trainer.run(folder, progress, callback, worker_pool if on_ray else None)
        return Trained.from_folder(folder).save()
