"""Wasteland at the table: what someone who has not read the rules must be told in time."""

import functools
import re

import pytest
from playwright.sync_api import expect

from browsing import in_view, press_on_map, skip_animation, square_to_pixel
from mutant_env import wasteland
from mutant_env.wasteland.state.decks import Prize, Quest
from mutant_env.wasteland.state.figures import Companion
from mutant_experiments import Replay, replay
from mutant_experiments.ui.table import terminal
from wasteland_scenarios import Scenario, show_scenario


def numbers(text):
    return [int(number) for number in re.findall(r"-?\d+", text)]


def test_an_attack_warns_when_the_kill_would_be_a_crime_or_cost_karma():
    scenario = Scenario()
    scenario.mob("rat", (5, 7))
    scenario.world.place(scenario.rival, (4, 5))
    at_rat, at_rival = scenario.label("attack 1"), scenario.label("attack 2")
    assert re.search("Rat.*1 east", at_rat)
    assert numbers(at_rat) == [1, 70, 3, 4]  # Distance, chance, damage and AP.
    assert not re.search("crime|karma", at_rat)
    assert (numbers(at_rival)[-2:], "karma" in at_rival) == ([4, -2], True)
    assert "crime" not in at_rival
    scenario.guard_the_tile()
    assert re.search("kill.*crime.* -1 karma$", scenario.label("attack 1"))
    assert re.search("kill.*crime.* -1 karma.* -2 karma", scenario.label("attack 2"))


def test_a_step_states_the_rads_that_this_hero_would_take():
    def step_west():
        label = scenario.label("move west")
        assert re.search("west.*swamp", label)
        return re.findall(r"\d+ (?:AP|rads)", label), "kill" in label

    scenario = Scenario()
    scenario.deadly_swamp((3, 7))
    assert step_west() == (["3 AP", "4 rads"], True)
    scenario.hero.rads -= 1
    assert step_west() == (["3 AP", "4 rads"], False)
    scenario.hero.rads, scenario.hero.faction = 20, "ghoul"
    assert step_west() == (["3 AP"], False)


def test_a_typed_walk_stops_before_a_deadly_step_which_one_letter_takes(capsys, monkeypatch):
    scenario = Scenario()
    scenario.deadly_swamp((2, 7))
    scenario.refresh()
    terminal._walk(scenario.game, "3w")
    assert (scenario.hero.at, scenario.hero.rads) == ((3, 7), 17)
    assert re.search(r"kill.*\bw\b", capsys.readouterr().out)
    for answer, deaths in (("", 0), ("yes", 1)):
        monkeypatch.setattr("builtins.input", lambda _, answer=answer: answer)
        terminal._walk(scenario.game, "w")
        assert scenario.world.counts["deaths"] == deaths


def test_a_typed_walk_does_not_go_on_with_the_next_companion():
    scenario = Scenario()
    for at in ((0, 0), (0, 1)):
        scenario.hero.companions.append(
            Companion(scenario.world.content.mobs["guard"], scenario.hero)
        )
        scenario.world.place(scenario.hero.companions[-1], at)
    scenario.world.waiting = scenario.hero.companions.copy()
    scenario.world.board.traps.clear()
    scenario.refresh()
    for move in ("end", "choose 0"):
        scenario.game.play(move)
    terminal._walk(scenario.game, "13e")
    assert [each.at for each in scenario.hero.companions] == [(11, 0), (0, 1)]


def test_a_long_walk_with_a_typo_at_its_end_is_refused(monkeypatch, capsys):
    scenario, answers = Scenario(), iter(["n " * 60 + "x", "quit"])
    monkeypatch.setattr("builtins.input", lambda _: next(answers))
    terminal.play_in_terminal(scenario.game)
    assert scenario.hero.at == (4, 7)
    # The help comes once with the rules, and once with the refusal.
    assert capsys.readouterr().out.count(terminal._HELP) == 2


def test_the_goal_warns_of_a_rival_with_a_chip_also_when_you_hold_one():
    scenario = Scenario()
    assert "Bruiser" not in scenario.refresh()["goal"]
    scenario.rival.story = ["wesker"]
    assert re.search("Bruiser 1 .*chip.* 13 squares", scenario.refresh()["goal"])
    scenario.hero.story = ["keys"]
    goal = scenario.refresh()["goal"]
    assert re.search("chip.*Vault 13.* 3 east.*Bruiser 1 .*chip.* 13 squares", goal)


def test_an_offer_states_a_quests_reward_and_that_a_weapon_cannot_be_used():
    scenario = Scenario()
    scenario.world.phase = "quest"
    scenario.hero.quests_on_offer = [Quest("lock", 2), Quest("lock", -2, deeds_left=1)]
    open_quest, own_quest = (scenario.label(f"choose {n}") for n in (0, 1))
    assert re.search(r"lock.*\b5 XP.* 200 caps.* \+2 karma.*anyone", open_quest)
    assert re.search(r"lock.*\b8 XP.* 400 caps.* -2 karma.*only you", own_quest)
    scenario.world.phase, scenario.hero.loot_on_offer = (
        "loot",
        [Prize("sniper_rifle"), Prize("rifle")],
    )
    assert re.search(r"rifle.*heavy.*strength 5\D+4\D+6 damage", scenario.label("choose 0"))
    assert "heavy" not in scenario.label("choose 1")


