"""Wasteland's test vectors, and a test for each printed rule and ruling."""

import collections
import itertools

import pytest

from mutant_env import RulesError
from mutant_env.wasteland import Build, Game, Rules, derived_stats
from mutant_env.wasteland.constants import ATTRIBUTES, SKILLS, START_SQUARES, distance
from mutant_env.wasteland.mechanics import drugs, karma, levels
from mutant_env.wasteland.mechanics.combat import apply_damage, current_attack
from mutant_env.wasteland.mechanics.death import irradiate, kill
from mutant_env.wasteland.state.board import SWAMP, WATER, Trap
from mutant_env.wasteland.state.decks import GIZMOS_QUEST, Prize, Quest
from wasteland_helpers import (
    HIT,
    MISS,
    LoadedDice,
    Scenario,
    hidden_tile_to_the_east,
    make_build,
    play_through,
)

CONTENT = Rules().content()


def new_world(deal, **switches):
    return Game(Rules(**switches), deal)._engine.world


class TestVectors:
    def test_1_carry(self):
        scenario = Scenario(make_build(S=5, A=5))
        scenario.give(*["knife"] * 9)
        assert (derived_stats.carry_limit(5), scenario.hero.load, scenario.ap_next_turn()) == (
            10,
            10,
            11,
        )

    @pytest.mark.parametrize(("damage", "dead"), [(13, False), (14, True)])
    def test_2_health(self, damage, dead):
        scenario = Scenario(make_build(E=7))
        assert scenario.hero.hp == 14
        scenario.world.board.traps.append(Trap(scenario.offset_square(1), damage))
        scenario.play("move east", dice=[MISS])
        assert scenario.hero.on_board != dead

    def test_3_addiction_limit(self):
        assert derived_stats.addiction_limit(7) == 3

    def test_4_a_find(self):
        scenario = Scenario(make_build(L=7))
        scenario.add_site("cache")
        scenario.play("site")
        assert scenario.game.legal_moves() == [f"choose {n}" for n in range(4)]
        scenario.play("choose 2")
        assert (len(scenario.world.decks.loot), scenario.world.phase) == (44, "act")

    @pytest.mark.parametrize(("perception", "interrupts"), [(7, False), (8, True)])
    def test_5_initiative(self, perception, interrupts):
        scenario = Scenario(make_build(P=7))
        mob = scenario.add_mob("raider", 4)
        mob.perception = perception
        scenario.play("move east", dice=[MISS, MISS] if interrupts else [])
        assert (mob.fights[0].turns, scenario.game.to_act) == (interrupts, 0)

    def test_6_three_placement_rolls(self):
        scenario = Scenario()
        hidden_tile_to_the_east(scenario, tokens=3)
        scenario.play("move east", dice=[(6, 6), (6, 1), (6, 6), (6, 2), (6, 5), (6, 6)])
        assert [mob.at for mob in scenario.world.mobs] == [(30, 17), (30, 18), (29, 22)]

    @pytest.mark.parametrize(("before", "d30", "after"), [(2, 12, 2), (2, 13, 3), (3, 13, None)])
    def test_7_addiction(self, before, d30, after):
        scenario = Scenario(make_build(E=7))
        scenario.hero.addiction = before
        scenario.give("psycho")
        scenario.play("use psycho", dice=[(30, d30)])
        assert scenario.hero.on_board == (after is not None)
        assert after is None or (scenario.hero.addiction, scenario.hero.boost("damage")) == (
            after,
            2,
        )

    @pytest.mark.parametrize(("load", "ap"), [(26, 1), (27, 0)])
    def test_8_overload(self, load, ap):
        scenario = Scenario(make_build(S=10, A=10))
        scenario.give(*["knife"] * (load - 1))
        scenario.next_round()
        assert scenario.hero.ap == ap

    @pytest.mark.parametrize(("rads", "alive"), [(24, True), (25, False)])
    def test_9_radiation(self, rads, alive):
        scenario = Scenario(make_build(E=7))
        irradiate(scenario.world, scenario.hero, rads)
        assert scenario.hero.on_board == alive

    def test_10_levels(self):
        scenario = Scenario()
        for level, total in enumerate([10, 25, 45, 65, 85]):
            levels.gain_xp(scenario.world, scenario.hero, total - 1 - scenario.hero.xp)
            assert scenario.hero.level == level
            levels.gain_xp(scenario.world, scenario.hero, 1)
            assert scenario.hero.level == level + 1
        levels.gain_xp(scenario.world, scenario.hero, 19)
        assert scenario.world.winners == []
        levels.gain_xp(scenario.world, scenario.hero, 1)
        assert scenario.world.winners == [0]

    @pytest.mark.parametrize(
        ("name", "tags", "values"),
        [
            ("bruiser", {"melee": 5, "heavy": 4, "explosives": 4}, (16, 12, 18, 26, 4, 0)),
            ("thief", {"sneak": 6, "steal": 6, "lockpick": 5}, (8, 13, 8, 18, 2, 0)),
            ("diplomat", {"speech": 5, "barter": 5, "firearms": 5}, (10, 11, 8, 20, 2, 2)),
            ("scientist", {"hacking": 5, "repair": 5, "energy": 4}, (12, 11, 10, 22, 3, 1)),
        ],
    )
    def test_the_ready_made_heroes(self, name, tags, values):
        hero = Scenario(name, "thief").hero
        strength, _, endurance, charisma, *_ = hero.special.values()
        assert {skill: hero.skills[skill] for skill in hero.build.tags} == tags
        limits = derived_stats.radiation_limit(endurance), derived_stats.addiction_limit(endurance)
        slots = derived_stats.companion_slots(charisma)
        assert (hero.hp, hero.ap, derived_stats.carry_limit(strength), *limits, slots) == values


