"""A learner in a user's file: `training: {learner: mine.py}`."""

import json
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from typer.testing import CliRunner

import mutant_agents
from mutant_agents.loading.specs import is_code
from mutant_env import Batch, InputError, Rules
from mutant_experiments import experiment, exploit, load_config, load_run, replay, tournament, train
from mutant_experiments.cli import app
from mutant_experiments.config.grids import grid_settings
from mutant_experiments.reports import plots
from mutant_experiments.runs.workers import Workers
from mutant_experiments.runs.workers.cluster import _pickle_work
from mutant_experiments.runs.workers.serialization import run_pickled
from mutant_experiments.training.command import Trained

SWITCHES = {"walls_per_vat": 1, "mutants_to_win": 1, "max_rounds": 12}
RULES = Rules(**SWITCHES)
HEADER = """
import os, pathlib, random
import mutant_agents
from mutant_env import RandomAgent

class Passer:
    def act(self, observations, masks, seeds=None):
        return masks.argmax(axis=1)

    def __reduce__(self):
        return revive, ()

def revive():
    pathlib.Path("revived").touch()
    return Passer()
"""
# It passes for the first half of its steps, and then plays as `final`.
LEARNER = """
def train(rules, seed, steps, report, final="heuristic", Rate=0.5):
    with open("calls", "a") as calls:
        print(seed, final, Rate, random.random(), file=calls)
    if os.path.exists(f"fail-{seed}"):
        raise RuntimeError("no luck")
    agent = Passer() if final == "passer" else mutant_agents.load(final, rules)
    for step in range(0, steps, 10):
        report(step, Passer() if step < steps / 2 else agent, loss=1 / (step + 1))
    return agent
"""
NETWORK_LEARNER = """
from torch import nn

def train(rules, seed, steps, report):
    network = nn.Sequential(nn.Linear(172, 4), nn.ReLU(), nn.Linear(4, 64))
    report(0, Passer())
    return mutant_agents.mlp_agent(rules, network)
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(plots, "draw", lambda plot: "<svg/>")  # Most of a tiny run's time.
    write_learner(LEARNER)


def write_learner(code, path="mine.py"):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(HEADER + code)


def config(experiment=None, **training):
    keys = {"learner": "mine.py", "steps": 100, "evaluations": 4, "evaluation_games": 40}
    return {
        "rules": SWITCHES,
        "training": keys | {"baselines": ["random"]} | training,
        "tournament": {"agents": ["random"], "games": 40},
        "experiment": experiment,
    }


def calls():
    return [line.split() for line in Path("calls").read_text().splitlines()]


def test_reports_become_the_curve_and_tensorboard():
    trained = train(config(settings={"final": "builder"}), out="run")
    rates = {row["steps"]: row["win_rate"] for row in trained.curve}
    assert list(rates) == [0, 30, 50, 80, 100]
    assert rates[0] == rates[30] == 0
    assert rates[50] == rates[100] > 0.5
    assert (trained.steps, trained.finished) == (100, True)
    assert load_run("run").curve.to_dict("records") == trained.curve
    events = EventAccumulator("run/tensorboard").Reload()
    assert [event.step for event in events.Scalars("win_rate/random")] == list(rates)
    losses = {event.step: event.value for event in events.Scalars("train/loss")}
    assert losses == pytest.approx({step: 1 / (step + 1) for step in range(0, 100, 10)})


def test_the_command_finds_the_file_beside_its_config_and_repeats_from_its_run():
    Path("mine.py").unlink()
    write_learner(LEARNER, "project/mine.py")
    Path("project/run.yaml").write_text(yaml.safe_dump(config(settings={"final": "builder"})))
    for arguments in (
        "project/run.yaml --with settings.Rate=1e-3 --seed 7 --out run",
        "run/config.yaml --resume --out run",
        "run/config.yaml --out again",
    ):
        result = CliRunner().invoke(app, ["train", *arguments.split()])
        assert result.exit_code == 0, result.output
    # The finished run was not trained again, and Python's global generator was seeded.
    first, second = calls()
    assert first == second
    assert first[:3] == ["7", "builder", "0.001"]


def test_an_experiment_keeps_finished_seeds_and_notices_a_change():
    grid = config({"seeds": 2, "grid": {"settings.final": ["passer", "builder"]}}, evaluations=1)
    Path("fail-1").touch()
    with pytest.raises(InputError, match="no luck") as failure:
        experiment(grid, out="run", workers=1)
    assert "resume=True" in failure.value.__notes__[-1]
    Path("fail-1").unlink()
    result = experiment(grid, out="run", workers=1, resume=True)
    assert [seed for seed, *_ in calls()] == ["0", "1", "1", "0", "1"]
    best, worst = result.tables()["summary"]
    assert (best["setting"], best["seeds"]) == ("settings.final=builder", 2)
    assert best["iqm"] > 0.5 > worst["iqm"] == 0
    write_learner(LEARNER.replace("0.5", "0.6"))
    with pytest.raises(InputError, match=r"mine\.py .* changed"):
        experiment(grid, out="run", workers=1, resume=True)
    assert Path("run/setting-1/seed-0/learner-source.txt").read_text() == HEADER + LEARNER
    assert len(calls()) == 5


def test_a_change_in_an_imported_module_is_noticed():
    Path("helper_of_mine.py").write_text("X = 1")
    write_learner("import helper_of_mine" + LEARNER)
    train(config(evaluations=1), out="run")
    Path("helper_of_mine.py").write_text("X = 2")
    with pytest.raises(InputError, match="changed"):
        train(config(evaluations=1), out="run", resume=True)


def test_a_worker_needs_no_file_and_no_seed_sees_another(monkeypatch):
    """The tasks are pickled as for Ray, and run after the learner's files are gone."""

    def run(self, work, tasks, devices=None):
        pickled = _pickle_work(work)
        shutil.rmtree("project", ignore_errors=True)
        yield from ((task, run_pickled(pickled, task)) for task in tasks)

    code = """
from helper_of_mine import seeds

def train(rules, seed, steps, report):
    seeds.append(seed)
    assert seeds == [seed]
    report(seed + 1, Passer())
    report(seed + 60, Passer()) if seed else None
    return RandomAgent(rules)
"""
    write_learner(code, "project/mine.py")
    Path("project/helper_of_mine.py").write_text("seeds = []")
    monkeypatch.setattr(Workers, "run", run)
    result = experiment(config({"seeds": 2}, learner="project/mine.py"), out="run", backend="ray")
    # The seeds were evaluated a different number of times, but both curves run to the end.
    curve = result.tables()["curve"]
    assert (curve[0]["iqm"], curve[-1]["steps"]) == (0, 100)
    assert curve[-1]["iqm"] > 0
    assert mutant_agents.load("run/setting-1/seed-1/agent.pkl", RULES)
    assert list(Path("run/setting-1/seed-1/tensorboard").iterdir())


