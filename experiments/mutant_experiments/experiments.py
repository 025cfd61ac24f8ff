"""`mutant experiment`: a training for each seed and each setting of a grid."""

import dataclasses
from pathlib import Path

from mutant_experiments.casts import Cast
from mutant_experiments.challenges import play_challenges
from mutant_experiments.commands import config_command
from mutant_experiments.comparisons import Comparison, Trial
from mutant_experiments.config import ConfigSource, load_config
from mutant_experiments.entrants import enter, unused_name
from mutant_experiments.parts import Parts
from mutant_experiments.runs import open_run
from mutant_experiments.schedule import Schedule
from mutant_experiments.trainings import Job, train_all
from mutant_experiments.workers import Workers


def experiment(
    config: ConfigSource,
    *,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Comparison:
    """Train every run of the config's `experiment`, score each on fresh deals, and compare."""
    config = load_config(config).changed(experiment={})
    rules, pool = config.game_rules(), Workers.of(workers, backend, address)
    opponents = enter(config.tournament.agents, rules)
    schedule = Schedule.of_games(
        rules.sides, 1 + len(opponents), config.tournament.games, config.seed, challenge=True
    )
    cast: Cast = {}
    jobs, settings = {}, {}
    for number, (setting, configs) in enumerate(config.trials().items(), start=1):
        for each in configs:
            place = Path(f"setting-{number}", f"seed-{each.seed}")
            jobs[place], settings[place] = Job.of("train", each, cast), setting
            cast = jobs[place].cast
        jobs[place].trainer()  # Checks the setting before anything trains.
    command = config_command("experiment", config)
    with open_run(out, "experiment", config.resolved(), command, resume) as folder:
        trained = train_all({folder / place: job for place, job in jobs.items()}, pool, progress)
        name, contests = unused_name("learner", [each.name for each in opponents]), {}
        for place, run in trained.items():
            (learner,) = enter([run.checkpoint], rules)
            line_up = [dataclasses.replace(learner, name=name), *opponents]
            contests[place] = Parts(rules, schedule, line_up)
        played = play_challenges(contests, pool, progress)
        trials: dict[str, list[Trial]] = {}
        for place, setting in settings.items():
            trial = Trial(trained[folder / place], played[folder / place])
            trials.setdefault(setting, []).append(trial)
        return Comparison(folder, rules, config.seed, trials).save()
