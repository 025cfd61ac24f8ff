"""`mutant experiment`: a training for each seed and each setting of a grid."""

import dataclasses
from pathlib import Path

from mutant_experiments.config.commands import config_command
from mutant_experiments.config.loading import ConfigSource, load_config
from mutant_experiments.evaluation.challenges import play_challenges
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import enter, unused_name
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.runs.folders import open_run
from mutant_experiments.runs.workers import Workers
from mutant_experiments.studies.experiment_results import ExperimentResult, Replicate
from mutant_experiments.training.casts import Cast
from mutant_experiments.training.parallel import train_all
from mutant_experiments.training.trainer import Trainer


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
    rules, crew = config.game_rules(), Workers.of(workers, backend, address)
    opponents = enter(config.tournament.agents, rules)
    schedule = Schedule.of_games(
        rules.sides, 1 + len(opponents), config.tournament.games, config.seed, challenge=True
    )
    cast: Cast = {}
    trainers, settings = {}, {}
    for number, (setting, configs) in enumerate(config.replicates().items(), start=1):
        for each in configs:
            place = Path(f"setting-{number}", f"seed-{each.seed}")
            trainers[place], settings[place] = Trainer.of("train", each, cast), setting
            cast = trainers[place].cast
    command = config_command("experiment", config)
    with open_run(out, "experiment", config, command, resume) as folder:
        trained = train_all({folder / at: each for at, each in trainers.items()}, crew, progress)
        name, contests = unused_name("learner", [each.name for each in opponents]), {}
        for place, run in trained.items():
            (learner,) = enter([run.checkpoint], rules)
            line_up = [dataclasses.replace(learner, name=name), *opponents]
            contests[place] = Contest(rules, schedule, line_up)
        played = play_challenges(contests, crew, progress)
        replicates: dict[str, list[Replicate]] = {}
        for place, setting in settings.items():
            replicate = Replicate(trained[folder / place], played[folder / place])
            replicates.setdefault(setting, []).append(replicate)
        return ExperimentResult(folder, rules, config.seed, replicates).save()
