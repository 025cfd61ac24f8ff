"""Balance studies and fixes of editions."""

import pytest

from mutant_env import InputError, Player, Rules
from mutant_env.mutants.variants.candidate_fixes import candidate_fixes
from mutant_experiments import balance, load_run
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.studies.balance.fix.house_rules import (
    add_house_rule,
    change_text,
    house_rules,
)
from mutant_experiments.studies.balance.report.rulebook import rulebook_changes
from mutant_experiments.studies.balance.running.symmetry import (
    only_turn_order_differs,
    start_rotations,
)

LOOT = {"name": "Loot", "when": "wall_falls", "do": "steal_fev"}
BONUS = {"name": "Bonus", "when": "make", "do": "draw"}
SHORT = {"mutants_to_win": 1, "max_rounds": 40}


@pytest.fixture
def study(tmp_path):
    defaults = {"workers": 1, "out": tmp_path / "run", "progress": False}
    return lambda *arguments, **options: balance(*arguments, **defaults | options)


@pytest.mark.parametrize(
    ("switches", "alike"),
    [
        ({"players": 5, "reach": 1, "effects": [LOOT]}, True),
        ({"effects": [LOOT | {"seats": 0}, LOOT | {"name": "Theft", "seats": 1}]}, True),
        ({"effects": [LOOT | {"seats": 0}]}, False),
        ({"mutants_to_win": [3, 2]}, False),
        ({"hand_limit": [3, 2]}, False),
        ({"walls_per_vat": [3, 4]}, False),
        ({"teams": [0, 1, 2, 1, 2, 0], "reach": 1}, False),
        ({"teams": [0, 0, 0, 1, 1, 1], "reach": 1}, True),
    ],
)
def test_an_advantage_is_put_down_to_turn_order_only_if_the_sides_have_the_same_rules(
    switches, alike
):
    assert only_turn_order_differs(Rules(**switches)) == alike


def test_the_lone_player_keeps_their_handicap_whoever_starts():
    handicap = {"mutants_to_win": [3, 1, 3], "starting_walls": [0, 2, 0]}
    rotations = start_rotations(Rules(teams="2v1", effects=[LOOT | {"seats": 1}], **handicap))
    lone_seats = [rules.sides.index(order[1]) for rules, order in rotations]
    assert lone_seats == [1, 0, 2]
    for (rules, _), seat in zip(rotations, lone_seats, strict=True):
        assert (rules.goals[seat], rules.walls_dealt[seat]) == (1, 2)
        assert rules.effects[0].seats == (seat,)


def test_a_fix_tries_the_switches_of_an_edition():
    tried = candidate_fixes(Rules(teams="3v2", hand_limit=[3, 4, 3, 4, 3]))
    for rule in (
        {"mutants_to_win": [3, 1, 3, 1, 3]},
        {"walls_per_vat": [4, 2, 4, 2, 4]},
        {"hand_limit": [4, 5, 4, 5, 4]},
        {"patchable": "HGF"},
        {"beats": {"H": "HG", "G": "F", "F": "H"}},
        {"reach": 1},
    ):
        assert rule in tried


def test_listed_effects_are_added_replaced_or_taken_out_and_combine():
    rich, repair = LOOT | {"count": 2}, {"when": "patch", "do": "draw"}
    rules = Rules(effects=[LOOT, BONUS])
    rule_file = RuleFile.from_dict({"may_change": {"effects": [rich, BONUS, repair, LOOT]}})
    allowed = house_rules(rule_file, rules)
    expected = [[rich, BONUS], [LOOT], [LOOT, BONUS, repair], [BONUS]]
    assert [rule["effects"] for rule in allowed] == expected
    assert len({change_text(rules, rule, allowed) for rule in allowed}) == len(allowed)
    combined = [add_house_rule(rules, allowed[0], rule) for rule in allowed]
    assert combined == [None, Rules(effects=[rich]), Rules(effects=[rich, BONUS, repair]), None]


