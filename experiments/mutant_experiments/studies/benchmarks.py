"""`mutant benchmark CONFIG`: train an agent, and then play it in a tournament."""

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
from mutant_experiments.training.trainer_choice import make_trainer

# What a benchmark calls the agent that it trained.
TRAINED_AGENT_NAME = "trained-ppo"


@dataclass(frozen=True)
class BenchmarkResult(Standings):
    """A tournament's standings, with the training of the agent that it measured."""

    trained: Trained

    def tables(self) -> dict[str, Rows]:
        """Return the tournament's tables, and the learning curve as `curve`."""
        return super().tables() | {"curve": self.trained.tables()["curve"]}

    def report(self) -> Report:
        """Build the tournament's report, followed by the learning curves."""
        report = super().report()
        training = [replace(section, table=None) for section in self.trained.report().sections]
        return replace(report, title="Benchmark", sections=[*report.sections, *training])


def benchmark(
    config: ConfigSource | None = None,
    *,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> BenchmarkResult:
    """Train an agent, and then play it in a tournament against the config's agents.

    Args:
        config: Anything that `load_config` takes; by default the packaged config "benchmark".
        workers: How many processes play the tournament; by default one a core. The training runs in
            this process.
        backend: "local" or "ray".
        address: The Ray cluster to join.
        out: The run's folder; by default a new one under runs/.
        resume: Whether to go on with the interrupted run in `out`.
        progress: Whether to show progress on standard error.

    Returns:
        The tournament's `Standings`, in which the new agent is called "trained-ppo".

    Raises:
        InputError: If the config or an argument is invalid, or an agent fails in play.
        MissingExtraError: If the learner's extra is not installed.

    Example:
        >>> standings = benchmark(out="runs/first")  # doctest: +SKIP
        >>> standings.rates["trained-ppo"].win_rate  # doctest: +SKIP
    """
    config = load_config(packaged_configs()["benchmark"] if config is None else config)
    # All input is checked before the minutes of training, not after them.
    rules = config.game_rules()
    trainer = make_trainer("benchmark", config)
    worker_pool = Workers.from_options(workers, backend, address)
    opponents = load_entrants(config.tournament.agents, rules)
    schedule = Schedule.for_games(
        rules.sides, 1 + len(opponents), config.tournament.games, config.seed
    )
    with open_run(out, "benchmark", config, trainer.command, resume) as folder:
        trainer.run(folder, progress)
        trained = Trained.from_folder(folder)
        name = unique_name(TRAINED_AGENT_NAME, [opponent.name for opponent in opponents])
        entrants = load_entrants({name: trained.checkpoint}, rules) + opponents
        contest = Contest(rules, schedule, entrants)
        outcomes = play_contests({folder: contest}, worker_pool, progress)[folder]
        return BenchmarkResult.from_outcomes(folder, contest, outcomes, trained=trained).save()
