"""Schedules, standings and run folders of tournaments without a referee."""

import csv
import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import mutant_agents
from mutant_env import Game, InputError, Rules
from mutant_env.deals import EVALUATION
from mutant_env.jit.rng import decision_seed
from mutant_experiments import tournament
from mutant_experiments.evaluation.schedule import Schedule
from support import Passer


def test_the_folder_holds_the_evidence_and_any_row_replays(tmp_path):
    names, rules = ["builder", "raider", "heuristic"], Rules(max_rounds=12)
    standings = tournament(names, rules, games=600, seed=4, workers=1, out=tmp_path)
    games, summary = pd.read_csv(tmp_path / "games.csv"), pd.read_csv(tmp_path / "summary.csv")
    record = json.loads((tmp_path / "run.json").read_text())
    assert games["game"].tolist() == list(range(600))
    assert all(deal in EVALUATION for deal in games["deal"].tolist())
    assert standings.unfinished == (games["finished"] == 0).sum() > 0
    assert record["config"]["tournament"]["agents"] == [f"{name}-v1" for name in names]
    assert record["seed"] == 4
    assert {"python", "numba", "mutant-env"} <= set(record["versions"])
    for row in summary.itertuples():
        shares = pd.concat(games[games[f"agent_{s}"] == row.name][f"win_share_{s}"] for s in (0, 1))
        assert (row.games, row.win_rate) == (400, pytest.approx(shares.mean(), abs=1e-6))
        assert row.low < row.win_rate < row.high
    for row in games.head(6).itertuples():
        game = Game(rules, row.deal)
        seats = [mutant_agents.load(name, rules) for name in (row.agent_0, row.agent_1)]
        while (seat := game.to_act) is not None:
            seeds = [decision_seed(row.deal, seat, game.decisions)]
            game.play(seats[seat].act(game.observe(seat)[None], game.action_mask()[None], seeds)[0])
        assert (*game.win_shares(), game.decisions) == (
            row.win_share_0,
            row.win_share_1,
            row.decisions,
        )


@pytest.mark.parametrize("sides", [(0, 1), (0, 1, 2), (0, 1, 0, 1), (0, 1, 1), tuple(range(8))])
@pytest.mark.parametrize("agents", [2, 3, 5, 12])
def test_each_deal_rotates_one_lineup_through_all_sides(sides, agents):
    count = max(sides) + 1
    schedule = Schedule.for_games(sides, agents, 440 * count, seed=0)
    games = np.arange(schedule.games)
    seating = schedule.seating(games).reshape(-1, count, len(sides))
    assert set(Counter(schedule.deal_numbers(games).tolist()).values()) == {count}
    # Every seat meets the same agents over a deal, and teammates always share theirs.
    assert (np.sort(seating, axis=1) == np.sort(seating[:, :, :1], axis=1)).all()
    assert (seating == seating[:, :, [sides.index(side) for side in sides]]).all()
    shapes = {tuple(sorted(Counter(deal[:, 0].tolist()).values())) for deal in seating}
    assert shapes == {(1,) * count if agents >= count else (1, count - 1)}


def test_the_order_round_the_table_varies():
    assert sorted(Schedule.for_games((0, 1, 2), 3, 60, 0).lineups.tolist()) == [
        [0, 1, 2],
        [0, 2, 1],
    ]


def test_with_few_agents_each_is_scored_alone_against_a_table_of_the_other(tmp_path):
    standings = tournament(
        ["builder", "raider"], Rules(players=3), games=300, workers=1, out=tmp_path
    )
    games = pd.read_csv(tmp_path / "games.csv")
    builders = (games.filter(like="agent_") == "builder").to_numpy()
    alone = builders.sum(axis=1) == 1
    wins = games.filter(like="win_share_").to_numpy()[alone][builders[alone]]
    assert (standings.rates["builder"].games, standings.rates["builder"].win_rate) == (
        150,
        pytest.approx(wins.mean()),
    )


def test_an_agent_against_itself_gets_exactly_half_with_an_honest_interval(tmp_path):
    rate = tournament(["builder", "builder"], games=200, workers=1, out=tmp_path).rates["builder#2"]
    assert rate.low < rate.win_rate == 0.5 < rate.high


@pytest.mark.parametrize("players", [2, 3, 4])
def test_stalled_games_are_counted_for_each_agent_and_pair(players, tmp_path):
    agents = {"a": Passer, "b": Passer, "builder": "builder"}
    rules = Rules(players=players, max_rounds=16)
    standings = tournament(agents, rules, games=120, workers=1, out=tmp_path)
    games = pd.read_csv(tmp_path / "games.csv")
    tables = games[games["finished"] == 0].filter(like="agent_").to_numpy().tolist()
    assert 0 < len(tables) < 120
    for row in standings.to_dict()["agents"]:
        assert row["unfinished"] == sum(table.count(row["name"]) == 1 for table in tables)
    for row in standings.to_dict()["head_to_head"]:
        met = [table for table in tables if row["opponent"] in table]
        assert row["unfinished"] == sum(table.count(row["name"]) == 1 for table in met)


def test_a_report_explains_stalled_games_and_only_those(tmp_path):
    stalled = tournament(
        [Passer, Passer], Rules(max_rounds=9), games=14, workers=1, out=tmp_path / "a"
    )
    leaderboard, explanation, *_ = stalled.report().sections
    assert [
        row[leaderboard.table.columns.index("Unfinished")] for row in leaderboard.table.rows
    ] == ["14"] * 2
    assert all(fact in explanation.findings[0] for fact in ("14", "max_rounds"))
    assert [row[1:] for row in explanation.table.rows] == [["14", "14"]]
    played = tournament(["heuristic", "builder"], games=14, workers=1, out=tmp_path / "b")
    assert (played.unfinished, "max_rounds" in str(played.report())) == (0, False)


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    tournament({"=1+1": "builder", 'a,"b"': "raider"}, games=20, workers=1, out=tmp_path)
    for name in ("games.csv", "summary.csv", "head_to_head.csv"):
        with (tmp_path / name).open(encoding="utf-8", newline="") as file:
            cells = {cell for row in csv.reader(file) for cell in row}
        assert {"'=1+1", 'a,"b"'} <= cells
        assert "=1+1" not in cells


def test_a_run_never_overwrites_another(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = (tournament(["builder", "raider"], games=2, workers=1).folder for _ in range(2))
    assert first != second
    before = (first / "games.csv").read_bytes()
    with pytest.raises(InputError, match=first.name):
        tournament(["builder", "random"], games=2, out=first)
    with pytest.raises(InputError, match=r"seed.*0.*1"):
        tournament(["builder", "raider"], games=2, seed=1, out=first, resume=True)
    assert (first / "games.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("agents", "options", "cause"),
    [
        (["builder"], {}, "two.*builder"),
        (["builder", "nobody"], {}, "nobody"),
        (["builder", "raider"], {"games": 0}, "games.*0"),
        (["builder", "raider"], {"workers": 0}, "workers.*0"),
        (["builder", "raider", "random"], {"games": 2}, r"2 games.* 6\b"),
    ],
)
def test_bad_input_writes_nothing(agents, options, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        tournament(agents, out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()
