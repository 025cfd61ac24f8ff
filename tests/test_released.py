"""What was released keeps working: the API of docs/api.md, and the files in tests/released.

`python tests/test_released.py` adds new names to the record, and leaves the old ones alone.
"""

import ast
import csv
import gzip
import inspect
import json
import pkgutil
import re
import shutil
from importlib import metadata
from pathlib import Path

import gymnasium
import minari
import pandas as pd
import pydantic
import pytest
import typer
import yaml
from typer.testing import CliRunner

import mutant_agents
import mutant_env
import mutant_experiments
from mutant_agents.tabular import TabularAgent
from mutant_env import Rules, open_spiel, solving, wasteland
from mutant_experiments import Replay, load_config, load_run, tournament
from mutant_experiments.cli import app
from mutant_experiments.config.configs import Tournament
from mutant_experiments.config.experiment import Experiment
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.config.training import Training
from mutant_experiments.ui.table.host import TableHost
from mutant_experiments.ui.table.routes import make_app

ROOT = Path(__file__).parents[1]
RELEASED = Path(__file__).with_name("released")
RECORD = RELEASED / "api.json"


def documented():
    """Each public name, with its members and whether users construct it."""
    rows = re.findall(
        r"^\| (`mutant_.*?) \|(.*?)\|(.*)", (ROOT / "docs/api.md").read_text("utf-8"), re.M
    )
    return {
        name: (re.findall(r"`(\w+)`", members), "Only returned" not in note)
        for names, members, note in rows
        for name in re.findall(r"`([\w.]+)`", names)
    }


def parameters(function):
    """Those that go by position, in order, and then the rest. Each with its default."""
    found = {"positional": [], "keyword": []}
    for each in inspect.signature(function).parameters.values():
        text = str(each.replace(annotation=each.empty))
        named = each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD)
        found["keyword" if named else "positional"].append(text)
    return found


def keys(model):
    return {
        "keyword": [
            f"{name}={field.get_default(call_default_factory=True, validated_data={})!r}"
            for name, field in model.model_fields.items()
            if not isinstance(field.default, pydantic.BaseModel)
        ]
    }


def sample_objects():
    """Objects of the classes that set documented attributes in `__init__`."""
    rules = Rules()
    return [
        mutant_env.Batch(rules, 1),
        mutant_env.RandomAgent(rules),
        TabularAgent(rules, {}),
        mutant_env.View(rules, mutant_env.Game(rules), seat=0, seed=0),
        wasteland.Seen(wasteland.Game().observe(0)),
    ]


def has_attribute(owner, member, samples):
    """Also a field, or an attribute that only instances have."""
    return (
        hasattr(owner, member)
        or any(member in inspect.get_annotations(base) for base in owner.__mro__)
        or any(hasattr(each, member) for each in samples if owner in type(each).__mro__)
    )


def python_api():
    api, samples = {}, sample_objects()
    for name, (members, constructed) in documented().items():
        thing = pkgutil.resolve_name(name)
        if inspect.isclass(thing) and issubclass(thing, pydantic.BaseModel):
            api[name] = keys(thing)
        else:
            own = inspect.isfunction(thing) or inspect.isfunction(getattr(thing, "__init__", None))
            plain = inspect.isclass(thing) or inspect.isfunction(thing)
            api[name] = parameters(thing) if own and plain and constructed else {}
        for member in members:
            if not has_attribute(thing, member, samples):
                continue
            found = getattr(thing, member, None)
            api[f"{name}.{member}"] = (
                parameters(found) if inspect.isroutine(found) and callable(found) else {}
            )
    return api


