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
from wastes import LoadedDice, Stage, build, walk

CONTENT = Rules().content()
# A d10 that fails any check, and a d30 that is no critical.
MISS, PLAIN = (10, 10), (30, 30)
HIT = (10, 1), PLAIN


def world_of(deal, **switches):
    return Game(Rules(**switches), deal)._engine.world


def hidden_tile_to_the_east(stage, name="wilds", tokens=3):
    """The hero then stands two squares from its western edge."""
    tile = stage.world.board.tile_at((24, 20))
    tile.card = CONTENT.tiles[name].model_copy(update={"tokens": tokens})
    tile.revealed = False
    stage.world.board.open -= set(tile.squares())
    stage.world.place(stage.hero, (22, 20))
    return tile


class TestVectors:
    def test_1_carry(self):
        stage = Stage(build(S=5, A=5))
        stage.give(*["knife"] * 9)
        assert (derived_stats.carry_limit(5), stage.hero.load, stage.ap_next_turn()) == (10, 10, 11)

    @pytest.mark.parametrize(("damage", "dead"), [(13, False), (14, True)])
    def test_2_health(self, damage, dead):
        stage = Stage(build(E=7))
        assert stage.hero.hp == 14
        stage.world.board.traps.append(Trap(stage.near(1), damage))
        stage.play("move east", dice=[MISS])
        assert stage.hero.on_board != dead

    def test_3_addiction_limit(self):
        assert derived_stats.addiction_limit(7) == 3

    def test_4_a_find(self):
        stage = Stage(build(L=7))
        stage.site("cache")
        stage.play("site")
        assert stage.game.legal_moves() == [f"choose {n}" for n in range(4)]
        stage.play("choose 2")
        assert (len(stage.world.decks.loot), stage.world.phase) == (44, "act")

    @pytest.mark.parametrize(("perception", "interrupts"), [(7, False), (8, True)])
    def test_5_initiative(self, perception, interrupts):
        stage = Stage(build(P=7))
        mob = stage.mob("raider", 4)
        mob.perception = perception
        stage.play("move east", dice=[MISS, MISS] * interrupts)
        assert (mob.fights[0].turns, stage.game.to_act) == (interrupts, 0)

    def test_6_three_placement_rolls(self):
        stage = Stage()
        hidden_tile_to_the_east(stage, tokens=3)
        stage.play("move east", dice=[(6, 6), (6, 1), (6, 6), (6, 2), (6, 5), (6, 6)])
        assert [mob.at for mob in stage.world.mobs] == [(30, 17), (30, 18), (29, 22)]

    @pytest.mark.parametrize(("before", "d30", "after"), [(2, 12, 2), (2, 13, 3), (3, 13, None)])
    def test_7_addiction(self, before, d30, after):
        stage = Stage(build(E=7))
        stage.hero.addiction = before
        stage.give("psycho")
        stage.play("use psycho", dice=[(30, d30)])
        assert stage.hero.on_board == (after is not None)
        assert after is None or (stage.hero.addiction, stage.hero.boost("damage")) == (after, 2)

    @pytest.mark.parametrize(("load", "ap"), [(26, 1), (27, 0)])
    def test_8_overload(self, load, ap):
        stage = Stage(build(S=10, A=10))
        stage.give(*["knife"] * (load - 1))
        stage.next_round()
        assert stage.hero.ap == ap

    @pytest.mark.parametrize(("rads", "alive"), [(24, True), (25, False)])
    def test_9_radiation(self, rads, alive):
        stage = Stage(build(E=7))
        irradiate(stage.world, stage.hero, rads)
        assert stage.hero.on_board == alive

    def test_10_levels(self):
        stage = Stage()
        for level, total in enumerate([10, 25, 45, 65, 85]):
            levels.gain_xp(stage.world, stage.hero, total - 1 - stage.hero.xp)
            assert stage.hero.level == level
            levels.gain_xp(stage.world, stage.hero, 1)
            assert stage.hero.level == level + 1
        levels.gain_xp(stage.world, stage.hero, 19)
        assert stage.world.winners == []
        levels.gain_xp(stage.world, stage.hero, 1)
        assert stage.world.winners == [0]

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
        hero = Stage(name, "thief").hero
        strength, _, endurance, charisma, *_ = hero.special.values()
        assert {skill: hero.skills[skill] for skill in hero.build.tags} == tags
        limits = derived_stats.radiation_limit(endurance), derived_stats.addiction_limit(endurance)
        slots = derived_stats.companion_slots(charisma)
        assert (hero.hp, hero.ap, derived_stats.carry_limit(strength), *limits, slots) == values


