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
    """Has room for so many writes and new folders. The next write gets half-way."""

    def __init__(self, monkeypatch):
        self.room = float("inf")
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
        self.room -= 1
        return self.room < 0

    def fill_at_each_write(self, line):
        """Yields each failure, with room again. It ends when the command gets through."""
        for room in itertools.count():
            self.room = room
            done = mutant(line)
            filled, self.room = self.room < 0, float("inf")
            if not filled:
                assert (done.exit_code, room > 1) == (0, True)
                return
            assert done.exit_code == 2, done.exception
            assert os.strerror(errno.ENOSPC) in done.stderr
            assert ".tmp" not in done.stderr
            yield done


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    (tmp_path / "tiny.json").write_text(json.dumps({"training": SETTINGS}))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr(plots, "draw", lambda plot: "<svg/>")
    monkeypatch.setattr(os, "fsync", lambda file: None)


def mutant(line):
    return CliRunner().invoke(app, line.split())


def files():
    paths = [path for path in Path().rglob("*") if path.is_file() and path.name != ".lock"]
    return {path: path.read_bytes() for path in paths}


def remove_files():
    for path in files():
        path.unlink()


def is_whole(path, content, reference):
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
    assert mutant(RUNS[kind]).exit_code == 0
    reference = files()
    lasting = {path for path in reference if path.parent.name not in ("tensorboard", "checkpoint")}
    shutil.rmtree("run")
    for done in Disk(monkeypatch).fill_at_each_write(RUNS[kind]):
        assert all(is_whole(*file, reference) for file in files().items())
        begun = Path("run").exists()
        assert ("--resume --out run" in done.stderr) == begun
        assert mutant(f"{RUNS[kind]} --resume" if begun else RUNS[kind]).exit_code == 0
        assert lasting <= files().keys()
        assert all(is_whole(*file, reference) for file in files().items())
        shutil.rmtree("run")


def test_a_replay_leaves_only_whole_files_and_can_be_repeated(monkeypatch):
    assert mutant(RUNS["tournament"].replace("run", "../run")).exit_code == 0
    assert mutant("replay ../run").exit_code == 0
    reference = files()
    remove_files()
    for _ in Disk(monkeypatch).fill_at_each_write("replay ../run"):
        assert files().items() < reference.items()
        assert mutant("replay ../run").exit_code == 0
        assert files() == reference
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
        done = subprocess.run([sys.executable, "-c", code], stdout=full, stderr=subprocess.PIPE)
    error, note = done.stderr.decode().splitlines()
    assert done.returncode == 2
    assert os.strerror(errno.ENOSPC) in error
    assert "run" in note.split()


def test_resuming_is_advised_after_an_agent_fails():
    Path("buggy.py").write_text(BUGGY)
    done = mutant("tournament builder buggy.py --games 4 --workers 1 --out run")
    assert (done.exit_code, done.stderr.count("--resume --out run")) == (2, 1)


def test_resuming_is_not_advised_where_it_would_fail_again():
    assert mutant(RUNS["train"]).exit_code == 0
    Path("run/checkpoint/checkpoint.json").write_text("{")
    done = mutant(RUNS["train"] + " --resume")
    assert done.exit_code == 2
    assert "checkpoint.json" in done.stderr
    assert "--resume" not in done.stderr


def test_a_run_within_a_run_advises_the_outer_folder(monkeypatch):
    Disk(monkeypatch).room = 5
    done = mutant("experiment ../tiny.json --seeds 2 --workers 1 --out run")
    assert [line.split()[-1] for line in done.stderr.splitlines() if "--resume" in line] == ["run"]
