"""The course. Only the solutions are run, as each lesson is its solution with parts left out.

These long tests are in a folder whose name sorts early, so that they are not the last that one
worker runs while the others are idle.
"""

import re
import runpy
import types

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from mutant_experiments import check
from support import ROOT

build = types.SimpleNamespace(**runpy.run_path(str(ROOT / "notebooks/build.py")))
each_solution = pytest.mark.parametrize("path", build.SOLUTIONS, ids=lambda path: path.stem)
# nbclient leaves the kernel's sockets to the garbage collector.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")
# For a notebook whose text rests on a learnt result: where that is printed, and its bounds.
LEARNT_RESULTS = {
    "02-q-learning": (r"After 4000 episodes, the greedy policy has a return of ([\d.]+)", 0.6, 0.7),
    "06-policy-gradient": (r"It beats raider, with a win rate of ([\d.]+)%", 50, 100),
    "09-regularised-self-play": (r"The learnt policy has an exploitability of ([\d.]+)", 0, 0.05),
}


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def shown(notebook):
    """For each cell, whether it has output."""
    return [bool(cell.get("outputs")) for cell in notebook.cells]


@pytest.mark.slow
@each_solution
def test_it_runs_and_its_checks_tell_right_answers_from_wrong_ones(path):
    fresh, faults = build.run(path)
    assert faults == []
    assert shown(fresh) == shown(nbformat.read(path, 4)), "run make notebooks"
    if path.stem in LEARNT_RESULTS:
        pattern, low, high = LEARNT_RESULTS[path.stem]
        printed = "".join(output.get("text", "") for output in outputs(fresh))
        assert low < float(re.search(pattern, printed)[1]) < high


@pytest.mark.slow
def test_a_lax_check_a_broken_attempt_and_a_warning_are_faults(tmp_path, monkeypatch):
    sources = [
        "import warnings\nfrom mutant_experiments import check\nwarnings.warn('old')",
        "def double(x):\n    # BEGIN SOLUTION\n    return 2 * x\n    # END SOLUTION",
        "with check():\n    assert double(2) == 4, 'Twice two is four.'",
    ]
    nbformat.write(new_notebook(cells=list(map(new_code_cell, sources))), tmp_path / "lax.ipynb")
    wrong = {"squares": "return x * x", "adds one": "return x + 1", "has a typo": "return y"}
    monkeypatch.setitem(build.ATTEMPTS, "lax", {1: {"wrong": wrong}})
    solved, (lax, typo, warning) = build.run(tmp_path / "lax.ipynb")
    assert "'squares'" in lax
    assert "'has a typo'" in typo
    assert "UserWarning" in warning
    assert shown(solved) == [False, False, True]


@each_solution
def test_every_exercise_is_tried_on_wrong_answers(path):
    exercises = len(build.exercise_indices(nbformat.read(path, 4)))
    attempts = build.ATTEMPTS[path.stem]
    assert exercises >= 2
    assert list(attempts) == list(range(1, exercises + 1))
    assert all(len(answers["wrong"]) >= 2 for answers in attempts.values())


@each_solution
def test_the_lesson_is_the_solution_without_its_answers(path):
    lesson = nbformat.read(build.LESSONS / path.name, 4)
    assert lesson == build.lesson(nbformat.read(path, 4)), "run make notebooks"
    text = "\n".join(cell.source for cell in lesson.cells)
    assert "SOLUTION" not in text
    assert "**Solution" not in text
    assert sum(shown(lesson)) >= 3
    overview = (ROOT / "docs/tutorials/teach-a-class.md").read_text("utf-8")
    assert f"notebooks/{path.name})" in overview


@each_solution
def test_it_opens_with_its_title_and_stores_no_notice(path):
    notebook = nbformat.read(path, 4)
    first = notebook.cells[0]
    assert first.cell_type == "markdown"
    assert first.source.startswith(f"# {int(path.name[:2])}. ")
    assert "**Goals.**" in first.source
    assert "**Assumes**" in first.source
    for output in outputs(notebook):
        assert output.get("name") != "stderr"
        assert "<progress" not in output.get("data", {}).get("text/html", "")


@each_solution
def test_its_links_lead_to_files(path):
    for file in (path, build.LESSONS / path.name):
        cells = [cell for cell in nbformat.read(file, 4).cells if cell.cell_type == "markdown"]
        targets = re.findall(r"\]\(([^)#]+)", "\n".join(cell.source for cell in cells))
        assert targets
        assert [target for target in targets if not (file.parent / target).exists()] == []


def test_every_lesson_has_a_solution():
    lessons = sorted(path.name for path in build.LESSONS.glob("*.ipynb"))
    assert lessons == [path.name for path in build.SOLUTIONS] != []


def test_a_check_says_what_is_wrong_and_raises_nothing(capsys):
    with check():
        raise AssertionError("Mind the mask.")
    assert capsys.readouterr().out.startswith("Not right yet. Mind the mask.\n")
    with check():
        {}["H"]
    assert capsys.readouterr().out == "Not right yet. KeyError: 'H'\n    at: {}[\"H\"]\n"
    with pytest.raises(KeyboardInterrupt), check():
        raise KeyboardInterrupt
