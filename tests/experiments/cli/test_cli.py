import json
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
    done = mutant("tournament builder mine:Chatty --set teams=2v2 --games 20 --json")
    result = json.loads(done.stdout)
    assert (result["games"], result["rules"]["teams"]) == (20, [0, 1, 0, 1])
    assert [agent["name"] for agent in result["agents"]] == ["builder", "mine:Chatty"]
    assert all(agent["low"] <= agent["win_rate"] <= agent["high"] for agent in result["agents"])
    assert "still thinking" in done.stderr


@pytest.mark.slow
def test_the_recorded_command_repeats_the_run(mutant, tmp_path):
    (tmp_path / "rules.yaml").write_text("players: 3\ndeck: [9, 8, 7]\n")
    done = mutant(
        "tournament raider builder heuristic --rules rules.yaml --games 60 --seed 5 --out a"
    )
    assert done.stdout.index("heuristic") < done.stdout.index("raider")
    command = json.loads((tmp_path / "a/run.json").read_text())["command"]
    assert mutant(command.removeprefix("mutant").replace("'", "") + " --out b").returncode == 0
    first, second = ((tmp_path / run / "games.csv").read_text() for run in "ab")
    assert first == second


@pytest.mark.slow
def test_benchmark_takes_settings_from_the_command_line(mutant):
    settings = ["steps=512", "lanes=32", "minibatch=64", "evaluations=1", "evaluation_games=2"]
    done = mutant(f"benchmark --with {' --with '.join(settings)} --games 40 --json")
    assert len(json.loads(done.stdout)["agents"]) == 5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tournament builder raidr", "did you mean 'raider'"),
        ("tournament builder raider --set player=3", "did you mean 'players'"),
        ("tournament builder raider --set players", "KEY=VALUE"),
        ("tournament builder raider --rules nowhere.yaml", "cannot read nowhere.yaml"),
        ("tournament builder raider --game poker", "unknown game"),
        ("tournament builder raider --games 0", "games must be"),
        ("train nowhere.yaml", "no config file nowhere.yaml"),
        ("train benchmark --with stepz=1", "did you mean 'steps'"),
    ],
)
def test_a_mistake_exits_with_2_and_no_traceback(mutant, line, cause, tmp_path):
    done = mutant(line + " --json")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a_missing_extra_names_its_install_command(tmp_path):
    code = (
        "import sys; sys.modules['sb3_contrib'] = None; sys.argv[1:] = ['benchmark'];"
        "from mutant_experiments.cli import main; main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 2
    assert 'pip install ".[train]"' in done.stderr
