"""The agent that plays is the one that the user entered."""

import os
import pickle
import subprocess
import sys
import textwrap
import threading

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize

import mutant_agents
from mutant_agents.loading.sb3_normalization import NormalizedError
from mutant_env import Batch, InputError, Player, Rules
from mutant_env.sb3 import LearnerVecEnv
from mutant_experiments import tournament
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import load_entrants

RULES = Rules(max_rounds=15)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])


def train_model(algorithm, **normalizing):
    env = LearnerVecEnv(RULES, 2, mutant_agents.load("builder", RULES))
    env = VecNormalize(env, **normalizing) if normalizing else env
    options = {"buffer_size": 64} if algorithm is DQN else {"n_steps": 16, "batch_size": 32}
    model = algorithm("MlpPolicy", env, seed=0, device="cpu", **options).learn(32)
    model.save("model.zip")
    return model


def agent_inputs():
    batch, agent = Batch(RULES, 200), mutant_agents.load("builder", RULES)
    for _ in range(20):
        batch.step(agent.act(batch.observations, batch.masks))
    return batch.observations.copy(), batch.masks.copy(), np.arange(200)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", [MaskablePPO, PPO, DQN])
def test_a_model_that_learnt_on_normalised_observations_is_refused(algorithm, monkeypatch):
    forms = [train_model(algorithm, norm_obs=True), algorithm.load("model.zip"), "model.zip"]
    forms.append(lambda: forms[0])
    monkeypatch.setattr(pickle, "loads", None)
    for form in forms:
        with pytest.raises(NormalizedError):
            mutant_agents.load(form, RULES)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", [MaskablePPO, DQN])
@pytest.mark.parametrize("normalizing", [{}, {"norm_obs": False}])
def test_a_model_that_learnt_on_raw_observations_plays(algorithm, normalizing):
    forms = train_model(algorithm, **normalizing), algorithm.load("model.zip"), "model.zip"
    assert (
        len({mutant_agents.load(form, RULES).act(*agent_inputs()).tobytes() for form in forms}) == 1
    )


@pytest.mark.slow
@pytest.mark.parametrize("envs", [1, 3, 200])
@pytest.mark.parametrize("rules", [Rules(walls_per_vat=1, hand_limit=1), Rules(players=8)])
def test_normalisation_is_detected_for_any_number_and_size_of_observations(rules, envs):
    def save(env):
        options = {"n_steps": 8, "batch_size": 8 * envs, "n_epochs": 1}
        MaskablePPO("MlpPolicy", env, seed=0, device="cpu", **options).learn(8).save("model.zip")

    env = LearnerVecEnv(rules, envs, mutant_agents.load("builder", rules))
    save(VecNormalize(env, norm_obs=False))
    assert mutant_agents.load("model.zip", rules).rules == rules
    save(VecNormalize(env))
    with pytest.raises(NormalizedError):
        mutant_agents.load("model.zip", rules)


@pytest.mark.slow
def test_the_file_in_the_refusal_plays_the_model_as_it_was_trained(tmp_path):
    model = train_model(MaskablePPO, norm_obs=True, clip_obs=3)
    statistics, (observations, masks, seeds) = model.get_env(), agent_inputs()
    with torch.no_grad():
        model.policy.action_net.weight *= 1e7  # It then samples only its likeliest move.
    model.save("model.zip")
    statistics.save("vecnormalize.pkl")
    with pytest.raises(InputError) as caught:
        mutant_agents.load("model.zip", RULES)
    lines = [line for line in str(caught.value).splitlines() if line.startswith("  ")]
    (tmp_path / "mine.py").write_text(textwrap.dedent("\n".join(lines)))
    expected, raw = (
        model.predict(each, action_masks=masks, deterministic=True)[0].tolist()
        for each in (statistics.normalize_obs(observations), observations)
    )
    for form in ("mine.py", mutant_agents.with_statistics(model, statistics)):
        assert mutant_agents.load(form, RULES).act(observations, masks, seeds).tolist() == expected
    assert expected != raw
    assert tournament(["mine.py", "random"], RULES, games=16, workers=2).games == 16


def write_agents(root, helper, statement):
    for action in (3, 4):
        (root / str(action) / helper).parent.mkdir(parents=True)
        (root / str(action) / helper).write_text(f"ACTION = {action}")
        (root / f"{action}/agent.py").write_text(
            f"{statement}\nclass A:\n    def act(self, *rows):\n        return helper.ACTION"
        )
    return [root / f"{action}/agent.py" for action in (3, 4)]


