"""The commands, with a game from outside."""

import json
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from mutant_env.outside.rules import OPENED
from mutant_experiments.cli import app
from outside_games import write_race
from support import ROOT

pytestmark = pytest.mark.slow
GAME = "--game Race.py"
TINY = "--with lanes=32 --with rollout_steps=8 --with minibatch=128 --with network=16,"
PRACTICE = f"{TINY} --with league.games=20 --with league.rounds=1"
PRACTICE += " --with league.exploiter.lanes=32 --with league.exploiter.minibatch=128"


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_race()


def mutant(line, status=0, typed=""):
    """Run a command as a new process would, which has opened no game."""
    OPENED.clear()
    Path("was-run").unlink(missing_ok=True)
    result = CliRunner().invoke(app, shlex.split(line), input=typed, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in line and not status else result.output


def refuses_to_run_the_game(line):
    return "--game race.py" in mutant(line, 2) and not Path("was-run").exists()


@pytest.mark.filterwarnings("default::mutant_env.outside.registry.ChangedGameWarning")
def test_a_tournament_replays_and_resumes_only_with_the_game_named_and_unchanged():
    line = f"tournament a=random b=random {GAME} --set stones=9 --games 20 --workers 1 --out t"
    assert len(mutant(f"{line} --json")["agents"]) == 2
    assert "--game Race.py" in json.loads(Path("t/run.json").read_text())["command"]
    assert refuses_to_run_the_game("replay t")
    assert refuses_to_run_the_game("tournament a=random b=random --rules t/config.yaml")
    mutant(f"replay t --number 3 {GAME}")
    row = pd.read_csv("t/games.csv").iloc[3]
    assert Path("game-3.txt").read_text().count("Move ") == row.decisions
    assert refuses_to_run_the_game("replay game-3.json")
    mutant(f"replay game-3.json {GAME} --seat 1 --out seen.txt")
    seen = Path("seen.txt").read_text()
    assert "Move 1, seat 0: ?" in seen
    assert "Seat 0 sees" not in seen
    assert str(int(row.deal)) not in seen
    mutant(f"replay game-3.json {GAME} --out game.gif")
    mutant(f"{line} --resume")
    write_race(extra="# A change.")
    assert "has changed" in mutant(f"{line} --resume", 2)
    assert "has changed" in mutant(f"replay game-3.json {GAME} --force")


@pytest.mark.filterwarnings("default::mutant_env.outside.registry.ChangedGameWarning")
def test_a_training_learns_from_negative_observations_and_its_checkpoint_needs_the_game():
    settings = "--with steps=30000 --with learning_rate=0.01 --with evaluations=1"
    mutant(f"train {GAME} {TINY} {settings} --workers 1 --out run")
    assert refuses_to_run_the_game("tournament run random")
    assert refuses_to_run_the_game("train run/config.yaml")
    write_race(extra="# A change.")
    line = f"tournament run random {GAME} --games 400 --workers 1"
    assert mutant(f"{line} --json")["agents"][0]["win_rate"] > 0.8


def test_an_experiment_varies_a_setting():
    Path("grid.yaml").write_text(
        "game: Race.py\n"
        "training: {steps: 256, lanes: 16, minibatch: 128, evaluations: 1, evaluation_games: 10}\n"
        "tournament: {games: 20}\n"
        "experiment: {seeds: 1, grid: {stones: [5, 9]}}"
    )
    assert refuses_to_run_the_game("experiment grid.yaml")
    assert len(mutant(f"experiment grid.yaml {GAME} --workers 1 --json")["settings"]) == 2


def test_a_sweep_with_practice_reports_the_games_measures():
    line = f"balance {GAME} --sweep stones=2,9 --games 200 --workers 1 --out s {PRACTICE}"
    mutant(f"{line} --with steps=512")
    figures = pd.read_csv("s/figures.csv")
    assert {"big_takes", "draws", "first_seat_wins"} <= set(figures.figure)
    assert "practised" in set(figures.level)


@pytest.mark.parametrize(("extra", "explained"), [("", True), ("    round = 1", False)])
def test_a_study_counts_draws_once_and_explains_rounds_unless_the_game_has_them(extra, explained):
    write_race({"[self.to_act], None": "[self.to_act][: self.big_takes], None"}, extra)
    text = mutant(f"balance {GAME} --agent random --games 100 --workers 1").lower()
    assert (text.count("\ndraws "), "shared win" in text) == (1, False)
    assert ("a round here" in text) == explained


def test_a_fix_tries_the_settings_that_may_change_with_no_agent_but_random():
    Path("fix.yaml").write_text("stones: 1\nmay_change: {stones: [20]}\ntargets: {length: any}")
    mutant(f"balance {GAME} --rules fix.yaml --fix --no-practice --games 200 --workers 1 --out f")
    assert "stones: 20" in Path("f/best-rules.yaml").read_text()


def test_the_verdict_says_that_nearly_all_games_are_drawn():
    write_race({"[self.to_act], None": "[], None"})
    report = mutant(f"balance {GAME} --no-practice --games 100 --workers 1")
    assert "Nearly all games are drawn" in report
    result = mutant(f"tournament a=random b=random {GAME} --games 20 --workers 1 --json")
    assert (result["drawn"], result["unfinished"]) == (20, 0)


def test_random_tic_tac_toe_gives_the_known_answer():
    mutant("balance --game pettingzoo:tictactoe_v3 --no-practice --workers 1 --out s")
    measures = json.loads(Path("s/results.json").read_text())["levels"][0]["measures"]
    for name, known in (("first_seat_wins", 737 / 1260), ("draws", 8 / 63)):
        assert measures[name]["low"] < known < measures[name]["high"]


def test_an_exploiter_beats_random_play():
    line = f"exploit random {GAME} --exploiters 1 --games 400 --workers 1 {TINY} --with steps=8000"
    line += " --with learning_rate=0.02"
    assert (
        mutant(f"{line} --with evaluations=1 --with evaluation_games=10 --json")["gain_low"] > 0.3
    )


def test_a_person_types_numbered_moves_as_they_are_and_can_go_on_later():
    write_race({"[1, 2, 3]": "[3, 1, 2]"})
    assert "--terminal" in mutant(f"play {GAME}", 2)
    output = mutant(f"play {GAME} --set stones=12 --terminal --out p", typed="7\n1\nquit\n")
    assert json.loads(next(Path("p/games").iterdir()).read_text())["moves"][0] == "1"
    assert refuses_to_run_the_game("play --terminal --resume --out p")
    assert "mutant explain" not in output, "it takes only our own games"
    again = output.partition("To go on: mutant ")[2]
    assert " wins." in mutant(again, typed="1\n" * 20)


def test_a_game_that_raises_stops_a_person_and_a_tournament_with_its_moves():
    write_race({"self.stones -= move": "self.stones -= move; assert self.stones != 45"})
    assert "['2']" in mutant(f"play {GAME} --set stones=46 --seed 0 --terminal", 2, "2\n" * 9)
    assert "in deal" in mutant(f"tournament a=random b=random {GAME} --set stones=60", 2)


@pytest.mark.parametrize("command", ["explain", "rules", "benchmark"])
def test_a_tool_for_the_card_game_says_so(command):
    assert "for the card game" in mutant(f"{command} {GAME}", 2)


def test_a_stored_replay_of_a_users_game_opens():
    shutil.copytree(ROOT / "tests/released/0.3/own-game", ".", dirs_exist_ok=True)
    mutant("replay game.json --game nim.py")
    assert Path("game.txt").read_text().endswith(" wins.\n")
