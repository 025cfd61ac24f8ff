"""Workers, resuming, and agents that fail."""

import os
import re
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pytest

from mutant_env import Game, RandomAgent, Rules, observation_fields
from mutant_experiments import AgentError, tournament
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.runs.workers import in_worker, local

AGENTS = ["heuristic", "builder", "raider"]


def games_csv(folder):
    return (folder / "games.csv").read_bytes()


def after_a_worker(work, marker, task):
    """Hold the main process back until a worker has taken a task."""
    if in_worker():
        marker.touch()
    deadline = time.monotonic() + 120
    while not marker.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    return work(task)


@pytest.mark.slow
def test_two_workers_play_the_same_games_as_one(tmp_path, monkeypatch):
    def run_both(work, tasks, workers, run=local.run):
        return run(partial(after_a_worker, work, tmp_path / "worked"), tasks, workers)

    tournament(AGENTS, games=600, workers=1, out=tmp_path / "one")
    monkeypatch.setattr(local, "run", run_both)
    tournament(AGENTS, games=600, workers=2, out=tmp_path / "two")
    assert (tmp_path / "worked").exists()
    assert games_csv(tmp_path / "one") == games_csv(tmp_path / "two")


@pytest.mark.slow
def test_a_killed_workers_task_is_done_again(tmp_path):
    def die_once(task):
        if in_worker() and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return after_a_worker(lambda task: task * task, tmp_path / "worked", task)

    assert sorted(local.run(die_once, range(5), 2)) == [(task, task * task) for task in range(5)]
    assert (tmp_path / "died").exists()


REPORT_THREADS = """
import os, pathlib, time
from mutant_experiments.runs.workers import in_worker, local

def work(task):
    if in_worker():
        pathlib.Path("threads").write_text(os.environ.get("VECLIB_MAXIMUM_THREADS", "any"))
    for _ in range(1200):
        if not any(os.path.exists(name) for name in ("threads", "ran")):
            time.sleep(0.05)

list(local.run(work, range(2), 2))
"""


@pytest.mark.slow
def test_a_worker_uses_one_thread_and_runs_no_file_of_the_working_folder(tmp_path):
    (tmp_path / "random.py").write_text("open('ran', 'w')")
    subprocess.run([sys.executable, "-P", "-c", REPORT_THREADS], cwd=tmp_path, check=True)
    assert not (tmp_path / "ran").exists()
    assert (tmp_path / "threads").read_text() == "1"


def test_an_interrupted_run_resumes_without_losing_or_repeating_a_game(tmp_path, monkeypatch):
    tournament(AGENTS, games=640, workers=1, out=tmp_path / "whole")
    play, played = Contest.play, []

    def interrupt_once(self, part):
        played.append(part)
        if len(played) == 6:
            raise KeyboardInterrupt
        return play(self, part)

    monkeypatch.setattr(Contest, "play", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        tournament(AGENTS, games=640, workers=1, out=tmp_path / "cut")
    tournament(AGENTS, games=640, workers=1, out=tmp_path / "cut", resume=True)
    assert played == [*range(6), *range(5, 16)]
    assert games_csv(tmp_path / "cut") == games_csv(tmp_path / "whole")


class Faulty(RandomAgent):
    """Fails on an opening hand of two Humans."""

    def choose(self, observations, masks, seeds):
        fields = observation_fields(observations)
        unlucky = (fields["hand"][:, 0, 0] == 2) & (fields["first"][:, 0] == 1)
        unlucky &= fields["move_kind"].sum(axis=(1, 2)) == 0
        unlucky &= fields["round"] < 0.003
        return np.where(unlucky, self.fail(unlucky), super().choose(observations, masks, seeds))

    def fail(self, unlucky):
        return 38


class Raising(Faulty):
    def fail(self, unlucky):
        return 1 // int(not unlucky.any())


@pytest.mark.parametrize(
    ("agent", "fault"),
    [("Faulty", r"\b38\b"), ("Raising", "ZeroDivisionError")],
)
def test_a_failing_agent_is_named_with_the_deal_that_shows_it(agent, fault, tmp_path):
    with pytest.raises(AgentError, match=f"test_workers:{agent}.*{fault}") as caught:
        tournament(["builder", f"test_workers:{agent}"], games=2000, workers=1, out=tmp_path)
    deal = int(re.search(r"deal=(\d+)", str(caught.value))[1])
    assert Game(Rules(), deal).position()["seats"][0]["hand"] == "HH"
