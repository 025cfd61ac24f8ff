"""An SB3 model that has just been trained plays wherever its file does."""

import copy

import numpy as np
import pandas as pd
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO

import mutant_agents
from mutant_env import Batch, Rules
from mutant_env.sb3 import LearnerVecEnv
from mutant_experiments import tournament

pytestmark = pytest.mark.slow
RULES = Rules(max_rounds=5)
OPTIONS = {
    MaskablePPO: {"n_steps": 16, "batch_size": 32},
    PPO: {"n_steps": 16, "batch_size": 32},
    A2C: {},
    DQN: {"buffer_size": 64, "learning_starts": 4},
}


@pytest.fixture
def model(algorithm, tmp_path):
    """Trained, and saved as model.zip. Its open TensorBoard logger cannot be pickled."""
    env = LearnerVecEnv(RULES, 2, mutant_agents.load("builder", RULES))
    model = algorithm(
        "MlpPolicy", env, seed=0, device="cpu", tensorboard_log=str(tmp_path), **OPTIONS[algorithm]
    )
    model.learn(32).save(tmp_path / "model.zip")
    yield model
    model.logger.close()


def actions(agent):
    """With every action allowed, so that any change of the weights shows."""
    batch = Batch(RULES, 100, seed=0)
    return agent.act(batch.observations, np.ones_like(batch.masks), np.arange(100)).tolist()


@pytest.mark.parametrize("algorithm", OPTIONS)
def test_its_agent_can_be_copied_and_keeps_the_weights_that_it_was_given(model, tmp_path):
    agent = mutant_agents.load(model, RULES)
    copied = copy.deepcopy(agent)
    with torch.no_grad():
        for weights in model.policy.parameters():
            weights.normal_()
    expected = actions(mutant_agents.load(tmp_path / "model.zip", RULES))
    assert actions(agent) == actions(copied) == expected
    assert actions(mutant_agents.load(model, RULES)) != expected


@pytest.mark.parametrize("algorithm", [MaskablePPO])
def test_it_plays_under_the_referee(model, tmp_path):
    def games(agent, out, **options):
        tournament({"a": agent, "b": "raider"}, RULES, games=4, workers=1, out=out, **options)
        return pd.read_csv(out / "games.csv")[["deal", "decisions"]].to_numpy().tolist()

    refereed = games(model, tmp_path / "object", on_error="forfeit", secret_deals=False)
    assert refereed == games(tmp_path / "model.zip", tmp_path / "file")
