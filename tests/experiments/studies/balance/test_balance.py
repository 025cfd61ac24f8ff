"""Balance studies of the real game."""

import csv
import json
import shlex
import shutil
import subprocess
import sys

import pytest

from mutant_agents import play_game
from mutant_agents.checkpoint import open_checkpoint
from mutant_env import InputError, Rules
from mutant_env.deals import EVALUATION
from mutant_experiments import balance, load_run
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.config.variants import Variant
from mutant_experiments.runs.workers import Workers
from mutant_experiments.studies.balance.analysis.target_checks import (
    shortfall_text,
    unmet_secondary_targets,
)
from mutant_experiments.studies.balance.options import BalanceOptions
from mutant_experiments.studies.explain import skill_steps
from support import ROOT, TINY, TINY_PRACTICE, PassingPlayer


@pytest.fixture
def study(tmp_path):
    def run(rules=None, agents=None, **options):
        defaults = {"workers": 1, "out": tmp_path, "practice": None if agents else False}
        return balance(rules, agents, **defaults | options)

    return run


@pytest.mark.slow
def test_a_study_shows_each_skill_level_and_where_they_differ(study):
    run_result = study(games=1000, search_games=4)
    result, run = run_result.to_dict(), load_run(run_result.folder)
    names = ["random", "raider", "builder", "heuristic", "search", "ppo", "expert"]
    assert [(level["agent"], level["games"]) for level in result["levels"]] == [
        (name, 4 if name == "search" else 1000) for name in names
    ]
    assert (result["advantage"]["agent"], result["levels_differ"]) == ("expert", True)
    answer, strength, others, *_ = result["sentences"]
    assert f"{result['seats'][0]['win_rate']:.1%}" in answer
    assert f"{result['skills'][0]['win_rate']:.1%}" in strength
    assert [name for name in names if name in others] == [
        level.name for level in run_result.findings[0].levels_with_other_rates
    ]
    page = (run_result.folder / "report.html").read_text(encoding="utf-8")
    assert page.index(answer) < page.index("<table")
    assert result["pace"]["lead_changes"]["value"] > 0
    assert all(f"<p>{name} " in page for name in names)

    games = run.games[run.games["level"] == "builder"]
    measures = run.measures[run.measures["level"] == "builder"].set_index("measure")["value"]
    assert result["levels"][2]["seats"][0]["win_rate"] == pytest.approx(games["win_share_0"].mean())
    assert measures["rounds"] == pytest.approx(games["rounds"].mean())
    success = games["walls_felled"].sum() / games["pushes"].sum()
    assert measures["push_success"] == pytest.approx(success, abs=1e-6)
    assert games["deal"].nunique() == 1000
    for row in games.head(5).itertuples():
        assert row.deal in EVALUATION
        assert play_game(["builder"] * 2, deal=row.deal).decisions == row.decisions


def test_an_advantage_planted_in_the_rules_is_found(study):
    rules = Rules(players=3, starting_hand=[0, 0, 3], finish_round=True)
    (finding,) = study(rules, "builder", games=2000).findings
    assert [finding.verdict_level.fairness.advantage_sign(side) for side in range(3)] == [-1, -1, 1]


def test_ppo_sits_out_rules_that_it_has_no_weights_for(study):
    result = study({"hand_limit": 3}, games=50).to_dict()
    levels = [level["agent"] for level in result["levels"]]
    assert levels == ["random", "raider", "builder", "heuristic", "expert"]
    assert list(result["levels_left_out"]) == ["ppo"]
    assert result["levels_left_out"]["ppo"] in result["sentences"][-1]


def test_teammates_share_their_sides_rate(study):
    result = study(Rules(teams="2v2"), "builder", games=500).to_dict()
    seats, sides = ([row["win_rate"] for row in result[key]] for key in ("seats", "sides"))
    assert seats == sides * 2
    assert sum(sides) == pytest.approx(1)