def test_a_grid_gives_each_kind_of_learner_its_own_keys():
    grid = {"learner": ["ppo", "mine.py"], "entropy": [0.1, 0.2], "settings": {"rate": [1, 2]}}
    mixed = load_config(config({"seeds": 1, "grid": grid}, gamma=0.9, settings={"Rate": 0, "b": 3}))
    found = {
        setting.name: (keys.gamma, keys.entropy, keys.settings)
        for setting in grid_settings(mixed)
        for keys in [setting.configs[0].training]
    }
    assert found == {
        "learner=ppo, entropy=0.1": (0.9, 0.1, {}),
        "learner=ppo, entropy=0.2": (0.9, 0.2, {}),
        "learner=mine.py, settings.rate=1": (1, 0.02, {"Rate": 1, "b": 3}),
        "learner=mine.py, settings.rate=2": (1, 0.02, {"Rate": 2, "b": 3}),
    }


def test_a_grids_learners_are_relative_to_the_config():
    grid = {"seeds": 1, "grid": {"learner": ["a/mine.py", "b/mine.py"]}}
    Path("project").mkdir()
    Path("project/grid.yaml").write_text(yaml.safe_dump(config(grid)))
    settings = grid_settings(load_config("project/grid.yaml"))
    assert {setting.name: setting.configs[0].training.learner for setting in settings} == {
        "learner=a/mine.py": "project/a/mine.py",
        "learner=b/mine.py": "project/b/mine.py",
    }


