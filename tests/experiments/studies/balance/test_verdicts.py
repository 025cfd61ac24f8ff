"""What a study says, given games with a known result."""

import dataclasses
import re
from pathlib import Path

import numpy as np
import pytest

from mutant_agents.loading.specs import resolve_agent
from mutant_env import Rules, wasteland
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.config.targets import Targets
from mutant_experiments.config.variants import Variant
from mutant_experiments.evaluation.challenges import Challenge
from mutant_experiments.evaluation.game_loop import OUTCOME_DTYPE
from mutant_experiments.reports import HeatMap, plots
from mutant_experiments.reports.formatting import estimate_phrase, percent_text
from mutant_experiments.stats.intervals import Estimate, Sample
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.analysis.target_checks import (
    MET,
    MISSED,
    NO_VERDICT,
    UNSURE,
    check_targets,
    drawbacks,
    shortfall_text,
    unmet_secondary_targets,
)
from mutant_experiments.studies.balance.fix.results import FixResult
from mutant_experiments.studies.balance.fix.search import Candidate
from mutant_experiments.studies.balance.report.pace import length_text
from mutant_experiments.studies.balance.report.practice import change_sentences
from mutant_experiments.studies.balance.report.study import study_report
from mutant_experiments.studies.balance.report.sweep_verdicts import fairest_variants
from mutant_experiments.studies.balance.report.verdicts import verdict
from mutant_experiments.studies.balance.results import Study
from mutant_experiments.studies.balance.running.conditions import Condition, LevelResult
from mutant_experiments.studies.balance.running.skill_tests import SkillResult


def make_outcomes(rules, wins, rounds=10, shared=0, unfinished=0):
    flags = [1 << side for side in range(len(wins))]
    winners = np.repeat([*flags, 3, 0], [*wins, shared, unfinished])
    fields = [(name, rules.tally[name]) for name in rules.tally.names]
    outcomes = np.zeros(len(winners), OUTCOME_DTYPE.descr + fields)
    outcomes["winners"], outcomes["rounds"] = winners, rounds
    return outcomes


def make_finding(levels, name="rules", skills=(), switches=None, **more):
    """Make a finding from each level's wins by side. The last level is the target level."""
    rules = Rules(players=len(next(iter(levels.values()))), **switches or {})
    variant, results = Variant(name, rules, {"variant": name}), {}
    for level, wins in levels.items():
        flags = {
            "trained": level.startswith("trained"),
            "must_meet_targets": level == list(levels)[-1],
        }
        condition = Condition(variant, level, [resolve_agent("random", rules)], sum(wins), **flags)
        results[level] = LevelResult.from_outcomes(condition, [make_outcomes(rules, wins, **more)])
    return Finding(variant, results, list(skills))


def make_skill_result(rate, games=4000):
    sample = Sample(rate, rate * (1 - rate) / games, games, games)
    return SkillResult("expert", Challenge({"heuristic": sample}, 0, 0.5))


def sections_naming(report, level):
    """The sections that have a line about the level, which begins with its name."""
    return [
        section
        for section in report.sections
        if any(line.startswith(f"{level} ") for line in section.findings)
    ]


def seats_in(sentence):
    return [int(seat) for seat in re.findall(r"[Ss]eat (\d)", sentence)]


def make_study(*findings):
    return Study(Path("run"), RuleFile(game=findings[0].variant.rules.game), 0, list(findings))


def variant_with(wins, name, hand_limit, skills=(), **more):
    return make_finding({"expert": wins}, name, skills, {"hand_limit": hand_limit}, **more)


@pytest.mark.parametrize(("wins", "named"), [([50, 50], []), ([53, 47], [0])])
def test_a_seat_is_furthest_from_fair_only_if_the_wins_differ(wins, named):
    assert seats_in(verdict(make_finding({"expert": wins}))[0]) == named


def test_a_weaker_levels_advantage_is_not_the_verdict():
    finding = make_finding({"heuristic": [4500, 3200, 2300], "expert": [3330, 3350, 3320]})
    answer, others = verdict(finding)
    assert (finding.verdict, finding.to_dict()["advantage"]["agent"]) == ("not shown", "expert")
    assert ("expert" in answer, seats_in(answer)) == (True, [])
    assert ("heuristic" in others, "11.7" in others, seats_in(others)) == (True, True, [0, 2])