def test_w1_two_to_four_players_with_at_most_two_companions():
    assert [len(world_of(0, players=n).heroes) for n in (2, 3, 4)] == [2, 3, 4]
    assert (len(CONTENT.heroes), derived_stats.companion_slots(10)) == (4, 2)
    for players in (1, 5):
        with pytest.raises(RulesError, match="players"):
            Rules(players=players)


@pytest.mark.parametrize(
    ("special", "fault"),
    [
        ([6, 6, 6, 6, 6, 6, 5], "41 points"),
        ([6, 6, 6, 6, 6, 6, 3], "39 points"),
        ([11, 5, 5, 5, 5, 5, 4], "10.*11"),
        ([0, 10, 6, 6, 6, 6, 6], "1.*0"),
        ([10, 10, 10, 10], "seven values"),
    ],
)
def test_w2_exactly_forty_points_from_one_to_ten(special, fault):
    with pytest.raises(RulesError, match=fault):
        Build(name="X", special=special, tags="melee sneak steal")


def test_w2_weapons_need_strength_and_perception_helps_to_hit():
    for strength, usable in ((3, False), (4, True)):
        stage = Stage(build(S=strength))
        stage.give("rifle")
        assert stage.can("use rifle") == usable
    assert [current_attack(Stage(build(P=p, L=4)).hero).hits for p in (2, 6, 10)] == [3, 5, 7]


def test_w3_skills_start_at_half_their_attribute_and_tags_add_one():
    made = Build(name="X", special=[9, 7, 3, 5, 2, 4, 10], tags=["melee", "repair", "heavy"])
    assert made.skills == {
        **{"melee": 5, "traps": 3, "lockpick": 3, "speech": 2, "barter": 2},
        **{"hacking": 1, "medicine": 1, "repair": 2, "sneak": 2, "steal": 2},
        **{"firearms": 5, "energy": 5, "explosives": 5, "heavy": 6},
    }
    for tags in (["melee", "sneak"], ["melee", "melee", "sneak"], ["melee", "sneak", "cooking"]):
        with pytest.raises(RulesError, match="tags"):
            Build(name="X", special=made.special, tags=tags)


def test_w3_combat_skills_raise_the_hit_chance_and_the_damage():
    hero = Stage(build(P=2)).hero
    for skill, hits, damage in ((2, 3, 2), (3, 4, 3), (9, 9, 5)):
        hero.skills["firearms"] = skill
        assert current_attack(hero)[2:] == (hits, damage)


def test_w3_barter_buys_at_half_or_sells_at_one_and_a_half():
    stage = Stage()
    stage.site("trader")
    stage.play("barter", "buy leather_armour", "buy knuckles", dice=[1])
    assert stage.hero.caps == 200 - 75 - 50
    stage.next_round()
    stage.play("barter", "discard leather_armour", "discard pistol", dice=[1])
    assert stage.hero.caps == 75 + 75 + 50


@pytest.mark.parametrize("who", ["rival", "companion", "mob"])
def test_w3_medicine_repair_and_steal_work_on_players_companions_and_mobs(who):
    stage = Stage(build(I=6, A=6))
    if who == "rival":
        stage.world.place(figure := stage.rival, stage.near(1))
        stage.give("metal_armour", equip=True, to=figure)
    else:
        figure = (
            stage.companion(stage.rival, 1)
            if who == "companion"
            else stage.mob("raider", 1, hostile=False)
        )
    figure.hp, figure.armour, ap = 1, 0, stage.hero.ap
    stage.play("medicine wounds 1", "repair armour 1", dice=[1, 1])
    assert (figure.hp, figure.armour, stage.hero.ap) == (5, min(6, figure.max_armour), ap - 8)
    stage.play("steal 1", dice=[1] + [1] * (who == "rival"))
    assert stage.hero.ap == ap - 8
    assert stage.world.phase == "loot" if who == "mob" else stage.hero.pack == {"pistol": 2}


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
    stage = Stage(build(L=7))
    stage.site("casino")
    stage.play("site", dice=[(12, d12)])
    assert stage.hero.caps == caps