def test_the_terminal_says_what_the_letters_near_you_are_and_what_slows_you():
    scenario = Scenario()
    marksman = scenario.mob("marksman", (6, 8), hostile=False)
    marksman.kind = "guard"
    scenario.mob("rat", (4, 6)).hp = 2
    scenario.mob("gecko", (15, 0))
    scenario.hero.pack["pistol"], scenario.hero.quest = 9, Quest("hack", 2)
    scenario.refresh()
    text = " ".join(scenario.game.narrator.text().split())
    lines = [
        r"computer\D+5 XP\D+200 caps\D+\+2 karma",
        r"weighs 9\D+8\D+2 AP",
        r"pistol ×9\D+12 attacks\D+3 damage\D+70%\D+4\D+4 AP\D+1",
        r"1 Bruiser\D+11 east, 8 south\D+16 HP\D+0 armour\D+0 XP",
        r"m Rat\D+1 north\D+hostile\D+2 HP\D+0 armour\D+1 damage\D+40%\D+range 1\D+1 XP",
        r"g Marksman\D+2 east, 1 south\D+neutral\D+8 HP\D+2 armour\D+2 damage\D+70%\D+6\D+3 XP",
    ]
    assert re.search(r"pistol x9\D+" + r"\D+".join(lines), text)
    assert "Gecko" not in text


@pytest.fixture
def open_scenario(open_table):
    return functools.partial(show_scenario, open_table)


@pytest.mark.slow
def test_a_click_makes_no_kill_that_is_a_crime_and_no_deadly_step(page, open_scenario):
    def arrange(scenario):
        scenario.mob("rat", (4, 4))
        scenario.guard_the_tile()
        scenario.deadly_swamp((2, 7))

    scenario = open_scenario(arrange)
    expect(page.locator(".deed")).to_contain_text([re.compile("kill.*crime")])
    expect(page.locator("#offers *")).to_have_count(0)
    page.mouse.move(*square_to_pixel(page, (4, 4)))
    expect(page.locator("#pointed")).to_contain_text(re.compile(r"1 damage\D+40%\D+range 1"))
    press_on_map(page, "desktop", (2, 7))
    expect(page.locator("#pointed")).to_have_text(re.compile(r"west.*swamp.*kill"))
    assert (scenario.hero.at, scenario.hero.on_board) == ((3, 7), True)


@pytest.mark.slow
def test_the_dice_against_you_stay_in_view_after_the_rivals_turn(page, open_scenario, screen):
    scenario = open_scenario(lambda scenario: scenario.mob("rat", (5, 7)))
    with page.expect_response("**/api/move"):
        page.get_by_role("button", name="End turn").click()
    skip_animation(page)
    expect(page.locator("#log li").last).to_have_text(re.compile("^Bruiser 1 .*end"))
    note = page.locator("#pointed")
    expect(note).to_have_text(re.compile(r"^\D+\d+\D+d10\D+4\D+Rat [^B]*$"))
    if screen == "phone":
        moves = scenario.game.moves
        note.tap()
        expect(note).to_be_empty()
        assert scenario.game.moves == moves


@pytest.mark.slow
def test_what_a_clicked_walk_ran_into_is_told_over_the_map(page, open_scenario, screen):
    open_scenario(lambda scenario: scenario.mob("rat", (0, 6)).fights.clear())
    press_on_map(page, screen, (1, 7))
    expect(page.locator("#pointed")).to_contain_text(re.compile("Rat notice.*Diplomat 0"))


@pytest.mark.slow
def test_all_skills_that_can_be_raised_show_on_a_desktop(page, open_scenario):
    def arrange(scenario):
        scenario.world.phase, scenario.hero.skill_points = "skill", [1]

    open_scenario(arrange)
    expect(page.locator(".deed")).to_have_count(14)
    assert in_view(page.locator(".deed"))


@pytest.mark.slow
def test_the_last_view_is_of_the_winner(page, open_scenario, screen):
    def arrange(scenario):
        scenario.world.place(scenario.hero, (35, 39))
        scenario.world.end([scenario.rival], "xp")

    open_scenario(arrange)
    expect(page.locator("#prompt")).to_have_text(re.compile("^Bruiser 1 win.*XP"))
    x, y = square_to_pixel(page, (15, 15))
    box = page.locator("#map").bounding_box()
    assert (0 < x - box["x"] < box["width"], 0 < y - box["y"] < box["height"]) == (True, True)


@pytest.mark.slow
def test_a_replay_can_be_read_on_a_phone_and_follows_the_hero(page, screen, tmp_path):
    game = wasteland.Game(wasteland.RulesV1(heroes=["thief", "bruiser"]), 0)
    for move in ["choose 3", *["move east"] * 7, *["move south"] * 4]:
        game.play(move)
    (path,) = replay(Replay(game, 0, ["one", "other"]), out=tmp_path / "game.html")
    page.goto(path.as_uri())
    page.get_by_role("button", name="Next").click()
    picture, frame = page.locator("#picture"), page.locator("#frame")
    if screen == "desktop":
        assert picture.bounding_box() == frame.bounding_box()
        expect(page.locator("#zoom")).to_be_hidden()
        return
    # The way from (8, 8) to (15, 12) has its middle at (208, 216), and the frame is 359 by 375.
    expect(frame).to_have_js_property("scrollLeft", 29)
    assert (picture.bounding_box()["width"], frame.bounding_box()["width"]) == (1008, 359)
    assert in_view(page.locator("nav button, #lines li"))
    page.get_by_role("button", name="whole picture").click()
    assert round(picture.bounding_box()["width"]) == 359
