"""Awkward input and layouts at the table, each at a desktop's and a phone's size."""

import re

import pytest
from playwright.sync_api import expect

import mutant_agents
from browsing import (
    fits_the_screen,
    follow_hints,
    in_view,
    skip_animation,
    smallest_text,
    wait_for_choices,
)
from mutant_env import Player, Rules, wasteland
from mutant_experiments import Replay, replay

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("screen")]


def test_one_input_does_one_thing(page, open_table, screen):
    host, _ = open_table(Rules(), "builder", seed=5)
    posts = []
    page.on("request", lambda request: posts.append(request) if request.post_data else None)
    # The others' moves stay on show until they are skipped.
    page.evaluate("PAUSES.move = 1e7")

    def pass_until_the_others_move():
        moves = host.current.moves
        while not any(s["seat"] == 1 for s in host.current.state(moves)["scenes"]):
            wait_for_choices(page)
            with page.expect_response("**/api/move"):
                page.keyboard.press("p")
        expect(page.locator("#prompt")).to_contain_text(re.compile("^Seat 1"))
        posts.clear()

    def check_no_move():
        wait_for_choices(page)
        with page.expect_response("**/api/hint*"):  # Any move would have been sent before this.
            page.keyboard.press("t")
        assert posts == []

    button = page.locator("#choices button").first.bounding_box()
    point = button["x"] + 20, button["y"] + 15
    page.keyboard.press("1")
    wait_for_choices(page)
    pass_until_the_others_move()
    page.keyboard.press("p")
    check_no_move()

    pass_until_the_others_move()
    page.keyboard.down("p")
    wait_for_choices(page)
    page.keyboard.down("p")  # It repeats.
    page.keyboard.up("p")
    check_no_move()

    pass_until_the_others_move()
    if screen == "phone":
        page.touchscreen.tap(*point)
    else:
        page.mouse.click(*point)
    check_no_move()

    first = page.locator("#choices button.main").first.bounding_box()
    page.mouse.move(first["x"] + 20, first["y"] + 15)
    with page.expect_response("**/api/move"):
        page.mouse.down()
        page.mouse.up()
    wait_for_choices(page)
    posts.clear()
    page.locator('#choices [data-move="pass"]').hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    check_no_move()


def test_quick_clicks_on_an_arrow_each_walk_a_square(page, open_table):
    host, _ = open_table(wasteland.RulesV1(), seed=2, before=lambda game: game.play("choose 0"))
    moves = host.current.moves
    page.locator('[data-move="move north"]').hover()
    for count in (1, 2):
        with page.expect_response("**/api/move"):
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
        wait_for_choices(page)
    assert host.current.moves == moves + 2


def test_an_arrow_steps_a_replay_and_keeps_the_view(page, tmp_path):
    game = mutant_agents.play_game(["raider", "builder"], deal=2)
    (path,) = replay(Replay(game, 2, ["a", "b"]), out=tmp_path / "game.html", review=False)
    page.goto(path.as_uri())
    view, step = page.get_by_label("View"), page.locator("#step")
    view.select_option(label="Seat 0")
    for key, way in (("ArrowRight", 1), ("ArrowDown", 1), ("ArrowLeft", -1), ("ArrowUp", -1)):
        before = int(step.input_value())
        view.focus()
        page.keyboard.press(key)
        assert (view.input_value(), way * (int(step.input_value()) - before) > 0) == (
            "Seat 0",
            True,
        )


def test_a_double_click_on_deal_starts_one_game(page, open_table):
    host, _ = open_table(Rules())
    page.keyboard.press("n")
    page.get_by_label("Your seat").select_option("1")
    page.get_by_role("button", name="Deal").dblclick()
    expect(page.locator("#setup")).to_be_hidden()
    expect(page.locator("#seat-1.own")).to_be_visible()
    # The page is briefly idle before the opponent's first turn arrives.
    expect(page.locator("#log")).to_contain_text("Seat 0")
    skip_animation(page)
    log = page.locator("#log").inner_text()
    page.reload()
    wait_for_choices(page)
    assert (host.games, page.locator("#log").inner_text()) == (2, log)


def test_a_new_game_offers_only_agents_that_can_play_it(page, open_table):
    host, _ = open_table(Rules(), "ppo")
    page.keyboard.press("n")
    expect(page.locator("#opponents select")).to_have_value("ppo")
    page.get_by_label("Players").fill("5")
    expect(page.locator("#opponents select")).to_have_count(4)
    assert "ppo" not in page.locator("#opponents option").all_inner_texts()
    page.get_by_role("button", name="Deal").click()
    expect(page.locator(".seat")).to_have_count(5)
    assert host.current.names == ["person", *["expert"] * 4]


