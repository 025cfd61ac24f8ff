from pathlib import Path

import pytest
import yaml

from mutant_env import Game, InputError, Rules


def read(name):
    cases = yaml.safe_load((Path(__file__).parent / name).read_text(encoding="utf-8"))
    return [pytest.param(case, id=case["name"]) for case in cases]


RULEBOOK, SWITCHES = read("rulebook-cases.yaml"), read("switch-cases.yaml")


def check(case, switches):
    game = Game.from_position(Rules(**switches), case["position"])
    for move in case.get("moves", []):
        game.play(move)
    position, expected = game.position(), dict(case.get("expect", {}))
    for seat, fields in enumerate(expected.pop("seats", [])):
        assert {name: position["seats"][seat][name] for name in fields} == fields
    assert {name: position[name] for name in expected} == expected
    if "legal" in case:
        assert sorted(game.legal_moves()) == sorted(case["legal"])


@pytest.mark.parametrize("case", RULEBOOK + SWITCHES)
def test_case(case):
    check(case, case.get("rules", {}))


@pytest.mark.parametrize("case", SWITCHES)
def test_case_fails_without_its_switch(case):
    with pytest.raises((AssertionError, InputError)):
        check(
            case, {name: value for name, value in case["rules"].items() if name != case["switch"]}
        )


def test_every_switch_has_a_case():
    # Positions can show neither of these two, which have the tests below.
    tested = {param.values[0]["switch"] for param in SWITCHES} | {"starting_hand", "visibility"}
    assert tested == set(Rules.model_fields)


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
