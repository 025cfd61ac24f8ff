"""A run's page, plots and tables, and reading them back."""

import base64
import json
import re
from xml.etree import ElementTree

import pytest

from mutant_env import InputError
from mutant_experiments import load_run, tournament
from mutant_experiments.reports import Report, Section, Table, terminal

NAMES = ["<script>alert(1)</script>", "=1+1", "007", "NA", "_$x$ 变种人 [red]"]


@pytest.fixture(scope="module")
def standings(tmp_path_factory):
    agents = zip(NAMES, ["heuristic", "builder", "raider", "random", "builder"], strict=True)
    return tournament(dict(agents), games=400, workers=1, out=tmp_path_factory.mktemp("run"))


def test_the_page_holds_its_plots_and_command_and_fetches_nothing(standings):
    page = (standings.folder / "report.html").read_text(encoding="utf-8")
    assert set(re.findall(r'(?:src|href)="([^",]*)', page)) == {"data:image/svg+xml;base64"}
    inside = set(map(base64.b64decode, re.findall(r'<img class="wide".*base64,(.*)"', page)))
    assert inside == {path.read_bytes() for path in standings.folder.glob("plots/*.svg")}
    assert len(inside) == 2
    assert all(f'<span class="flag">{flag}</span>' in page for flag in ("--games 400", "--seed 0"))
    assert f">{standings.rates['007'].win_rate:.1%}</td>" in page


def test_names_stay_text_in_the_page_and_the_plots(standings):
    for page in (standings.folder / "report.html").read_text("utf-8"), standings._repr_html_():
        assert "<script" not in page
        assert "&lt;script&gt;alert(1)" in page
    for plot in standings.folder.glob("plots/*.svg"):
        assert set(NAMES) <= set(ElementTree.parse(plot).getroot().itertext())


@pytest.mark.parametrize("names", [("007", "1.50"), ("True", "False"), ("NA", "1e3")])
def test_names_stay_text_when_all_look_like_other_data(names, tmp_path):
    tournament(dict.fromkeys(names, "builder"), games=4, workers=1, out=tmp_path)
    run = load_run(tmp_path)
    assert set(run.games["agent_0"]) == set(run.summary["name"]) == set(names)


def test_one_call_loads_the_run_into_pandas_with_its_names_whole(standings):
    run = load_run(standings.folder)
    assert set(run.tables) == {"games", "summary", "head_to_head", "seats"}
    assert set(run.games["agent_0"]) == set(NAMES)
    assert run.summary["name"].tolist() == standings.ranked
    ratings = [standings.ratings[name].value for name in standings.ranked]
    assert run.summary["rating"].tolist() == pytest.approx(ratings)
    assert run.record["kind"] == "tournament"
    with pytest.raises(AttributeError, match=r"games.*summary|summary.*games"):
        _ = run.curve


def test_what_is_no_run_or_a_newer_one_is_refused(tmp_path):
    with pytest.raises(InputError, match=rf"{tmp_path.name}.*run"):
        load_run(tmp_path)
    (tmp_path / "run.json").write_text(json.dumps({"format_version": 2, "config": {}}))
    with pytest.raises(InputError, match="newer"):
        load_run(tmp_path)


@pytest.mark.parametrize("width", [40, 80, 200])
@pytest.mark.parametrize("count", [0, 1, 6, 16])
def test_a_terminal_shows_every_figure_whole(width, count, monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", str(width))
    columns = [f"Scientist{number}" for number in range(count)]
    names = ["mobs.wesker.hp=24", "mutants_to_win=4, finish_round=true, tie_break=play_on"]
    rows = [[name, *(f"{n}.{row} ±21.4" for n in range(count))] for row, name in enumerate(names)]
    terminal.print_report(Report("Title", "", [Section("Heroes", Table(["Wins", *columns], rows))]))
    shown = capsys.readouterr().out
    figures = [cell for row in rows for cell in row[1:]]
    assert [text for text in (*columns, *figures, names[0]) if text not in shown] == []
    assert max(map(len, shown.splitlines())) <= width
