"""Wasteland as a `Game`, a `Batch` and an environment; its rules; and its heuristic."""

import copy
import itertools
import json
import pickle
import random

import gymnasium
import numpy as np
import pytest

import mutant_agents
import mutant_env
from mutant_env import Batch, IllegalMoveError, InputError, RandomAgent, RulesError
from mutant_env.wasteland import Build, Game, Rules, RulesV1, Seen, layout
from mutant_env.wasteland.constants import distance
from mutant_env.wasteland.content import Content, _file
from mutant_env.wasteland.moves import ITEMS, MOVE_TEXTS, MOVES
from mutant_env.wasteland.observation.encoding import ObservationEncoder
from mutant_env.wasteland.state.board import SWAMP, WATER
from support import sample
from wastes import Stage, walk

SNIPER = {
    "name": "Sniper",
    "special": [5, 10, 4, 2, 5, 6, 8],
    "tags": ["firearms", "sneak", "traps"],
}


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
@pytest.mark.parametrize(("kind", "deal"), [(Rules, 0), (Rules, 1), (Rules, 2), (RulesV1, 2)])
def test_an_observation_says_what_the_position_does(kind, deal):
    rules = kind(players=2 + deal, heroes=["diplomat", "thief", "scientist", "bruiser", SNIPER])
    for game in walk(rules, deal, mutant_agents.load("heuristic", rules), limit=700):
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
def test_what_is_kept_between_moves_is_never_stale(deal, agent):
    rules, draw = RulesV1(players=3, restock_rounds=2), random.Random(0)
    afresh = Game(rules, deal)
    for game in walk(rules, deal, agent and mutant_agents.load(agent, rules), limit=800):
        if game.decisions:
            afresh.play(game._history[-1][2])
        afresh._engine.prepare()
        assert game.legal_moves() == afresh.legal_moves()
        # A seat that looks seldom has more to catch up on.
        for seat in (n for n, chance in enumerate((1, 0.3, 0.03)) if draw.random() < chance):
            assert (game.observe(seat) == afresh.observe(seat)).all()


def test_targets_are_the_nearest_six_and_bearings_skip_sites_that_are_shut():
    stage = Stage()
    for east in (7, -2, 5, 3, -6, 4, 8):
        stage.mob("guard", east, hostile=False).hp = abs(east)
    stage.site("doctor", welcomes=1)
    stage.engine.prepare()
    seen = Seen(stage.game.observe(0))
    assert [seen.sighting(f"target_{n}").hp for n in range(1, 7)] == [2, 3, 4, 5, 6, 7]
    assert (seen.bearing("target_1").offset, seen.bearing("home").offset) == ((-2, 0), (-12, -12))
    assert (seen.bearing("doctor").known, seen.near("site", 0, 0)) == (0, 2)


def test_a_batch_plays_the_same_game_as_a_game():
    rules, generator = Rules(players=3, max_rounds=5), np.random.default_rng(0)
    batch, game = Batch(rules, 1, deals=[7], tallies=True), Game(rules, 7)
    while not game.over:
        assert (batch.observations[0] == game.observe(game.to_act)).all()
        assert (batch.masks[0] == game.action_mask()).all()
        assert game.decisions % 50 or batch.render(0, 1) == game.render(1)
        game.play(action := sample(batch.masks[0], generator))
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

    *_, played = walk(Rules(), 3, limit=200)
    assert hidden(played) == hidden(Game(Rules(), 3)) != hidden(Game(Rules(), 4))


@pytest.mark.parametrize(
    "duplicate", [Game.clone, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]
)
def test_a_copy_plays_on_alike_and_apart(duplicate):
    *_, game = walk(Rules(players=3), 1, limit=150)
    twin, before, generator = duplicate(game), game.position(), np.random.default_rng(0)
    actions = []
    for _ in range(200):
        twin.play(action := sample(twin.action_mask(), generator))
        actions.append(action)
    assert game.position() == before
    for action in actions:
        game.play(action)
    assert (game.log(0), game.state().tolist()) == (twin.log(0), twin.state().tolist())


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
    own, everything = game.render(0).splitlines(), game.render().splitlines()
    assert own[0] == "Round 1 of 60: Thief 0 to act"
    assert own[9].split()[7:9] == ["=", "0"]
    assert set(own[20].split()) == {":"} != set("".join(everything[17:25]).split())
    assert ("caps ?" in game.render(0), "caps ?" in game.render()) == (True, False)
    assert game.picture(0).shape == (768, 1008, 3)


