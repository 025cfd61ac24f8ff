"""The `mutant compare` command."""

from typing import Annotated

from typer import Argument

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import reporting


def compare(
    experiments: Annotated[
        list[str], Argument(help="Folders of finished experiments. NAME=FOLDER renames one.")
    ],
    *,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Plot experiments' curves together, and write their table, as SVG, PDF and CSV."""
    from mutant_experiments.evaluation.entrants import parse_cli_argument

    with reporting(as_json) as show:
        folders = [parse_cli_argument(argument) for argument in experiments]
        show(mutant_experiments.compare(folders, out=out))
