"""Each of these fails if its training key does nothing."""

import itertools
import time

import numpy as np
import pytest

import mutant_agents
from mutant_experiments import load_config, train
from mutant_experiments.training.learner import InitialState
from mutant_experiments.training.ppo import PPOLearner
from support import TINY


def learner_after_a_rollout(progress=0.0, rules=None, **training):
    settings = TINY | {"opponents": "random"} | training
    config = load_config({"rules": rules or {}, "training": settings})
    agents = {"random": mutant_agents.load("random", config.game_rules())}
    learner = PPOLearner(config, agents, InitialState())
    learner.improve(progress)
    return learner


def rewards(**options):
    return learner_after_a_rollout(**options).rollout_buffer.rewards


def test_shaping_pays_for_a_lead_and_fades_to_nothing():
    true = rewards()
    shaped = rewards(shaping=1) - true
    assert np.count_nonzero(shaped) > shaped.size / 10
    assert rewards(shaping=2) - true == pytest.approx(2 * shaped, abs=1e-6)
    assert rewards(shaping=1, progress=0.45) - true == pytest.approx(shaped / 2, abs=1e-6)
    assert (rewards(shaping=1, progress=0.9) == true).all()


def test_the_stall_penalty_is_taken_from_unfinished_games_alone():
    short = {"rules": {"walls_per_vat": 1, "mutants_to_win": 1, "max_rounds": 3}}
    true = rewards(**short, stall_penalty=0)
    taken = true - rewards(**short, stall_penalty=0.25)
    assert set(np.unique(taken)) == {0, 0.25}
    assert true.any()
    assert not true[taken > 0].any()


@pytest.mark.parametrize(("final", "weight"), [(None, 0.2), (0.0, 0.05), (0.6, 0.5)])
def test_the_entropy_weight_moves_to_final_entropy(final, weight):
    moving = learner_after_a_rollout(0.75, entropy=0.2, final_entropy=final).weights()
    for fixed, same in ((weight, True), (weight + 0.3, False)):
        steady = learner_after_a_rollout(0.75, entropy=fixed).weights()
        assert np.allclose(moving["policy.bias"], steady["policy.bias"], atol=1e-7) == same


def test_max_minutes_stops_a_training_with_steps_to_go(tmp_path, monkeypatch):
    clock = itertools.count(step=10)  # So each rollout takes ten seconds.
    monkeypatch.setattr(time, "perf_counter", lambda: next(clock))
    trained = train({"training": TINY | {"steps": 20 * 512, "max_minutes": 1}}, out=tmp_path)
    assert (trained.steps, trained.seconds) == (6 * 512, 60)
    assert trained.curve[-1]["steps"] == trained.steps
    assert trained.to_dict()["planned_steps"] == 20 * 512
    assert f"{20 * 512:,}" in (tmp_path / "report.html").read_text("utf-8")


def test_ppo_does_not_bootstrap_through_the_round_limit():
    """Nobody wins in one round, so a game's last step must return 0 whatever the critic says."""
    config = load_config({"rules": {"max_rounds": 1}, "training": TINY | {"stall_penalty": 0}})
    agents = {
        name: mutant_agents.load(name, config.game_rules()) for name in config.training.opponents
    }
    learner = PPOLearner(config, agents, InitialState())
    learner.policy.set_weights(learner.weights() | {"value.bias": np.float32([5])})
    learner.improve(0.0)
    buffer = learner.rollout_buffer
    last_steps = buffer.episode_starts[1:] > 0
    assert (last_steps.any(), buffer.values.min() > 4) == (True, True)
    assert buffer.returns[:-1][last_steps] == pytest.approx(0, abs=1e-5)
