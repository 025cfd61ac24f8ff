"""The trainer that calls a user's `train` function, and turns its faults into clear errors."""

import copy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

from mutant_env import InputError
from mutant_env.atomic_files import write_file
from mutant_env.errors import option
from mutant_env.user_code import describe_error, user_traceback
from mutant_experiments.config.commands import config_command
from mutant_experiments.config.configs import Config
from mutant_experiments.config.training import takes_key
from mutant_experiments.runs.folders import resumable
from mutant_experiments.runs.global_rngs import GlobalRngStates
from mutant_experiments.runs.progress import progress_bar
from mutant_experiments.runs.workers import Workers
from mutant_experiments.training.callbacks import Callback
from mutant_experiments.training.trainer import prepare_training
from mutant_experiments.training.training_agents import TrainingAgents
from mutant_experiments.training.training_log import TrainingLog
from mutant_experiments.training.user_learner.learner_file import LearnerFile
from mutant_experiments.training.user_learner.record import (
    LEARNER_COPY,
    LearnerRecord,
    discard_training,
    read_learner_record,
    save_training,
)
from mutant_experiments.training.user_learner.reporter import Reporter, StopLearner


@dataclass(frozen=True)
class UserTrainer:
    """Runs one training by a user's learner. Like `Trainer`, it can be sent to any machine.

    Attributes:
        config: The training's config.
        command: The command line that repeats it.
        training_agents: The agents that the config names.
        learner: The user's function. Each trainer runs the file anew, so that one seed's global
            variables do not reach another.
        keywords: The settings, as that function's keyword arguments.
        supports_rollout_workers: False, since the function plays its own games.
    """

    config: Config
    command: str
    training_agents: TrainingAgents
    learner: LearnerFile
    keywords: dict[str, Any]
    supports_rollout_workers: ClassVar[bool] = False

    @classmethod
    def from_config(
        cls,
        subcommand: str,
        config: Config,
        known: TrainingAgents | None = None,
        workers: Workers | None = None,
    ) -> Self:
        """Run the learner's file and check its settings, with the arguments of `Trainer`'s."""
        _refuse_unused_keys(config)
        training_agents = prepare_training(config, known, workers)
        # The file may draw random numbers as it runs, such as the weights of a global network.
        with GlobalRngStates(config.seed % 2**32).swapped_in():
            learner = LearnerFile.load(config.training.learner)
        keywords = learner.keywords(config.training.settings)
        return cls(config, config_command(subcommand, config), training_agents, learner, keywords)

    def prepare_folder(self, folder: Path) -> bool:
        """Clear the folder of an unfinished training, and return whether it must be trained.

        Raises:
            InputError: If its training is finished, but the learner's code has changed since.
        """
        record = read_learner_record(folder)
        if not (record and record.finished):
            discard_training(folder)
            return True
        if record.digest != self.learner.digest:
            raise InputError(
                f"{self.learner.path} or a module that it imports has changed since it trained "
                f"{folder}; the file as it was is in {LEARNER_COPY} there. Undo the change, choose "
                f"another {option('out', 'DIR')}, or delete the folders that it trained"
            )
        return False

    def run(
        self,
        folder: Path,
        progress: bool,
        callback: Callback | None = None,
        rollout_workers: Workers | None = None,
    ) -> None:
        """Train in `folder` from the start, unless it is finished. See `Trainer.run`."""
        from mutant_experiments.training import curves, devices  # They need the train extra.

        if not self.prepare_folder(folder):
            return
        config, settings = self.config, self.config.training
        write_file(folder / LEARNER_COPY, self.learner.source)
        with (
            resumable(),
            devices.torch_threads(settings.threads),
            curves.curve_writer(folder / "tensorboard", 0) as write_metrics,
            progress_bar("Training", settings.steps, "steps", progress) as advance,
            GlobalRngStates(config.seed % 2**32).swapped_in(),
        ):
            baselines = {name: self.training_agents[name].make(0) for name in settings.baselines}
            reporter = Reporter(
                config,
                str(self.learner.path),
                baselines,
                write_metrics,
                advance,
                partial(self._save, folder),
                callback,
                TrainingLog.at_start(config.seed),
            )
            self._call_learner(reporter)

    def _call_learner(self, reporter: Reporter) -> None:
        config = self.config
        try:
            agent = self.learner.train(
                config.game_rules(),
                config.seed,
                config.training.steps,
                reporter.report,
                **copy.deepcopy(self.keywords),
            )
        except StopLearner as stop:
            if stop.error:
                raise stop.error from stop.error.__cause__
        except (Exception, SystemExit) as error:
            raise InputError(
                f"{self.learner.path} raised with seed {config.seed}, after reporting "
                f"{reporter.log.steps:,} steps: {describe_error(error)}\n"
                f"{user_traceback(error)}".rstrip()
            ) from error
        else:
            reporter.finish(agent)

    def _save(self, folder: Path, agent: Any, log: TrainingLog, finished: bool) -> None:
        log = log.model_copy(update=log.rounded_times())
        digest = self.learner.digest
        record = LearnerRecord(config=self.config, digest=digest, finished=finished, log=log)
        save_training(folder, record, agent, self.command)


def _refuse_unused_keys(config: Config) -> None:
    """Refuse the keys of our own learners, which the user's function would never see."""
    settings, defaults = config.training, Config(game=config.game).training
    for key, value in settings:
        if value != getattr(defaults, key) and not takes_key(settings.learner, key):
            raise InputError(
                f"{key} is a key of our own learners, and {settings.learner} would not get it; "
                f"drop it, or pass it as settings.{key}"
            )
