"""What the package shows in a notebook's cell: replays and progress."""

import html
import re

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from mutant_agents import play_game
from mutant_env import Rules, game_rules, wasteland
from mutant_experiments import Replay
from outside_games import RACE

MARKUP = '"><script>document.title = "taken"</script>'
PROGRESS = """
import sys, time
sys.modules["ipywidgets"] = None
from mutant_experiments.runs.progress import progress_bar

with progress_bar("Hidden", 10, "games", shown=False) as advance:
    advance(5, "")
with progress_bar("Playing", 10, "games", shown=True, done=2) as advance:
    time.sleep(0.3)
    advance(5, "<b>note")
"""
INTERRUPTED = """
with progress_bar("Playing", 10, "games", shown=True, done=2):
    raise KeyboardInterrupt
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules", [Rules(max_rounds=3), wasteland.RulesV1(max_rounds=2)], ids=lambda rules: rules.game
)
def test_a_replay_plays_in_its_cell_and_leaves_the_notebook_alone(rules, page):
    replay = Replay(play_game(["random", "random"], rules, deal=1), 1, ["random", MARKUP])
    earlier_cells = '<title>Notebook</title><div style="height: 900px"></div>'
    page.set_content(earlier_cells + replay._repr_html_())
    cell = page.frame_locator("iframe")
    expect(cell.locator("#count")).to_have_text(re.compile("^0 of "))
    cell.locator("#run").dispatch_event("click")  # A real click would scroll to the button.
    expect(cell.locator("#count")).to_have_text(re.compile("^[1-9]"))
    assert page.evaluate("scrollY") == 0
    if isinstance(rules, Rules):
        cell.locator("#show-rules").click()
        cell.locator("#rules button").click()
        cell.locator("#rules").wait_for(state="hidden")
    assert page.title() == "Notebook"
    assert MARKUP in page.locator("p").inner_text()


def test_a_replay_of_an_outside_game_shows_as_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "race.py").write_text(RACE, encoding="utf-8")
    game = play_game(["random", "random"], game_rules("race.py"), deal=1)
    shown = Replay(game, 1, ["random", MARKUP])._repr_html_()
    assert f"Move {game.decisions}," in shown
    assert html.escape(MARKUP) in shown
    assert "<script" not in shown


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_progress_shows_without_widgets_and_stays_only_after_an_interrupt():
    bars = []

    class Recorder(NotebookClient):
        def process_message(self, msg, cell, cell_index):
            if msg["msg_type"].endswith("display_data") and cell_index == 0:
                bars.append(msg["content"]["data"].get("text/html"))
            return super().process_message(msg, cell, cell_index)

    notebook = new_notebook(cells=[new_code_cell(PROGRESS), new_code_cell(INTERRUPTED)])
    finished, interrupted = Recorder(notebook, allow_errors=True).execute().cells
    start, halfway, end = bars
    assert 'value="2" max="10"' in start
    assert 'value="5" max="10"' in halfway
    assert "&lt;b&gt;note" in halfway
    assert end is None
    assert [output.data for output in finished.outputs] == [{"text/plain": ""}]
    assert 'value="2"' in interrupted.outputs[0].data["text/html"]
