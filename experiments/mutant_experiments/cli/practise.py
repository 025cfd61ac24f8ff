"""The `mutant practise` command."""

from typing import Annotated

from typer import Argument

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import reporting


def practise(
    config: Annotated[
        str | None,
        Argument(help="A config with a league section.", show_default="the game's packaged config"),
    ] = None,
    *,
    rule_flags: options.RuleFlags,
    settings: options.Settings = None,
    seed: options.Seed = None,
    run: options.RunFlags,
    as_json: options.Json = False,
) -> None:
    """Train an agent for your rules, and keep it under the name practised.

    The agent plays against copies of itself and against opponents that are
    trained to beat it. Later commands with the same rules can name it.

    Examples:
        # Train an agent for three players without patching.
        mutant practise --set players=3 --set patching=false
        # Then play against it.
        mutant play practised --set players=3 --set patching=false
    """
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
