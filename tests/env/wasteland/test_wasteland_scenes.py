"""Replays, turn by turn."""

import re

import numpy as np

from mutant_env.wasteland import Game, RulesV1
from mutant_env.wasteland.display.render_image import Frame, draw_position
from mutant_env.wasteland.display.render_text import Trail, Turn
from mutant_env.wasteland.scenes import replay_turns
from wasteland_helpers import LoadedDice, Scenario

OPENING = ["choose 3", "move east", "move east", "move south", "end", "choose 0", "move west"]


def test_a_scene_shows_the_turn_that_its_caption_tells():
    game = Game(RulesV1(heroes=["thief", "bruiser"]), 0)
    (position, turn, lines), (_, second, _) = replay_turns(game, OPENING, None)
    title, walk = lines
    assert re.search(r"\b1\b.*Thief 0", title)
    assert re.search(r"Thief 0\D+3\D+\(10, 9\)", walk)
    assert (position["to_act"], position["heroes"][0]["at"]) == (0, [10, 9])
    assert turn.trails == [Trail(0, [(8, 8), (9, 8), (10, 8), (10, 9)], died=False)]
    assert (second.seat, second.trails) == (1, [Trail(1, [(7, 7), (6, 7)], died=False)])


def test_a_hero_who_was_killed_is_not_back_before_their_own_turn():
    scenario = Scenario()
    scenario.world.place(scenario.rival, scenario.offset_square(1))
    scenario.rival.hp, scenario.world.dice = 1, LoadedDice(1, 30)
    scenario.engine.prepare()
    (position, turn, _), (after, _, _) = replay_turns(
        scenario.game, ["attack 1", "end", "end"], None
    )
    assert (position["heroes"][1]["at"], turn.trails) == (None, [Trail(1, [(21, 20)], died=True)])
    assert after["heroes"][1]["at"] == list(scenario.rival.start)


def test_a_frames_focus_is_the_middle_of_the_heros_path_and_not_of_a_companions():
    def focus(*trails):
        x, y = Frame(position, Turn("", 0, list(trails))).focus
        return (x - 16) // 16, (y - 48) // 16

    position, companion = Scenario().game.position(), Trail(0, [(1, 1), (3, 1)], died=False)
    assert focus(companion) == (20, 20)
    assert focus(companion, Trail(0, [(10, 24), (20, 24), (20, 20)], died=False)) == (15, 22)
    position["heroes"][0]["at"] = None
    assert focus(companion, Trail(0, [(30, 5)], died=True)) == (30, 5)
    assert focus() == (8, 8)


def test_the_last_scene_has_the_winner():
    game = Game(RulesV1(max_rounds=1), 0)
    *_, (position, _, lines) = replay_turns(game, ["choose 0", "end"] * 2, 0)
    assert (position["winners"], "win" in lines[-1]) == ([0, 1], True)


def test_the_picture_draws_a_trail_and_flags_a_chip_above_its_holder():
    def changed_squares(one, other):
        ys, xs = np.nonzero((one != other).any(axis=2)[48:688, 16:656])
        return set(zip((xs // 16).tolist(), (ys // 16).tolist(), strict=True))

    scenario = Scenario()
    plain = draw_position(position := scenario.game.position())
    walked = draw_position(position, Turn("", 0, [Trail(0, [(17, 20), (20, 20)], died=False)]))
    assert changed_squares(plain, walked) == {(17, 20), (18, 20), (19, 20)}
    scenario.hero.story = ["keys"]
    assert {(19, 19), (21, 19)} <= changed_squares(plain, scenario.game.picture())