def test_w1_two_to_four_players_with_at_most_two_companions():
    assert [len(new_world(0, players=n).heroes) for n in (2, 3, 4)] == [2, 3, 4]
    assert (len(CONTENT.heroes), derived_stats.companion_slots(10)) == (4, 2)
    for players in (1, 5):
        with pytest.raises(RulesError, match="players"):
            Rules(players=players)


@pytest.mark.parametrize(
    ("special", "cause"),
    [
        ([6, 6, 6, 6, 6, 6, 5], r"\b41\b.*\b40\b"),
        ([6, 6, 6, 6, 6, 6, 3], r"\b39\b.*\b40\b"),
        ([11, 5, 5, 5, 5, 5, 4], "10.*11"),
        ([0, 10, 6, 6, 6, 6, 6], "1.*0"),
        ([10, 10, 10, 10], r"special.*S P E C I A L.*\b4\b"),
    ],
)
def test_w2_exactly_forty_points_from_one_to_ten(special, cause):
    with pytest.raises(RulesError, match=cause):
        Build(name="X", special=special, tags="melee sneak steal")


def test_w2_weapons_need_strength_and_perception_helps_to_hit():
    for strength, usable in ((3, False), (4, True)):
        scenario = Scenario(make_build(S=strength))
        scenario.give("rifle")
        assert scenario.is_legal("use rifle") == usable
    assert [current_attack(Scenario(make_build(P=p, L=4)).hero).hits for p in (2, 6, 10)] == [
        3,
        5,
        7,
    ]


def test_w3_skills_start_at_half_their_attribute_and_tags_add_one():
    build = Build(name="X", special=[9, 7, 3, 5, 2, 4, 10], tags=["melee", "repair", "heavy"])
    assert build.skills == {
        **{"melee": 5, "traps": 3, "lockpick": 3, "speech": 2, "barter": 2},
        **{"hacking": 1, "medicine": 1, "repair": 2, "sneak": 2, "steal": 2},
        **{"firearms": 5, "energy": 5, "explosives": 5, "heavy": 6},
    }
    for tags in (["melee", "sneak"], ["melee", "melee", "sneak"], ["melee", "sneak", "cooking"]):
        with pytest.raises(RulesError, match="tags"):
            Build(name="X", special=build.special, tags=tags)


def test_w3_combat_skills_raise_the_hit_chance_and_the_damage():
    hero = Scenario(make_build(P=2)).hero
    for skill, hits, damage in ((2, 3, 2), (3, 4, 3), (9, 9, 5)):
        hero.skills["firearms"] = skill
        assert current_attack(hero)[2:] == (hits, damage)


