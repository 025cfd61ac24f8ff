"""Several people in browsers, and pages that must keep up with their table."""

import contextlib
import json
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from browsing import fits_the_screen, in_view, make_move, skip_animation, wait_for_choices
from hosting import Gate, hosted, start_from
from mutant_env import Rules, wasteland
from mutant_experiments.ui.table import routes
from mutant_experiments.ui.table.host import TableHost
from mutant_experiments.ui.table.server import Server

pytestmark = pytest.mark.slow

BOTH_GAMES = pytest.mark.parametrize(
    "rules", [Rules(starting_hand=2), wasteland.RulesV1()], ids=["cards", "wasteland"]
)
# A move that can be made from the page in either game, and that soon ends the turn.
PASS = 'main [data-move="pass"], main [data-move="end"]'


@pytest.fixture(autouse=True)
def _offer_one_agent(monkeypatch):
    """Trying every baseline is slow, and has tests of its own."""
    monkeypatch.setattr(TableHost, "opponents", lambda *_: ["random"])


def visit(page, link):
    page.add_init_script("sessionStorage.setItem('welcomed', 'yes')")
    page.goto(link)
    wait_for_choices(page)
    return page


@pytest.fixture
def serve():
    with contextlib.ExitStack() as servers:
        yield lambda table, port=0: servers.enter_context(contextlib.closing(Server(table, port)))


def new_table(rules, agents=("heuristic",), seed=0):
    """A table at which a person can pass or end the turn."""
    table = TableHost(list(agents), rules, 0, "random", seed)
    while not {"pass", "end"} & {each["move"] for each in table.current.state()["choices"]}:
        table.current.play("choose 0")
    return table


def press_pass(page):
    with page.expect_request("**/api/move*"):
        page.locator(PASS).dispatch_event("click")


def test_three_people_on_their_own_devices_and_an_agent_finish_a_game(page, browser):
    rules = Rules(players=4, mutants_to_win=1, walls_per_vat=2, max_rounds=12, truce_rounds=12)
    table = TableHost(["human", "human", "builder", "human"], rules, 0, "builder", 1)
    game, errors = table.current, []
    with hosted(table) as links, contextlib.ExitStack() as contexts:
        page.goto(links["host"])
        page.get_by_text("Link and QR code").nth(1).click()
        expect(page.get_by_label("The link of seat 1")).to_have_value(links[1])
        expect(page.locator("#seating img")).to_be_visible()
        page.get_by_role("button", name="Sit here").first.click()
        page.get_by_role("button", name="Done").click()
        expect(page.locator("#seat-0.own")).to_be_visible()
        pages = {0: page}
        for seat in (1, 3):
            context = contexts.enter_context(browser.new_context())
            context.on("weberror", lambda error: errors.append(error.error))
            pages[seat] = visit(context.new_page(), links[seat])
            expect(pages[seat].locator("#prompt")).to_contain_text("Waiting for person A")
            expect(pages[seat].locator("#show-setup")).to_be_hidden()

        def hurry(page):
            page.evaluate("SETTLING.ms = PAUSES.move = PAUSES.push = 0")

        def play_until(is_done):
            while not (game.over or is_done()):
                page = pages[game.seat]
                page.wait_for_function(f"() => state.moves === {game.moves} && !isBusy()")
                make_move(page, next(iter(game.hint())))

        for each in pages.values():
            hurry(each)
        play_until(lambda: game.seat == 1)
        log = pages[1].locator("#log")
        expect(log).to_contain_text("Seat 0 laid a card")
        pages[1].reload()
        expect(log).to_contain_text("Seat 0 laid a card")
        hurry(pages[1])
        pages[3].context.set_offline(True)
        play_until(lambda: game.seat == 3)
        expect(pages[3].locator("#connection")).to_contain_text("keeps trying")
        pages[3].context.set_offline(False)
        play_until(lambda: False)
        assert game.replay().game.winners != []
        for seat, each in pages.items():
            expect(each.locator("#prompt")).to_contain_text(re.compile("wins?!"))
            expect(each.locator("#connection")).to_be_empty()
            assert each.evaluate("sceneLog.map(({ moves }) => moves)") == [
                *range(1, game.moves + 1)
            ]
            assert each.evaluate("state.position") == game.replay().game.position(seat)
        pages[3].route("**/api/review*", lambda route: route.abort())  # It has tests of its own.
        pages[3].get_by_text("Review the game").click()
        pages[3].get_by_role("link", name="Table").click()
        page.get_by_role("button", name="Play again").click()
        page.locator("#opponents select").nth(1).select_option("person C")
        page.locator("#opponents select").last.select_option("person B")
        page.get_by_role("button", name="Deal").click()
        expect(pages[3].locator("#seat-1.own")).to_be_visible()
        page.get_by_role("button", name="Seats").click()
        page.get_by_label("The player of seat 1").select_option("random")
        page.get_by_role("button", name="Hand over").click()
        expect(pages[3].locator("#prompt")).to_contain_text("random plays your seat")
    assert errors == []


