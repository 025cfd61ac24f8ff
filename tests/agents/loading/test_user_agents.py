"""Every way in which a researcher's agent enters."""

import ast
import json
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import gymnasium
import numpy as np
import pandas as pd
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO

import mutant_agents
from mutant_agents import play_game
from mutant_env import Batch, CheckedAgent, InputError, Player, RandomAgent, Rules
from mutant_experiments import AgentError, tournament
from support import PassingPlayer

RULES = Rules(max_rounds=15)
FORMS = {
    "batched class": """
        class Mine:
            def act(self, observations, masks, seeds=None):
                return last(masks)
    """,
    "factory": """
        class _Mine:
            def act(self, observations, masks, seeds=None):
                return last(masks)
        def make_agent(rules, seed):
            assert rules.max_rounds == 15
            return _Mine()
    """,
    "player": """
        from mutant_env import Player
        class Mine(Player):
            def choose(self, view):
                return view.legal_moves[-1]
    """,
}
HELPER = "def last(masks):\n    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)\n"


class Last(CheckedAgent):
    def choose(self, observations, masks, seeds):
        return (masks * np.arange(masks.shape[1])).argmax(axis=1)


def games_csv(agent, folder, **options):
    tournament({"mine": agent, "raider": "raider"}, RULES, games=40, out=folder, **options)
    return (folder / "games.csv").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
def test_a_file_plays_the_same_games_as_the_class_and_the_object(form, tmp_path):
    code = "\n".join(line[8:] for line in FORMS[form].splitlines())
    (tmp_path / "my agent.py").write_text(f"from helper import last\n{code}")
    (tmp_path / "helper.py").write_text(HELPER)
    agents = [tmp_path / "my agent.py", Last, Last(RULES), "test_user_agents:Last"]
    assert len({games_csv(a, tmp_path / str(n), workers=1) for n, a in enumerate(agents)}) == 1


def test_two_folders_may_each_have_a_helper_of_the_same_name(tmp_path):
    for action in (3, 4):
        (tmp_path / str(action)).mkdir()
        (tmp_path / f"{action}/helper.py").write_text(f"ACTION = {action}")
        (tmp_path / f"{action}/agent.py").write_text(
            "import helper\nclass A:\n    def act(self, *rows):\n        return helper.ACTION"
        )
    agents = [mutant_agents.load(tmp_path / f"{action}/agent.py", RULES) for action in (3, 4)]
    assert [agent.act() for agent in agents] == [3, 4]


@pytest.mark.slow
def test_a_class_from_a_notebook_reaches_the_workers(tmp_path):
    cell = (
        "import os, pathlib, time, mutant_env, mutant_experiments\n"
        "class Mine(mutant_env.Player):\n"
        "    def choose(self, view):\n"
        "        pathlib.Path(f'pid-{os.getpid()}').touch()\n"
        "        for _ in range(1200):\n"
        "            if len(list(pathlib.Path().glob('pid-*'))) > 1:\n"
        "                break\n"
        "            time.sleep(0.1)\n"
        "        return view.legal_moves[-1]\n"
        "mutant_experiments.tournament({'mine': Mine, 'raider': 'raider'},"
        " mutant_env.Rules(max_rounds=15), games=40, workers=2, out='run')"
    )
    subprocess.run([sys.executable, "-c", cell], cwd=tmp_path, check=True)
    assert len(list(tmp_path.glob("pid-*"))) == 2
    assert (tmp_path / "run/games.csv").read_text() == games_csv(Last, tmp_path / "one", workers=1)


def test_a_player_has_a_memory_for_each_seat_and_game_and_sees_its_history(tmp_path):
    players = []

    class Recorder(Player):
        def __init__(self):
            self.views, self.moves = [], []
            players.append(self)

        def choose(self, view):
            self.views.append(view)
            self.moves.append(str(view.random.choice(view.legal_moves)))
            return self.moves[-1]

    rules = Rules(teams="2v2", max_rounds=6)
    tournament([Recorder, "raider"], rules, games=6, workers=1, out=tmp_path)
    seated = [player for player in players if player.views]
    assert len(seated) == 12
    for player in seated:
        last = player.views[-1]
        assert {view.seat for view in player.views} == {last.seat}
        own_moves = [entry.move for entry in last.history if entry.seat == last.seat]
        assert [m for m in own_moves if m != "pass"] == [
            m for m in player.moves[:-1] if m != "pass"
        ]
        walls = [e.move for e in last.history if (e.seat - last.seat) % 2 and "wall" in e.move]
        assert all(move.startswith("wall ?") for move in walls)
        assert len(player.views[0].history) < len(last.history)
        assert set(last.position["seats"][last.seat - 1]["hand"]) <= {"?"}


