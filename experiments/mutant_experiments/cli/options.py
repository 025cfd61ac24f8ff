"""The command-line options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from typer import Option

CONFIG_HELP = "A YAML config file, or the name of a packaged config, such as benchmark."
AGENT_HELP = (
    "An agent is a baseline (random, raider, builder, heuristic, search, ppo or expert), a "
    "checkpoint, an SB3 .zip, a Python file or module:factory. Write NAME=AGENT to rename it."
)
GAME_HELP = (
    "The game: mutants, wasteland-v1, wasteland, a .py file, pettingzoo:ID or openspiel:NAME."
)
_SWITCH_HELP = "Change a rule, as in players=4 or teams=2v2. Repeatable."
_SETTING_HELP = "Change a training setting, as in steps=1e6. Repeatable."
# The headings under which --help lists the flags that many commands share.
_RULES_PANEL, _RUN_PANEL = "Game and rules", "Running and saving"

Settings = Annotated[list[str] | None, Option("--with", metavar="KEY=VALUE", help=_SETTING_HELP)]
Games = Annotated[
    int | None,
    Option(
        "--games", help="How many games to play. It is rounded up so that the seats rotate evenly."
    ),
]
Seed = Annotated[int | None, Option("--seed", help="The same seed gives the same games.")]
Practice = Annotated[
    bool | None,
    Option(
        "--practice/--no-practice",
        help="Train the agent on these rules first, which takes a few minutes.",
        show_default="on for rules that expert did not train on",
    ),
]
Out = Annotated[
    Path | None,
    Option(
        "--out",
        help="A new folder for the results.",
        show_default="under runs/",
        rich_help_panel=_RUN_PANEL,
    ),
]
Resume = Annotated[
    bool,
    Option("--resume", help="Continue the interrupted run in --out.", rich_help_panel=_RUN_PANEL),
]
Workers = Annotated[
    int | None,
    Option(
        help="How many processes to use.",
        show_default="one for each core",
        rich_help_panel=_RUN_PANEL,
    ),
]
Json = Annotated[
    bool,
    Option("--json", help="Print one JSON object and nothing else.", rich_help_panel=_RUN_PANEL),
]


@dataclass
class RuleFlags:
    """The flags that choose the game and its rules."""

    game: Annotated[
        str | None, Option(help=GAME_HELP, show_default="mutants", rich_help_panel=_RULES_PANEL)
    ] = None
    rules: Annotated[
        Path | None,
        Option(metavar="FILE", help="A YAML or JSON rule file.", rich_help_panel=_RULES_PANEL),
    ] = None
    variant: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Use the rule file's variant of this name.",
            rich_help_panel=_RULES_PANEL,
        ),
    ] = None
    switches: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help=_SWITCH_HELP, rich_help_panel=_RULES_PANEL),
    ] = None


@dataclass
class RunFlags:
    """The flags that say where a run's work is done and where it is stored.

    The fields are named like the keyword arguments of the functions behind the commands.
    """

    workers: Workers = None
    backend: Annotated[
        str | None,
        Option(
            help="Where the processes run: local or ray.",
            show_default="local",
            rich_help_panel=_RUN_PANEL,
        ),
    ] = None
    address: Annotated[
        str | None,
        Option(metavar="HOST:PORT", help="The Ray cluster to join.", rich_help_panel=_RUN_PANEL),
    ] = None
    out: Out = None
    resume: Resume = False


def expand_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command so that Typer sees each field of `RuleFlags` and `RunFlags` as a flag.

    Typer has no groups of flags. The wrapper takes the single flags, and passes them to `command`
    as the dataclasses that its signature names.
    """
    groups: dict[str, type] = {}
    parameters: dict[str, inspect.Parameter] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        if parameter.annotation in (RuleFlags, RunFlags):
            groups[name] = parameter.annotation
            parameters |= inspect.signature(parameter.annotation).parameters
        else:
            parameters[name] = parameter

    def wrapper(**flags: Any) -> None:
        for name, group in groups.items():
            flags[name] = group(**{field.name: flags.pop(field.name) for field in fields(group)})
        command(**flags)

    keyword_only = [
        parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters.values()
    ]
    functools.update_wrapper(wrapper, command, assigned=("__name__", "__doc__"))
    wrapper.__signature__ = inspect.Signature(keyword_only)  # type: ignore[attr-defined]
    return wrapper