def test_w3_barter_buys_at_half_or_sells_at_one_and_a_half():
    scenario = Scenario()
    scenario.add_site("trader")
    scenario.play("barter", "buy leather_armour", "buy knuckles", dice=[1])
    assert scenario.hero.caps == 200 - 75 - 50
    scenario.next_round()
    scenario.play("barter", "discard leather_armour", "discard pistol", dice=[1])
    assert scenario.hero.caps == 75 + 75 + 50


@pytest.mark.parametrize("who", ["rival", "companion", "mob"])
def test_w3_medicine_repair_and_steal_work_on_players_companions_and_mobs(who):
    scenario = Scenario(make_build(I=6, A=6))
    if who == "rival":
        scenario.world.place(figure := scenario.rival, scenario.offset_square(1))
        scenario.give("metal_armour", equip=True, to=figure)
    else:
        figure = (
            scenario.add_companion(scenario.rival, 1)
            if who == "companion"
            else scenario.add_mob("raider", 1, hostile=False)
        )
    figure.hp, figure.armour, ap = 1, 0, scenario.hero.ap
    scenario.play("medicine wounds 1", "repair armour 1", dice=[1, 1])
    assert (figure.hp, figure.armour, scenario.hero.ap) == (5, min(6, figure.max_armour), ap - 8)
    scenario.play("steal 1", dice=[1, 1] if who == "rival" else [1])
    assert scenario.hero.ap == ap - 8
    assert scenario.world.phase == "loot" if who == "mob" else scenario.hero.pack == {"pistol": 2}


def test_w4_derived_values():
    def table(rule):
        return [rule(value) for value in range(1, 11)]

    assert table(derived_stats.carry_limit) == table(derived_stats.max_hp) == [*range(2, 21, 2)]
    assert table(derived_stats.radiation_limit) == [*range(12, 31, 2)]
    assert table(derived_stats.addiction_limit) == [0, 1, 1, 2, 2, 3, 3, 4, 4, 5]
    assert table(derived_stats.drug_resistance) == [*range(6, 16)]
    assert table(derived_stats.action_points) == [10, 10, 10, 11, 11, 11, 12, 12, 12, 13]
    assert table(derived_stats.companion_slots) == [0, 0, 0, 0, 1, 1, 1, 2, 2, 2]
    for rule in (derived_stats.quests_drawn, derived_stats.loot_drawn, derived_stats.skill_points):
        assert table(rule) == [1, 1, 2, 2, 3, 3, 4, 4, 5, 5]


@pytest.mark.parametrize(("d12", "caps"), [(7, 300), (8, 100)])
def test_w4_the_casino_pays_on_luck_in_twelve(d12, caps):
    scenario = Scenario(make_build(L=7))
    scenario.add_site("casino")
    scenario.play("site", dice=[(12, d12)])
    assert scenario.hero.caps == caps


@pytest.mark.parametrize(("d30", "hp", "armour"), [(4, 16 - 6, 4), (5, 16, 2)])
def test_w4_w5_a_critical_comes_on_luck_in_thirty_triples_and_passes_armour(d30, hp, armour):
    scenario = Scenario(make_build(L=4, P=8))
    mob = scenario.add_mob("deathclaw", 4)
    scenario.play("attack 1", dice=[(10, 1), (30, d30)])
    assert (mob.hp, mob.armour) == (hp, armour)


def test_w5_armour_is_a_pool_that_goes_first():
    scenario = Scenario(make_build(E=5))
    scenario.give("leather_armour", equip=True)
    for armour, hp in ((1, 10), (0, 8), (0, 5)):
        apply_damage(scenario.hero, 3)
        assert (scenario.hero.armour, scenario.hero.hp) == (armour, hp)


def test_w6_a_drug_works_whatever_the_roll_and_a_medicine_needs_none():
    scenario = Scenario(make_build(S=5, E=6))
    scenario.give("buffout", "stimpak")
    scenario.play("use buffout", "use stimpak", dice=[(30, 30)])
    assert (scenario.hero.special["strength"], scenario.hero.addiction) == (8, 1)


