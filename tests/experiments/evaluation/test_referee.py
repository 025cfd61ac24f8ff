"""Forfeits, time limits and secret deals."""

import json
import multiprocessing
import os
import pickle
import re
import shlex
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from typer.testing import CliRunner

import mutant_agents
from mutant_agents.loading.folders import NO_AGENT
from mutant_env import InputError, Player, RecurrentAgent, Rules, wasteland
from mutant_env.deals import EVALUATION, TRAINING, deal_numbers
from mutant_env.jit.rng import decision_seed
from mutant_experiments import AgentError, Replay, load_run, replay, tournament
from mutant_experiments.cli import app
from mutant_experiments.evaluation.referee import admission
from mutant_experiments.evaluation.referee.games import play_refereed_game
from mutant_experiments.evaluation.referee.remote_agents import Fault
from mutant_experiments.runs import processes

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the referee needs fork")
SHORT = Rules(mutants_to_win=1, walls_per_vat=2, max_rounds=12)
PLAYER = """import os, subprocess, sys, time
from mutant_env import Player
class Mine(Player):
    def choose(self, view):
        if {when}:
            {mistake}
        eager = [move for move in view.legal_moves if move.startswith(("make", "load", "wall"))]
        return eager[0] if eager else view.random.choice(view.legal_moves)
"""
BATCHED = """import mutant_agents
class Mine:
    def __init__(self, rules):
        self.inner = mutant_agents.load("random", rules)
    def act(self, observations, masks, seeds=None):
        actions = self.inner.act(observations, masks, seeds)
        actions[seeds % 20 == 0] = -1
        return actions
"""
# Each with a fact that the reason for its exclusion must give.
MISTAKES = {
    "raises": ("raise KeyError('<b>')", "KeyError"),
    "complains": ("raise KeyError('took more than 3 cards')", "KeyError"),
    "cheats": ("return 'win'", "'win'"),
    "forgets": ("return None", "None"),
    "asks": ("input()", "EOFError"),
    "exits": ("os._exit(0)", "status 0"),
    "quits": ("sys.exit()", "SystemExit"),
    "crashes": ("os.kill(os.getpid(), 9)", "Killed"),
    "sleeps": ("time.sleep(600)", "2 s"),
}


def write_entries(folder, files):
    folder.mkdir()
    for name, code in files.items():
        (folder / f"{name}.py").write_text(code, encoding="utf-8")
    return folder


def player_code(when="False", mistake="pass"):
    return PLAYER.format(when=when, mistake=mistake)


def launched_processes():
    return [p for p in psutil.Process().children(True) if "runs.processes" in str(p.cmdline())]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    files = {name: player_code("True", mistake) for name, (mistake, _) in MISTAKES.items()}
    files |= {"王 芳": player_code(), "typo": "class Mine(", "script": "print(1)"}
    files |= {"exits early": player_code() + "os._exit(3)"}
    # The first trial game has seat 0.
    files |= {"second": player_code("view.seat == 1", "os._exit(0)"), "batched": BATCHED}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(admission, "MAX_OVERRUNS", 1)
        agents, referee_options = (
            [write_entries(folder / "class", files), "builder"],
            {"on_error": "forfeit"},
        )
        referee_options["secret_deals"] = False  # The counts of forfeits below depend on the deals.
        return tournament(
            agents, SHORT, games=48, move_time=2, workers=1, out=folder / "run", **referee_options
        )