@pytest.mark.parametrize(
    ("root", "helper", "statement"),
    [
        ("mutant_env", "helper.py", "import helper"),
        ("mutant_agents", "helper.py", "import helper"),
        ("entries", "parts/helper.py", "from parts import helper"),
    ],
)
def test_each_agent_gets_its_own_helper(root, helper, statement, tmp_path):
    files = write_agents(tmp_path / root, helper, statement)
    assert [mutant_agents.load(file, RULES).act() for file in files] == [3, 4]


def test_a_helper_that_the_caller_has_imported_is_neither_used_nor_lost(tmp_path):
    first, second = write_agents(tmp_path, "helper.py", "import helper")
    sys.path.insert(0, str(first.parent))
    callers = __import__("helper")
    try:
        assert mutant_agents.load(second, RULES).act() == 4
    finally:
        assert sys.modules.pop("helper") is callers


def test_an_import_inside_a_function_may_not_get_another_agents_helper(tmp_path):
    first, second = write_agents(tmp_path, "late.py", "def load():\n    import late")
    mutant_agents.load(first, RULES)
    with pytest.raises(InputError, match=r"late.*3.late\.py"):
        mutant_agents.load(second, RULES)


class Weighted:
    def __init__(self, weights, extra=None):
        self.weights, self.extra = weights, extra

    def act(self, observations, masks, seeds=None):
        return np.where(masks, self.weights, -np.inf).argmax(axis=1)


def agent_holding(extra):
    return Weighted(np.ones(64), extra)


def network(value, script=False):
    layer = torch.nn.Linear(2, 1, bias=False)
    torch.nn.init.constant_(layer.weight, value)
    return torch.jit.trace(layer, torch.ones(2)) if script else layer


def from_a_notebook(cell):
    exec(cell, names := {"__name__": "__main__", "np": np})
    return names["A"]


def loading_weights(value):
    class Loader(Player):
        def __init__(self):
            self.weights = np.load("weights.npy")

        def choose(self, view):
            return 0

    np.save("weights.npy", [value])
    return Loader


def closure(value):
    settings = {"depth": value}
    return lambda: agent_holding(settings)


ACT = "\n    def act(self, *rows):\n        return "
AGENTS_BY_STATE_KIND = {
    "array": lambda n: Weighted(np.full(64, n)),
    "number": agent_holding,
    "table": lambda n: agent_holding({("a", 1): [{n}]}),
    "generator": lambda n: agent_holding(np.random.default_rng(n)),
    "network": lambda n: agent_holding(network(n)),
    "TorchScript": lambda n: agent_holding(network(n, script=True)),
    "beside a lock": lambda n: agent_holding([threading.Lock(), n]),
    "closure": closure,
    "loaded weights": loading_weights,
    "edited cell": lambda n: from_a_notebook(f"class A:{ACT}{n}"),
    "class variable": lambda n: from_a_notebook(f"class A:\n    depth = {n}{ACT}self.depth"),
    "global setting": lambda n: from_a_notebook(f"S = {{'depth': {n}}}\nclass A:{ACT}S['depth']"),
    "global": lambda n: from_a_notebook(f"W = {{'w': np.ones({n})}}\nclass A:{ACT}W")(),
}


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize("kind", AGENTS_BY_STATE_KIND)
def test_an_agents_digest_follows_its_state(kind):
    first, same, other = (
        load_entrants([AGENTS_BY_STATE_KIND[kind](n)], RULES)[0] for n in (1, 1, 2)
    )
    assert (first.digest, first.state) == (same.digest, same.state)
    assert first.state != other.state


def play(agent, **options):
    tournament({"mine": agent, "raider": "raider"}, RULES, games=32, workers=1, **options)
    return (options["out"] / "games.csv").read_text()


@pytest.mark.parametrize("changed", [False, True])
def test_resuming_keeps_only_the_games_of_an_unchanged_object(
    changed, tmp_path, monkeypatch, recwarn
):
    agent, played, real = Weighted(np.arange(64.0)), [], Contest.play
    play(agent, out=tmp_path / "run")
    next(tmp_path.glob("run/parts/*/000003.npy")).unlink()
    agent.weights *= -1 if changed else 1
    expected = play(agent, out=tmp_path / "fresh")
    monkeypatch.setattr(Contest, "play", lambda self, n: played.append(n) or real(self, n))
    assert play(agent, out=tmp_path / "run", resume=True) == expected
    assert played == ([0, 1, 2, 3] if changed else [3])
    assert any(str(tmp_path / "run") in str(each.message) for each in recwarn) == changed


