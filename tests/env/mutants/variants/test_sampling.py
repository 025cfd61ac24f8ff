"""Drawing varied rules, and the part of all rules that is held out."""

import collections
import itertools
import os
import subprocess
import sys

import numpy as np
import pytest

import mutant_agents
from mutant_env import Batch, InputError, Rules, draw_rules, is_held_out, wasteland
from mutant_env.switches import differing_switches

TABLES = [{"players": 2}, {"players": 3}, {"teams": "2v2"}, {"teams": "3v2"}, {"players": 16}]
# A value for each switch of the release that made the split. Do not add later ones.
CHANGES = {
    "deck": [30, 25, 20],
    "hand_limit": 7,
    "starting_hand": 2,
    "starting_walls": 1,
    "mutants_to_win": 2,
    "walls_per_vat": 3,
    "max_pushes": 1,
    "truce_rounds": 3,
    "mixing": False,
    "patching": False,
    "assisting": False,
    "rotate_start": True,
    "finish_round": True,
    "make_uses_all_fev": True,
    "patch_saves_fev": False,
    "patch_stops_attacker": True,
    "draw_on_full_hand": True,
    "visibility": "open",
}


def split(rules_class=Rules, **switches):
    """Which of 80 decks are held out. Two splits that are unrelated all but never agree."""
    return [deck for deck in range(30, 110) if is_held_out(rules_class(deck=deck, **switches))]


@pytest.fixture(scope="module")
def drawn():
    return [draw_rules(seed) for seed in range(600)]


def test_the_split_is_frozen():
    """If this fails, agents may have trained on what is now held out. Mend the code, not this."""
    results = [
        [name for name, value in CHANGES.items() if is_held_out(Rules(**table, **{name: value}))]
        for table in TABLES
    ]
    assert results == [
        ["hand_limit", "starting_hand", "patch_saves_fev"],
        [],
        ["max_pushes", "patch_saves_fev"],
        [],
        ["finish_round", "make_uses_all_fev"],
    ]
    assert split() == [55, 56, 61]
    others = {name: value for name, value in CHANGES.items() if name != "deck"}
    assert split(teams="2v2v1", **others) == [30, 36, 38, 40, 42, 53, 59, 100, 101, 103, 105]
    others = {"starting_hand": [0, 2], "starting_walls": [3, 1], "finish_round": True}
    assert split(tie_break="play_on", **others) == [30, 34, 68, 77, 81, 85, 90, 98, 109]


def test_the_printed_game_is_never_held_out():
    for players, teams in itertools.product(range(2, 17), range(2, 17)):
        seated = [seat % teams for seat in range(players)]
        assert not is_held_out(Rules(teams=seated))
        assert not is_held_out(Rules(teams=sorted(seated), max_rounds=100))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"teams": "2v2"}, {"teams": [7, 3, 7, 3]}),
        ({"players": 3}, {"teams": [2, 0, 1], "hand_limit": 3}),
        (
            {"starting_hand": 2, "starting_walls": 1},
            {"starting_hand": [2, 2], "starting_walls": "1,1"},
        ),
        ({}, {"starting_hand": [1, 1], "starting_walls": [0, 0]}),
        ({}, {"assisting": False, "visibility": "team"}),
        ({}, {"max_pushes": 1000}),
        ({}, {"max_rounds": 60}),
        ({"max_pushes": 0}, {"truce_rounds": 500, "patching": False}),
        ({"patching": False}, {"patching": False, "patch_saves_fev": False}),
        ({"mutants_to_win": 1}, {"mutants_to_win": 1, "make_uses_all_fev": True}),
    ],
)
def test_the_same_game_is_on_the_same_side_of_the_split(one, other):
    assert split(**one) == split(**other) != []


@pytest.mark.parametrize(
    "switches",
    [{"assisting": False}, {"visibility": "team"}, {"max_pushes": 0}, {"teams": [0, 0, 1, 1]}],
)
def test_what_matters_to_teams_counts_for_them(switches):
    assert split(teams="2v2") != split(**{"teams": "2v2"} | switches)


def test_a_later_switch_changes_nothing_at_its_default():
    class Later(Rules):
        jokers: int = 2

    assert split(Later) == split() != split(Later, jokers=0)


@pytest.mark.slow
def test_another_process_draws_the_same():
    code = "from mutant_env import *; print([draw_rules(s, held_out=s > 9) for s in range(20)])"
    variables = os.environ | {"PYTHONHASHSEED": "1"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=variables, text=True)
    assert printed.strip() == str([draw_rules(seed, held_out=seed > 9) for seed in range(20)])


@pytest.mark.slow
def test_each_part_is_drawn_only_when_asked_for(drawn):
    assert not any(map(is_held_out, drawn))
    assert all(is_held_out(draw_rules(seed, held_out=True)) for seed in range(50))