@pytest.mark.parametrize(
    ("weaker", "disagree"),
    [([8000, 2000], False), ([5200, 4800], False), ([5000, 5000], False), ([4000, 6000], True)],
)
def test_levels_disagree_only_if_they_favour_different_seats(weaker, disagree):
    finding = make_finding({"heuristic": weaker, "expert": [6000, 4000]})
    assert finding.to_dict()["levels_disagree"] == disagree
    for sentences in (verdict(finding), make_study(finding).to_dict()["sentences"]):
        assert ("disagree" in " ".join(sentences)) == disagree
    assert "heuristic" in verdict(finding)[1]


@pytest.mark.parametrize(
    ("wins", "seat", "points"),
    [([2300, 3200, 2500, 2000], 1, 7), ([2700, 2700, 2700, 1900], 3, -6), ([4400, 5600], 1, 6)],
)
def test_the_verdict_is_about_the_seat_furthest_from_fair(wins, seat, points):
    finding = make_finding({"expert": wins})
    advantage = finding.to_dict()["advantage"]
    assert (advantage["seat"], advantage["points"]) == (seat, pytest.approx(points))
    assert advantage["low"] < points < advantage["high"] < advantage["low"] + 2.5
    assert seats_in(verdict(finding)[0])[0] == seat


def test_only_seats_that_are_shown_to_be_off_their_share_are_named():
    finding = make_finding({"heuristic": [270, 270, 270, 190], "expert": [310, 230, 230, 230]})
    assert [finding.verdict_level.fairness.advantage_sign(side) for side in range(4)] == [
        1,
        0,
        0,
        0,
    ]
    assert seats_in(verdict(finding)[0]) == [0]
    (by_level,) = sections_naming(study_report(make_study(finding)), "heuristic")
    assert [seats_in(line) for line in by_level.findings] == [[3], [0]]


@pytest.mark.parametrize(("hands", "by_order"), [(1, True), ([2, 0], False)])
def test_an_advantage_is_put_down_to_turn_order_only_if_the_seats_start_alike(hands, by_order):
    finding = make_finding({"expert": [6000, 4000]}, switches={"starting_hand": hands})
    assert ("first" in verdict(finding)[0]) == by_order


def test_too_few_games_do_not_read_as_a_fair_game():
    finding = make_finding({"expert": [48, 40, 62, 50]})
    (answer,) = verdict(finding)
    assert finding.verdict == "not shown"
    assert (
        seats_in(answer),
        estimate_phrase(finding.verdict_level.fairness.rates[2]) in answer,
    ) == (
        [2],
        True,
    )
    assert "games=" in answer


def test_stated_targets_are_answered_straight_after_the_seats(tmp_path):
    finding, rule_file = (
        make_finding({"expert": [6000, 4000]}, skills=[make_skill_result(0.6)]),
        RuleFile.from_dict({"targets": {"fairness": 1}}),
    )
    alone = dataclasses.replace(finding, variant=Variant.from_rules(Rules()))
    sentences = Study(tmp_path, rule_file, 0, [alone]).report().sections[0].findings
    assert shortfall_text(check_targets(alone, None, rule_file.targets)) in sentences[1]


def test_targets_that_are_met_do_not_hide_unfinished_games(tmp_path):
    finding = make_finding({"expert": [480, 480]}, unfinished=40)
    alone = dataclasses.replace(finding, variant=Variant.from_rules(Rules()))
    result = Study(tmp_path, RuleFile.from_dict({"targets": {"length": 20}}), 0, [alone]).to_dict()
    assert (result["targets"][0]["result"], "4.0%" in result["sentences"][1]) == (MET, True)


@pytest.mark.parametrize(
    ("games", "figures"), [(10, [10, 1, 10]), (100, [5, 1, 9]), (1000, [5, 1, 9, 10])]
)
def test_a_quantile_of_the_length_is_given_only_with_games_enough(games, figures):
    outcomes = make_outcomes(Rules(), [games, 0], rounds=np.arange(games) % 10 + 1)
    assert [*map(int, re.findall(r"\d+", length_text(outcomes)))] == figures


