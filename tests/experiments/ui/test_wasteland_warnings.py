"""Wasteland at the table: what someone who has not read the rules must be told in time."""

import re

import pytest
from playwright.sync_api import expect

from browsing import in_view, press_on_map, settle, spot
from mutant_env import wasteland
from mutant_env.wasteland.state.board import SWAMP
from mutant_env.wasteland.state.decks import Prize, Quest
from mutant_env.wasteland.state.figures import Companion, Fight, Mob
from mutant_experiments import Replay, replay
from mutant_experiments.ui.table import terminal
from mutant_experiments.ui.table.host import TableHost

RULES = wasteland.RulesV1(heroes=["diplomat", "bruiser"])


class Idle:
    """A rival that only ends its turns."""

    def act(self, observations, masks, slots=None):
        return masks.argmax(axis=1)


class Table:
    """The Diplomat acts at (4, 7), on a start tile."""

    def __init__(self, game=None):
        self.game = game or TableHost([Idle()], RULES, 0, "heuristic", 0).current
        self.world = self.game._game._engine.world
        self.hero, self.rival = self.world.heroes
        self.game.play("choose 0")
        self.world.place(self.hero, (4, 7))
        self.world.place(self.rival, (15, 15))
        self.look()

    def look(self):
        """After the world was changed by hand."""
        self.game._game._engine.prepare()
        self.game.narrator._position = self.game._game.position(0)
        return self.game.state()

    def label(self, move):
        return next(each["label"] for each in self.look()["choices"] if each["move"] == move)

    def mob(self, kind, at, hostile=True):
        mob = Mob(at, kind, self.world.content.mobs[kind])
        mob.hostile_to, mob.fights = ({0}, {0: Fight(turns=1)}) if hostile else (set(), {})
        self.world.place(mob, at)
        self.world.mobs.append(mob)
        return mob

    def guard_the_tile(self):
        self.world.board.tile_at(self.hero.at).card = self.world.content.tiles["harris_town"]

    def deadly_swamp(self, at):
        self.world.board.terrain[at] = self.world.board.tile_at(at).terrain[at] = SWAMP
        self.hero.rads = 17


def test_an_attack_warns_when_the_kill_would_be_a_crime_or_cost_karma():
    table = Table()
    table.mob("rat", (5, 7))
    table.world.place(table.rival, (4, 5))
    assert table.label("attack 1") == "Attack Rat [1 east] (70%, 3 damage, 4 AP)"
    assert table.label("attack 2").endswith("4 AP). A kill is -2 karma")
    table.guard_the_tile()
    for move in ("attack 1", "attack 2"):
        assert table.label(move).endswith("4 AP). A kill here is a crime")


def test_a_step_states_the_rads_that_this_hero_would_take():
    table = Table()
    table.deadly_swamp((3, 7))
    assert table.label("move west") == "Walk west into swamp (3 AP, 4 rads). That kills you"
    table.hero.rads -= 1
    assert table.label("move west") == "Walk west into swamp (3 AP, 4 rads)"
    table.hero.rads, table.hero.faction = 20, "ghoul"
    assert table.label("move west") == "Walk west into swamp (3 AP)"


def test_a_typed_walk_stops_before_a_deadly_step_which_one_letter_takes(capsys):
    table = Table()
    table.deadly_swamp((2, 7))
    table.look()
    terminal._walk(table.game, "3w")
    assert (table.hero.at, table.hero.rads) == ((3, 7), 17)
    assert "would kill you" in capsys.readouterr().out
    terminal._walk(table.game, "w")
    assert table.world.counts["deaths"] == 1


def test_a_typed_walk_does_not_go_on_with_the_next_companion():
    table = Table()
    for at in ((0, 0), (0, 1)):
        table.hero.companions.append(Companion(table.world.content.mobs["guard"], table.hero))
        table.world.place(table.hero.companions[-1], at)
    table.world.waiting = table.hero.companions.copy()
    table.world.board.traps.clear()
    table.look()
    for move in ("end", "choose 0"):
        table.game.play(move)
    terminal._walk(table.game, "13e")
    assert [each.at for each in table.hero.companions] == [(11, 0), (0, 1)]


def test_a_long_walk_with_a_slip_at_its_end_is_refused(monkeypatch, capsys):
    table, answers = Table(), iter(["n " * 60 + "x", "quit"])
    monkeypatch.setattr("builtins.input", lambda _: next(answers))
    terminal.play_in_terminal(table.game)
    assert "That is not one of the choices" in capsys.readouterr().out


def test_the_goal_warns_of_a_rival_with_a_chip_also_when_you_hold_one():
    table = Table()
    assert "!" not in table.look()["goal"]
    table.rival.story = ["wesker"]
    assert table.look()["goal"].endswith("Bruiser 1 has a chip, and wins in 13 squares!")
    table.hero.story = ["keys"]
    assert table.look()["goal"] == (
        "Goal: take your water chip home to Vault 13, 3 east. "
        "Bruiser 1 has a chip, and wins in 13 squares!"
    )


