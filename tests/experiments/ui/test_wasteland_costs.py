"""What Wasteland's hints, buttons, sheet and log say, checked against what the engine then does."""

import copy
import itertools
import re

import numpy as np
import pytest

import mutant_agents
from mutant_env import wasteland
from mutant_env.wasteland.mechanics import drugs
from mutant_env.wasteland.state.decks import GIZMOS_QUEST, Quest
from mutant_experiments.ui.table import hints, terminal
from mutant_experiments.ui.table.host import TableHost
from mutant_experiments.ui.table.wasteland.choices import describe_choices
from wasteland_helpers import HIT, MISS, LoadedDice
from wasteland_scenarios import Scenario


def is_hopeless(choice):
    return bool(re.search(r"\(0%", choice["label"]))


def futile_moves(game):
    return [each["move"] for each in describe_choices(game._engine) if each.get("futile")]


def best_hint(game, agent, futile):
    return next(iter(hints.hint(game, agent, 1, futile)))


@pytest.mark.slow
def test_following_the_hints_of_seed_6_never_rolls_with_no_chance():
    game, hopeless = TableHost([], wasteland.RulesV1(), 0, None, 6).current, 0
    while game.state(game.moves)["position"]["round"] < 12:
        chances = game.hint()
        for choice in filter(is_hopeless, game.state(game.moves)["choices"]):
            assert chances[choice["move"]] == 0
            hopeless += 1
        game.play(next(iter(chances)))
    assert hopeless > 10


@pytest.mark.slow
def test_over_many_deals_no_hint_leads_to_a_roll_with_no_chance():
    rules = wasteland.RulesV1()
    ppo, would_have = mutant_agents.load("ppo-v1", rules), 0
    for deal in range(12):
        game = wasteland.Game(rules, deal)
        while game._engine.world.round < 6:
            seat, futile = game.to_act, futile_moves(game)
            would_have += bool(futile) and best_hint(game, ppo, []) in futile
            game.play(best_hint(game, ppo, futile))
            rolls = [roll for roll in game._engine.world.rolls if seat in roll.known_to]
            # A trap of the map is hidden, so that roll is no choice.
            assert all(roll.threshold > 0 or roll.purpose == "traps" for roll in rolls)
    assert would_have


def test_a_scripted_adviser_is_asked_again_without_the_futile_moves():
    scenario = Scenario()
    scenario.hero.hp, scenario.hero.skills["medicine"] = 1, 0
    scenario.refresh()
    game = scenario.game._game
    heuristic = mutant_agents.load("heuristic-v1", game.rules)
    assert best_hint(game, heuristic, []) == "medicine wounds 0"
    assert next(iter(scenario.game.hint())).startswith("move")


def test_an_adviser_that_insists_on_a_futile_move_gives_no_hint():
    scenario = Scenario()
    game = scenario.game._game

    class Stubborn:
        def act(self, observations, masks, seeds):
            return np.full(len(masks), game.action("barter"))

    with pytest.raises(ValueError, match="cannot work"):
        hints.hint(game, Stubborn(), 1, ["barter"])


@pytest.mark.parametrize(
    ("item", "sheet"),
    [
        ("jet", {}),
        ("jet", {"addiction": 2}),
        ("stimpak", {"addiction": 2, "hp": 1}),
        ("unknown_syringe", {"hp": 3}),
        ("unknown_syringe", {"hp": 3, "rads": 15, "addiction": 2}),
        ("unknown_syringe", {"rads": 15, "faction": "ghoul"}),
    ],
)
def test_a_drug_states_the_chances_that_all_rolls_of_the_dice_give(item, sheet):
    scenario = Scenario()
    world, hero = scenario.world, scenario.hero
    vars(hero).update(sheet, pack={item: 1}, wielding="")
    choice, effects = scenario.choice(f"use {item}"), len(hero.items[item].effects)
    deaths, addictions = [], []
    for effect, resistance in itertools.product(range(1, effects + 1), range(1, 31)):
        taker = copy.copy(hero)
        taker.pack, taker.boosts = {item: 1}, {}
        world.dice = LoadedDice(*([effect, resistance] if effects > 1 else [resistance]))
        drugs.consume(world, taker, item)
        deaths.append(not taker.on_board)
        if taker.on_board:
            addictions.append(taker.addiction > hero.addiction)

    def stated(word):
        found = re.search(rf"(\d+)%[^%,]*?{word}", choice["label"])
        return int(found[1]) if found else 0

    assert stated("kills you") == round(100 * np.mean(deaths))
    assert stated("addiction") == round(100 * np.mean(addictions))
    assert ("confirm" in choice) == any(deaths)