@pytest.mark.parametrize("attribute", ATTRIBUTES)
def test_w7_each_attribute_has_one_implant(attribute):
    scenario = Scenario(restock_rounds=1)
    scenario.add_site("doctor")
    scenario.hero.caps, before = 5000, scenario.hero.special[attribute]
    scenario.play(f"buy {attribute}_implant")
    scenario.next_round()
    assert scenario.hero.special[attribute] == before + 1
    assert not scenario.is_legal(f"buy {attribute}_implant")


@pytest.mark.parametrize(
    ("site", "attribute", "immune"),
    [
        ("vat", "strength", True),
        ("ghoul_camp", "perception", True),
        ("bunker", "endurance", False),
        ("barracks", "intelligence", False),
    ],
)
def test_w7_factions(site, attribute, immune):
    scenario = Scenario()
    scenario.add_site(site)
    scenario.hero.level, before = 2, scenario.hero.special.copy()
    scenario.play("site")
    irradiate(scenario.world, scenario.hero, 3)
    assert scenario.hero.special == before | {attribute: before[attribute] + 2}
    assert (scenario.hero.rads, scenario.hero.factions_joined) == (0 if immune else 3, 1)


@pytest.mark.parametrize(
    ("armour", "before", "after"),
    [("t51b_armour", 4, 7), ("advanced_power_armour", 4, 8), ("advanced_power_armour", 9, 10)],
)
def test_w7_r2_power_armour_adds_strength_up_to_ten(armour, before, after):
    scenario = Scenario(make_build(S=before))
    scenario.give(armour)
    scenario.play(f"use {armour}")
    assert scenario.hero.special["strength"] == after


def test_w8_r8_kills_hacking_and_disarming_give_xp_and_the_excess_carries_over():
    scenario = Scenario(make_build(I=3, P=8))
    assert scenario.hero.level == 0
    scenario.add_site("computer")
    scenario.world.board.traps.append(Trap(scenario.offset_square(-1), 4))
    scenario.add_mob("super_mutant", 3).hp = 1
    scenario.world.mobs[0].armour, scenario.world.mobs[0].robbed = 0, True
    scenario.play("site", "move west", "attack 1", dice=[1, 1, *HIT])
    assert (scenario.hero.xp, scenario.hero.level) == (4 + 2 + 5, 1)
    assert scenario.game.legal_moves() == [f"raise {skill}" for skill in SKILLS]
    scenario.play("raise sneak", "raise steal")
    assert scenario.world.phase == "act"


def test_w8_the_last_twenty_xp_win_at_once():
    scenario = Scenario()
    scenario.hero.xp, scenario.hero.level = 101, 5
    scenario.add_site("computer")
    scenario.play("site", dice=[1])
    assert (scenario.game.winners, scenario.world.ending) == ([0], "xp")


@pytest.mark.parametrize(("town", "sign"), [("megaton", 1), ("bad_town", -1)])
def test_w9_karma_decides_who_is_welcome_and_who_is_hated(town, sign):
    scenario = Scenario()
    scenario.set_tile(town)
    scenario.add_site("doctor", scenario.world.board.tile_at(scenario.hero.at).welcomes)
    guard = scenario.add_mob("guard", -4, hostile=False)
    for change, welcome, hated in (
        (0, False, False),
        (sign, True, False),
        (-2 * sign, False, True),
        (2 * sign, True, False),
    ):
        karma.change(scenario.world, scenario.hero, change)
        assert (scenario.is_legal("site"), scenario.is_legal("buy stimpak")) == (welcome, welcome)
        assert (0 in guard.hostile_to) == hated


def test_w10_a_companion_is_won_over_along_a_track_and_then_run_by_the_player():
    scenario = Scenario(make_build(C=5))
    scenario.add_site("recruit")
    scenario.play("site", dice=[1])
    assert (scenario.hero.joining, scenario.hero.companions) == (1, [])
    scenario.next_round()
    scenario.play("site", "end", dice=[1])
    (companion,) = scenario.hero.companions
    before = companion.at
    scenario.play("move north")
    assert (scenario.game.to_act, scenario.hero.joining) == (0, 0)
    assert (companion.at, companion.ap) == ((before[0], before[1] - 1), 10)


