"""The `mutant practise` command."""

from typing import Annotated

from typer import Argument

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import reporting


def practise(
    config: Annotated[
        str | None,
        Argument(help="A config with a league section.", show_default="the game's own recipe"),
    ] = None,
    *,
    rule_flags: options.RuleFlags,
    settings: options.Settings = None,
    seed: options.Seed = None,
    run: options.RunFlags,
    as_json: options.Json = False,
) -> None:
    """Train an agent for your rules in a league with exploiters, and keep it as `practised`."""
    from mutant_experiments.cli import arguments
    from mutant_experiments.config.assignments import read_assignments

    with reporting(as_json) as show:
        training = read_assignments(settings or [])
        recipe = arguments.build_config(config, rule_flags, None, None) if config else None
        rules = None if config else arguments.load_rules(rule_flags)
        show(
            mutant_experiments.practise(
                rules, config=recipe, training=training, seed=seed, **vars(run)
            )
        )