@pytest.mark.slow
def test_uneven_teams_are_played_with_every_seat_starting(study):
    run_result = study(Rules(teams=[0, 1, 0]), "builder", games=600)
    games = load_run(run_result.folder).games.groupby("seating")
    # Turned by one, the seating is 1, 0, 0; turned by two, it is 0, 0, 1.
    larger = [games[f"win_share_{seat}"].mean()[turn] for turn, seat in enumerate([0, 1, 0])]
    result = run_result.to_dict()
    assert result["sides"][0]["fair_share"] == pytest.approx(0.5)
    effect = result["turn_order"][0]["effect"]
    assert effect == pytest.approx(larger[0] - sum(larger) / 3, abs=0.005)
    assert load_run(run_result.folder).turn_order["effect"][0] == pytest.approx(effect, abs=1e-5)
    assert "1,800" in run_result.report().subtitle


def test_a_game_that_one_team_always_wins_misses_its_fairness_target(study):
    result = study({"teams": "2v1", "targets": {"fairness": 3}}, "heuristic", games=100).to_dict()
    assert result["sides"][0]["win_rate"] > 0.95
    assert (result["verdict"], result["unfairness"] > 0.45) == ("unfair", True)
    assert [row["result"] for row in result["targets"]] == ["missed"]


def test_a_fix_does_not_keep_rules_that_one_team_always_wins(study):
    rules = {"teams": "2v1", "targets": {"fairness": 3, "skill": "any"}}
    rules["may_change"] = {"rotate_start": "any"}
    result = study(rules, "heuristic", fix=True, games=1500, most_changes=1).to_dict()
    assert (result["fair"], result["best"]["unfairness"] > 0.4) == (False, True)


@pytest.mark.slow
def test_the_handicap_that_evens_out_the_wins_ranks_as_the_fairer(study):
    head_start = {"assisting": False, "starting_walls": [0, 4, 0], "starting_hand": [1, 3, 1]}
    variants = {"No assist": {"assisting": False}, "Head start": head_start}
    result = study({"teams": "2v1", "variants": variants}, "expert-v1", games=600).to_dict()
    no_assist, head_start = (each["sides"][0]["win_rate"] for each in result["variants"])
    assert 0.5 < head_start < no_assist
    assert result["fairest"] == ["Head start"]


def test_stalled_games_do_not_make_a_strong_agent_look_weak(study):
    run_result = study({"max_rounds": 11}, "expert", games=200)
    (skill,) = run_result.findings[0].skills
    assert skill.unfinished > 50
    assert skill.reference_edge.high > 0


