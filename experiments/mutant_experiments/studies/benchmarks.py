"""`mutant benchmark CONFIG`: a training, and then a tournament."""

from dataclasses import dataclass, replace
from pathlib import Path

from mutant_experiments.config.loading import ConfigSource, load_config, packaged_configs
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import load_entrants, unique_name
from mutant_experiments.evaluation.playing import play_contests
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.evaluation.standings import Standings
from mutant_experiments.reports import Report
from mutant_experiments.runs.folders import open_run
from mutant_experiments.runs.results import Rows
from mutant_experiments.runs.workers import Workers
from mutant_experiments.training.command import Trained
from mutant_experiments.training.trainer import Trainer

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
    config: ConfigSource | None = None,
    *,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Benchmarked:
    """Train an agent here, and then play it in a tournament with the config's agents."""
    config = load_config(packaged_configs()["benchmark"] if config is None else config)
    # All input is checked before the minutes of training, not after them.
    rules, trainer = config.game_rules(), Trainer.from_config("benchmark", config)
    crew = Workers.from_options(workers, backend, address)
    others = load_entrants(config.tournament.agents, rules)
    schedule = Schedule.for_games(
        rules.sides, 1 + len(others), config.tournament.games, config.seed
    )
    with open_run(out, "benchmark", config, trainer.command, resume) as folder:
        trainer.run(folder, progress)
        trained, name = (
            Trained.from_folder(folder),
            unique_name(TRAINED, [each.name for each in others]),
        )
        contest = Contest(
            rules, schedule, load_entrants({name: trained.checkpoint}, rules) + others
        )
        outcomes = play_contests({folder: contest}, crew, progress)[folder]
        return Benchmarked.from_outcomes(folder, contest, outcomes, trained=trained).save()
