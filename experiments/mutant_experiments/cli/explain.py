"""The `mutant explain` command."""

from typing import Annotated

from typer import Option

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import reporting


def explain(
    agent: Annotated[
        str | None, Option(help="expert, or an agent that practised.", show_default="expert")
    ] = None,
    *,
    rule_flags: options.RuleFlags,
    games: Annotated[
        int | None, Option(help="Games for each mechanic.", show_default="by their length")
    ] = None,
    practice: options.Practice = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    run: options.RunFlags,
    as_json: options.Json = False,
) -> None:
    """Find out what makes the card game tick: its mechanics, its luck and its pace."""
    from mutant_experiments.cli import arguments
    from mutant_experiments.config.assignments import read_assignments

    with reporting(as_json) as show:
        rule_file = arguments.load_rule_file(rule_flags)
        agent_arg = None if agent is None else arguments.parse_agents([agent])[0]
        show(
            mutant_experiments.explain(
                rule_file,
                agent_arg,
                games=games,
                practice=practice,
                training=read_assignments(settings or []),
                seed=seed or 0,
                **vars(run),
            )
        )
