"""Several people at one table: seating, links, and what is refused."""

import contextlib
import importlib
import itertools
import random
import re
import threading
from types import SimpleNamespace

import limits
import pytest
from typer.testing import CliRunner

from hosting import Gate, call, hosted, move_body, request, start_from
from mutant_env import Game, InputError, Player, Rules, wasteland
from mutant_env.agent_api.player import must_pass
from mutant_experiments import Replay, play
from mutant_experiments.cli import app
from mutant_experiments.ui.table import (
    agent_runner,
    command,
    guard,
    hints,
    network,
    routes,
    terminal,
)
from mutant_experiments.ui.table.endings import ending_notice
from mutant_experiments.ui.table.forced_passes import knows_pass_is_forced
from mutant_experiments.ui.table.host import TableHost
from mutant_experiments.ui.table.server import Server
from support import Passer, random_edition, walk
from twins import reshuffled


@pytest.fixture(autouse=True)
def _no_compiling_in_the_background(monkeypatch):
    monkeypatch.setattr(command, "precompile_review", contextlib.nullcontext)


@pytest.mark.parametrize(
    ("words", "names", "people"),
    [
        ("human human raider", ["person A", "person B", "raider"], [0, 1]),
        ("raider Human", ["raider", "person"], [1]),
        ("human", ["person", "heuristic"], [0]),
        ("ana=human random human --set players=4", ["ana", "random", "person A", "random"], [0, 2]),
        ("human human human --game wasteland", ["person A", "person B", "person C"], [0, 1, 2]),
    ],
)
def test_the_command_seats_people_and_agents_in_any_mix(words, names, people):
    result = CliRunner().invoke(app, f"play {words} --terminal --hint random --out run", "quit\n")
    assert result.exit_code == 0, result.output
    saved = Replay.load("run/games/game-0.json")
    assert (saved.agents, saved.people) == (names, people)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("human human random --set players=2 --terminal", "players=3"),
        ("human random raider --set players=4 --terminal", "one for each seat"),
        ("human human --seat 1 --terminal", "--seat"),
        ("ana=human ana=human --terminal", "two seats"),
        ("expert=human --terminal", "'expert'"),
        ("person=random --terminal", "'person'"),
        ("--host --terminal", "--terminal"),
        ("--address 127.0.0.1", "--host"),
        ("--host --address http://127.0.0.1:80", "--port"),
        ("--resume", "--out"),
        ("--number 1", "--resume"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_folder(words, cause, tmp_path):
    result = CliRunner().invoke(app, f"play {words} --hint random --no-browser")
    assert (result.exit_code, cause in result.stderr) == (2, True), result.stderr
    assert list(tmp_path.iterdir()) == []


def test_people_at_one_terminal_see_their_own_cards_and_the_moves_that_they_missed(
    monkeypatch, capsys
):
    def answer(prompt):
        print(prompt)
        return next(doubled_enter, "go") if "go" in prompt else "1"

    doubled_enter = iter([""])
    importlib.import_module("ipykernel")  # A terminal stays one when a program imports this.
    monkeypatch.setattr("builtins.input", answer)
    rules = Rules(players=3, starting_hand=3, hand_limit=4, max_rounds=2)
    monkeypatch.setattr(terminal, "_print_reviews", lambda game: None)
    assert play(["human", "human", "builder"], rules, seed=0, terminal=True).people == [0, 1]
    screens = capsys.readouterr().out.split(terminal._ERASE_ALL)
    assert len(screens) >= 4
    assert screens[0].count("Type go") == 2
    for screen in screens:
        seat = re.search(r"in seat (\d)", screen)[1]
        cover, _, rest = screen.rpartition("Type go")
        assert not re.search(r"^Deck \d", cover, re.M)
        assert set(re.findall(r"^[> ] +(\d) .* [HGF]+$", rest, re.M)) == {seat}
    assert "Seat 1 passed" in screens[2]
    assert "Seat 2 laid" in screens[2]


@pytest.mark.parametrize(
    ("third", "cards", "discards", "phase"),
    [
        ("human", "H", "G", "patch"),
        ("random", "H", "G", "place"),
        ("human", "H", "GG", "place"),  # Everyone sees that no Ghoul is left.
        ("random", "G", "G", "patch"),
    ],
)
def test_a_person_who_can_only_pass_is_asked_only_if_another_does_not_know_it(
    monkeypatch, third, cards, discards, phase
):
    class Pusher(Player):
        def choose(self, view):
            return "push F 1 n" if "push F 1 n" in view.legal_moves else "pass"

    seats = [{"hand": "FF"}, {"hand": cards, "walls": "H---"}, {}]
    start_from(monkeypatch, {"seats": seats, "discards": discards})
    rules = Rules(players=3, deck={"H": 9, "G": 2, "F": 9})
    game = TableHost([Pusher, "human", third], rules, 0, "random", 0).current
    assert (game.seat, game.state()["position"]["phase"]) == (1, phase)


def test_whether_a_forced_pass_counts_as_known_depends_on_no_hidden_card():
    outcomes = set()
    for seed in range(12):
        rules, rng = random_edition(seed), random.Random(seed)
        for game, _ in walk(rules, seed, limit=150):
            if not game.over and must_pass(game):
                viewer, position = (game.to_act + 1) % rules.players, game.position()
                twin = reshuffled(rules, position, viewer, rng)
                games = [Game.from_position(rules, each) for each in (position, twin)]
                first, second = (must_pass(g) and knows_pass_is_forced(g, viewer) for g in games)
                assert first == second, seed
                outcomes.add(first)
    assert outcomes == {True, False}


@pytest.fixture
def table():
    return TableHost(["human", "human", "builder"], Rules(players=3), 0, "random", 0)


@pytest.fixture
def links(table):
    with hosted(table) as links:
        yield links


@pytest.mark.slow
def test_a_link_gives_its_own_seat_and_nothing_else(table, links):
    state = call(links[0], "state")
    move, seat_1 = move_body(state), {"game": state["game"], "seat": 1}
    address = links[0].partition("/?")[0]
    new = {"players": 2, "teams": None, "agents": ["human", "human"]}
    asked = [("/", None), ("/changes?version=", None), ("/api/state", None), ("/api/move", move)]
    for wrong in (address, f"{address}/?key=", links[0][:-1], f"{address}/?key=%C3%A9"):
        assert {request(wrong, *route)[0] for route in asked} == {403}
    for link, path, body, status in [
        (links[1], "/api/move", move, 403),
        (links["host"], "/api/move", move, 403),
        (links[1], "/api/hint", None, 403),
        (links["host"], "/api/hint", None, 403),
        (links[0], "/api/new", new, 403),
        (links[0], "/api/opponents", {"players": 2, "teams": None}, 403),
        (links[0], "/api/handover", seat_1 | {"name": "random"}, 403),
        (links[0], "/api/sit", seat_1, 403),
        (links[0], "/api/link?seat=1", None, 403),
        (links["host"], "/api/sit", seat_1, 403),
        (links["host"], "/api/link?seat=2", None, 400),
        (links["host"], "/api/handover", seat_1 | {"name": "person A"}, 400),
        (links["host"], "/api/handover", seat_1 | {"name": "support:Passer"}, 400),
        (links["host"], "/api/replay", None, 400),
        (links["host"], "/api/review?seat=1", None, 400),
        (links["host"], "/replay", None, 307),
    ]:
        assert request(link, path, body)[0] == status, path
    assert request(links[0], "/api/move", move, Origin="http://elsewhere.test")[0] == 403
    assert request(links[0], "/api/state", Sec_Fetch_Site="cross-site")[0] == 403
    assert call(links[1], f"state?game={state['game']}&uncover=0")["seat"] == 1
    assert (table.games, table.current.moves, table.current.handovers) == (1, 0, [])
    assert call(links[0], "move", move)["moves"] == 1


@pytest.mark.slow
def test_a_flood_is_refused_and_the_game_goes_on(links, monkeypatch):
    monkeypatch.setattr(guard, "REQUEST_RATE", limits.RateLimitItemPerHour(10))
    for link, usual in ((links[1], 200), (links[1][:-1], 403)):
        assert [request(link, "/api/state")[0] for _ in range(25)] == [usual] * 10 + [429] * 15
    assert request(links[0].partition("/?")[0], "/static/play.js")[0] == 200
    assert call(links[0], "move", move_body(call(links[0], "state")))["moves"] == 1


@pytest.mark.slow
def test_requests_do_not_pile_up_behind_a_slow_hint(monkeypatch):
    gate = Gate()
    monkeypatch.setattr(guard, "MAX_WAITING_REQUESTS", 1)
    monkeypatch.setattr(routes, "_STATE_SECONDS", 0.01)
    with hosted(TableHost(["human", "human"], Rules(), 0, gate.player(), 0)) as links:
        asking = threading.Thread(target=call, args=(links[0], "hint"))
        asking.start()
        gate.wait_for_question()
        statuses = [request(links[seat], "/api/state")[0] for seat in (0, 1)]
        gate.answer(hints.SLOW_SAMPLES)
        asking.join()
        assert (statuses, call(links[1], "state")["to_act"]) == ([429, 503], 0)


@pytest.mark.slow
def test_each_move_of_a_slow_agent_is_saved_and_shown_and_it_can_be_replaced(monkeypatch, tmp_path):
    gate = Gate()
    monkeypatch.setattr(routes, "_AGENT_SECONDS", 0)
    table = TableHost(["human", gate.player(), "human"], Rules(players=3), 0, "random", 0)
    table.save_to(tmp_path)
    with hosted(table) as links:
        call(links[0], "move", move_body(call(links[0], "state"), "pass") | {"wait": False})
        for moves in (1, 2):
            gate.answer(moves - 1)
            gate.wait_for_question()
            state = call(links[2], "state")
            assert (state["moves"], state["position"]["to_act"], state["choices"]) == (moves, 1, [])
            assert len(Replay.load(tmp_path / "games/game-0.json").moves) == moves
            for link in links.values():
                assert request(link, "/api/move", move_body(state, "pass"))[0] == 403
        thinkers = [each for each in threading.enumerate() if "_play_agents" in each.name]
        monkeypatch.setattr(routes, "_AGENT_SECONDS", 60)
        call(links["host"], "handover", {"game": state["game"], "seat": 1, "name": "builder"})
        state = call(links[2], "state")
        gate.answer()  # It comes too late.
        thinkers[-1].join()
        assert (state["to_act"], table.current.moves) == (2, state["moves"])


@pytest.mark.slow
def test_an_agent_that_cannot_patch_takes_as_long_as_over_a_choice(monkeypatch):
    def sleep(seconds):
        waits.append((seconds, call(links[0], "state")["position"]["phase"]))

    waits, clock = [], itertools.count(step=7)
    time = SimpleNamespace(monotonic=clock.__next__, sleep=sleep)
    monkeypatch.setattr(agent_runner, "time", time)
    start_from(monkeypatch, {"seats": [{"hand": "FF"}, {"hand": "H", "walls": "HG--"}]})
    rules = Rules(deck={"H": 9, "G": 1, "F": 9})
    with hosted(TableHost(["human", Passer], rules, 0, "random", 0)) as links:
        for move in ("pass", "pass", "pass", "push F 1 n"):
            state = call(links[0], "move", move_body(call(links[0], "state"), move))
    assert (waits, state["to_act"]) == ([(7, "patch")], 0)


@pytest.mark.slow
def test_a_person_who_arrives_late_takes_their_seat_back_from_the_host(table, links):
    call(links["host"], "sit", {"game": table.current.id, "seat": 1})
    assert [call(links[each], "state")["seat"] for each in ("host", 1, "host")] == [1, 1, None]


@pytest.mark.slow
def test_the_host_takes_one_seat_and_hands_another_to_an_agent_and_back(table, links):
    game = {"game": table.current.id}
    assert call(links["host"], "state")["seat"] is None
    assert call(links["host"], "link?seat=0")["url"] == links[0]
    call(links["host"], "sit", game | {"seat": 1})
    assert request(links["host"], "/api/sit", game | {"seat": 0})[0] == 403
    call(links["host"], "handover", game | {"seat": 0, "name": "builder"})
    state = call(links["host"], "state")
    assert (state["seat"], state["to_act"], state["table"]["people"]) == (1, 1, [1])
    assert call(links[0], "state")["choices"] == []
    call(links["host"], "handover", game | {"seat": 0, "name": "person A"})
    while state["choices"]:
        state = call(links["host"], "move", move_body(state, "pass"))
    assert call(links[0], "state")["choices"] != []
    assert [each.person for each in table.current.saved_game().handovers] == [False, True]


@pytest.mark.slow
def test_a_link_follows_its_person_and_the_seed_gives_no_later_deal(table, links):
    new = {"players": 3, "teams": None, "agents": ["person B", "random", "raider"]}
    call(links["host"], "new", new | {"game": table.current.id})
    assert [call(links[person], "state")["seat"] for person in (0, 1)] == [None, 0]
    assert table.current.saved_game().deal > 1000
    call(links["host"], "new", new | {"agents": ["human"] * 3})
    assert table.current.names == ["person A", "person B", "person C"]
    assert call(call(links["host"], "link?seat=2")["url"], "state")["seat"] == 2


def test_the_links_name_a_private_address_of_a_real_adapter(monkeypatch):
    def machine(**adapters):
        found = [
            SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=ip)])
            for name, ip in adapters.items()
        ]
        monkeypatch.setattr(network.ifaddr, "get_adapters", lambda: found)

    machine(lo="127.0.0.1", docker0="172.17.0.1", eth0=("fe80::1", 0, 2), wlan0="192.168.1.20")
    assert network.link_address(None) == "192.168.1.20"
    assert network.link_address(" Laptop.local") == "laptop.local"
    listening = map(network.listening_address, ["192.168.1.20", "localhost", "laptop.local"])
    assert list(listening) == ["192.168.1.20", network.LOOPBACK, network.EVERY_ADDRESS]
    machine(lo="127.0.0.1", eth0="100.64.0.7")
    with pytest.raises(InputError, match=r"100\.64\.0\.7.*address"):
        network.link_address(None)