@BOTH_GAMES
def test_behind_the_cover_is_nothing_of_the_game(page, serve, rules):
    def behind_the_cover(seed):
        game = (table := new_table(rules, ["human", "human"], seed)).current
        visit(page, serve(table).address)
        page.get_by_role("button", name="I am person A").click()
        while game.seat == 0:
            skip_animation(page)
            with page.expect_response("**/api/move"):
                page.locator(PASS).click()
        expect(page.get_by_role("button", name="I am person B")).to_be_visible()
        wait_for_choices(page)
        held = page.evaluate("[{ ...state, game: 0, version: 0, moves: 0 }, sceneLog]")
        return game, [page.content(), held, page.evaluate("({ ...sessionStorage })")]

    (_, first), (game, second) = behind_the_cover(0), behind_the_cover(2)
    assert first == second
    assert page.locator("main").text_content().count("person B") == 1
    page.get_by_role("button", name="I am person B").dblclick()
    moves = game.moves
    wait_for_choices(page)
    assert page.evaluate("state.position") == json.loads(json.dumps(game.state()["position"]))
    expect(page.locator("#log")).to_contain_text(re.compile("Seat 0 passed|0 ends the turn"))
    assert game.moves == moves


def test_a_slow_agents_moves_are_shown_as_they_happen_and_then_the_cover(page, serve, monkeypatch):
    gate = Gate()
    monkeypatch.setattr(routes, "_AGENT_SECONDS", 0)
    visit(page, serve(new_table(Rules(players=3), ["human", gate.player(), "human"])).address)
    page.evaluate("SETTLING.ms = PAUSES.move = 0")
    page.get_by_role("button", name="I am person A").click()
    page.locator(PASS).click()
    expect(page.locator("#prompt")).to_contain_text("Waiting for Slow")
    gate.answer()
    expect(page.locator("#log")).to_contain_text("Seat 1 laid a card")
    expect(page.locator("#seat-0.own")).to_be_visible()
    gate.answer(9)
    expect(page.get_by_role("button", name="I am person B")).to_be_visible()
    expect(page.locator(".card")).to_have_count(0)


@BOTH_GAMES
def test_a_double_click_to_skip_ahead_plays_no_move(page, serve, rules, any_screen):
    game = (table := new_table(rules)).current
    visit(page, serve(table).address)
    box = page.locator(PASS).bounding_box()
    page.evaluate("for (const kind in PAUSES) PAUSES[kind] = 1e7; SETTLING.ms = 1500")
    while not any(scene["seat"] == 1 for scene in game.state()["scenes"]):
        wait_for_choices(page)
        with page.expect_response("**/api/move"):
            page.locator(PASS).dispatch_event("click")
    page.wait_for_function(f"() => state.moves === {game.moves}")
    posts = []
    page.on("request", lambda request: request.post_data and posts.append(request))
    press = page.mouse.click if any_screen == "desktop" else page.touchscreen.tap
    press(box["x"] + 9, box["y"] + 9)
    box = page.locator(PASS).bounding_box()  # It has just appeared.
    press(box["x"] + 9, box["y"] + 9)
    page.keyboard.press(page.locator(PASS).get_attribute("data-key"))
    wait_for_choices(page)
    assert posts == []
    with page.expect_request("**/api/move"):
        page.locator(PASS).click()