def test_a_users_run_that_is_named_like_a_baseline_changes_no_level(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("heuristic", "search", "ppo"):
        shutil.copytree(ROOT / "tests/released/0.1/training", name)
    options = BalanceOptions(
        search_games=1, train_seeds=1, training={"partners": "self"}, levels=["random-v1"]
    )
    skill_levels, variants = (
        options.skill_levels(Rules(), ["builder"]),
        [Variant.from_rules(Rules())],
    )
    builder, search = skill_levels.conditions(variants)
    assert (search.level, search.agent.source) == ("search", "search-v1")
    (league,) = skill_levels.practice.leagues(Rules(), Workers.from_options(1, None, None))
    trainer = league.trainer
    assert trainer.config.training.start_from == "ppo-v1"
    last_step = skill_steps.skill_step_tests(Rules(), builder.agent, 1)[-1]
    assert last_step.opponents == {"heuristic": "heuristic-v1"}


def test_a_run_does_not_resume_with_its_variants_in_another_order(study):
    variants = {"short": {"mutants_to_win": 1}, "long": {}}
    study({"variants": variants}, "builder", games=40)
    with pytest.raises(InputError, match="variants had the order"):
        study({"variants": dict(reversed(variants.items()))}, "builder", games=40, resume=True)


def test_the_headline_names_a_level_that_gives_no_verdict(study):
    run_result = study({"max_rounds": 40}, ["random", "builder"], games=100)
    assert (
        run_result.findings[0].levels["random"].fairness.no_verdict_reason
        in run_result.to_dict()["sentences"][-1]
    )
    run_result = study(
        {"max_rounds": 40}, ["builder", "random"], games=100, out=run_result.folder / "b"
    )
    assert run_result.to_dict()["advantage"]["agent"] == "builder"
    assert (
        run_result.findings[0].levels["random"].fairness.no_verdict_reason
        in run_result.to_dict()["sentences"][0]
    )


def test_games_that_do_not_finish_give_no_verdict(study):
    result = study(Rules(max_rounds=10), PassingPlayer, games=40).to_dict()
    assert (result["verdict"], result["unfinished"]) == ("none", 40)
    json.dumps(result, allow_nan=False)


@pytest.mark.slow
def test_a_precision_is_announced_and_met(study, capsys):
    result = study(Rules(players=3), ["builder", "heuristic"], precision=2).to_dict()
    seats = [seat for level in result["levels"] for seat in level["seats"]]
    margins = [max(s["win_rate"] - s["low"], s["high"] - s["win_rate"]) for s in seats]
    assert 0.017 < max(margins) <= 0.02
    games = sum(level["games"] for level in result["levels"])
    assert f"{games:,}" in capsys.readouterr().err


def test_a_sweep_compares_each_variant_with_the_printed_rules_for_its_table(study):
    sweep = {"players": [2, 4], "finish_round": [True]}
    run_result = study(None, "builder", sweep=sweep, games=2000)
    assert [f.variant.rules for f in run_result.baseline_findings] == [Rules(), Rules(players=4)]
    run = load_run(run_result.folder)
    first = run.summary[run.summary["seat"] == 0]["distance"].to_numpy()
    assert run.comparison["first_seat"].tolist() == pytest.approx(first[:2] - first[2:], abs=1e-5)
    assert (run.comparison["first_seat_high"] < 0).all()
    assert (run.comparison["shared_wins_low"] > 0.2).all()
    assert run.games["win_share_3"].isna().sum() == 4000
    assert {path.stem for path in run_result.folder.glob("plots/*")} >= {"seats_1", "unfairness"}


@pytest.mark.slow
def test_names_from_a_file_stay_text_and_the_recorded_command_repeats_the_run(tmp_path):
    names = ["=HYPERLINK(1)", "<img src=x>"]
    rule_file = {"name": "<b>Mine</b>", "variants": {names[0]: {"max_pushes": 1}, names[1]: {}}}
    (tmp_path / "rules.json").write_text(json.dumps(rule_file))

    def mutant(words, folder):
        command = [sys.executable, "-m", "mutant_experiments", *words, "--workers", "1", "--json"]
        return json.loads(subprocess.check_output(command, cwd=folder))

    words = "balance --rules rules.json --agent @me=builder --games 100 --seed 3 --out a"
    result, first = mutant(words.split(), tmp_path), tmp_path / "a"
    assert (result["games"], result["unfinished"], len(result["seats"])) == (100, 0, 2)
    page = (first / "report.html").read_text(encoding="utf-8")
    assert "<b>" not in page
    assert "<img src=x" not in page
    for path in first.glob("*.csv"):
        with path.open(encoding="utf-8", newline="") as file:
            values = {value for row in csv.reader(file) for value in row}
        assert {"'=HYPERLINK(1)", "'@me"} <= values
        assert not any(value.startswith(("=", "@")) for value in values)
    command = shlex.split(load_run(first).record["command"])
    mutant([*command[1:], "--out", "b"], tmp_path)
    assert (first / "games.csv").read_bytes() == (tmp_path / "b/games.csv").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "more", "start"),
    [(3, {}, "expert-v2"), (2, {"partners": "self"}, "ppo-v1"), (5, {"network": [32, 16]}, None)],
)
def test_train_adds_a_level_that_learnt_these_rules(players, more, start, study):
    rules = Rules(players=players, mutants_to_win=1, max_rounds=30)
    training = {key: value for key, value in TINY.items() if key != "network"} | {"steps": 1024}
    training |= {key: value for key, value in TINY_PRACTICE.items() if key.startswith("league.")}
    training |= more | ({"lanes": 256, "rollout_steps": 4} if start == "expert-v2" else {})
    run_result = study(rules, "builder", train=2, training=training, games=40)
    # A new network finishes too few games to give a verdict.
    assert run_result.to_dict()["advantage"]["agent"] == ("trained" if start else "builder")
    assert [row["level"] for row in run_result.to_dict()["skills"]] == ["trained-0", "trained-1"]
    assert list(run_result.findings[0].levels) == ["builder", "trained-0", "trained-1"]
    checkpoint = open_checkpoint(run_result.folder / "trained-1/seed-1")
    settings = checkpoint.training["config"]["training"]
    assert (checkpoint.rules, settings["start_from"]) == (rules, start)
    assert (settings["imitation_steps"] > 0) == (start is None)