def test_without_links_the_server_stays_on_loopback(table):
    with contextlib.closing(Server(table)) as server:
        assert server.listens_on == "127.0.0.1"


FINISH = {"players": 3, "finish_round": True, "max_rounds": 10}
PLAY_ON = FINISH | {"tie_break": "play_on"}


@pytest.mark.parametrize(
    ("switches", "mutants", "round_", "pattern"),
    [
        (FINISH, [2, 2, 0], 7, "^$"),
        (FINISH, [2, 2, 0], 8, "^3 rounds"),
        (FINISH, [2, 2, 0], 10, "^Last round.*nobody"),
        (FINISH, [3, 2, 0], 5, "^Last round: seat 0 "),
        (FINISH, [3, 3, 0], 5, "^Last round: seat 0 and seat 1 .*tied"),
        (PLAY_ON, [3, 3, 0], 5, "^A tie .*seat 0 and seat 1"),
        (PLAY_ON, [3, 4, 0], 5, "^Last round, unless .* seat 1.$"),
        (PLAY_ON, [4, 4, 3], 10, "^Last round: seat 0 and seat 1 .*tied"),
    ],
)
def test_the_notice_foretells_whether_the_round_ends_the_game(switches, mutants, round_, pattern):
    rules = Rules(**switches)
    seats = [{"hand": "G", "mutants": count} for count in mutants]
    game = Game.from_position(rules, {"seats": seats, "round": round_, "turn": 2})
    notice = ending_notice(rules, game.position(0))
    assert re.search(pattern, notice)
    while not game.over and game.position()["round"] == round_:
        game.play("pass")
    assert game.over == notice.startswith("Last round")
    if game.over:
        assert ("tie" in ending_notice(rules, game.position(0))) == (len(game.winners) > 1)


def test_wasteland_tells_its_last_round():
    rules = wasteland.RulesV1(max_rounds=1)
    assert "Last round" in ending_notice(rules, wasteland.Game(rules).position(0))
