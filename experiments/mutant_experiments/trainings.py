"""`mutant train` and `mutant benchmark`. Torch is imported only when they run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mutant_experiments.commands import config_command
from mutant_experiments.config import ConfigSource, load_config
from mutant_experiments.entrants import enter
from mutant_experiments.parts import Parts
from mutant_experiments.runs import open_run
from mutant_experiments.schedule import Schedule
from mutant_experiments.standings import Standings
from mutant_experiments.tables import write_table
from mutant_experiments.tournaments import play_into
from mutant_experiments.workers import worker_count

# What a benchmark calls the agent that it trained.
TRAINED = "trained-ppo"


@dataclass(frozen=True)
class Trained:
    folder: Path
    steps: int
    seconds: float
    # One row for each evaluation and baseline.
    curve: list[dict[str, Any]]

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint"

    @classmethod
    def of(cls, folder: Path, record: dict[str, Any]) -> "Trained":
        if record["curve"]:
            write_table(folder / "curve.csv", record["curve"])
        return cls(folder, record["steps"], record["seconds"], record["curve"])

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"folder": str(self.folder), "checkpoint": str(self.checkpoint)}


def train(
    config: ConfigSource,
    *,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Trained:
    """Train a PPO agent. `config` is a file, a packaged config's name, a dict or a `Config`."""
    from mutant_experiments.training.trainer import Trainer

    config = load_config(config)
    command = config_command("train", config)
    trainer = Trainer(config, command)
    with open_run(out, "train", config.resolved(), command, resume) as folder:
        return Trained.of(folder, trainer.run(folder, progress))


def benchmark(
    config: ConfigSource = "benchmark",
    *,
    workers: int | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Standings:
    """Train an agent, and then play it in a tournament with the config's agents."""
    from mutant_experiments.training.trainer import Trainer

    config = load_config(config)
    rules, contest, command = (
        config.game_rules(),
        config.tournament,
        config_command("benchmark", config),
    )
    # All input is checked before the minutes of training, not after them.
    trainer, others, workers = (
        Trainer(config, command),
        enter(contest.agents, rules),
        worker_count(workers),
    )
    schedule = Schedule.of_games(rules.sides, 1 + len(others), contest.games, config.seed)
    with open_run(out, "benchmark", config.resolved(), command, resume) as folder:
        trained = Trained.of(folder, trainer.run(folder, progress))
        entrants = enter({TRAINED: trained.checkpoint}, rules) + others
        return play_into(folder, Parts(rules, schedule, entrants), workers, progress)
