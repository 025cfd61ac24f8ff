"""Wasteland as a `Game`, a `Batch` and an environment."""

import copy
import json
import pickle
import random
import re

import gymnasium
import numpy as np
import pytest

import mutant_agents
import mutant_env
from mutant_env import Batch, IllegalMoveError, InputError, RandomAgent, RulesError
from mutant_env.wasteland import Game, Rules, RulesV1, Seen, layout
from mutant_env.wasteland.moves import MOVE_TEXTS, MOVES
from mutant_env.wasteland.observation.encoding import ObservationEncoder
from support import sample
from wasteland_helpers import SNIPER, Scenario, play_through


def test_the_actions_are_those_of_the_specification():
    verbs = [move.verb for move in MOVES]
    counts = {verb: verbs.count(verb) for verb in verbs}
    assert counts == {
        **{"end": 1, "site": 1, "sneak": 1, "barter": 1, "move": 4, "lay": 4},
        **{"attack": 6, "steal": 6, "talk": 6, "medicine": 21, "repair": 14},
        **{"use": 53, "buy": 53, "discard": 53, "choose": 5, "raise": 14},
    }
    game = Game()
    assert [game.action(text.upper()) for text in MOVE_TEXTS] == [*range(243)]
    assert (MOVE_TEXTS[0], game.move(game.action("buy Super  Stimpak"))) == (
        "end",
        "buy super_stimpak",
    )


@pytest.mark.slow
@pytest.mark.parametrize("rules", [Rules(), Rules(players=3), Rules(players=4), RulesV1(players=4)])
def test_random_games_end_without_an_error_or_an_empty_mask(rules):
    ended = 0
    batch, agent = Batch(rules, 6, deals=range(6)), RandomAgent(rules)
    while not batch.done:
        assert batch.masks.any(axis=1).all()
        result = batch.step(agent.act(batch.observations, batch.masks))
        assert result.win_shares.sum(axis=1) == pytest.approx(1)
        assert not result.truncated.any()
        ended += len(result.rows)
    assert ended == 6


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules_class", "deal"), [(Rules, 0), (Rules, 1), (Rules, 2), (RulesV1, 2)]
)
def test_an_observation_says_what_the_position_does(rules_class, deal):
    rules = rules_class(
        players=2 + deal, heroes=["diplomat", "thief", "scientist", "bruiser", SNIPER]
    )
    for game in play_through(rules, deal, mutant_agents.load("heuristic", rules), limit=700):
        seat = game.to_act if game.decisions % 3 else game.decisions % rules.players
        observation, position = game.observe(seat), game.position(seat)
        # Nothing that was kept from earlier moves is stale.
        assert (observation == ObservationEncoder(game._engine).observe(seat)).all()
        seen, heroes = Seen(observation), position["heroes"]
        assert (seen.own.caps, seen.phase) == (heroes[seat]["caps"], position["phase"])
        assert seen.counts("items", "pack") == {
            n: min(c, 4) for n, c in heroes[seat]["pack"].items()
        }
        assert seen.counts("supply", "stock") == position["stock"]
        assert seen.table.rounds_left == 60 - position["round"]
        for row, hero in enumerate(heroes[seat:] + heroes[:seat]):
            sheet = seen.sheet(row)
            for name in ("hp", "max_hp", "armour", "rads", "addiction", "level", "xp", "karma"):
                assert getattr(sheet, name) == hero[name]
            assert hero["at"] == ([sheet.x, sheet.y] if sheet.on_board else None)
            assert (sheet.keys, sheet.sneaking) == (hero["story"].count("key"), hero["sneaking"])
            assert sheet.companions == len(hero["companions"])
            assert seen.counts("special", row) == hero["special"]
            assert seen.counts("boosts", row) == hero["boosts"]
        for mob in position["mobs"]:
            east, south = mob["at"][0] - seen.table.x, mob["at"][1] - seen.table.y
            if 0 < max(abs(east), abs(south)) <= layout.WINDOW_RADIUS:
                assert seen.near("figure", east, south) == 1 + (seat in mob["hostile_to"])
            if mob["kind"] == "horrigan":
                assert seen.bearing("horrigan").offset == (east, south)
                assert seen.sighting("horrigan").hp == mob["hp"]
    assert json.loads(json.dumps(position)) == position


@pytest.mark.slow
@pytest.mark.parametrize(("deal", "agent"), [(0, None), (1, "heuristic")])
def test_the_caches_are_never_stale(deal, agent):
    rules, rng = RulesV1(players=3, restock_rounds=2), random.Random(0)
    uncached = Game(rules, deal)
    for game in play_through(rules, deal, agent and mutant_agents.load(agent, rules), limit=800):
        if game.decisions:
            uncached.play(game._history[-1][2])
        uncached._engine.prepare()
        assert game.legal_moves() == uncached.legal_moves()
        # A seat that looks seldom has more to catch up on.
        for seat in (n for n, chance in enumerate((1, 0.3, 0.03)) if rng.random() < chance):
            assert (game.observe(seat) == uncached.observe(seat)).all()


def test_targets_are_the_nearest_six_and_bearings_skip_sites_that_are_shut():
    scenario = Scenario()
    for east in (7, -2, 5, 3, -6, 4, 8):
        scenario.add_mob("guard", east, hostile=False).hp = abs(east)
    scenario.add_site("doctor", welcomes=1)
    scenario.engine.prepare()
    seen = Seen(scenario.game.observe(0))
    assert [seen.sighting(f"target_{n}").hp for n in range(1, 7)] == [2, 3, 4, 5, 6, 7]
    assert (seen.bearing("target_1").offset, seen.bearing("home").offset) == ((-2, 0), (-12, -12))
    assert (seen.bearing("doctor").known, seen.near("site", 0, 0)) == (0, 2)