@pytest.mark.slow
@pytest.mark.parametrize("sides", [2, 4])
def test_even_rules_raise_a_false_alarm_in_about_one_study_of_twenty(sides):
    rng = np.random.default_rng(0)

    def study():
        wins = rng.multinomial(400, [1 / sides] * sides, 2).tolist()
        return make_finding({"heuristic": wins[0], "expert": wins[1]})

    assert 0.03 <= np.mean([study().verdict == "unfair" for _ in range(600)]) <= 0.07


def test_the_spread_of_trained_runs_is_in_the_verdict():
    runs = {"trained-0": [5400, 4600], "trained-1": [5600, 4400], "trained-2": [5800, 4200]}
    finding = make_finding({"expert": [5000, 5000]} | runs)
    advantage = finding.to_dict()["advantage"]
    assert (advantage["agent"], advantage["points"]) == ("trained", pytest.approx(6))
    assert (advantage["low"] < 4, advantage["high"] > 8) == (True, True)
    assert re.findall(r"\+\d\.\d", verdict(finding)[0]) == ["+4.0", "+6.0", "+8.0"]


@pytest.mark.parametrize(
    ("first", "depends"), [([4000, 3000, 3000], True), ([3710, 3690, 2600], False)]
)
def test_runs_that_favour_different_seats_are_told_from_noise(first, depends):
    finding = make_finding({"trained-0": first, "trained-1": [first[1], first[0], first[2]]})
    assert finding.to_dict()["depends_on_play"] == depends
    assert all(name in verdict(finding)[0] for name in finding.levels) == depends


@pytest.mark.parametrize(("rate", "edge"), [(0.58, True), (0.505, False), (0.4, False)])
def test_an_expert_without_an_edge_is_warned_of(rate, edge):
    finding = make_finding({"expert": [600, 400]}, skills=[make_skill_result(rate)])
    assert finding.to_dict()["has_edge"] == edge
    assert verdict(finding)[1].startswith("Warning") != edge
    assert f"{rate:.1%}" in verdict(finding)[1]
    assert ("weaker" in verdict(finding)[1]) == (rate == 0.4)


@pytest.mark.parametrize(
    ("cost", "missed_targets"),
    [
        ({"unfinished": 300}, []),
        ({"rounds": 40}, ["length"]),
        ({"shared": 3000}, ["shared_wins"]),
        ({"skills": [make_skill_result(0.51)]}, ["skill"]),
    ],
)
def test_a_sweep_names_the_fairest_variants_drawback_and_the_best_without_one(cost, missed_targets):
    findings = [
        make_finding({"expert": [6000, 4000]}, "printed", [make_skill_result(0.6)]),
        make_finding({"expert": [5000, 5000]}, "even", switches={"hand_limit": 1}, **cost),
        make_finding(
            {"expert": [4700, 5300]}, "sound", [make_skill_result(0.6)], {"hand_limit": 3}
        ),
    ]
    study = make_study(*findings)
    assert [len(drawbacks(study, finding)) for finding in findings] == [0, 1, 0]
    (fault,) = drawbacks(study, findings[1])
    checks = check_targets(findings[1], findings[0], Targets().fill_defaults(2))
    unmet = unmet_secondary_targets(checks)
    assert [(check.target, check.result, check.fault) for check in unmet] == [
        (target, MISSED, fault) for target in missed_targets
    ]
    report = study.report()
    even, sound, *_ = report.sections[0].findings
    assert ("“even”" in even, fault in even, "“sound”" in sound) == (True, True, True)
    # The sentence and the table speak of one seat, with one margin.
    assert (seats_in(sound), re.findall(r"\d+\.\d", sound)) == ([1], ["53.0", "1.0", "50.0"])
    assert report.sections[1].table.rows[2][:4] == ["sound", "expert", "seat 1", "+3.0 ±1.0"]


@pytest.mark.parametrize("shared", [0, 3000])
@pytest.mark.parametrize(("wins", "shown"), [(5110, False), (5600, True)])
def test_a_sweep_says_which_variant_is_fairer_or_that_it_cannot_tell(wins, shown, shared):
    printed = variant_with([wins, 10_000 - wins], "printed", 2)
    result = make_study(printed, variant_with([4900, 5100], "other", 3, shared=shared)).to_dict()
    fairest = ["other"] if shown else ["other", "printed"]
    assert re.findall("“(.*?)”", result["sentences"][0]) == fairest
    assert ("fairest" in " ".join(result["sentences"])) == shown
    assert result["fairest"] == fairest


