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
from mutant_experiments.training.trainer_choice import AnyTrainer, make_trainer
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
    """Train every setting of a config's grid with every seed, and compare the settings.

    Each trained agent plays the config's tournament agents on fresh deals. Settings are compared by
    the interquartile mean over seeds and by the probability of improvement, after Agarwal,
    Schwarzer, Castro, Courville and Bellemare (2021), "Deep Reinforcement Learning at the Edge of
    the Statistical Precipice".

    Args:
        config: Anything that `load_config` takes. Its `experiment` section gives the seeds and the
            grid; without one, five seeds are trained.
        workers: How many processes to use; by default one a core.
        backend: "local" or "ray".
        address: The Ray cluster to join.
        out: The run's folder; by default a new one under runs/.
        resume: Whether to go on with the interrupted run in `out`.
        progress: Whether to show progress on standard error.

    Returns:
        The result, whose `tables()` are `summary`, `improvement`, `curve`, `runs` and
        `head_to_head`, and under small rules also `exploitability`.

    Raises:
        InputError: If the config, one of its settings or an argument is invalid, or an agent or a
            learner of your own fails.
        MissingExtraError: If the learner's extra is not installed.

    Example:
        >>> config = {"experiment": {"seeds": 3, "grid": {"entropy": [0.0, 0.01]}}}
        >>> experiment(config).tables()["summary"]  # doctest: +SKIP
    """
    config = load_config(config).changed(experiment={})
    worker_pool = Workers.from_options(workers, backend, address)
    settings = grid_settings(config)
    runs = _prepare_runs(config, settings, worker_pool)
    command = config_command("experiment", config)
    with open_run(out, "experiment", config, command, resume) as folder:
        runs_by_folder = {folder / run.subfolder: run for run in runs}
        trained = train_all(
            {path: run.trainer for path, run in runs_by_folder.items()}, worker_pool, progress
        )
        contests = {
            path: run.evaluation.contest(trained[path].checkpoint)
            for path, run in runs_by_folder.items()
        }
        challenges = play_challenges(contests, worker_pool, progress)
        replicates: dict[str, list[Replicate]] = {}
        for path, run in runs_by_folder.items():
            replicates.setdefault(run.setting, []).append(
                Replicate(trained[path], challenges[path])
            )
        rules = config.game_rules()
        variants = {setting.name: setting.variant for setting in settings}
        return ExperimentResult(folder, rules, config.seed, replicates, variants).save()


@dataclasses.dataclass(frozen=True)
class _EvaluationSetup:
    """The opponents and deals on which every run under one set of rules is scored."""

    rules: GameRules
    schedule: Schedule
    opponents: list[AgentSpec]

    @classmethod
    def from_config(cls, config: Config, rules: GameRules) -> Self:
        """Load the config's tournament agents for these rules, and schedule the deals."""
        opponents = load_entrants(config.tournament.agents, rules)
        schedule = Schedule.for_games(
            rules.sides, 1 + len(opponents), config.tournament.games, config.seed, challenge=True
        )
        return cls(rules, schedule, opponents)

    def contest(self, checkpoint: Path) -> Contest:
        """Set up the games of one trained agent against the opponents."""
        (learner,) = load_entrants([checkpoint], self.rules)
        name = unique_name("learner", [opponent.name for opponent in self.opponents])
        entrants = [dataclasses.replace(learner, name=name), *self.opponents]
        return Contest(self.rules, self.schedule, entrants)


@dataclasses.dataclass(frozen=True)
class _Run:
    """One training of the experiment, with the evaluation that follows it."""

    setting: str
    # Within the experiment's folder.
    subfolder: Path
    trainer: AnyTrainer
    evaluation: _EvaluationSetup


def _prepare_runs(config: Config, settings: list[Setting], worker_pool: Workers) -> list[_Run]:
    """Build every run's trainer, so that an error in any setting shows before the first trains."""
    runs = []
    # An agent is loaded for one set of rules, so only settings with equal rules can share it.
    evaluations: dict[GameRules, _EvaluationSetup] = {}
    training_agents: dict[GameRules, TrainingAgents] = {}
    for number, setting in enumerate(settings, start=1):
        rules = setting.variant.rules
        try:
            evaluations[rules] = evaluations.get(rules) or _EvaluationSetup.from_config(
                config, rules
            )
            for seed_config in setting.configs:
                trainer = make_trainer(
                    "train", seed_config, training_agents.get(rules), worker_pool
                )
                training_agents[rules] = trainer.training_agents
                subfolder = Path(f"setting-{number}", f"seed-{seed_config.seed}")
                runs.append(_Run(setting.name, subfolder, trainer, evaluations[rules]))
        except InputError as error:
            if setting.variant.point:
                error.add_note(f"That is in the setting {setting.name}.")
            raise
    return runs