@pytest.mark.parametrize(("d30", "hp", "armour"), [(4, 16 - 6, 4), (5, 16, 2)])
def test_w4_w5_a_critical_comes_on_luck_in_thirty_triples_and_passes_armour(d30, hp, armour):
    stage = Stage(build(L=4, P=8))
    mob = stage.mob("deathclaw", 4)
    stage.play("attack 1", dice=[(10, 1), (30, d30)])
    assert (mob.hp, mob.armour) == (hp, armour)


def test_w5_armour_is_a_pool_that_goes_first():
    stage = Stage(build(E=5))
    stage.give("leather_armour", equip=True)
    for armour, hp in ((1, 10), (0, 8), (0, 5)):
        apply_damage(stage.hero, 3)
        assert (stage.hero.armour, stage.hero.hp) == (armour, hp)


def test_w6_a_drug_works_whatever_the_roll_and_a_medicine_needs_none():
    stage = Stage(build(S=5, E=6))
    stage.give("buffout", "stimpak")
    stage.play("use buffout", "use stimpak", dice=[(30, 30)])
    assert (stage.hero.special["strength"], stage.hero.addiction) == (8, 1)


@pytest.mark.parametrize("attribute", ATTRIBUTES)
def test_w7_each_attribute_has_one_implant(attribute):
    stage = Stage(restock_rounds=1)
    stage.site("doctor")
    stage.hero.caps, before = 5000, stage.hero.special[attribute]
    stage.play(f"buy {attribute}_implant")
    stage.next_round()
    assert stage.hero.special[attribute] == before + 1
    assert not stage.can(f"buy {attribute}_implant")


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
    stage = Stage()
    stage.site(site)
    stage.hero.level, before = 2, stage.hero.special.copy()
    stage.play("site")
    irradiate(stage.world, stage.hero, 3)
    assert stage.hero.special == before | {attribute: before[attribute] + 2}
    assert (stage.hero.rads, stage.hero.factions_joined) == (0 if immune else 3, 1)


@pytest.mark.parametrize(
    ("armour", "before", "after"),
    [("t51b_armour", 4, 7), ("advanced_power_armour", 4, 8), ("advanced_power_armour", 9, 10)],
)
def test_w7_r2_power_armour_adds_strength_up_to_ten(armour, before, after):
    stage = Stage(build(S=before))
    stage.give(armour)
    stage.play(f"use {armour}")
    assert stage.hero.special["strength"] == after


def test_w8_r8_kills_hacking_and_disarming_give_xp_and_the_excess_carries_over():
    stage = Stage(build(I=3, P=8))
    assert stage.hero.level == 0
    stage.site("computer")
    stage.world.board.traps.append(Trap(stage.near(-1), 4))
    stage.mob("super_mutant", 3).hp = 1
    stage.world.mobs[0].armour, stage.world.mobs[0].robbed = 0, True
    stage.play("site", "move west", "attack 1", dice=[1, 1, *HIT])
    assert (stage.hero.xp, stage.hero.level) == (4 + 2 + 5, 1)
    assert stage.game.legal_moves() == [f"raise {skill}" for skill in SKILLS]
    stage.play("raise sneak", "raise steal")
    assert stage.world.phase == "act"


def test_w8_the_last_twenty_xp_win_at_once():
    stage = Stage()
    stage.hero.xp, stage.hero.level = 101, 5
    stage.site("computer")
    stage.play("site", dice=[1])
    assert (stage.game.winners, stage.world.ending) == ([0], "xp")


