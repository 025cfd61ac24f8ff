"""Wasteland's page on a desktop, and on a phone that is upright or on its side."""

import re

import pytest
from playwright.sync_api import expect

from browsing import (
    fits_the_screen,
    in_view,
    skip_animation,
    smallest_text,
    square_to_pixel,
    wait_for_next_frame,
)
from mutant_env.wasteland.constants import START_SQUARES
from mutant_env.wasteland.state.decks import Quest
from wasteland_helpers import HIT, LoadedDice
from wasteland_scenarios import show_scenario

pytestmark = pytest.mark.slow


def play(page, action):
    with page.expect_response("**/api/move*"):
        action()
    skip_animation(page)


def unmarked_hidden_rows(page):
    """Return the lists on the page that hide rows below without a mark that says so."""
    wait_for_next_frame(page)
    return page.locator("main *, aside *").evaluate_all(
        """all => all.filter((each) => /auto|scroll|hidden/.test(getComputedStyle(each).overflowY)
            && each.scrollHeight - each.clientHeight - each.scrollTop > 12 && each.id !== "map"
            && getComputedStyle(each, "::after").content === "none").map((each) => each.id)"""
    )


def test_menus_close_and_a_loss_is_confirmed_with_its_real_risk(page, open_table, any_screen):
    def arrange(scenario):
        scenario.mob("radscorpion", (5, 7))
        scenario.site("quest")
        hero = scenario.hero
        hero.pack |= {"stimpak": 1, "jet": 1}
        hero.hp, hero.addiction, hero.quest = 5, 2, Quest("hack", 2)

    scenario = show_scenario(open_table, arrange)
    hero, menu, question = scenario.hero, page.locator("#menu button"), page.locator("#question")
    page.keyboard.press("p")
    expect(menu.filter(has_text="Take jet")).to_contain_text(re.compile("67%.*kills"))
    page.keyboard.press("Escape")
    expect(menu).to_have_count(0)

    page.get_by_role("button", name="Pack").click()
    play(page, menu.filter(has_text="Take stimpak").click)
    expect(menu).to_have_count(0)
    play(page, lambda: page.keyboard.press("1"))
    assert (hero.pack, hero.wear) == ({"pistol": 1, "jet": 1}, {"pistol": 1})

    moves = scenario.game.moves
    page.locator('[data-move="site"]').click()
    expect(question).to_contain_text("Hack a computer")
    assert in_view(page.locator("#confirm button"))
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Pack").click()
    menu.filter(has_text="Throw away pistol").dblclick()
    expect(question).to_contain_text("only weapon")
    page.keyboard.press("Escape")
    expect(question).to_be_hidden()
    assert scenario.game.moves == moves
    menu.filter(has_text="Throw away pistol").click()
    play(page, page.get_by_role("button", name="Yes").click)
    assert hero.pack == {"jet": 1}


def test_no_piece_covers_the_name_of_home(page, open_table):
    def arrange(scenario):
        x, y = START_SQUARES[0]
        scenario.world.place(scenario.hero, (x + 1, y - 1))

    show_scenario(open_table, arrange)
    name = page.locator("#map").get_by_text("Vault 13").bounding_box()
    _, below_hero = square_to_pixel(page, START_SQUARES[0])
    assert name["y"] > below_hero


def test_a_fight_can_be_seen_and_reached_and_ends_with_its_reasons(page, open_table, any_screen):
    class Talker:
        """An adviser that talks whenever its mask lets it, and else attacks."""

        def act(self, observations, masks, seeds):
            talk, attack = (scenarios[0].game._game.action(m) for m in ("talk 1", "attack 1"))
            return [talk if mask[talk] else attack for mask in masks]

    def arrange(scenario):
        scenarios.append(scenario)
        for kind, at in zip(["rat", "raider", "gecko", "raider", "rat"], foes, strict=True):
            scenario.mob(kind, at)
        hero = scenario.hero
        hero.skills["speech"], hero.wear["pistol"], hero.xp, hero.level = 2, 11, 96, 5
        hero.quest, hero.reward_raised = Quest("kill", 2, deeds_left=1), True
        scenario.world.dice = LoadedDice(*HIT)

    scenarios, foes = [], [(5, 7), (4, 3), (2, 8), (4, 10), (1, 7)]
    scenario = show_scenario(open_table, arrange, hint=Talker())
    page.get_by_role("button", name="Hint").click()
    expect(page.locator(".likely")).to_have_text([re.compile(r"^100%Attack Rat")])
    assert in_view(page.locator("#goal, #vitals, #prompt, .arrows button, .always button"))
    assert (fits_the_screen(page), smallest_text(page) >= 12) == (True, True)
    box = page.locator("#map").bounding_box()
    for x, y in (square_to_pixel(page, at) for at in foes):
        assert (0 < x - box["x"] < box["width"], 0 < y - box["y"] < box["height"]) == (True, True)
    assert unmarked_hidden_rows(page) == []
    for deed in page.locator(".deed").all():
        deed.evaluate("each => each.scrollIntoView({ block: 'center' })")
        assert in_view(deed)

    is_phone = any_screen != "desktop"
    if is_phone:
        page.get_by_role("button", name="Sheet").tap()
    expect(page.locator("#sheet")).to_contain_text(re.compile("800 caps.*1 attack left"))
    assert unmarked_hidden_rows(page) == []
    page.keyboard.press("Escape")

    moves, note = scenario.game.moves, page.locator("#pointed")
    (page.touchscreen.tap if is_phone else page.mouse.move)(*square_to_pixel(page, foes[0]))
    expect(note).to_contain_text(re.compile(r"Rat.*3 HP.*1 damage"))
    assert scenario.game.moves == moves
    if is_phone:
        play(page, note.get_by_role("button", name="Attack Rat").tap)
    else:
        play(page, lambda: page.mouse.click(*square_to_pixel(page, foes[0])))
    expect(page.locator("#log")).to_contain_text(re.compile("worn out.*800 caps.*wins.*105 XP"))
    expect(page.locator("#prompt")).to_contain_text("105 XP")
    assert in_view(page.locator("#prompt, #choices button"))
