"""Which things in a folder are entries."""

import sys

import pytest

from mutant_agents.folders import is_folder_of_agents, list_folder
from mutant_env import InputError, Rules
from mutant_experiments import tournament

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
HEIR = "from base import Base\nclass Mine(Base):\n    def pick(self):\n        return -1\n"


def write(folder, files):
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
        "heir.py": HEIR,
        "factory.py": "def build(rules, seed): ...",
        "forgot the class.py": "def choose(view): ...",
        "empty.py": "",
        "typo.py": "class Mine(",
        "wide.py": PLAYER.encode("utf-16"),
        "model.zip": "",
        "ben/agent.py": PLAYER,
        "trained/checkpoint/checkpoint.json": "",
    }
    skipped = {
        "helpers.py": ("def build(rules): ...", "is a helper of Ana Di\u0301az.py"),
        "base.py": (BASE, "is a helper of heir.py"),
        "tools/more.py": ("", "is a helper of Ana Di\u0301az.py"),
        "unused.py": ("def score(move): ...", "defines no agent"),
        "cards.py": ("class A(enum.IntEnum): ...\nclass B(ValueError): ...", "defines no agent"),
        "test_all.py": ("class Tests(unittest.TestCase): ...", "defines no agent"),
        "_draft.py": (PLAYER, "starts with an underscore"),
        "weights.zip": ("", "belongs to v1.2.py"),
        "heir.zip": ("", "belongs to heir.py"),
        "cy.py.txt": (PLAYER, "does not end in .py"),
        "di.ipynb": ("", "does not end in .py"),
        "eve/main.py": (PLAYER, "has no agent.py"),
    }
    others = dict.fromkeys(["._ben.py", "__init__.py", "notes.txt", "runs/1/run.json"], "")
    listing = list_folder(write(tmp_path, entries | others | {k: v[0] for k, v in skipped.items()}))
    assert [name for name, _ in listing.entries] == [
        *("Ana Díaz", "ben", "copied", "copier", "empty", "factory", "forgot the class", "heir"),
        *("model", "trained", "typo", "v1.2", "wide", "王芳"),
    ]
    assert listing.skipped == {name.partition("/")[0]: why for name, (_, why) in skipped.items()}


def test_a_checkpoint_or_a_baseline_keeps_its_meaning(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"search/a.py": PLAYER, "mine/checkpoint.json": ""}))
    found = [is_folder_of_agents(spec, Rules()) for spec in ("search", "./search", "mine", "")]
    assert found == [False, True, False, False]


@pytest.mark.slow
def test_a_folder_plays_as_its_files_do(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    folder = write(tmp_path / "class", {"a b.py": PLAYER, "base.py": BASE, "heir.py": HEIR})
    options = {"rules": Rules(max_rounds=3, mutants_to_win=1), "games": 6, "workers": 1}
    options["secret_deals"] = False
    whole = tournament([folder, "builder"], out=tmp_path / "whole", **options).to_dict()
    files = {"a b": folder / "a b.py", "heir": folder / "heir.py", "builder": "builder"}
    assert whole["agents"] == tournament(files, out=tmp_path / "run", **options).to_dict()["agents"]
    assert (whole["excluded"], whole["skipped"][0]["name"]) == ([], "base.py")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"ana.ipynb": ""}, "no agent in .*ana.ipynb does not end in .py"),
        ({"a.py": PLAYER, "typo.py": "class Mine("}, "typo.py: SyntaxError"),
        ({f"{n}.py": PLAYER for n in range(65)}, "at most 64 agents, not 65"),
    ],
)
def test_by_default_a_bad_folder_stops_the_run(files, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    with pytest.raises(InputError, match=cause):
        tournament(write(tmp_path / "class", files), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