@pytest.mark.parametrize(("speech", "caps"), [(1, 400), (10, 200)])
def test_w11_one_quest_is_kept_the_rest_go_under_and_speech_raises_the_reward(speech, caps):
    scenario = Scenario(make_build(C=5))
    deck = scenario.world.decks.quests
    deck.remove(quest := Quest("cache", 2))
    deck.insert(1, quest)
    first, _, third = list(deck)[:3]
    scenario.hero.quest = old = deck.pop()
    scenario.add_site("quest")
    scenario.play("site", "choose 1", dice=[speech])
    assert (scenario.hero.quest, list(deck)[-3:]) == (quest, [first, third, old])
    scenario.add_site("cache")
    scenario.play("site")
    assert (scenario.hero.caps, scenario.hero.karma, scenario.hero.quest) == (200 + caps, 2, None)


def test_w11_r7_an_unbound_quest_is_open_to_everyone_and_a_bound_one_is_not():
    scenario = Scenario()
    scenario.rival.quest, scenario.rival.reward_raised = Quest("cache", 2), True
    scenario.add_site("cache")
    scenario.play("site", "choose 0")
    assert scenario.hero.xp >= 5
    assert (scenario.hero.karma, scenario.rival.karma, scenario.rival.quest) == (0, 0, None)
    scenario.rival.quest = GIZMOS_QUEST
    kill(scenario.world, scenario.add_mob("master", 5), scenario.hero)
    assert (scenario.rival.quest, scenario.rival.dealt_with_master) == (GIZMOS_QUEST, False)


def test_w12_r1_r9_each_shop_has_42_cards_with_its_cover():
    kinds = collections.Counter()
    for name, copies in CONTENT.doctor.items():
        kinds[CONTENT.items[name].kind] += copies
    assert kinds == {"medicine": 16, "drug": 18, "implant": 7}
    assert CONTENT.doctor["stimpak"] == 7
    assert sum(item.trader for item in CONTENT.items.values()) + 1 == 42
    assert sum(item.trader for item in CONTENT.items.values() if item.skill == "energy") == 4


def test_w13_the_loot_deck_has_45_different_cards():
    deck = new_world(0).decks.loot
    kinds = collections.Counter(
        CONTENT.items[card.item].kind if card.item else "other" for card in deck
    )
    assert len(set(deck)) == len(deck) == 45
    # The Holy Grenade is a weapon here, and the Mine is not.
    assert kinds == {
        "weapon": 20,
        "mine": 1,
        "armour": 4,
        "medicine": 4,
        "drug": 6,
        "gear": 5,
        "other": 5,
    }
    assert {card for card in deck if not card.item} == {
        Prize(xp=5),
        *(Prize(caps=n) for n in (50, 100, 500, 1000)),
    }
    assert not any(CONTENT.items[card.item].skill == "energy" for card in deck if card.item)


def test_w14_r6_the_map():
    bunkers = set()
    for deal in range(60):
        world = new_world(deal)
        lands = {divmod(n, 5): tile.card.land for n, tile in enumerate(world.board.tiles)}
        shown = {divmod(n, 5) for n, tile in enumerate(world.board.tiles) if tile.revealed}
        starts = {place for place, land in lands.items() if land == "start"}
        assert starts == set(itertools.product((0, 1), repeat=2))
        assert (lands[4, 4], shown) == ("horrigan", starts | {(4, 4)})
        assert all(
            4 in place for place, land in lands.items() if land in ("brotherhood", "enclave")
        )
        assert world.board.tile_at(world.mobs[0].at).card.land == world.mobs[0].kind == "horrigan"
        assert [tile.card.land for tile in world.board.tiles if tile.card.boss == "master"] == [
            "mariposa"
        ]
        bunkers |= {place for place, land in lands.items() if land == "brotherhood"}
    assert len(bunkers) == 8


def test_w15_the_shops_lie_face_up_and_the_other_decks_are_shuffled():
    worlds = [new_world(deal) for deal in range(4)]
    for deck in ("loot", "enemies", "computers", "quests"):
        orders = [tuple(getattr(world.decks, deck)) for world in worlds]
        assert len(set(orders)) > 1
        assert len({tuple(sorted(order)) for order in orders}) == 1
    assert sum(Game().position(1)["stock"].values()) == 41 + 41


