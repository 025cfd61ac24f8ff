"""Editions at the table."""

import contextlib
import random
import re

import pytest
from playwright.sync_api import expect

from browsing import fits_the_screen, make_move
from mutant_env import Rules
from mutant_experiments import Replay, play
from mutant_experiments.ui.table import command, terminal
from support import random_edition

MARKUP = "<img src=x onerror=alert(1)>"
EDITION = Rules(
    players=4,
    mutants_to_win=[2, 3, 3, 4],
    hand_limit=[5, 2, 3, 4],
    walls_per_vat=[2, 4, 3, 1],
    beats={"H": "GF", "F": ""},
    reach=1,
    effects=[
        {"name": "Head start", "when": "turn_starts", "seats": [0], "do": "draw"},
        {"name": MARKUP, "when": "wall_laid", "seats": [0], "do": "build"},
    ],
)


@pytest.mark.slow
def test_the_page_shows_an_editions_seats_legend_and_effects(page, open_table, screen):
    host, _ = open_table(EDITION, "builder", hint="expert-v1")
    for seat, (goal, limit, walls) in enumerate([(2, 5, 2), (3, 2, 4), (3, 3, 3), (4, 4, 1)]):
        text = page.locator(f"#seat-{seat}").inner_text()
        assert (f"of {goal}" in text, f"limit {limit}" in text) == (True, True)
        assert ("out of reach" in text) == (seat == 2)
        expect(page.locator(f"#seat-{seat} .slot")).to_have_count(walls)
    expect(page.locator(".beats")).to_contain_text(re.compile("Ghoul, FEV.*FEV beats nothing"))
    expect(page.locator("#log")).to_contain_text("Head start")
    assert page.locator("#seats").evaluate("seats => seats.scrollWidth <= seats.clientWidth")
    page.keyboard.press("t")
    expect(page.locator("#hint")).to_contain_text(re.compile(r"beats, reach, effects.*\d+%"))
    make_move(page, host.current.state()["choices"][1]["move"])
    expect(page.locator("#log")).to_contain_text(MARKUP)
    expect(page.locator("#rules")).to_contain_text(MARKUP)
    assert (page.locator("img").count(), fits_the_screen(page)) == (0, True)

    page.keyboard.press("n")
    page.get_by_label("Players").fill("3")
    expect(page.locator("#setup .error")).to_contain_text("mutants_to_win")
    page.get_by_label("Players").fill("4")
    page.get_by_label("Your seat").select_option("3")
    page.get_by_role("button", name="Deal").click()
    expect(page.locator("#seat-3.own")).to_be_visible()
    assert (host.games, host.current.rules) == (2, EDITION)


@pytest.mark.parametrize("seed", range(4))
def test_a_random_edition_is_played_to_its_end_in_the_terminal(seed, monkeypatch, capsys):
    rng = random.Random(seed)
    answers = ["1", "2", "3", "4", "hint", "go", "go"]
    monkeypatch.setattr("builtins.input", lambda _: rng.choice(answers))
    monkeypatch.setattr(command, "precompile_review", contextlib.nullcontext)
    monkeypatch.setattr(terminal, "_print_reviews", lambda game: None)
    rules = random_edition(seed, max_rounds=3)
    game = play(["human"] * (1 + seed % 2), rules, seed=seed, terminal=True, out="run")
    assert Replay.load("run/games/game-0.json").game.position() == game.game.position()
    printed = " ".join(capsys.readouterr().out.split())
    assert "no hint" not in printed
    if seed % 2 == 0:
        for entry in game.game.log(0):
            assert not (entry.effect and entry.effect.name) or f"{entry.effect.name}:" in printed
