"""The exit status and standard output, whatever an agent or a reader does."""

import json
import os
import signal
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from mutant_experiments.cli import app
from support import TINY

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and libc")
TOURNAMENT = "tournament mine.py random --games 2 --workers 1 --set max_rounds=9 --out run"
AGENT = """
import atexit, ctypes, os, signal, sys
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
    with open(name, "w") as file:  # noqa: PTH123
        file.write(AGENT.format(statement))


def mutant(line, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    command = [sys.executable, "-m", "mutant_experiments", *line.split()]
    return subprocess.run(command, text=True, **streams)


def guarded(statement, prelude=""):
    """The guard alone, which starts far sooner than a command."""
    code = (
        "import ctypes, os, sys, time\nfrom mutant_experiments.cli.guard import run_guarded\n"
        f"{prelude}\ndef command():\n    {statement}\nrun_guarded(command)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", code], text=True, process_group=0, **pipes)


@pytest.mark.slow
def test_an_agent_that_ends_the_process_gives_status_2():
    write_agent("os._exit(0)")
    done = mutant(TOURNAMENT + " --json")
    assert (done.returncode, done.stdout) == (2, "")
    assert "ended with status 0 before the work was done" in done.stderr


@pytest.mark.parametrize(
    ("statement", "prelude", "status"),
    [
        ("ctypes.CDLL(None).exit(0)", "", 2),
        ("ctypes.string_at(0)", "import resource as r; r.setrlimit(r.RLIMIT_CORE, (0, 0))", 2),
        ("os._exit(0)", "sys.platform = 'win32'", 2),
        ("import atexit; atexit.register(os._exit, 0); sys.exit(130)", "", 130),
        ("os.kill(os.getpid(), 9)", "", -9),
        ("1 / 0", "", 1),
    ],
)
def test_other_ways_to_end_cannot_pass_for_success(statement, prelude, status):
    process = guarded(statement, prelude)
    assert ("before the work was done" in process.communicate()[1]) == (status == 2)
    assert process.returncode == status


@pytest.mark.parametrize(
    ("send", "name", "status"),
    [
        ("kill", "SIGINT", 130),
        ("killpg", "SIGINT", 130),
        ("kill", "SIGTERM", -15),
        ("kill", "SIGKILL", -9),
    ],
)
def test_a_signal_ends_the_whole_command_and_ctrl_c_counts_once(send, name, status):
    waiting = "try: print(flush=True); time.sleep(60); print('outlived')"
    process = guarded(f"{waiting}\n    finally: time.sleep(0.2); print('tidied')")
    process.stdout.readline()
    getattr(os, send)(process.pid, getattr(signal, name))
    assert process.communicate()[0] == "tidied\n" * (name == "SIGINT")
    assert process.returncode == status


@pytest.mark.slow
def test_what_an_agent_prints_late_stays_out_of_the_json():
    write_agent(
        "ctypes.CDLL(None).printf(b'from C'); sys.__stdout__.write('kept'); "
        "atexit.register(print, 'goodbye')"
    )
    done = mutant(TOURNAMENT + " --json")
    assert json.loads(done.stdout)["games"] == 2
    assert all(text in done.stderr for text in ("from C", "kept", "goodbye"))


@pytest.mark.slow
@pytest.mark.parametrize(("line", "status"), [(TOURNAMENT, 0), ("--help", 0), ("train nowhere", 2)])
def test_a_closed_pipe_changes_neither_the_work_nor_the_status(line, status, tmp_path):
    write_agent("print('thinking')")
    reader, writer = os.pipe()
    os.close(reader)
    done = mutant(line, stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == status
    assert (tmp_path / "run/report.html").exists() == (line == TOURNAMENT)


@pytest.mark.parametrize(
    ("statement", "line", "message"),
    [
        ("sys.exit(0)", "train tiny.json", "Error: an agent"),
        ("1 / 0", "train tiny.json", "Error: an agent"),
        ("sys.exit(0)", "play mine.py --terminal --seat 1", "'mine.py' failed: SystemExit"),
        ("1 / 0", "play mine.py --no-browser --seat 1", "'mine.py' failed: ZeroDivision"),
    ],
)
def test_a_failing_agent_gives_status_2_outside_tournaments_too(statement, line, message, tmp_path):
    write_agent(statement)
    (tmp_path / "tiny.json").write_text(json.dumps({"training": TINY | {"opponents": "mine.py"}}))
    done = CliRunner().invoke(app, line.split())
    assert (done.exit_code, message in done.stderr) == (2, True), done.stderr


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
    done = CliRunner().invoke(app, line.format(folder.name).split())
    assert (done.exit_code, "is not UTF-8" in done.stderr) == (2, True)
    assert list(tmp_path.rglob("run")) == []
