"""What `--help` says. tests/test_docs_commands.py runs its examples."""

import re

import pytest
import typer
from typer.testing import CliRunner

import mutant_agents
from mutant_experiments.cli import app, options

COMMANDS = {
    name: command
    for name, command in typer.main.get_command(app).commands.items()
    if not command.hidden
}


def help_text(*words):
    result = CliRunner().invoke(app, [*words, "--help"], env={"COLUMNS": "80"})
    assert result.exit_code == 0
    return result.output


def test_the_help_names_every_baseline():
    listed = re.findall(r"^ {5}(\w+) {2,}[A-Z]", help_text(), re.MULTILINE)
    assert sorted(listed) == sorted(mutant_agents.names())
    assert set(re.findall(r"\w+", options.AGENT_HELP)) >= set(mutant_agents.names())


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_shows_an_example_that_fits_on_a_line(name):
    written = re.findall(r"^ +(mutant .*)", COMMANDS[name].help, re.MULTILINE)
    assert written[0].startswith(f"mutant {name}")
    assert set(written) <= {line.strip() for line in help_text(name).splitlines()}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_argument_and_flag_is_explained(name):
    assert [each.name for each in COMMANDS[name].params if not each.help] == []
