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
from wastes import Stage, build, walk

MISS, HIT = (10, 10), [(10, 1), (30, 30)]
DIPLOMAT = build(("speech", "barter", "firearms"), C=10, P=9)


def stage_v1(hero=None, **switches):
    return Stage(hero, kind=RulesV1, **switches)


def seen_by(stage, seat=0):
    stage.engine.prepare()
    return Seen(stage.game.observe(seat))


def guards_differ(**switches):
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
    stage = stage_v1(build())
    stage.mob("marksman", 2, hostile=False).kind = "guard"
    stage.engine.prepare()
    text = View(stage.game.rules, stage.game, 0, 0).text
    (line,) = (line for line in text.splitlines() if "marksman at" in line)
    assert all(fact in line for fact in ("range 6", "perception 8", "3 XP"))


def a_keener_mob_interrupts_its_attacker(**switches):
    stage = stage_v1(build(P=5), **switches)
    guard = stage.mob("guard", 2, hostile=False)
    stage.play("attack 1", dice=[MISS, MISS, MISS])
    assert (guard.fights, stage.game.to_act) == ({0: Fight(1, interrupted=True)}, 0)
    # Only once, and in place of its turn.
    stage.play("attack 1", "end", dice=[MISS])


def a_fighting_mob_attacks_a_newcomer(**switches):
    stage = stage_v1(build(P=9), **switches)
    raider = stage.mob("raider", 4)
    raider.fights[1] = Fight(turns=1)
    stage.play("move east", "end", dice=[MISS, MISS])
    assert stage.game.position()["mobs"][0]["fighting"] == [0, 1]


def a_mob_joins_with_its_own_card(**switches):
    stage = stage_v1(DIPLOMAT, **switches)
    mutant = stage.mob("super_mutant", 2, engaged=True)
    stage.play("talk 1", dice=[1])
    assert seen_by(stage).track("target_1") == (mutant.card.endurance, 1, 0)
    stage.next_round()
    stage.play("talk 1", dice=[1])
    (companion,) = stage.hero.companions
    assert (stage.world.mobs, companion.card, companion.at) == ([], mutant.card, mutant.at)
    assert companion.hp == companion.max_hp == mutant.card.endurance < mutant.card.hp


def a_bound_quest_is_for_its_holder_alone(**switches):
    stage = stage_v1(build(C=1), **switches)
    stage.site("quest")
    stage.play("site", dice=[MISS])
    quest, rules = stage.hero.quest, stage.game.rules
    for _ in range(3):
        quests.do_deed(stage.world, stage.rival, quest.deed)
    assert (stage.hero.quest, stage.rival.xp) == (quest, 0)
    for _ in range(quest.deeds_left):
        assert stage.hero.xp == 0
        quests.do_deed(stage.world, stage.hero, quest.deed)
    assert (stage.hero.xp, stage.hero.karma) == (rules.bound_xp, quest.karma)
    assert stage.hero.caps == rules.starting_caps + rules.bound_caps
    assert (stage.hero.quest, stage.world.decks.bound_quests[-1]) == (None, quest)


def a_start_square_is_free_again_once_it_is_left(**switches):
    game = Game(RulesV1(players=3, **switches), 0)
    for move in ("choose 0", "move north", "end"):
        game.play(move)
    assert game.position()["options"] == [[7, 7], [7, 8], [8, 7], [8, 8]]
    game.play("choose 0")
    game.play("end")
    assert game.position()["options"] == [[7, 8], [8, 7], [8, 8]]


