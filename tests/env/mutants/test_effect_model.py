"""An edition as data: its spellings, its round trips and its refusals."""

import json
import pickle

import pytest

from mutant_env import Effect, InputError, Rules, RulesError, is_held_out
from mutant_env.parsing.input_files import parse_data
from mutant_env.switches import changed_switches, rule_flags
from mutant_experiments.config.assignments import read_assignments
from mutant_experiments.config.variants import check_winnable
from support import random_edition

DRAW = {"when": "mix", "do": "draw"}


def from_yaml(text):
    return Rules.parse(parse_data(text, "the test"))


@pytest.mark.parametrize(
    ("text", "switches"),
    [
        ("{hand_limit: [2, 2], mutants_to_win: [3, 3], walls_per_vat: '4, 4'}", {}),
        ("{beats: {H: G, G: F, F: H}, patchable: H, reach: none, effects: []}", {}),
        ("beats: {}\neffects:", {}),
        ("beats: {Zombie: [fev, Ghoul]}", {"beats": {"G": "GF"}}),
        ("beats: {g: fg}", {"beats": {"G": "GF"}}),
        *((f"beats: {{H: {word}}}", {"beats": {"H": ""}}) for word in ("", "none", "no", "[]")),
        *((f"patchable: {word}", {"patchable": ""}) for word in ("", "none", "''", "[]")),
        *(
            (f"patchable: {word}", {"patchable": "HGF"})
            for word in ("all", "F, G and H", "[F,G,H]")
        ),
        ("effects: {when: mix, do: draw}", {"effects": [DRAW]}),
        (
            "effects: [{When: Mix, DO: draw, who: player, count: 1, if: , name: }]",
            {"effects": [DRAW]},
        ),
        (
            "effects: [{when: wall falls, do: steal-fev, who: other, card: HGF, seats: '1, 0, 1'}]",
            {"effects": [Effect(when="wall_falls", do="steal_fev", seats=[0, 1])]},
        ),
        (
            "effects: [{name: no, when: mix, if: Behind, seats: 1, do: draw}]",
            {"effects": [Effect(name="no", if_="behind", seats=[1], **DRAW)]},
        ),
    ],
)
def test_other_spellings_give_equal_rules(text, switches):
    rules, expected = from_yaml(text), Rules(**switches)
    assert (rules, hash(rules), rules.to_dict()) == (expected, hash(expected), expected.to_dict())


@pytest.mark.parametrize("seed", range(30))
def test_an_edition_comes_back_whole_from_json_flags_and_pickles(seed):
    rules = random_edition(seed, teams=None)
    assert from_yaml(json.dumps(rules.to_dict())) == rules
    assert Rules(**changed_switches(rules)) == rules
    assert pickle.loads(pickle.dumps(rules)) == rules
    assert Rules(**read_assignments(rule_flags(rules)[1::2])) == rules


def test_rules_that_were_pickled_before_editions_get_the_new_defaults():
    state = Rules(players=3).__getstate__()
    new = ("beats", "patchable", "reach", "effects")
    old_fields = {name: value for name, value in state["__dict__"].items() if name not in new}
    rules = Rules.__new__(Rules)
    rules.__setstate__(state | {"__dict__": old_fields})
    assert rules.to_dict() == Rules(players=3).to_dict()


def test_an_effect_is_frozen_and_a_copy_is_checked():
    effect = Effect(**DRAW, if_="ahead")
    assert effect.to_dict() == {"when": "mix", "if": "ahead", "do": "draw"}
    assert effect.model_copy(update={"count": 2}).if_ == "ahead"
    with pytest.raises(ValueError, match="frozen"):
        effect.count = 2
    with pytest.raises(RulesError, match="count"):
        effect.model_copy(update={"count": 10})
    with pytest.raises(TypeError):
        Rules().beats["H"] = "HGF"


def test_counts_by_seat_add_up_to_each_sides_goal():
    rules = Rules(teams="2v1", mutants_to_win=[4, 2, 1], hand_limit=5, walls_per_vat=[1, 2, 3])
    assert (rules.goals, rules.hand_limits, rules.vat_sizes) == ((5, 2, 5), (5, 5, 5), (1, 2, 3))


def test_the_defaults_of_the_new_switches_leave_the_held_out_split_alone():
    held_out = [cards for cards in range(40, 60) if is_held_out(Rules(deck=cards, reach=None))]
    assert held_out == [55, 56]


