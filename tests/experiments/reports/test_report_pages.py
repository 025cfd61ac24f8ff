"""A report's page on screens of every size, and what it tells a reader who has no other page."""

import base64
import dataclasses
import re
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

import mutant_agents
from mutant_experiments import tournament
from mutant_experiments.config.referee_options import RefereeOptions
from mutant_experiments.evaluation.referee.pages import EntrySummary, write_pages
from mutant_experiments.evaluation.suites import SUITES
from mutant_experiments.reports import (
    Bars,
    Curves,
    HeatMap,
    Histogram,
    Intervals,
    Matrix,
    Report,
    Scatter,
    Section,
    Table,
    narrow_plots,
    terms,
)
from mutant_experiments.reports.formatting import leader_text
from mutant_experiments.reports.page import write_report
from mutant_experiments.stats.intervals import Estimate

LONG = "a_very_long_name_of_an_agent_from_the_course_of_autumn_v17"
LEVELS = ["random", "raider", "builder", "heuristic", "ppo", "expert"]
NAMES = [LONG, *LEVELS[2:]]
SHARE = Estimate(0.3, 0.2, 0.4)
RECORD = {"command": "", "config": {}, "started": "", "platform": "", "seed": 0, "versions": {}}


def grid(rows, columns):
    return rows, columns, {(row, column): -0.105 for row in rows for column in columns}


TABLES = [
    Table(["% of wins", *LEVELS], [[f"Seat {n}", *["2.5 (1.1 to 5.7)"] * 6] for n in range(2)]),
    Table(["%", *NAMES], [[name, *["61.7 ±0.7"] * 5] for name in NAMES]),
    Table(["Mechanic", "Worth, in points"], [[LONG, "+3.1 ±0.7"]]),
    Table(["Switch", "Rule"], [["hand_limit", "Nobody draws with a full hand. " * 4]], prose=True),
]
PLOTS = [
    Intervals("intervals", "Rating", None, dict.fromkeys(NAMES, SHARE)),
    Intervals("one", "The score under the training rules, less that under others", 0, {"a": SHARE}),
    Matrix("matrix", "Row's win rate against column", 0.5, *grid(NAMES, NAMES)),
    HeatMap("heat", "Above a fair share", 0, *grid([LONG], [f"Seat {n}" for n in range(6)])),
    Bars("bars", "Points above a fair share", 0, {n: {"Seat 0": SHARE} for n in LEVELS}),
    Curves("curves", "Win rate", 0.5, {name: [(0, SHARE), (10**6, SHARE)] for name in NAMES}),
    Histogram("histogram", "Rounds", None, {1: 0.4, 2: 0.6}),
    Scatter("scatter", "Points", 0.01, "Rounds a game", {"1": (20, 0.1), "2": (30, 0.02)}),
]


@pytest.fixture(scope="module")
def crowded_page(tmp_path_factory):
    """A page with the widest tables that reports have, and every kind of plot."""
    folder = tmp_path_factory.mktemp("report")
    sections = [*(Section("Table", table) for table in TABLES), Section("Plots", plots=PLOTS)]
    write_report(folder, Report("Title", LONG, sections), RECORD)
    return folder / "report.html"


def shown_plots(page):
    """Return the smallest font in pixels and the texts of each picture that is shown."""
    pictures = page.locator("img:visible").evaluate_all("all => all.map(i => [i.src, i.width])")
    for source, width in pictures:
        svg = base64.b64decode(source.partition(",")[2]).decode()
        root = ElementTree.fromstring(svg)
        scale = width / float(root.get("viewBox").split()[2])
        sizes = [float(size) for size in re.findall(r"font(?:-size)?: (?:\d+ )?([\d.]+)px", svg)]
        yield scale * min(sizes), [text.text for text in root.iterfind(".//{*}text")]


def cut_off_cells(page):
    """Return the cells that are hidden, or that reach past their box or past the screen."""
    return page.locator("tbody th, tbody td:not(:empty)").evaluate_all(
        """all => all.filter((cell) => {
            const box = cell.closest(".fit").getBoundingClientRect();
            const { left, right } = cell.getBoundingClientRect();
            return !cell.checkVisibility() || cell.scrollWidth > cell.clientWidth + 1
                || left < 0 || right > Math.min(box.right, innerWidth) + 1;
        }).map((cell) => cell.textContent)"""
    )