def test_play_game_is_the_game_that_a_tournament_played(tmp_path):
    class RandomPlayer(Player):
        def choose(self, view):
            return view.random.choice(np.flatnonzero(view.mask))

    agents = {"drifter": RandomPlayer, "heuristic": "heuristic"}
    tournament(agents, games=8, workers=1, out=tmp_path)
    for row in pd.read_csv(tmp_path / "games.csv").itertuples():
        game = play_game([agents[row.agent_0], agents[row.agent_1]], deal=row.deal)
        assert (game.win_shares()[0], game.decisions) == (row.win_share_0, row.decisions)


def test_a_player_can_be_an_environments_opponent():
    opponent = mutant_agents.load(PassingPlayer, RULES)
    env = gymnasium.make("mutant_env/Mutants-v0", rules=RULES, opponents=opponent)
    builder, (observation, info), over = mutant_agents.load("builder", RULES), env.reset(seed=0), 0
    while not over:
        (action,) = builder.act(observation[None], info["action_mask"][None])
        observation, reward, terminated, truncated, info = env.step(action)
        over = terminated or truncated
    assert reward == 1


def test_an_agent_that_draws_on_global_generators_still_repeats(tmp_path):
    class GlobalRngAgent:
        def act(self, observations, masks, seeds=None):
            noise = np.random.random(masks.shape) + torch.rand(masks.shape).numpy()  # noqa: NPY002
            return ((1 + noise) * masks).argmax(axis=1)

    assert games_csv(GlobalRngAgent, tmp_path / "a", workers=1) == games_csv(
        GlobalRngAgent, tmp_path / "b", workers=1
    )


class IllegalPlayer(Player):
    """Fails when it holds two Ghouls at its first move."""

    first = True

    def choose(self, view):
        first, self.first = self.first, False
        if first and view.seat == 0 and view.position["seats"][0]["hand"] == "GG":
            return self.fail()
        return view.legal_moves[0]

    def fail(self):
        return "make"


class RaisingPlayer(IllegalPlayer):
    def fail(self):
        raise KeyError("ghouls")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "fault", "cause"),
    [(IllegalPlayer, "make", InputError), (RaisingPlayer, "KeyError", KeyError)],
)
def test_a_fault_is_reproducible_and_finished_games_are_kept(agent, fault, cause, tmp_path):
    rules = Rules(deck=[14, 4, 14], max_rounds=3)
    with pytest.raises(AgentError, match=f"{agent.__name__}.*{fault}") as caught:
        tournament([agent, "builder"], rules, games=400, workers=1, out=tmp_path)
    assert caught.value.seats == [agent.__name__, "builder"]
    with pytest.raises(cause):
        play_game([agent, "builder"], rules, caught.value.deal)
    kept = pd.read_csv(tmp_path / "games.csv")
    assert kept["game"].tolist() == list(range(len(kept)))
    assert str(len(kept)) in caught.value.__notes__[0].split()


def test_an_agents_huge_fault_is_not_echoed_whole(tmp_path):
    class LongErrorPlayer(Player):
        def choose(self, view):
            return {}["x" * 100_000]

    with pytest.raises(AgentError) as caught:
        tournament([LongErrorPlayer, "builder"], games=2, workers=1, out=tmp_path)
    assert len(str(caught.value)) < 1000


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def broken(:", "SyntaxError"),
        ("import nowhere", "No module named 'nowhere'.*line 1"),
        ("raise SystemExit", "SystemExit"),
        ("x = 1", "Player.*make_agent"),
        ("def a(): ...\ndef b(): ...", r"a, b.*mine\.py:a"),
        ("def make_agent(): return 5", r"mine\.py.* 5\b"),
        ("def make_agent(a, b, c): ...", "'c'"),
    ],
)
def test_a_file_that_holds_no_agent_is_refused(code, cause, tmp_path):
    (tmp_path / "mine.py").write_text(code)
    with pytest.raises(InputError, match=cause):
        mutant_agents.load(tmp_path / "mine.py", RULES)