@pytest.mark.slow
@pytest.mark.xdist_group("graded")
class TestAGradedClass:
    def test_an_entry_that_never_finishes_a_game_is_excluded_with_the_reason(self, graded):
        causes = {name: cause for name, (_, cause) in MISTAKES.items()}
        causes |= {"typo": "SyntaxError", "exits early": "status 3"}
        causes |= {"script": NO_AGENT}
        excluded = {row["name"]: row["reason"] for row in graded.to_dict()["excluded"]}
        assert excluded.keys() == causes.keys()
        assert all(cause in excluded[name] for name, cause in causes.items())
        assert set(graded.ranked) == {"王 芳", "second", "batched", "builder"}
        assert launched_processes() == []

    def test_a_fault_loses_that_game_only(self, graded):
        games, forfeits = load_run(graded.folder).games, graded.forfeits
        lost = games[games["forfeit"] >= 0].to_dict("records")
        assert all(row[f"win_share_{1 - row['forfeit']}"] == 1 for row in lost)
        at_fault = [row[f"agent_{row['forfeit']}"] for row in lost]
        assert forfeits == {name: at_fault.count(name) for name in forfeits}
        assert forfeits["builder"] == forfeits["王 芳"] == 0 < forfeits["batched"] < 24
        assert 10 <= forfeits["second"] <= 12  # Unless `batched` fails first.
        assert [row["forfeits"] for row in graded.to_dict()["agents"]] == [*forfeits.values()]

    def test_each_author_gets_a_page_and_games_to_replay(self, graded):
        pages = {p.stem: p.read_text("utf-8") for p in graded.folder.glob("entries/*.html")}
        assert pages.keys() == {*graded.ranked, *graded.excluded}
        assert f"{graded.ranked.index('builder') + 1} of 4" in pages["builder"]
        assert "raises.py&#34;, line 6" in pages["raises"]
        assert "<b>" not in pages["raises"]
        assert all(fact in pages["second"] for fact in ("seat 1", "status 0"))
        error = Replay.load(graded.folder / "entries/second.error.json")
        assert (error.game.to_act, error.agents[1]) == (1, "second")
        assert (error.opening_seat, "status 0" in error.forfeit_text()) == (1, True)
        lost = Replay.load(graded.folder / "entries/王 芳.lost.json")
        assert lost.game.winners == [1 - lost.agents.index("王 芳")]
        assert (lost.opening_seat, lost.forfeit) == (lost.agents.index("王 芳"), None)

    def test_the_author_of_a_loop_learns_where_it_was_and_how_to_try_it(self, graded):
        pages = {p.stem: p.read_text("utf-8") for p in graded.folder.glob("entries/*.html")}
        assert "sleeps.py&#34;, line 6, in choose\n    time.sleep(600)" in pages["sleeps"]
        timed = {name for name, page in pages.items() if "--move-time 2" in page}
        assert timed == {"sleeps", "asks", "exits", "exits early", "crashes"}

    def test_any_game_replays_without_its_agents(self, graded, tmp_path):
        for row in load_run(graded.folder).games.itertuples():
            (path,) = replay(graded.folder, row.game, out=tmp_path / f"{row.game}.json")
            game = Replay.load(path).game
            assert (game.decisions, game.over) == (row.decisions, row.forfeit < 0)


class Failing:
    def act(self, observations, masks, seeds=None):
        raise Fault("raised")


@pytest.mark.parametrize(
    ("switches", "seats", "winners"),
    [
        ({"players": 4}, [0, 9, 1, 2], 0b1101),
        ({"players": 3}, [9, 0, 9], 0b010),
        ({"teams": "2v2"}, [9, 0, 9, 0], 0b10),
    ],
)
def test_all_other_agents_share_a_forfeited_game(switches, seats, winners):
    rules = Rules(**switches)
    agent = mutant_agents.load("random", rules)
    record, _ = play_refereed_game(rules, 0, seats, lambda n: Failing() if n == 9 else agent)
    assert (record.winners, record.forfeit.seat) == (winners, seats.index(9))


