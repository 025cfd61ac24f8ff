"""Studies practise rules that `expert` does not know, and say what came of that."""

import dataclasses
import json
import sys

import pytest
from typer.testing import CliRunner

import mutant_agents
from mutant_env import InputError, Rules, wasteland
from mutant_experiments import balance, explain, load_run
from mutant_experiments.cli import app
from mutant_experiments.studies.balance.fix.report import fix_verdict
from mutant_experiments.studies.balance.running import practice_plan
from mutant_experiments.studies.balance.running.practice_plan import PracticePlan, expert_knows
from mutant_experiments.training.practice.league import League
from support import TINY_PRACTICE

QUICK = {"walls_per_vat": 1, "mutants_to_win": 1, "max_rounds": 20}
KEYS = {"steps", "gain", "gain_low", "gain_high"}


def study(out, rules=QUICK, **options):
    options = {"games": 40, "workers": 1, "training": TINY_PRACTICE} | options
    return balance(rules, out=out, **options)


def first_sentence(result):
    return result.to_dict()["sentences"][0].partition(". ")[0]


@pytest.mark.parametrize(
    ("switches", "known"),
    [
        ({}, True),
        ({"players": 3}, True),
        ({"teams": [7, 3, 7, 3, 7, 3]}, True),
        ({"teams": [0, 0, 0, 1, 1, 1]}, False),
        ({"players": 4}, False),
        ({"teams": "2v2"}, False),
        ({"players": 7}, False),
        ({"hand_limit": 3}, False),
        ({"effects": [{"when": "patch", "do": "draw"}]}, False),
    ],
)
def test_expert_is_trusted_with_the_printed_game_at_its_tables_unless_it_is_beaten(switches, known):
    assert expert_knows("expert-v1", Rules(**switches)) == known


def test_named_agents_and_wasteland_have_no_practice_by_default():
    assert PracticePlan(expert="expert-v1").applies_to(Rules(**QUICK))
    assert not PracticePlan(expert="expert-v1", has_own_agents=True).applies_to(Rules(**QUICK))
    assert not PracticePlan().applies_to(wasteland.RulesV1())
    assert PracticePlan(True, "expert-v1").applies_to(Rules())


@pytest.mark.slow
def test_the_verdict_comes_from_the_practised_agent_which_is_kept(monkeypatch, tmp_path):
    result = study(tmp_path / "first", QUICK | {"targets": {"fairness": 25}})
    data = result.to_dict()
    assert (data["advantage"]["agent"], data["practice"].keys()) == ("practised", KEYS)
    assert {row["level"] for row in data["targets"]} == {"practised"}
    assert "first look" not in " ".join(data["sentences"])
    assert f"{data['practice']['steps']:,}" in " ".join(data["sentences"])
    assert len(load_run(result.folder).practice) == 3
    assert mutant_agents.load("practised", Rules(**QUICK))
    tables = ["expert", "exploiter-2", "exploiter-3", "practised"]
    assert [row["level"] for row in data["across_tables"]["seats"] if row["seat"] == 0] == tables
    assert len(load_run(result.folder).across_tables) == 2 * len(tables)

    monkeypatch.delattr(League, "run")
    explained = explain(QUICK, games=20, training=TINY_PRACTICE, workers=1, out=tmp_path / "again")
    assert explained.to_dict()["practice"] == data["practice"]
    assert (explained.to_dict()["agent"], explained.to_dict()["coalition"]) == ("practised", None)


@pytest.mark.slow
def test_a_short_game_is_learnt_from_nothing_by_a_network_that_suits_the_study(tmp_path):
    short = QUICK | {"starting_walls": 1, "max_rounds": 6}
    plain = study(tmp_path / "plain", short).to_dict()
    assert (plain["levels"][-1]["agent"], plain["across_tables"]) == ("practised", None)
    paced = study(tmp_path / "paced", short | {"targets": {"lead_changes": "at most 9"}}).to_dict()
    assert "lead_changes" in paced["levels"][-1]["figures"]
    explained = explain(short, games=20, training=TINY_PRACTICE, workers=1, out=tmp_path / "why")
    assert explained.to_dict()["practice"] == paced["practice"]


