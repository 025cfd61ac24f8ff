import runpy
import types
from pathlib import Path

import pytest
import torch

from mutant_env import Batch, Rules

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(autouse=True)
def one_thread_in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    usual = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(usual)


@pytest.mark.slow
def test_stock_maskable_ppo_learns():
    main = runpy.run_path(str(EXAMPLES / "maskable_ppo.py"))["main"]
    assert main(steps=10_000).rates["mine"].low > 0.6


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested using")
def test_torchrl_learns_by_self_play():
    main = runpy.run_path(str(EXAMPLES / "torchrl_self_play.py"))["main"]
    assert main(updates=12).rates["mine"].low > 0.6


@pytest.fixture
def self_play():
    return types.SimpleNamespace(**runpy.run_path(str(EXAMPLES / "self_play.py")))


@pytest.mark.slow
def test_self_play_on_a_batch_learns(self_play):
    small = Rules(walls_per_vat=2, mutants_to_win=1)
    config = self_play.Config(small, steps=100_000, lanes=256, opponents=("random",), games=1000)
    assert self_play.main(config)["random"].rates["mine"].low > 0.6


def test_self_play_credits_the_seat_that_acted(self_play):
    # In one lane: seat 0 acts twice, seat 2 acts, and seat 1 wins. Then a new game starts.
    seats = torch.tensor([[0], [0], [2], [1], [0]])
    ended = torch.tensor([[False], [False], [False], [True], [False]])
    rewards, values = torch.zeros(5, 1, 3), torch.zeros(6, 1, 3)
    rewards[3, 0] = torch.tensor([-0.5, 1, -0.5])
    values[1, 0] = torch.tensor([0.2, 0, -0.2])
    values[4, 0] = torch.tensor([0.1, 0.3, -0.4])
    values[5, 0] = torch.tensor([0.4, 0, -0.4])

    def estimate(gamma, gae_lambda):
        found = self_play.estimate_advantages(rewards, values, ended, seats, gamma, gae_lambda)
        return found[0][:, 0].tolist(), found[1][:, 0]

    advantages, returns = estimate(1, 1)
    assert advantages == pytest.approx([-0.5, -0.7, -0.5, 1, 0.3])
    torch.testing.assert_close(returns, torch.stack([rewards[3, 0]] * 4 + [values[5, 0]]))
    assert estimate(1, 0)[0] == pytest.approx([0.2, -0.2, 0, 1, 0.3])
    assert estimate(1, 0.5)[0] == pytest.approx([0.0375, -0.325, -0.25, 1, 0.3])
    assert estimate(0.5, 1)[0] == pytest.approx([-0.0625, -0.325, -0.25, 1, 0.1])


def test_self_play_pays_an_unfinished_game_as_a_loss(self_play):
    # Nobody can win in one round, and with these two, the critic's target is the reward itself.
    config = self_play.Config(Rules(max_rounds=1), lanes=8, gamma=0, gae_lambda=0)
    policy, critic = self_play.network(172, 8, 64), self_play.network(175, 8, 2)
    rollout = self_play.play(Batch(config.rules, 8, skip_forced=True), policy, critic, config)
    assert {tuple(row) for row in rollout.returns.tolist()} == {(0, 0), (-1, -1)}
