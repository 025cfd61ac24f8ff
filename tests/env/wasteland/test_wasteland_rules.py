"""Reading and checking Wasteland's switches."""

import json

import numpy as np
import pytest

from mutant_env import InputError, RulesError
from mutant_env.wasteland import Build, Game, Rules
from mutant_env.wasteland.content import Content, _file
from mutant_env.wasteland.moves import ITEMS
from wasteland_helpers import SNIPER


def test_heroes_may_stand_under_their_names():
    nameless = {key: SNIPER[key] for key in ("special", "tags")}
    assert Rules(heroes={"Sniper": nameless, "thief": None}) == Rules(heroes=[SNIPER, "thief"])


def test_a_change_to_the_default_is_none():
    assert Rules(mobs={"wesker": {"hp": 36}, "rat": {}}) == Rules()


@pytest.mark.parametrize("hp", ["9", 9.0])
def test_a_number_in_another_spelling_gives_the_same_rules(hp):
    rules = Rules(mobs={"rat": {"hp": hp}, "wesker": {"hp": "36"}})
    assert json.dumps(rules.to_dict()["mobs"]) == '{"rat": {"hp": 9}}'


def test_a_name_may_hold_a_joined_emoji():
    name = "Ann \N{WOMAN}\N{ZERO WIDTH JOINER}\N{ARTIST PALETTE}"
    assert Rules(heroes=SNIPER | {"name": name}).builds[0].name == name


def test_one_bad_hero_is_one_error():
    with pytest.raises(RulesError) as raised:
        Rules(heroes=SNIPER | {"tags": "sneak"})
    assert len(str(raised.value).splitlines()) == 1


def test_a_change_may_be_numpys_number_or_a_price_of_nothing():
    content = Rules(mobs={"rat": {"hp": np.int64(9)}}, items={"jet": {"price": 0}}).content()
    assert (content.mobs["rat"].hp, content.items["jet"].price) == (9, 0)


def test_heroes_are_seated_copied_or_drawn():
    def seated(deal, **switches):
        return tuple(h["name"] for h in Game(Rules(**switches), deal).position()["heroes"])

    assert {seated(n, heroes=[SNIPER, "Thief"]) for n in range(5)} == {("Sniper", "Thief")}
    assert seated(0, heroes=Build(**SNIPER), players=3) == ("Sniper",) * 3
    drawn = {seated(n, heroes="thief, bruiser, diplomat", players=2) for n in range(40)}
    assert len(drawn) == 6
    assert len({seated(n, players=4) for n in range(200)}) == 24


def test_changes_reach_the_game_and_read_back():
    changes = {
        "mobs.Horrigan.hp": 9,
        "items": {"Pistol": {"damage": 7}},
        "heroes": [SNIPER, "thief"],
    }
    rules = Rules(**changes)
    assert Game(rules).position()["mobs"][0]["hp"] == 9
    assert (
        rules.content().items["pistol"].damage,
        Rules().content().items["pistol"].damage,
    ) == (7, 2)
    again = Rules(**json.loads(json.dumps(rules.to_dict())))
    assert (again, hash(again)) == (rules, hash(rules))


@pytest.mark.parametrize(
    ("switches", "cause"),
    [
        ({"heroes": "theif"}, "'theif'.*'thief'"),
        ({"heroes": ["thief", "bruiser"], "players": 3}, r"heroes\D+2\D+3\b"),
        ({"heroes": [SNIPER | {"name": "Thief"}, "thief"]}, "heroes.*'Thief'"),
        ({"heroes": [SNIPER | {"name": "a\nb"}]}, r"name.*a\\nb"),
        ({"heroes": [SNIPER | {"special": {"S": 40}}]}, "special.*strength.*luck"),
        ({"heroes": []}, r"heroes\D+1\b"),
        ({"heroes": {"Bob": "thief"}}, "heroes.*special.*tags"),
        ({"mobs.rat.damage": True}, "damage"),
        ({"teams": "2v2"}, "no teams"),
        ({"hand_limit": 2}, "hand_limit"),
        ({"mobs.rats.hp": 2}, "'rats'.*'rat'"),
        ({"mobs.rat.hp": 0}, "mobs.rat.*hp"),
        ({"mobs.rat": 2}, "section.name.key"),
        ({"mobs.guard.cards": 2}, "enemy deck"),
        ({"items.knife.kind": "drug"}, "kind"),
        ({"items.knife.price": None}, "knife.*price"),
        ({"items.stimpak.trader": 1}, "stimpak.*doctor"),
        ({"tiles.vault.count": 4}, "26"),
        ({"tiles.wilds.water": 32}, "36"),
        ({"tiles.calm_wilds.tokens": 9}, "64"),
        ({"tiles.vault.boss": "wesker"}, "tiles.*boss"),
    ],
)
def test_bad_rules_name_the_cause(switches, cause):
    with pytest.raises(RulesError, match=cause):
        Rules(**switches)


def test_the_data_file_is_checked_too():
    assert len(ITEMS) == 53
    with pytest.raises(InputError, match="nuka_cola"):
        Content.parse(_file() | {"doctor": {"nuka_cola": 1}})
