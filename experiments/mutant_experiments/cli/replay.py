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
        Option(
            "--agent",
            metavar="NAME=AGENT",
            help="Where to find an agent of yours that played in the run. Repeatable.",
        ),
    ] = None,
    game: Annotated[
        str | None, Option(help="The game, which you must name if it is a .py file of your own.")
    ] = None,
    seat: Annotated[int | None, Option(help="Show only what this seat saw.")] = None,
    out: Annotated[
        Path | None,
        Option(help="The .html, .gif, .txt or .json file to write.", show_default="a web page"),
    ] = None,
    force: Annotated[bool, Option("--force", help="Overwrite the file if it exists.")] = False,
    review: Annotated[
        bool, Option(help="On a web page of the card game, add expert's review of the moves.")
    ] = True,
) -> None:
    """Turn a game from a run, or a saved game, into a web page, a GIF or text.

    Examples:
        # Write game 17 of a tournament as game-17.json and game-17.html.
        mutant replay runs/my-tournament --number 17
        # Turn that saved game into a GIF.
        mutant replay game-17.json --out game.gif
    """
    from mutant_experiments.cli import arguments

    with exit_on_error():
        agent_args = arguments.parse_agents(agents)
        paths = mutant_experiments.replay(
            source, number, agent_args, game=game, seat=seat, out=out, force=force, review=review
        )
        for path in paths:
            print_text(f"Wrote {path}", sys.stdout)
