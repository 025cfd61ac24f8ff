"""Wasteland at the table: its words, its secrets, the terminal and the browser."""

import itertools
import json
import random
import re

import pytest
from playwright.sync_api import expect

from browsing import (
    fits_the_screen,
    follow_hints,
    in_view,
    press_on_map,
    skip_animation,
    smallest_text,
)
from mutant_env import wasteland
from mutant_env.wasteland.mechanics import inventory
from mutant_env.wasteland.state.board import Trap
from mutant_experiments import Replay, play
from mutant_experiments.ui.table.host import TableHost
from mutant_experiments.ui.table.wasteland.narrator import WastelandNarrator

V1 = wasteland.RulesV1


@pytest.mark.slow
@pytest.mark.parametrize("rules", [V1(players=3, max_rounds=16), wasteland.Rules(max_rounds=10)])
def test_every_move_has_its_own_words_and_the_odds_that_the_dice_then_use(rules, monkeypatch):
    game, rng, checked = (
        TableHost([], rules, 0, "heuristic", 1).current,
        random.Random(0),
        set(),
    )
    hinted = set()
    monkeypatch.setattr(WastelandNarrator, "samples", 1)
    while not game.over:
        moves = game.moves
        labels = {each["move"]: each["label"] for each in game.state(moves)["choices"]}
        assert len(set(labels.values())) == len(labels) or "choose 0" in labels
        crimes = ["crime" in label for label in labels.values()]
        assert crimes == sorted(crimes)
        risky = [m for m, label in labels.items() if re.search(r"\(\d+%", label)]
        move = rng.choice(risky) if risky and rng.random() < 0.3 else next(iter(game.hint()))
        game.play(move)
        hinted.add(move.split()[0])
        if move in risky:
            text = game.state(moves)["scenes"][0]["text"]
            sides, needed = re.search(r"on a d(\d+), (?:needing (\d+)|with no)", text).groups()
            assert f"({int(needed or 0) / int(sides):.0%}" in labels[move]
            checked.add(move.split()[0])
    assert checked >= {"attack", "sneak", "barter", "lay"}
    assert hinted >= {"move", "site", "choose", "end"}


def test_a_seat_is_told_the_same_whatever_is_hidden_from_it():
    def narration(change_secrets):
        game = wasteland.Game(V1(players=3), 3)
        seat, world = game._engine.world.order[1].owner, game._engine.world
        narrator, rng, states = WastelandNarrator(game, seat), random.Random(0), []
        rival = world.order[0]
        if change_secrets:
            rival.caps += 77
            inventory.add(rival, "lockpicks")
            world.board.traps.append(Trap((1, 1), 4, rival.owner))
            for deck in (world.decks.loot, world.decks.quests, world.decks.enemies):
                deck.rotate(3)
            hidden = [tile for tile in world.board.tiles if not tile.revealed]
            hidden[0].card, hidden[1].sites, hidden[2].terrain = hidden[-1].card, {}, {}
        while world.round < 3:
            safe = ("choose", "barter", "sneak", "end")
            moves = [move for move in game.legal_moves() if move.startswith(safe)]
            game.play(rng.choice(moves))
            narrator.note_move()
            states.append(json.dumps([narrator.state(0), narrator.facts(), narrator.text()]))
        return states

    assert narration(False) == narration(True)


def test_a_rivals_dice_are_not_told_since_the_odds_can_betray_its_pack():
    game = wasteland.Game(V1(), 0)
    game.play("choose 0")
    seat = game.to_act
    game.play("barter")
    (_, own), (_, rivals) = game.last_move(seat), game.last_move(1 - seat)
    assert re.fullmatch(r"Barter\D+\d+\D+d10\D+\d\D*", own[0])
    assert rivals == own[1:]


