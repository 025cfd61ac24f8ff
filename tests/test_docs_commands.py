"""The shell commands in the manual and in `--help`.

Most of them train or play for minutes. Each is therefore run until it is about to make its run's
folder. By then it has read its config, rules and settings, and loaded its agents.
"""

import re
import shlex
import tomllib
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from mutant_experiments.cli import app
from support import ROOT
from test_docs import PAGES, save_named_samples, text

GROUP = typer.main.get_command(app)
HELP = "\n".join(command.help for command in (GROUP, *GROUP.commands.values()))
TEXTS = {name: text(name) for name in PAGES} | {"--help": f"```sh\n{HELP}\n```"}
# test_tutorials.py runs the tutorials' commands to their end.
WITH_COMMANDS = [
    name
    for name, page in TEXTS.items()
    if re.search(r"^ *mutant ", page, re.MULTILINE) and not name.startswith("tutorials/")
]
# These commands make no run, so they go to their end, with few games.
FEW_GAMES = {"check-game": ["--games", "3"], "record": ["--games", "12", "--workers", "1"]}
# These flags would reach the network, or need an interrupted run.
ONLY_PARSED = {"--address", "--backend", "--host", "--resume"}


class Started(BaseException):
    """The command has accepted its input."""


def shell_lines(page):
    """The words of each line of a page's shell samples."""
    blocks = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    lines = "\n".join(blocks).replace("\\\n", " ").splitlines()
    return [
        shlex.split(re.sub(r" (\||&&|>|2>).*", "", line), comments=True)
        for line in lines
        if re.match(r" *(mutant|make|pip|python|cp) ", line)
    ]


def with_stand_ins(words, earlier_runs):
    """Replace the reader's own agents, learners and rule files, or return None if we cannot."""
    command, *arguments = words
    result = [command]
    for before, word in zip(words, arguments, strict=False):
        key, equals, value = word.rpartition("=")
        path = Path(value)
        is_readers = (
            path.suffix in (".py", ".yaml", ".json", ".zip", ".pkl")
            or value.partition("/")[0] in ("runs", "class", "practised", *earlier_runs)
        ) and path.parts[0] not in ("configs", "examples")
        if before == "--out" or not is_readers or path.exists():
            result.append(word)
        elif word == "class":  # A folder of students' agents.
            result += ["random", "random"]
        elif key == "learner":
            result.append("learner=examples/self_play.py")
        elif before == "--rules" and "--variant" not in words:
            path.write_text("name: Mine")
            result.append(word)
        elif command in ("tournament", "play", "exploit", "record") or before == "--agent":
            if before in ("--game", "--rules"):
                return None
            result.append(f"{key}{equals}random")
        else:
            return None
    return result


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Run `mutant` in a folder that has the repository's configs and examples, until it starts."""

    def stop(*_):
        raise Started

    def run(words):
        try:
            result = CliRunner().invoke(app, words + FEW_GAMES.get(words[0], []))
        except Started:
            return
        assert result.exit_code == 0, f"mutant {shlex.join(words)}\n{result.output}{result}"

    for function in ("_new_folder", "_check_folder"):
        monkeypatch.setattr(f"mutant_experiments.runs.folders.{function}", stop)
    monkeypatch.chdir(tmp_path)
    for name in ("configs", "examples"):
        (tmp_path / name).symlink_to(ROOT / name)
    return run


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_COMMANDS)
def test_commands_accept_their_input(name, start):
    save_named_samples(TEXTS[name])
    earlier_runs = []
    for program, *words in shell_lines(TEXTS[name]):
        if program == "cp":
            Path(words[1]).write_bytes(Path(words[0]).read_bytes())
        is_safe = program == "mutant" and ONLY_PARSED.isdisjoint(words)
        if is_safe and (runnable := with_stand_ins(words, earlier_runs)):
            start(runnable)
        if "--out" in words:
            earlier_runs.append(words[words.index("--out") + 1])


@pytest.mark.parametrize(
    "line",
    [
        "tournament mine.py heuristc",
        "balance --rules my-rules.yaml --set player=3",
        "train benchmark --with step=5",
        "train no-such-config",
        "exploit ppo --rules configs/rules/gone.yaml",
    ],
)
def test_a_wrong_command_is_noticed(line, start):
    with pytest.raises(AssertionError, match="Error"):
        start(with_stand_ins(line.split(), []))


@pytest.mark.parametrize("name", TEXTS)
def test_commands_flags_targets_extras_and_scripts_exist(name):
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text("utf-8"), re.MULTILINE)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for program, first, *rest in shell_lines(TEXTS[name]):
        if program == "mutant" and not {"--help", "--version"} & {first, *rest}:
            assert GROUP.commands[first].make_context(first, rest).args == []
        elif program == "python" and first.startswith(("benchmarks/", "examples/")):
            assert (ROOT / first).is_file()
        elif program == "make":
            assert first in targets
    for extras in re.findall(r"pip install .*?(?:\.|mutant-env|whl)\[([\w,-]+)]", TEXTS[name]):
        assert set(extras.split(",")) <= project["optional-dependencies"].keys()
    # In a sentence, a command may lack its arguments.
    for command, rest in re.findall(r"`mutant ([a-z][\w-]*)([^`]*)`", TEXTS[name]):
        parameters = GROUP.commands[command].params
        flags = {flag for each in parameters for flag in (*each.opts, *each.secondary_opts)}
        assert set(re.findall(r"--[\w-]+", rest)) <= {*flags, "--help"}
