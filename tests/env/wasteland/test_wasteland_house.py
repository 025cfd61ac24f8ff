"""Wasteland's house rules, where the tests of the printed ones do not reach."""

import pytest

from mutant_env.wasteland.constants import SKILLS
from mutant_env.wasteland.mechanics import karma, levels, skill_checks
from mutant_env.wasteland.mechanics.combat import current_attack
from mutant_env.wasteland.state.board import WATER, Trap
from mutant_env.wasteland.state.decks import GIZMOS_QUEST, Prize
from mutant_env.wasteland.state.figures import Fight
from wasteland_helpers import HIT, MISS, Scenario, hidden_tile_to_the_east, make_build


def test_h1_nobody_leaves_the_board_or_passes_into_a_hidden_tile():
    scenario = Scenario()
    hidden_tile_to_the_east(scenario)
    scenario.add_mob("guard", 1, hostile=False)
    assert not scenario.is_legal("move east")
    scenario.world.place(scenario.hero, (0, 0))
    assert [scenario.is_legal(f"move {direction}") for direction in ("north", "west", "east")] == [
        False,
        False,
        True,
    ]


def test_h2_a_guard_steps_off_a_site():
    scenario = Scenario()
    tile = hidden_tile_to_the_east(scenario, "bad_town", tokens=0)
    scenario.add_site("doctor")
    tile.sites = {(30, 22): scenario.world.board.sites.popitem()[1]}
    scenario.play("move east", dice=[6, 6, 6, 1])
    assert [mob.at for mob in scenario.world.mobs] == [(29, 22), (30, 17)]


def test_h3_a_ten_always_fails_and_only_the_best_gear_counts():
    scenario = Scenario(make_build(I=4))
    scenario.give("repair_kit", "super_repair_kit")
    assert [
        skill_checks.success_threshold(scenario.hero, "repair", penalty) for penalty in (0, 6)
    ] == [6, 0]
    scenario.hero.skills["repair"] = 9
    assert [
        skill_checks.success_threshold(scenario.hero, "repair", penalty) for penalty in (0, 6)
    ] == [9, 7]


def test_h3_h5_a_skill_is_tried_once_a_turn_and_a_failure_leaves_the_site():
    scenario = Scenario()
    scenario.add_site("lock")
    ap = scenario.hero.ap
    scenario.play("site", dice=[MISS])
    scenario.add_site("strongroom")
    assert (scenario.is_legal("site"), scenario.hero.ap) == (False, ap)
    scenario.add_site("lock")
    scenario.next_round()
    scenario.play("site", "choose 0", dice=[1])
    assert scenario.world.board.sites == {}


def test_h4_a_skill_takes_one_point_a_level_and_unusable_points_lapse():
    scenario = Scenario(make_build(I=6))
    scenario.hero.skills = dict.fromkeys(SKILLS, 9) | {"melee": 1, "sneak": 8}
    levels.gain_xp(scenario.world, scenario.hero, 25)
    scenario.play("move east", "raise melee")
    assert scenario.game.legal_moves() == ["raise sneak"]
    scenario.play("raise sneak", "raise melee")
    assert (scenario.hero.skills["melee"], scenario.world.phase) == (3, "act")


def test_h4_h6_changing_faction_clamps_and_happens_at_most_twice():
    scenario = Scenario(make_build(E=4))
    scenario.add_site("bunker")
    assert not scenario.is_legal("site")
    scenario.hero.level = 2
    scenario.play("site")
    scenario.hero.hp, scenario.hero.rads, scenario.hero.addiction = 12, 22, 3
    scenario.add_site("barracks")
    scenario.play("site")
    assert (scenario.hero.hp, scenario.hero.rads, scenario.hero.addiction) == (8, 18, 2)
    scenario.add_site("vat")
    assert not scenario.is_legal("site")


def test_h6_a_mutation_is_final():
    scenario = Scenario()
    scenario.hero.level, scenario.hero.faction, scenario.hero.factions_joined = 2, "ghoul", 1
    scenario.add_site("bunker")
    assert not scenario.is_legal("site")


def test_h6_h12_discounts_multiply_and_wesker_sells_only_to_the_good():
    scenario = Scenario()
    scenario.hero.faction, scenario.hero.caps = "enclave", 4000
    scenario.set_tile("megaton")
    scenario.add_mob("wesker", -1, hostile=False)
    assert not scenario.is_legal("buy chip")
    scenario.set_tile("horrigan")
    scenario.add_mob("horrigan", 1, hostile=False)
    scenario.play("barter", "buy chip", dice=[1])
    assert (scenario.hero.chips, scenario.hero.caps) == (["horrigan"], 3000)


