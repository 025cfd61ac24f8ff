"""Wasteland's heuristic, in scenarios that are set up by hand."""

import itertools
import random

import numpy as np
import pytest

import mutant_agents
from mutant_env import InputError
from mutant_env.wasteland import Game, Rules, RulesV1, layout
from mutant_env.wasteland.constants import distance
from mutant_env.wasteland.observation.encoding import ObservationEncoder
from mutant_env.wasteland.state.board import SWAMP, WATER
from mutant_env.wasteland.state.decks import Quest
from wasteland_helpers import MISS, Scenario


def heuristic_move(scenario):
    scenario.engine.prepare()
    agent, game = mutant_agents.load("heuristic", scenario.game.rules), scenario.game
    return game.move(agent.act(game.observe(0)[None], game.action_mask()[None])[0])


@pytest.mark.parametrize(
    ("hero", "move"), [("thief", "steal 1"), ("diplomat", "barter"), ("bruiser", "attack 1")]
)
def test_each_hero_goes_for_a_chip_in_its_own_way(hero, move):
    scenario = Scenario(hero, "scientist")
    scenario.add_mob("horrigan", 1, hostile=False)
    scenario.hero.skills |= dict.fromkeys(scenario.hero.build.tags, 9)
    scenario.hero.caps = 2000 if hero == "diplomat" else 0
    if hero == "bruiser":
        scenario.give("super_sledge", "combat_armour", equip=True)
    assert heuristic_move(scenario) == move


def test_the_scientist_prefers_a_computer_and_the_thief_a_lock():
    for hero, move in (("scientist", "move east"), ("thief", "move west")):
        scenario = Scenario(hero)
        scenario.add_site("computer")
        scenario.world.place(scenario.hero, (14, 20))
        scenario.add_site("lock")
        scenario.world.place(scenario.hero, (17, 20))
        assert heuristic_move(scenario) == move


def test_it_carries_a_chip_straight_home():
    scenario = Scenario()
    scenario.hero.story = ["keys"]
    while not scenario.game.over:
        scenario.play("end" if scenario.game.to_act else heuristic_move(scenario))
    assert (scenario.game.winners, scenario.world.round) == ([0], 4)


@pytest.mark.parametrize("seed", range(6))
def test_it_crosses_bad_ground_without_turning_back(seed):
    scenario, rng = Scenario(), random.Random(seed)
    scenario.hero.story = ["keys"]
    for square in itertools.product(range(9, 20), repeat=2):
        if rng.random() < 0.33:
            scenario.world.board.terrain[square] = rng.choice([WATER, WATER, SWAMP])
    scenario.game._encoder, moves = ObservationEncoder(scenario.engine), set()
    while not scenario.game.over:
        moves.add(move := "end" if scenario.game.to_act else heuristic_move(scenario))
        scenario.play(move)
    assert (moves, scenario.world.ending) == ({"move north", "move west", "end"}, "keys")


def test_it_flees_for_the_whole_turn():
    scenario = Scenario("thief")
    scenario.add_mob("deathclaw", -2, engaged=True)
    scenario.hero.skills["speech"], scenario.hero.ap = 0, 13
    while (move := heuristic_move(scenario)).startswith("move"):
        scenario.play(move)
    assert distance(scenario.hero.at, (18, 20)) == 15


def test_it_refuses_a_row_that_is_no_decision():
    agent, size = mutant_agents.load("heuristic", Rules()), layout.SIZES[0]
    for observation in (np.zeros(size), np.ones(size), Game().observe(0)):
        with pytest.raises(InputError, match="row 0"):
            agent.act(observation[None], np.eye(243)[[100]])


def test_in_version_1_it_walks_past_a_rat_to_win_a_sergeant_over():
    scenario = Scenario("diplomat", rules_class=RulesV1)
    scenario.add_mob("rat", -1, hostile=False)
    scenario.add_mob("sergeant", 5, hostile=False)
    while not scenario.hero.companions:
        move = "end" if scenario.game.to_act else heuristic_move(scenario)
        scenario.play(move, dice=[1] if move.startswith("talk") else [])
    assert (scenario.hero.companions[0].name, scenario.world.round) == ("Diplomat 0's Sergeant", 3)


def test_in_version_1_it_prefers_a_bound_quest_and_goes_for_its_deed():
    scenario = Scenario("scientist", rules_class=RulesV1)
    scenario.add_site("cache")
    scenario.world.place(scenario.hero, (10, 20))
    scenario.add_site("computer")
    scenario.world.place(scenario.hero, (12, 20))
    assert heuristic_move(scenario) == "move west"
    scenario.hero.quests_on_offer = [Quest("cache", 2), Quest("cache", 2, deeds_left=1)]
    scenario.world.phase = "quest"
    assert heuristic_move(scenario) == "choose 1"
    scenario.play("choose 1", dice=[MISS])
    assert heuristic_move(scenario) == "move east"
