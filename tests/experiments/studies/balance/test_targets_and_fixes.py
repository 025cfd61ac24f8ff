"""Targets in a rule file, the search for them, and words for the rulebook."""

import json
import re
import shutil

import pytest

from mutant_env import InputError, Rules
from mutant_env.mutants.narration.switch_rules import rulebook_sentence
from mutant_env.mutants.variants.candidate_fixes import candidate_fixes
from mutant_experiments import balance, load_run
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.config.targets import Targets
from mutant_experiments.config.variants import Variant
from mutant_experiments.studies.balance.fix.house_rules import house_rules, refuse_contradictions
from mutant_experiments.studies.balance.fix.impossible_targets import refuse_impossible_targets
from mutant_experiments.studies.balance.report.rulebook import rulebook_changes
from mutant_experiments.studies.balance.running import skill_levels, time_budgets
from support import ROOT, random_rules


@pytest.fixture
def study(tmp_path):
    def run(text, *agents, **options):
        (tmp_path / "rules.yaml").write_text(text, encoding="utf-8")
        defaults = {"workers": 1, "out": tmp_path / "run", "progress": False}
        defaults["practice"] = None if agents else False
        return balance(tmp_path / "rules.yaml", list(agents) or None, **defaults | options)

    return run


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ({"Fairness": "2 points"}, {"fairness": "at most 2 points"}),
        ({"fairness": "1.5%"}, {"fairness": "at most 1.5 points"}),
        ({"fairness": "100% of baseline"}, {"fairness": "at most 100% of baseline"}),
        ({"Shared Wins": "5 %", "skill": "ANY"}, {"shared_wins": "at most 5%", "skill": "any"}),
        ({"shared_wins": 0}, {"shared_wins": "at most 0%"}),
        ({"length": 15}, {"length": "at most 15"}),
        ({"length": "0..15"}, {"length": "at most 15"}),
        ({"length": "10 – 15 rounds"}, {"length": "10 to 15"}),
        ({"rounds": [10, 15]}, {"length": "10 to 15"}),
        ({"length": "120%"}, {"length": "at most 120% of baseline"}),
        ({"length": "at least 15 rounds"}, {"length": "at least 15"}),
        ({"fairness": "±2"}, {"fairness": "at most 2 points"}),
        ({"shared_wins": "<10%"}, {"shared_wins": "at most 10%"}),
        ({"skill": ">= 80%"}, {"skill": "at least 80% of baseline"}),
        ({"Pushes": "4 or more"}, {"pushes": "at least 4"}),
        ({"pushes": "Between 2 and 4.5 a game"}, {"pushes": "2 to 4.5"}),
        ({"pushes": {"max": 9, "min": 3}}, {"pushes": "3 to 9"}),
        ({"patches": "at least 2x the baseline"}, {"patches": "at least 200% of baseline"}),
        ({"comebacks": "30-50%"}, {"comebacks": "30% to 50%"}),
        ({"comebacks": "over 110% of the baseline's"}, {"comebacks": "at least 110% of baseline"}),
        ({"patch_worth": "3+"}, {"patch_worth": "at least 3 points"}),
        ({"effects": {"Catch up": "≥ .5"}}, {"effects": {"Catch up": "at least 0.5"}}),
        ({"effects.loot": 0}, {"effects": {"loot": "at most 0"}}),
    ],
)
def test_targets_as_people_write_them(written, read):
    assert RuleFile.from_dict({"targets": written}).targets.explicit_limits() == read
    assert RuleFile.from_dict({"targets": read}).targets.explicit_limits() == read


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("targets: {fairnes: 1}", "did you mean 'fairness'"),
        ("targets: {fun: 100%}", "unknown key 'fun'"),
        ("targets: {fairness: 0.01}", "percentage points"),
        ("targets: {shared_wins: 0.1}", "a percentage such as 10%"),
        ("targets: {shared_wins: 120%}", "at most 100%"),
        ("targets: {length: 20..10}", "at least 20 and at most 10"),
        ("targets: {pushes: 15}", "'at least 15' or 'at most 15'"),
        ("targets: {lead_chnages: at least 1}", "line 1.*did you mean 'lead_changes'"),
        ("targets: {deaths: at most 1}", "a figure of the game wasteland"),
        ("targets: {pushes: at least 3 points}", "'at least 2'"),
        ("targets: {length: 9, rounds: 9}", "the same target"),
        ("targets: {effects: {Loot: 1+}}", "no effect of that name"),
        (
            "effects: {name: Loot, when: mix, do: draw}\ntargets:\n  effects:\n    Lot: 1+",
            "line 4.*did you mean 'Loot'",
        ),
        (
            "may_change: {effects: [{name: A, when: mix, do: draw}]}\ntargets: {effects.A: 200%+}",
            "the baseline has no such effect",
        ),
        ("may_change: {effects: any}", "list the effects to try"),
        (
            "may_change:\n  effects:\n    - {when: mix, do: draw}\n    - {when: mix, do: drow}",
            "line 4.*2nd entry.*did you mean 'draw'",
        ),
        ("may_change: {effects: [{when: mix, do: draw, seats: 2}]}", "no seat 2"),
        ("targets: {shared_wins: none}", "may mean 0 or no limit"),
        ("targets:\nfairness: 1", "indent it under"),
        ("targets: {length: short}", "a range such as 10..15"),
        ("targets: {length: 600..700}", "contradicts max_rounds=500"),
        ("targets: {length: 6}\nmay_change: [finish_round]", "a win takes at least 9 rounds"),
        ("targets: {length: 3}\nmay_change: {walls_per_vat: [3]}", "at least 8 rounds, even with"),
        ("targets: {length: 2}", "at least 3 rounds, even with"),
        ("targets: {length: 0%}", "100% is just as long"),
        ("targets: {length: 10%}", "can never be met.*a win takes at least 3"),
        ("targets: {length: 50%}\nmay_change: [finish_round]", "a win takes at least 9"),
        ("targets: {fairness: 30}", "from 0.05 to 25"),
        ("may_change: none", "names no switch"),
        ("may_change: [hand_limt]", "did you mean 'hand_limit'"),
        ("may_change: {max_pushes: none}", "max_pushes has no values"),
        ("may_change: [players]", "for one table"),
        ("may_change: [deck]", "name the values to try"),
        ("may_change: {walls_per_vat: [3, 7]}", "walls_per_vat.*7"),
        ("may_change: {tie_break: play_on}", "needs finish_round"),
        ("may_change: {hand_limit: 2}", "no change to try"),
        ("may_change: []", "no change to try"),
        ("baseline: {players: 3}", "other players or teams"),
        ("baseline: {hand_limt: 3}", "baseline: .*did you mean 'hand_limit'"),
        ("baseline: missing.yaml", "baseline: cannot read"),
    ],
)
def test_bad_targets_are_refused_before_anything_is_played(text, cause, study, tmp_path):
    with pytest.raises(InputError, match=cause):
        study(text, fix=True)
    assert not (tmp_path / "run").exists()


