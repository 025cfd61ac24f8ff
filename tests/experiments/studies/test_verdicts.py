"""What a study says, given games with a known result."""

import dataclasses

import numpy as np
import pytest

from mutant_agents.loading import prepare
from mutant_env import Rules, wasteland
from mutant_experiments.config.plans import Plan, Variant
from mutant_experiments.config.targets import Targets
from mutant_experiments.evaluation.challenges import Challenge
from mutant_experiments.evaluation.game_loop import OUTCOME
from mutant_experiments.reports import HeatMap, plots
from mutant_experiments.reports.words import about, percent
from mutant_experiments.stats.intervals import Estimate, Sample
from mutant_experiments.studies.lab.cells import Cell, Level
from mutant_experiments.studies.lab.checks import check, shortfall
from mutant_experiments.studies.lab.findings import Finding
from mutant_experiments.studies.lab.repairs import Repair
from mutant_experiments.studies.lab.search import Change
from mutant_experiments.studies.lab.skill import Skill
from mutant_experiments.studies.lab.studies import Study
from mutant_experiments.studies.lab.verdicts import verdict


def games_of(rules, wins, rounds=10, shared=0, unfinished=0):
    flags = [1 << side for side in range(len(wins))]
    winners = np.repeat([*flags, 3, 0], [*wins, shared, unfinished])
    fields = [(name, rules.tally[name]) for name in rules.tally.names]
    outcomes = np.zeros(len(winners), OUTCOME.descr + fields)
    outcomes["winners"], outcomes["rounds"] = winners, rounds
    return outcomes


def finding(levels, name="rules", skills=(), switches=None, **more):
    """The last level is the judge."""
    rules = Rules(players=len(next(iter(levels.values()))), **switches or {})
    variant, found = Variant(name, rules, {"variant": name}), {}
    for level, wins in levels.items():
        roles = {"trained": level.startswith("trained"), "judge": level == list(levels)[-1]}
        cell = Cell(variant, level, [prepare("random", rules)], sum(wins), **roles)
        found[level] = Level.of(cell, [games_of(rules, wins, **more)])
    return Finding(variant, found, list(skills))


def skill(rate, games=4000):
    sample = Sample(rate, rate * (1 - rate) / games, games, games)
    return Skill("expert", Challenge({"heuristic": sample}, 0, 0.5))


def test_a_weaker_levels_advantage_is_not_the_verdict():
    found = finding({"heuristic": [4500, 3200, 2300], "expert": [3330, 3350, 3320]})
    answer, others = verdict(found)
    assert (found.verdict, found.to_dict()["advantage"]["agent"]) == ("not shown", "expert")
    assert answer.startswith("The order of play is not shown to give an advantage with expert")
    assert others == "Weaker levels disagree: with heuristic, seat 0 is 11.7 points ahead."


@pytest.mark.parametrize(
    ("wins", "seat", "points"),
    [([2300, 3200, 2500, 2000], 1, 7), ([2700, 2700, 2700, 1900], 3, -6), ([4400, 5600], 1, 6)],
)
def test_the_verdict_is_about_the_seat_furthest_from_fair(wins, seat, points):
    found = finding({"expert": wins})
    advantage = found.to_dict()["advantage"]
    assert (advantage["seat"], advantage["points"]) == (seat, pytest.approx(points))
    assert advantage["low"] < points < advantage["high"] < advantage["low"] + 2.5
    assert f"The seats are not even: with expert in every seat, seat {seat}," in verdict(found)[0]


def test_too_few_games_do_not_read_as_a_fair_game():
    found = finding({"expert": [48, 40, 62, 50]})
    assert found.verdict == "not shown"
    assert verdict(found)[0].startswith(
        "These games are too few to say if the seats are even with expert in every seat. Seat 2 is "
        "furthest from its fair share, with 31.0% (give or take 8.7) of the wins"
    )


def test_a_weaker_level_is_told_by_its_seat_furthest_from_fair():
    found = finding({"heuristic": [2700, 2700, 2700, 1900], "expert": [2500] * 4})
    assert verdict(found)[1] == "Weaker levels disagree: with heuristic, seat 3 is 6 points behind."


def test_stated_targets_are_answered_in_the_third_sentence(tmp_path):
    found, plan = (
        finding({"expert": [6000, 4000]}, skills=[skill(0.6)]),
        Plan.of({"targets": {"fairness": 1}}),
    )
    alone = dataclasses.replace(found, variant=Variant.of(Rules()))
    said = Study(tmp_path, plan, 0, [alone]).report().sections[0].findings
    assert said[1] == "Against your targets, it has a seat more than 1 point from fair."