def test_two_seats_points_mirror_each_other_when_rounding_is_a_tie():
    variants = [variant_with([2000 + n, 2000 - n], f"v{n}", n) for n in range(6, 31, 4)]
    leaders = make_study(*variants).report().sections[1].table
    assert [row[3].replace("+", "-") for row in leaders.rows] == [row[5] for row in leaders.rows]


def test_a_sweep_of_many_equal_variants_seldom_ranks_them():
    rng = np.random.default_rng(0)

    def ranks_any():
        wins = rng.binomial(400, 0.65, 12).tolist()
        variants = [variant_with([w, 400 - w], str(n), n + 1) for n, w in enumerate(wins)]
        return len(fairest_variants(make_study(*variants))) < len(variants)

    assert np.mean([ranks_any() for _ in range(60)]) <= 0.1


def test_a_sweep_ranks_only_verdicts_of_one_level():
    stalled = variant_with([50, 50], "stalled", 3, unfinished=100)
    weak = make_finding({"random": [5000, 5000]}, "stalled", (), {"hand_limit": 3})
    mixed = dataclasses.replace(stalled, levels=weak.levels | stalled.levels)
    result = make_study(variant_with([6000, 4000], "printed", 2), mixed).to_dict()
    assert re.findall("“(.*?)”", result["sentences"][0]) == ["printed"]
    assert result["fairest"] == ["printed"]


def test_a_sweep_over_tables_says_that_the_fairest_takes_longer():
    two = make_finding({"expert": [6000, 4000]}, "two", rounds=12)
    four = make_finding({"expert": [2500] * 4}, "four", rounds=36)
    sentences = make_study(two, four).to_dict()["sentences"]
    assert any(all(each in text for each in ("“four”", "36.0", "12.0")) for text in sentences)


def test_a_sweep_states_no_drawback_as_fact_that_may_be_chance():
    printed = variant_with([6000, 4000], "printed", 2, [make_skill_result(0.6)])
    even = variant_with([5000, 5000], "even", 3, [make_skill_result(0.575)])
    study = make_study(printed, even)
    (cost,) = unmet_secondary_targets(check_targets(even, printed, Targets().fill_defaults(2)))
    assert (cost.target, cost.result) == ("skill", UNSURE)
    assert drawbacks(study, even) == [f"perhaps {cost.fault}"]
    verdict_section, _, table, *_ = study.report().sections
    assert f"perhaps {cost.fault}" in verdict_section.findings[0]
    assert (table.table.rows[1][-1], "150%" in table.method) == ("+7.5 ±1.5", True)


@pytest.mark.parametrize(("unfinished", "fairest"), [(0, ["x"]), (1000, [])])
def test_a_variant_without_a_verdict_does_not_pass_for_even(unfinished, fairest):
    printed = variant_with([500, 500], "printed", 2, unfinished=1000)
    result = make_study(printed, variant_with([500, 500], "x", 3, unfinished=unfinished)).to_dict()
    assert (result["variants"][0]["verdict"], result["fairest"]) == ("none", fairest)
    assert any("“printed”" in text and "no verdict" in text for text in result["sentences"])


def count_sentences(result):
    return len(re.findall(r"\.(?: |$)", " ".join(result.to_dict()["sentences"])))


def fix_result(before, after, folder):
    targets = Targets().fill_defaults(2)
    old = Candidate(0, {}, before, check_targets(before, before, targets))
    new = Candidate(1, {"hand_limit": 3}, after, check_targets(after, before, targets))
    return FixResult(folder, RuleFile(), 0, 0.01, [], [old, new], [], old, new, None)


