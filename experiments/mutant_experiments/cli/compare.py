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
        bool, Option(help="Include the shipped, tuned baselines of the experiments' game.")
    ] = True,
    game: Annotated[
        str | None, Option(metavar="FILE", help="The game, if it is a .py file of your own.")
    ] = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Plot experiments over the shipped baselines, and write their table, as SVG, PDF and CSV."""
    from mutant_env.games import open_game
    from mutant_experiments.evaluation.entrants import parse_cli_argument

    with reporting(as_json) as show:
        if game:
            open_game(game)
        folders = [parse_cli_argument(argument) for argument in experiments or ()]
        show(mutant_experiments.compare(folders, baselines=baselines, out=out))
