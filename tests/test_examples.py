import runpy
import sys
import threading
import types
from pathlib import Path

import pytest
import torch

from mutant_env import Batch, Rules, rules_text, wasteland
from mutant_experiments import load_config, train

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(autouse=True)
def one_thread_in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    previous_threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(previous_threads)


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
    config = self_play.Config(
        small, steps=100_000, lanes=256, kl_to_average=0.05, opponents=("random",), games=1000
    )
    assert self_play.main(config)["random"].rates["mine"].low > 0.6


@pytest.mark.slow
@pytest.mark.parametrize(("game", "rounds"), [("mutants", 9), ("wasteland-v1", 3)])
def test_self_play_is_a_learner_for_either_game(game, rounds):
    settings = {"lanes": 16, "rollout_steps": 4, "minibatch": 32, "policy_width": 8}
    training = {"learner": EXAMPLES / "self_play.py", "steps": 128, "settings": settings}
    training |= {"baselines": ["random"], "evaluations": 2, "evaluation_games": 2}
    trained = train({"game": game, "rules": {"max_rounds": rounds}, "training": training})
    assert [row["steps"] for row in trained.curve] == [0, 64, 128]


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


def test_self_play_keeps_an_unfinished_game_zero_sum(self_play):
    # Nobody can win in one round, and with these two, the critic's target is the reward itself.
    config = self_play.Config(Rules(max_rounds=1), lanes=8, gamma=0, gae_lambda=0)
    policy, critic = self_play.make_mlp(172, 8, 64), self_play.make_mlp(175, 8, 2)
    rollout = self_play.collect_rollout(
        Batch(config.rules, 8, skip_forced=True), policy, critic, config
    )
    assert {tuple(row) for row in rollout.returns.tolist()} == {(0, 0)}


@pytest.fixture
def nfsp():
    return types.SimpleNamespace(**runpy.run_path(str(EXAMPLES / "nfsp.py")))


def test_nfsp_follows_each_seat_to_its_next_decision(nfsp):
    # In one lane: seat 0 acts twice, and seat 1 acts and wins. Then seat 0 starts a new game.
    replay = nfsp.ReplayBuffer(10)
    collector = nfsp.TransitionCollector(Batch(Rules(), 1), replay)
    for step, seat in enumerate([0, 0, 1, 0]):
        seen = torch.full((1, 172), float(step))
        decisions = nfsp.Decisions(seen, torch.ones(1, 64, dtype=torch.bool), torch.tensor([step]))
        rewards = torch.tensor([[-1.0, 1.0] if step == 2 else [0.0, 0.0]])
        collector.add_step(torch.tensor([seat]), decisions, rewards, torch.tensor([step == 2]))
    stored = nfsp.Transitions(*(column[: replay.rows_seen] for column in replay.columns))
    assert stored.actions.tolist() == stored.observations[:, 0].tolist() == [0, 1, 2]
    assert stored.rewards.tolist() == [0, -1, 1]
    assert stored.ended.tolist() == [False, True, True]
    assert stored.next_observations[0, 0] == 1


def test_nfsp_keeps_old_decisions_as_often_as_new_ones(nfsp):
    torch.manual_seed(0)
    reservoir = nfsp.Reservoir(2000)
    for rows in torch.arange(20_000).split(100):
        reservoir.add((rows,))
    by_quarter = (reservoir.columns[0] // 5000).bincount()
    assert by_quarter.tolist() == pytest.approx([500] * 4, abs=100)


@pytest.mark.slow
def test_nfsp_learns_under_train():
    config = load_config(EXAMPLES / "nfsp.yaml").changed(
        rules=Rules(walls_per_vat=1, mutants_to_win=1, max_rounds=6)
    )
    keys = {"steps": 60_000, "baselines": ["random"], "evaluations": 1, "evaluation_games": 2000}
    settings = {"lanes": 256, "anticipatory": 0.5, "learning_rate": 0.01}
    first, last = train(config.changed(training=keys | {"settings": settings})).curve
    assert last["low"] > first["high"]


@pytest.fixture
def language_model():
    return types.SimpleNamespace(**runpy.run_path(str(EXAMPLES / "language_model.py")))


def test_a_language_model_that_reads_the_list_wins(language_model):
    def ask(prompt):
        lines = prompt.partition("Your legal moves:")[2].splitlines()
        preferences = (". make", ". load", ". wall", ". push G", ". push", ". pass")
        return next(line for preference in preferences for line in lines if preference in line)

    counts = language_model.evaluate(ask, Rules(walls_per_vat=1, mutants_to_win=1), games=20)
    assert (counts["games"], counts["invalid"]) == (20, 0)
    assert counts["wins"] > 10
    assert f"{counts['wins']} of 20" in language_model.summary(counts)


@pytest.mark.parametrize(
    "rules", [Rules(max_rounds=2), wasteland.Rules(max_rounds=1)], ids=["cards", "wasteland"]
)
def test_a_language_model_gets_one_retry_and_its_invalid_replies_are_counted(language_model, rules):
    def valid_on_retry(prompt):
        assert prompt.startswith(rules_text(rules))
        return "'1'." if "'Hm'" in prompt else "Hm"

    counts = language_model.evaluate(valid_on_retry, rules, games=2)
    assert counts["replies"] == 2 * counts["invalid"] == 2 * counts["decisions"] > 0
    assert counts["random"] == 0
    counts = language_model.evaluate(lambda prompt: "Hm", rules, games=2)
    assert counts["invalid"] == 2 * counts["random"] == 2 * counts["decisions"] > 0


def test_a_language_models_opponent_may_be_a_file(language_model, monkeypatch, capsys):
    monkeypatch.setattr(sys, "path", [*sys.path])
    code = "import mutant_env\nprint('ran')\nagent = mutant_env.RandomAgent"
    Path("mine.py").write_text(code)
    rules = Rules(max_rounds=2)
    counts = language_model.evaluate(lambda prompt: "2", rules, "mine.py", games=4)
    assert capsys.readouterr().out == "ran\n"
    assert counts == language_model.evaluate(lambda prompt: "2", rules, "random", games=4)


def test_many_games_wait_for_a_language_model_at_once(language_model):
    barrier, waited = threading.Barrier(6, timeout=120), threading.local()

    def ask(prompt):
        if not hasattr(waited, "once"):
            waited.once = barrier.wait()
        return "2"

    rules = Rules(max_rounds=3)
    alone = language_model.evaluate(lambda prompt: "2", rules, games=6, at_once=1)
    assert language_model.evaluate(ask, rules, games=6, at_once=6) == alone
