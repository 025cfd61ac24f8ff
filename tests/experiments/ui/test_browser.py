"""The table and the replay page, in headless Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

import mutant_agents
from browsing import make_move, skip_animation
from mutant_env import Game, Rules
from mutant_experiments import Replay, replay


def play_out(page, host, keyboard):
    """Follows the likeliest hint, but never turns an assist or a patch down."""
    played = []
    while not host.current.over:
        moves = list(host.current.hint())
        played.append(next((m for m in moves if m.startswith(("assist", "patch"))), moves[0]))
        make_move(page, played[-1], keyboard)
    return {move.split()[0] for move in played}


def check_no_hidden_card(responses, host, deal):
    """Each answer's cards and words are compared with what the seat knew at that move."""
    rules, seat = host.current.rules, host.current.seat
    game = Game(rules, deal)
    known, log = [game.position(seat)], host.current.replay().game.log(open_cards=True)
    for entry in log:
        game.play(entry.move)
        known.append(game.position(seat))
    assert {
        re.sub(r"^http://127.0.0.1:\d+", "", r.url).split("/")[1].partition("?")[0]
        for r in responses
    } == {
        "",
        "static",
        "api",
        "changes",
    }
    answers = [response.json() for response in responses if "/api/" in response.url]
    assert len(answers) > 10
    for answer in answers:
        public = {"game", "seat", "adviser", "table", "opponents", "prompt", "moves", "failure"}
        public |= {"version", "page", "over", "to_act", "shared", "host", "notice", "missed"}
        public |= {"opening", "adviser_caveat"}
        assert set(answer) == public | {"position", "choices", "scenes"}
        for scene in [answer, *answer["scenes"]]:
            assert scene["position"] == known[scene["moves"]]
            assert set(scene["position"]["deck"]) <= {"?"}
        for scene in answer["scenes"]:
            entry = log[scene["moves"] - 1]
            assert (scene["turned_up"] or {}).get("wall") == entry.turned_up
            secret = entry.move.startswith(("wall", "mix")) and entry.seat != seat
            if secret and not entry.move.endswith(f" {seat}"):
                assert not re.search("Human|Ghoul|FEV", scene["text"])
            assert (
                not re.search(r"(^|\. )Seat \d+ (laid|mixed) [HGF]", scene["done"]) or rules.teams
            )


@pytest.mark.slow
def test_a_whole_game_of_two_by_mouse(page, open_table):
    host, responses = open_table(Rules(), "random", seed=1, hint="raider")
    assert play_out(page, host, keyboard=False) >= {"wall", "mix", "push", "load", "make"}
    expect(page.locator("#prompt")).to_contain_text(re.compile("wins?!"))
    check_no_hidden_card(responses, host, deal=1)
    with page.expect_download() as download:
        page.get_by_text("Save the replay").click()
    assert Replay.load(download.value.path()).game.over


@pytest.mark.slow
def test_a_whole_team_game_by_keyboard_with_an_assist_and_a_patch(page, open_table):
    # Patches are rare. In this deal the person gets to make one.
    host, responses = open_table(Rules(teams="2v2", mutants_to_win=1), "raider", 1, 33, "builder")
    assert play_out(page, host, keyboard=True) >= {"assist", "patch"}
    expect(page.locator("#log")).to_contain_text(re.compile("You patched[^.]* Ghoul"))
    expect(page.locator("#prompt")).to_contain_text("win!")
    check_no_hidden_card(responses, host, deal=33)


@pytest.mark.slow
def test_a_push_shows_the_wall_and_a_reload_keeps_the_game(page, open_table):
    host, _ = open_table(Rules(), "builder", seat=1)
    while not page.locator(".target").count():
        make_move(page, next(iter(host.current.hint())), keyboard=False)
    page.keyboard.press("t")
    expect(page.locator("#hint")).to_contain_text(re.compile(r"expert\D*\d+%"))
    page.locator(".target").first.click()
    expect(page.locator(".turned-up")).to_contain_text(re.compile("(Human|Ghoul|FEV)(falls|holds)"))
    skip_animation(page)
    before = page.locator("main").inner_text(), page.locator("#log").inner_text()
    page.reload()
    expect(page.locator("body")).to_have_attribute("data-busy", "false")
    assert (page.locator("main").inner_text(), page.locator("#log").inner_text()) == before


@pytest.mark.slow
def test_a_new_game_takes_any_seat_teams_and_agents(page, open_table):
    host, _ = open_table(Rules())
    page.keyboard.press("n")
    page.get_by_label("Players").fill("6")
    page.get_by_label("Teams").select_option(label="3 v 3")
    page.get_by_label("Your seat").select_option("2")
    page.locator("#opponents select").last.select_option("raider")
    page.get_by_role("button", name="Deal").click()
    expect(page.locator(".seat")).to_have_count(6)
    assert host.current.names == [*["heuristic"] * 2, "person", *["heuristic"] * 2, "raider"]
    assert host.current.rules.sides == (0, 1, 0, 1, 0, 1)


@pytest.mark.slow
def test_a_replay_steps_both_ways_in_each_view_and_fetches_nothing(page, tmp_path):
    game, name = mutant_agents.play_game(["raider", "builder"], deal=2), "</script><b>x</b>"
    (path,) = replay(Replay(game, 2, [name, "builder"]), out=tmp_path / "game.html", review=False)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    expect(page.locator("#seat-0 h2")).to_contain_text(name)
    start = page.locator("#seats").inner_html()
    page.keyboard.press("ArrowRight")
    assert page.locator("#seats").inner_html() != start
    page.get_by_role("button", name="Back").click()
    assert page.locator("#seats").inner_html() == start
    page.keyboard.press("End")
    expect(page.locator("#prompt")).to_contain_text(f"Seat {game.winners[0]} wins!")
    for label, seat in (("All cards open", None), ("Seat 1", 1)):
        page.get_by_label("View").select_option(label=label)
        faces = page.locator(".card").evaluate_all("cards => cards.map(c => c.dataset.face)")
        seats = game.position(seat)["seats"]
        assert "".join(faces) == "".join(s["walls"] + s["hand"] for s in seats).replace("-", "")
    assert requests == [path.as_uri()]

    replay(Replay(game, 2, ["a", "b"]), seat=1, out=path, force=True, review=False)
    page.goto(path.as_uri())
    (view,) = json.loads(page.locator("#data").text_content())["views"]
    assert view["scenes"][-1]["position"] == game.position(1)