def test_a_stale_tab_catches_up_and_gets_its_hint(page, open_table):
    page.route("**/changes*", lambda route: route.abort())  # It would catch up by itself.
    host, _ = open_table(Rules())
    host.current.play(next(iter(host.current.hint())))  # As another tab would.
    page.get_by_role("button", name="Hint").click()
    expect(page.locator("#error")).to_contain_text(re.compile("another tab.*caught up"))
    expect(page.locator(".likely").first).to_have_attribute(
        "data-move", next(iter(host.current.hint()))
    )
    follow_hints(host.current)
    page.evaluate("PAUSES.move = PAUSES.push = 0")  # The page is about to show a whole game.
    page.get_by_role("button", name="Hint").click()
    expect(page.locator("#prompt")).to_contain_text(re.compile("wins?!"))
    host.new_game(2, None, 0, ["builder"])
    page.get_by_text("Save the replay").click()
    expect(page.locator("#error")).to_contain_text(re.compile("Another game.*caught up"))


class Quitter(Player):
    def choose(self, view):
        raise SystemExit("no more")


def test_an_agents_failure_is_still_told_after_a_reload(page, open_table):
    host, _ = open_table(Rules(), Quitter)
    while not host.current.failure:
        with page.expect_response("**/api/move"):
            page.locator('#choices [data-move="pass"]').click()
    for _ in range(2):
        expect(page.locator("#error")).to_contain_text(re.compile("'Quitter'.*failed"))
        assert in_view(page.get_by_role("button", name="Play again"))
        page.reload()


def test_a_saved_replay_can_be_watched_at_once_and_is_reviewed(page, open_table):
    def skip_the_winning_mutant(game):
        def can_win(game):
            return any(choice["kind"] == "make" for choice in game.state()["choices"])

        follow_hints(game, can_win)
        skipped.append(game.moves)
        game.play("pass")
        follow_hints(game)

    skipped = []
    open_table(Rules(mutants_to_win=1), "random", hint="builder", before=skip_the_winning_mutant)
    with page.expect_download() as download:
        page.get_by_text("Save the replay").click()
    saved = Replay.load(download.value.path())
    expect(page.locator("#hint")).to_contain_text("mutant replay game.json")
    held = []
    page.route("**/api/review*", held.append, times=1)
    page.get_by_text("Watch it now").click()
    expect(page.locator("#count")).to_have_text(f"0 of {saved.game.decisions}")
    expect(page.locator("#review progress")).to_be_visible()
    held[0].continue_()

    page.locator(".note.mistake").first.click()
    expect(page.locator("#step")).to_have_value(str(skipped[0]))
    expect(page.locator("#prompt")).to_contain_text(re.compile("expert.*Make a mutant"))
    points = page.locator("#chart polyline").get_attribute("points").split()
    assert len(points) == saved.game.decisions + 1 + page.locator(".note.mistake").count()
    assert in_view(page.locator("#choices button, .own .card"))
    assert fits_the_screen(page)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#prompt")).to_have_text("You did not make a mutant.")
    page.get_by_role("link", name="Table").click()
    expect(page.get_by_text("Review the game")).to_be_visible()


@pytest.mark.parametrize("phase", ["mix", "push"])
def test_with_eight_players_the_own_hand_and_choices_are_in_view(page, open_table, phase):
    def reach_the_phase(game):
        follow_hints(game, lambda _: game.state(game.moves)["position"]["phase"] == phase)

    open_table(Rules(players=8, starting_hand=7, starting_walls=4), seat=3, before=reach_the_phase)
    assert in_view(page.locator(".own .card, #choices button"))
    assert smallest_text(page) >= 12
    assert fits_the_screen(page)


def test_a_short_screen_hides_neither_the_walls_to_push_nor_the_reviews_curve(page, open_table):
    def reach_a_push(game):
        follow_hints(game, lambda _: game.state(game.moves)["position"]["phase"] == "push")

    page.set_viewport_size({"width": max(page.viewport_size.values()), "height": 375})
    host, _ = open_table(Rules(starting_walls=4, max_rounds=3), hint=WallLayer, before=reach_a_push)
    assert in_view(page.locator(".target, .own .card, #choices button"))
    follow_hints(host.current)
    page.reload()
    page.get_by_text("Review the game").click()
    expect(page.locator("#chart")).to_be_attached()
    chart, verdict = (page.locator(f"#review > {each}").bounding_box() for each in ("svg", "p"))
    assert chart["y"] + chart["height"] <= verdict["y"]


def test_the_rules_open_at_the_top_every_time(page, open_table):
    open_table(Rules(teams="2v2"))
    for _ in range(2):
        page.get_by_role("button", name="Rules").click()
        assert in_view(page.locator("#rules-title, #rules button"))
        page.locator("#rules").evaluate("dialog => dialog.scrollTop = 999")
        page.get_by_role("button", name="Got it").click()


def test_the_log_has_one_line_a_turn_and_tells_the_passes(page, open_table):
    class Idler(Player):
        def choose(self, view):
            return "pass"

    def play_two_rounds(game):
        follow_hints(game, lambda _: game.state()["position"]["round"] == 3)

    open_table(Rules(), Idler, hint=WallLayer, before=play_two_rounds)
    lines = page.locator("#log li:not(.round)").all_inner_texts()
    assert lines[1::2] == ["Seat 1 passed the whole turn."] * 2
    assert all(re.fullmatch(r"You laid \w+ as a wall\. Did not mix\.", each) for each in lines[::2])


class WallLayer(Player):
    def choose(self, view):
        return next((move for move in view.legal_moves if move.startswith("wall")), "pass")
