"""`mutant experiment`: a training for each seed and each setting of a grid."""

import dataclasses
from pathlib import Path
from typing import Self

from mutant_agents.loading.specs import AgentSpec
from mutant_env import InputError
from mutant_env.protocol import GameRules
from mutant_experiments.config.commands import config_command
from mutant_experiments.config.configs import Config
from mutant_experiments.config.grids import Setting, grid_settings
from mutant_experiments.config.loading import ConfigSource, load_config
from mutant_experiments.evaluation.challenges import play_challenges
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import load_entrants, unique_name
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.runs.folders import open_run
from mutant_experiments.runs.workers import Workers
from mutant_experiments.studies.experiment_results import ExperimentResult, Replicate
from mutant_experiments.training.parallel import train_all
from mutant_experiments.training.trainer import Trainer
from mutant_experiments.training.training_agents import TrainingAgents


def experiment(
    config: ConfigSource,
    *,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> ExperimentResult:
    """Train every run of the config's `experiment`, score each on fresh deals, and compare."""
    config = load_config(config).changed(experiment={})
    crew, settings = Workers.from_options(workers, backend, address), grid_settings(config)
    runs = _prepare(config, settings, crew)
    command = config_command("experiment", config)
    with open_run(out, "experiment", config, command, resume) as folder:
        placed = {folder / run.place: run for run in runs}
        trained = train_all({at: run.trainer for at, run in placed.items()}, crew, progress)
        contests = {at: run.exam.contest(trained[at].checkpoint) for at, run in placed.items()}
        played = play_challenges(contests, crew, progress)
        replicates: dict[str, list[Replicate]] = {}
        for at, run in placed.items():
            replicates.setdefault(run.setting, []).append(Replicate(trained[at], played[at]))
        rules, variants = config.game_rules(), {each.name: each.variant for each in settings}
        return ExperimentResult(folder, rules, config.seed, replicates, variants).save()


@dataclasses.dataclass(frozen=True)
class _Exam:
    """The opponents and deals on which every run under one set of rules is scored."""

    rules: GameRules
    schedule: Schedule
    opponents: list[AgentSpec]

    @classmethod
    def of(cls, config: Config, rules: GameRules) -> Self:
        opponents = load_entrants(config.tournament.agents, rules)
        schedule = Schedule.for_games(
            rules.sides, 1 + len(opponents), config.tournament.games, config.seed, challenge=True
        )
        return cls(rules, schedule, opponents)

    def contest(self, checkpoint: Path) -> Contest:
        (learner,) = load_entrants([checkpoint], self.rules)
        name = unique_name("learner", [each.name for each in self.opponents])
        line_up = [dataclasses.replace(learner, name=name), *self.opponents]
        return Contest(self.rules, self.schedule, line_up)


@dataclasses.dataclass(frozen=True)
class _Run:
    setting: str
    # Within the experiment's folder.
    place: Path
    trainer: Trainer
    exam: _Exam


def _prepare(config: Config, settings: list[Setting], crew: Workers) -> list[_Run]:
    """Make every agent, so that a fault in any setting shows before the first one trains."""
    runs = []
    # An agent is made for one set of rules, so only settings with the same can share it.
    exams: dict[GameRules, _Exam] = {}
    casts: dict[GameRules, TrainingAgents] = {}
    for number, setting in enumerate(settings, start=1):
        rules = setting.variant.rules
        try:
            exams[rules] = exams.get(rules) or _Exam.of(config, rules)
            for each in setting.configs:
                trainer = Trainer.from_config("train", each, casts.get(rules), crew)
                casts[rules], place = (
                    trainer.training_agents,
                    Path(f"setting-{number}", f"seed-{each.seed}"),
                )
                runs.append(_Run(setting.name, place, trainer, exams[rules]))
        except InputError as error:
            if setting.variant.point:
                error.add_note(f"That is in the setting {setting.name}.")
            raise
    return runs