CHECKS = {
    "guard_deck": guards_differ,
    "always_interrupt": a_keener_mob_interrupts_its_attacker,
    "attack_on_sight": a_fighting_mob_attacks_a_newcomer,
    "mobs_join": a_mob_joins_with_its_own_card,
    "bound_quests": a_bound_quest_is_for_its_holder_alone,
    "open_starts": a_start_square_is_free_again_once_it_is_left,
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
    twin = Game(new, 5)
    for game in walk(old, 5, mutant_agents.load("heuristic", old), limit=400):
        if game.decisions:
            twin.play(game._history[-1][2])
        assert (twin.observe(game.to_act)[:size] == game.observe(game.to_act)).all()
    assert twin.log(open_cards=True) == game.log(open_cards=True)[: twin.decisions]


def test_v2_a_mob_that_is_shot_from_out_of_sight_interrupts_when_it_sees():
    stage = stage_v1(build(P=4))
    stage.mob("raider", 4)
    stage.play("attack 1", dice=[MISS])
    stage.play("move east", dice=[MISS, MISS])
    stage.play("end")


def test_v3_a_guard_goes_home_only_after_its_last_fight():
    stage = stage_v1(DIPLOMAT)
    guard = stage.mob("guard", 2, engaged=True)
    guard.fights[1], guard.home, guard.hp = Fight(), (30, 30), 3
    stage.play("talk 1", dice=[1])
    assert (list(guard.fights), guard.at, guard.hp) == ([1], stage.near(2), 3)


def test_v4_only_a_hostile_mob_is_harder_to_talk_to_and_a_crime_clears_its_track():
    for hostile, highest in ((True, 4), (False, 6)):
        for roll in (highest, highest + 1):
            stage = stage_v1(DIPLOMAT)
            guard = stage.mob("guard", 3, hostile=hostile, engaged=hostile)
            stage.play("talk 1", dice=[roll])
            assert guard.joining == ({0: 1} if roll == highest else {})
    guard.joining = {0: 1, 1: 1}
    stage.play("attack 1", dice=[MISS])
    assert guard.joining == {1: 1}


def test_v4_needs_a_free_slot_takes_no_boss_and_leaves_no_recruit_site():
    stage = stage_v1(build(C=5))
    stage.mob("wesker", 1, hostile=False)
    stage.mob("guard", 2, hostile=False)
    assert (stage.can("talk 1"), stage.can("talk 2")) == (False, True)
    stage.companion(stage.hero, -5)
    assert not stage.can("talk 2")
    assert "recruit" not in str(Game(RulesV1()).position()["tiles"])


def test_v4_a_companion_keeps_its_wounds_and_fights_by_its_card():
    stage = stage_v1(DIPLOMAT)
    claw = stage.mob("deathclaw", 1, hostile=False)
    claw.joining, claw.hp, claw.armour = {0: 1}, 3, 1
    rat = stage.mob("rat", 2, hostile=False)
    stage.play("talk 1", "end", dice=[1])
    assert seen_by(stage).party() == [(3, 1, 1, claw.card.hits, claw.card.damage, True)]
    stage.play("attack 2", dice=HIT)
    assert not rat.on_board


def test_v5_the_decks_take_turns_and_rejects_go_under_their_own():
    stage = stage_v1(DIPLOMAT)
    decks = stage.world.decks
    stage.site("quest")
    stage.play("site")
    offered = [quest.deeds_left for quest in stage.hero.quests_on_offer]
    assert [bool(deeds) for deeds in offered] == [True, False, True, False, True]
    assert list(seen_by(stage).row("bound_offers")) == offered
    assert not seen_by(stage, 1).counts("bound_offers")
    stage.play("choose 0", dice=[MISS])
    assert (len(decks.bound_quests), len(decks.quests)) == (9, 12)
    assert seen_by(stage, 1).counts("bound") == {"1": offered[0]}


def test_v5_a_quest_that_is_given_up_starts_afresh():
    stage = stage_v1()
    stage.hero.quest = Quest("reveal", 2, deeds_left=1)
    stage.site("gizmo")
    stage.play("site", dice=[MISS])
    assert stage.world.decks.bound_quests[-1] == Quest("reveal", 2, deeds_left=3)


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


class TestHeuristic:
    @staticmethod
    def move(stage):
        agent, game = mutant_agents.load("heuristic", stage.game.rules), stage.game
        stage.engine.prepare()
        return game.move(agent.act(game.observe(0)[None], game.action_mask()[None])[0])

    def test_it_walks_past_a_rat_to_win_a_sergeant_over(self):
        stage = stage_v1("diplomat")
        stage.mob("rat", -1, hostile=False)
        stage.mob("sergeant", 5, hostile=False)
        while not stage.hero.companions:
            move = "end" if stage.game.to_act else self.move(stage)
            stage.play(move, dice=[1] * move.startswith("talk"))
        assert (stage.hero.companions[0].name, stage.world.round) == ("Diplomat 0's Sergeant", 3)

    def test_it_prefers_a_bound_quest_and_goes_for_its_deed(self):
        stage = stage_v1("scientist")
        stage.site("cache")
        stage.world.place(stage.hero, (10, 20))
        stage.site("computer")
        stage.world.place(stage.hero, (12, 20))
        assert self.move(stage) == "move west"
        stage.hero.quests_on_offer = [Quest("cache", 2), Quest("cache", 2, deeds_left=1)]
        stage.world.phase = "quest"
        assert self.move(stage) == "choose 1"
        stage.play("choose 1", dice=[MISS])
        assert self.move(stage) == "move east"