def current_api():
    sections = {
        "Training": Training,
        "Contest": Tournament,
        "Experiment": Experiment,
        "Plan": RuleFile,
    }
    api = python_api() | {f"keys of {name}": keys(model) for name, model in sections.items()}
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [p for p in command.params if not p.opts[0].startswith("-")]
        api[f"mutant {name}"] = {
            "positional": [p.name for p in arguments],
            "optional": [p.name for p in arguments if not p.required],
            "keyword": [
                o for p in command.params for o in p.opts + p.secondary_opts if o.startswith("-")
            ],
        }
    for name, spec in gymnasium.registry.items():
        if name.startswith("mutant_env/"):
            api[name] = parameters(pkgutil.resolve_name(spec.entry_point))
            api[f"{name}, vector"] = parameters(pkgutil.resolve_name(spec.vector_entry_point))
    table = make_app(TableHost(["random"], Rules(), seat=0, hint=None, seed=0), port=0)
    for path, methods in table.openapi()["paths"].items():
        api |= {f"{method.upper()} {path}": {} for method in methods}
    return api


def breaks(old, new):
    """What a caller of `old` could no longer do with `new`."""
    found = [name for name in old if name not in new]
    for name in old.keys() & new.keys():
        positional, keyword = (old[name].get(kind, []) for kind in ("positional", "keyword"))
        now = new[name].get("positional", [])
        lost = set(keyword) - {*now, *new[name].get("keyword", [])}
        optional = new[name].get("optional", [])
        lost |= set(old[name].get("optional", [])) - set(optional)
        needed = [p for p in now[len(positional) :] if "=" not in p and p not in optional]
        if now[: len(positional)] != positional or lost or needed:
            found.append(name)
    return found


@pytest.mark.slow
def test_the_released_api_is_all_there_and_new_names_are_recorded():
    recorded, current = json.loads(RECORD.read_text()), current_api()
    assert breaks(recorded, current) == []
    assert current.keys() == recorded.keys(), "run python tests/test_released.py"


@pytest.mark.parametrize(
    ("changed", "broken"),
    [
        (lambda a, b=1, d=3, *, c=2, e=4: None, False),
        (lambda a, b=1: None, True),
        (lambda a, b=2, *, c=2: None, True),
        (lambda a, d=3, b=1, *, c=2: None, True),
        (lambda z, b=1, *, c=2: None, True),
    ],
)
def test_a_break_is_noticed(changed, broken):
    old = {"f": parameters(lambda a, b=1, *, c=2: None)}
    assert bool(breaks(old, {"f": parameters(changed)})) == broken
    assert breaks(old, {}) == ["f"]


def test_the_page_lists_exactly_what_the_packages_export():
    packages = mutant_env, solving, wasteland, mutant_agents, mutant_experiments
    exported = {f"{package.__name__}.{name}" for package in packages for name in package.__all__}
    exported |= {f"mutant_env.open_spiel.{name}" for name in open_spiel.__all__}
    assert documented().keys() ^ exported == {
        "mutant_agents.tabular.TabularAgent",
        "mutant_agents.tabular.solution",
        "mutant_experiments.studies.exact.exact_exploitability",
        "mutant_env.__version__",
        "mutant_env.sb3.LearnerVecEnv",
        "mutant_env.wasteland",
    }
    members = {f"{name}.{member}" for name, (its, _) in documented().items() for member in its}
    assert members - python_api().keys() == set()


def test_the_docs_notebooks_and_examples_import_only_public_names():
    sources = [path.read_text("utf-8") for path in ROOT.glob("examples/*.py")]
    for path in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")):
        sources += re.findall("```python\n(.*?)```", path.read_text("utf-8"), re.DOTALL)
    for path in ROOT.glob("notebooks/*.ipynb"):
        cells = json.loads(path.read_text("utf-8"))["cells"]
        sources += ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    imported = {
        f"{node.module}.{each.name}"
        for source in sources
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("mutant_")
        for each in node.names
    }
    assert imported - documented().keys() == {"mutant_env.wasteland"}


def test_the_version_is_one_everywhere():
    cited = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["version"]
    printed = CliRunner().invoke(app, ["--version"])
    newest_heading = re.findall(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.M)[0]
    packages = mutant_env, mutant_agents, mutant_experiments
    assert {package.__version__ for package in packages} == {cited}
    assert newest_heading == cited == metadata.version("mutant-env")
    assert (printed.exit_code, printed.output) == (0, f"mutant-env {cited}\n")