def test_a_fix_speaks_of_games_that_do_not_end_and_names_each_seat(tmp_path):
    before = variant_with([6000, 4000], "as they are", 2)
    fix = fix_result(before, variant_with([4750, 4950], "x", 3, unfinished=300), tmp_path)
    report = fix.report()
    assert "3.0%" in " ".join(report.sections[0].findings)
    assert len(sections_naming(report, "expert")) == 1
    (trade_offs,) = (
        section
        for section in report.sections
        if any(plot.name == "changes" for plot in section.plots)
    )
    rows = trade_offs.table.rows
    assert [row[1:3] for row in rows] == [["seat 1", "+1.0 ±1.0"], ["seat 0", "+10.0 ±1.0"]]


@pytest.mark.parametrize(("wins", "shown"), [(5950, False), (5500, True)])
def test_a_fix_says_when_it_is_not_shown_to_help(wins, shown, tmp_path):
    before = variant_with([6000, 4000], "as they are", 2)
    fix = fix_result(before, variant_with([wins, 10_000 - wins], "x", 3), tmp_path)
    clear_fix = fix_result(before, variant_with([5300, 4700], "x", 3), tmp_path)
    # The doubt is one more sentence than a change gets that clearly helps.
    assert count_sentences(fix) - count_sentences(clear_fix) == (0 if shown else 1)


@pytest.mark.parametrize(("wins", "named"), [(5000, True), (8950, False)])
def test_a_fix_names_a_fairer_change_that_it_passed_over_for_its_cost(wins, named, tmp_path):
    before = variant_with([9500, 500], "as they are", 2)
    fix = fix_result(before, variant_with([9000, 1000], "chosen", 3), tmp_path)
    costly = fix_result(before, variant_with([wins, 10_000 - wins], "slow", 4, rounds=40), tmp_path)
    fix = dataclasses.replace(fix, shortlist=[*fix.shortlist, costly.best])
    assert ("slow" in " ".join(fix.to_dict()["sentences"])) == named


@pytest.mark.parametrize("wins", [[0, 0], [1, 0], [100, 0]])
@pytest.mark.parametrize("unfinished", [1, 100])
def test_every_report_can_be_drawn_however_little_the_games_show(wins, unfinished, tmp_path):
    one, other = (variant_with(wins, str(n), n, unfinished=unfinished) for n in (2, 3))
    alone = dataclasses.replace(one, variant=Variant.from_rules(Rules()))
    for result in (make_study(alone), make_study(one, other), fix_result(one, other, tmp_path)):
        sections = result.report().sections
        assert all("<svg" in plots.draw(plot) for each in sections for plot in each.plots)
        assert result.to_dict()["verdict"] == ("unfair" if wins[0] > 20 * unfinished else "none")


@pytest.mark.parametrize(
    ("wins", "limit"),
    [([5200, 4800], 10), ([6200, 3800], 15), ([7200, 2800], 25), ([9900, 100], 25)],
)
def test_a_sweeps_maps_have_a_key_and_one_scale(tmp_path, wins, limit):
    findings = [
        make_finding({"builder": wins, "expert": [5100, 4900]}, "printed"),
        make_finding({"builder": [5000, 5000], "expert": [5000, 5000]}, "x", (), {"hand_limit": 3}),
    ]
    sections = Study(tmp_path, RuleFile(), 0, findings).report().sections
    maps = [plot for each in sections for plot in each.plots if isinstance(plot, HeatMap)]
    assert [plot.colour_limit for plot in maps] == [limit / 100] * 2
    assert all(
        f">+{limit}<" in picture and ">fair<" in picture for picture in map(plots.draw, maps)
    )


@pytest.mark.parametrize(
    ("wins", "more", "unmet"),
    [
        ([50_200, 49_800], {}, {}),
        ([502, 498], {}, {"fairness": UNSURE}),
        ([5120, 4880], {}, {"fairness": UNSURE}),
        ([52_000, 48_000], {}, {"fairness": MISSED}),
        ([50_000, 50_000], {"rounds": 16}, {"length": MISSED}),
        ([40_000, 40_000], {"shared": 20_000}, {"shared_wins": MISSED}),
        ([50_000, 50_000], {"unfinished": 9000}, {"fairness": NO_VERDICT}),
        ([15, 15], {}, {"fairness": UNSURE, "shared_wins": UNSURE}),
        ([0, 0], {"unfinished": 100}, {"fairness": NO_VERDICT, "shared_wins": NO_VERDICT}),
        ([4, 4], {}, dict.fromkeys(["fairness", "length", "shared_wins"], NO_VERDICT)),
    ],
)
def test_a_target_is_met_only_if_its_whole_interval_is(wins, more, unmet):
    baseline, targets = make_finding({"expert": [600, 400]}), Targets().fill_defaults(2)
    checks = check_targets(make_finding({"expert": wins}, **more), baseline, targets)
    assert {each.target: each.result for each in checks if each.result != MET} == unmet
    assert (shortfall_text(checks) is None) == (not unmet)