def test_a_length_that_takes_two_changes_is_no_contradiction():
    rule_file = RuleFile.from_dict({"targets": {"length": 5}})
    allowed = [{"walls_per_vat": 2}, {"mutants_to_win": 2}]
    refuse_contradictions(rule_file, [Rules()], allowed)
    for each in allowed:
        with pytest.raises(InputError, match="at least 7 rounds"):
            refuse_contradictions(rule_file, [Rules()], [each])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("may_change: [hand_limt]", "did you mean 'hand_limit'"),
        ("targets: {length: 600..700}", "contradicts max_rounds=500"),
        ("targets: {length: 6}", "a win takes at least 7 rounds;"),
    ],
)
def test_a_sweep_refuses_bad_targets_too(text, cause, study):
    with pytest.raises(InputError, match=cause):
        study(f"{text}\nsweep: {{mutants_to_win: [2, 3]}}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("targets: {length: 80%}", "their own baseline"),
        ("targets: {skill: 120%}", "their own baseline"),
        ("baseline: {mutants_to_win: 1}\ntargets: {length: 90%}", "a win takes at least 9"),
        ("sweep: {hand_limit: [3, 4]}\ntargets: {length: 20%}", "a win takes at least 9"),
    ],
)
def test_a_relative_target_that_can_never_be_met_is_refused(text, cause, study, tmp_path):
    with pytest.raises(InputError, match=f"can never be met.*{cause}"):
        study(text, "builder", games=40)
    assert not (tmp_path / "run").exists()


