"""Which things in a folder are entries."""

import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mutant_agents import load, play_game
from mutant_agents.loading.folders import NO_AGENT, list_folder, named_folder
from mutant_env import InputError, Rules
from mutant_experiments import replay, tournament
from mutant_experiments.cli import app

PLAYER = """from mutant_env import Player
class Mine(Player):
    def choose(self, view):
        return view.legal_moves[-1]
"""
BASE = """from mutant_env import Player
class Base(Player):
    def choose(self, view):
        return view.legal_moves[self.pick()]
    def pick(self):
        raise NotImplementedError
"""
SUBCLASS = "from base import Base\nclass Mine(Base):\n    def pick(self):\n        return -1\n"


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def test_entries_are_told_from_all_else_without_running_anything(tmp_path):
    entries = {
        "Ana Di\u0301az.py": "import helpers, tools.more\nraise SystemExit\n" + PLAYER,
        "王芳.PY": b"\xef\xbb\xbf" + PLAYER.replace("\n", "\r\n").encode(),
        "v1.2.py": "open('data/weights.zip')\ndef make_agent(rules): ...",
        "copied.py": PLAYER,
        "copier.py": "from copied import Mine as agent",
        "heir.py": SUBCLASS,
        "factory.py": "def build(rules, seed): ...",
        "forgot the class.py": "def choose(view): ...",
        "empty.py": "",
        "typo.py": "class Mine(",
        "wide.py": PLAYER.encode("utf-16"),
        "model.zip": "",
        "ben/agent.py": PLAYER,
        "fay/submission/agent.py": PLAYER,
        "dan/model.zip": "",
        "trained/checkpoint/checkpoint.json": "",
    }
    # Each with a fact that its reason must give.
    skipped = {
        "helpers.py": ("def build(rules): ...", "Ana Di\u0301az.py"),
        "base.py": (BASE, "heir.py"),
        "tools/more.py": ("", "Ana Di\u0301az.py"),
        "unused.py": ("def score(move): ...", NO_AGENT),
        "cards.py": ("class A(enum.IntEnum): ...\nclass B(ValueError): ...", NO_AGENT),
        "test_all.py": ("class Tests(unittest.TestCase): ...", NO_AGENT),
        "grade.py": (f'"""Each file has\n{PLAYER}"""\nimport mutant_env\nprint(1)', NO_AGENT),
        "_draft.py": (PLAYER, "underscore"),
        ".hal.py": (PLAYER, "dot"),
        "weights.zip": ("", "v1.2.py"),
        "data/weights.zip": ("", "v1.2.py"),
        "heir.zip": ("", "heir.py"),
        "cy.py.txt": (PLAYER, ".py"),
        "di.ipynb": ("", ".py"),
        "gus.rar": ("", ".zip"),
        "eve/main.py": (PLAYER, "main.py"),
        "cara/agent.ipynb": ("", "agent.ipynb"),
        "twice/v1/agent.py": (PLAYER, "v1, v2"),
        "twice/v2/agent.py": (PLAYER, "v1, v2"),
        "runs/1/run.json": ("", "agent.py"),
    }
    system_files = dict.fromkeys(["._ben.py", "__pycache__/a.pyc", "dan/__MACOSX/model.zip"], "")
    listing = list_folder(
        write_files(tmp_path, entries | system_files | {k: v[0] for k, v in skipped.items()})
    )
    assert [name for name, _ in listing.entries] == [
        *("Ana Díaz", "ben", "copied", "copier", "dan", "empty", "factory", "fay"),
        *("forgot the class", "heir", "model", "trained", "typo", "v1.2", "wide", "王芳"),
    ]
    assert dict(listing.entries)["fay"] == tmp_path / "fay/submission/agent.py"
    assert dict(listing.entries)["dan"] == tmp_path / "dan/model.zip"
    facts = {name.partition("/")[0]: fact for name, (_, fact) in skipped.items()}
    assert listing.skipped.keys() == facts.keys()
    assert [name for name, fact in facts.items() if fact not in listing.skipped[name]] == []


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_links_that_lead_nowhere_are_listed(tmp_path):
    (tmp_path / "gone.py").symlink_to(tmp_path / "nowhere")
    (tmp_path / "circle").mkdir()
    (tmp_path / "circle/again").symlink_to(tmp_path / "circle")
    assert list_folder(tmp_path).skipped.keys() == {"gone.py", "circle"}