def test_w16_revealing_is_free_and_a_token_that_lands_on_a_mob_is_skipped():
    scenario = Scenario()
    tile, ap = hidden_tile_to_the_east(scenario), scenario.hero.ap
    scenario.play("move east", dice=[6, 6, 6, 6, 6, 1])
    assert (tile.revealed, scenario.hero.ap) == (True, ap - 1)
    assert [(mob.kind, mob.at) for mob in scenario.world.mobs] == [
        ("token", (30, 22)),
        ("token", (30, 17)),
    ]


@pytest.mark.parametrize(
    ("start", "direction", "at"),
    [((27, 14), "south", (29, 22)), ((27, 25), "north", (26, 17)), ((33, 20), "west", (25, 21))],
)
def test_w16_the_dice_count_from_the_heros_side(start, direction, at):
    scenario = Scenario()
    hidden_tile_to_the_east(scenario, tokens=1)
    scenario.world.place(scenario.hero, start)
    scenario.play(f"move {direction}", dice=[6, 2])
    assert scenario.world.mobs[0].at == at


def test_w17_the_order_is_by_perception_with_ties_at_random_and_stays():
    orders = {
        tuple(hero.build.name for hero in new_world(deal, players=4).order) for deal in range(9)
    }
    assert orders == {("Thief", "Scientist", "Bruiser", "Diplomat")}
    assert {new_world(deal, heroes="thief").order[0].owner for deal in range(9)} == {0, 1}
    scenario = Scenario(make_build(P=1))
    scenario.next_round()
    assert scenario.game.to_act == 0


def test_w17_each_player_picks_a_start_just_before_their_first_turn():
    game = Game(Rules(players=4), 0)
    for left in (4, 3, 2):
        assert game.legal_moves() == [f"choose {n}" for n in range(left)]
        assert sum(hero["at"] is None for hero in game.position()["heroes"]) == left
        game.play("choose 1")
        game.play("end")
    assert {tuple(hero["at"]) for hero in game.position()["heroes"]} == set(START_SQUARES)


def test_w17_companions_act_after_the_hero_in_any_order():
    scenario = Scenario(make_build(C=8))
    first, second = (
        scenario.add_companion(scenario.hero, 2),
        scenario.add_companion(scenario.hero, -2),
    )
    scenario.play("end", "choose 1", "move north", "end", "move south", "end")
    assert (first.at, second.at, scenario.game.to_act) == ((22, 21), (18, 19), 1)


def test_w18_ground_water_and_swamp():
    scenario = Scenario(make_build(A=5))
    scenario.world.board.terrain |= {
        scenario.offset_square(2): WATER,
        scenario.offset_square(3): SWAMP,
    }
    for ap, rads in ((10, 0), (8, 2), (5, 6)):
        scenario.play("move east")
        assert (scenario.hero.ap, scenario.hero.rads) == (ap, rads)
    scenario.hero.ap = 1
    moves = [
        direction
        for direction in ("north", "east", "south", "west")
        if scenario.is_legal(f"move {direction}")
    ]
    assert moves == ["north", "east", "south"]


def test_w18_figures_can_be_passed_but_not_stood_on():
    scenario = Scenario(make_build(A=5))
    scenario.add_mob("guard", 1, hostile=False)
    scenario.add_companion(scenario.rival, 2)
    scenario.world.place(scenario.rival, scenario.offset_square(3))
    scenario.hero.ap = 3
    assert not scenario.is_legal("move east")
    scenario.hero.ap = 4
    scenario.play("move east")
    assert (scenario.hero.at, scenario.hero.ap) == ((24, 20), 0)


def test_w19_r10_death_costs_the_items_and_keeps_the_rest():
    scenario = Scenario(make_build(C=5))
    hero, companion = scenario.hero, scenario.add_companion(scenario.hero, 3)
    scenario.give("rifle", "metal_armour", equip=True)
    kept = {"xp": 30, "level": 2, "karma": 3, "faction": "enclave", "implants": ["luck_implant"]}
    vars(hero).update(kept)
    scenario.world.board.traps.append(Trap(scenario.offset_square(1), 32))
    scenario.play("move east", dice=[MISS])
    assert (scenario.game.to_act, hero.on_board) == (1, False)
    scenario.play("end")
    assert (hero.at, hero.hp, hero.pack) == (hero.start, hero.max_hp, {"pistol": 1})
    assert (vars(hero).items() >= kept.items(), hero.companions) == (True, [companion])


