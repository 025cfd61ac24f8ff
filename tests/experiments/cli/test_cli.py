"""The `mutant` command, run as a process of its own."""

import json
import re
import subprocess
import sys

import pytest

CHATTY = """
import os
import mutant_env

class Chatty(mutant_env.RandomAgent):
    def choose(self, *rows):
        print("thinking")
        os.write(1, b"still thinking")
        return super().choose(*rows)
"""


@pytest.fixture
def mutant(tmp_path):
    def run(line):
        # As for the console script, -P keeps the current folder off the import path.
        command = [sys.executable, "-P", "-m", "mutant_experiments", *line.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    return run


@pytest.mark.slow
def test_json_is_all_that_reaches_standard_output(mutant, tmp_path):
    (tmp_path / "mine.py").write_text(CHATTY)
    process = mutant("tournament builder mine:Chatty --set teams=2v2 --games 20 --json")
    result = json.loads(process.stdout)
    assert (result["games"], result["rules"]["teams"]) == (20, [0, 1, 0, 1])
    assert [agent["name"] for agent in result["agents"]] == ["builder", "mine:Chatty"]
    assert all(agent["low"] <= agent["win_rate"] <= agent["high"] for agent in result["agents"])
    assert "still thinking" in process.stderr


@pytest.mark.slow
def test_the_recorded_command_repeats_the_run(mutant, tmp_path):
    (tmp_path / "rules.yaml").write_text("players: 3\ndeck: [9, 8, 7]\n")
    process = mutant(
        "tournament raider builder heuristic --rules rules.yaml --games 60 --seed 5 --out a"
    )
    assert process.stdout.index("heuristic") < process.stdout.index("raider")
    command = json.loads((tmp_path / "a/run.json").read_text())["command"]
    assert mutant(command.removeprefix("mutant").replace("'", "") + " --out b").returncode == 0
    first, second = ((tmp_path / run / "games.csv").read_text() for run in "ab")
    assert first == second


@pytest.mark.slow
def test_benchmark_takes_settings_from_the_command_line(mutant):
    settings = ["steps=512", "lanes=32", "minibatch=64", "evaluations=1", "evaluation_games=2"]
    process = mutant(f"benchmark --with {' --with '.join(settings)} --games 40 --json")
    assert len(json.loads(process.stdout)["agents"]) == 5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tournament builder raidr", "'raider'"),
        ("tournament builder raider --set player=3", "'players'"),
        ("tournament builder raider --set players", "KEY=VALUE"),
        ("tournament builder raider --rules nowhere.yaml", "nowhere.yaml"),
        ("tournament builder raider --game poker", "'poker'"),
        ("tournament builder raider --games 0", "games.* 0"),
        ("train nowhere.yaml", "nowhere.yaml"),
        ("train benchmark --with stepz=1", "'steps'"),
    ],
)
def test_a_mistake_exits_with_2_and_no_traceback(mutant, line, cause, tmp_path):
    process = mutant(line + " --json")
    assert (process.returncode, process.stdout) == (2, "")
    assert re.search(cause, process.stderr)
    assert "Traceback" not in process.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a_missing_extra_names_its_install_command(tmp_path):
    code = (
        "import sys; sys.modules['sb3_contrib'] = None; sys.argv[1:] = ['benchmark'];"
        "from mutant_experiments.cli import main; main()"
    )
    process = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert process.returncode == 2
    assert 'pip install ".[train]"' in process.stderr
