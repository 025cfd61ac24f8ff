"""Version 1: the six ways in which it follows the page, and version 0 does not."""

import collections

import pytest

import mutant_agents
from mutant_env import RulesError, View
from mutant_env.games import parse_rules
from mutant_env.wasteland import Game, Rules, RulesV1, Seen, layout
from mutant_env.wasteland.mechanics import quests
from mutant_env.wasteland.mechanics.spawning import reveal
from mutant_env.wasteland.rules import PrintedRules
from mutant_env.wasteland.state.decks import Quest
from mutant_env.wasteland.state.figures import Fight
from wasteland_helpers import HIT, MISS, Scenario, make_build, play_through

DIPLOMAT = make_build(("speech", "barter", "firearms"), C=10, P=9)


def scenario_v1(hero=None, **switches):
    return Scenario(hero, rules_class=RulesV1, **switches)


def seen_by(scenario, seat=0):
    scenario.engine.prepare()
    return Seen(scenario.game.observe(seat))


def check_guards_differ(**switches):
    world = Game(RulesV1(**switches), 0)._engine.world
    for tile in world.board.tiles:
        if tile.card.guards:
            reveal(world, tile, "south")
    guards = [mob for mob in world.mobs if mob.kind == "guard"]
    assert collections.Counter(guard.name for guard in guards) == {
        "Guard": 5,
        "Watchman": 4,
        "Marksman": 2,
        "Sergeant": 1,
    }
    assert all(guard.card == world.content.mobs[guard.name.lower()] for guard in guards)


def test_the_text_gives_a_guard_its_own_card():
    scenario = scenario_v1(make_build())
    scenario.add_mob("marksman", 2, hostile=False).kind = "guard"
    scenario.engine.prepare()
    text = View(scenario.game.rules, scenario.game, 0, 0).text
    (line,) = (line for line in text.splitlines() if "marksman at" in line)
    assert all(fact in line for fact in ("range 6", "perception 8", "3 XP"))


def check_a_keener_mob_interrupts_its_attacker(**switches):
    scenario = scenario_v1(make_build(P=5), **switches)
    guard = scenario.add_mob("guard", 2, hostile=False)
    scenario.play("attack 1", dice=[MISS, MISS, MISS])
    assert (guard.fights, scenario.game.to_act) == ({0: Fight(1, interrupted=True)}, 0)
    # Only once, and in place of its turn.
    scenario.play("attack 1", "end", dice=[MISS])


def check_a_fighting_mob_attacks_a_newcomer(**switches):
    scenario = scenario_v1(make_build(P=9), **switches)
    raider = scenario.add_mob("raider", 4)
    raider.fights[1] = Fight(turns=1)
    scenario.play("move east", "end", dice=[MISS, MISS])
    assert scenario.game.position()["mobs"][0]["fighting"] == [0, 1]


def check_a_mob_joins_with_its_own_card(**switches):
    scenario = scenario_v1(DIPLOMAT, **switches)
    mutant = scenario.add_mob("super_mutant", 2, engaged=True)
    scenario.play("talk 1", dice=[1])
    assert seen_by(scenario).track("target_1") == (mutant.card.endurance, 1, 0)
    scenario.next_round()
    scenario.play("talk 1", dice=[1])
    (companion,) = scenario.hero.companions
    assert (scenario.world.mobs, companion.card, companion.at) == ([], mutant.card, mutant.at)
    assert companion.hp == companion.max_hp == mutant.card.endurance < mutant.card.hp


def check_a_bound_quest_is_for_its_holder_alone(**switches):
    scenario = scenario_v1(make_build(C=1), **switches)
    scenario.add_site("quest")
    scenario.play("site", dice=[MISS])
    quest, rules = scenario.hero.quest, scenario.game.rules
    for _ in range(3):
        quests.do_deed(scenario.world, scenario.rival, quest.deed)
    assert (scenario.hero.quest, scenario.rival.xp) == (quest, 0)
    for _ in range(quest.deeds_left):
        assert scenario.hero.xp == 0
        quests.do_deed(scenario.world, scenario.hero, quest.deed)
    assert (scenario.hero.xp, scenario.hero.karma) == (rules.bound_xp, quest.karma)
    assert scenario.hero.caps == rules.starting_caps + rules.bound_caps
    assert (scenario.hero.quest, scenario.world.decks.bound_quests[-1]) == (None, quest)


def check_a_start_square_is_free_again_once_it_is_left(**switches):
    game = Game(RulesV1(players=3, **switches), 0)
    for move in ("choose 0", "move north", "end"):
        game.play(move)
    assert game.position()["options"] == [[7, 7], [7, 8], [8, 7], [8, 8]]
    game.play("choose 0")
    game.play("end")
    assert game.position()["options"] == [[7, 8], [8, 7], [8, 8]]


CHECKS = {
    "guard_deck": check_guards_differ,
    "always_interrupt": check_a_keener_mob_interrupts_its_attacker,
    "attack_on_sight": check_a_fighting_mob_attacks_a_newcomer,
    "mobs_join": check_a_mob_joins_with_its_own_card,
    "bound_quests": check_a_bound_quest_is_for_its_holder_alone,
    "open_starts": check_a_start_square_is_free_again_once_it_is_left,
}


@pytest.mark.parametrize("switch", PrintedRules._fields)
def test_each_of_v1_to_v6_holds_and_fails_with_version_0s_switch(switch):
    CHECKS[switch]()
    CHECKS[switch](**{other: other == switch for other in PrintedRules._fields})
    with pytest.raises(AssertionError):
        CHECKS[switch](**{switch: False})
    with pytest.raises(AssertionError):
        CHECKS[switch](**Rules().printed._asdict())


