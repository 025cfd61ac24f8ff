"""Every game is saved as it goes, and can be resumed."""

import contextlib
import errno
import json
import re
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from hosting import call, move_body
from mutant_env import InputError, Player, RecurrentAgent, Rules, wasteland
from mutant_experiments import Replay, load_run, play, replay
from mutant_experiments.runs.played_games import load_played_games
from mutant_experiments.ui.table import command, storage, terminal
from mutant_experiments.ui.table.host import TableHost
from support import ROOT

SHORT = Rules(players=3, max_rounds=6)


@pytest.fixture(autouse=True)
def _no_reviews(monkeypatch):
    monkeypatch.setattr(command, "precompile_review", contextlib.nullcontext)
    monkeypatch.setattr(terminal, "_print_reviews", lambda game: None)


@pytest.fixture
def play_moves(monkeypatch):
    """Plays in the terminal, and quits after some moves."""

    def play_moves(count, *arguments, move="1", **options):
        moves = iter(move.split() * count)
        monkeypatch.setattr(
            "builtins.input", lambda prompt: "go" if "go" in prompt else next(moves, "quit")
        )
        return play(*arguments, terminal=True, **{"hint": "random"} | options)

    return play_moves


class Counter(Player):
    calls = 0

    def choose(self, view):
        self.calls += 1
        return view.legal_moves[self.calls % len(view.legal_moves)]


class Summer(RecurrentAgent):
    def blank_memory(self):
        return np.zeros(1, np.int64)

    def choose_in(self, context, observations, masks, seeds):
        context.memory[:] += masks.sum() + 1
        legal = np.flatnonzero(masks[0])
        return legal[context.memory[0] % len(legal)]


@pytest.mark.parametrize(
    ("agents", "rules", "move"),
    [
        ([Counter, "human", Summer], SHORT, "1"),
        (["human", "raider", "human"], SHORT, "1"),
        (["human", Counter], wasteland.RulesV1(max_rounds=3), "1 end"),
    ],
)
def test_a_resumed_game_goes_on_as_if_it_had_not_stopped(play_moves, agents, rules, move):
    whole = play_moves(999, agents, rules, move=move, seed=3, out="whole")
    assert (
        play_moves(1 if "end" in move else 4, agents, rules, move=move, seed=3, out="cut") is None
    )
    code = [agent for agent in agents if not isinstance(agent, str)]
    resumed = play_moves(999, code, move=move, resume=True, out="cut")
    assert resumed.to_json() == whole.to_json() == Path("cut/games/game-0.json").read_text()


def test_each_game_of_a_run_can_be_resumed_replayed_and_loaded(play_moves):
    first = play_moves(999, "builder", SHORT, seed=3, out="run")
    assert play_moves(2, resume=True, out="run") is None
    games = list(load_played_games(".").values())
    assert [(each.deal, each.game.over) for each in games] == [(3, True), (4, False)]
    for number, game in enumerate(games):
        (path,) = replay("run", number, out=f"{number}.json")
        assert path.read_text() == game.to_json()
    assert play_moves(0, resume=True, out="run", number=0) is None  # It is over, so this deals.
    assert play_moves(999, resume=True, out="run", number=1).deal == 4
    assert Replay.load("run/games/game-0.json").moves == first.moves
    assert load_run("run").record["kind"] == "play"
    with pytest.raises(InputError, match="0, 1, 2"):
        replay("run", 3)
    for change, cause in (({"seed": 4}, "seed"), ({"rules": Rules(players=3)}, "max_rounds")):
        with pytest.raises(InputError, match=cause):
            play_moves(0, resume=True, out="run", **change)


def test_the_advice_to_go_on_names_an_earlier_game(play_moves, capsys):
    play_moves(1, "builder", SHORT, out="run")
    shutil.copy("run/games/game-0.json", "run/games/game-1.json")
    for number, options in ((0, "resume=True, number=0, out"), (1, "resume=True, out")):
        play_moves(0, resume=True, out="run", number=number)
        assert options in capsys.readouterr().out.splitlines()[-1]