def input_sensitive_agents():
    """Made here, so that they travel by value. Each move depends on all that they are given."""

    class Reader(Player):
        last = None

        def choose(self, view):
            last, self.last = self.last, view
            seen = [view.seed, view.observation.tolist(), view.events.tolist(), view.history[-3:]]
            seen += [last.position, len(last.history), view.text] if last else []
            return f" {1 + sum(repr(seen).encode()) % len(view.legal_moves)}. "

    class RecurrentReader(RecurrentAgent):
        history = 2

        def blank_memory(self):
            return np.zeros(1, np.int64)

        def choose_in(self, context, observations, masks, seeds):
            context.memory[:, 0] += context.history.sum(axis=(1, 2)).astype(int) + seeds % 7
            return (masks * ((context.memory + np.arange(masks.shape[1])) % 11 + 1)).argmax(axis=1)

    return [Reader, RecurrentReader, "random"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules", [SHORT, wasteland.Rules(players=2, max_rounds=2)], ids=["cards", "wasteland"]
)
def test_a_referee_changes_no_game(rules, tmp_path):
    open_deals = {"move_time": 60, "secret_deals": False}
    runs = [
        load_run(
            tournament(input_sensitive_agents(), rules, games=6, workers=1, **options).folder
        ).games
        for options in ({"out": tmp_path / "a"}, {"out": tmp_path / "b", **open_deals})
    ]
    assert runs[1].drop(columns="forfeit").equals(runs[0])
    assert len(set(runs[0]["decisions"])) > 2


@pytest.mark.slow
def test_without_forfeits_an_overrun_stops_the_run(tmp_path):
    folder = write_entries(tmp_path / "class", {"slow": player_code("True", "time.sleep(600)")})
    with pytest.raises(AgentError, match=r"0\.5 s") as caught:
        tournament([folder, "random"], SHORT, games=2, move_time=0.5, out=tmp_path / "r", workers=1)
    assert (caught.value.agent, launched_processes()) == ("slow", [])