@pytest.mark.slow
def test_with_version_0s_switches_and_numbers_it_plays_version_0():
    old, size = Rules(players=3), layout.SIZES[0]
    cards = {"mobs.wesker.hp": 36, "mobs.master.hp": 30}
    cards |= {"items.plasma_rifle.price": 1200, "items.stealth_boy.price": 600}
    cards |= {"items.laser_pistol.damage": 4, "items.laser_pistol.price": 400}
    new = RulesV1(**old.to_dict() | PrintedRules()._asdict() | cards)
    clone = Game(new, 5)
    for game in play_through(old, 5, mutant_agents.load("heuristic", old), limit=400):
        if game.decisions:
            clone.play(game._history[-1][2])
        assert (clone.observe(game.to_act)[:size] == game.observe(game.to_act)).all()
    assert clone.log(open_cards=True) == game.log(open_cards=True)[: clone.decisions]


def test_v2_a_mob_that_is_shot_from_out_of_sight_interrupts_when_it_sees():
    scenario = scenario_v1(make_build(P=4))
    scenario.add_mob("raider", 4)
    scenario.play("attack 1", dice=[MISS])
    scenario.play("move east", dice=[MISS, MISS])
    scenario.play("end")


def test_v3_a_guard_goes_home_only_after_its_last_fight():
    scenario = scenario_v1(DIPLOMAT)
    guard = scenario.add_mob("guard", 2, engaged=True)
    guard.fights[1], guard.home, guard.hp = Fight(), (30, 30), 3
    scenario.play("talk 1", dice=[1])
    assert (list(guard.fights), guard.at, guard.hp) == ([1], scenario.offset_square(2), 3)


def test_v4_only_a_hostile_mob_is_harder_to_talk_to_and_a_crime_clears_its_track():
    for hostile, highest in ((True, 4), (False, 6)):
        for roll in (highest, highest + 1):
            scenario = scenario_v1(DIPLOMAT)
            guard = scenario.add_mob("guard", 3, hostile=hostile, engaged=hostile)
            scenario.play("talk 1", dice=[roll])
            assert guard.joining == ({0: 1} if roll == highest else {})
    guard.joining = {0: 1, 1: 1}
    scenario.play("attack 1", dice=[MISS])
    assert guard.joining == {1: 1}


def test_v4_needs_a_free_slot_takes_no_boss_and_leaves_no_recruit_site():
    scenario = scenario_v1(make_build(C=5))
    scenario.add_mob("wesker", 1, hostile=False)
    scenario.add_mob("guard", 2, hostile=False)
    assert (scenario.is_legal("talk 1"), scenario.is_legal("talk 2")) == (False, True)
    scenario.add_companion(scenario.hero, -5)
    assert not scenario.is_legal("talk 2")
    assert "recruit" not in str(Game(RulesV1()).position()["tiles"])


def test_v4_a_companion_keeps_its_wounds_and_fights_by_its_card():
    scenario = scenario_v1(DIPLOMAT)
    claw = scenario.add_mob("deathclaw", 1, hostile=False)
    claw.joining, claw.hp, claw.armour = {0: 1}, 3, 1
    rat = scenario.add_mob("rat", 2, hostile=False)
    scenario.play("talk 1", "end", dice=[1])
    assert seen_by(scenario).party() == [(3, 1, 1, claw.card.hits, claw.card.damage, True)]
    scenario.play("attack 2", dice=HIT)
    assert not rat.on_board


def test_v5_the_decks_take_turns_and_rejects_go_under_their_own():
    scenario = scenario_v1(DIPLOMAT)
    decks = scenario.world.decks
    scenario.add_site("quest")
    scenario.play("site")
    offered = [quest.deeds_left for quest in scenario.hero.quests_on_offer]
    assert [bool(deeds) for deeds in offered] == [True, False, True, False, True]
    assert list(seen_by(scenario).row("bound_offers")) == offered
    assert not seen_by(scenario, 1).counts("bound_offers")
    scenario.play("choose 0", dice=[MISS])
    assert (len(decks.bound_quests), len(decks.quests)) == (9, 12)
    assert seen_by(scenario, 1).counts("bound") == {"1": offered[0]}


def test_v5_a_quest_that_is_given_up_starts_afresh():
    scenario = scenario_v1()
    scenario.hero.quest = Quest("reveal", 2, deeds_left=1)
    scenario.add_site("gizmo")
    scenario.play("site", dice=[MISS])
    assert scenario.world.decks.bound_quests[-1] == Quest("reveal", 2, deeds_left=3)


def test_v6_with_every_start_square_taken_a_hero_arrives_beside_one():
    game = Game(RulesV1(), 0)
    world = game._engine.world
    for mob, square in zip(world.mobs * 4, ([7, 7], [7, 8], [8, 7], [8, 8]), strict=False):
        world.occupants[tuple(square)] = mob
    game._engine.prepare()
    game.play("choose 3")
    assert world.hero.at == (8, 9)


def test_the_versions_keep_their_own_switches_and_cards():
    assert parse_rules("wasteland-v1", {}) == RulesV1() != Rules() == parse_rules("wasteland", {})
    assert len({RulesV1(), RulesV1(), RulesV1(mobs={"sergeant": {"hp": 9}})}) == 2
    with pytest.raises(RulesError, match="game='wasteland-v1'"):
        parse_rules("wasteland", {"mobs_join": True})
    with pytest.raises(RulesError, match=r"mobs.*sergeant"):
        Rules(mobs={"sergeant": {"hp": 9}})
    with pytest.raises(RulesError, match=r"guard.*boss"):
        RulesV1(mobs={"wesker": {"guard_cards": 1}})
    guards = ("guard", "watchman", "marksman", "sergeant")
    with pytest.raises(RulesError, match="guard deck"):
        RulesV1(mobs={name: {"guard_cards": 0} for name in guards})