@pytest.mark.slow
def test_a_whole_game_in_the_terminal(monkeypatch, capsys):
    typed = ["1", "hint", "pack", "skills", "map", "2n\x1b[D", "99", "rules"]
    answers = itertools.chain(typed, itertools.cycle(["1", "end"]))
    monkeypatch.setattr("builtins.input", lambda _: next(answers))
    saved = play("heuristic", V1(max_rounds=3), seed=0, terminal=True)
    printed = capsys.readouterr().out
    own = [entry.move for entry in saved.game.log(0) if entry.seat == 0]
    assert own[1:4] == ["move north", "move north", "move west"]
    assert saved.game.over
    for fact in ("water chip", "Throw away pistol", "Lay a trap", "3 squares"):
        assert fact in printed


@pytest.mark.slow
def test_a_click_walks_to_a_square_and_the_dice_are_told(page, open_table, screen):
    host, _ = open_table(V1())
    start = host.current.state()["choices"][0]["at"]
    press_on_map(page, screen, start)
    goal = [start[0] - 2, start[1] - 1]
    press_on_map(page, screen, goal)
    assert host.current.state()["position"]["heroes"][0]["at"] == goal
    expect(page.locator("#log")).to_contain_text("3 squares")

    page.get_by_role("button", name="Skills").click()
    page.get_by_text("Barter, for a better price").click()
    expect(page.locator("#pointed")).to_contain_text(re.compile(r"Barter: \d+ on a d10, needing"))
    assert in_view(page.locator("#goal, #vitals, #choices button, #map"))
    assert (fits_the_screen(page), smallest_text(page) >= 12) == (True, True)
    if screen == "phone":
        page.get_by_role("button", name="Sheet").click()
    assert in_view(page.locator("#sheet").get_by_text("pistol, in use"))


@pytest.mark.slow
def test_a_whole_game_in_the_browser_shows_no_secret(page, open_table, screen):
    host, responses = open_table(V1(max_rounds=3), seed=2, hint="heuristic")
    arrows = {"north": "Up", "south": "Down", "east": "Right", "west": "Left"}
    while not host.current.over:
        move = next(iter(host.current.hint()))
        (choice,) = (each for each in host.current.state()["choices"] if each["move"] == move)
        button = page.locator(f'main [data-move="{move}"]')
        if "menu" in choice and not button.count():
            page.get_by_role("button", name=choice["menu"].title()).click()
        with page.expect_response("**/api/move"):
            if choice["kind"] == "move" and screen == "desktop":
                page.keyboard.press(f"Arrow{arrows[move.split()[1]]}")
            else:
                # Two taps at this pace are a double tap, which counts twice only on an arrow.
                button.tap() if choice["kind"] == "move" else button.click()
        skip_animation(page)
    expect(page.locator("#prompt")).to_contain_text(re.compile("wins|share the win"))
    expect(page.locator("#goal")).to_contain_text("over")

    game = wasteland.Game(host.current.rules, 2)
    known = [game.position(0)]
    for move in host.current.replay().moves:
        game.play(move)
        known.append(game.position(0))
    answers = [response.json() for response in responses if "/api/" in response.url]
    shown = [each for answer in answers for each in (answer, *answer["scenes"])]
    assert len(answers) > 20
    assert all(each["position"] == known[each["moves"]] for each in shown if "position" in each)

    with page.expect_download() as download:
        page.get_by_text("Save the replay").click()
    assert Replay.load(download.value.path()).game.over
    page.get_by_text("Watch it now").click()
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#count")).to_contain_text("1 of")


@pytest.mark.slow
def test_a_new_game_of_wasteland_has_up_to_four_players_and_no_teams(page, open_table):
    host, _ = open_table(V1(max_rounds=1), hint="heuristic", before=follow_hints)
    page.get_by_role("button", name="Play again").click()
    expect(page.get_by_label("Teams")).to_be_hidden()
    page.get_by_label("Players").fill("4")
    expect(page.locator("#opponents select")).to_have_count(3)
    page.get_by_role("button", name="Deal").click()
    expect(page.locator("#prompt")).to_contain_text("start")
    assert host.current.rules == V1(players=4, max_rounds=1)
