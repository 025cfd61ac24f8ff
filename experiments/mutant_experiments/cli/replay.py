"""The `mutant replay` command."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import mutant_experiments
from mutant_experiments.cli.output import exit_on_error, print_text


def replay(
    source: Annotated[Path, Argument(help="A replay's JSON file, or a run's folder.")],
    number: Annotated[
        int | None, Option(help="For a run: the number of its game.", show_default="0")
    ] = None,
    agents: Annotated[
        list[str] | None,
        Option("--agent", metavar="NAME=AGENT", help="Where a run's own agent is. Repeatable."),
    ] = None,
    game: Annotated[
        str | None, Option(help="Its game. A .py file of your own must be named.")
    ] = None,
    seat: Annotated[int | None, Option(help="Show only what this seat saw.")] = None,
    out: Annotated[
        Path | None, Option(help="A .html, .gif, .txt or .json file.", show_default="a page")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace a file that is there.")] = False,
    review: Annotated[bool, Option(help="Have expert review a page of the card game.")] = True,
) -> None:
    """Save a game of a run, or turn a saved game into a page, a GIF or text."""
    from mutant_experiments.cli import arguments

    with exit_on_error():
        agent_args = arguments.parse_agents(agents)
        paths = mutant_experiments.replay(
            source, number, agent_args, game=game, seat=seat, out=out, force=force, review=review
        )
        for path in paths:
            print_text(f"Wrote {path}", sys.stdout)
