"""The fixed suite."""

import hashlib
import json
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import mutant_agents
from mutant_agents.checkpoint import open_checkpoint, save_checkpoint
from mutant_agents.shipped import shipped_checkpoints
from mutant_env import InputError, Player, RandomAgent, Rules, is_held_out
from mutant_env.deals import EVALUATION, SUITE, TRAINING
from mutant_env.switches import changed_switches
from mutant_experiments import Replay, load_run, replay, suite
from mutant_experiments.config.loading import packaged_configs
from mutant_experiments.evaluation.suites import SUITES
from support import TINY


@pytest.mark.slow
def test_every_agent_meets_the_same_deals_which_nothing_else_uses(tmp_path):
    scorecards = suite(["builder", "raider"], games=12, workers=1, out=tmp_path)
    run = load_run(tmp_path)
    first, second = (run.games[run.games["folder"].str.startswith(f"agent-{n}")] for n in (1, 2))
    assert first["deal"].tolist() == second["deal"].tolist()
    assert len(first) == 4 * 5 * 12
    deals = first["deal"].tolist()
    assert all(d in SUITE and d not in TRAINING and d not in EVALUATION for d in deals)
    rates = run.head_to_head[run.head_to_head["name"] == "builder"]["win_rate"]
    assert (len(rates), rates.mean()) == (20, pytest.approx(scorecards.score("builder").win_rate))
    assert not run.summary["comparable"].any()
    assert not scorecards.to_dict()["standard"]
    assert scorecards.report().subtitle != replace(scorecards, standard=True).report().subtitle


@pytest.mark.slow
def test_an_agent_plays_the_tables_that_it_fits(tmp_path):
    for table, shipped in shipped_checkpoints("ppo-v1").items():
        weights = {"weights": shipped.tensors("weights")}
        save_checkpoint(tmp_path / table, shipped.rules, {}, weights, shipped.architecture)
    agents = {"small": tmp_path / "3p", "all": tmp_path / "{table}", "ppo": "ppo"}
    scorecards = suite(agents, games=4, workers=1, out=tmp_path / "run")
    assert open_checkpoint(tmp_path / "3p").rules == Rules(players=3)
    assert list(scorecards.by_table("small")) == ["3p"]
    assert scorecards.by_table("all") == scorecards.by_table("ppo")
    assert scorecards.ranked[-1] == "small"


def test_the_first_version_never_changes():
    first = SUITES["suite-v1"]
    schedules = [first.schedule(table, first.games) for table in first.tables]
    assert [schedule.games for schedule in schedules] == [30_000] * 4
    last_deals = [schedule.deal_numbers(np.arange(schedule.games))[-1] for schedule in schedules]
    assert last_deals == [958355717401039, 976420210172912, 983162207269945, 933601426871842]


def test_the_second_version_never_changes():
    second, described = SUITES["suite-v2"], []
    for name, table in second.tables.items():
        schedule = second.schedule(name, second.games)
        games = np.arange(schedule.games)
        played = schedule.deal_numbers(games).tolist(), schedule.seating(games).tolist()
        described.append([name, changed_switches(table.rules), table.track, table.others, played])
    digest = hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()
    assert digest[:16] == "8ebbf77f6dbcfd66"


def test_nothing_trains_on_what_the_second_version_sets_aside():
    tables = SUITES["suite-v2"].tables
    assert [is_held_out(t.rules) for t in tables.values()] == ["rules-" in name for name in tables]
    unfamiliar = {t.teammate for t in tables.values() if t.track == "teammate"}
    unfamiliar |= set(tables["strangers-2p"].opponents)
    configs = "".join(path.read_text() for path in packaged_configs().values())
    bare = [name.removesuffix("-v1") for name in unfamiliar]
    assert len(bare) == 3
    assert not any(name in configs or name in mutant_agents.names() for name in bare)


