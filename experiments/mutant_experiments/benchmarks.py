"""`mutant benchmark CONFIG`: a training, and then a tournament."""

from dataclasses import dataclass, replace
from pathlib import Path

from mutant_experiments.config import ConfigSource, load_config
from mutant_experiments.entrants import enter, unused_name
from mutant_experiments.parts import Parts, play_all
from mutant_experiments.reports import Report
from mutant_experiments.results import Rows
from mutant_experiments.runs import open_run
from mutant_experiments.schedule import Schedule
from mutant_experiments.standings import Standings
from mutant_experiments.trainings import Job, Trained
from mutant_experiments.workers import Workers

# What a benchmark calls the agent that it trained.
TRAINED = "trained-ppo"


@dataclass(frozen=True)
class Benchmarked(Standings):
    trained: Trained

    def tables(self) -> dict[str, Rows]:
        return super().tables() | {"curve": self.trained.curve}

    def report(self) -> Report:
        report = super().report()
        training = [replace(section, table=None) for section in self.trained.report().sections]
        return Report("Benchmark", report.subtitle, [*report.sections, *training])


def benchmark(
    config: ConfigSource = "benchmark",
    *,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Benchmarked:
    """Train an agent here, and then play it in a tournament with the config's agents."""
    config = load_config(config)
    # All input is checked before the minutes of training, not after them.
    rules, job = config.game_rules(), Job.of("benchmark", config)
    trainer, pool = job.trainer(), Workers.of(workers, backend, address)
    others = enter(config.tournament.agents, rules)
    schedule = Schedule.of_games(rules.sides, 1 + len(others), config.tournament.games, config.seed)
    with open_run(out, "benchmark", config.resolved(), job.command, resume) as folder:
        trainer.run(folder, progress)
        trained, name = Trained.of(folder), unused_name(TRAINED, [each.name for each in others])
        parts = Parts(rules, schedule, enter({name: trained.checkpoint}, rules) + others)
        outcomes = play_all({folder: parts}, pool, progress)[folder]
        return Benchmarked.of(folder, parts, outcomes, trained=trained).save()