@pytest.mark.parametrize(("story", "winners"), [("wesker", [0]), ("broken_chip", [])])
def test_w20_the_first_to_bring_a_chip_home_wins(story, winners):
    scenario = Scenario()
    scenario.hero.story.append(story)
    scenario.world.place(scenario.hero, (11, 8))
    scenario.play("move west")
    assert not scenario.game.over
    scenario.play("move west")
    assert scenario.game.winners == winners


def test_w20_players_may_fight_each_other():
    scenario = Scenario()
    scenario.world.place(scenario.rival, scenario.offset_square(2))
    scenario.rival.hp = 1
    scenario.play("attack 1", dice=HIT)
    assert (scenario.rival.on_board, scenario.hero.karma, scenario.hero.xp) == (False, -2, 0)


class TestH18ChipSources:
    @pytest.mark.parametrize("boss", ["horrigan", "wesker"])
    @pytest.mark.parametrize(("barter", "price"), [(10, 4000), (1, 2000)])
    def test_a_e_buying_in_one_payment(self, boss, barter, price):
        scenario = Scenario()
        scenario.add_mob(boss, 1, hostile=False)
        scenario.hero.caps = price - 1
        scenario.play("barter", dice=[barter])
        assert not scenario.is_legal("buy chip")
        scenario.hero.caps = price
        scenario.play("buy chip")
        assert (scenario.hero.chips, scenario.hero.caps) == ([boss], 0)

    @pytest.mark.parametrize("boss", ["horrigan", "wesker"])
    def test_a_e_stealing(self, boss):
        scenario = Scenario()
        mob = scenario.add_mob(boss, 1, hostile=False)
        scenario.hero.skills["steal"] = 8
        scenario.play("steal 1", dice=[2])
        assert (scenario.hero.chips, mob.has_chip, mob.hostile_to) == ([boss], False, set())

    def test_a_horrigan_starts_neutral_and_can_be_killed(self):
        assert new_world(0).mobs[0].hostile_to == set()
        scenario = Scenario()
        mob = scenario.add_mob("horrigan", 2, hostile=False)
        mob.hp, mob.armour = 1, 0
        scenario.play("attack 1", dice=HIT)
        assert scenario.hero.chips == ["horrigan"]

    @pytest.mark.parametrize("mender", ["hero", "harris"])
    def test_b_the_broken_chip(self, mender):
        scenario = Scenario()
        scenario.hero.skills |= {"lockpick": 7, "repair": 7}
        scenario.add_site("strongroom")
        scenario.play("site", dice=[1])
        assert scenario.hero.story == ["broken_chip"]
        scenario.add_site("harris")
        scenario.hero.caps = 1000
        if mender == "harris":
            scenario.play("site")
        else:
            scenario.play("use broken_chip", dice=[1])
        caps_left = 0 if mender == "harris" else 1000
        assert (scenario.hero.story, scenario.hero.caps) == (["mended"], caps_left)

    def test_c_the_holy_grenade(self):
        scenario = Scenario()
        scenario.give("holy_grenade")
        scenario.add_site("bunker")
        scenario.hero.level = 2
        scenario.play("site")
        scenario.next_round()
        scenario.play("site")
        assert (scenario.hero.chips, scenario.hero.pack) == (["bunker"], {"pistol": 1})

    @pytest.mark.parametrize("deed", ["attack 1", "talk 1"])
    def test_d_gizmos_quest(self, deed):
        scenario = Scenario(make_build(I=1, L=2))
        scenario.add_site("gizmo")
        scenario.play("site", dice=[MISS])
        scenario.next_round()
        assert not scenario.is_legal("site")
        master = scenario.add_mob("master", 3, hostile=False)
        master.hp, master.armour, master.robbed, scenario.hero.skills["speech"] = 1, 0, True, 7
        scenario.hero.level = 5
        scenario.play(deed, "site", dice=HIT if deed == "attack 1" else [1])
        assert (scenario.hero.chips, scenario.hero.caps) == (["gizmo"], 400)
        scenario.next_round()
        assert not scenario.is_legal("site")

    def test_f_all_three_computer_cards(self):
        scenario = Scenario()
        scenario.hero.level = 5
        for _ in range(6):
            scenario.add_site("computer")
            scenario.play("site", dice=[1])
            scenario.next_round()
        assert (scenario.hero.story, scenario.hero.caps) == (["keys"], 800)


