"""The commands, with --game wasteland."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from typer.testing import CliRunner

import mutant_agents
import mutant_experiments
from mutant_env import InputError
from mutant_env.wasteland import Build, Rules
from mutant_experiments import Config, Replay, load_config
from mutant_experiments.cli import app
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.evaluation.game_loop import OUTCOME_DTYPE
from mutant_experiments.studies.balance.metrics.roles import compare_roles
from support import ROOT

HEROES = ROOT / "configs/rules/wasteland-heroes.yaml"
SHORT = "--game wasteland --set max_rounds=3"
TINY = "--with steps=512 --with lanes=8 --with rollout_steps=32 --with minibatch=128"


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def mutant(line, status=0):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in line and not status else result.output


@pytest.mark.slow
def test_the_heuristic_beats_random_and_a_game_of_the_run_replays():
    result = mutant(
        "tournament heuristic random --game wasteland --games 12 --workers 1 --out t --json"
    )
    assert (result["games"], result["unfinished"], result["agents"][0]["win_rate"]) == (12, 0, 1)
    mutant("replay t --number 3 --game wasteland --out game.json")
    saved, row = Replay.load("game.json"), pd.read_csv("t/games.csv").iloc[3]
    assert (saved.deal, saved.game.decisions) == (row.deal, row.decisions)
    assert re.search("wasteland.*mutants", mutant("replay game.json --game mutants", 2))


def test_a_trained_agent_plays_at_any_table():
    mutant(f"train {SHORT} {TINY} --with evaluations=1 --with evaluation_games=2 --out ppo")
    with pytest.warns(mutant_agents.OtherRulesWarning):
        agent = mutant_agents.load(Path("ppo"), Rules(players=3))
    assert mutant_agents.play_game([agent] * 3, Rules(players=3, max_rounds=2)).over
    result = mutant(f"tournament ppo/ random {SHORT} --games 6 --workers 1 --json")
    assert result["games"] == 6
    refusal = " ".join(mutant("tournament ppo/ random", 2).split())
    assert re.search("ppo.*wasteland", refusal)
    assert "--game wasteland" in refusal


def test_a_config_takes_the_games_own_baselines():
    for config in (load_config({"game": "wasteland"}), load_config({}, "Wasteland")):
        assert (config.training.opponents, config.tournament.agents) == (
            {"heuristic": 1},
            ["random", "heuristic"],
        )


@pytest.mark.slow
def test_a_study_compares_the_heroes_of_a_file_and_says_how_games_are_won():
    Path("heroes.yaml").write_text(HEROES.read_text().replace("name: Sniper", "name: =<b>Sniper"))
    result = mutant(
        "balance --rules heroes.yaml --set max_rounds=2 --agent heuristic --games 40 "
        "--workers 1 --out b --json"
    )
    games = pd.read_csv("b/games.csv")
    heroes = {row["name"]: row for row in result["roles"] if row["role"] == "hero"}
    assert set(heroes) == {"Bruiser", "Thief", "Diplomat", "Scientist", "=<b>Sniper", "Charmer"}
    shares = pd.concat(
        games[f"win_share_{n}"][games[f"hero_{n}"] == "'=<b>Sniper"] for n in range(4)
    )
    assert (heroes["=<b>Sniper"]["win_rate"], heroes["=<b>Sniper"]["games"]) == pytest.approx(
        (shares.mean(), len(shares)), abs=1e-5
    )
    assert (result["measures"]["won_by_limit"]["value"], len(result["seats"])) == (1, 4)
    assert re.match("Heroes.*heuristic", result["sentences"][0])
    page = Path("b/report.html").read_text(encoding="utf-8")
    assert ("How games are won" in page, "<b>Sniper" in page, "goes first" in page) == (
        True,
        False,
        False,
    )
    assert "'=<b>Sniper" in Path("b/roles.csv").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("sweep", ["", "--sweep hard=5,7"])
@pytest.mark.parametrize(
    ("heroes", "seated", "mixed"),
    [
        ("bruiser,thief", True, True),
        ("bruiser,thief,diplomat", False, True),
        ("thief", False, False),
    ],
)
def test_a_study_says_when_a_seat_or_a_turn_stands_for_a_hero(heroes, seated, mixed, sweep):
    mutant(
        f"balance {SHORT} --set players=2 --set heroes={heroes} {sweep} --agent heuristic "
        "--games 4 --workers 1 --out b"
    )
    page = Path("b/report.html").read_text(encoding="utf-8")
    assert ("always has the same hero" in page) == seated
    assert ("give all seats one hero" in page) == mixed


@pytest.mark.slow
@pytest.mark.parametrize(
    "heroes", [[["bruiser", "thief"], "thief"], ["thief", ["bruiser", "thief"]]]
)
def test_a_sweep_keeps_the_caveat_of_any_variant(heroes):
    rules = {"game": "wasteland", "max_rounds": 3, "sweep": {"heroes": heroes}}
    Path("rules.yaml").write_text(json.dumps(rules))
    mutant("balance --rules rules.yaml --agent heuristic --games 4 --workers 1 --out b")
    assert "give all seats one hero" in Path("b/report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_sweep_takes_numbers_of_the_tables():
    text = mutant(
        f"balance {SHORT} --sweep mobs.rat.hp=1,9 --agent random --games 4 --workers 1 --out s"
    )
    assert ("How games are won" in text, "printed" in text) == (True, False)
    assert set(pd.read_csv("s/roles.csv").variant) == {
        "mobs.rat.hp=1",
        "mobs.rat.hp=9",
        "default, players=2",
    }


@pytest.mark.parametrize("below", ["mobs.rat.hp: 7\nmobs.rat.xp: 5", "mobs: {rat: {hp: 7, xp: 5}}"])
@pytest.mark.parametrize("above", [{"mobs.rat.hp": 9}, {"mobs": {"Rat": {"HP": 9}}}])
def test_later_changes_to_a_table_keep_the_earlier_ones_of_other_cells(below, above):
    Path("rules.yaml").write_text(f"game: wasteland\n{below}")
    rule_file = RuleFile.read("rules.yaml")
    config = load_config({"game": "wasteland", "rules": rule_file.rules})
    result = [
        rule_file.with_overrides(above).expand()[0][0].rules,
        rule_file.model_copy(update={"variants": {"v": above}}).expand()[0][0].rules,
        config.changed(rules=above).game_rules(),
    ]
    assert [rules.mobs for rules in result] == [{"rat": {"hp": 9, "xp": 5}}] * 3
    assert rule_file.with_overrides({"mobs": None}).expand()[0][0].rules.mobs == {}
    anew = rule_file.with_overrides({"mobs": None, "mobs.gecko.hp": 7})
    assert anew.expand()[0][0].rules.mobs == {"gecko": {"hp": 7}}


def test_a_sweep_from_python_takes_arrays_and_heroes():
    sniper = Build(name="Sniper", special=[5, 10, 4, 2, 5, 6, 8], tags="firearms sneak traps")
    rules = {"game": "wasteland", "max_rounds": np.int64(1)}
    sweep = {"sight": np.arange(2, 4), "heroes": [[sniper, "thief"]]}
    study = mutant_experiments.balance(rules, "random", sweep=sweep, games=2, workers=1)
    assert study.findings[1].variant.name == "sight=3, heroes=[Sniper,thief]"
    with pytest.raises(InputError, match=r"sweep.*players=2,3"):
        mutant_experiments.balance(sweep="players=2,3")


def test_a_config_takes_rules_and_refuses_like_other_input():
    config = Config(rules=Rules(players=3))
    assert config.changed(rules=Rules(sight=1)).game_rules() == Rules(sight=1)
    for bad in ({"seed": -1}, {"training": 3}, {"rules": 3}, {"game": "chess"}):
        for make in (Config, config.changed):
            with pytest.raises(InputError):
                make(**bad)
    with pytest.raises(InputError, match=r"wasteland.*game"):
        config.changed(game="mutants")


@pytest.mark.slow
def test_a_sweep_compares_with_the_same_heroes_and_names_no_closest_of_equals():
    text = mutant(
        "balance --game wasteland --set heroes=thief,bruiser --set max_rounds=1 "
        "--sweep gizmo_xp=1,2 --agent random --games 30 --workers 1 --out s"
    )
    roles = pd.read_csv("s/roles.csv")
    assert set(roles.name[roles.role == "hero"]) == {"Thief", "Bruiser"}
    assert ("Heroes are shown to be uneven in" in text, "closest" in text) == (True, False)


def test_a_runs_command_gives_the_same_rules_again():
    custom_hero = {
        "name": "O'Neil, Jr.",
        "special": [5, 10, 4, 2, 5, 6, 8],
        "tags": "firearms sneak traps",
    }
    for number, heroes in enumerate([[custom_hero, "thief"], ["thief"], ["thief", "bruiser"]]):
        rules = Rules(heroes=heroes, max_rounds=1, mobs={"rat": {"hp": 2}})
        mutant_experiments.tournament(["random"] * 2, rules, games=2, workers=1, out=f"a{number}")
        command = json.loads(Path(f"a{number}/run.json").read_text())["command"]
        assert (
            Rules(**mutant(f"{command.removeprefix('mutant')} --workers 1 --json")["rules"])
            == rules
        )


def test_hero_intervals_cover_the_truth_together():
    rules, rng = Rules(players=3), np.random.default_rng(0)
    strengths, covered = np.array([1, 2, 1, 3.0]), 0

    def outcomes(games):
        heroes = rng.permuted(np.tile(np.arange(4), (games, 1)), axis=1)[:, :3]
        rows = np.zeros(games, OUTCOME_DTYPE.descr + Rules.tally.descr)
        rows["winners"] = 1 << (rng.exponential(1 / strengths[heroes])).argmin(axis=1)
        for seat in range(3):
            rows[f"hero_{seat}"] = heroes[:, seat]
        return compare_roles(rules, rows)["hero"].rates

    truth = outcomes(400_000)
    for _ in range(500):
        covered += all(r.low <= truth[name].win_rate <= r.high for name, r in outcomes(200).items())
    assert 0.93 <= covered / 500 <= 0.985


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("balance --game wasteland --fix", "--sweep"),
        ("balance --game wasteland --train", "wasteland.*mutant train"),
        ("balance --game wasteland --search-games 5", "search"),
        ("exploit heuristic --game wasteland", "wasteland.*'exploit'"),
        ("benchmark --game wasteland", "ppo-wasteland"),
        ("benchmark --game wasteland --agent random", "suite.*--game"),
        ("train ppo-2p --game wasteland", "ppo-2p.*ppo-wasteland"),
        ("train", "ppo-2p"),
        ("tournament ppo random --game wasteland", "'ppo'.*mutants.*wasteland-v1"),
        ("tournament random random --game wasteland --set teams=2v2", "teams"),
        (f"balance --game mutants --rules {HEROES.as_posix()}", "wasteland.*mutants"),
        ("balance --set chip_price=9", "--game wasteland"),
        ("balance --sweep mobs.rat.hp=1,2", "--game wasteland"),
        ("balance --most-changes 1", "--most-changes.*--fix"),
        ("balance --game wastland", "'wastland'.*'wasteland'"),
    ],
)
def test_what_is_not_supported_says_so(line, cause):
    assert re.search(cause, mutant(line, 2))
    assert list(Path().iterdir()) == []


def test_of_the_experiments_only_a_few_modules_import_the_game():
    root, importers = Path(mutant_experiments.__file__).parent, set()
    for path in root.rglob("*.py"):
        if re.search(r"^\s*(from|import) .*wasteland", path.read_text(encoding="utf-8"), re.M):
            importers.add(path.relative_to(root))
    # The first is its network, and the others only have to recognize that network's agents.
    training = ["self_play/networks/wasteland", "self_play/architectures", "learner_choice"]
    importers -= {Path(f"training/{name}.py") for name in training}
    # A study of people names their moves, and practice must know which games are too slow for it.
    studies = ["explain/people/counting", "balance/running/practice_plan"]
    importers -= {Path(f"studies/{name}.py") for name in studies}
    folders = {path.parent.as_posix() for path in importers}
    assert folders == {"ui/table", "ui/table/wasteland"}


@pytest.mark.slow
def test_a_replay_is_a_page_of_turns_and_a_gif(page):
    game = mutant_agents.play_game(["heuristic", "random"], Rules(max_rounds=4), deal=1)
    replay = Replay(game, 1, ["</script><i>one", "random"])
    mutant_experiments.replay(replay, out="game.gif")
    with Image.open("game.gif") as gif:
        assert gif.n_frames == 9
    mutant_experiments.replay(replay, seat=1, out="game.html")
    page.goto(Path("game.html").resolve().as_uri())
    assert "</script><i>one" in page.inner_text("header")
    page.keyboard.press("End")
    assert (page.inner_text("#count"), page.is_disabled("#forward")) == ("8 of 8", True)
    assert "wins" in page.inner_text("#lines")
    assert page.evaluate("document.getElementById('picture').decode().then(() => true)")
    finds = [e for entry in game.log(0) for e in entry.events if " 0 finds" in e]
    assert finds
    assert not any(find in Path("game.html").read_text(encoding="utf-8") for find in finds)
