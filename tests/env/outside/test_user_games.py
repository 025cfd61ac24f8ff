"""A user's class as a game: its rules, its batches and its environments."""

import copy
import pickle
import runpy
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import mutant_agents
import mutant_env
from mutant_agents.networks.gru import GruAgent, layer_sizes
from mutant_agents.networks.layers import tensor_shapes
from mutant_agents.networks.mlp import MlpAgent
from mutant_env import (
    Batch,
    Context,
    GameError,
    InputError,
    Player,
    RulesError,
    game_rules,
    new_game,
)
from mutant_env.games import parse_rules
from mutant_env.outside.registry import ChangedGameWarning
from mutant_experiments import Config
from outside_games import write_race

WIN = "self.winners, self.to_act = [self.to_act], None"


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_settings_are_switches_with_the_types_of_their_defaults():
    rules = game_rules(write_race(), players=3, STONES=1, bonus=0.5, order=[1, 0])
    assert rules.to_dict() == {"players": 3, "stones": 1, "bonus": 0.5, "order": [1, 0]}
    assert (rules.sides, rules.action_count) == ((0, 1, 2), 3)
    assert len({rules, pickle.loads(pickle.dumps(rules)), game_rules("Race.py")}) == 2
    for switches, cause in [
        ({"stone": 3}, "stones"),
        ({"stones": "many"}, "whole number"),
        ({"stones": 0}, "must be a stone"),
        ({"players": 1}, "from 2 to 16"),
    ]:
        with pytest.raises(RulesError, match=cause):
            game_rules("Race.py", **switches)


