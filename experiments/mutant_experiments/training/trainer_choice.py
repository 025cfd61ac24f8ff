"""Chooses a config's trainer: the loop of our own learners, or a user's `train` function."""

from mutant_experiments.config.configs import Config
from mutant_experiments.config.training import is_learner_file
from mutant_experiments.runs.workers import Workers
from mutant_experiments.training.trainer import Trainer
from mutant_experiments.training.training_agents import TrainingAgents
from mutant_experiments.training.user_learner.trainer import UserTrainer

AnyTrainer = Trainer | UserTrainer


def make_trainer(
    subcommand: str,
    config: Config,
    known: TrainingAgents | None = None,
    workers: Workers | None = None,
) -> AnyTrainer:
    """Return the trainer for the config's learner. `Trainer.from_config` has the arguments."""
    if is_learner_file(config.training.learner):
        return UserTrainer.from_config(subcommand, config, known, workers)
    return Trainer.from_config(subcommand, config, known, workers)