@pytest.mark.parametrize(
    ("parameters", "given"),
    [
        ("", {}),
        ("rules, seed", {"rules": RULES, "seed": 7}),
        ("seed, rules=None, /", {"rules": RULES, "seed": 7}),
        ("*, seed", {"seed": 7}),
        ("depth=3", {"depth": 3}),
        ("rules, depth=3, seed=0", {"rules": RULES, "depth": 3, "seed": 7}),
        ("r", {"r": RULES}),
        ("r, s", {"r": RULES, "s": 7}),
        ("r, seed=0", {"r": RULES, "seed": 7}),
        ("r, *rest", {"r": RULES, "rest": (7,)}),
        ("r, **rest", {"r": RULES, "rest": {"seed": 7}}),
        ("depth=3, *a, **k", {"depth": 3, "a": (), "k": {"rules": RULES, "seed": 7}}),
    ],
)
def test_a_factory_gets_as_much_of_the_rules_and_the_seed_as_it_takes(parameters, given):
    factory = eval(
        f"lambda {parameters}: Agent(act=len, given=locals())", {"Agent": SimpleNamespace}
    )
    assert mutant_agents.load(factory, RULES, seed=7).given == given


def sb3_model(algorithm, **options):
    env = gymnasium.make("mutant_env/Mutants-v0", rules=RULES)
    return algorithm("MlpPolicy", env, seed=0, device="cpu", **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        (MaskablePPO, {}),
        (MaskablePPO, {"net_arch": {"pi": [8], "vf": [4, 4]}, "activation_fn": torch.nn.ReLU}),
        (PPO, {"net_arch": []}),
        (DQN, {"net_arch": [16]}),
    ],
)
def test_an_sb3_file_plays_like_its_model_with_no_pickle_run(algorithm, options, tmp_path):
    model = sb3_model(algorithm, policy_kwargs=options)
    with torch.no_grad():
        for weights in model.policy.parameters():
            weights.normal_(0, 0.3)
    model.save(tmp_path / "saved")
    with (
        zipfile.ZipFile(tmp_path / "saved.zip") as saved,
        zipfile.ZipFile(tmp_path / "model.zip", "w") as stripped,
    ):
        data = json.loads(saved.read("data"), object_hook=lambda d: d | {":serialized:": "-"})
        stripped.writestr("data", json.dumps(data))
        stripped.writestr("policy.pth", saved.read("policy.pth"))
    assert games_csv(tmp_path / "model.zip", tmp_path / "a", workers=1) == games_csv(
        model, tmp_path / "b", workers=1
    )
    with pytest.raises(InputError, match=r"\b3 players"):
        mutant_agents.load(tmp_path / "model.zip", Rules(players=3))


def test_an_sb3_policy_is_sampled_not_maximised():
    model, batch = sb3_model(MaskablePPO), Batch(RULES, 1)
    seen = batch.observations.repeat(4000, 0), batch.masks.repeat(4000, 0)
    actions = mutant_agents.load(model, RULES).act(*seen)
    policy = model.policy.get_distribution(torch.tensor(seen[0][:1]), seen[1][:1] > 0)
    expected = policy.distribution.probs[0].detach().numpy()
    assert np.bincount(actions, minlength=64) / 4000 == pytest.approx(expected, abs=0.03)


def test_threads_that_load_agents_parse_one_at_a_time(monkeypatch):
    parse, inside, seen = ast.parse, [], []

    def slow_parse(*args, **keys):
        inside.append(None)
        time.sleep(0.02)
        seen.append(len(inside))
        inside.pop()
        return parse(*args, **keys)

    monkeypatch.setattr(ast, "parse", slow_parse)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: mutant_agents.load(RandomAgent, Rules()), range(8)))
    assert set(seen) == {1}


def test_a_damaged_sb3_file_is_not_an_invitation_to_unpickle_it(tmp_path):
    (tmp_path / "model.zip").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(InputError, match="damaged") as refused:
        mutant_agents.load(tmp_path / "model.zip", RULES)
    assert "pickle" not in str(refused.value).replace(str(tmp_path), "")
