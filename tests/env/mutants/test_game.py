"""Rules, moves, positions and the log, with their errors."""

import pickle

import pydantic
import pytest

from mutant_env import Game, IllegalMoveError, PositionError, Rules, RulesError


def test_defaults_follow_the_number_of_players():
    rules = Rules(players=7)
    assert (rules.deck, rules.hand_limit) == ((35, 35, 35), 7)
    assert Rules(players=3).deck == (20, 20, 20)
    assert Rules(**rules.to_dict()) == rules
    assert hash(Rules(hand_limit=2)) == hash(Rules())


def test_rules_are_frozen():
    with pytest.raises(pydantic.ValidationError, match="frozen"):
        Rules().players = 3


def test_short_forms():
    assert Rules(teams="2v2") == Rules(players=4, teams=[0, 1, 0, 1])
    assert Rules(teams="1 vs 3").sides == (0, 1, 1, 1)
    assert Rules(deck={"h": 9, "G": 8, "F": 7}).deck == (9, 8, 7)
    assert Rules(deck=12).deck == (12, 12, 12)


@pytest.mark.parametrize(
    ("switches", "cause"),
    [
        ({"players": 1}, "players.*2.*1"),
        ({"players": 17}, "players.*16"),
        ({"players": "many"}, "players"),
        ({"players": 2.5}, "players"),
        ({"player": 3}, "'player'.*'players'"),
        ({"teams": [1, 1]}, "teams.*side"),
        ({"players": 3, "teams": [0, 1]}, "teams.*2.*players.*3"),
        ({"teams": "two"}, "teams.*2v2"),
        ({"hand_limit": 0}, "hand_limit"),
        ({"max_rounds": 0}, "max_rounds"),
        ({"max_pushes": False}, "max_pushes"),
        ({"walls_per_vat": 5}, "walls_per_vat"),
        ({"deck": [2, 2, 3]}, "deck.*7"),
        ({"deck": [20, 20, 0]}, "deck.*20, 20, 0"),
        ({"deck": [20, 20]}, "deck.*2"),
        ({"starting_hand": [1, 1, 1]}, "starting_hand.*3"),
        ({"starting_hand": -1}, "starting_hand: .*0.*-1"),
        ({"visibility": "all"}, "hidden.*team.*open"),
    ],
)
def test_bad_rules_name_the_cause(switches, cause):
    with pytest.raises(RulesError, match=cause):
        Rules(**switches)


SEATS = [{"hand": "HF", "walls": "GG--"}, {"walls": "H---"}, {"hand": "G", "walls": "GGGG"}, {}]


@pytest.mark.parametrize(
    ("phase", "move", "cause"),
    [
        ("place", "wall G 0", "Ghoul.*pass, wall H 0, wall F 0, load 2"),
        ("place", "wall H 1", "seat 1.*opponent"),
        ("place", "wall H 2", "seat 2.*(?<!not) finished"),
        ("place", "load 0", "seat 0.*not finished"),
        ("place", "push H 1 n", "place phase"),
        ("mix", "mix HH", r"2 cards.*GG.*HF"),
        ("push", "push H 2 n", "seat 2.*teammate"),
        ("push", "push H 1 e", "seat 1.*slot e"),
        ("push", "push H 4 n", "push H 4 n"),
        ("push", "", "''"),
        ("push", 98, "0.*97.*98"),
    ],
)
def test_an_illegal_move_names_the_cause_and_changes_nothing(phase, move, cause):
    game = Game.from_position(Rules(teams="2v2"), {"phase": phase, "seats": SEATS})
    before = game.position(), game.observe(1).tolist(), game.log()
    with pytest.raises(IllegalMoveError, match=cause):
        game.play(move)
    assert (game.position(), game.observe(1).tolist(), game.log()) == before


def test_no_move_follows_the_end():
    game = Game.from_position(Rules(), {"phase": "over", "seats": [{"mutants": 3}, {}]})
    for move in ("pass", 0):
        with pytest.raises(IllegalMoveError, match="over"):
            game.play(move)


def test_a_game_unpickled_from_shared_memory_leaves_it_alone():
    game, buffers = Game(), []
    data = pickle.dumps(game, protocol=5, buffer_callback=buffers.append)
    twin = pickle.loads(data, buffers=[buffer.raw().toreadonly() for buffer in buffers])
    twin.play(twin.legal_moves()[-1])
    assert game.position() == Game().position() != twin.position()
    assert game.observe(0).tolist() == Game().observe(0).tolist()


def test_moves_are_read_in_any_case_and_actions_count_from_the_actor():
    def game(turn):
        return Game.from_position(Rules(players=3), {"turn": turn, "seats": [{"hand": "H"}] * 3})

    assert game(0).action("  MIX  fgh ") == game(0).action("mix HGF")
    assert game(0).action("push F 1 n") == game(2).action("push F 0 n")
    assert game(2).move(game(0).action("wall H 0")) == "wall H 2"


PUSH = {"card": "F", "seat": 1, "slot": "n"}


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ({"deck": "HH", "seats": [{"hand": "H"}, {}]}, "3.*H.*20"),
        ({"seats": [{"hand": "F" * 21}, {}]}, "21.*F"),
        ({}, "seat 0.*place"),
        ({"to_act": 1, "seats": [{"hand": "H"}] * 2}, "seat 1.*place"),
        ({"phase": "push", "seats": [{"hand": "H"}, {}]}, "push.*opponent.*wall"),
        ({"phase": "discard", "seats": [{"hand": "H"}, {}]}, "discard.*limit"),
        ({"seats": [{"hand": "H", "walls": "GGG-", "fev": 1}, {}]}, "FEV.*vat"),
        ({"seats": [{"hand": "X"}, {}]}, "seats.*1st.*hand: .*HGF"),
        ({"seats": [{"walls": "GG"}, {}]}, "walls.*4"),
        ({"seats": [{"hands": "H"}, {}]}, "'hands'.*'hand'"),
        ({"seats": [{"hand": "H"}]}, "2 players"),
        ({"turn": 2}, "turn.*2"),
        ({"round": 501}, "round.*501"),
        ({"seats": [{"hand": "H", "mutants": 3}, {}]}, "phase.*over"),
        ({"phase": "over"}, "rounds remain"),
        ({"phase": "over", "winners": [1], "seats": [{"mutants": 3}, {}]}, "winners"),
        ({"phase": "patch", "to_act": 1}, "push"),
        (
            {"phase": "patch", "to_act": 1, "push": PUSH, "seats": [{"hand": "F"}, {"hand": "G"}]},
            "discards",
        ),
        (
            {"phase": "assist", "push": PUSH, "seats": [{"hand": "F"}, {"walls": "H---"}]},
            "teammate",
        ),
        ([], "expected keys with values"),
    ],
)
def test_an_impossible_position_names_the_cause(position, cause):
    with pytest.raises(PositionError, match=cause):
        Game.from_position(Rules(), position)


def test_the_log_shows_each_reader_what_it_saw():
    game = Game.from_position(Rules(teams="2v2"), {"seats": SEATS})
    for move in ["wall H 0", "mix HGG", "push F 1 n", "pass"]:
        game.play(move)
    assert [str(entry) for entry in game.log()] == [
        "seat 0: wall ? 0",
        "seat 0: mix ???",
        "seat 0: push F 1 n",
        "seat 2: pass (H falls)",
    ]
    assert [entry.move for entry in game.log(0)[:2]] == ["wall H 0", "mix HGG"]
    assert game.log(1)[-1].seen == game.position(1)
    assert game.clone().log(2) == game.log(2)