@pytest.mark.parametrize(
    ("changes", "extra", "cause"),
    [
        ({"def play": "def step"}, "", "has no play"),
        ({"moves = [1, 2, 3]": "moves = {1, 2, 3}"}, "", "must be a list"),
        ({"moves = [1, 2, 3]": "moves = ['a', 'A']"}, "", "twice"),
        ({"self, seed, ": "self, "}, "", "seed"),
        ({"players=2": "players"}, "", "needs a default"),
        ({"order=": "sides="}, "", "sides is taken"),
        ({"big takes": "rounds"}, "", "rounds is taken"),
        ({}, "    def heuristic(self, observation, legal, rng): ...", "staticmethod"),
        ({}, "class Other:\n    def legal_moves(self): ...", "Race, Other"),
        ({}, "1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_class_that_is_no_game_is_refused_with_the_cause(changes, extra, cause):
    with pytest.raises(InputError, match=cause):
        game_rules(write_race(changes, extra))


def test_a_subclass_is_the_files_game_and_a_class_can_be_passed_itself():
    write_race(extra="class Short(Race):\n    moves = [1, 2]")
    assert game_rules("Race.py").action_count == 2
    assert game_rules("Race.py:Race").action_count == 3
    assert game_rules(runpy.run_path("Race.py")["Short"], stones=2).action_count == 2


def test_a_stored_name_runs_no_file_and_a_change_is_noticed():
    write_race({"import random": "import random, helper"})
    Path("helper.py").write_text("X = 1")
    with pytest.raises(InputError, match="may not start"):
        parse_rules("race.py", {})
    assert not Path("was-run").exists()
    before = game_rules("Race.py")
    assert parse_rules("race.py", {}) == before
    Path("helper.py").write_text("X = 22")
    mutant_env.outside.rules.OPENED.clear()
    after = game_rules("Race.py")
    with pytest.warns(ChangedGameWarning):
        assert parse_rules(before.game, {}) == after != before


@pytest.mark.parametrize(
    ("ending", "shares", "truncated"),
    [
        ("self.winners, self.to_act = [1], None", [0, 1, 0], False),
        ("self.winners, self.to_act = [0, 2], None", [0.5, 0, 0.5], False),
        ("self.to_act = None", [1 / 3] * 3, False),
        ("self.unfinished, self.to_act = True, None", [0, 0, 0], True),
    ],
)
def test_no_winner_is_a_draw_unless_the_game_was_cut_off(ending, shares, truncated):
    rules = game_rules(write_race({WIN: ending}), players=3, stones=1)
    batch, agent = Batch(rules, 1, deals=[0]), mutant_env.RandomAgent(rules)
    while not batch.done:
        result = batch.step(batch.ask(agent))
    assert result.win_shares.tolist() == [shares]
    assert (result.terminated[0], result.truncated[0]) == (True, truncated)


def test_a_team_wins_together():
    rules = game_rules(
        write_race(extra="    def teams(self): return [*'aba'][: self.players]"), players=3
    )
    games = [mutant_agents.play_game(["random"] * 3, rules, deal) for deal in range(20)]
    assert {tuple(game.win_shares()) for game in games} == {(1, 0, 1), (0, 1, 0)}


@pytest.mark.parametrize("stones", [1, 7])
def test_a_batch_plays_the_same_games_as_single_ones_even_with_no_choice(stones):
    rules = game_rules(write_race(), stones=stones)
    batch = Batch(rules, 7, deals=range(30), skip_forced=True, tallies=True)
    agent, played = mutant_env.RandomAgent(rules), {}
    while not batch.done:
        result = batch.step(batch.ask(agent))
        for deal, *outcome in zip(
            result.deals, result.win_shares.tolist(), result.decisions, result.tallies, strict=True
        ):
            played[deal] = outcome
    for deal, (shares, decisions, tally) in played.items():
        game = mutant_agents.play_game(["random"] * 2, rules, deal)
        assert (shares, decisions) == (game.win_shares().tolist(), game.decisions)
        moves = [entry.move for entry in game.log(open_cards=True)]
        assert tally["measure_big_takes"] == moves.count("3")
    assert len(played) == 30


def test_a_seat_is_given_neither_another_seats_observation_nor_its_moves():
    rules = game_rules(write_race(), stones=20)
    game, views = new_game(rules, 3), []

    class Watcher(Player):
        def choose(self, view):
            views.append((view.observation, view.text + repr(view.position), view.events))
            return "2"

    secrets = [game.observe(seat)[-1] for seat in (0, 1)]
    mutant_agents.play_game(["random", Watcher], rules, 3)
    for observation, text, events in views:
        assert observation[-1] == secrets[1]
        assert f"{secrets[1]:g}" in text
        assert f"{secrets[0]:g}" not in text
        assert {tuple(event) for event in events.tolist()} <= {(2, 0), (1, 2)}
    game.play("3")
    assert [game.log(seat)[0].move for seat in (0, 1, None)] == ["3", "?", "?"]
    assert not game.action_mask(0).any()
    assert game.position(0)["labels"] == {}


@pytest.mark.slow
def test_another_process_gets_the_game_with_a_config_and_needs_no_file():
    write_race({"import random": "import random, helper", "randrange(3)": "randrange(helper.N)"})
    Path("helper.py").write_text("N = 1")
    config = pickle.dumps(Config(rules=game_rules("Race.py", stones=2)))
    Path("Race.py").unlink()
    Path("helper.py").unlink()
    code = "import pickle, sys, mutant_env; config = pickle.load(sys.stdin.buffer); "
    code += "print(mutant_env.new_game(config.game_rules(), 0).legal_moves())"
    worker = subprocess.run([sys.executable, "-c", code], input=config, capture_output=True)
    assert worker.stdout.decode().strip() == "['1', '2']", worker.stderr


def test_a_game_and_a_batch_can_be_copied_in_the_middle():
    batch = Batch(game_rules(write_race(), stones=20), 3, history=2)
    batch.step([0, 1, 2])
    for twin in (copy.deepcopy(batch), pickle.loads(pickle.dumps(batch))):
        twin.step([1, 1, 1])
        assert twin.history(0)[:, 0].tolist() == [[1, 1], [1, 2], [1, 3]]
    assert batch.to_act.tolist() == [1, 1, 1]


@pytest.mark.filterwarnings("ignore::UserWarning")  # They advise on bounds and on names.
def test_the_environments_pass_their_libraries_checks():
    api_test(mutant_env.env(game=write_race(), players=3), num_cycles=50)
    seed_test(lambda: mutant_env.env(game="Race.py"))
    check_env(gymnasium.make("mutant_env/AnyGame-v0", game="Race.py", stones=12).unwrapped)
    envs = gymnasium.make_vec("mutant_env/AnyGame-v0", 8, rules=game_rules("Race.py"))
    _, infos = envs.reset(seed=0)
    rewards = []
    for _ in range(10):
        _, reward, _, truncated, infos = envs.step(infos["action_mask"].argmax(axis=1))
        rewards += reward.tolist()
        assert not truncated.any()
    assert set(rewards) == {-1, 0, 1}


def test_networks_read_negative_observations():
    rules, rng = game_rules(write_race()), np.random.default_rng(0)
    observations, masks = rng.normal(size=(6, 5)).astype(np.float32), np.ones((6, 3), np.int8)

    def random_weights(layers):
        shapes = tensor_shapes(layers)
        return {name: rng.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}

    weights = random_weights({"hidden.0": (5, 4), "policy": (4, 3), "value": (4, 1)})
    hidden = np.maximum(observations @ weights["hidden.0.weight"].T + weights["hidden.0.bias"], 0)
    odds = np.exp(hidden @ weights["policy.weight"].T + weights["policy.bias"])
    found = MlpAgent(rules, weights).probabilities(observations, masks)
    np.testing.assert_allclose(found, odds / odds.sum(axis=1, keepdims=True), atol=1e-5)

    # Negating both the inputs and their weights must change nothing.
    weights, policies = random_weights(layer_sizes(5, [4, 2], 3)), []
    for sign in (1, -1):
        agent = GruAgent(rules, weights | {"encoder.weight": sign * weights["encoder.weight"]})
        zeros = np.zeros(6, np.int64)
        context = Context(zeros, zeros, zeros == 0, np.zeros((6, 2), np.float32), None)
        policies.append(agent.probabilities_in(context, sign * observations, masks))
    np.testing.assert_allclose(*policies, atol=1e-5)


def test_a_batch_stops_at_a_game_that_never_ends_before_it_deals_thousands():
    rules = game_rules(write_race({"self.stones -= move": "pass"}, "    max_moves = 500"))
    with pytest.raises(GameError, match="not ended") as failure:
        Batch(rules)
    assert len(failure.value.moves) == 500
