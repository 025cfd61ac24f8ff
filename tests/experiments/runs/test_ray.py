"""Real Ray clusters, on loopback."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import ray
from ray.cluster_utils import Cluster

from mutant_agents.checkpoint import open_checkpoint
from mutant_env import InputError, Rules
from mutant_experiments import AgentError, experiment, tournament
from mutant_experiments.runs.workers.loopback import on_loopback
from mutant_experiments.runs.workers.serialization import lost_worker_error
from support import TINY

pytestmark = [
    # Ray leaves log files and processes to the garbage collector.
    pytest.mark.filterwarnings("ignore::ResourceWarning"),
    pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning"),
    pytest.mark.xdist_group("ray"),
]
# Plays as `heuristic`. On Ray it notes its node, and kills its process once, in mid-part.
WITNESS = """
import os, signal, sys
from pathlib import Path
import mutant_agents

class Witness:
    def __init__(self, rules):
        self.agent, self.calls = mutant_agents.load("heuristic", rules), 0

    def act(self, *rows):
        self.calls += 1
        if self.calls == 5 and os.getpid() != {driver}:
            notes = Path({notes!r})
            (notes / ("node-" + sys.modules["ray"].get_runtime_context().get_node_id())).touch()
            if len(list(notes.glob("node-*"))) == 2 and not (notes / "killed").exists():
                (notes / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)
        return self.agent.act(*rows)
"""


@pytest.fixture(scope="module")
def address():
    with on_loopback():
        cluster = Cluster(initialize_head=True, head_node_args={"include_dashboard": False})
        try:
            cluster.add_node()
            yield cluster.address
        finally:
            cluster.shutdown()


def games_csv(folder):
    return (folder / "games.csv").read_bytes()


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="sends POSIX signals")
def test_two_nodes_play_the_same_rows_when_a_worker_is_killed(address, tmp_path, monkeypatch):
    # The relative path means nothing to the workers, which run in another folder.
    monkeypatch.chdir(tmp_path)
    Path("witness.py").write_text(WITNESS.format(driver=os.getpid(), notes=str(tmp_path)))
    agents = ["witness.py", "builder", "raider"]
    tournament(agents, games=3000, workers=1, out="one")
    tournament(agents, games=3000, backend="ray", address=address, out="ray")
    assert len(list(tmp_path.glob("node-*"))) == 2
    assert (tmp_path / "killed").exists()
    assert games_csv(tmp_path / "one") == games_csv(tmp_path / "ray")
    assert not ray.is_initialized()


@pytest.mark.slow
def test_trainings_come_back_from_the_cluster_as_they_come_out_here(address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = {"training": TINY, "experiment": {"seeds": 2}, "tournament": {"games": 16}}
    experiment(config, workers=1, out="here")
    experiment(config, address=address, out="there")
    for run in ("setting-1/seed-0", "setting-1/seed-1"):
        here, there = (tmp_path / place / run for place in ("here", "there"))
        assert open_checkpoint(here).files == open_checkpoint(there).files
        assert games_csv(here) == games_csv(there)
        assert any(there.glob("tensorboard/events*"))


@pytest.mark.slow
def test_an_agents_fault_comes_back_with_its_deal(address, tmp_path):
    class Wrong:
        def act(self, observations, masks, seeds=None):
            return masks.argmin(axis=1)

    with pytest.raises(AgentError) as caught:
        tournament([Wrong, "builder"], Rules(), games=40, address=address, out=tmp_path)
    assert caught.value.agent == "Wrong"
    assert f"deal={caught.value.deal}" in str(caught.value)


@pytest.mark.slow
def test_the_command_starts_a_ray_of_its_own(tmp_path):
    tournament(["builder", "raider"], games=200, workers=1, out=tmp_path / "one")
    line = "tournament builder raider --games 200 --backend ray --workers 1 --out ray"
    (tmp_path / "numba.py").write_text("raise SystemExit('a file in the working folder was run')")
    command = [sys.executable, "-P", "-m", "mutant_experiments", *line.split()]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert games_csv(tmp_path / "one") == games_csv(tmp_path / "ray")


@pytest.mark.slow
def test_an_address_with_no_cluster_is_refused_at_once(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match=address):
            tournament(["builder", "raider"], address=address, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


OUT_OF_MEMORY_SCRIPT = """
import time
from mutant_env import InputError
from mutant_experiments.runs.workers import Workers

try:
    list(Workers(1, "ray").run(lambda task: time.sleep(600), [7]))
except InputError as error:
    print(error)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Ray monitors memory only on Linux")
def test_a_task_that_the_memory_monitor_keeps_killing_is_given_up():
    environment = os.environ | {"RAY_memory_usage_threshold": "0.0001"}
    command = [sys.executable, "-c", OUT_OF_MEMORY_SCRIPT]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as driver:
        try:
            printed = driver.communicate(timeout=120)[0]
        finally:
            driver.send_signal(signal.SIGINT)  # So that it stops its Ray.
    assert str(lost_worker_error(7)) in printed
