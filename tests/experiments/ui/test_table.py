"""The table's server and its terminal form, without a browser."""

import contextlib
import json
import random
import re
import signal
import subprocess
import sys

import pytest

from hosting import request
from mutant_env import Game, InputError, Player, RecurrentAgent, Rules
from mutant_env.mutants.narration import descriptions, rulebook_views
from mutant_experiments import play
from mutant_experiments.ui.table import terminal
from mutant_experiments.ui.table.host import TableHost
from mutant_experiments.ui.table.server import Server
from support import random_rules, walk


@pytest.fixture
def address():
    host = TableHost([], Rules(), 0, None, 0)
    host.current.id = 1
    with contextlib.closing(Server(host)) as table:
        yield table.address


PASS = {"move": "pass", "game": 1, "moves": 0}
NEW = {"players": 2, "teams": None, "seat": 0, "agents": ["builder"]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "body", "headers", "status"),
    [
        ("/api/state", None, {"Host": "elsewhere.test"}, 403),
        ("/", None, {"Host": "127.0.0.1:1"}, 403),
        ("/api/move", PASS, {"Origin": "http://elsewhere.test"}, 403),
        ("/api/move", PASS, {"Origin": "null"}, 403),
        ("/api/state", None, {"Sec_Fetch_Site": "cross-site"}, 403),
        ("/api/move", PASS, {"Content_Type": "text/plain"}, 403),
        ("/api/move", PASS | {"moves": 7}, {}, 409),
        ("/api/move", PASS | {"move": "make 0"}, {}, 400),
        ("/api/move", {"move": 5}, {}, 422),
        ("/api/new", NEW | {"agents": ["support:sample"]}, {}, 400),
        ("/api/new", NEW | {"players": 99}, {}, 400),
        ("/api/new", NEW | {"seat": 2}, {}, 400),
        ("/api/replay", None, {}, 400),
        ("/api/replay?game=2", None, {}, 409),
        ("/api/review?seat=0", None, {}, 400),
        ("/replay", None, {}, 307),
        ("/api/hint?game=1&moves=7", None, {}, 409),
        ("/api/opponents", {"players": 99, "teams": None}, {}, 400),
        ("/docs", None, {}, 404),
    ],
)
def test_what_is_refused_changes_nothing(address, path, body, headers, status):
    before = request(address, "/api/state")
    assert request(address, path, body, **headers)[0] == status
    assert request(address, "/api/state") == before
    assert request(address, "/api/move", PASS, Origin=address)[0] == 200