@pytest.mark.parametrize("names", [("Zoë", "Zoé"), ("Иван", "Юрий")])
def test_the_picture_has_letters_beyond_ascii(names):
    one, other = (Game(Rules(heroes=SNIPER | {"name": name}), 0).picture() for name in names)
    assert (one != other).any()


def test_the_text_names_the_targets_and_a_weapon_that_cannot_be_used():
    stage = Stage()
    stage.mob("raider", 3)
    stage.hero.wear["pistol"] = stage.game.rules.weapon_wear
    stage.engine.prepare()
    assert stage.game.position(1)["targets"][0] == {"name": "Raider", "at": [23, 20], "distance": 3}
    assert "target 1: Raider, 3 away" in stage.game.render(0)
    assert "fists (pistol unusable)" in stage.game.render(1)


@pytest.mark.parametrize(
    ("read", "fault"),
    [
        (lambda seen: seen.near("site", 8, 0), "7"),
        (lambda seen: seen.counts("items"), "'pack', 'equipped'"),
        (lambda seen: seen.counts("skill", 0), "'skills'"),
        (lambda seen: seen.sheet(4), "0, 1, 2, 3"),
    ],
)
def test_seen_refuses_what_it_does_not_hold(read, fault):
    with pytest.raises(InputError, match=fault):
        read(Seen(Game().observe(0)))


class TestRules:
    def test_heroes_may_stand_under_their_names(self):
        nameless = {key: SNIPER[key] for key in ("special", "tags")}
        assert Rules(heroes={"Sniper": nameless, "thief": None}) == Rules(heroes=[SNIPER, "thief"])

    def test_a_change_to_the_default_is_none(self):
        assert Rules(mobs={"wesker": {"hp": 36}, "rat": {}}) == Rules()

    @pytest.mark.parametrize("hp", ["9", 9.0])
    def test_a_number_in_another_spelling_gives_the_same_rules(self, hp):
        rules = Rules(mobs={"rat": {"hp": hp}, "wesker": {"hp": "36"}})
        assert json.dumps(rules.to_dict()["mobs"]) == '{"rat": {"hp": 9}}'

    def test_a_name_may_hold_a_joined_emoji(self):
        name = "Ann \N{WOMAN}\N{ZERO WIDTH JOINER}\N{ARTIST PALETTE}"
        assert Rules(heroes=SNIPER | {"name": name}).builds[0].name == name

    def test_one_bad_hero_is_one_fault(self):
        with pytest.raises(RulesError) as refusal:
            Rules(heroes=SNIPER | {"tags": "sneak"})
        assert len(str(refusal.value).splitlines()) == 1

    def test_a_change_may_be_numpys_number_or_a_price_of_nothing(self):
        content = Rules(mobs={"rat": {"hp": np.int64(9)}}, items={"jet": {"price": 0}}).content()
        assert (content.mobs["rat"].hp, content.items["jet"].price) == (9, 0)

    def test_heroes_are_seated_copied_or_drawn(self):
        def seated(deal, **switches):
            return tuple(h["name"] for h in Game(Rules(**switches), deal).position()["heroes"])

        assert {seated(n, heroes=[SNIPER, "Thief"]) for n in range(5)} == {("Sniper", "Thief")}
        assert seated(0, heroes=Build(**SNIPER), players=3) == ("Sniper",) * 3
        drawn = {seated(n, heroes="thief, bruiser, diplomat", players=2) for n in range(40)}
        assert len(drawn) == 6
        assert len({seated(n, players=4) for n in range(200)}) == 24

    def test_changes_reach_the_game_and_read_back(self):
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
        ("switches", "fault"),
        [
            ({"heroes": "theif"}, "did you mean 'thief'"),
            ({"heroes": ["thief", "bruiser"], "players": 3}, "heroes has 2 for 3 players"),
            ({"heroes": [SNIPER | {"name": "Thief"}, "thief"]}, "two different heroes"),
            ({"heroes": [SNIPER | {"name": "a\nb"}]}, "one line"),
            ({"heroes": [SNIPER | {"special": {"S": 40}}]}, "one value for each"),
            ({"heroes": []}, "at least 1"),
            ({"heroes": {"Bob": "thief"}}, "under a hero's name"),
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
            ({"tiles.vault.boss": "wesker"}, "only once"),
        ],
    )
    def test_bad_rules_name_their_fault(self, switches, fault):
        with pytest.raises(RulesError, match=fault):
            Rules(**switches)

    def test_the_data_file_is_checked_too(self):
        assert len(ITEMS) == 53
        with pytest.raises(InputError, match="no item"):
            Content.parse(_file() | {"doctor": {"nuka_cola": 1}})