def test_an_upper_bound_is_the_next_minor_release_after_the_tested_one():
    pins = dict(re.findall(r"^(\S+)==(\S+)", (ROOT / "constraints.txt").read_text(), re.M))
    bounds = re.findall(
        r'"([\w-]+)(?:\[\w+])?>=[\d.]+,<([\d.]+)"', (ROOT / "pyproject.toml").read_text()
    )
    assert {"numba", "ray", "sb3-contrib", "stable-baselines3"} <= dict(bounds).keys()
    for package, bound in bounds:
        major, minor, *_ = (pins.get(package) or pins[package.replace("-", "_")]).split(".")
        assert bound == f"{major}.{int(minor) + 1}"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """In a copy of what version 0.1 wrote."""
    monkeypatch.chdir(shutil.copytree(RELEASED / "0.1", tmp_path / "0.1"))


@pytest.mark.usefixtures("stored")
class TestFilesOfTheFirstRelease:
    def test_the_checkpoint_gives_the_same_policy(self):
        agent, game = mutant_agents.load("training", Rules()), mutant_env.Game(seed=0)
        chances = agent.probabilities(game.observe(0)[None], game.action_mask()[None])[0]
        assert chances.tolist() == pytest.approx(
            json.loads(Path("policy.json").read_text()), abs=1e-6
        )

    def test_the_interrupted_training_goes_on(self):
        before = json.loads(Path("training/checkpoint/checkpoint.json").read_text())["training"]
        trained = mutant_experiments.train("training/config.yaml", out="training", resume=True)
        stored_points = [point | {"cpu_seconds": None} for point in before["curve"]]
        assert trained.curve[: len(stored_points)] == stored_points != []
        assert before["steps"] < trained.steps == load_config("training/config.yaml").training.steps

    def test_the_tournament_loads_replays_and_resumes(self):
        run, results = (
            load_run("tournament"),
            json.loads(Path("tournament/results.json").read_text()),
        )
        assert (len(run.games), list(run.summary["name"])) == (16, ["heuristic-v1", "builder-v1"])
        mutant_experiments.replay("tournament", 5, out="again.json")
        assert Replay.load("again.json").moves == Replay.load("mutants.json").moves
        next(Path("tournament/parts").rglob("*.npy")).unlink()
        agents = ["heuristic-v1", "builder-v1"]
        again = tournament(agents, games=16, workers=1, out="tournament", resume=True)
        for now, then in zip(again.to_dict()["agents"], results["agents"], strict=True):
            assert (now.keys() >= then.keys(), now["win_rate"]) == (True, then["win_rate"])
        assert results.keys() <= again.to_dict().keys()
        pd.testing.assert_frame_equal(load_run("tournament").games[run.games.columns], run.games)

    @pytest.mark.parametrize(
        ("name", "environment"), [("mutants", "mutants-v0"), ("wasteland", "wasteland-v0")]
    )
    def test_a_replay_plays_to_its_end(self, name, environment):
        game, saved = Replay.load(f"{name}.json").game, json.loads(Path(f"{name}.json").read_text())
        assert (game.rules.environment, game.winners) == (environment, saved["winners"])
        assert game.decisions == len(saved["moves"]) > 50

    def test_the_rule_files_read_as_they_did(self):
        (small,), _ = RuleFile.read("house-rules.yaml").expand()
        (heroes,), _ = RuleFile.read("heroes.yaml").expand()
        assert small.rules == Rules(teams=[0, 1, 0, 1], finish_round=True, deck=[9, 8, 7])
        assert [build.name for build in heroes.rules.heroes] == ["Thief", "Sniper"]