@pytest.mark.parametrize(("town", "sign"), [("megaton", 1), ("bad_town", -1)])
def test_w9_karma_decides_who_is_welcome_and_who_is_hated(town, sign):
    stage = Stage()
    stage.town(town)
    stage.site("doctor", stage.world.board.tile_at(stage.hero.at).welcomes)
    guard = stage.mob("guard", -4, hostile=False)
    for change, welcome, hated in (
        (0, False, False),
        (sign, True, False),
        (-2 * sign, False, True),
        (2 * sign, True, False),
    ):
        karma.change(stage.world, stage.hero, change)
        assert (stage.can("site"), stage.can("buy stimpak")) == (welcome, welcome)
        assert (0 in guard.hostile_to) == hated


def test_w10_a_companion_is_won_over_along_a_track_and_then_run_by_the_player():
    stage = Stage(build(C=5))
    stage.site("recruit")
    stage.play("site", dice=[1])
    assert (stage.hero.joining, stage.hero.companions) == (1, [])
    stage.next_round()
    stage.play("site", "end", dice=[1])
    (companion,) = stage.hero.companions
    before = companion.at
    stage.play("move north")
    assert (stage.game.to_act, stage.hero.joining) == (0, 0)
    assert (companion.at, companion.ap) == ((before[0], before[1] - 1), 10)


@pytest.mark.parametrize(("speech", "caps"), [(1, 400), (10, 200)])
def test_w11_one_quest_is_kept_the_rest_go_under_and_speech_raises_the_reward(speech, caps):
    stage = Stage(build(C=5))
    deck = stage.world.decks.quests
    deck.remove(quest := Quest("cache", 2))
    deck.insert(1, quest)
    first, _, third = list(deck)[:3]
    stage.hero.quest = old = deck.pop()
    stage.site("quest")
    stage.play("site", "choose 1", dice=[speech])
    assert (stage.hero.quest, list(deck)[-3:]) == (quest, [first, third, old])
    stage.site("cache")
    stage.play("site")
    assert (stage.hero.caps, stage.hero.karma, stage.hero.quest) == (200 + caps, 2, None)


def test_w11_r7_an_unbound_quest_is_open_to_everyone_and_a_bound_one_is_not():
    stage = Stage()
    stage.rival.quest, stage.rival.reward_raised = Quest("cache", 2), True
    stage.site("cache")
    stage.play("site", "choose 0")
    assert stage.hero.xp >= 5
    assert (stage.hero.karma, stage.rival.karma, stage.rival.quest) == (0, 0, None)
    stage.rival.quest = GIZMOS_QUEST
    kill(stage.world, stage.mob("master", 5), stage.hero)
    assert (stage.rival.quest, stage.rival.dealt_with_master) == (GIZMOS_QUEST, False)


def test_w12_r1_r9_each_shop_has_42_cards_with_its_cover():
    kinds = collections.Counter()
    for name, copies in CONTENT.doctor.items():
        kinds[CONTENT.items[name].kind] += copies
    assert kinds == {"medicine": 16, "drug": 18, "implant": 7}
    assert CONTENT.doctor["stimpak"] == 7
    assert sum(item.trader for item in CONTENT.items.values()) + 1 == 42
    assert sum(item.trader for item in CONTENT.items.values() if item.skill == "energy") == 4


def test_w13_the_loot_deck_has_45_different_cards():
    deck = world_of(0).decks.loot
    kinds = collections.Counter(CONTENT.items[c.item].kind if c.item else "other" for c in deck)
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
    assert {c for c in deck if not c.item} == {
        Prize(xp=5),
        *(Prize(caps=n) for n in (50, 100, 500, 1000)),
    }
    assert not any(CONTENT.items[card.item].skill == "energy" for card in deck if card.item)


def test_w14_r6_the_map():
    bunkers = set()
    for deal in range(60):
        world = world_of(deal)
        lands = {divmod(n, 5): tile.card.land for n, tile in enumerate(world.board.tiles)}
        shown = {divmod(n, 5) for n, tile in enumerate(world.board.tiles) if tile.revealed}
        starts = {place for place, land in lands.items() if land == "start"}
        assert starts == set(itertools.product((0, 1), repeat=2))
        assert (lands[4, 4], shown) == ("horrigan", starts | {(4, 4)})
        assert all(
            4 in place for place, land in lands.items() if land in ("brotherhood", "enclave")
        )
        assert world.board.tile_at(world.mobs[0].at).card.land == world.mobs[0].kind == "horrigan"
        assert [t.card.land for t in world.board.tiles if t.card.boss == "master"] == ["mariposa"]
        bunkers |= {place for place, land in lands.items() if land == "brotherhood"}
    assert len(bunkers) == 8


