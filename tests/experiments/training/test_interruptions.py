"""A training that is stopped by its callback, by a failed save, or before it starts."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing import event_accumulator, plugin_event_accumulator

from mutant_agents.checkpoint import open_checkpoint
from mutant_env import InputError, Rules, atomic_files
from mutant_experiments import benchmark, experiment, exploit, load_run, train
from mutant_experiments.training import ppo
from support import TINY

STEPS = list(range(512, 4097, 512))


def config(**training):
    return {"training": TINY | training}


@pytest.mark.parametrize(
    "start",
    [
        train,
        benchmark,
        experiment,
        lambda config, out: exploit("builder", Rules(max_rounds=1), out=out),
    ],
)
def test_rules_that_nobody_can_win_are_refused(start, tmp_path):
    with pytest.raises(InputError, match="9 rounds"):
        start(config() | {"rules": {"max_rounds": 1}}, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_callback_sees_each_update_and_leaves_the_weights_alone(tmp_path):
    seen = []

    def watch(progress):
        torch.rand(1)
        seen.append(progress)

    watched = train(config(), out=tmp_path / "a", callback=watch)
    assert [(event.steps, event.done) for event in seen] == [(n, n / 4096) for n in STEPS]
    assert [event.steps for event in seen if "win_rate/builder" in event.figures] == [2048, 4096]
    saved = open_checkpoint(watched.folder)
    first, last = (seen[n].agent.weights["policy.weight"] for n in (0, -1))
    assert (last == saved.tensors("weights")["policy.weight"]).all()
    assert (first != last).any()
    assert saved.files == open_checkpoint(train(config(), out=tmp_path / "b").folder).files


def test_a_callback_stops_a_run_that_can_be_resumed(tmp_path):
    stopped = train(config(), out=tmp_path, callback=lambda now: np.less(now.steps, 1024))
    assert (stopped.steps, stopped.finished) == (1024, False)
    assert json.loads((tmp_path / "results.json").read_text())["finished"] is False
    with pytest.raises(ZeroDivisionError):
        train(config(), out=tmp_path, resume=True, callback=lambda now: 1 / 0)
    seen = []
    done = train(config(), out=tmp_path, resume=True, callback=lambda now: seen.append(now.steps))
    assert (seen, done.finished) == (STEPS[3:], True)
    assert load_run(tmp_path).summary["steps"].tolist() == [4096]


def test_a_callback_that_cannot_be_called_is_refused(tmp_path):
    with pytest.raises(InputError, match="callback"):
        train(config(), out=tmp_path / "run", callback=[print])
    assert not (tmp_path / "run").exists()


def test_tensorboard_shows_each_step_of_a_resumed_run_once(tmp_path, monkeypatch):
    def improve(self, progress, real=ppo.PPOLearner.improve):
        if self.steps == 3072:
            raise KeyboardInterrupt
        return real(self, progress)

    with monkeypatch.context() as patch:
        patch.setattr(ppo.PPOLearner, "improve", improve)
        with pytest.raises(KeyboardInterrupt):
            train(config(), out=tmp_path)
    train(config(), out=tmp_path, resume=True)
    folder, tag = str(tmp_path / "tensorboard"), "train/entropy"
    scalars = event_accumulator.EventAccumulator(folder).Reload().Scalars(tag)
    tensors = (
        plugin_event_accumulator.EventAccumulator(folder, {"tensors": 0}).Reload().Tensors(tag)
    )
    assert [event.step for event in scalars] == [event.step for event in tensors] == STEPS


def hold_open(monkeypatch, name, times):
    """As on Windows, where a file that another program has open cannot be replaced."""
    refusals, real = iter(range(times)), Path.replace

    def replace(draft, path):
        if path.name == name and next(refusals, None) is not None:
            raise PermissionError(13, "Access is denied")
        return real(draft, path)

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(atomic_files, "_RETRY_DELAYS", (0, 0))


def test_a_write_waits_for_a_file_that_is_open_for_a_moment(tmp_path, monkeypatch):
    hold_open(monkeypatch, "result", 5)
    (tmp_path / "result").write_text("old")
    with pytest.raises(PermissionError, match="result"):
        atomic_files.write_file(tmp_path / "result", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    atomic_files.write_file(tmp_path / "result", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]


def test_a_failed_save_warns_and_only_the_last_stops_the_training(tmp_path, monkeypatch):
    hold_open(monkeypatch, "checkpoint.json", 3)
    with pytest.warns(UserWarning, match="2,048"):
        assert train(config(), out=tmp_path / "a").steps == 4096
    assert len(list(tmp_path.glob("a/checkpoint/*"))) == 3
    hold_open(monkeypatch, "checkpoint.json", 3)
    with pytest.raises(PermissionError, match="resume"):
        train(config(evaluations=1), out=tmp_path / "b")


def test_files_that_cannot_be_removed_do_not_stop_it(tmp_path, monkeypatch):
    def refusing(real, refused):
        def call(path, *arguments, **options):
            if refused(path, *arguments):
                raise PermissionError(13, "Access is denied")
            return real(path, *arguments, **options)

        return call

    monkeypatch.setattr(Path, "unlink", refusing(Path.unlink, lambda p: p.suffix == ".safetensors"))
    train(config(), out=tmp_path)
    assert json.loads((tmp_path / "results.json").read_text())["finished"]


def test_a_stored_run_that_nobody_can_win_is_refused_and_left_as_it_was(tmp_path, monkeypatch):
    unwinnable = config() | {"rules": {"max_rounds": 1}}
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(
            "mutant_experiments.training.trainer.check_winnable", lambda rules: rules
        )
        assert not train(unwinnable, out=tmp_path, callback=lambda _: False).finished
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.raises(InputError, match="9 rounds"):
        train(unwinnable, out=tmp_path, resume=True)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


# Stands in for a disk that fills up once TensorBoard's file has its first records.
FULL_DISK = """
import errno, itertools
from tensorboard.summary.writer.record_writer import RecordWriter
from mutant_experiments.cli import main

records, write = itertools.count(), RecordWriter.write

def write_until_full(self, data):
    if next(records) > 20:
        raise OSError(errno.ENOSPC, "No space left on device")
    write(self, data)

RecordWriter.write = write_until_full
main()
"""


@pytest.mark.slow
def test_a_disk_too_full_for_the_curves_stops_the_command_cleanly(tmp_path):
    (tmp_path / "tiny.json").write_text(json.dumps(config()))
    command = [sys.executable, "-c", FULL_DISK, "train", "tiny.json", "--out", "run"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert "No space left" in done.stderr
    assert "--resume" in done.stderr
    assert train(config(), out=tmp_path / "run", resume=True).finished
