"""`mutant tournament`."""

from typing import Annotated

from typer import Argument

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import reporting


def tournament(
    agents: Annotated[list[str], Argument(help=options.AGENT)],
    game: options.Game = None,
    rules: options.RuleFile = None,
    switches: options.Switches = None,
    games: options.Games = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    backend: options.Backend = None,
    address: options.Address = None,
    out: options.Out = None,
    resume: options.Resume = False,
    as_json: options.Json = False,
) -> None:
    """Play agents against each other, rotating them through the seats of each deal."""
    from mutant_experiments.cli import reading

    run = options.for_run(workers, backend, address, out, resume)
    with reporting(as_json) as show:
        named, chosen = reading.agents(agents), reading.rules(game, rules, switches)
        show(mutant_experiments.tournament(named, chosen, games=games, seed=seed or 0, **run))