@pytest.mark.parametrize(
    ("body", "facts"),
    [
        ("return 1 / 0", ["ZeroDivisionError", "line 18", "seed 0"]),
        ("raise SystemExit(3)", ["SystemExit"]),
        ("return Passer()", ["never called report"]),
        ("report(1, Passer())", ["returned None"]),
        ("report(1, len)", ["reported", "no agent"]),
        ("report(Passer(), 1)", ["reported", "no agent"]),
        ("report(1.5, Passer())", ["steps", "1.5"]),
        ("report(9, Passer()); report(8, Passer())", ["8 steps after 9"]),
        ("report(1, Passer(), loss=[1, 2])", ["loss=[1, 2]"]),
        ("a = RandomAgent(rules); a.moves = (n for n in [1]); report(1, a)", ["cannot be saved"]),
        ("try: report(1, None)\n    except Exception: pass", ["reported None"]),
    ],
)
def test_a_faulty_learner_gets_a_clear_error(body, facts):
    write_learner(f"\ndef train(rules, seed, steps, report):\n    {body}\n")
    with pytest.raises(InputError) as failure:
        train(config(), out="run")
    assert all(fact in str(failure.value) for fact in facts), failure.value
    assert not Path("run/report.html").exists()


@pytest.mark.parametrize(
    ("code", "training", "fact"),
    [
        (LEARNER, {"settings": {"finel": 1}}, "did you mean 'final'"),
        (LEARNER, {"settings": {"seed": 1}}, "'seed'"),
        (LEARNER, {"settings": {"final": float("nan")}}, "finite"),
        (LEARNER, {"entropy": 0.3}, "settings.entropy"),
        (LEARNER, {"learner": "other.py"}, "no learner at other.py"),
        (LEARNER, {"learner": "mine"}, r"\.py"),
        (LEARNER, {"learner": "ppo", "settings": {"final": 1}}, "settings"),
        ("def train(rules, seed, steps, report, eta): ...", {}, "'eta'"),
        ("def train(config): ...", {}, r"train\(config\)"),
        ("", {}, "does not define train"),
    ],
)
def test_a_mistake_is_refused_before_a_run_is_made(code, training, fact):
    write_learner(code)
    with pytest.raises(InputError, match=fact):
        train(config(**training), out="run")
    assert not Path("run").exists()


def test_an_exploiter_cannot_be_a_users_learner():
    with pytest.raises(InputError, match="learner of your own"):
        exploit("random", RULES, training={"learner": "mine.py"})


def test_the_time_limit_and_the_callback_stop_it():
    timed = train(config(max_minutes=1e-9), out="timed")
    assert (timed.steps, timed.finished, len(timed.curve)) == (0, True, 1)
    stopped = train(config(), out="run", callback=lambda progress: progress.steps < 40)
    assert (stopped.steps, stopped.finished) == (40, False)
    resumed = train(config(), out="run", resume=True)
    assert [row["steps"] for row in resumed.curve] == [0, 30, 50, 80, 100]


def test_a_shipped_architecture_is_saved_as_a_plain_checkpoint():
    write_learner(NETWORK_LEARNER)
    trained = train(config(), out="run")
    assert not list(Path("run").rglob("*.pkl"))
    shutil.copytree(trained.checkpoint, "received")
    assert not is_code("received", RULES)
    assert mutant_agents.load("received", RULES).sizes == mutant_agents.load("run", RULES).sizes