def test_a_relative_length_needs_its_agent_to_play_the_baseline():
    rule_file = RuleFile.from_dict({"baseline": {"hand_limit": 3}, "targets": {"length": "120%"}})
    variants = [Variant.from_rules(Rules()), Variant.from_rules(Rules(hand_limit=3))]
    levels = skill_levels.SkillLevels([(None, "builder"), (None, "ppo")], True, 40, 40)
    with pytest.raises(InputError, match="cannot be computed, since ppo"):
        refuse_impossible_targets(rule_file, variants[:1], levels.conditions(variants), [], 0)


def test_a_switch_is_not_both_set_and_swept():
    with pytest.raises(InputError, match="hand_limit is both set and swept"):
        RuleFile().with_overrides({"hand_limit": 3}, {"Hand limit": [4, 5]})


ONE_SWITCH = "name: One switch\nplayers: 3\nmutants_to_win: 1\nmay_change: {finish_round: any}\n"


@pytest.mark.parametrize("most_changes", [2, 4])
def test_a_fix_may_have_fewer_switches_than_changes(most_changes, study):
    text = ONE_SWITCH + "targets: {fairness: 5, skill: any}"
    run_result = study(text, "builder", fix=True, games=100, most_changes=most_changes)
    assert [change.switches for change in run_result.screened] == [{"finish_round": True}]


def test_the_best_rules_keep_the_rest_of_the_rule_file(study, tmp_path):
    text = (
        "name: Short\nmutants_to_win: 2\nmay_change: {walls_per_vat: [1]}\n"
        "targets: {fairness: 1, length: 80%, skill: any}"
    )
    run_result = study(text, "builder", fix=True, games=300, most_changes=1, tolerance=25)
    saved = RuleFile.read(run_result.folder / "best-rules.yaml")
    assert (saved.name, saved.may_change) == ("Short", {"walls_per_vat": [1]})
    assert saved.targets == Targets(fairness=25, length="80%", skill="any")
    again = balance(saved, "builder", games=300, workers=1, out=tmp_path / "again")
    assert again.findings[0].variant.rules == Rules(mutants_to_win=2, walls_per_vat=1)
    assert again.baseline_findings[0].variant.rules == Rules(mutants_to_win=2)
    assert [each["wanted"] for each in again.to_dict()["targets"]] == [
        each.requirement for each in run_result.best.checks if each.target != "shared_wins"
    ]


def test_a_fix_that_another_search_began_is_not_resumed(study):
    text, options = ONE_SWITCH + "targets: {skill: any}", {"games": 40, "most_changes": 1}
    run = study(text, "builder", fix=True, **options).folder
    record = json.loads((run / "run.json").read_text())
    record["config"]["balance"].pop("search_version", None)
    (run / "run.json").write_text(json.dumps(record))
    before = folder_contents(run)
    with pytest.raises(InputError, match="method has changed"):
        study(text, "builder", fix=True, resume=True, **options)
    assert folder_contents(run) == before
    assert len(load_run(run).changes) == 2


def test_only_the_switches_that_may_change_are_tried():
    rule_file = RuleFile.from_dict({"may_change": ["Rotate Start", {"truce_rounds": "2..3"}]})
    tried = [each for each in house_rules(rule_file, Rules()) if Rules(**each) != Rules()]
    assert tried == [{"rotate_start": True}, {"truce_rounds": 2}, {"truce_rounds": 3}]
    assert house_rules(RuleFile.from_dict({"may_change": "All"}), Rules()) == candidate_fixes(
        Rules()
    )
    moved = {name for each in candidate_fixes(Rules(teams="2v2")) for name in each}
    assert moved >= {"starting_walls", "truce_rounds", "mixing", "patching", "assisting"}


def test_a_fix_can_give_the_smaller_team_a_head_start():
    tried = candidate_fixes(Rules(teams=[0, 1, 0]))
    assert {"starting_walls": [0, 4, 0]} in tried
    assert {"starting_hand": [1, 3, 1]} in tried


