"""Wasteland's house rules, where the tests of the printed ones do not reach."""

import pytest

from mutant_env.wasteland.constants import SKILLS
from mutant_env.wasteland.mechanics import karma, levels, skill_checks
from mutant_env.wasteland.mechanics.combat import current_attack
from mutant_env.wasteland.state.board import WATER, Trap
from mutant_env.wasteland.state.decks import GIZMOS_QUEST, Prize
from mutant_env.wasteland.state.figures import Fight
from test_wasteland_printed import HIT, MISS, hidden_tile_to_the_east
from wastes import Stage, build


def test_h1_nobody_leaves_the_board_or_passes_into_a_hidden_tile():
    stage = Stage()
    hidden_tile_to_the_east(stage)
    stage.mob("guard", 1, hostile=False)
    assert not stage.can("move east")
    stage.world.place(stage.hero, (0, 0))
    assert [stage.can(f"move {way}") for way in ("north", "west", "east")] == [False, False, True]


def test_h2_a_guard_steps_off_a_site():
    stage = Stage()
    tile = hidden_tile_to_the_east(stage, "bad_town", tokens=0)
    stage.site("doctor")
    tile.sites = {(30, 22): stage.world.board.sites.popitem()[1]}
    stage.play("move east", dice=[6, 6, 6, 1])
    assert [mob.at for mob in stage.world.mobs] == [(29, 22), (30, 17)]


def test_h3_a_ten_always_fails_and_only_the_best_gear_counts():
    stage = Stage(build(I=4))
    stage.give("repair_kit", "super_repair_kit")
    assert [
        skill_checks.success_threshold(stage.hero, "repair", penalty) for penalty in (0, 6)
    ] == [6, 0]
    stage.hero.skills["repair"] = 9
    assert [
        skill_checks.success_threshold(stage.hero, "repair", penalty) for penalty in (0, 6)
    ] == [9, 7]


def test_h3_h5_a_skill_is_tried_once_a_turn_and_a_failure_leaves_the_site():
    stage = Stage()
    stage.site("lock")
    ap = stage.hero.ap
    stage.play("site", dice=[MISS])
    stage.site("strongroom")
    assert (stage.can("site"), stage.hero.ap) == (False, ap)
    stage.site("lock")
    stage.next_round()
    stage.play("site", "choose 0", dice=[1])
    assert stage.world.board.sites == {}


def test_h4_a_skill_takes_one_point_a_level_and_unusable_points_lapse():
    stage = Stage(build(I=6))
    stage.hero.skills = dict.fromkeys(SKILLS, 9) | {"melee": 1, "sneak": 8}
    levels.gain_xp(stage.world, stage.hero, 25)
    stage.play("move east", "raise melee")
    assert stage.game.legal_moves() == ["raise sneak"]
    stage.play("raise sneak", "raise melee")
    assert (stage.hero.skills["melee"], stage.world.phase) == (3, "act")


def test_h4_h6_changing_faction_clamps_and_happens_at_most_twice():
    stage = Stage(build(E=4))
    stage.site("bunker")
    assert not stage.can("site")
    stage.hero.level = 2
    stage.play("site")
    stage.hero.hp, stage.hero.rads, stage.hero.addiction = 12, 22, 3
    stage.site("barracks")
    stage.play("site")
    assert (stage.hero.hp, stage.hero.rads, stage.hero.addiction) == (8, 18, 2)
    stage.site("vat")
    assert not stage.can("site")


def test_h6_a_mutation_is_final():
    stage = Stage()
    stage.hero.level, stage.hero.faction, stage.hero.factions_joined = 2, "ghoul", 1
    stage.site("bunker")
    assert not stage.can("site")


def test_h6_h12_discounts_multiply_and_wesker_sells_only_to_the_good():
    stage = Stage()
    stage.hero.faction, stage.hero.caps = "enclave", 4000
    stage.town("megaton")
    stage.mob("wesker", -1, hostile=False)
    assert not stage.can("buy chip")
    stage.town("horrigan")
    stage.mob("horrigan", 1, hostile=False)
    stage.play("barter", "buy chip", dice=[1])
    assert (stage.hero.chips, stage.hero.caps) == (["horrigan"], 3000)