@pytest.mark.slow
def test_draws_reach_every_table_and_switch_but_are_mostly_small_and_near_the_printed(drawn):
    changed = [differing_switches(rules, Rules(players=rules.players)) for rules in drawn]
    only_in_editions = {"beats", "patchable", "reach", "effects"}
    expected = set(Rules.model_fields) - {"players"} - only_in_editions
    assert {name for changes in changed for name in changes} == expected
    assert {rules.players for rules in drawn} == set(range(2, 17))
    assert np.mean([rules.players <= 4 for rules in drawn]) > 0.6
    assert np.mean([len(changes.keys() - {"teams"}) <= 3 for changes in changed]) > 0.7
    sizes = {tuple(sorted(collections.Counter(rules.sides).values())) for rules in drawn}
    assert {(2, 2), (3, 3), (1, 2), (2, 2, 2)} <= sizes


@pytest.mark.slow
def test_games_under_drawn_rules_end_with_a_winner(drawn):
    won = []
    for rules in drawn[:120]:
        batch = Batch(rules, 4, deals=range(4), skip_forced=True)
        agent, count = mutant_agents.load("heuristic", rules), 0
        while not batch.done:
            count += batch.step(batch.ask(agent)).win_shares.any(axis=1).sum()
        won.append(count / 4)
    assert min(won) >= 0.5
    assert np.mean(won) > 0.99


@pytest.mark.parametrize(
    ("pinned", "expected"),
    [
        ({"players": 7}, {"players": 7}),
        ({"teams": "3v3"}, {"sides": (0, 1) * 3}),
        ({"teams": None, "Max-Rounds": 12}, {"teams": None, "max_rounds": 12}),
        ({"starting_hand": [1] * 13}, {"players": 13}),
        ({"walls_per_vat": 1, "finish_round": False}, {"walls_per_vat": 1, "tie_break": "share"}),
        # `heuristic` stalls under these, but they are what the caller wants.
        ({"players": 4, "visibility": "open"}, {"players": 4, "visibility": "open"}),
    ],
)
def test_pinned_switches_hold_and_the_rest_vary(pinned, expected):
    results = [draw_rules(seed, held_out=seed % 2 == 0, **pinned) for seed in range(12)]
    assert all({name: getattr(rules, name) for name in expected} == expected for rules in results)
    assert not any(rules.why_unwinnable() for rules in results)
    assert len(set(results)) > 6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"seed": -1}, "seed.*-1"),
        ({"held_out": "no"}, "held_out"),
        ({"player": 3}, "'player'.*'players'"),
        ({"players": 17}, "players: "),
        ({"players": 3, "teams": "2v2"}, "teams.*4"),
        ({"max_rounds": 2}, "max_rounds.*2"),
        (Rules().to_dict() | {"held_out": True}, "(?<!not) held out"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        draw_rules(**arguments)


def test_only_the_card_game_has_a_split():
    with pytest.raises(InputError, match="card game"):
        is_held_out(wasteland.Rules())


SECOND_SPLIT = {"starting_walls", "truce_rounds", "patching", "make_uses_all_fev"}


def test_the_second_split_holds_out_four_switches_at_every_table():
    """Like the first split, this must never change."""
    for table in TABLES:
        held_out = {
            name
            for name, value in CHANGES.items()
            if is_held_out(Rules(**table, **{name: value}), split="switches")
        }
        assert held_out == SECOND_SPLIT
    assert not is_held_out(Rules(starting_walls=[0, 0]), split="switches")
    assert is_held_out(Rules(starting_walls=[0, 1]), split="switches")


def test_training_draws_of_the_second_split_vary_all_but_its_switches():
    changed = {True: set(), False: set()}
    for seed, held_out in itertools.product(range(120), changed):
        rules = draw_rules(seed, held_out=held_out, split="switches", players=3)
        assert is_held_out(rules, split="switches") == held_out
        assert held_out or not is_held_out(rules)
        changed[held_out] |= differing_switches(rules, Rules(players=3)).keys()
    assert changed[True] - changed[False] == SECOND_SPLIT


def test_a_test_draw_of_the_second_split_has_a_held_out_switch_that_affects_play():
    no_pushes = {"max_pushes": 0, "draw_on_full_hand": True, "players": 2}
    for seed in range(15):
        rules = draw_rules(seed, held_out=True, split="switches", **no_pushes)
        assert rules.make_uses_all_fev or max(rules.walls_dealt)


def test_a_split_must_exist_and_fit_the_pins():
    with pytest.raises(InputError, match="unknown split"):
        draw_rules(split="switch")
    with pytest.raises(InputError, match="unknown split"):
        is_held_out(Rules(), split=2)
    with pytest.raises(InputError, match="not held out"):
        draw_rules(split="switches", players=2, patching=False)