AGENT_TEMPLATE = """import json, pathlib, time
HERE, STARTED = pathlib.Path(__file__).parent, time.time()
{top}
class Mine:
    def act(self, observations, masks, seeds=None):
        {inside}
        return STARTED and (masks * range(masks.shape[1])).argmax(axis=1) * int(value)
"""
# The entry's file, the statements that give it `value`, and the file that holds the value.
LAYOUTS = {
    "helper": ("mine.py", "import helper", "value = helper.V", "helper.py"),
    "helper's helper": ("mine.py", "import middle", "value = middle.helper.V", "helper.py"),
    "late import": ("mine.py", "", "from late_one import V as value", "late_one.py"),
    "package": ("mine.py", "from parts import helper", "value = helper.V", "parts/helper.py"),
    "named data": ("mine.py", "", "value = (HERE / 'data' / 'v').read_text()[-1]", "data/v"),
    "own folder": ("agent.py", "", "value = max(HERE.glob('*.cfg')).read_text()[-1]", "1.cfg"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_resuming_follows_an_entrys_files_and_no_others(layout, tmp_path, monkeypatch):
    name, top, inside, value_file = LAYOUTS[layout]
    entry, value_file = tmp_path / "entry" / name, tmp_path / "entry" / value_file
    value_file.parent.mkdir(parents=True)
    entry.write_text(AGENT_TEMPLATE.format(top=top, inside=inside))
    entry.with_name("middle.py").write_text("import helper")
    value_file.write_text("V = 0")
    first = play(entry, out=tmp_path / "run")

    (tmp_path / "notes.txt" if name == "agent.py" else entry.with_name("other.py")).touch()
    with monkeypatch.context() as patch:
        patch.setattr(Contest, "play", None)  # No game may be played again.
        assert play(entry, out=tmp_path / "run", resume=True) == first

    value_file.write_text("V = +1")
    sys.modules.pop("late_one", None)
    with pytest.warns(UserWarning, match="run"):
        resumed = play(entry, out=tmp_path / "run", resume=True)
    assert first != resumed == play(entry, out=tmp_path / "fresh")


def test_a_class_follows_the_helper_of_its_module(tmp_path):
    (tmp_path / "its_module.py").write_text(f"import its_helper\nclass A:{ACT}its_helper.V")
    (tmp_path / "its_helper.py").write_text("V = 1")
    sys.path.insert(0, str(tmp_path))
    forms = [__import__("its_module").A, "its_module:A"]
    before = load_entrants(forms, RULES)
    (tmp_path / "its_helper.py").write_text("V = 22")
    for old, new in zip(before, load_entrants(forms, RULES), strict=True):
        assert (old.digest, old.state) != (new.digest, new.state)
    del sys.modules["its_module"], sys.modules["its_helper"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="there is no referee")
def test_a_resumed_class_admits_an_entry_whose_helper_was_fixed(tmp_path):
    (folder := tmp_path / "class/ana").mkdir(parents=True)
    (folder / "agent.py").write_text(
        AGENT_TEMPLATE.format(top="import helper", inside="value = helper.V")
    )
    (folder / "helper.py").write_text("V = None")
    options = {"games": 6, "on_error": "forfeit", "workers": 1, "out": "run"}
    assert "ana" in tournament(["class", "builder", "raider"], RULES, **options).excluded
    (folder / "helper.py").write_text("V = 1")
    with pytest.warns(UserWarning, match="run"):
        resumed = tournament(["class", "builder", "raider"], RULES, resume=True, **options)
    assert (resumed.excluded, "ana" in resumed.rates) == ({}, True)


PRINT_DIGESTS_SCRIPT = """
import functools, logging, numba, numpy as np, torch, mutant_agents, mutant_env
from mutant_experiments.evaluation.entrants import load_entrants

LOG, NOISE, double = logging.getLogger("mine"), np.random.default_rng(), numba.njit(lambda x: 2 * x)

class Mine(mutant_env.RandomAgent):
    def __init__(self, rules):
        super().__init__(rules)
        self.net, self.words = torch.nn.Linear(3, 3), {"wall", "push", "mix", "make"}
        self.me, self.double = self, double

    @torch.no_grad()
    def choose(self, *rows):
        return LOG, NOISE, "wall" in {"wall", "push", "mix"}

torch.manual_seed(0)
rules = mutant_env.Rules()
agents = [Mine, Mine(rules), *(mutant_agents.load(name, rules) for name in mutant_agents.names())]
print([entrant.state for entrant in load_entrants(agents, rules)])
"""


@pytest.mark.slow
def test_an_unchanged_agent_has_the_same_digest_in_a_new_process():
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", PRINT_DIGESTS_SCRIPT], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second
    assert len(set(first.split())) == 2 + len(mutant_agents.names())