def test_h5_the_doctor_cures_everything():
    stage = Stage()
    stage.site("doctor")
    stage.hero.hp, stage.hero.rads, stage.hero.addiction = 1, 9, 1
    stage.play("site")
    hero = stage.hero
    assert (hero.hp, hero.rads, hero.addiction, hero.caps) == (hero.max_hp, 0, 0, 100)


def test_h7_guards_forget_karma_but_not_a_crime_and_karma_stops_at_five():
    stage = Stage(build(P=9))
    stage.town("bad_town")
    guard = stage.mob("guard", 1, hostile=False)
    stage.play("steal 1", dice=[MISS])
    assert (stage.hero.karma, guard.engaged_with) == (-1, 0)
    for change, total in ((9, 5), (-20, -5)):
        karma.change(stage.world, stage.hero, change)
        assert (stage.hero.karma, guard.hostile_to) == (total, {0})


def test_h8_worn_out_weapons_and_spent_explosives_leave_the_fists():
    stage = Stage(build(P=9))
    stage.mob("horrigan", 1, engaged=True)
    stage.hero.wear["pistol"] = 11
    stage.play("attack 1", dice=[MISS])
    assert current_attack(stage.hero)[:2] == (3, 1)
    stage.give("grenade")
    stage.play("use grenade", "attack 1", dice=[MISS])
    assert (stage.hero.pack, stage.hero.wielding, stage.can("use pistol")) == (
        {"pistol": 1},
        "",
        False,
    )


def test_h9_an_attacker_takes_over_and_an_idle_boss_goes_home_restored():
    stage = Stage()
    boss = stage.mob("wesker", 4)
    boss.fights, boss.home = {1: Fight()}, (35, 35)
    stage.play("attack 1", dice=HIT)
    assert (boss.engaged_with, boss.armour < boss.max_armour) == (0, True)
    boss.fights[0].turns = 1
    stage.world.place(stage.hero, (2, 20))
    stage.play("end")
    assert (boss.at, boss.armour, boss.hostile_to) == ((35, 35), boss.max_armour, {0, 1})


def test_h9_a_mob_backs_up_from_an_occupied_square():
    stage = Stage()
    stage.mob("guard", 1, hostile=False)
    rat = stage.mob("rat", 4, engaged=True)
    stage.play("end")
    assert rat.at == stage.near(2)


def test_h10_a_companions_kill_is_its_owners_but_a_chip_falls_where_it_was():
    stage = Stage(build(C=5, I=1))
    stage.companion(stage.hero, 6)
    boss = stage.mob("wesker", 10)
    boss.hp, boss.armour = 1, 0
    stage.world.board.terrain[stage.near(6, 1)] = WATER
    stage.play("end", "attack 1", "raise melee", "move south", dice=HIT)
    assert (stage.hero.xp, stage.hero.chips, stage.hero.rads) == (10, [], 0)
    assert stage.world.board.dropped == {boss.at: ["wesker"]}
    assert {move.split()[0] for move in stage.game.legal_moves()} == {"end", "move"}


def test_h11_sneaking_hides_from_mobs_and_far_rivals_until_an_attack():
    stage = Stage(build(P=9))
    rat = stage.mob("rat", 4)
    stage.world.place(stage.rival, stage.near(-1))
    stage.play("sneak", "move east", "end", dice=[1])
    assert (rat.engaged_with, stage.can("attack 1")) == (-1, False)
    stage.play("end", "sneak", "attack 1", dice=[1, MISS])
    assert rat.engaged_with == 0


def test_h11_talk_calms_a_mob_for_that_player_and_failing_with_the_master_is_a_crime():
    stage = Stage(build(C=8, P=9))
    rat = stage.mob("rat", 3, engaged=True)
    stage.play("talk 1", dice=[2])
    assert (rat.hostile_to, rat.engaged_with) == ({1}, -1)
    stage.next_round()
    master = stage.mob("master", 2, hostile=False)
    assert not stage.can("talk 1")
    stage.hero.quest = GIZMOS_QUEST
    stage.play("talk 1", dice=[1])
    assert (master.engaged_with, stage.hero.karma) == (0, -1)