def test_w15_the_shops_lie_face_up_and_the_other_decks_are_shuffled():
    worlds = [world_of(deal) for deal in range(4)]
    for deck in ("loot", "enemies", "computers", "quests"):
        orders = [tuple(getattr(world.decks, deck)) for world in worlds]
        assert len(set(orders)) > 1
        assert len({tuple(sorted(order)) for order in orders}) == 1
    assert sum(Game().position(1)["stock"].values()) == 41 + 41


def test_w16_revealing_is_free_and_a_token_that_lands_on_a_mob_is_skipped():
    stage = Stage()
    tile, ap = hidden_tile_to_the_east(stage), stage.hero.ap
    stage.play("move east", dice=[6, 6, 6, 6, 6, 1])
    assert (tile.revealed, stage.hero.ap) == (True, ap - 1)
    assert [(mob.kind, mob.at) for mob in stage.world.mobs] == [
        ("token", (30, 22)),
        ("token", (30, 17)),
    ]


@pytest.mark.parametrize(
    ("start", "way", "at"),
    [((27, 14), "south", (29, 22)), ((27, 25), "north", (26, 17)), ((33, 20), "west", (25, 21))],
)
def test_w16_the_dice_count_from_the_heros_side(start, way, at):
    stage = Stage()
    hidden_tile_to_the_east(stage, tokens=1)
    stage.world.place(stage.hero, start)
    stage.play(f"move {way}", dice=[6, 2])
    assert stage.world.mobs[0].at == at


def test_w17_the_order_is_by_perception_with_ties_at_random_and_stays():
    orders = {tuple(h.build.name for h in world_of(deal, players=4).order) for deal in range(9)}
    assert orders == {("Thief", "Scientist", "Bruiser", "Diplomat")}
    assert {world_of(deal, heroes="thief").order[0].owner for deal in range(9)} == {0, 1}
    stage = Stage(build(P=1))
    stage.next_round()
    assert stage.game.to_act == 0


def test_w17_each_player_picks_a_start_just_before_their_first_turn():
    game = Game(Rules(players=4), 0)
    for left in (4, 3, 2):
        assert game.legal_moves() == [f"choose {n}" for n in range(left)]
        assert sum(hero["at"] is None for hero in game.position()["heroes"]) == left
        game.play("choose 1")
        game.play("end")
    assert {tuple(hero["at"]) for hero in game.position()["heroes"]} == set(START_SQUARES)


def test_w17_companions_act_after_the_hero_in_any_order():
    stage = Stage(build(C=8))
    first, second = stage.companion(stage.hero, 2), stage.companion(stage.hero, -2)
    stage.play("end", "choose 1", "move north", "end", "move south", "end")
    assert (first.at, second.at, stage.game.to_act) == ((22, 21), (18, 19), 1)


def test_w18_ground_water_and_swamp():
    stage = Stage(build(A=5))
    stage.world.board.terrain |= {stage.near(2): WATER, stage.near(3): SWAMP}
    for ap, rads in ((10, 0), (8, 2), (5, 6)):
        stage.play("move east")
        assert (stage.hero.ap, stage.hero.rads) == (ap, rads)
    stage.hero.ap = 1
    moves = [way for way in ("north", "east", "south", "west") if stage.can(f"move {way}")]
    assert moves == ["north", "east", "south"]


def test_w18_figures_can_be_passed_but_not_stood_on():
    stage = Stage(build(A=5))
    stage.mob("guard", 1, hostile=False)
    stage.companion(stage.rival, 2)
    stage.world.place(stage.rival, stage.near(3))
    stage.hero.ap = 3
    assert not stage.can("move east")
    stage.hero.ap = 4
    stage.play("move east")
    assert (stage.hero.at, stage.hero.ap) == ((24, 20), 0)