def test_h5_the_doctor_cures_everything():
    scenario = Scenario()
    scenario.add_site("doctor")
    scenario.hero.hp, scenario.hero.rads, scenario.hero.addiction = 1, 9, 1
    scenario.play("site")
    hero = scenario.hero
    assert (hero.hp, hero.rads, hero.addiction, hero.caps) == (hero.max_hp, 0, 0, 100)


def test_h7_guards_forget_karma_but_not_a_crime_and_karma_stops_at_five():
    scenario = Scenario(make_build(P=9))
    scenario.set_tile("bad_town")
    guard = scenario.add_mob("guard", 1, hostile=False)
    scenario.play("steal 1", dice=[MISS])
    assert (scenario.hero.karma, guard.engaged_with) == (-1, 0)
    for change, total in ((9, 5), (-20, -5)):
        karma.change(scenario.world, scenario.hero, change)
        assert (scenario.hero.karma, guard.hostile_to) == (total, {0})


def test_h8_worn_out_weapons_and_spent_explosives_leave_the_fists():
    scenario = Scenario(make_build(P=9))
    scenario.add_mob("horrigan", 1, engaged=True)
    scenario.hero.wear["pistol"] = 11
    scenario.play("attack 1", dice=[MISS])
    assert current_attack(scenario.hero)[:2] == (3, 1)
    scenario.give("grenade")
    scenario.play("use grenade", "attack 1", dice=[MISS])
    assert (scenario.hero.pack, scenario.hero.wielding, scenario.is_legal("use pistol")) == (
        {"pistol": 1},
        "",
        False,
    )


def test_h9_an_attacker_takes_over_and_an_idle_boss_goes_home_restored():
    scenario = Scenario()
    boss = scenario.add_mob("wesker", 4)
    boss.fights, boss.home = {1: Fight()}, (35, 35)
    scenario.play("attack 1", dice=HIT)
    assert (boss.engaged_with, boss.armour < boss.max_armour) == (0, True)
    boss.fights[0].turns = 1
    scenario.world.place(scenario.hero, (2, 20))
    scenario.play("end")
    assert (boss.at, boss.armour, boss.hostile_to) == ((35, 35), boss.max_armour, {0, 1})


def test_h9_a_mob_backs_up_from_an_occupied_square():
    scenario = Scenario()
    scenario.add_mob("guard", 1, hostile=False)
    rat = scenario.add_mob("rat", 4, engaged=True)
    scenario.play("end")
    assert rat.at == scenario.offset_square(2)


def test_h10_a_companions_kill_is_its_owners_but_a_chip_falls_where_it_was():
    scenario = Scenario(make_build(C=5, I=1))
    scenario.add_companion(scenario.hero, 6)
    boss = scenario.add_mob("wesker", 10)
    boss.hp, boss.armour = 1, 0
    scenario.world.board.terrain[scenario.offset_square(6, 1)] = WATER
    scenario.play("end", "attack 1", "raise melee", "move south", dice=HIT)
    assert (scenario.hero.xp, scenario.hero.chips, scenario.hero.rads) == (10, [], 0)
    assert scenario.world.board.dropped == {boss.at: ["wesker"]}
    assert {move.split()[0] for move in scenario.game.legal_moves()} == {"end", "move"}


def test_h11_sneaking_hides_from_mobs_and_far_rivals_until_an_attack():
    scenario = Scenario(make_build(P=9))
    rat = scenario.add_mob("rat", 4)
    scenario.world.place(scenario.rival, scenario.offset_square(-1))
    scenario.play("sneak", "move east", "end", dice=[1])
    assert (rat.engaged_with, scenario.is_legal("attack 1")) == (-1, False)
    scenario.play("end", "sneak", "attack 1", dice=[1, MISS])
    assert rat.engaged_with == 0


def test_h11_talk_calms_a_mob_for_that_player_and_failing_with_the_master_is_a_crime():
    scenario = Scenario(make_build(C=8, P=9))
    rat = scenario.add_mob("rat", 3, engaged=True)
    scenario.play("talk 1", dice=[2])
    assert (rat.hostile_to, rat.engaged_with) == ({1}, -1)
    scenario.next_round()
    master = scenario.add_mob("master", 2, hostile=False)
    assert not scenario.is_legal("talk 1")
    scenario.hero.quest = GIZMOS_QUEST
    scenario.play("talk 1", dice=[1])
    assert (master.engaged_with, scenario.hero.karma) == (0, -1)


