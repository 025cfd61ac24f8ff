"""The command-line options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from typer import Option

CONFIG_HELP = "A config file, or a packaged config's name."
AGENT_HELP = "A baseline, checkpoint, SB3 .zip, Python file or module:factory. NAME=... renames it."
GAME_HELP = "mutants, wasteland-v1, wasteland, a .py file, pettingzoo:ID or openspiel:NAME."
_SWITCH_HELP = "A rule, such as players=4 or teams=2v2. Repeatable."
_SETTING_HELP = "A training setting, such as steps=1e6. Repeatable."

Settings = Annotated[list[str] | None, Option("--with", metavar="KEY=VALUE", help=_SETTING_HELP)]
Games = Annotated[int | None, Option("--games", help="Games to play, rounded up to whole deals.")]
Seed = Annotated[int | None, Option("--seed", help="The same seed gives the same games.")]
Practice = Annotated[
    bool | None,
    Option(
        "--practice/--no-practice",
        help="Let the players practise the rules first, which takes a few minutes.",
        show_default="for rules that expert did not train on",
    ),
]
Out = Annotated[Path | None, Option("--out", help="A new folder.", show_default="under runs/")]
Resume = Annotated[bool, Option("--resume", help="Go on with the interrupted run in --out.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]


@dataclass
class RuleFlags:
    """The flags that choose the game and its rules."""

    game: Annotated[str | None, Option(help=GAME_HELP, show_default="mutants")] = None
    rules: Annotated[Path | None, Option(metavar="FILE", help="A YAML or JSON rule file.")] = None
    variant: Annotated[
        str | None, Option(metavar="NAME", help="One named variant of the rule file.")
    ] = None
    switches: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help=_SWITCH_HELP)
    ] = None


@dataclass
class RunFlags:
    """The flags that say where a run's work is done and where it is stored.

    The fields are named like the keyword arguments of the functions behind the commands.
    """

    workers: Annotated[int | None, Option(help="Processes.", show_default="one a core")] = None
    backend: Annotated[str | None, Option(help="Run on local or ray.", show_default="local")] = None
    address: Annotated[str | None, Option(metavar="HOST:PORT", help="Ray cluster to join.")] = None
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