class TestFilesOfTheSecondRelease:
    @pytest.fixture(autouse=True)
    def _in_a_copy(self, tmp_path, monkeypatch):
        monkeypatch.chdir(shutil.copytree(RELEASED / "0.2", tmp_path / "0.2"))
        monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "0.2/datasets"))

    def test_an_interrupted_training_of_the_first_experts_network_goes_on(self):
        before = mutant_agents.load("self-play", Rules(max_rounds=30))
        trained = mutant_experiments.train("self-play/config.yaml", out="self-play", resume=True)
        after = mutant_agents.load("self-play", Rules(max_rounds=30))
        assert (before.history, after.history > 0) == (0, True)
        assert trained.steps >= 3000
        assert after.weights["second.weight"] == pytest.approx(
            before.weights["second.weight"], abs=0.05
        )

    def test_the_dataset_gives_its_episodes_and_its_environment(self):
        dataset = minari.load_dataset("duels-v0")
        metadata = list(dataset.storage.get_episode_metadata(dataset.episode_indices))
        assert [each["agent"] for each in metadata] == ["builder", "raider", "raider", "builder"]
        assert [len(episode) for episode in dataset] == [14, 13, 15, 15]
        env = dataset.recover_environment()
        assert env.unwrapped.rules == Rules(mutants_to_win=1, max_rounds=5)
        assert env.observation_space == dataset.observation_space
        opening = mutant_env.Game(env.unwrapped.rules, int(metadata[0]["deal"]))
        assert dataset[0].observations[0].tolist() == opening.observe(0).tolist()

    def test_the_dataset_combines_with_a_new_one(self):
        rules = Rules(mutants_to_win=1, max_rounds=5)
        new = mutant_experiments.record("random", rules, out="datasets/new-v0", games=1, workers=1)
        both = minari.combine_datasets([minari.load_dataset("duels-v0"), new], "both-v0")
        assert both.total_steps == 57 + new.total_steps

    def test_the_table_is_whole_and_its_keys_name_the_same_states(self):
        agent = TabularAgent.load("table.json.gz")
        stored = json.loads(gzip.decompress(Path("table.json.gz").read_bytes()))
        assert (agent.table, len(agent.table)) == (stored["table"], 30)
        assert agent.rules == Rules.parse(stored["rules"])
        choices = open_spiel.whole_tree(agent.rules).info_sets
        known = [choice for choice in choices if choice.text in agent.table]
        assert len(known) == 30
        for choice in known:
            shares = agent.look_up(choice.text, choice.seat, choice.actions)
            expected = sorted(agent.table[choice.text].values())
            assert sorted(filter(None, shares)) == pytest.approx(expected, abs=1e-3)

    @pytest.mark.parametrize(
        ("folder", "games"),
        [
            ("refereed", 4),
            ("benchmark", 4),
            ("experiment", 8),
            ("exploit", 4),
            ("suite", 20),
            ("explain", 10),
        ],
    )
    def test_a_run_loads_with_every_row_and_column(self, folder, games):
        run = load_run(folder)
        assert len(run.games) == games
        assert run.record == json.loads(Path(folder, "run.json").read_text())
        for path in Path(folder).glob("*.csv"):
            columns, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
            table = run.tables[path.stem]
            assert (list(table.columns), len(table)) == (columns, len(rows))

    @pytest.mark.parametrize("folder", ["refereed", "benchmark", "suite/agent-1/2p"])
    def test_a_runs_game_replays(self, folder):
        mutant_experiments.replay(folder, 0, out="game.json")
        decisions = pd.read_csv(f"{folder}/games.csv")["decisions"][0]
        assert Replay.load("game.json").game.decisions == decisions

    @pytest.mark.parametrize(
        "folder", ["benchmark", "experiment/setting-1/seed-1", "exploit/by-imitation"]
    )
    def test_a_runs_checkpoint_plays(self, folder):
        rules = load_config(f"{folder}/config.yaml").game_rules()
        assert mutant_agents.play_game([folder, "builder-v1"], rules).over


if __name__ == "__main__":
    recorded = json.loads(RECORD.read_text()) if RECORD.exists() else {}
    if broken := breaks(recorded, current_api()):
        raise SystemExit(f"these no longer work as released: {broken}")
    lines = (f" {json.dumps(name)}: {json.dumps(its)}" for name, its in current_api().items())
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