def test_a_study_checks_its_targets_against_a_baseline_in_another_file(study, tmp_path):
    (tmp_path / "first.yaml").write_text("mutants_to_win: 1\nbaseline: first.yaml")
    text = "hand_limit: 3\nbaseline: first.yaml\ntargets: {length: 110%, shared_wins: 0}"
    run_result = study(text, "builder", games=300)
    result = run_result.to_dict()
    assert run_result.baseline_findings[0].variant.rules == Rules(mutants_to_win=1)
    assert [row["result"] for row in result["targets"]] == ["missed", "met"]
    assert [row["target"] for row in result["targets"]] == ["length", "shared_wins"]
    assert [row["switch"] for row in result["rulebook"]] == ["hand_limit=3", "mutants_to_win=3"]
    assert (
        RuleFile.read(run_result.folder / "config.yaml").model_dump()
        == run_result.rule_file.model_dump()
    )


@pytest.mark.slow
def test_a_fix_with_expert_meets_a_stated_length_and_resumes(study):
    text = (
        "mutants_to_win: 2\nmax_rounds: 60\nmay_change: {walls_per_vat: [3, 1]}\n"
        "targets: {fairness: 25, length: 70%, skill: any}"
    )
    run_result = study(text, fix=True, most_changes=1, games=300)
    result, run = run_result.to_dict(), load_run(run_result.folder)
    assert (result["best"]["switches"], result["best"]["agent"]) == ({"walls_per_vat": 1}, "expert")
    assert {row["level"] for row in result["targets"]} == {"expert"}
    assert set(run.changes_by_level["level"]) == {"raider", "builder", "heuristic", "expert"}
    assert [row["switch"] for row in result["rulebook"]] == ["walls_per_vat=1"]
    shutil.rmtree(run_result.folder / "parts/again-1")
    assert study(text, fix=True, most_changes=1, games=300, resume=True).to_dict() == result


@pytest.mark.slow
def test_a_default_study_plays_fewer_games_where_they_are_long(study, monkeypatch):
    monkeypatch.setattr(skill_levels, "_TARGET_LEVEL_SECONDS", 0.1)
    monkeypatch.setattr(skill_levels, "_OTHER_LEVEL_SECONDS", 0.2)
    result = study("players: 4\nstarting_walls: [0, 0, 3, 0]\nmax_rounds: 60").to_dict()
    games = {level["agent"]: level["games"] for level in result["levels"]}
    assert games["builder"] > 3 * games["random"] >= 3 * time_budgets.MIN_BUDGETED_GAMES
    assert result["levels"][3]["advantage"]["seat"] == 2


def folder_contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_study_of_the_first_release_opens_whole_and_is_not_resumed(tmp_path):
    run = shutil.copytree(ROOT / "tests/released/0.1/balance", tmp_path / "run")
    shutil.rmtree(run / "parts/study/3-0")
    before = folder_contents(run)
    with pytest.raises(InputError, match="method has changed"):
        balance({"max_rounds": 500}, games=8, workers=1, out=run, resume=True)
    assert folder_contents(run) == before
    rows = {name: len(table) for name, table in load_run(run).tables.items()}
    assert rows == {path.stem: path.read_text().count("\n") - 1 for path in run.glob("*.csv")}
    assert rows["games"] == 40
    assert RuleFile.read(run / "config.yaml").expand()[0][0].rules == Rules()


def test_every_switch_has_words_for_each_of_its_values():
    for seed in range(40):
        rules, other = random_rules(seed), random_rules(seed + 40)
        for switch in Rules.model_fields.keys() - {"teams", "starting_hand", "starting_walls"}:
            if getattr(rules, switch) != getattr(other, switch):
                assert rulebook_sentence(rules, switch) != rulebook_sentence(other, switch)
            assert "_" not in rulebook_sentence(rules, switch)


def test_a_change_reads_as_a_rule():
    rules = Rules(players=3, starting_walls=[0, 1, 1], truce_rounds=4, finish_round=True)
    sentences = {r["switch"]: r["sentence"] for r in rulebook_changes([(rules, Rules(players=3))])}
    switches = ["starting_walls=[0,1,1]", "truce_rounds=4", "finish_round=true", "tie_break=share"]
    assert sentences == {
        switch: rulebook_sentence(rules, switch.partition("=")[0]) for switch in switches
    }
    assert re.findall(r"\d+", sentences["truce_rounds=4"]) == ["5"]
    dealt = re.findall(r"none|\d|first|second|third", sentences["starting_walls=[0,1,1]"])
    assert dealt == ["none", "first", "1", "second", "third"]