@pytest.mark.slow
def test_a_huge_move_is_not_echoed_whole(address):
    huge = "x" * 50_000
    for path, body in [
        ("/api/move", PASS | {"move": huge}),
        ("/api/move", PASS | {huge: 1}),
        ("/api/move", [huge]),
        ("/api/new", NEW | {"agents": [huge]}),
    ]:
        status, answer = request(address, path, body)
        assert (status in (400, 422), len(json.loads(answer)["error"]) < 300) == (True, True)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_the_command_serves_until_ctrl_c():
    words = "play builder raider --set players=3 --seat 1 --no-browser"
    command = [sys.executable, "-m", "mutant_experiments", *words.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().split()[4]
            state = json.loads(request(address, "/api/state")[1])
        finally:
            process.send_signal(signal.SIGINT)
    assert state["table"]["agents"] == ["builder", "person", "raider"]
    assert process.returncode == 0


def test_a_whole_game_in_the_terminal(monkeypatch, capsys):
    answers = iter(["hint", "rules", "99", "nonsense"])
    monkeypatch.setattr("builtins.input", lambda _: next(answers, random.choice("122")))
    saved = play("builder", Rules(teams="2v2", mutants_to_win=1), seat=2, seed=0, terminal=True)
    printed = capsys.readouterr().out
    assert saved.game.over
    assert saved.agents == ["builder", "builder", "person", "builder"]
    assert re.search(r"expert.*\n +\d+%  \d+  ", printed)
    # The help comes at the start, after "rules", and after each of the two wrong answers.
    assert printed.count(terminal._HELP) >= 4
    assert "Seat 1 laid a card as a wall" in printed
    assert "Did not " in printed
    assert re.search(r"expert .*mistake.* \d+ choices", printed)


def test_leaving_the_terminal_ends_the_game_quietly(monkeypatch):
    monkeypatch.setattr("builtins.input", lambda _: "quit")
    assert play(terminal=True) is None


class Last(Player):
    def choose(self, view):
        return view.legal_moves[-1]


class Recurrent(RecurrentAgent):
    history = 4

    def choose_in(self, context, observations, masks, seeds):
        return masks.argmax(axis=1)


@pytest.mark.parametrize("adviser", ["ppo", "heuristic", "random", Last, Recurrent])
def test_a_hint_gives_a_chance_to_each_legal_move(adviser):
    game = TableHost([], Rules(), 0, adviser, 0).current
    chances = game.hint()
    assert set(chances) == {choice["move"] for choice in game.state()["choices"]}
    assert sum(chances.values()) == pytest.approx(1)
    assert list(chances.values()) == sorted(chances.values(), reverse=True)


@pytest.mark.parametrize(
    "rules", [Rules(), Rules(players=5), Rules(teams="3v3"), Rules(patching=False)]
)
def test_expert_gives_the_hints_at_every_table_and_only_able_agents_are_offered(rules):
    host = TableHost([], rules, 0, None, 0)
    assert host.current.adviser == "expert"
    assert ("ppo" in host.opponents(rules)) == (rules == Rules())
    assert {"expert", "heuristic", "search"} <= set(host.opponents(rules))


def test_a_hint_agent_that_cannot_play_the_new_table_gives_way_to_expert():
    host = TableHost([], Rules(), 0, "ppo", 0)
    assert host.current.adviser == "ppo"
    host.new_game(5, None, 0, ["builder"])
    assert host.current.adviser == "expert"


def test_the_log_has_a_line_for_each_turn_with_its_passes():
    seats = [{"hand": "FG", "walls": "G---"}, {"hand": "HG", "walls": "H---"}]
    game = Game.from_position(Rules(), {"seats": seats})
    moves = ["wall G 0", "pass", "push F 1 n", *["pass"] * 3]
    for move in moves + ["pass"] * 4:
        game.play(move)
    lines = {s["turn"]: (s["done"], s["passed"]) for s in descriptions.narrate_game(game, 1)}
    (done, passed), (idle, idle_passed) = list(lines.values())[:2]
    assert re.search("^Seat 0 .*wall.*push.*FEV.*north.*Human.*fell.*You .*not patch", done)
    assert "Ghoul" not in done
    assert re.findall("wall|mix|push|load|make", passed) == ["mix"]
    assert re.match("You pass", idle)
    assert idle_passed == ""


def test_the_log_ends_with_the_result():
    seats = [{"hand": "H", "walls": "GGGG", "fev": 1, "mutants": 2}, {"walls": "G---"}]
    game = Game.from_position(Rules(), {"seats": seats})
    for move in ["pass"] * 3 + ["make 0"]:
        game.play(move)
    *_, last = descriptions.narrate_game(game, 0)
    assert re.search("mutant.*You win", last["done"])
    assert last["passed"] == ""


def test_a_failing_adviser_does_not_end_the_game(monkeypatch, capsys):
    class Wrong(Player):
        def choose(self, view):
            return "make 0"

    answers = iter(["hint", "quit"])
    monkeypatch.setattr("builtins.input", lambda _: next(answers))
    play(hint=Wrong, terminal=True)
    assert re.search("hint.*'Wrong'", capsys.readouterr().out)


def test_a_failing_agents_cards_stay_out_of_the_message():
    class Leaker(Player):
        def choose(self, view):
            raise ValueError(view.position)

    with pytest.raises(InputError, match="'Leaker'") as failure:
        TableHost([Leaker], Rules(), 1, None, 0)
    assert "hand" in str(failure.value.__cause__)
    assert not re.search(r"hand|walls|[{\[]", str(failure.value))


@pytest.mark.parametrize("seed", range(20))
def test_there_are_words_for_every_move_under_any_rules(seed):
    rules = random_rules(seed, players=2 + seed % 4)
    for game, _ in walk(rules, seed, limit=200):
        position = game.position(game.to_act)
        labels = {
            descriptions.describe_move(rules, move, position, game.to_act)["label"]
            for move in game.legal_moves()
        }
        assert len(labels) == len(game.legal_moves())
        assert descriptions.prompt(rules, position, game.to_act)
    scenes = list(descriptions.narrate_game(game, 0))
    assert [scene["moves"] for scene in scenes] == list(range(1, game.decisions + 1))
    assert all(
        entry.move == "pass" for entry, s in zip(game.log(), scenes, strict=True) if s["quiet"]
    )
    for start in (1, len(scenes) // 2, len(scenes)):
        assert list(descriptions.narrate_game(game, 0, start)) == scenes[start:]
    assert str(rules.mutants_to_win) in rulebook_views.rules_card(rules)["Goal"]