def test_a_team_of_four_chooses_a_card_and_then_a_vat_with_both_in_view(
    page, serve, any_screen, monkeypatch
):
    if any_screen == "phone":
        page.set_viewport_size({"width": 390, "height": 720})
    seats = [{"hand": "HGF", "walls": "G---"} for _ in range(8)]
    seats[4]["walls"] = "GGHH"
    start_from(monkeypatch, {"seats": seats})
    table = new_table(Rules(teams="4v4"))
    visit(page, serve(table).address)
    expect(page.locator(".beats")).to_have_text("beats".join(["Human", "Ghoul", "FEV", "Human"]))
    for face, vats in (("H", 3), ("F", 4)):
        page.locator(f'#choices .pick:has([data-face="{face}"])').click()
        expect(page.locator(".vat > .target")).to_have_count(vats)
        assert in_view(page.locator(".target, .own .hand .card, #choices button"))
    assert fits_the_screen(page)
    with page.expect_response("**/api/move"):
        page.locator("#seat-4 .target").click()
    assert table.current.saved_game().moves == ["load 4"]


@BOTH_GAMES
def test_an_old_tab_catches_up_with_a_restarted_server(page, serve, rules, any_screen):
    old, new = new_table(rules), new_table(rules, seed=2)
    moves = new.current.moves
    assert old.current.moves == moves
    held = []
    page.route("**/changes*", lambda route: held.append(route))  # As in a tab that sleeps.
    with contextlib.closing(Server(old)) as server:
        visit(page, server.address)
    serve(new, urlsplit(server.address).port)
    page.locator(PASS).click()
    expect(page.locator("#error")).to_contain_text("caught up")
    assert in_view(page.locator("#error"))
    assert (new.current.moves, page.evaluate("state.game")) == (moves, new.current.id)
    held[0].abort()


def test_an_open_tab_follows_a_restart_into_the_other_game(page, serve):
    with contextlib.closing(Server(new_table(Rules()))) as server:
        visit(page, server.address)
    expect(page.locator("#connection")).to_contain_text("keeps trying")
    serve(new_table(wasteland.RulesV1()), urlsplit(server.address).port)
    expect(page.locator("#vitals")).to_contain_text("HP")


@BOTH_GAMES
def test_a_lost_request_or_answer_is_caught_up_with(page, serve, rules, any_screen):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    game = (table := new_table(rules)).current
    moves = game.moves
    visit(page, serve(table).address)
    page.route("**/api/move", lambda route: route.abort(), times=1)
    press_pass(page)
    expect(page.locator("#error")).to_contain_text("did not reach")
    assert (game.moves, in_view(page.locator("#error"))) == (moves, True)
    page.route("**/api/move", lose_the_answer, times=1)
    press_pass(page)
    page.wait_for_function(f"() => state.moves > {moves}")
    skip_animation(page)
    assert page.evaluate("sceneLog.map(({ moves }) => moves)") == [*range(1, game.moves + 1)]
    assert page.locator("#error, #connection").all_inner_texts() == ["", ""]
    expect(page.locator(PASS)).to_be_visible()


def test_the_page_tells_of_a_tie_and_of_the_last_round(page, serve, any_screen, monkeypatch):
    def check_notice(pattern):
        expect(page.locator("#notice")).to_contain_text(re.compile(pattern))
        assert in_view(page.locator("#notice, #choices button"))
        assert fits_the_screen(page)

    visit(page, serve(new_table(wasteland.RulesV1(max_rounds=1))).address)
    check_notice("Last round")
    start_from(monkeypatch, {"seats": [{"hand": "G", "mutants": 3}] * 2, "round": 4})
    rules = Rules(finish_round=True, tie_break="play_on", max_rounds=5)
    game = (table := new_table(rules, ["builder"])).current
    visit(page, serve(table).address)
    for round_, pattern in ((4, "^A tie between"), (5, "^Last round.*tied")):
        check_notice(pattern)
        while not game.over and game.state()["position"]["round"] == round_:
            with page.expect_response("**/api/move"):
                page.locator(PASS).dispatch_event("click")
            skip_animation(page)
    check_notice("win is shared")