@pytest.mark.slow
@pytest.mark.parametrize("sides", [2, 4])
def test_even_rules_raise_a_false_alarm_in_about_one_study_of_twenty(sides):
    generator = np.random.default_rng(0)

    def study():
        wins = generator.multinomial(400, [1 / sides] * sides, 2).tolist()
        return finding({"heuristic": wins[0], "expert": wins[1]})

    assert 0.03 <= np.mean([study().verdict == "unfair" for _ in range(600)]) <= 0.07


def test_the_spread_of_trained_runs_is_in_the_verdict():
    runs = {"trained-0": [5400, 4600], "trained-1": [5600, 4400], "trained-2": [5800, 4200]}
    found = finding({"expert": [5000, 5000]} | runs)
    advantage = found.to_dict()["advantage"]
    assert (advantage["agent"], advantage["points"]) == ("trained", pytest.approx(6))
    assert (advantage["low"] < 4, advantage["high"] > 8) == (True, True)
    assert "seat 0 is +4.0, +6.0 and +8.0 points from fair" in verdict(found)[0]


@pytest.mark.parametrize(
    ("first", "depends"), [([4000, 3000, 3000], True), ([3710, 3690, 2600], False)]
)
def test_runs_that_favour_different_seats_are_told_from_noise(first, depends):
    found = finding({"trained-0": first, "trained-1": [first[1], first[0], first[2]]})
    assert found.to_dict()["depends_on_play"] == depends
    assert verdict(found)[0].startswith("The advantage depends on how the table plays") == depends


@pytest.mark.parametrize(("rate", "edge"), [(0.58, True), (0.505, False), (0.4, False)])
def test_an_expert_without_an_edge_is_warned_of(rate, edge):
    found = finding({"expert": [600, 400]}, skills=[skill(rate)])
    assert found.to_dict()["has_edge"] == edge
    assert verdict(found)[1].startswith("Warning") != edge
    assert f"expert wins {rate:.1%}" in verdict(found)[1]
    assert ("expert is weaker than heuristic" in verdict(found)[1]) == (rate == 0.4)


@pytest.mark.parametrize(
    ("cost", "fault"),
    [
        ({"unfinished": 300}, "games that do not end"),
        ({"rounds": 40}, "games that are too long"),
        ({"shared": 3000}, "too many shared wins"),
        ({"skills": [skill(0.51)]}, "less reward for skill"),
    ],
)
def test_a_sweep_does_not_recommend_an_even_variant_with_a_drawback(cost, fault, tmp_path):
    findings = [
        finding({"expert": [6000, 4000]}, "printed", [skill(0.6)]),
        finding({"expert": [5000, 5000]}, "even", switches={"hand_limit": 1}, **cost),
        finding({"expert": [4700, 5300]}, "sound", [skill(0.6)], {"hand_limit": 3}),
    ]
    report = Study(tmp_path, Plan(), 0, findings).report()
    best, even, *_ = report.sections[0].findings
    assert best.startswith("The fairest without a drawback is “sound”")
    assert even.endswith(f"But it has {fault}.")
    # The sentence and the table speak of one seat, with one margin.
    assert "seat 1 is 3.0 points (give or take 1.0) above" in best
    assert report.sections[1].table.rows[2][:4] == ["sound", "expert", "seat 1", "+3.0 ±1.0"]


@pytest.mark.parametrize(("wins", "shown"), [(5150, False), (5600, True)])
def test_a_sweep_ranks_no_variants_by_noise(wins, shown, tmp_path):
    findings = [
        finding({"expert": [wins, 10_000 - wins]}, "printed"),
        finding({"expert": [4900, 5100]}, "other", switches={"hand_limit": 3}),
    ]
    said = " ".join(Study(tmp_path, Plan(), 0, findings).report().sections[0].findings)
    assert ("too few to show that it is fairer than “printed”" in said) != shown
    assert ("The least fair is “printed”" in said) == shown


def test_a_sweep_states_no_drawback_as_fact_that_may_be_chance(tmp_path):
    findings = [
        finding({"expert": [6000, 4000]}, "printed", [skill(0.6)]),
        finding({"expert": [5000, 5000]}, "even", [skill(0.575)], {"hand_limit": 3}),
    ]
    said, _, costs, *_ = Study(tmp_path, Plan(), 0, findings).report().sections
    assert said.findings[0].startswith("The only variant without a drawback is “printed”")
    assert said.findings[1].endswith("But it has perhaps less reward for skill.")
    assert (costs.table.columns[-1], costs.table.rows[1][-1]) == ("Against heuristic", "+7.5 ±1.5")
    assert "at most 150% of the length under the game's own rules" in costs.method


