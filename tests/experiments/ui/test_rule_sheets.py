"""`mutant rules`: the rule sheet in a terminal, as JSON and as a page."""

import json
import re

import pytest
from typer.testing import CliRunner

from mutant_env import Rules, rules_text
from mutant_env.mutants.narration import example_turn
from mutant_experiments import rule_sheet
from mutant_experiments.cli import app
from mutant_experiments.config.packaged_rule_files import SCHEMA_FILE, example_files

EDITION = """
name: Second edition
teams: 2v1
mutants_to_win: [3, 2, 3]
effects:
  - {name: Loot, when: wall_falls, do: steal_fev}
  - {when: load, do: skip, phase: make}
variants:
  Plain: {}
  No mixing: {mixing: no}
"""
MARKUP = "<script>alert(1)</script>[bold]{{7*7}}"


@pytest.fixture(autouse=True)
def _short_search(monkeypatch, tmp_path):
    monkeypatch.setattr(example_turn, "_GAMES", 1)
    monkeypatch.setattr(example_turn, "_MAX_MOVES_A_GAME", 150)
    monkeypatch.chdir(tmp_path)


def run(*words):
    return CliRunner().invoke(app, ["rules", *words])


def test_the_terminal_the_page_and_rules_text_have_the_same_sentences(tmp_path):
    (tmp_path / "rules.yaml").write_text(EDITION)
    flags = "--rules", "rules.yaml", "--variant", "no mixing", "--set", "reach=1"
    data = json.loads(run(*flags, "--json", "--out", "sheet.html").stdout)
    terminal = " ".join(run(*flags).stdout.split())
    page = (tmp_path / data["path"]).read_text("utf-8").replace("&#39;", "'")
    assert (data["rules"]["mixing"], data["rules"]["reach"]) == (False, 1)
    assert data["name"] in terminal
    for rule in (rule for rules in data["sections"].values() for rule in rules):
        assert f"{'*' if rule['changed'] else '-'} {rule['text']}" in terminal
        assert ('"changed">' if rule["changed"] else "<li>") + rule["text"] in page
    for item in data["effects"] + data["example"]["steps"]:
        assert item["text"] in terminal
        assert item["text"] in page
    for line in rules_text(Rules(**data["rules"])).splitlines()[1:]:
        assert all(part in terminal for part in line.partition(": ")[2].split(". "))


@pytest.mark.parametrize("deck", [[9, 0, 7], [20, 20, 20], [10_000, 3, 100]])
def test_the_pages_of_cards_make_up_the_deck(deck, tmp_path):
    rule_sheet({"deck": deck}, out="sheet.html")
    counts = dict.fromkeys(["Human", "Ghoul", "FEV"], 0)
    for page in (tmp_path / "sheet.html").read_text("utf-8").split('class="deck"')[1:]:
        names = re.findall(r"<h3>(\w+)</h3>", page)
        if repeat := re.search(r"(\d+) times, and keep ([\d,]+)", page):
            names = (names * int(repeat[1]))[: int(repeat[2].replace(",", ""))]
        for name in names:
            counts[name] += 1
    assert list(counts.values()) == deck


def test_only_an_unedited_sheet_is_replaced_without_force(tmp_path):
    path = tmp_path / "sheet.html"
    assert run("--out", "sheet.html").exit_code == 0
    assert run("--out", "sheet.html", "--set", "mutants_to_win=7").exit_code == 0
    edited = path.read_bytes().replace(b"7 mutants", b"seven mutants")
    path.write_bytes(edited)
    assert (run("--out", "sheet.html").exit_code, path.read_bytes()) == (2, edited)
    assert run("--out", "sheet.html", "--force").exit_code == 0
    assert path.read_bytes() != edited


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--game wasteland-v1", "card game"),
        ("--out sheet.pdf", ".html"),
        ("--set reach=0 --out sheet.html", "reach"),
        ("--example lot", "'loot'"),
        ("--example loot --set players=3", "--set"),
        ("--schema --rules mine.yaml", "--rules"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(line, cause, tmp_path):
    result = run(*line.split())
    assert (result.exit_code, result.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert cause in result.stderr


def test_the_designer_hears_of_an_effect_that_is_left_out():
    effects = [{"name": "Shuffle", "when": "mix", "do": "draw"}, {"when": "load", "do": "draw"}]
    with pytest.warns(UserWarning, match="Shuffle"):
        sheet = rule_sheet({"mixing": False, "effects": effects})
    assert [effect.number for effect in sheet.effects] == [2]


def test_the_schema_and_every_example_can_be_printed_and_saved(tmp_path):
    assert run("--schema").stdout == SCHEMA_FILE.read_text("utf-8")
    help_text = "".join(re.findall(r"[\w-]", run("--help").stdout))
    for name in example_files():
        assert name in help_text
        assert run("--example", name, "--out", f"{name}.yaml").exit_code == 0
        assert run("--example", name).stdout == (tmp_path / f"{name}.yaml").read_text("utf-8")
    assert run("--example", "catch-up", "--out", "loot.yaml").exit_code == 2
    assert json.loads(run("--rules", "loot.yaml", "--json").stdout)["name"] == "Loot"


def test_a_name_cannot_command_a_terminal(tmp_path):
    effect = {"name": "a\u202eb", "when": "turn_starts", "do": "draw"}
    (tmp_path / "rules.json").write_text(json.dumps({"name": "\x1b[2J\nx", "effects": [effect]}))
    result = run("--rules", "rules.json")
    assert result.exit_code == 0
    assert not re.search("[\x1b\u202e]", result.stdout)


@pytest.mark.slow
def test_long_names_and_markup_stay_text_within_the_page(page, tmp_path):
    events = ["turn_starts", "wall_falls", "load", "patch"] * 4
    effects = [{"name": "W" * 60, "when": when, "do": "draw"} for when in events]
    effects[0]["name"] = MARKUP
    edition = {"name": MARKUP + "W" * 160, "effects": effects, "patchable": "GF"}
    rule_sheet(edition | {"beats": {"H": "HGF", "G": "HGF", "F": "HGF"}}, out="sheet.html")
    page.goto((tmp_path / "sheet.html").as_uri())
    assert page.locator("script").count() == 0
    assert MARKUP in page.locator("header").inner_text()
    assert MARKUP in page.locator(".reference").inner_text()
    spilling = """[...document.querySelectorAll("html, .card, .cut, section > div")].filter(
        (box) => box.scrollWidth > box.clientWidth + 1
            || (box.matches(".card") && box.scrollHeight > box.clientHeight + 1)).length"""
    for media, width in (("screen", 375), ("print", 688)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(spilling) == 0
