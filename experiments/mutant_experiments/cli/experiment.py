"""`mutant experiment`."""

from typing import Annotated

from typer import Argument, Option

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import reporting


def experiment(
    config: Annotated[str, Argument(help=options.CONFIG)],
    seeds: Annotated[int | None, Option(help="How many training seeds.")] = None,
    grid: Annotated[
        list[str] | None,
        Option(metavar="KEY=A,B", help="Training settings to compare. Repeatable."),
    ] = None,
    game: options.Game = None,
    rules: options.RuleFile = None,
    switches: options.Switches = None,
    settings: options.Settings = None,
    games: options.Games = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    backend: options.Backend = None,
    address: options.Address = None,
    out: options.Out = None,
    resume: options.Resume = False,
    as_json: options.Json = False,
) -> None:
    """Train over several seeds and a grid of settings, and compare the settings."""
    from mutant_experiments.cli import reading
    from mutant_experiments.config.assignments import read_choices

    run = options.for_run(workers, backend, address, out, resume)
    with reporting(as_json) as show:
        chosen = reading.config(config, game, rules, switches, settings, seed, games)
        chosen = chosen.changed(experiment={} if seeds is None else {"seeds": seeds})
        chosen = chosen.changed(experiment={"grid": read_choices(grid)} if grid else None)
        show(mutant_experiments.experiment(chosen, **run))