@pytest.mark.parametrize(
    ("unfinished", "text"),
    [
        (0, "The seats are shown to be uneven in 0 of 2 variants, and there is no verdict in 1."),
        (1000, "No variant gives a verdict. In “printed”, 50.0% of the games were unfinished."),
    ],
)
def test_a_variant_without_a_verdict_does_not_pass_for_even(unfinished, text, tmp_path):
    findings = [
        finding({"expert": [500, 500]}, "printed", unfinished=1000),
        finding({"expert": [500, 500]}, "x", (), {"hand_limit": 3}, unfinished=unfinished),
    ]
    assert text in " ".join(Study(tmp_path, Plan(), 0, findings).report().sections[0].findings)


def test_a_fix_speaks_of_games_that_do_not_end_and_names_each_seat(tmp_path):
    before = Change(0, {}, finding({"expert": [6000, 4000]}, "as they are"), [])
    even = finding({"expert": [4750, 4950]}, "x", (), {"hand_limit": 3}, unfinished=300)
    best = Change(1, {"hand_limit": 3}, even, [])
    fix = Repair(tmp_path, Plan(), 0, 0.03, [], [before, best], before, best, None)
    sections = {each.heading: each for each in fix.report().sections}
    assert "3.0% of games reach the round limit" in " ".join(sections["Verdict"].findings)
    assert sections["How each level plays"].findings[0].startswith("expert ")
    rows = sections["The trade-offs on the search's own deals, fairest first"].table.rows
    assert [row[1:3] for row in rows] == [["seat 1", "+1.0 ±1.0"], ["seat 0", "+10.0 ±1.0"]]


def test_a_sweeps_maps_have_a_key_and_one_scale(tmp_path):
    findings = [
        finding({"builder": [7200, 2800], "expert": [5100, 4900]}, "printed"),
        finding({"builder": [5000, 5000], "expert": [5000, 5000]}, "x", (), {"hand_limit": 3}),
    ]
    sections = Study(tmp_path, Plan(), 0, findings).report().sections
    maps = [plot for each in sections for plot in each.plots if isinstance(plot, HeatMap)]
    assert [plot.reach for plot in maps] == [0.25, 0.25]
    assert all(">+25<" in picture and ">fair<" in picture for picture in map(plots.draw, maps))


@pytest.mark.parametrize(
    ("wins", "more", "short"),
    [
        ([50_200, 49_800], {}, None),
        ([502, 498], {}, "too few games to be sure of fairness"),
        ([5120, 4880], {}, "too few games to be sure of fairness"),
        ([52_000, 48_000], {}, "a seat more than 1 point from fair"),
        ([50_000, 50_000], {"rounds": 16}, "games that are too long"),
        ([40_000, 40_000], {"shared": 20_000}, "too many shared wins"),
        ([50_000, 50_000], {"unfinished": 9000}, "a level with no verdict"),
    ],
)
def test_a_target_is_met_only_if_its_whole_interval_is(wins, more, short):
    baseline, targets = finding({"expert": [600, 400]}), Targets().filled(2)
    assert shortfall(check(finding({"expert": wins}, **more), baseline, targets)) == short


@pytest.mark.parametrize("heroes", ["bruiser,thief", "thief,thief,bruiser"])
def test_a_hero_that_stands_for_a_seat_has_that_seats_margin(heroes):
    rules = wasteland.Rules(heroes=heroes.split(","))
    outcomes = games_of(rules, [70, 50, 60][: rules.players])
    outcomes[f"hero_{rules.players - 1}"] = 1
    variant = Variant.of(rules)
    level = Level.of(Cell(variant, "random", [prepare("random", rules)], 1), [outcomes])
    hero, seat = list(level.roles["hero"].rates.values())[-1].estimate, level.fairness.rates[-1]
    assert percent(hero) == percent(seat)
    assert about(hero) in verdict(Finding(variant, {"random": level}))[0]


def test_a_sentence_and_a_table_give_the_same_margin():
    even, lopsided = Estimate(0.5, 0.47, 0.532), Estimate(0.02, 0.01, 0.06)
    assert (percent(even), about(even)) == ("50.0 ±3.2", "50.0% (give or take 3.2)")
    assert (percent(lopsided), about(lopsided)) == ("2.0 (1.0 to 6.0)", "2.0% (1.0 to 6.0)")
    assert about(lopsided, " points", "+z") == "2.0 points (1.0 to 6.0)"