def dealt_heroes(thief_wins, name="rules", **switches):
    """Even seats and turns, with a thief who wins so many of each 1,000 games in either seat."""
    rules = wasteland.Rules(players=2, heroes=["bruiser", "thief", "diplomat"], **switches)
    halves = [make_outcomes(rules, [thief_wins, 1000 - thief_wins][::way]) for way in (1, -1)]
    for seat, half in enumerate(halves):
        half[f"hero_{seat}"] = 1
        half["turn_0"] = np.arange(1000) % 2
        half["turn_1"] = 1 - half["turn_0"]
    variant = Variant(name, rules, {"variant": name})
    condition = Condition(variant, "random", [resolve_agent("random", rules)], 1)
    return Finding(
        variant, {"random": LevelResult.from_outcomes(condition, [np.concatenate(halves)])}
    )


@pytest.mark.parametrize(("thief_wins", "fair"), [(500, True), (900, False)])
def test_a_hero_who_wins_too_often_is_unfair_although_the_seats_are_even(thief_wins, fair):
    finding = dealt_heroes(thief_wins)
    assert not finding.side_bias.unfair
    assert (shortfall_text(check_targets(finding, None, Targets(fairness=5))) is None) == fair
    assert finding.verdict == ("not shown" if fair else "unfair")


@pytest.mark.parametrize(("thief_wins", "named"), [(695, ["b", "a"]), (550, ["b"])])
def test_a_sweep_names_the_most_even_heroes_only_if_that_is_shown(thief_wins, named):
    study = make_study(dealt_heroes(700, "a"), dealt_heroes(thief_wins, "b", sight=2))
    assert re.findall("“(.*?)”", study.to_dict()["sentences"][0]) == named


@pytest.mark.parametrize("heroes", ["bruiser,thief", "thief,thief,bruiser"])
def test_a_hero_that_stands_for_a_seat_has_that_seats_margin(heroes):
    rules = wasteland.Rules(heroes=heroes.split(","))
    outcomes = make_outcomes(rules, [70, 50, 60][: rules.players])
    outcomes[f"hero_{rules.players - 1}"] = 1
    variant = Variant.from_rules(rules)
    level = LevelResult.from_outcomes(
        Condition(variant, "random", [resolve_agent("random", rules)], 1), [outcomes]
    )
    hero, seat = list(level.roles["hero"].rates.values())[-1].estimate, level.fairness.rates[-1]
    assert percent_text(hero) == percent_text(seat)
    assert estimate_phrase(hero) in verdict(Finding(variant, {"random": level}))[0]


def test_a_sentence_and_a_table_give_the_same_margin():
    even, lopsided = Estimate(0.5, 0.47, 0.532), Estimate(0.02, 0.01, 0.06)
    assert (percent_text(even), estimate_phrase(even)) == ("50.0 ±3.2", "50.0% (give or take 3.2)")
    assert (percent_text(lopsided), estimate_phrase(lopsided)) == (
        "2.0 (1.0 to 6.0)",
        "2.0% (1.0 to 6.0)",
    )
    assert estimate_phrase(lopsided, " points", "+z") == "2.0 points (1.0 to 6.0)"


def practice_changes(expert=(5000, 5000), trained=(5000, 5000), rounds=29, pushes=29, shared=0):
    """Say what changes from `expert`, whose games have 29 rounds and as many pushes."""
    finding = make_finding({"expert": expert, "trained": trained}, rounds=29)
    finding.levels["expert"].outcomes["pushes"] = 29
    outcomes = make_outcomes(finding.variant.rules, trained, rounds, shared)
    outcomes["pushes"] = pushes
    condition = finding.levels["trained"].condition
    finding.levels["trained"] = LevelResult.from_outcomes(condition, [outcomes])
    return " ".join(change_sentences(finding))