@pytest.mark.parametrize(
    ("effect", "cause"),
    [
        ({"wen": "mix", "do": "draw"}, "'wen'.*'when'"),
        (DRAW | {"iff": "ahead"}, "'iff'.*'if'"),
        (DRAW | {"when": "wall_fall"}, "'wall_fall'.*'wall_falls'"),
        (DRAW | {"do": "steel_card"}, "'steel_card'.*'steal_card'"),
        (DRAW | {"who": "rival"}, "'rival'.*'rivals'"),
        (DRAW | {"if": "behnd"}, "'behnd'.*'behind'"),
        (DRAW | {"if": True}, "if.*behind, ahead"),
        (DRAW | {"do": "skip", "phase": "discard"}, "phase.*'discard'"),
        ({"when": "wall_falls", "do": "draw", "card": "Gohul"}, "'Gohul'.*'ghoul'"),
        ({"when": "wall_falls", "do": "draw", "wall": []}, "wall.*at least one"),
        ({"do": "draw"}, "when.*missing"),
        (DRAW | {"who": "other"}, "mix has no other"),
        ({"when": "turn_starts", "do": "steal_card"}, "turn_starts has no other"),
        ({"when": "make", "do": "steal_fev", "who": "player"}, "steal_fev.*player"),
        (DRAW | {"card": "H"}, "card.*wall_falls"),
        (DRAW | {"wall": "HGF"}, "wall.*wall_falls"),
        (DRAW | {"phase": "make"}, "phase.*skip"),
        (DRAW | {"do": "skip"}, "skip.*phase"),
        (DRAW | {"do": "skip", "phase": "make", "who": "rivals"}, "skip.*who"),
        ({"when": "wall_falls", "do": "lose_card", "count": 2}, "lose_card.*count"),
        ({"when": "wall_holds", "do": "lose_card"}, "lose_card.*wall_falls"),
        (DRAW | {"seats": [0, 2]}, "no seat 2"),
        (DRAW | {"seats": [-1]}, "seats.*-1"),
        (DRAW | {"seats": []}, "seats.*at least one"),
        (DRAW | {"count": 0}, "count.*0"),
        (DRAW | {"count": 10}, "count.*9"),
        (DRAW | {"name": "x" * 61}, "name.*60"),
        (DRAW | {"name": "red\x1b[31m"}, "name"),
        ("draw", "keys with values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_effect_is_refused_with_its_place_and_the_cause(effect, cause):
    with pytest.raises(RulesError, match=rf"effects \(2nd entry\).*{cause}"):
        Rules(effects=[DRAW, effect])


@pytest.mark.parametrize(
    ("switches", "cause"),
    [
        ({"effects": [DRAW] * 17}, "effects.*16"),
        ({"effects": [{"when": "mix"}, {"do": "draw"}]}, "effects.*dash"),
        ({"effects": {"Bonus": DRAW}}, "effects.*list.*name"),
        ({"effects": [DRAW | {"seats": "0-1"}]}, "seats.*list"),
        ({"effects": "draw"}, "effects.*list"),
        ({"mutants_to_win": [3, 3, 3]}, "mutants_to_win has 3.*2"),
        ({"hand_limit": [2]}, "hand_limit has 1.*2"),
        ({"walls_per_vat": [4, 5]}, "walls_per_vat.*2nd.*5"),
        ({"walls_per_vat": [4, 1], "starting_walls": 2}, "starting_walls.*seat 1"),
        ({"beats": {"X": "H"}}, "beats.*'X'"),
        ({"beats": {"G": "H", "Ghoul": "F"}}, "beats.*twice"),
        ({"beats": "HG"}, "beats"),
        ({"patchable": True}, "patchable"),
        ({"reach": 0}, "reach"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_switch_is_refused(switches, cause):
    with pytest.raises(RulesError, match=cause):
        Rules(**switches)


@pytest.mark.parametrize(
    "effect",
    [
        {"when": "turn_starts", "do": "skip", "phase": "make"},
        {"when": "turn_starts", "do": "skip", "phase": "place"},
        {"when": "load", "do": "spill"},
        {"when": "make", "do": "lose_mutant"},
    ],
)
def test_an_effect_that_blocks_every_win_is_found(effect):
    score = {"when": "mix", "do": "score"}
    assert Rules(effects=[effect]).why_unwinnable()
    assert Rules(effects=[effect, score], mixing=False).why_unwinnable()
    assert not Rules(effects=[effect, score]).why_unwinnable()
    assert not Rules(effects=[effect | {"seats": [0]}]).why_unwinnable()
    assert not Rules(effects=[effect | {"if": "behind"}]).why_unwinnable()


def test_effects_and_smaller_counts_can_make_a_short_game_winnable():
    assert Rules(max_rounds=5).why_unwinnable()
    assert not Rules(max_rounds=5, effects=[DRAW]).why_unwinnable()
    assert not Rules(max_rounds=5, mutants_to_win=[3, 1]).why_unwinnable()
    assert not Rules(deck=[0, 9, 0], effects=[{"when": "mix", "do": "score"}]).why_unwinnable()


@pytest.mark.parametrize("action", ["score", "discard"])
def test_commands_refuse_rules_in_which_nobody_ever_decides(action):
    with pytest.raises(InputError, match="before anyone has had a decision"):
        check_winnable(Rules(effects=[{"when": "turn_starts", "do": action, "count": 9}]))


@pytest.mark.parametrize(
    ("switches", "flags"),
    [({}, []), ({"max_rounds": 9}, ["max_rounds=9"]), ({"players": 3}, ["players=3"])],
)
def test_brief_flags_state_the_players_only_where_that_is_needed(switches, flags):
    assert rule_flags(Rules(**switches), brief=True)[1::2] == flags
