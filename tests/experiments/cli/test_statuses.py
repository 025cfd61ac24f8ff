"""The exit status and standard output, whatever an agent or a reader does."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mutant_experiments.cli import app
from support import TINY

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and libc")
TOURNAMENT = "tournament mine.py random --games 2 --workers 1 --set max_rounds=9 --out run"
AGENT = """
import atexit, ctypes, os, signal, sys, time
class Mine:
    def act(self, observations, masks, seeds=None):
        {}
        return masks.argmax(axis=1)
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)  # It would also unbuffer C's output.


def write_agent(statement, name="mine.py"):
    Path(name).write_text(AGENT.format(statement))


def mutant(line, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    command = [sys.executable, "-m", "mutant_experiments", *line.split()]
    return subprocess.run(command, text=True, **streams)


@pytest.mark.slow
def test_a_command_runs_in_the_process_that_was_started():
    """On macOS, a forked process cannot use Metal."""
    write_agent("open('parent', 'w').write(str(os.getppid()))")
    assert mutant(TOURNAMENT).returncode == 0
    assert Path("parent").read_text() == str(os.getpid())


@pytest.mark.slow
def test_ctrl_c_stops_a_command_even_if_it_arrives_in_a_finalizer():
    write_agent(
        "type('Doomed', (), {'__del__': lambda _: signal.raise_signal(signal.SIGINT)})(); "
        "[time.sleep(0.1) for _ in range(100)]; os._exit(1)"
    )
    result = mutant(TOURNAMENT)
    assert (result.returncode, "Traceback" in result.stderr) == (130, False)


@pytest.mark.slow
def test_what_an_agent_prints_late_stays_out_of_the_json():
    write_agent(
        "ctypes.CDLL(None).printf(b'from C'); sys.__stdout__.write('kept'); "
        "atexit.register(print, 'goodbye')"
    )
    result = mutant(TOURNAMENT + " --json")
    assert json.loads(result.stdout)["games"] == 2
    assert all(text in result.stderr for text in ("from C", "kept", "goodbye"))


@pytest.mark.slow
@pytest.mark.parametrize(("line", "status"), [(TOURNAMENT, 0), ("--help", 0), ("train nowhere", 2)])
def test_a_closed_pipe_changes_neither_the_work_nor_the_status(line, status, tmp_path):
    write_agent("print('thinking')")
    reader, writer = os.pipe()
    os.close(reader)
    result = mutant(line, stdout=writer, stderr=writer)
    os.close(writer)
    assert result.returncode == status
    assert (tmp_path / "run/report.html").exists() == (line == TOURNAMENT)


@pytest.mark.parametrize(
    ("statement", "line", "message"),
    [
        ("sys.exit(0)", "train tiny.json", "agent"),
        ("1 / 0", "train tiny.json", "agent"),
        ("sys.exit(0)", "play mine.py --terminal --seat 1", "SystemExit"),
        ("1 / 0", "play mine.py --no-browser --seat 1", "ZeroDivisionError"),
    ],
)
def test_a_failing_agent_gives_status_2_outside_tournaments_too(statement, line, message, tmp_path):
    write_agent(statement)
    (tmp_path / "tiny.json").write_text(json.dumps({"training": TINY | {"opponents": "mine.py"}}))
    result = CliRunner().invoke(app, line.split())
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux takes such names")
@pytest.mark.parametrize(
    "line",
    [
        "tournament {}/mine.py random --out run",
        "tournament mine={}/mine.py random --out run",
        "tournament builder random --out {}/run",
        "benchmark --agent {}/mine.py --out run",
        "balance --agent {}/mine.py --out run",
        "play {}/mine.py --terminal",
    ],
)
def test_a_name_that_is_not_utf8_is_refused_before_any_game(line, tmp_path):
    (folder := tmp_path / os.fsdecode("作业".encode("gbk"))).mkdir()
    write_agent("raise KeyError", folder / "mine.py")
    result = CliRunner().invoke(app, line.format(folder.name).split())
    assert (result.exit_code, "UTF-8" in result.stderr) == (2, True)
    assert list(tmp_path.rglob("run")) == []