def test_resuming_runs_no_code_that_is_not_named_again(play_moves):
    Path("mine.py").write_text(
        "import pathlib\nfrom mutant_env import Player\npathlib.Path('ran').touch()\n"
        "class Mine(Player):\n    def choose(self, view):\n        return view.legal_moves[-1]\n"
    )
    play_moves(2, {"raider": "mine.py"}, hint="mine.py", out="run")
    Path("ran").unlink()
    with pytest.raises(InputError, match=r"Python code.*'raider': 'mine.py'"):
        play_moves(2, resume=True, out="run", hint=None)
    assert not Path("ran").exists()
    before = Replay.load("run/games/game-0.json").moves
    play_moves(5, {"raider": "mine.py"}, resume=True, out="run")
    with pytest.warns(UserWarning, match="'raider' would now play otherwise"):
        play_moves(1, {"raider": Counter}, resume=True, out="run")
    assert Replay.load("run/games/game-0.json").moves[: len(before)] == before


def test_a_failed_agent_can_be_replaced_and_the_handover_is_resumed(play_moves):
    class Tired(Counter):
        def choose(self, view):
            return super().choose(view) if self.calls < 2 else "nonsense"

    table = TableHost([Tired], Rules(max_rounds=6), 0, "random", 0)
    with storage.new_run("run", table.current.rules, 0, []) as folder:
        table.save_to(folder)
        with pytest.raises(InputError, match="Tired"):
            [table.current.play("pass") for _ in range(9)]
        assert Replay.load("run/games/game-0.json").game.decisions == table.current.moves
        table.hand_over(1, "builder")
    saved = play_moves(999, resume=True, out="run")
    assert (saved.agents, [each.name for each in saved.handovers]) == (
        ["person", "Tired"],
        ["builder"],
    )


def test_a_full_disk_is_told_and_the_next_move_saves_all(play_moves, monkeypatch, capsys):
    def write_game(*arguments):
        if 0 < arguments[-1].game.decisions < 20:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(*arguments)

    write = storage.write_game
    monkeypatch.setattr(storage, "write_game", write_game)
    game = play_moves(999, "builder", SHORT, out="run")
    assert "No space left" in capsys.readouterr().out
    assert Replay.load("run/games/game-0.json").moves == game.moves


@pytest.mark.parametrize("name", ["table.json", "games/game-0.json", "run.json"])
@pytest.mark.parametrize("content", ["", "[]", '{"format_version": 2}'])
def test_a_damaged_file_is_named_and_left_alone(play_moves, name, content):
    play_moves(1, "random", out="run")
    Path("run", name).write_text(content)
    with pytest.raises(InputError, match=Path(name).name):
        play_moves(1, resume=True, out="run")
    assert Path("run", name).read_text() == content


def test_the_sample_of_release_0_3_resumes_with_its_handover(play_moves):
    shutil.copytree(ROOT / "tests/released/0.3/played", "run")
    stored = json.loads(Path("run/games/game-0.json").read_text())
    game = play_moves(999, resume=True, out="run")
    assert game.moves[: len(stored["moves"])] == stored["moves"] != []
    assert (game.people, game.is_person(1, len(stored["moves"]))) == ([0, 1], False)
    links = command.Links.restore(Path("run"), None)
    assert (
        links.admit(json.loads(Path("run/links.json").read_text())["keys"]["ana"]).person == "ana"
    )


@contextlib.contextmanager
def killed_afterwards(words):
    """Run `mutant play`, and yield its links, the host's first."""
    arguments = [sys.executable, "-m", "mutant_experiments", "play", *words.split()]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = ""
            while "is saved in" not in printed:
                printed += (line := process.stdout.readline())
                assert line, printed
            assert "plain HTTP" in printed
            yield re.findall(r"http://\S+", printed)
        finally:
            for each in [*psutil.Process(process.pid).children(), process]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    each.kill()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="checks POSIX file modes")
def test_a_killed_server_resumes_with_every_move_and_the_same_links():
    def views(links):
        states = [call(link, "state") for link in links]
        return [[state.get(key) for key in ("position", "choices", "scenes")] for state in states]

    def move(links):
        link = links[1 + call(links[0], "state")["to_act"]]
        return call(link, "move", move_body(call(link, "state")))["moves"]

    options = "--host --no-browser --out run"
    with killed_afterwards(
        f"human human raider --hint random --address 127.0.0.1 {options}"
    ) as old:
        moves = [move(old) for _ in range(12)][-1]
        before = views(old)
        with pytest.raises(InputError, match="another process"):
            play(resume=True, out="run", terminal=True)
    for name in ("links.json", "games/game-0.json"):
        assert stat.S_IMODE(Path("run", name).stat().st_mode) == 0o600
    public = "".join(Path("run", name).read_text() for name in ("run.json", "table.json"))
    assert str(Replay.load("run/games/game-0.json").deal) not in public
    with killed_afterwards(f"--resume {options}") as new:
        assert (new, views(old)) == (old, before)
        assert move(old) > moves
