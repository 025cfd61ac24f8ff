"""`mutant explain FOLDER`: the people's games beside an agent's at the same tables."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from mutant_agents import play_game
from mutant_env import InputError, Rules, wasteland
from mutant_env.deals import EVALUATION
from mutant_env.games import new_game
from mutant_experiments import Replay, explain, load_rules, load_run
from mutant_experiments.cli import app
from mutant_experiments.runs.saved_games import Handover
from mutant_experiments.studies.explain.people.analysis import compare
from mutant_experiments.studies.explain.people.matches import RuleSet
from mutant_experiments.studies.explain.people.played import load_games

RULES = Rules()
RELEASED = Path(__file__).parents[3] / "released/0.3"


def save(path, deal, seats=("heuristic", "raider"), people=(0,), rules=RULES, stop=None, **more):
    """Save a game in which the agents in the seats `people` pass for people."""
    names = more.pop("names", [f"p{n}" if n in people else name for n, name in enumerate(seats)])
    game = play_game(list(seats), rules, deal)
    if stop is not None:
        moves, game = Replay(game, deal, names).moves[:stop], new_game(rules, deal)
        for move in moves:
            game.play(move)
    replay = Replay(game, deal, names, people=list(people), **more)
    replay.save(path)
    return replay


def matched(folder, agent="heuristic", matches=20):
    """Return the folder's one rule set, and the records of its games and their matches."""
    (games,), _ = load_games(folder)
    rule_set = RuleSet.seat_agents(games, agent)
    return rule_set, rule_set.with_matches(rule_set.contest(matches, 0, EVALUATION).play(0))


def figures(folder, **options):
    rule_set, records = matched(folder, **options)
    (comparison,) = compare([rule_set], [records], 0)
    return {each.figure.key: each for each in comparison.figures}


def pushes(replay, seat, moves=slice(None)):
    log = replay.game.log(open_cards=True)[moves]
    return sum(entry.seat == seat and entry.move.startswith("push") for entry in log)


def test_the_people_s_figures_are_those_of_their_games(tmp_path):
    games = [save(tmp_path / f"{deal}.json", deal, people=[deal % 2]) for deal in range(5)]
    found = figures(tmp_path)
    assert found["push"].count == sum(pushes(game, game.people[0]) for game in games) > 0
    assert found["wins_0"].count == sum(game.game.winners == [0] for game in games)
    assert found["people_wins"].count == sum(game.game.winners == game.people for game in games)
    rounds = np.mean([game.game.position()["round"] for game in games])
    assert found["rounds"].people.value == pytest.approx(rounds)


def test_only_a_person_s_own_moves_count_and_no_result_after_a_handover(tmp_path):
    handovers = [
        Handover(moves=30, seat=1, name="raider", person=False),
        Handover(moves=70, seat=1, name="p1", person=True),
    ]
    game = save(tmp_path / "a.json", 1, people=[1], handovers=handovers)
    found = figures(tmp_path)
    own = pushes(game, 1, slice(30)) + pushes(game, 1, slice(70, None))
    assert found["push"].count == own < pushes(game, 1)
    assert not {"rounds", "wins_0", "people_wins"} & set(found)


def test_an_unfinished_game_is_matched_over_as_many_decisions(tmp_path):
    save(tmp_path / "a.json", 1, stop=30)
    save(tmp_path / "b.json", 2)
    rule_set, records = matched(tmp_path)
    # Mixing is possible about once a round, so this count grows with the stretch that is counted.
    stopped, whole = records["could_mix"][:, 1:]
    assert 0 < stopped.max() <= rule_set.games[0].rounds + 1 < whole.mean()
    assert figures(tmp_path)["rounds"].deals == 1


def test_the_agent_meets_the_same_opponent_in_the_same_seat(tmp_path):
    save(tmp_path / "a.json", 1, ("random", "heuristic"), people=[1])
    found = figures(tmp_path, matches=60)
    assert found["wins_1"].agent.value == found["people_wins"].agent.value > 0.85


def test_a_folder_cannot_name_code_or_a_search_as_an_opponent(tmp_path):
    (tmp_path / "mine.py").write_text("raise SystemExit")
    sources = {"raider": str(tmp_path / "mine.py"), "bob": "builder-v1"}
    (tmp_path / "table.json").write_text(json.dumps({"sources": sources}))
    for deal, name in enumerate(["raider", "search", "bob"]):
        save(tmp_path / f"games/game-{deal}.json", deal, names=["ana", name])
    rule_set, _ = matched(tmp_path, matches=4)
    seated = [rule_set.agents[lineup[1]].source for lineup in rule_set.lineups]
    assert seated == ["heuristic-v1", "heuristic-v1", "builder-v1"]
    assert rule_set.replaced == ["raider", "search"]