@pytest.mark.parametrize(("d10", "stolen"), [(1, ["gizmo"]), (2, [])])
def test_h11_a_rivals_chip_is_hard_to_steal_and_goes_first(d10, stolen):
    scenario = Scenario("thief")
    scenario.world.place(scenario.rival, scenario.offset_square(1))
    scenario.rival.story, scenario.hero.skills["steal"] = ["key", "gizmo"], 9
    scenario.play("steal 1", dice=[d10])
    assert (scenario.hero.story, scenario.rival.story[0]) == (stolen, "key")


def test_h11_two_traps_a_player_and_a_mine_kills_for_its_owner():
    scenario = Scenario(make_build(L=6))
    for direction in ("north", "west"):
        scenario.play(f"lay {direction}", dice=[1])
        scenario.next_round()
    scenario.give("mine")
    scenario.play("lay east", "move east", "move west", dice=[1])
    assert scenario.world.board.traps == [
        Trap(scenario.offset_square(-1), 4, 0),
        Trap(scenario.offset_square(1), 11, 0),
    ]
    scenario.add_mob("radscorpion", 3, engaged=True)
    scenario.play("end")
    assert (scenario.world.mobs, scenario.hero.xp, "mine" in scenario.hero.pack) == ([], 3, False)


def test_h11_a_choice_earned_outside_a_turn_waits_for_the_next():
    scenario = Scenario()
    scenario.world.board.traps.append(Trap(scenario.offset_square(6), 20, 0))
    scenario.add_mob("raider", 7, engaged=True)
    scenario.play("end")
    assert (scenario.game.to_act, scenario.world.phase) == (1, "act")
    scenario.play("end")
    assert (scenario.game.to_act, scenario.world.phase) == (0, "loot")


def test_h12_the_stock_is_shared_and_refills_and_the_grenade_cannot_be_sold():
    scenario = Scenario()
    scenario.add_site("trader")
    scenario.give("holy_grenade")
    scenario.play("buy knife")
    assert not any(
        map(scenario.is_legal, ("buy knife", "buy stimpak", "discard holy_grenade", "site"))
    )
    while not scenario.is_legal("buy knife"):
        scenario.next_round()
    assert scenario.world.round == 11


def test_h13_a_timed_effect_lasts_three_turns_and_a_repeat_only_resets_it():
    scenario = Scenario(make_build(A=5))
    scenario.give("jet", "jet")
    scenario.play("use jet", "use jet", dice=[1, 1])
    ap_by_turn = [scenario.hero.ap]
    for _ in range(3):
        scenario.next_round()
        ap_by_turn.append(scenario.hero.ap)
    assert ap_by_turn == [11 + 3 - 2, 14, 14, 11]


@pytest.mark.parametrize(
    ("d6", "hp", "rads", "boosts"),
    [
        (1, 2, 0, []),
        (2, 5, 6, []),
        (3, 12, 0, []),
        (4, 5, 0, ["strength"]),
        (5, 5, 0, ["ap"]),
        (6, 5, 0, ["damage"]),
    ],
)
def test_h13_the_unknown_syringe(d6, hp, rads, boosts):
    scenario = Scenario(make_build(E=6))
    scenario.give("unknown_syringe")
    scenario.hero.hp = 5
    scenario.play("use unknown syringe", dice=[(6, d6), (30, 1)])
    assert (scenario.hero.hp, scenario.hero.rads, list(scenario.hero.boosts)) == (hp, rads, boosts)


def test_h15_an_empty_loot_deck_is_rebuilt_and_caps_pay_at_once():
    scenario = Scenario(make_build(L=4))
    deck = scenario.world.decks
    deck.loot.clear()
    deck.loot.append(Prize(caps=500))
    scenario.add_site("cache")
    scenario.play("site", "choose 0")
    assert (scenario.hero.caps, len(deck.loot)) == (700, 45)


def test_h16_story_items_wait_where_their_carrier_died():
    scenario = Scenario()
    scenario.world.place(scenario.rival, scenario.offset_square(1))
    scenario.rival.hp, scenario.rival.story = 1, ["key", "bunker"]
    chaser = scenario.add_mob("rat", 9)
    chaser.fights[1] = Fight()
    scenario.play("attack 1", "move east", dice=HIT)
    assert (scenario.hero.story, scenario.rival.caps, chaser.engaged_with) == (
        ["key", "bunker"],
        0,
        -1,
    )


@pytest.mark.parametrize(
    ("story", "xp", "shares"), [([], 9, [1, 0]), ([], 5, [0.5, 0.5]), (["keys"], 9, [0, 1])]
)
def test_h17_at_the_limit_a_chip_ranks_first_and_then_xp(story, xp, shares):
    scenario = Scenario(max_rounds=2)
    scenario.hero.xp, scenario.rival.xp, scenario.rival.story = xp, 5, story
    scenario.next_round()
    assert (scenario.game.win_shares().tolist(), scenario.world.ending) == (shares, "limit")
