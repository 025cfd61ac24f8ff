"""Devices. What torch and Ray say of GPUs is stood in for, so nothing here computes on one."""

import json

import pytest
import ray
import torch

from mutant_agents.checkpoint import open_checkpoint
from mutant_env import InputError
from mutant_experiments import load_config, train
from mutant_experiments.runs.workers import Workers
from mutant_experiments.runs.workers.loopback import on_loopback
from mutant_experiments.training import parallel
from mutant_experiments.training.devices import find_device
from mutant_experiments.training.trainer import Trainer
from support import TINY


def config(device):
    return load_config({"training": TINY | {"device": device}})


def with_devices(monkeypatch, gpus, mps=False):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)


@pytest.mark.parametrize(
    ("requested", "gpus", "mps", "resolved"),
    [
        ("CUDA:1", 2, False, "cuda:1"),
        ("mps", 0, True, "mps"),
        ("auto", 1, False, "cuda"),
        ("auto", 0, True, "cpu"),
    ],
)
def test_a_device_that_is_there_is_taken(requested, gpus, mps, resolved, monkeypatch):
    with_devices(monkeypatch, gpus, mps)
    assert (
        find_device(Trainer.from_config("train", config(requested)).config.training.device)
        == resolved
    )


@pytest.mark.parametrize(
    ("requested", "cause"),
    [("cuda:1", "cpu, cuda:0"), ("mps", "mps"), ("gpu", "auto, cpu")],
)
def test_another_is_refused_before_the_run(requested, cause, monkeypatch, tmp_path):
    with_devices(monkeypatch, 1)
    with pytest.raises(InputError, match=cause):
        train(config(requested), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_run_records_the_device_that_auto_took(monkeypatch, tmp_path):
    with_devices(monkeypatch, 0)
    train(config("auto"), out=tmp_path)
    results = json.loads((tmp_path / "results.json").read_text())
    assert open_checkpoint(tmp_path).training["device"] == results["device"] == "cpu"


def test_a_machine_without_a_gpu_can_send_a_training_to_ray_for_one(monkeypatch, tmp_path):
    def run(self, work, tasks, devices):
        raise InputError(f"asked for {devices}")

    with_devices(monkeypatch, 0)
    monkeypatch.setattr(Workers, "run", run)
    workers = Workers(backend="ray")
    trainers = {
        tmp_path / d: Trainer.from_config("train", config(d), workers=workers)
        for d in ("cpu", "cuda")
    }
    with pytest.raises(InputError, match="0: 'cpu', 1: 'cuda'"):
        parallel.train_all(trainers, workers, False)
    with pytest.raises(InputError, match="cuda:1"):
        Trainer.from_config("train", config("cuda:1"), workers=workers)


@pytest.mark.slow
@pytest.mark.xdist_group("ray")
@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_ray_gives_a_gpu_to_the_tasks_that_can_use_one(monkeypatch):
    def gpus(devices):
        def work(task):
            return len(ray.get_gpu_ids())

        return dict(Workers(backend="ray").run(work, list(devices), devices))

    with on_loopback():
        ray.init("local", num_cpus=1, num_gpus=1, include_dashboard=False)
        try:
            assert gpus({0: "cpu", 1: "cuda", 2: "auto"}) == {0: 0, 1: 1, 2: 1}
            monkeypatch.setattr(ray, "cluster_resources", lambda: {"CPU": 1})
            assert gpus({0: "auto"}) == {0: 0}
            with pytest.raises(InputError, match="GPU"):
                gpus({0: "cuda"})
        finally:
            ray.shutdown()