def test_w22_sight_starts_combat_draws_a_card_and_a_slower_mob_goes_second():
    scenario = Scenario(make_build(P=9))
    token = scenario.add_mob("token", 5)
    scenario.world.decks.enemies.appendleft("raider")
    scenario.play("move east")
    assert token.kind == "token"
    scenario.play("move east", "move north", "sneak", dice=[MISS])
    assert (token.kind, token.engaged_with, token.fights[0].turns) == ("raider", 0, 0)
    scenario.play("end", dice=[MISS, MISS])
    assert token.fights[0].turns == 1


def test_w22_after_an_interruption_the_hero_resumes_and_the_mob_does_not_act_again():
    scenario = Scenario(make_build(P=2, C=8))
    raider = scenario.add_mob("raider", 4)
    scenario.play("move east", dice=[MISS, MISS])
    assert scenario.is_legal("talk 1")
    scenario.play("end")
    assert (raider.fights[0].turns, scenario.game.to_act, scenario.is_legal("talk 1")) == (
        1,
        1,
        False,
    )


def test_w23_a_neutral_mob_answers_only_a_crime_and_guards_a_killing_in_town():
    scenario = Scenario(make_build(P=9))
    scenario.set_tile("megaton")
    guard = scenario.add_mob("guard", -2, hostile=False)
    scenario.next_round()
    assert guard.engaged_with == -1
    scenario.add_mob("rat", 1).hp = 1
    scenario.play("attack 1", dice=HIT)
    assert (guard.hostile_to, guard.engaged_with) == ({0}, 0)


def test_w23_r5_a_mob_takes_a_shortest_path_at_random_and_attacks_in_range():
    ends = set()
    for picks in ([1, 1], [2, 2]):
        scenario = Scenario()
        rat = scenario.add_mob("rat", 2, 2, engaged=True)
        scenario.play("end", dice=[*picks, MISS])
        ends.add(rat.at)
    assert ends == {(20, 21), (21, 20)}


@pytest.mark.parametrize(("gap", "chases"), [(10, True), (11, False)])
def test_w23_r4_a_mob_always_chases_once_and_then_gives_up_at_eleven(gap, chases):
    scenario = Scenario()
    rat = scenario.add_mob("rat", gap + 8, engaged=True)
    scenario.next_round()
    assert distance(rat.at, scenario.hero.at) == gap
    scenario.next_round()
    assert (rat.engaged_with == 0, distance(rat.at, scenario.hero.at)) == (
        chases,
        2 if chases else gap,
    )


@pytest.mark.parametrize(
    ("weapon", "dice", "wear"),
    [("pistol", [MISS], 1), ("pistol", HIT, 1), ("knife", [MISS], 0), ("knife", HIT, 1)],
)
def test_h19_attacks_wear_a_weapon_except_for_melee_misses(weapon, dice, wear):
    scenario = Scenario()
    scenario.give(weapon, equip=True)
    scenario.add_mob("deathclaw", 1, engaged=True)
    scenario.play("attack 1", dice=dice)
    assert scenario.hero.wear.get(weapon, 0) == wear


def test_r3_resisted_doses_never_kill():
    scenario = Scenario(make_build(E=2))
    scenario.world.dice = LoadedDice(*[(30, 7)] * 9)
    scenario.give(*["jet"] * 9)
    for _ in range(9):
        drugs.consume(scenario.world, scenario.hero, "jet")
    assert (scenario.hero.on_board, scenario.hero.addiction) == (True, 0)


def test_w18_w16_hold_throughout_random_play():
    for game in play_through(Rules(players=4, max_rounds=15), 0):
        world = game._engine.world
        figures = [*world.mobs, *(hero for hero in world.heroes if hero.on_board)]
        assert world.occupants == {figure.at: figure for figure in figures}
        assert world.occupants.keys() <= world.board.open
