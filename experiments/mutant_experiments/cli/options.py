"""The command-line options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

CONFIG = "A config file, or a packaged config's name."
AGENT = "A baseline, checkpoint, SB3 .zip, Python file or module:factory. NAME=... renames it."

Game = Annotated[str | None, Option("--game", help="mutants or wasteland.", show_default="mutants")]
RuleFile = Annotated[
    Path | None, Option("--rules", metavar="FILE", help="A YAML or JSON rule file.")
]
Switches = Annotated[
    list[str] | None,
    Option(
        "--set", metavar="KEY=VALUE", help="A rule, such as players=4 or teams=2v2. Repeatable."
    ),
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--with", metavar="KEY=VALUE", help="A training setting, such as steps=1e6. Repeatable."
    ),
]
Games = Annotated[int | None, Option("--games", help="Games to play, rounded up to whole deals.")]
Seed = Annotated[int | None, Option("--seed", help="The same seed gives the same games.")]
Workers = Annotated[int | None, Option("--workers", help="Processes.", show_default="one a core")]
Backend = Annotated[
    str | None, Option("--backend", help="Where to run: local or ray.", show_default="local")
]
Address = Annotated[
    str | None, Option("--address", metavar="HOST:PORT", help="A Ray cluster to join.")
]
Out = Annotated[Path | None, Option("--out", help="A new folder.", show_default="under runs/")]
Resume = Annotated[bool, Option("--resume", help="Go on with the interrupted run in --out.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]


def for_run(
    workers: int | None, backend: str | None, address: str | None, out: Path | None, resume: bool
) -> dict[str, Any]:
    """The keywords that every function takes which plays on workers."""
    return {
        "workers": workers,
        "backend": backend,
        "address": address,
        "out": out,
        "resume": resume,
    }