def test_a_batch_plays_the_same_game_as_a_game():
    rules, rng = Rules(players=3, max_rounds=5), np.random.default_rng(0)
    batch, game = Batch(rules, 1, deals=[7], tallies=True), Game(rules, 7)
    while not game.over:
        assert (batch.observations[0] == game.observe(game.to_act)).all()
        assert (batch.masks[0] == game.action_mask()).all()
        assert game.decisions % 50 or batch.render(0, 1) == game.render(1)
        game.play(action := sample(batch.masks[0], rng))
        result = batch.step([action])
    assert result.win_shares[0].tolist() == game.win_shares().tolist()
    assert (result.final_observations[0, 2] == game.observe(2)).all()
    assert (result.tallies["won_by_limit"], result.rounds, result.decisions) == (
        1,
        5,
        game.decisions,
    )


def test_a_deal_fixes_the_heroes_and_the_map_however_it_is_played():
    def hidden(game):
        position = game.position()
        return [(t["land"], t["terrain"]) for t in position["tiles"]], position["order"]

    *_, played = play_through(Rules(), 3, limit=200)
    assert hidden(played) == hidden(Game(Rules(), 3)) != hidden(Game(Rules(), 4))


@pytest.mark.parametrize(
    "duplicate", [Game.clone, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]
)
def test_a_copy_plays_on_alike_and_apart(duplicate):
    *_, game = play_through(Rules(players=3), 1, limit=150)
    clone, before, rng = duplicate(game), game.position(), np.random.default_rng(0)
    actions = []
    for _ in range(200):
        clone.play(action := sample(clone.action_mask(), rng))
        actions.append(action)
    assert game.position() == before
    for action in actions:
        game.play(action)
    assert (game.log(0), game.state().tolist()) == (clone.log(0), clone.state().tolist())


@pytest.mark.parametrize("move", [0, 243, -1, 1.5, True, None, "dance", "", "attack 9"], ids=repr)
def test_an_illegal_move_says_so_and_changes_nothing(move):
    game = Game()
    before = game.position()
    with pytest.raises(IllegalMoveError, match=r"Legal moves: choose 0|whole number"):
        game.play(move)
    assert (game.position(), game.decisions) == (before, 0)


def test_the_environments_pay_at_the_end_and_take_no_position():
    env = gymnasium.make("mutant_env/Wasteland-v0", max_rounds=8, opponents=None)
    observation, info = env.reset(seed=0)
    agent, rewards, over = mutant_agents.load("heuristic", env.unwrapped.rules), [], False
    while not over:
        action = agent.act(observation[None], info["action_mask"][None])[0]
        observation, reward, over, truncated, info = env.step(action)
        rewards.append(reward)
    assert (set(rewards[:-1]), rewards[-1], truncated) == ({0}, 1, False)
    with pytest.raises(InputError, match="position"):
        env.reset(options={"position": {}})
    with pytest.raises(RulesError, match=r"wasteland.*mutants"):
        gymnasium.make("mutant_env/Wasteland-v0", rules=mutant_env.Rules())


def test_the_text_and_the_picture_show_the_fog():
    game = Game(Rules(heroes=["thief", "bruiser"]), 0)
    game.play("choose 3")
    seat_view, full_view = game.render(0).splitlines(), game.render().splitlines()
    assert re.search(r"\b1\D+60\D+Thief 0", seat_view[0])
    assert seat_view[9].split()[7:9] == ["=", "0"]
    assert set(seat_view[20].split()) == {":"} != set("".join(full_view[17:25]).split())
    assert ("caps ?" in game.render(0), "caps ?" in game.render()) == (True, False)
    assert game.picture(0).shape == (768, 1008, 3)


@pytest.mark.parametrize("names", [("Zoë", "Zoé"), ("Иван", "Юрий")])
def test_the_picture_has_letters_beyond_ascii(names):
    one, other = (Game(Rules(heroes=SNIPER | {"name": name}), 0).picture() for name in names)
    assert (one != other).any()


def test_the_text_names_the_targets_and_a_weapon_that_cannot_be_used():
    scenario = Scenario()
    scenario.add_mob("raider", 3)
    scenario.hero.wear["pistol"] = scenario.game.rules.weapon_wear
    scenario.engine.prepare()
    assert scenario.game.position(1)["targets"][0] == {
        "name": "Raider",
        "at": [23, 20],
        "distance": 3,
    }
    assert re.search(r"\b1\W+Raider\W+3\b", scenario.game.render(0))
    assert re.search(r"fists.*pistol", scenario.game.render(1))


@pytest.mark.parametrize(
    ("read", "cause"),
    [
        (lambda seen: seen.near("site", 8, 0), "7"),
        (lambda seen: seen.counts("items"), "'pack', 'equipped'"),
        (lambda seen: seen.counts("skill", 0), "'skills'"),
        (lambda seen: seen.sheet(4), "0, 1, 2, 3"),
    ],
)
def test_seen_refuses_what_it_does_not_hold(read, cause):
    with pytest.raises(InputError, match=cause):
        read(Seen(Game().observe(0)))