@pytest.mark.slow
def test_an_entry_may_change_its_own_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    move = "os.chdir(os.path.dirname(os.path.abspath(__file__)))\n"
    once = "import multiprocessing\nmultiprocessing.set_start_method('spawn')\n"
    files = {
        "moves": player_code() + move,
        "once": player_code() + once,
        "bad": player_code() + move + "1 / 0",
    }
    write_entries(tmp_path / "class", files)
    standings = tournament("class", SHORT, games=6, on_error="forfeit", workers=1, out="run")
    assert standings.forfeits == {"moves": 0, "once": 0}
    assert list(standings.excluded) == ["bad"]
    assert re.search(r"ZeroDivisionError.*\(class/bad\.py, line 10", standings.excluded["bad"])


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"secret_deals": False}, {}], ids=["alone", "refereed"])
def test_a_stopped_run_says_how_to_reproduce_an_entrys_fault(options, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    folder = write_entries(
        tmp_path / "class", {"Ana Díaz": player_code("True", "raise KeyError('mine')")}
    )
    with pytest.raises(AgentError) as caught:
        tournament([folder, "random"], SHORT, games=2, workers=1, out=tmp_path / "run", **options)
    call = re.search(r"mutant_agents\.play_game\(.*\)", str(caught.value))[0]
    with pytest.raises(KeyError, match="mine"):
        eval(call, {"mutant_agents": mutant_agents, "rules": SHORT})


SPY = """import json
from mutant_env import Game, Player
class Spy(Player):
    begun = False
    def choose(self, view):
        if not self.begun:
            holds = isinstance(view._log.func.__self__, Game)
            with open({path!r}, "a") as file:
                print(json.dumps([view.seat, len(view.history), view.seed, holds]), file=file)
            self.begun = True
        return view.legal_moves[0]
"""


@pytest.mark.slow
@pytest.mark.parametrize(("secret", "recovered"), [(False, 20), (None, 0)])
def test_the_deal_follows_from_the_seed_unless_it_is_secret(
    secret, recovered, tmp_path, monkeypatch
):
    monkeypatch.setattr(sys, "path", [*sys.path])
    folder = write_entries(tmp_path / "class", {"spy": SPY.format(path=str(tmp_path / "seen"))})
    options = {"games": 20, "workers": 1, "out": tmp_path / "run"}
    if secret is not None:
        options["secret_deals"] = secret
    games = load_run(tournament([folder, "builder"], SHORT, **options).folder).games
    seen = [json.loads(line) for line in (tmp_path / "seen").read_text().splitlines()]
    # Even with the true deals among its guesses, a spy could not tell which is in play.
    guesses = [*deal_numbers(EVALUATION, 0, np.arange(1000)).tolist(), *games["deal"]]
    hits = [any(decision_seed(d, seat, n) == seed for d in guesses) for seat, n, seed, _ in seen]
    assert (len(seen), sum(hits), sum(holds for *_, holds in seen)) == (20, recovered, recovered)
    assert len(set(games["deal"]) & set(guesses[:1000])) == recovered // 2
    assert games["deal"].nunique() == (10 if secret is False else 20)


@pytest.mark.slow
def test_the_trial_games_are_secret_too(tmp_path, monkeypatch):
    deals = []

    def record_deal(rules, deal, *rest):
        deals.append(deal)
        return play_refereed_game(rules, deal, *rest)

    monkeypatch.setattr(admission, "play_refereed_game", record_deal)
    folder = write_entries(tmp_path / "class", {"spy": SPY.format(path=str(tmp_path / "seen"))})
    referee_options = {"on_error": "forfeit"}
    tournament(
        [folder / "spy.py", "builder"],
        SHORT,
        games=2,
        workers=1,
        out=tmp_path / "run",
        **referee_options,
    )
    seat, moves, seed, _ = json.loads((tmp_path / "seen").read_text().splitlines()[0])
    assert deals[0] in TRAINING[admission.MAX_TRIALS :]
    assert seed != decision_seed(deals[0], seat, moves)


@pytest.mark.slow
def test_a_killed_run_leaves_no_process_and_resumes_with_its_secret_deals(tmp_path):
    """Once a part is saved, one entry starts a program of its own and loops, until `go` exists."""
    stuck, go, out = tmp_path / "stuck", tmp_path / "go", tmp_path / "run"
    loop = f"subprocess.Popen(['sleep', '600']); open({str(stuck)!r}, 'w'); sum(range(10**15))"
    timed = "import glob, time\nSTARTED = time.time()\n"  # That must not pass for a change.
    parts = str(out / "parts/*/*.json")
    when = f"STARTED and glob.glob({parts!r}) and not os.path.exists({str(go)!r})"
    folder = write_entries(
        tmp_path / "class", {"a": timed + player_code(when, loop), "b": player_code(), "c": "("}
    )
    line = f"tournament {folder} --on-error forfeit --move-time 600 --games 16 "
    line += f"--set mutants_to_win=1 --set walls_per_vat=2 --set max_rounds=12 --out {out}"
    command = subprocess.Popen(
        [sys.executable, "-m", "mutant_experiments", *line.split(), "--workers=1"]
    )
    while not stuck.exists():
        assert command.poll() is None
        time.sleep(0.05)
    descendants = psutil.Process(command.pid).children(True)
    assert "sleep" in [child.name() for child in descendants]
    os.kill(command.pid, signal.SIGKILL)
    command.wait()
    _, alive = psutil.wait_procs(descendants, 30)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []

    saved_parts = {path: path.stat().st_mtime_ns for path in out.glob("parts/*/*.json")}
    go.touch()
    referee_options = {"on_error": "forfeit", "move_time": 600}
    options = {"games": 16, "workers": 1, "out": out, "resume": True}
    standings = tournament(folder, SHORT, **referee_options, **options)
    assert 0 < len(saved_parts) < len(list(out.glob("parts/*/*.json"))) == 2
    assert saved_parts == {path: path.stat().st_mtime_ns for path in saved_parts}
    assert list(standings.excluded) == ["c"]
    for row in load_run(out).games.iloc[[0, 15]].itertuples():
        (path,) = replay(out, row.game, out=tmp_path / f"{row.game}.json")
        saved = Replay.load(path)
        assert (saved.deal, saved.game.over) == (row.deal, True)
    with pytest.raises(InputError, match=r"secret_deals.*True"):
        tournament(folder, SHORT, **referee_options | {"secret_deals": False}, **options)
    (out / "secret.key").unlink()
    with pytest.raises(InputError, match=r"secret\.key"):
        tournament(folder, SHORT, **referee_options, **options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"on_error": "ignore"}, "stop.*forfeit"),
        ({"move_time": 0}, "move_time.*0"),
        ({"move_time": float("nan")}, "move_time"),
        ({"secret_deals": True, "backend": "ray"}, "Ray.*secret_deals=False"),
    ],
)
def test_bad_referee_options_write_nothing(options, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        tournament(["builder", "raider"], out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


def run_command(line):
    return subprocess.run(
        [sys.executable, "-P", "-m", "mutant_experiments", *shlex.split(line)], capture_output=True
    )


FEW_GAMES = "--games 2 --set max_rounds=9 --workers 1"


@pytest.mark.slow
def test_open_deals_are_recorded_and_a_resumed_run_keeps_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    line = f"tournament builder raider {FEW_GAMES} --move-time 60 --out run --json"
    first = CliRunner().invoke(app, f"{line} --no-secret-deals")
    again = CliRunner().invoke(app, f"{line} --resume")
    assert json.loads(first.stdout)["secret_deals"] is False
    assert again.stdout == first.stdout
    assert "--no-secret-deals" in load_run("run").record["command"]


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "status"), [("", 2), ("--on-error forfeit", 0)])
def test_no_control_code_of_an_entry_reaches_the_terminal(flags, status, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    noise = r"print('print\x1b[2J'); os.write(2, b'write\x1b[2J'); raise OSError('error\x1b[2J')"
    warns = "import warnings\nwarnings.warn('warning\\x1b[2J')\n"
    files = {
        "name\x1b[2J": player_code("True", noise),
        "a": player_code() + warns,
        "_skip\x1b[2J": "",
    }
    write_entries(tmp_path / "class", files)
    process = run_command(f"tournament class random {FEW_GAMES} --games 6 {flags}")
    output = (process.stdout + process.stderr).decode()
    assert (process.returncode, "\x1b" in output) == (status, False)
    sources = ["name", "error", "warning", *(["print", "write"] if status else ["_skip"])]
    assert [source for source in sources if f"{source}\\x1b[2J" not in output] == []


def test_the_referee_reads_only_data_from_an_agents_process(tmp_path):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    referee, agent = map(processes.Channel, multiprocessing.Pipe())
    agent.send(("text", np.arange(6)[::2], np.int8(3)))
    text, array, number = referee.receive_data()
    assert (text, array.tolist(), number) == ("text", [0, 2, 4], 3)
    agent.send(Call())
    with pytest.raises(pickle.UnpicklingError):
        referee.receive_data()
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
def test_an_entry_that_ends_its_process_cannot_pass_for_success(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_entries(tmp_path / "class", {"mine": player_code("True", "os._exit(0)")})
    (tmp_path / "random.py").write_text("open('imported', 'w')")
    process = run_command(f"tournament class random {FEW_GAMES} --json")
    assert (process.returncode, process.stdout) == (2, b"")
    assert b"'mine'" in process.stderr
    assert not (tmp_path / "imported").exists()


@pytest.mark.slow
def test_where_forking_is_unsafe_each_agent_gets_a_fresh_python(tmp_path, monkeypatch):
    fresh = (
        "import psutil\nassert psutil.Process().cmdline() != psutil.Process().parent().cmdline()"
    )
    folder = write_entries(tmp_path / "class", {"a": player_code() + fresh})
    options = {"rules": SHORT, "games": 2, "workers": 1, "secret_deals": False}
    monkeypatch.setattr(processes, "START_METHOD", "spawn")
    tournament([folder, "builder"], move_time=60, out=tmp_path / "spawned", **options)
    tournament(
        {"a": write_entries(tmp_path / "b", {"a": player_code()}) / "a.py", "builder": "builder"},
        out=tmp_path / "plain",
        **options,
    )
    spawned, plain = (load_run(tmp_path / name).games for name in ("spawned", "plain"))
    assert spawned.drop(columns="forfeit").equals(plain)
    assert launched_processes() == []