@pytest.mark.slow
def test_fix_undoes_a_planted_advantage_and_confirms_it_on_fresh_deals(study):
    rules = Rules(starting_hand=[2, 0], finish_round=True, tie_break="play_on")
    run_result = study(rules, "builder", fix=True, most_changes=1, tolerance=6, games=4000)
    assert run_result.before.unfairness > 0.12
    assert (run_result.fair, run_result.best.size) == (True, 1)
    assert {"starting_hand": 1} in [c.switches for c in run_result.shortlist if c.unfairness < 0.06]
    assert run_result.best.finding.variant.name in run_result.to_dict()["sentences"][0]
    run = load_run(run_result.folder)
    assert run.changes["unfairness"].is_monotonic_increasing
    assert run.games["deal"].min() >= EVALUATION.start
    (best,), _ = RuleFile.read(run_result.folder / "best-rules.yaml").expand()
    assert best.rules == run_result.best.finding.variant.rules
    assert run_result.report().sections[-1].table.rows[0][0] in run_result.best.finding.variant.name


@pytest.mark.slow
def test_fix_says_so_when_nothing_is_fair(study, monkeypatch):
    remedies = [{"finish_round": True}, {"patch_saves_fev": False}]
    monkeypatch.setattr(
        "mutant_experiments.studies.balance.fix.house_rules.candidate_fixes", lambda rules: remedies
    )
    run_result = study({"players": 4, "targets": {"skill": "any"}}, "builder", fix=True, games=3000)
    assert not run_result.fair
    assert shortfall_text(run_result.best.checks) in run_result.to_dict()["sentences"][0]
    fairest = run_result.tables()["changes"][0]
    assert "finish_round" in fairest["variant"]
    (cost,) = unmet_secondary_targets(run_result.ranked[0].checks)
    assert (cost.target, fairest["drawbacks"]) == ("shared_wins", cost.fault)
    assert "finish_round" not in run_result.best.switches
    (plot,) = (p for s in run_result.report().sections for p in s.plots if p.name == "changes")
    assert (len(plot.points), len(plot.marked)) == (len(run_result.shortlist), 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"games": 5, "precision": 1}, "not both"),
        ({"precision": 0.005}, "percentage points"),
        ({"games": 20_000_000}, "a study may have"),
        ({"agents": "nobody"}, "unknown agent"),
        ({"agents": "ppo", "rules": {"players": 5}}, "mutant train"),
        ({"fix": True, "sweep": {"players": [2, 3]}}, "no sweep"),
        ({"fix": True, "agents": "ppo"}, "only the printed rules"),
        ({"fix": True, "precision": 0.05}, "a study may have"),
        ({"minutes": 5}, "minutes= is for fix=True"),
        ({"fix": True, "minutes": 5, "games": 100}, "not both"),
        (
            {"fix": True, "minutes": 5, "agents": PassingPlayer},
            "speed of PassingPlayer is not known",
        ),
        ({"training": {"steps": 5}}, "needs practice=True"),
        ({"train": 1, "training": {"stepz": 5}}, "did you mean 'steps'"),
    ],
)
def test_bad_input_writes_nothing(options, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        balance(out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()