@pytest.mark.parametrize("table", ["2v2-loner", "3v3-wildcard"])
def test_with_a_teammate_the_agent_has_one_seat_and_each_in_turn(table):
    second = SUITES["suite-v2"]
    schedule, rules = second.schedule(table, 12), second.tables[table].rules
    seating = schedule.seating(np.arange(schedule.games))
    teammate, sides = len(second.tables[table].others), np.array(rules.sides)
    for seats in seating:
        (agent_seat,) = np.flatnonzero(seats == 0)
        assert ((seats == 0) | (seats == teammate)).tolist() == (
            sides == sides[agent_seat]
        ).tolist()
    meetings = Counter((s.argmin(), s[(s > 0) & (s < teammate)][0]) for s in seating)
    assert set(meetings.values()) == {12 // rules.players}


@pytest.mark.slow
def test_the_second_version_weighs_tables_and_tracks_alike(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    small = tmp_path / "small.py"
    small.write_text("import mutant_env as m\nagent = m.RandomAgent(m.Rules())")
    scorecards = suite(
        ["raider", small], version="suite-v2", games=2, workers=1, out=tmp_path / "run"
    )
    run = load_run(tmp_path / "run")
    games, tracks = run.games[run.games["folder"].str.startswith("agent-1")], {}
    for name, table in SUITES["suite-v2"].tables.items():
        rows = games[games["folder"] == f"agent-1/{name}"].to_dict("records")
        seats = range(table.rules.players)
        won = [
            max(r[f"win_share_{s}"] * (r[f"agent_{s}"] == "raider") for s in seats) for r in rows
        ]
        tracks.setdefault(table.track, []).append(np.mean(won) * table.rules.side_count)
    means = {track: np.mean(figures) for track, figures in tracks.items()}
    raider, partial = scorecards.to_dict()["agents"]
    assert {track: raider[track] for track in means} == pytest.approx(means, abs=1e-5)
    score = scorecards.scaled_score("raider")
    assert score.low < score.value == pytest.approx(np.mean([*means.values()]), abs=1e-5)
    assert (partial["scaled_score"], scorecards.ranked[0]) == (None, "raider")
    assert "6p" in {row["table"] for row in scorecards.to_dict()["sat_out"]}
    (path,) = replay(tmp_path / "run/agent-1/2v2-loner", 3, out=tmp_path / "game.json")
    assert {"raider", "loner-v1"} < set(Replay.load(path).agents)


@pytest.fixture
def short_suites(monkeypatch):
    """Both suites with four games a matchup as their own number."""
    for version, definition in SUITES.items():
        monkeypatch.setitem(SUITES, version, replace(definition, games=4))


@pytest.mark.parametrize("version", SUITES)
def test_a_table_is_comparable_on_its_own(version, short_suites, tmp_path):
    options = {"version": version, "workers": 1, "progress": False}
    alone = suite("builder", tables="3p", out=tmp_path / "alone", **options)
    suite(
        {"first": "raider", "builder": "builder"},
        tables=["2p", "3p"],
        out=tmp_path / "both",
        **options,
    )
    games = [tmp_path / "alone/agent-1/3p/games.csv", tmp_path / "both/agent-2/3p/games.csv"]
    assert games[0].read_text() == games[1].read_text()

    assert alone.comparable("builder", "3p")
    assert not alone.comparable("builder", "2p")
    assert not alone.comparable("builder")
    assert load_run(alone.folder).by_table["comparable"].tolist() == [True]
    win_rate = alone.by_table("builder")["3p"].win_rate
    figure = f"{win_rate:.1%}" if version == "suite-v1" else f"{3 * win_rate:.2f}"
    citation = alone.citation("builder", "3p")
    assert all(fact in citation for fact in (version, "3p", figure))
    assert alone.to_dict()["agents"][0]["citation"] == citation
    assert citation in alone.report().sections[0].findings[-1]
    for agent, part in [("builder", "2p"), ("builder", "5p"), ("nobody", "3p")]:
        with pytest.raises(InputError, match=f"{agent}|{part}"):
            alone.citation(agent, part)

    shortened = replace(alone, standard=False)
    assert not shortened.to_dict()["by_table"][0]["comparable"]
    assert shortened.to_dict()["agents"][0]["citation"] is None
    with pytest.raises(InputError, match="games"):
        shortened.citation("builder", "3p")


def test_a_track_is_comparable_once_all_its_tables_are_played(short_suites, tmp_path):
    cards = suite("raider", version="suite-v2", tables=["teammate", "2p"], workers=1, out=tmp_path)
    (row,) = cards.to_dict()["agents"]
    flags = [row[f"{track}_comparable"] for track in ("strength", "unseen", "teammate")]
    assert (flags, row["comparable"]) == ([False, False, True], False)
    assert f"{row['teammate']:.2f}" in cards.citation("raider", "teammate")
    assert [part in row["citation"] for part in ("teammate", "2p", "2v2")] == [True, True, False]
    assert cards.scaled_score("raider", "2p").value == 2 * cards.by_table("raider")["2p"].win_rate


class Declining(Player):
    def sits_out(self, rules):
        return rules.players > 2

    def choose(self, view):
        return view.legal_moves[-1]


class Raising(RandomAgent):
    def __init__(self, rules):
        assert rules.players == 2, "two players only"
        super().__init__(rules)


@pytest.mark.slow
@pytest.mark.parametrize("version", SUITES)
def test_an_agent_of_any_kind_can_sit_out_a_table(version, tmp_path):
    agents = {"class": Raising, "player": Declining, "object": Declining()}
    agents["function"] = lambda: RandomAgent(Rules())
    scorecards = suite(
        agents, version=version, tables=["2p", "3p"], games=2, workers=1, out=tmp_path
    )
    assert [list(scorecards.by_table(name)) for name in agents] == [["2p"]] * 4
    assert "two players only" in scorecards.report().sections[0].findings[0]
    with pytest.raises(InputError, match="two players only"):
        suite(Raising, version=version, tables="3p", out=tmp_path / "none")


@pytest.mark.slow
def test_exploitability_is_a_track_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setitem(SUITES["suite-v2"].exploit_options, "exploiters", 1)
    monkeypatch.setitem(SUITES["suite-v2"].exploit_options, "search_games", 0)
    training = {key: value for key, value in TINY.items() if key not in ("baselines", "network")}
    options = {"version": "suite-v2", "tables": "2p", "games": 20, "workers": 1, "out": tmp_path}
    (row,) = suite("random", exploit=True, training=training, **options).to_dict()["agents"]
    exploit_results = json.loads((tmp_path / "agent-1/exploit/results.json").read_text())
    assert row["exploiter_win_rate"] == exploit_results["win_rate"] > 0.5
    assert not row["exploiter_comparable"]
    for key in ("gain", "gain_low", "gain_high", "unfinished", "training_failed"):
        assert row[f"exploiter_{key}"] == exploit_results[key]
    assert 0 < exploit_results["gain_low"] < exploit_results["gain"]
    assert f"{exploit_results['gain']:.3f}" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"version": "suite-v9"}, "suite-v9"),
        ({"tables": ["5p"]}, "table.*5p"),
        ({"tables": ["strength"]}, "table.*strength"),
        ({"exploit": True}, "suite-v1.*suite-v2"),
        ({"version": "suite-v2", "training": {"steps": 5}}, "exploit=True"),
        ({"version": "suite-v2", "exploit": True, "training": {"opponents": "ppo"}}, "opponents"),
        ({"version": "suite-v2", "exploit": True, "tables": "3p"}, "2p"),
    ],
)
def test_bad_input_writes_nothing(options, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        suite("builder", out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()
