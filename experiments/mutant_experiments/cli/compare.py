"""The `mutant compare` command."""

from typing import Annotated

from typer import Argument, Option

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import reporting


def compare(
    experiments: Annotated[
        list[str] | None,
        Argument(
            help="Folders of finished experiments. NAME=FOLDER renames one. "
            "With none, the baselines are shown alone."
        ),
    ] = None,
    *,
    baselines: Annotated[
        bool, Option(help="Include the tuned baselines for the experiments' game.")
    ] = True,
    game: Annotated[
        str | None, Option(metavar="FILE", help="The game, if it is a .py file of your own.")
    ] = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Plot your experiments' learning curves beside those of tuned baselines.

    The figure is written as SVG and PDF, and its table as CSV.

    Examples:
        # Plot a finished run of mutant experiment, labelled Ours.
        mutant compare Ours=runs/mine --out figure
        # Plot the baselines alone.
        mutant compare --out baselines
    """
    from mutant_env.games import open_game
    from mutant_experiments.evaluation.entrants import parse_cli_argument

    with reporting(as_json) as show:
        if game:
            open_game(game)
        folders = [parse_cli_argument(argument) for argument in experiments or ()]
        show(mutant_experiments.compare(folders, baselines=baselines, out=out))