def test_each_loss_for_good_is_named_and_confirmed_and_nothing_else_is():
    scenario = Scenario()
    hero = scenario.hero

    def confirmed():
        return {each["move"] for each in scenario.refresh()["choices"] if "confirm" in each}

    scenario.site("quest")
    hero.pack["stimpak"], hero.hp = 1, 1
    assert confirmed() == {"discard pistol", "discard stimpak"}
    assert "only weapon" in scenario.choice("discard pistol")["confirm"]
    hero.pack, hero.wielding, hero.quest = {}, "", Quest("hack", 2)
    for site in ("quest", "gizmo"):
        scenario.site(site)
        assert (confirmed(), "Hack a computer" in scenario.label("site")) == ({"site"}, True)
    hero.level = 5
    scenario.site("bunker")
    assert confirmed() == set()
    scenario.site("vat")
    assert confirmed() == {"site"}
    hero.faction = "enclave"
    scenario.site("bunker")
    assert re.search(
        r"\+2 endurance.*Enclave.*\+2 intelligence", scenario.choice("site")["confirm"]
    )
    scenario.site("cache")
    scenario.mob("guard", (4, 5), hostile=False)
    hero.pack, hero.wielding = {"holy_grenade": 1}, "holy_grenade"
    assert confirmed() == {"attack 1"}


def test_a_treatment_a_trap_and_a_purchase_state_what_they_would_do():
    scenario = Scenario()
    hero = scenario.hero
    hero.hp, hero.caps, hero.pack = hero.max_hp - 1, 5000, {"pistol": 7, "mine": 1}
    assert "by 1 HP" in scenario.label("medicine wounds 0")
    scenario.site("trader")
    assert re.search(r"weighs 2\D+4 AP a turn", scenario.label("buy rifle"))
    label = scenario.label("lay west")
    scenario.world.dice = LoadedDice(1)
    scenario.play("lay west")
    assert re.search(rf"\b{scenario.world.board.traps[-1].damage} damage.*mine", label)


def test_the_terminal_plays_a_loss_only_after_a_yes(monkeypatch):
    for answer, pack in (("1", {"pistol": 1}), ("", {"pistol": 1}), (" Yes", {})):
        scenario, typed = Scenario(), iter(["Discard  pistol", answer, "quit"])
        monkeypatch.setattr("builtins.input", lambda _, typed=typed: next(typed))
        terminal.play_in_terminal(scenario.game)
        assert scenario.hero.pack == pack


@pytest.mark.parametrize("quest", [Quest("cache", 2, deeds_left=1), GIZMOS_QUEST])
@pytest.mark.parametrize("doubled", [False, True])
def test_the_sheet_and_the_log_state_the_reward_that_is_paid(quest, doubled):
    scenario = Scenario()
    hero = scenario.hero
    hero.quest, hero.reward_raised, hero.dealt_with_master, hero.caps = quest, doubled, True, 0
    scenario.site(quest.deed)
    sheet = dict(scenario.refresh()["sheet"]["status"])["Quest"]
    log = scenario.play("site")
    for text in (sheet, log):
        assert re.search(rf"\b{hero.xp} XP\D+{hero.caps} caps", text)
        assert ("doubled" in text) == doubled


def test_the_log_says_that_a_quest_was_given_up_and_the_new_reward_doubled():
    scenario = Scenario()
    scenario.hero.quest = Quest("hack", 2)
    scenario.site("gizmo")
    scenario.world.dice = LoadedDice(1)
    assert re.search("gives up.*hack.*takes.*gizmo.*Speech: 1.*doubled", scenario.play("site"))


@pytest.mark.parametrize("dice", [HIT, [MISS]])
def test_a_weapon_that_wears_out_is_announced_logged_and_not_shown_in_use(dice):
    scenario = Scenario()
    scenario.mob("radscorpion", (5, 7))
    scenario.hero.wear["pistol"] = scenario.world.rules.weapon_wear - 1
    assert "wears out" in scenario.label("attack 1")
    scenario.world.dice = LoadedDice(*dice)
    assert re.search("(hits|misses).*pistol.*worn out", scenario.play("attack 1"))
    ((title, _),) = scenario.refresh()["sheet"]["pack"]
    assert ("worn out" in title, "in use" in title) == (True, False)
    assert "fists" in scenario.label("attack 1")


def test_a_boost_is_told_when_it_begins_and_ends_with_the_weapon_that_needed_it():
    scenario = Scenario()
    scenario.hero.pack |= {"buffout": 1, "m60": 1}
    scenario.world.dice = LoadedDice(1)
    assert "+3 strength" in scenario.play("use buffout")
    scenario.play("use m60")
    told = [bool(re.search("wears off.*m60.*heavy", scenario.play("end"))) for _ in range(3)]
    assert (told, scenario.hero.is_armed) == ([False, False, True], False)


@pytest.mark.parametrize(
    ("own", "rivals", "reason"),
    [
        ([], [], r"last.*Bruiser 1 wins.*\b30\b.*nobody"),
        (["keys"], [], r"last.*Diplomat 0 wins.*only.*chip"),
        (["keys"], ["wesker"], r"last.*Bruiser 1 wins.*\b30\b.*among"),
    ],
)
def test_a_win_at_the_round_limit_is_explained(own, rivals, reason):
    scenario = Scenario()
    scenario.world.round, scenario.world.order = 60, [scenario.rival, scenario.hero]
    scenario.hero.story, scenario.rival.story, scenario.rival.xp = own, rivals, 30
    assert re.search(reason, scenario.play("end"))
    assert re.search(reason, scenario.game.state()["prompt"])