def test_an_offer_states_a_quests_reward_and_that_a_weapon_cannot_be_used():
    table = Table()
    table.world.phase = "quest"
    table.hero.quests_on_offer = [Quest("lock", 2), Quest("lock", -2, deeds_left=1)]
    assert [table.label(f"choose {n}") for n in (0, 1)] == [
        "Pick a lock (5 XP, 200 caps, +2 karma; anyone may do it first)",
        "Pick a lock (8 XP, 400 caps, -2 karma; only you can do it)",
    ]
    table.world.phase, table.hero.loot_on_offer = "loot", [Prize("sniper_rifle"), Prize("rifle")]
    assert "rifle: too heavy for you (needs strength 5, not 4), 6 dam" in table.label("choose 0")
    assert "heavy" not in table.label("choose 1")


def test_the_terminal_says_what_the_letters_near_you_are_and_what_slows_you():
    table = Table()
    marksman = table.mob("marksman", (6, 8), hostile=False)
    marksman.kind = "guard"
    table.mob("rat", (4, 6)).hp = 2
    table.mob("gecko", (15, 0))
    table.hero.pack["pistol"], table.hero.quest = 9, Quest("hack", 2)
    table.look()
    assert (
        " ".join(table.game.narrator.text().split())
        .partition("pack: pistol x9 ")[2]
        .startswith(
            "Quest: Hack a computer (5 XP, 200 caps, +2 karma; anyone may do it first) "
            "Your pack weighs 9 of 8, which costs AP each turn. "
            "1 Bruiser [11 east, 8 south]: 16 HP, 0 armour, 0 XP "
            "m Rat [1 north]: hostile, 2 HP, 0 armour; 1 damage, 40% to hit, range 1, 1 XP "
            "g Marksman [2 east, 1 south]: neutral, 8 HP, 2 armour; 2 damage, 70% to hit, range 6, "
            "3 XP Goal:"
        )
    )


@pytest.fixture
def seated(sit):
    def seated(arrange):
        tables = []

        def before(game):
            tables.append(Table(game))
            arrange(tables[0])
            tables[0].look()

        sit(RULES, Idle(), hint="heuristic", before=before)
        return tables[0]

    return seated


@pytest.mark.slow
def test_a_click_makes_no_kill_that_is_a_crime_and_no_deadly_step(page, seated):
    def arrange(table):
        table.mob("rat", (4, 4))
        table.guard_the_tile()
        table.deadly_swamp((2, 7))

    table = seated(arrange)
    expect(page.locator(".deed")).to_contain_text(["A kill here is a crime"])
    expect(page.locator("#offers *")).to_have_count(0)
    page.mouse.move(*spot(page, (4, 4)))
    expect(page.locator("#pointed")).to_contain_text("1 damage, 40% to hit, range 1")
    press_on_map(page, "desktop", (2, 7))
    expect(page.locator("#pointed")).to_have_text(re.compile(r"west into swamp .* That kills you"))
    assert (table.hero.at, table.hero.on_board) == ((3, 7), True)


@pytest.mark.slow
def test_the_dice_against_you_stay_in_view_after_the_rivals_turn(page, seated, screen):
    table = seated(lambda table: table.mob("rat", (5, 7)))
    with page.expect_response("**/api/move"):
        page.get_by_role("button", name="End turn").click()
    settle(page)
    expect(page.locator("#log li").last).to_have_text("Bruiser 1 ends the turn.")
    note = page.locator("#pointed")
    expect(note).to_have_text(re.compile(r"^To hit: \d+ on a d10, needing 4 or less. Rat [^B]*$"))
    if screen == "phone":
        moves = table.game.moves
        note.tap()
        expect(note).to_be_empty()
        assert table.game.moves == moves


@pytest.mark.slow
def test_what_a_clicked_walk_ran_into_is_told_over_the_map(page, seated, screen):
    seated(lambda table: table.mob("rat", (0, 6)).fights.clear())
    press_on_map(page, screen, (1, 7))
    expect(page.locator("#pointed")).to_contain_text("Rat notices Diplomat 0.")


@pytest.mark.slow
def test_all_skills_that_can_be_raised_show_on_a_desktop(page, seated):
    def arrange(table):
        table.world.phase, table.hero.skill_points = "skill", [1]

    seated(arrange)
    expect(page.locator(".deed")).to_have_count(14)
    assert in_view(page.locator(".deed"))


@pytest.mark.slow
def test_the_last_view_is_of_the_winner(page, seated, screen):
    def arrange(table):
        table.world.place(table.hero, (35, 39))
        table.world.end([table.rival], "xp")

    seated(arrange)
    expect(page.locator("#prompt")).to_have_text("Bruiser 1 wins (XP).")
    x, y = spot(page, (15, 15))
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