def test_a_pickled_agent_runs_only_when_its_file_is_named():
    trained = train(config(settings={"final": "passer"}, evaluations=1), out="class/run")
    Path("mine.py").unlink()
    shutil.copy(trained.checkpoint, "class/sent.pkl")
    tournament(["class/sent.pkl", "random"], RULES, games=4, workers=1, out="games")
    Path("revived").unlink()

    load_run("class/run")
    assert Trained.from_folder(Path("class/run")).report()
    with pytest.raises(InputError, match=r"agent\.pkl"):
        mutant_agents.load("class/run", RULES)
    with pytest.raises(InputError, match="no agent in class"):
        tournament(["class", "random"], RULES, games=4)
    with pytest.raises(InputError, match="agents="):
        replay("games", 0, out="game.html")
    assert not Path("revived").exists()

    batch = Batch(RULES, 4)
    assert not batch.ask(mutant_agents.load("class/sent.pkl", RULES)).any()
    assert Path("revived").exists()
    with pytest.raises(InputError, match="3 players"):
        mutant_agents.load("class/sent.pkl", Rules(players=3))
    with pytest.warns(mutant_agents.OtherRulesWarning):
        mutant_agents.load("class/sent.pkl", Rules())
    record = pickle.loads(Path("class/sent.pkl").read_bytes())
    for content, fact in [(record | {"python": "2.7"}, "2.7"), ([], "not an agent")]:
        Path("other.pkl").write_bytes(pickle.dumps(content))
        with pytest.raises(InputError, match=fact):
            mutant_agents.load("other.pkl", RULES)


@pytest.mark.parametrize("source", ["mine.py/", "mine.py/.", "agent.PKL", "agent.pkl/"])
def test_no_spelling_of_a_file_hides_that_it_is_code(source):
    assert is_code(source, RULES)


def test_a_damaged_record_is_named():
    train(config(evaluations=1), out="run")
    record = json.loads(Path("run/training.json").read_text())
    Path("run/training.json").write_text(json.dumps(record | {"log": 3}))
    with pytest.raises(InputError, match=r"training\.json is damaged"):
        train(config(evaluations=1), out="run", resume=True)


def test_mlp_agent_plays_a_copy_of_the_torch_network():
    nn, batch = torch.nn, Batch(RULES, 16)
    network = nn.Sequential(
        nn.Linear(172, 9), nn.ReLU(), nn.Linear(9, 5, bias=False), nn.ReLU(), nn.Linear(5, 64)
    )
    agent = mutant_agents.mlp_agent(RULES, network)
    logits = network(torch.tensor(batch.observations)).detach()
    expected = logits.masked_fill(torch.tensor(batch.masks) == 0, -np.inf).softmax(-1)
    nn.init.zeros_(network[0].weight)
    assert agent.weights["hidden.0.weight"].any()
    found = agent.probabilities(batch.observations, batch.masks)
    np.testing.assert_allclose(found, expected, atol=1e-6)
    with pytest.raises(InputError, match="Tanh"):
        mutant_agents.mlp_agent(RULES, nn.Sequential(network[0], nn.Tanh(), nn.Linear(9, 64)))
    with pytest.raises(InputError, match="shape"):
        mutant_agents.mlp_agent(Rules(players=3), network)


def test_resuming_a_run_of_our_own_learner_loads_no_pickle_that_came_with_it():
    train(config(settings={"final": "passer"}, evaluations=1), out="theirs")
    ours = config({"seeds": 2}, learner="ppo", steps=64, lanes=8, rollout_steps=8, minibatch=64)
    experiment(ours, workers=1, out="received")
    seed_folder = next(Path("received").rglob("checkpoint")).parent
    for name in ("training.json", "agent.pkl"):
        shutil.copy(Path("theirs", name), seed_folder)
    Path("revived").unlink(missing_ok=True)
    with pytest.raises(InputError, match=r"training\.json"):
        experiment(ours, workers=1, out="received", resume=True)
    assert not Path("revived").exists()
