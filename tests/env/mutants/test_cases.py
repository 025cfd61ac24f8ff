from collections import Counter
from pathlib import Path

import pytest
import yaml

from mutant_env import Game, InputError, Rules


def read_cases(name):
    cases = yaml.safe_load((Path(__file__).parent / name).read_text(encoding="utf-8"))
    return [pytest.param(case, id=case["name"]) for case in cases]


RULEBOOK, SWITCHES = read_cases("rulebook-cases.yaml"), read_cases("switch-cases.yaml")
EDITIONS = read_cases("edition-cases.yaml")


def check_case(case, switches):
    game = Game.from_position(Rules(**switches), case["position"])
    for move in case.get("moves", []):
        game.play(move)
    position, expected = game.position(), dict(case.get("expect", {}))
    for seat, fields in enumerate(expected.pop("seats", [])):
        assert {name: position["seats"][seat][name] for name in fields} == fields
    assert {name: position[name] for name in expected} == expected
    if "legal" in case:
        assert sorted(game.legal_moves()) == sorted(case["legal"])


@pytest.mark.parametrize("case", RULEBOOK + SWITCHES + EDITIONS)
def test_case(case):
    check_case(case, case.get("rules", {}))


@pytest.mark.parametrize("case", SWITCHES)
def test_case_fails_without_its_switch(case):
    with pytest.raises((AssertionError, InputError)):
        check_case(
            case, {name: value for name, value in case["rules"].items() if name != case["switch"]}
        )


def test_every_switch_has_a_case():
    # Positions can show none of these three, which have the tests below.
    tested = {param.values[0]["switch"] for param in SWITCHES} | {"starting_hand", "visibility"}
    tested |= {name for param in EDITIONS for name in param.values[0]["rules"]}
    assert tested | {"starting_walls"} == set(Rules.model_fields)


def test_starting_hands_are_dealt_round_the_table():
    def hands(starting_hand, seed):
        rules = Rules(players=3, hand_limit=1, starting_hand=starting_hand)
        return [seat["hand"] for seat in Game(rules, seed).position()["seats"]]

    for seed in range(20):
        one_each, uneven = hands(1, seed), hands([3, 1, 2], seed)
        assert [len(hand) for hand in uneven] == [3, 1, 2]
        assert all(first in hand for first, hand in zip(one_each, uneven, strict=True))


def test_the_first_turn_draws_as_usual():
    assert [len(seat["hand"]) for seat in Game(Rules(players=3)).position()["seats"]] == [2, 1, 1]


@pytest.mark.parametrize(
    ("visibility", "seen"),
    [
        ("hidden", ["H G---", "? ?---", "? ?---"]),
        ("team", ["H G---", "? ?---", "F H---"]),
        ("open", ["H G---", "G F---", "F H---"]),
    ],
)
def test_visibility(visibility, seen):
    seats = [{"hand": hand, "walls": f"{wall}---"} for hand, wall in ("HG", "GF", "FH")]
    game = Game.from_position(Rules(teams=[0, 1, 0], visibility=visibility), {"seats": seats})
    position = game.position(0)
    assert [f"{seat['hand']} {seat['walls']}" for seat in position["seats"]] == seen
    assert set(position["deck"]) == {"?"}


def test_starting_walls_come_from_the_deck_and_only_their_owner_knows_them():
    faces = Counter()
    for seed in range(300):
        game = Game(Rules(players=3, deck=[10, 20, 30], starting_walls=[0, 2, 4]), seed)
        full_position = game.position()
        assert len(full_position["deck"]) == 60 - 4 - 6
        assert [seat["walls"] for seat in game.position(0)["seats"]] == ["----", "??--", "????"]
        assert game.position(1)["seats"][1] == full_position["seats"][1]
        faces.update(full_position["seats"][2]["walls"])
    assert [faces[card] / 1200 for card in "HGF"] == pytest.approx([1 / 6, 1 / 3, 1 / 2], abs=0.05)


@pytest.mark.parametrize(
    ("switches", "cause"),
    [
        ({"starting_walls": 3, "walls_per_vat": 2}, "starting_walls.*3.*walls_per_vat.*2"),
        ({"starting_walls": [1, 1, 1]}, "starting_walls.*3"),
        ({"starting_walls": -1}, "starting_walls.*-1"),
        ({"starting_walls": 4, "deck": [4, 3, 4]}, "deck.*11"),
        ({"truce_rounds": -1}, "truce_rounds"),
    ],
)
def test_impossible_starts_are_refused(switches, cause):
    with pytest.raises(InputError, match=cause):
        Rules(**switches)


def test_dealt_walls_shorten_the_quickest_win():
    assert Rules(max_rounds=5).why_unwinnable()
    assert not Rules(max_rounds=5, starting_walls=[0, 4]).why_unwinnable()
    assert Rules(max_rounds=4, starting_walls=4).why_unwinnable()


@pytest.mark.parametrize("switch", [{"patching": False}, {"truce_rounds": 1}])
def test_a_position_in_a_phase_that_cannot_come_is_refused(switch):
    position = {"phase": "patch", "to_act": 1, "push": {"card": "F", "seat": 1, "slot": "n"}}
    position |= {"discards": "H", "seats": [{"hand": "F"}, {"hand": "G"}]}
    assert "patch" in Game.from_position(Rules(), position).legal_moves()
    with pytest.raises(InputError, match=r"patching|truce"):
        Game.from_position(Rules(**switch), position)
