"""The `mutant experiment` command."""

from typing import Annotated

from typer import Argument, Option

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import reporting


def experiment(
    config: Annotated[str, Argument(help=options.CONFIG_HELP)],
    seeds: Annotated[
        int | None,
        Option(
            help="How many seeds to train each setting with.", show_default="the config's, or 5"
        ),
    ] = None,
    grid: Annotated[
        list[str] | None,
        Option(
            metavar="KEY=A,B", help="Values of a training setting or a rule to compare. Repeatable."
        ),
    ] = None,
    *,
    rule_flags: options.RuleFlags,
    settings: options.Settings = None,
    games: options.Games = None,
    seed: Annotated[
        int | None,
        Option(
            help="The first training seed. The others count up from it, "
            "unless the config lists them.",
            show_default="the config's",
        ),
    ] = None,
    run: options.RunFlags,
    as_json: options.Json = False,
) -> None:
    """Train with several seeds and a grid of settings, and compare the settings.

    Examples:
        # Compare two entropy weights, with five seeds for each.
        mutant experiment benchmark --seeds 5 --grid entropy=0.002,0.02
        # Run your own learner as the tuned baselines were run.
        mutant experiment baselines-miniature --with learner=mine.py
    """
    from mutant_env import InputError
    from mutant_experiments.cli import arguments
    from mutant_experiments.config.assignments import read_assignments, read_choices

    with reporting(as_json) as show:
        run_config = arguments.build_config(config, rule_flags, settings, seed, games)
        run_config = run_config.changed(experiment={} if seeds is None else {"seeds": seeds})
        run_config = run_config.changed(experiment={"grid": read_choices(grid)} if grid else None)
        if grid and run_config.experiment:
            fixed_values = read_assignments([*(settings or []), *(rule_flags.switches or [])])
            if conflicts := fixed_values.keys() & run_config.experiment.grid.keys():
                raise InputError(f"{min(conflicts)} is given both one value and a --grid; drop one")
        show(mutant_experiments.experiment(run_config, **vars(run)))
