"""The command-line options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from typer import Option

CONFIG = "A config file, or a packaged config's name."
AGENT = "A baseline, checkpoint, SB3 .zip, Python file or module:factory. NAME=... renames it."
_SWITCH = "A rule, such as players=4 or teams=2v2. Repeatable."
_SETTING = "A training setting, such as steps=1e6. Repeatable."

Settings = Annotated[list[str] | None, Option("--with", metavar="KEY=VALUE", help=_SETTING)]
Games = Annotated[int | None, Option("--games", help="Games to play, rounded up to whole deals.")]
Seed = Annotated[int | None, Option("--seed", help="The same seed gives the same games.")]
Out = Annotated[Path | None, Option("--out", help="A new folder.", show_default="under runs/")]
Resume = Annotated[bool, Option("--resume", help="Go on with the interrupted run in --out.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]


@dataclass
class RuleFlags:
    game: Annotated[
        str | None, Option(help="mutants, wasteland-v1 or wasteland.", show_default="mutants")
    ] = None
    rules: Annotated[Path | None, Option(metavar="FILE", help="A YAML or JSON rule file.")] = None
    switches: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help=_SWITCH)] = None


@dataclass
class RunFlags:
    """The keywords that every function takes which plays on workers."""

    workers: Annotated[int | None, Option(help="Processes.", show_default="one a core")] = None
    backend: Annotated[str | None, Option(help="Run on local or ray.", show_default="local")] = None
    address: Annotated[str | None, Option(metavar="HOST:PORT", help="Ray cluster to join.")] = None
    out: Out = None
    resume: Resume = False


def spread(command: Callable[..., None]) -> Callable[..., None]:
    """Typer knows no groups of flags, so it is shown a dataclass's fields in the place of one."""
    groups: dict[str, type] = {}
    parameters: dict[str, inspect.Parameter] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        if parameter.annotation in (RuleFlags, RunFlags):
            groups[name] = parameter.annotation
            parameters |= inspect.signature(parameter.annotation).parameters
        else:
            parameters[name] = parameter

    def gather(**flags: Any) -> None:
        for name, group in groups.items():
            flags[name] = group(**{field.name: flags.pop(field.name) for field in fields(group)})
        command(**flags)

    by_name = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters.values()]
    functools.update_wrapper(gather, command, assigned=("__name__", "__doc__"))
    gather.__signature__ = inspect.Signature(by_name)  # type: ignore[attr-defined]
    return gather