@pytest.mark.slow
def test_a_fix_picks_the_effect_that_meets_a_target_and_its_file_opens_whole(study, tmp_path):
    second_wind = {"name": "Second wind", "when": "wall_laid", "do": "build"}
    content = {"name": "Quick", "mutants_to_win": 2, "effects": [LOOT]}
    content["may_change"] = {"effects": [BONUS, second_wind]}
    content["targets"] = {"fairness": "any", "skill": "any", "effects": {"second wind": "1+"}}
    content["targets"]["length"] = "90%"
    fix = study(content, "builder", fix=True, games=200)
    assert (fix.fair, fix.best.size) == (True, 1)
    saved = RuleFile.read(fix.folder / "best-rules.yaml")
    assert saved.game_rules() == Rules(mutants_to_win=2, effects=[LOOT, second_wind])
    assert (saved.name, saved.targets) == ("Quick", fix.rule_file.targets)
    assert saved.may_change == fix.rule_file.may_change
    again = study(saved, "builder", games=200, out=tmp_path / "again")
    assert again.baseline_findings[0].variant.rules == Rules(mutants_to_win=2, effects=[LOOT])
    assert [row["result"] for row in again.to_dict()["targets"]] == ["met", "met"]


def test_each_variants_effects_have_their_own_columns(study):
    variants = {"None": {}, "Two": {"effects": [LOOT, BONUS]}}
    result = study({"mutants_to_win": 2, "variants": variants}, "builder", games=40)
    games = load_run(result.folder).games.groupby("variant")["effect_1_acted"]
    figure = result.findings[1].strongest.figures["effects.Bonus"]
    assert (games.count()["Two"], games.mean()["Two"]) == (40, pytest.approx(figure.value))
    assert figure.value >= 2


@pytest.mark.parametrize(
    ("switches", "agent", "unlearnt"),
    [
        ({"effects": [LOOT], "hand_limit": [2, 3]}, "expert-v1", ["hand_limit", "effects"]),
        ({"hand_limit": 3}, "expert-v1", []),
        ({"effects": [LOOT]}, "builder", []),
    ],
)
def test_the_verdict_says_that_the_expert_has_not_learnt_an_edition(
    switches, agent, unlearnt, study
):
    result = study(SHORT | switches, agent, games=30).to_dict()
    assert result["unlearnt_switches"] == unlearnt
    assert ("did not cover" in result["sentences"][0]) == bool(unlearnt)


def test_a_study_goes_on_without_a_search_that_cannot_follow_an_effect(study, tmp_path):
    content = SHORT | {"effects": [{"name": "Grab", "when": "load", "do": "skip", "phase": "make"}]}
    result = study(content, ["builder", "search"], games=30).to_dict()
    assert [level["agent"] for level in result["levels"]] == ["builder"]
    assert "Grab" in result["levels_left_out"]["search"]
    assert result["levels_left_out"]["search"] in result["sentences"][-1]
    with pytest.raises(InputError, match="Grab"):
        study(content, "search", games=30, out=tmp_path / "alone")


class Duellist(Player):
    def sits_out(self, rules):
        return rules.players > 2

    def choose(self, view):
        return view.legal_moves[-1]


def test_an_agent_sits_out_the_variants_that_it_declines(study):
    content = {"mutants_to_win": 1, "max_rounds": 6, "sweep": {"players": [2, 3]}}
    two, three = study(content, ["builder", Duellist], games=2).findings
    assert (list(two.levels), list(three.levels)) == (["builder", "Duellist"], ["builder"])
    assert ["sits_out" in reason for reason in three.levels_left_out.values()] == [True]


def test_swept_effects_of_one_name_can_be_told_apart_in_the_rulebook():
    pairs = [(Rules(effects=[LOOT | {"count": count}]), Rules()) for count in (1, 2)]
    assert len({row["switch"] for row in rulebook_changes(pairs)}) == 2
    assert [row["switch"] for row in rulebook_changes(pairs[1:])] == ["effects=[Loot]"]
