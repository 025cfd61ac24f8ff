import json
import random
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import mutant_agents
from mutant_agents.checkpoint import open_checkpoint
from mutant_agents.networks.mlp import MlpAgent
from mutant_env import Batch, InputError, Rules
from mutant_experiments import benchmark, load_config, tournament, train
from mutant_experiments.training import flat_network
from mutant_experiments.training.opponent_pool import OpponentPool
from support import TINY


def config(rules=None, seed=0, **training):
    return {"rules": rules or {}, "seed": seed, "training": TINY | training}


def curves(folder):
    events = EventAccumulator(str(folder / "tensorboard")).Reload()
    return {tag: [e.value for e in events.Scalars(tag)] for tag in events.Tags()["scalars"]}


@pytest.mark.slow
def test_a_benchmark_leaves_its_results_curves_and_checkpoint(tmp_path):
    tournament_section = {"tournament": {"agents": ["random", "heuristic"], "games": 60}}
    standings = benchmark(config(seed=3) | tournament_section, workers=1, out=tmp_path)
    assert set(standings.rates) == {"trained-ppo", "random", "heuristic"}
    assert len((tmp_path / "games.csv").read_text().splitlines()) == 61
    logged = curves(tmp_path)
    assert {"rollout/return", "train/entropy", "time/steps_per_second"} <= set(logged)
    assert len(logged["win_rate/builder"]) == 2
    index = json.loads((tmp_path / "checkpoint/checkpoint.json").read_text())
    assert (index["format_version"], index["observation_version"]) == (1, 1)
    assert (index["rules"], index["training"]["seed"]) == (Rules().to_dict(), 3)
    assert load_config(tmp_path / "config.yaml").resolved() == index["training"]["config"]


@pytest.mark.slow
def test_ppo_learns_from_nothing(tmp_path):
    settings = {"steps": 400_000, "lanes": 512, "minibatch": 512, "network": [64], "entropy": 0.01}
    rules = {"walls_per_vat": 2, "mutants_to_win": 1}
    trained = train(config(rules, opponents="random", **settings), out=tmp_path / "run")
    agents = {"ppo": trained.checkpoint, "random": "random"}
    standings = tournament(agents, Rules(**rules), games=1000, workers=1, out=tmp_path / "games")
    assert standings.rates["ppo"].low > 0.8


@pytest.mark.slow
def test_imitation_teaches_four_players_to_beat_a_table_of_raiders(tmp_path):
    settings = {"steps": 400_000, "imitation_steps": 400_000, "lanes": 512, "network": [128]}
    evaluation = {"baselines": "raider", "evaluation_games": 400, "evaluations": 1}
    trained = train(config({"players": 4}, **settings, **evaluation), out=tmp_path)
    assert trained.curve[-1]["low"] > 0.25


@pytest.mark.slow
def test_a_seed_fixes_the_weights_and_leaves_global_generators_alone(tmp_path):
    def weights(seed, name):
        settings = config(seed=seed, opponents=["self", "past", "builder"], shaping=1)
        return open_checkpoint(train(settings, out=tmp_path / name).folder).files["weights"]

    before = random.getstate(), torch.get_rng_state().tolist(), torch.get_num_threads()
    assert weights(0, "a") == weights(0, "b") != weights(1, "c")
    assert (random.getstate(), torch.get_rng_state().tolist(), torch.get_num_threads()) == before


def test_shaping_is_not_in_the_reported_return(tmp_path):
    train(config(shaping=1000, opponents="builder"), out=tmp_path)
    assert all(-1 <= value <= 1 for value in curves(tmp_path)["rollout/return"])


def test_the_agent_without_torch_plays_the_policy_that_torch_trained(tmp_path, monkeypatch):
    trained = train(config(imitation_steps=4096, learning_rate=0.02), out=tmp_path)
    agent = mutant_agents.load(trained.checkpoint, Rules())
    batch = Batch(Rules(), 200)
    for _ in range(30):
        batch.step(agent.act(batch.observations, batch.masks))
    monkeypatch.setattr(flat_network, "_HAS_BFLOAT16", False)
    network = flat_network.FlatNetwork([172, 32, 16], 64, torch.Generator())
    network.load_state_dict({name: torch.tensor(value) for name, value in agent.weights.items()})
    logits = network(torch.tensor(batch.observations))[0].detach()
    expected = logits.masked_fill(torch.tensor(batch.masks) == 0, -np.inf).softmax(dim=1).numpy()
    assert agent.probabilities(batch.observations, batch.masks) == pytest.approx(expected, abs=1e-5)
    row = int(np.abs(expected.max(axis=1) - 0.6).argmin())
    actions = agent.act(batch.observations[[row] * 5000], batch.masks[[row] * 5000])
    assert np.bincount(actions, minlength=64) / 5000 == pytest.approx(expected[row], abs=0.03)


def test_self_is_the_learner_and_past_is_drawn_from_even_snapshots():
    settings = load_config(config(opponents={"self": 2, "past": 1}, partners="self", snapshots=3))
    rules = Rules(teams="2v2")
    pool = OpponentPool(settings.training, {}, lambda: MlpAgent.with_zero_weights(rules))
    rng = np.random.default_rng(0)
    current_self, _, past = pool.opponents()
    zero_weights, drawn = current_self.weights, set()
    for step in range(100):
        pool.refresh(zero_weights | {"value.bias": np.float32([step])}, step / 100, rng)
        assert current_self.weights["value.bias"] == step
        drawn |= {past.weights["value.bias"].item()} if step >= 25 else set()
    assert drawn == {25, 50, 75}
    assert pool.partners() == [current_self]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_training_resumes_with_optimiser_pool_and_steps(stop, tmp_path):
    settings = config(steps=200 * 512, evaluations=40, opponents=["past", "builder"], snapshots=49)
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(settings))
    run = tmp_path / "run"
    command = [sys.executable, "-m", "mutant_experiments", "train", tmp_path / "config.yaml"]
    with subprocess.Popen([*command, "--out", run], stderr=subprocess.PIPE, text=True) as process:
        while not (run / "checkpoint/checkpoint.json").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(getattr(signal, stop))
        message = process.communicate()[1]
    assert stop == "SIGKILL" or (process.returncode == 130 and f"--resume --out {run}" in message)

    stopped = open_checkpoint(run)
    saved = stopped.tensors("training")
    assert 0 < stopped.training["steps"] < 200 * 512
    mutant_agents.load(run, Rules())
    trained = train(settings, out=run, resume=True)
    final = open_checkpoint(run).tensors("training")
    assert [row["steps"] for row in trained.curve] == list(range(5 * 512, 201 * 512, 5 * 512))
    assert final["optimizer.0.step"] == 200 * 2
    assert (final["snapshot.0.policy.weight"] == saved["snapshot.0.policy.weight"]).all()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"opponents": "buildr"}, "'builder'"),
        ({"baselines": "nobody"}, "nobody"),
        ({"start_from": "builder"}, "start_from.*'builder'"),
    ],
)
def test_a_bad_config_writes_nothing(settings, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        train(config(**settings), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