@pytest.mark.parametrize(("d10", "stolen"), [(1, ["gizmo"]), (2, [])])
def test_h11_a_rivals_chip_is_hard_to_steal_and_goes_first(d10, stolen):
    stage = Stage("thief")
    stage.world.place(stage.rival, stage.near(1))
    stage.rival.story, stage.hero.skills["steal"] = ["key", "gizmo"], 9
    stage.play("steal 1", dice=[d10])
    assert (stage.hero.story, stage.rival.story[0]) == (stolen, "key")


def test_h11_two_traps_a_player_and_a_mine_kills_for_its_owner():
    stage = Stage(build(L=6))
    for way in ("north", "west"):
        stage.play(f"lay {way}", dice=[1])
        stage.next_round()
    stage.give("mine")
    stage.play("lay east", "move east", "move west", dice=[1])
    assert stage.world.board.traps == [Trap(stage.near(-1), 4, 0), Trap(stage.near(1), 11, 0)]
    stage.mob("radscorpion", 3, engaged=True)
    stage.play("end")
    assert (stage.world.mobs, stage.hero.xp, "mine" in stage.hero.pack) == ([], 3, False)


def test_h11_a_choice_earned_outside_a_turn_waits_for_the_next():
    stage = Stage()
    stage.world.board.traps.append(Trap(stage.near(6), 20, 0))
    stage.mob("raider", 7, engaged=True)
    stage.play("end")
    assert (stage.game.to_act, stage.world.phase) == (1, "act")
    stage.play("end")
    assert (stage.game.to_act, stage.world.phase) == (0, "loot")


def test_h12_the_stock_is_shared_and_refills_and_the_grenade_cannot_be_sold():
    stage = Stage()
    stage.site("trader")
    stage.give("holy_grenade")
    stage.play("buy knife")
    assert not any(map(stage.can, ("buy knife", "buy stimpak", "discard holy_grenade", "site")))
    while not stage.can("buy knife"):
        stage.next_round()
    assert stage.world.round == 11


def test_h13_a_timed_effect_lasts_three_turns_and_a_repeat_only_resets_it():
    stage = Stage(build(A=5))
    stage.give("jet", "jet")
    stage.play("use jet", "use jet", dice=[1, 1])
    seen = [stage.hero.ap]
    for _ in range(3):
        stage.next_round()
        seen.append(stage.hero.ap)
    assert seen == [11 + 3 - 2, 14, 14, 11]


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
    stage = Stage(build(E=6))
    stage.give("unknown_syringe")
    stage.hero.hp = 5
    stage.play("use unknown syringe", dice=[(6, d6), (30, 1)])
    assert (stage.hero.hp, stage.hero.rads, list(stage.hero.boosts)) == (hp, rads, boosts)


def test_h15_an_empty_loot_deck_is_rebuilt_and_caps_pay_at_once():
    stage = Stage(build(L=4))
    deck = stage.world.decks
    deck.loot.clear()
    deck.loot.append(Prize(caps=500))
    stage.site("cache")
    stage.play("site", "choose 0")
    assert (stage.hero.caps, len(deck.loot)) == (700, 45)


def test_h16_story_items_wait_where_their_carrier_died():
    stage = Stage()
    stage.world.place(stage.rival, stage.near(1))
    stage.rival.hp, stage.rival.story = 1, ["key", "bunker"]
    chaser = stage.mob("rat", 9)
    chaser.fights[1] = Fight()
    stage.play("attack 1", "move east", dice=HIT)
    assert (stage.hero.story, stage.rival.caps, chaser.engaged_with) == (["key", "bunker"], 0, -1)


@pytest.mark.parametrize(
    ("story", "xp", "shares"), [([], 9, [1, 0]), ([], 5, [0.5, 0.5]), (["keys"], 9, [0, 1])]
)
def test_h17_at_the_limit_a_chip_ranks_first_and_then_xp(story, xp, shares):
    stage = Stage(max_rounds=2)
    stage.hero.xp, stage.rival.xp, stage.rival.story = xp, 5, story
    stage.next_round()
    assert (stage.game.win_shares().tolist(), stage.world.ending) == (shares, "limit")