def test_a_checkpoint_or_a_baseline_keeps_its_meaning(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"search/a.py": PLAYER, "mine/checkpoint.json": ""}))
    found = [named_folder(spec, Rules()) for spec in ("search", "./search", "mine", "")]
    assert found == [None, Path("search"), None, None]


FEW_GAMES = {"rules": Rules(max_rounds=3, mutants_to_win=1), "games": 6, "workers": 1}


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_folder_with_an_agent_py_is_one_agent_wherever_it_is_named(here, monkeypatch):
    write_files(here / "class/ana", {"agent.py": PLAYER, "old.py": PLAYER})
    standings = tournament(["class/ana", "random"], out="run", **FEW_GAMES)
    assert (set(standings.rates), set(standings.skipped)) == ({"class/ana", "random"}, {"old"})
    games = [
        play_game([a, "random"], FEW_GAMES["rules"]) for a in ("class/ana", "class/ana/agent.py")
    ]
    assert games[0].log() == games[1].log()
    played = CliRunner().invoke(app, "play class/ana --terminal --hint random", input="quit\n")
    assert (played.exit_code, "class/ana" in played.output) == (0, True)
    # A run's folder never starts code by itself.
    with pytest.raises(InputError, match=r"agents=.*class/ana"):
        replay("run", 0, out="game.json")
    assert replay("run", 0, {"class/ana": "class/ana"}, out="game.json")


def test_a_class_is_not_one_agent(here):
    write_files(here / "class", {"ana.py": PLAYER, "ben/agent.py": PLAYER})
    with pytest.raises(InputError, match=r"ana\.py, ben"):
        load("class", Rules())


@pytest.mark.parametrize("agents", ["clas", ["clas"], ["clas", "builder", "raider"], ["./clas"]])
@pytest.mark.parametrize("on_error", ["stop", "forfeit"])
def test_a_mistyped_folder_is_named(agents, on_error, here):
    write_files(here / "class", {"ana.py": PLAYER})
    with pytest.raises(InputError, match=r"clas\b.*'class'"):
        tournament(agents, on_error=on_error, out="run", **FEW_GAMES)
    assert not (here / "run").exists()


def test_two_folders_list_their_files_of_one_name(here):
    for folder in "ab":
        write_files(here / folder, {"ana.py": PLAYER, "ben.ipynb": ""})
    assert len(tournament(["a", "b"], secret_deals=False, **FEW_GAMES).skipped) == 2


@pytest.mark.slow
def test_a_folder_plays_as_its_files_do(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    folder = write_files(
        tmp_path / "class", {"a b.py": PLAYER, "base.py": BASE, "heir.py": SUBCLASS}
    )
    options = {"rules": Rules(max_rounds=3, mutants_to_win=1), "games": 6, "workers": 1}
    options["secret_deals"] = False
    whole = tournament([folder, "builder"], out=tmp_path / "whole", **options).to_dict()
    files = {"a b": folder / "a b.py", "heir": folder / "heir.py", "builder": "builder"}
    assert whole["agents"] == tournament(files, out=tmp_path / "run", **options).to_dict()["agents"]
    assert (whole["excluded"], whole["skipped"][0]["name"]) == ([], "base.py")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"ana.ipynb": ""}, "ana.ipynb"),
        ({"ana.py": PLAYER, "ben/agent.ipynb": ""}, "(?s)ana.*ben.*agent.ipynb"),
        ({"agent.py": PLAYER, "ben.py": PLAYER}, "ben .*agent.py"),
        ({"a.py": PLAYER, "typo.py": "class Mine("}, "typo.py.*SyntaxError"),
        ({f"{n}.py": PLAYER for n in range(65)}, "64.*65"),
    ],
)
def test_by_default_a_bad_folder_stops_the_run(files, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    with pytest.raises(InputError, match=cause):
        tournament(write_files(tmp_path / "class", files), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
