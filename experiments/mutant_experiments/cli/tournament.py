"""`mutant tournament`."""

from typing import Annotated

from typer import Argument

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import reporting


def tournament(
    agents: Annotated[list[str], Argument(help=options.AGENT)],
    *,
    rule_flags: options.RuleFlags,
    games: options.Games = None,
    seed: options.Seed = 0,
    run: options.RunFlags,
    as_json: options.Json = False,
) -> None:
    """Play agents against each other, rotating them through the seats of each deal."""
    from mutant_experiments.cli import reading

    with reporting(as_json) as show:
        named, chosen = reading.agents(agents), reading.rules(rule_flags)
        show(mutant_experiments.tournament(named, chosen, games=games, seed=seed or 0, **vars(run)))