@pytest.mark.slow
@pytest.mark.parametrize("width", [390, 600, 844, 1280])
def test_every_cell_and_label_can_be_read_without_scrolling_sideways(page, crowded_page, width):
    page.set_viewport_size({"width": width, "height": 720})
    page.goto(crowded_page.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert cut_off_cells(page) == []
    # A figure has its column's heading above the table, or else on itself.
    assert page.locator("td").evaluate_all(
        """all => all.every((cell) => {
            const heading = cell.closest("table").rows[0].cells[cell.cellIndex];
            return heading.checkVisibility()
                || getComputedStyle(cell, "::before").content.includes(heading.textContent);
        })"""
    )
    sizes, texts = zip(*shown_plots(page), strict=True)
    assert len(sizes) >= len(PLOTS)
    assert min(sizes) >= 11
    assert [text for picture in texts for text in picture].count("-10.5") == 6
    # A table that fits keeps its columns.
    assert page.get_by_role("columnheader", name="Worth, in points").is_visible()


def test_a_plot_that_is_split_keeps_every_column_in_order():
    names = [str(number) for number in range(16)]
    parts = narrow_plots.split(Matrix("m", "", 0.5, *grid(["row"], names)))
    assert [name for part in parts for name in part.columns] == names
    assert [len(part.columns) for part in parts] == [6, 6, 4]


def explained(*sections, **options):
    return [list(each) for each in terms.explanations(Report("", "", sections, **options))]


def test_every_baseline_is_explained_once_where_it_first_appears():
    tables = [table for suite in SUITES.values() for table in suite.tables.values()]
    for name in {*mutant_agents.names(), *(name for table in tables for name in table.opponents)}:
        section = Section("", Table(["%", name], []))
        assert explained(Section(""), section, section) == [[], [name.split("-")[0]], []]


def test_a_plain_word_a_switch_and_a_users_agent_are_not_explained_as_baselines():
    findings = ["The search drew random rules, with mobs.raider.hp=3 and runs/expert and ppo.zip."]
    assert explained(Section("", findings=findings)) == [[]]
    section = Section("", Table(["%", "raider", "builder"], []))
    assert explained(section, sources={"raider": "mine.py", "builder": "builder-v1"}) == [
        ["builder"]
    ]


def test_a_leader_has_won_only_if_its_interval_is_clear_of_the_others():
    scores = {"low": Estimate(0.1, 0, 0.15), "top": SHARE}
    assert re.fullmatch(r"top won\D+30%\.", leader_text(scores, "{:.0%}"))
    text = leader_text(scores | {"near": Estimate(0.2, 0.1, 0.25)}, "{:.0%}")
    assert ("near" in text, "low" in text, "won" in text) == (True, False, False)


@pytest.mark.slow
def test_a_tournament_names_its_winner_explains_itself_and_links_to_the_authors(tmp_path):
    agents = {"a b#1?": "random", "raider": "raider", "Raider": "heuristic"}
    standings = tournament(agents, games=240, workers=1, out=tmp_path)
    # As a referee saves it, without the time that its processes take.
    standings = dataclasses.replace(standings, referee_options=RefereeOptions(move_time=1))
    write_pages(standings, dict.fromkeys(agents, EntrySummary([0] * 4, None, None)), {})
    standings.save()
    text = (tmp_path / "report.html").read_text("utf-8")
    assert standings.report().headline.startswith("Raider won")
    assert text.index(standings.report().headline) < text.index("<table")
    assert {"raider", "Elo scale", "Fair share"} <= set(re.findall("<dt>(.*?)</dt>", text))
    assert {"Win rate: 95% interval", "Rating: 95% interval"} <= set(
        re.findall('label="(.*?)"', text)
    )
    links = re.findall(r'<a href="(.*?)">(.*?)</a>', text)
    assert [name for _, name in links] == standings.ranked
    for path, name in links:
        assert f"<h1>{name}</h1>" in (tmp_path / unquote(path)).read_text("utf-8")