def test_what_practice_changed_is_named_and_nothing_else():
    assert not re.search(r"\d", practice_changes(trained=(5050, 4950), rounds=30, pushes=31))
    longer = practice_changes(rounds=79, pushes=79)
    assert (re.findall(r"[\d.]+\d", longer), "push" in longer) == (["79.0", "29.0"], False)
    assert re.search(r"push more.*2\.00.*1\.00", practice_changes(pushes=58))
    assert re.search("seat 0.*seat 1", practice_changes((5500, 4500), (4500, 5500)))
    assert re.search("55.0%.*60.0%", practice_changes((5500, 4500), (6000, 4000)))
    assert re.search(r"50\.0%.*shared.* 0\.0%", practice_changes(shared=10_000))
    assert not re.search(r"\d", practice_changes(shared=100))


def test_a_change_in_an_outside_games_draws_is_named():
    finding = make_finding({"random": [5000, 5000], "trained": [5000, 5000]})
    for level, draws in zip(finding.levels.values(), (0.13, 0.97), strict=True):
        level.measures["draws"] = Estimate(draws, draws - 0.01, draws + 0.01)
    assert re.search(r"97\.0%.*drawn.*13\.0%", " ".join(change_sentences(finding)))


def with_other_tables(practised, *others, **more):
    """Make a finding from the wins by side at the practised table, and at each other one."""
    tables = make_finding({f"agent-{number}": wins for number, wins in enumerate(others)}, **more)
    finding = make_finding({"trained": practised})
    return dataclasses.replace(finding, other_tables=list(tables.levels.values()))


@pytest.mark.parametrize(
    ("other", "said", "shown"),
    [
        ([22_600, 17_400], False, False),
        ([232, 168], True, False),
        ([23_200, 16_800], True, True),
        ([20_800, 19_200], True, True),
    ],
)
def test_an_edge_that_differs_at_another_table_is_said_to_depend_on_it(other, said, shown):
    finding = with_other_tables([22_000, 18_000], other)
    data, answer = make_study(finding).to_dict(), verdict(finding)[0]
    rate = other[0] / sum(other)
    assert ("how the table plays" in answer, f"{rate:.1%}" in answer) == (said, said)
    assert (data["depends_on_play"], "depends on how" in answer) == (shown, shown)
    assert data["advantage"]["points"] == pytest.approx(5)
    ends = [data["across_tables"][end] for end in ("least", "most")]
    assert ends == pytest.approx(sorted([5, 100 * rate - 50]))


def test_the_range_is_that_of_the_seat_that_differs_most():
    finding = with_other_tables([8000, 6000, 6000], [7600, 7000, 5400], [8000, 5800, 6200])
    across = finding.to_dict()["across_tables"]
    assert (across["seat"], across["most"] - across["least"]) == (1, pytest.approx(6))
    assert len(across["seats"]) == 3 * 3


def test_a_table_that_stalls_is_not_compared():
    data = with_other_tables([5500, 4500], [4000, 6000], unfinished=2000).to_dict()
    assert (data["depends_on_play"], data["across_tables"]) == (False, None)


@pytest.mark.slow
def test_tables_that_play_alike_are_seldom_said_to_differ():
    rng = np.random.default_rng(0)

    def depends():
        wins = [rng.multinomial(games, [0.4, 0.3, 0.3]).tolist() for games in (800, *[400] * 5)]
        return with_other_tables(*wins).across_tables.depends_on_play

    assert np.mean([depends() for _ in range(150)]) <= 0.07


@pytest.mark.parametrize(
    ("second", "games", "said", "shown"),
    [(0.56, 40_000, False, False), (0.58, 400, True, False), (0.58, 40_000, True, True)],
)
def test_an_edge_that_differs_between_seeds_is_said_to_depend_on_the_table(
    second, games, said, shown
):
    wins = [[round(games * rate), round(games * (1 - rate))] for rate in (0.55, second)]
    finding = make_finding(dict(zip(["trained-0", "trained-1"], wins, strict=True)))
    assert ("how the table plays" in verdict(finding)[0]) == said
    assert finding.to_dict()["depends_on_play"] == shown
