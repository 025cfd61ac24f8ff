"""The `mutant play` command."""

from typing import Annotated, Any

from typer import Argument, Option

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import exit_on_error


def play(
    agents: Annotated[
        list[str] | None,
        Argument(
            help=f"One for all other seats, or one for each. {options.AGENT_HELP}",
            show_default="heuristic",
        ),
    ] = None,
    seat: Annotated[int, Option(help="Your seat. In the card game, seat 0 goes first.")] = 0,
    hint: Annotated[
        str | None,
        Option(
            help="The agent that gives hints.", show_default="expert; in Wasteland ppo or heuristic"
        ),
    ] = None,
    *,
    rule_flags: options.RuleFlags,
    seed: options.Seed = None,
    terminal: Annotated[bool, Option("--terminal", help="Play here, not in a browser.")] = False,
    port: Annotated[int, Option(help="The port on this machine.", show_default="any free one")] = 0,
    browser: Annotated[bool, Option(help="Open a browser.")] = True,
) -> None:
    """Play against agents, at a table in your browser."""
    from mutant_experiments.cli import arguments

    with exit_on_error():
        agent_args = arguments.parse_agents(agents)
        keywords: dict[str, Any] = {"seat": seat, "hint": hint, "seed": seed}
        keywords |= {"terminal": terminal, "port": port, "browser": browser}
        mutant_experiments.play(agent_args, arguments.load_rules(rule_flags), **keywords)
