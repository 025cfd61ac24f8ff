"""The `mutant train` command."""

from typing import Annotated

from typer import Argument, Option

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import reporting


def train(
    config: Annotated[
        str | None,
        Argument(help=options.CONFIG_HELP, show_default="the game's PPO config, if it has one"),
    ] = None,
    *,
    rule_flags: options.RuleFlags,
    settings: options.Settings = None,
    seed: Annotated[
        int | None, Option(help="The training seed.", show_default="the config's")
    ] = None,
    run: options.RunFlags,
    as_json: options.Json = False,
) -> None:
    """Train an agent, and write its checkpoint and TensorBoard curves.

    Our learners need the extra called train.

    Examples:
        # Train PPO for two players, and save it in runs/mine.
        mutant train benchmark --out runs/mine
        # Train for four players, with a budget of your choice.
        mutant train ppo-4p --with steps=2e7
    """
    from mutant_experiments.cli import arguments

    with reporting(as_json) as show:
        run_config = arguments.build_config(config, rule_flags, settings, seed)
        show(mutant_experiments.train(run_config, **vars(run)))