def test_games_of_one_deal_count_as_one_in_an_interval(tmp_path):
    for name in ("heuristic", "raider", "random"):
        save(tmp_path / f"{name}.json", 1, (name, "raider"))
    push = figures(tmp_path)["push"]
    assert (push.deals, push.people.low, push.people.high) == (1, 0, 1)


def test_a_habit_is_found_against_another_agent_and_not_against_itself(tmp_path):
    for deal in range(5):
        save(tmp_path / f"{deal}.json", deal, ("builder", "builder"), people=[0, 1])
    assert figures(tmp_path, agent="raider", matches=80)["push"].differs == "lower"
    assert figures(tmp_path, agent="builder", matches=80)["push"].differs is None


@pytest.mark.slow
def test_an_untidy_folder_gives_each_game_once_under_its_own_rules(tmp_path):
    folder = tmp_path / "games"
    edition = Rules(hand_limit=[3, 4], effects=[{"when": "wall_falls", "do": "draw"}])
    save(folder / "a-early.json", 1, stop=20)
    save(folder / "b.json", 1)
    save(folder / "b-renamed.json", 1, names=["<b>", "raider"])
    save(folder / "c.json", 2)
    save(folder / "edition.json", 1, rules=edition)
    save(folder / "unplayed.json", 3, stop=0)
    short = wasteland.RulesV1(players=2, max_rounds=3)
    save(folder / "wasteland.json", 1, ("heuristic", "random"), rules=short)
    (folder / "game-7.json").write_text("")
    (folder / "photo.json").write_bytes(b"\xff\x00\x91")
    (folder / "run.json").write_text("{")
    result = explain(folder, "raider", games=20, workers=1, out=tmp_path / "run")
    found = result.to_dict()
    assert [each["games"] for each in found["rule_sets"]] == [2, 1, 1]
    assert [each["agent"] for each in found["rule_sets"]] == ["raider-v1"] * 2 + ["heuristic-v1"]
    skipped = {row["name"] for row in found["skipped"]}
    assert skipped == {"a-early.json", "b.json", "unplayed.json", "game-7.json"}
    pushed = {row["rules"]: row["count"] for row in found["figures"] if row["measure"] == "push"}
    assert pushed["rules 1+2"] == pushed["rules 1"] + pushed["rules 2"]
    assert any(row["measure"] == "wins_0" and row["rules"] == "rules 3" for row in found["figures"])
    assert load_rules(result.folder / "rules-2.yaml") == edition
    assert len(load_run(result.folder).played) == 4
    assert "<b>," not in (result.folder / "report.html").read_text()


@pytest.mark.slow
def test_the_command_takes_a_table_s_folder_and_resumes_only_with_the_same_games(tmp_path):
    played = shutil.copytree(RELEASED / "played", tmp_path / "played")
    arguments = ["explain", str(played), "--games", "20", "--workers", "1", "--no-practice"]
    arguments += ["--json", "--out", str(tmp_path / "run")]
    first = CliRunner().invoke(app, arguments)
    assert json.loads(first.stdout)["games"] == 1
    assert CliRunner().invoke(app, [*arguments, "--resume"]).stdout == first.stdout
    save(played / "downloaded.json", 1)
    changed = CliRunner().invoke(app, [*arguments, "--resume"])
    assert changed.exit_code == 2
    assert "played_games" in changed.stderr


def test_a_released_comparison_opens_and_resumes(tmp_path):
    run = shutil.copytree(RELEASED / "people", tmp_path / "run")
    stored = load_run(run).figures
    explain(RELEASED / "played", "heuristic-v1", games=20, workers=1, out=run, resume=True)
    columns = ["measure", "count", "out_of", "agent"]
    assert load_run(run).figures[columns].equals(stored[columns])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing"], "no folder"),
        (["games/a.json"], "is a file"),
        (["broken"], "game-0.json"),
        (["games", "--set", "players=3"], "--set"),
        (["games", "--practice"], "mutant practise"),
        (["games", "--games", "3"], "games"),
        (["games", "--agent", "exprt"], "exprt"),
    ],
)
def test_bad_input_is_refused_before_a_run_is_made(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    save(Path("games/a.json"), 1)
    Path("broken").mkdir()
    Path("broken/game-0.json").write_text("{")
    result = CliRunner().invoke(app, ["explain", *arguments])
    assert result.exit_code == 2
    assert cause in result.stderr
    assert not Path("runs").exists()


def test_a_folder_takes_no_variant(tmp_path):
    with pytest.raises(InputError, match="variant"):
        explain(tmp_path, variant="Loot")
