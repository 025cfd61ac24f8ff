"""The disk fills up at each write in turn."""

import errno
import io
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_file_loader import RawEventFileLoader
from typer.testing import CliRunner

import mutant_agents
from mutant_experiments.cli import app
from mutant_experiments.reports import plots
from support import TINY

SETTINGS = TINY | {"steps": 1024, "network": [8], "evaluation_games": 2}
RUNS = {
    "tournament": "tournament builder raider --games 16 --workers 1 --out run",
    "balance": "balance --agent builder --games 16 --workers 1 --out run",
    "train": "train ../tiny.json --out run",
}
BUGGY = "class Buggy:\n    def act(self, observations, masks, seeds):\n        return 1 / 0\n"


class Disk:
    """A disk that allows `writes_left` writes and new folders. The next write gets half-way."""

    def __init__(self, monkeypatch):
        self.writes_left = float("inf")
        disk, real_open, real_mkdir = self, Path.open, Path.mkdir

        class File(io.FileIO):
            def write(self, content):
                if disk.is_full():
                    super().write(content[: len(content) // 2])
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
                return super().write(content)

        def open_file(path, mode="r", *args, **options):
            return File(path, mode) if mode[0] in "wa" else real_open(path, mode, *args, **options)

        def make_folder(path, *args, **options):
            if not path.exists() and path.parent.exists() and disk.is_full():
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))
            real_mkdir(path, *args, **options)

        monkeypatch.setattr(Path, "open", open_file)
        monkeypatch.setattr(Path, "mkdir", make_folder)

    def is_full(self):
        self.writes_left -= 1
        return self.writes_left < 0

    def fill_at_each_write(self, line):
        """Run a command with ever more space until it succeeds, and yield each failure."""
        for writes_left in itertools.count():
            self.writes_left = writes_left
            result = run_command(line)
            filled, self.writes_left = self.writes_left < 0, float("inf")
            if not filled:
                assert (result.exit_code, writes_left > 1) == (0, True)
                return
            assert result.exit_code == 2, result.exception
            assert os.strerror(errno.ENOSPC) in result.stderr
            assert ".tmp" not in result.stderr
            yield result


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    (tmp_path / "tiny.json").write_text(json.dumps({"training": SETTINGS}))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr(plots, "draw", lambda plot: "<svg/>")
    monkeypatch.setattr(os, "fsync", lambda file: None)


def run_command(line):
    return CliRunner().invoke(app, line.split())


def read_files():
    paths = [path for path in Path().rglob("*") if path.is_file() and path.name != ".lock"]
    return {path: path.read_bytes() for path in paths}


def remove_files():
    for path in read_files():
        path.unlink()


def is_complete(path, content, reference):
    """Times differ from run to run, and a resumed training deals other games."""
    if path.parent.name == "tensorboard":
        return sum(16 + len(event) for event in RawEventFileLoader(str(path)).Load()) == len(
            content
        )
    if path.suffix == ".safetensors":
        return path.name == mutant_agents.checkpoint._file_name(path.name.split("-")[0], content)
    if path.suffix == ".json":
        return len(json.loads(content)) == len(json.loads(reference[path]))
    if path.suffix == ".html":
        return content[-20:] == reference[path][-20:]
    if Path("run/curve.csv") in reference and path.suffix == ".csv":
        return content.count(b",") == reference[path].count(b",")
    return content == reference[path]


@pytest.mark.slow
@pytest.mark.parametrize("kind", RUNS)
def test_a_run_leaves_only_whole_files_and_resumes(kind, monkeypatch):
    assert run_command(RUNS[kind]).exit_code == 0
    reference = read_files()
    permanent_files = {
        path for path in reference if path.parent.name not in ("tensorboard", "checkpoint")
    }
    shutil.rmtree("run")
    for result in Disk(monkeypatch).fill_at_each_write(RUNS[kind]):
        assert all(is_complete(*file, reference) for file in read_files().items())
        run_exists = Path("run").exists()
        assert ("--resume --out run" in result.stderr) == run_exists
        assert run_command(f"{RUNS[kind]} --resume" if run_exists else RUNS[kind]).exit_code == 0
        assert permanent_files <= read_files().keys()
        assert all(is_complete(*file, reference) for file in read_files().items())
        shutil.rmtree("run")


def test_a_replay_leaves_only_whole_files_and_can_be_repeated(monkeypatch):
    assert run_command(RUNS["tournament"].replace("run", "../run")).exit_code == 0
    assert run_command("replay ../run").exit_code == 0
    reference = read_files()
    remove_files()
    for _ in Disk(monkeypatch).fill_at_each_write("replay ../run"):
        assert read_files().items() < reference.items()
        assert run_command("replay ../run").exit_code == 0
        assert read_files() == reference
        remove_files()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_standard_output_may_be_on_the_full_disk():
    code = (
        "import types, typer; from mutant_experiments.cli.output import reporting\n"
        "def main():\n"
        "    with reporting(True) as report:\n"
        "        report(types.SimpleNamespace(folder='run', to_dict=dict))\n"
        "typer.run(main)"
    )
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([sys.executable, "-c", code], stdout=full, stderr=subprocess.PIPE)
    error, note = result.stderr.decode().splitlines()
    assert result.returncode == 2
    assert os.strerror(errno.ENOSPC) in error
    assert "run" in note.split()


def test_resuming_is_advised_after_an_agent_fails():
    Path("buggy.py").write_text(BUGGY)
    result = run_command("tournament builder buggy.py --games 4 --workers 1 --out run")
    assert (result.exit_code, result.stderr.count("--resume --out run")) == (2, 1)


def test_resuming_is_not_advised_where_it_would_fail_again():
    assert run_command(RUNS["train"]).exit_code == 0
    Path("run/checkpoint/checkpoint.json").write_text("{")
    result = run_command(RUNS["train"] + " --resume")
    assert result.exit_code == 2
    assert "checkpoint.json" in result.stderr
    assert "--resume" not in result.stderr


def test_a_run_within_a_run_advises_the_outer_folder(monkeypatch):
    Disk(monkeypatch).writes_left = 5
    result = run_command("experiment ../tiny.json --seeds 2 --workers 1 --out run")
    assert [line.split()[-1] for line in result.stderr.splitlines() if "--resume" in line] == [
        "run"
    ]
