"""The `mutant play` command."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import mutant_experiments
from mutant_experiments.cli import options
from mutant_experiments.cli.output import exit_on_error

if TYPE_CHECKING:
    from mutant_env.protocol import GameRules

_AGENTS_HELP = (
    "Your opponent, or one for each other seat. If one is 'human', list every seat in order, "
    f"as in: human ana=human expert. {options.AGENT_HELP}"
)
_HOST_HELP = (
    "Let each person join from their own device, by a secret link. "
    "It is plain HTTP, for a network that you trust."
)


def play(
    agents: Annotated[
        list[str] | None, Argument(help=_AGENTS_HELP, show_default="heuristic")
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
    terminal: Annotated[
        bool, Option("--terminal", help="Play in this terminal, without a browser.")
    ] = False,
    port: Annotated[int, Option(help="The port on this machine.", show_default="any free one")] = 0,
    browser: Annotated[bool, Option(help="Open a browser.")] = True,
    host: Annotated[bool, Option("--host", help=_HOST_HELP)] = False,
    address: Annotated[
        str | None,
        Option(help="With --host: the address in the links.", show_default="this machine's"),
    ] = None,
    out: Annotated[
        Path | None, Option(help="A new folder for the games.", show_default="under runs/")
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Continue a game that is saved in --out.")
    ] = False,
    number: Annotated[
        int | None, Option(help="With --resume: which game.", show_default="the last")
    ] = None,
) -> None:
    """Play against agents and friends in your browser.

    The browser needs the extra called play. --terminal works without it.

    Examples:
        # Play against the strongest agent.
        mutant play expert
        # Two people, each on their own phone, and one agent.
        mutant play ana=human ben=human expert --host
        # Play the second game.
        mutant play --game wasteland-v1
    """
    from mutant_experiments.cli import arguments
    from mutant_experiments.ui.table.seating import seats_named

    with exit_on_error():
        players = arguments.parse_agents(agents)
        keywords: dict[str, Any] = {"seat": seat, "hint": hint, "seed": seed, "terminal": terminal}
        keywords |= {"port": port, "browser": browser, "host": host, "address": address}
        keywords |= {"out": out, "resume": resume, "number": number}
        has_rules = any(dataclasses.astuple(rule_flags))
        rules = _load_rules(rule_flags, seats_named(players)) if has_rules else None
        mutant_experiments.play(players, rules, **keywords)


def _load_rules(flags: options.RuleFlags, seats: int) -> "GameRules":
    """Build the rules. If they are left at two players, they get the seats that are named."""
    from mutant_experiments.cli.arguments import load_rules

    rules = load_rules(flags)
    if rules.players == 2 < seats:
        switches = [f"players={seats}", *(flags.switches or [])]
        return load_rules(dataclasses.replace(flags, switches=switches))
    return rules