def test_w19_r10_death_costs_the_items_and_keeps_the_rest():
    stage = Stage(build(C=5))
    hero, companion = stage.hero, stage.companion(stage.hero, 3)
    stage.give("rifle", "metal_armour", equip=True)
    kept = {"xp": 30, "level": 2, "karma": 3, "faction": "enclave", "implants": ["luck_implant"]}
    vars(hero).update(kept)
    stage.world.board.traps.append(Trap(stage.near(1), 32))
    stage.play("move east", dice=[MISS])
    assert (stage.game.to_act, hero.on_board) == (1, False)
    stage.play("end")
    assert (hero.at, hero.hp, hero.pack) == (hero.start, hero.max_hp, {"pistol": 1})
    assert (vars(hero).items() >= kept.items(), hero.companions) == (True, [companion])


@pytest.mark.parametrize(("story", "winners"), [("wesker", [0]), ("broken_chip", [])])
def test_w20_the_first_to_bring_a_chip_home_wins(story, winners):
    stage = Stage()
    stage.hero.story.append(story)
    stage.world.place(stage.hero, (11, 8))
    stage.play("move west")
    assert not stage.game.over
    stage.play("move west")
    assert stage.game.winners == winners


def test_w20_players_may_fight_each_other():
    stage = Stage()
    stage.world.place(stage.rival, stage.near(2))
    stage.rival.hp = 1
    stage.play("attack 1", dice=HIT)
    assert (stage.rival.on_board, stage.hero.karma, stage.hero.xp) == (False, -2, 0)


class TestH18ChipSources:
    @pytest.mark.parametrize("boss", ["horrigan", "wesker"])
    @pytest.mark.parametrize(("barter", "price"), [(10, 4000), (1, 2000)])
    def test_a_e_buying_in_one_payment(self, boss, barter, price):
        stage = Stage()
        stage.mob(boss, 1, hostile=False)
        stage.hero.caps = price - 1
        stage.play("barter", dice=[barter])
        assert not stage.can("buy chip")
        stage.hero.caps = price
        stage.play("buy chip")
        assert (stage.hero.chips, stage.hero.caps) == ([boss], 0)

    @pytest.mark.parametrize("boss", ["horrigan", "wesker"])
    def test_a_e_stealing(self, boss):
        stage = Stage()
        mob = stage.mob(boss, 1, hostile=False)
        stage.hero.skills["steal"] = 8
        stage.play("steal 1", dice=[2])
        assert (stage.hero.chips, mob.has_chip, mob.hostile_to) == ([boss], False, set())

    def test_a_horrigan_starts_neutral_and_can_be_killed(self):
        assert world_of(0).mobs[0].hostile_to == set()
        stage = Stage()
        mob = stage.mob("horrigan", 2, hostile=False)
        mob.hp, mob.armour = 1, 0
        stage.play("attack 1", dice=HIT)
        assert stage.hero.chips == ["horrigan"]

    @pytest.mark.parametrize("mender", ["hero", "harris"])
    def test_b_the_broken_chip(self, mender):
        stage = Stage()
        stage.hero.skills |= {"lockpick": 7, "repair": 7}
        stage.site("strongroom")
        stage.play("site", dice=[1])
        assert stage.hero.story == ["broken_chip"]
        stage.site("harris")
        stage.hero.caps = 1000
        stage.play(
            *(["site"] if mender == "harris" else ["use broken_chip"]),
            dice=[1] * (mender == "hero"),
        )
        assert (stage.hero.story, stage.hero.caps) == (["mended"], 1000 * (mender == "hero"))

    def test_c_the_holy_grenade(self):
        stage = Stage()
        stage.give("holy_grenade")
        stage.site("bunker")
        stage.hero.level = 2
        stage.play("site")
        stage.next_round()
        stage.play("site")
        assert (stage.hero.chips, stage.hero.pack) == (["bunker"], {"pistol": 1})

    @pytest.mark.parametrize("deed", ["attack 1", "talk 1"])
    def test_d_gizmos_quest(self, deed):
        stage = Stage(build(I=1, L=2))
        stage.site("gizmo")
        stage.play("site", dice=[MISS])
        stage.next_round()
        assert not stage.can("site")
        master = stage.mob("master", 3, hostile=False)
        master.hp, master.armour, master.robbed, stage.hero.skills["speech"] = 1, 0, True, 7
        stage.hero.level = 5
        stage.play(deed, "site", dice=HIT if deed == "attack 1" else [1])
        assert (stage.hero.chips, stage.hero.caps) == (["gizmo"], 400)
        stage.next_round()
        assert not stage.can("site")

    def test_f_all_three_computer_cards(self):
        stage = Stage()
        stage.hero.level = 5
        for _ in range(6):
            stage.site("computer")
            stage.play("site", dice=[1])
            stage.next_round()
        assert (stage.hero.story, stage.hero.caps) == (["keys"], 800)