class TestHeuristic:
    @staticmethod
    def move(stage):
        stage.engine.prepare()
        agent, game = mutant_agents.load("heuristic", stage.game.rules), stage.game
        return game.move(agent.act(game.observe(0)[None], game.action_mask()[None])[0])

    @pytest.mark.parametrize(
        ("hero", "move"), [("thief", "steal 1"), ("diplomat", "barter"), ("bruiser", "attack 1")]
    )
    def test_each_hero_goes_for_a_chip_in_its_own_way(self, hero, move):
        stage = Stage(hero, "scientist")
        stage.mob("horrigan", 1, hostile=False)
        stage.hero.skills |= dict.fromkeys(stage.hero.build.tags, 9)
        stage.hero.caps = 2000 * (hero == "diplomat")
        stage.give(*["super_sledge", "combat_armour"] * (hero == "bruiser"), equip=True)
        assert self.move(stage) == move

    def test_the_scientist_prefers_a_computer_and_the_thief_a_lock(self):
        for hero, move in (("scientist", "move east"), ("thief", "move west")):
            stage = Stage(hero)
            stage.site("computer")
            stage.world.place(stage.hero, (14, 20))
            stage.site("lock")
            stage.world.place(stage.hero, (17, 20))
            assert self.move(stage) == move

    def test_it_carries_a_chip_straight_home(self):
        stage = Stage()
        stage.hero.story = ["keys"]
        while not stage.game.over:
            stage.play("end" if stage.game.to_act else self.move(stage))
        assert (stage.game.winners, stage.world.round) == ([0], 4)

    @pytest.mark.parametrize("seed", range(6))
    def test_it_crosses_bad_ground_without_turning_back(self, seed):
        stage, draw = Stage(), random.Random(seed)
        stage.hero.story = ["keys"]
        for square in itertools.product(range(9, 20), repeat=2):
            if draw.random() < 0.33:
                stage.world.board.terrain[square] = draw.choice([WATER, WATER, SWAMP])
        stage.game._encoder, moves = ObservationEncoder(stage.engine), set()
        while not stage.game.over:
            moves.add(move := "end" if stage.game.to_act else self.move(stage))
            stage.play(move)
        assert (moves, stage.world.ending) == ({"move north", "move west", "end"}, "keys")

    def test_it_flees_for_the_whole_turn(self):
        stage = Stage("thief")
        stage.mob("deathclaw", -2, engaged=True)
        stage.hero.skills["speech"], stage.hero.ap = 0, 13
        while (move := self.move(stage)).startswith("move"):
            stage.play(move)
        assert distance(stage.hero.at, (18, 20)) == 15

    def test_it_refuses_a_row_that_is_no_decision(self):
        agent, size = mutant_agents.load("heuristic", Rules()), layout.SIZES[0]
        for observation in (np.zeros(size), np.ones(size), Game().observe(0)):
            with pytest.raises(InputError, match="row 0"):
                agent.act(observation[None], np.eye(243)[[100]])
