"""The course. Only the solutions are run, as each lesson is its solution with parts left out."""

import runpy
import types

import nbformat
import pytest

from mutant_experiments import check
from support import ROOT

build = types.SimpleNamespace(**runpy.run_path(str(ROOT / "notebooks/build.py")))
each_solution = pytest.mark.parametrize("path", build.SOLUTIONS, ids=lambda path: path.stem)


def shown(notebook):
    """For each cell, whether it has output."""
    return [bool(cell.get("outputs")) for cell in notebook.cells]


@pytest.mark.slow
@each_solution
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_it_runs_and_its_checks_pass_the_solutions_but_no_empty_answer(path):
    stored = nbformat.read(path, 4)
    fresh, verdicts = build.run(stored)
    assert len(verdicts) >= 2
    assert build.faults(verdicts) == []
    assert shown(fresh) == shown(stored), "run make notebooks"
    assert sum(shown(build.lesson(stored))) >= 3
    if "policy-gradient" in path.name:
        assert "It beats raider" in str([cell.get("outputs") for cell in fresh.cells])


@each_solution
def test_the_lesson_is_the_solution_without_its_answers(path):
    lesson = nbformat.read(build.LESSONS / path.name, 4)
    assert lesson == build.lesson(nbformat.read(path, 4)), "run make notebooks"
    text = "\n".join(cell.source for cell in lesson.cells)
    assert "SOLUTION" not in text
    assert "**Solution" not in text
    assert "**Goals.**" in text
    assert "**Assumes**" in text
    assert f"(../notebooks/{path.name})" in (ROOT / "docs/tutorials/teach-a-class.md").read_text("utf-8")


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