@pytest.mark.parametrize("command", ["balance", "explain"])
def test_no_practice_gives_a_first_look(command, user_cache, tmp_path):
    flags = [f"--set={key}={value}" for key, value in QUICK.items()]
    flags += ["--no-practice", "--games=20", "--workers=1", "--json", f"--out={tmp_path}"]
    data = json.loads(CliRunner().invoke(app, [command, *flags]).stdout)
    assert (data["practice"], user_cache.exists()) == (None, False)
    assert "first look" in data["sentences"][0].partition(". ")[0]
    assert "--no-practice" in load_run(tmp_path).record["command"]


@pytest.mark.parametrize(
    ("choice", "agent", "switches", "is_first_look"),
    [
        (None, "expert-v2", QUICK, True),
        (None, "expert-v2", {}, False),
        (None, "heuristic-v1", QUICK, False),
        (False, "heuristic-v1", QUICK, True),
        (False, "practised", QUICK, False),
        (False, "runs/mine", QUICK, False),
    ],
)
def test_a_named_agent_gives_a_first_look_only_if_it_is_known_not_to_have_practised(
    choice, agent, switches, is_first_look
):
    plan = PracticePlan(choice, "expert-v2", has_own_agents=True)
    assert bool(plan.first_look(Rules(**switches), agent)) == is_first_look


@pytest.mark.slow
def test_a_sweep_practises_the_best_variant_without_a_drawback_too(tmp_path):
    with_shared_wins = {"finish_round": True, "rotate_start": True}
    variants = {
        "even": with_shared_wins,
        "also even": with_shared_wins | {"hand_limit": 5},
        "lopsided": {"mutants_to_win": [1, 2]},
    }
    data = study(tmp_path, QUICK | {"variants": variants}).to_dict()
    practised = [bool(variant["practice"]) for variant in data["variants"]]
    assert (sum(practised), practised[-1]) == (2, True)


def test_without_torch_new_rules_get_a_first_look(monkeypatch, tmp_path):
    monkeypatch.setattr(practice_plan, "has_train_extra", practice_plan.has_train_extra.__wrapped__)
    monkeypatch.delitem(sys.modules, "mutant_experiments.training.curves", raising=False)
    monkeypatch.setitem(sys.modules, "torch.utils.tensorboard", None)
    result = study(tmp_path, training=None)
    assert ("first look" in first_sentence(result), result.to_dict()["practice"]) == (True, None)


@pytest.mark.slow
def test_a_sweep_practises_only_the_variants_that_screen_best(tmp_path):
    variants = {
        "even": {},
        "lopsided": {"mutants_to_win": [1, 4]},
        "rotating": {"rotate_start": True},
    }
    # With shared wins allowed, no variant has a drawback, and fairness alone decides.
    rules = QUICK | {"finish_round": True, "targets": {"shared_wins": "any"}}
    data = study(tmp_path, rules | {"variants": variants}).to_dict()
    assert [bool(variant["practice"]) for variant in data["variants"]] == [True, False, True]
    assert any("first look" in each and "lopsided" in each for each in data["sentences"])
    assert "lopsided" not in data["fairest"]


@pytest.mark.slow
def test_a_fix_practises_its_finalists_and_confirms_with_the_chosen_ones_agent(
    user_cache, tmp_path
):
    rules = QUICK | {"may_change": {"finish_round": "any", "rotate_start": "any"}}
    fix = study(tmp_path, rules, fix=True, most_changes=1)
    data = fix.to_dict()
    assert data["practice"] == data["best"]["practice"]
    assert data["best"]["advantage"]["agent"] == "practised"
    assert len(list(user_cache.glob("practised/*/*/checkpoint.json"))) == 2
    (table,) = (each.table for each in fix.report().sections if "finalists" in each.heading)
    assert [row[1] for row in table.rows] == ["practised", "practised"]
    chosen_first = sorted(fix.finalists, key=lambda each: each.switches != fix.best.switches)
    for finalists, changed in ((chosen_first, False), (chosen_first[::-1], True)):
        verdict = " ".join(fix_verdict(dataclasses.replace(fix, finalists=finalists)))
        assert ("Practice changed the choice" in verdict) == changed


@pytest.mark.parametrize(
    ("run", "options", "cause"),
    [
        (balance, {"practice": False, "train": 1}, "practice"),
        (balance, {"practice": False, "training": {"steps": 5}}, "practice"),
        (balance, {"practice": "no"}, "practice"),
        (balance, {"training": {"stepz": 5}}, "steps"),
        (explain, {"practice": True, "agent": "expert"}, "agent"),
        (explain, {"training": {"network": [8]}}, "network"),
    ],
)
def test_options_that_cannot_work_are_refused_at_once(run, options, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        run(QUICK, out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()
