"""What other libraries make of our flags at the round limit, and of our `info`."""

import gc
import sys
import types

import gymnasium
import minari
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from torchrl.envs import PettingZooWrapper
from torchrl.objectives.value.functional import td0_return_estimate

import mutant_env
from mutant_env import Batch, Rules
from mutant_env.sb3 import LearnerVecEnv
from support import sample

ID = "mutant_env/Mutants-v0"
# Nobody can win in two rounds, so every game meets the limit and every reward is 0.
UNWINNABLE = Rules(max_rounds=2)
SB3_ENVS = pytest.mark.parametrize(
    "make",
    [lambda: gymnasium.make(ID, rules=UNWINNABLE), lambda: LearnerVecEnv(UNWINNABLE, 2, seed=0)],
    ids=["gymnasium", "vec_env"],
)


@SB3_ENVS
@pytest.mark.parametrize("algorithm", [PPO, MaskablePPO])
def test_stock_ppo_does_not_bootstrap_through_the_round_limit(algorithm, make):
    model = algorithm("MlpPolicy", make(), n_steps=32, batch_size=32, n_epochs=1, device="cpu")
    torch.nn.init.constant_(model.policy.value_net.bias, 5.0)
    buffer = model.learn(32).rollout_buffer
    assert buffer.episode_starts[1:].sum() > 3
    assert not buffer.rewards.any()


@SB3_ENVS
def test_stock_dqn_takes_the_round_limit_for_a_terminal_state(make):
    model = DQN("MlpPolicy", make(), buffer_size=64, learning_starts=64, device="cpu")
    buffer = model.learn(32).replay_buffer
    assert buffer.dones.sum() > 3
    assert not buffer.timeouts.any()


@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested using")
@pytest.mark.parametrize("mask_in_info", [False, True])
def test_torchrl_does_not_bootstrap_through_the_round_limit(mask_in_info):
    aec_env = mutant_env.env(UNWINNABLE, mask_in_info=mask_in_info)
    last = PettingZooWrapper(aec_env, use_mask=True, seed=0).rollout(200)["next"][-1]
    assert last["truncated"].all()
    target = td0_return_estimate(1.0, torch.ones(1), torch.zeros(1), last["terminated"])
    assert target.item() == 0


def test_a_batch_and_the_vector_environment_set_both_flags():
    batch = Batch(UNWINNABLE, 1)
    while not len((result := batch.step(batch.masks.argmax(axis=1))).rows):
        assert (result.terminated[0], result.truncated[0]) == (False, False)
    assert (result.terminated[0], result.truncated[0]) == (True, True)

    envs = gymnasium.make_vec(ID, 4, rules=UNWINNABLE)
    envs.reset(seed=0)
    flags = np.array([envs.step(np.zeros(4, int))[2:4] for _ in range(20)])
    assert flags.any()
    assert (flags[:, 0] == flags[:, 1]).all()


def test_a_step_limit_truncates_without_terminating():
    env, envs = (make(ID, max_episode_steps=1) for make in (gymnasium.make, gymnasium.make_vec))
    env.reset(seed=0)
    envs.reset(seed=0)
    assert env.step(0)[2:4] == (False, True)
    assert np.ravel(envs.step([0])[2:4]).tolist() == [False, True]


def layout(info):
    return {key: (type(value), np.shape(value)) for key, value in info.items()}


@pytest.mark.parametrize("name", [ID, "mutant_env/Wasteland-v1"])
def test_info_has_one_layout_and_holds_only_what_the_learner_knows(name):
    env, rng = gymnasium.make(name, max_rounds=2), np.random.default_rng(0)
    first = info = env.reset(seed=0)[1]
    assert first.keys() == {"action_mask", "seat", "illegal_action", "win_share"}
    terminated = False
    while not terminated:
        assert info["win_share"] == 0
        assert (info["action_mask"] == env.unwrapped.game.action_mask(first["seat"])).all()
        *_, terminated, _, info = env.step(sample(info["action_mask"], rng))
        assert layout(info) == layout(first)
    assert info["win_share"] == env.unwrapped.game.win_shares()[first["seat"]]


@pytest.mark.filterwarnings("ignore:Implicitly cleaning up")  # Minari's temporary folders.
def test_minaris_collector_records_the_infos(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    # The collector needs JAX for `tree_map` alone, and torch's does the same.
    monkeypatch.setitem(sys.modules, "jax", types.SimpleNamespace(tree_util=torch.utils._pytree))
    monkeypatch.setitem(sys.modules, "jax.tree_util", torch.utils._pytree)
    env = minari.DataCollector(gymnasium.make(ID, max_rounds=2), record_infos=True)
    for seed in (0, None):
        env.reset(seed=seed, options={"minari_autoseed": True})
        while not env.step(0)[2]:
            pass
    metadata = dict.fromkeys(("algorithm_name", "author", "author_email", "description"), "test")
    dataset = env.create_dataset("mutants/passes-v0", ID, code_permalink="test", **metadata)
    del env
    gc.collect()
    assert len(dataset) == 2
    for episode in dataset:
        assert episode.infos["action_mask"].shape == (len(episode) + 1, UNWINNABLE.action_count)
        assert episode.infos["win_share"].shape == (len(episode) + 1,)
        assert episode.terminations[-1]
