"""The reference of the `mutant` command, with the texts that `--help` prints."""

import inspect
import re
import textwrap
from collections import defaultdict
from typing import Any

import typer

from mutant_experiments.cli import app
from website import markdown

INDEX = "commands/index.md"


def pages() -> dict[str, str]:
    """Return the text of an overview and of a page for each command, by path."""
    group: Any = typer.main.get_command(app)
    commands = {name: command for name, command in group.commands.items() if not command.hidden}
    paths = {name: f"commands/{name}.md" for name in commands}
    rows = [
        (f"[`mutant {name}`](/{paths[name]})", _prose(command.help.partition("\n\n")[0]))
        for name, command in commands.items()
    ]
    overview = [
        "# Commands",
        "The package installs one program, `mutant`, which has these commands. "
        "`mutant COMMAND --help` prints the same text as a command's page here.",
        markdown.table(["Command", "What it does"], rows),
        "## Baselines",
        *_description(group.help)[1:],
        *_parameters(group),
        markdown.navigation((f"mutant {name}", path) for name, path in paths.items()),
    ]
    texts = {INDEX: overview}
    for name, command in commands.items():
        heading = [f"# mutant {name}", markdown.fenced("text", _usage(name, command))]
        texts[paths[name]] = [*heading, *_description(command.help), *_parameters(command)]
    return {path: "\n\n".join(blocks) for path, blocks in texts.items()}


def _prose(text: str) -> str:
    """Turn plain text into one line of Markdown, in which flags and KEY=VALUE are code."""
    pieces = re.split(r"(--[a-z-]+|[\w.]+=[\w.]*\w)", " ".join(text.split()))
    return "".join(
        f"`{piece}`" if index % 2 else markdown.escape(piece) for index, piece in enumerate(pieces)
    )


def _description(help_text: str) -> list[str]:
    """Turn each paragraph of a command's help into Markdown."""
    blocks = []
    for paragraph in inspect.cleandoc(help_text).split("\n\n"):
        if paragraph.startswith("Examples:\n"):
            examples = textwrap.dedent(paragraph.partition("\n")[2])
            blocks += ["## Examples", markdown.fenced("sh", examples.replace("\n#", "\n\n#"))]
        elif paragraph.startswith(" "):  # A list of names, each with its meaning.
            lines = (line.split(maxsplit=1) for line in paragraph.splitlines())
            rows = [(f"`{name}`", _prose(meaning)) for name, meaning in lines]
            blocks.append(markdown.table(["Name", "Meaning"], rows))
        else:
            blocks.append(_prose(paragraph))
    return blocks


def _usage(name: str, command: Any) -> str:
    arguments = [_term(each) for each in command.params if each.param_type_name == "argument"]
    return " ".join(["mutant", name, *arguments, "[OPTIONS]"])


def _term(parameter: Any) -> str:
    """Write an argument or a flag as it is typed, such as "[CONFIG]" or "--games GAMES"."""
    if parameter.param_type_name == "argument":
        word = (parameter.metavar or parameter.name).upper().strip("[]")
        word = f"{word}..." if parameter.nargs == -1 else word
        return str(word) if parameter.required else f"[{word}]"
    flags = " / ".join([*parameter.opts, *parameter.secondary_opts])
    if parameter.is_flag:
        return flags
    return f"{flags} {parameter.metavar or parameter.name.upper()}"


def _parameters(command: Any) -> list[str]:
    """List a command's arguments and flags, in the groups that `--help` has."""
    groups: dict[str, list[str]] = defaultdict(list, {"Arguments": [], "Options": []})
    for parameter in command.params:
        meaning = _prose(parameter.help)
        if parameter.required:
            meaning += " Required."
        elif isinstance(parameter.show_default, str):
            meaning += f" Default: {_prose(parameter.show_default)}."
        elif parameter.secondary_opts:
            chosen = parameter.opts if parameter.default else parameter.secondary_opts
            meaning += f" Default: `{chosen[0]}`."
        elif parameter.default is not None and parameter.default is not False:
            meaning += f" Default: `{parameter.default}`."
        usual_group = "Arguments" if parameter.param_type_name == "argument" else "Options"
        entry = f"`{_term(parameter)}`\n: {meaning}"
        groups[parameter.rich_help_panel or usual_group].append(entry)
    return [
        block for title, entries in groups.items() if entries for block in (f"## {title}", *entries)
    ]