def test_w22_sight_starts_combat_draws_a_card_and_a_slower_mob_goes_second():
    stage = Stage(build(P=9))
    token = stage.mob("token", 5)
    stage.world.decks.enemies.appendleft("raider")
    stage.play("move east")
    assert token.kind == "token"
    stage.play("move east", "move north", "sneak", dice=[MISS])
    assert (token.kind, token.engaged_with, token.fights[0].turns) == ("raider", 0, 0)
    stage.play("end", dice=[MISS, MISS])
    assert token.fights[0].turns == 1


def test_w22_after_an_interruption_the_hero_resumes_and_the_mob_does_not_act_again():
    stage = Stage(build(P=2, C=8))
    raider = stage.mob("raider", 4)
    stage.play("move east", dice=[MISS, MISS])
    assert stage.can("talk 1")
    stage.play("end")
    assert (raider.fights[0].turns, stage.game.to_act, stage.can("talk 1")) == (1, 1, False)


def test_w23_a_neutral_mob_answers_only_a_crime_and_guards_a_killing_in_town():
    stage = Stage(build(P=9))
    stage.town("megaton")
    guard = stage.mob("guard", -2, hostile=False)
    stage.next_round()
    assert guard.engaged_with == -1
    stage.mob("rat", 1).hp = 1
    stage.play("attack 1", dice=HIT)
    assert (guard.hostile_to, guard.engaged_with) == ({0}, 0)


def test_w23_r5_a_mob_takes_a_shortest_path_at_random_and_attacks_in_range():
    ends = set()
    for picks in ([1, 1], [2, 2]):
        stage = Stage()
        rat = stage.mob("rat", 2, 2, engaged=True)
        stage.play("end", dice=[*picks, MISS])
        ends.add(rat.at)
    assert ends == {(20, 21), (21, 20)}


@pytest.mark.parametrize(("gap", "chases"), [(10, True), (11, False)])
def test_w23_r4_a_mob_always_chases_once_and_then_gives_up_at_eleven(gap, chases):
    stage = Stage()
    rat = stage.mob("rat", gap + 8, engaged=True)
    stage.next_round()
    assert distance(rat.at, stage.hero.at) == gap
    stage.next_round()
    assert (rat.engaged_with == 0, distance(rat.at, stage.hero.at)) == (
        chases,
        2 if chases else gap,
    )


@pytest.mark.parametrize(
    ("weapon", "dice", "wear"),
    [("pistol", [MISS], 1), ("pistol", HIT, 1), ("knife", [MISS], 0), ("knife", HIT, 1)],
)
def test_h19_attacks_wear_a_weapon_except_for_melee_misses(weapon, dice, wear):
    stage = Stage()
    stage.give(weapon, equip=True)
    stage.mob("deathclaw", 1, engaged=True)
    stage.play("attack 1", dice=dice)
    assert stage.hero.wear.get(weapon, 0) == wear


def test_r3_resisted_doses_never_kill():
    stage = Stage(build(E=2))
    stage.world.dice = LoadedDice(*[(30, 7)] * 9)
    stage.give(*["jet"] * 9)
    for _ in range(9):
        drugs.consume(stage.world, stage.hero, "jet")
    assert (stage.hero.on_board, stage.hero.addiction) == (True, 0)


def test_w18_w16_hold_throughout_random_play():
    for game in walk(Rules(players=4, max_rounds=15), 0):
        world = game._engine.world
        figures = [*world.mobs, *(hero for hero in world.heroes if hero.on_board)]
        assert world.occupants == {figure.at: figure for figure in figures}
        assert world.occupants.keys() <= world.board.open
