"""Run the solutions, store their output, and write each lesson from its solution.

    python notebooks/build.py          # All of them, as `make notebooks` does
    python notebooks/build.py 3 4      # Some

Edit the notebooks in solutions/. A lesson is its solution without the cells that are tagged
"solution", and without the lines from BEGIN SOLUTION to END SOLUTION. The cell after such lines is
their check.
"""

import copy
import re
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

LESSONS = Path(__file__).parent
SOLUTIONS = sorted(LESSONS.glob("solutions/*.ipynb"))
ANSWER = re.compile(r"# BEGIN SOLUTION\n.*?# END SOLUTION", re.DOTALL)
UNANSWERED = "raise NotImplementedError"


def exercises(notebook: NotebookNode) -> list[int]:
    """The places of the cells that hold an answer."""
    return [at for at, cell in enumerate(notebook.cells) if ANSWER.search(cell.source)]


def run(solution: NotebookNode) -> tuple[NotebookNode, list[list[str]]]:
    """In a clean kernel. Each exercise is tried unanswered, with an empty answer, and solved.

    Returns the solution with its output, and for each exercise what its check said to the three.
    """
    solution, cells, checks = copy.deepcopy(solution), [], []
    for at, cell in enumerate(solution.cells):
        if at in exercises(solution):
            check = solution.cells[at + 1]
            checks.append([new_code_cell(check.source), new_code_cell(check.source), check])
            for answer, early_check in zip((UNANSWERED, "pass"), checks[-1], strict=False):
                cells += [new_code_cell(ANSWER.sub(answer, cell.source)), early_check]
        cells.append(cell)
    with tempfile.TemporaryDirectory() as folder:
        tried = NotebookNode({**solution, "cells": cells})
        resources = {"metadata": {"path": folder}}
        NotebookClient(
            tried, resources=resources, record_timing=False, coalesce_streams=True
        ).execute()
    code = [cell for cell in solution.cells if cell.cell_type == "code"]
    for count, cell in enumerate(code, start=1):
        cell.outputs = [_tidied(each) for each in cell.outputs if not _is_about_compiling(each)]
        for each in (cell, *cell.outputs):
            each.update({"execution_count": count} if "execution_count" in each else {})
    return solution, [[_printed(check) for check in three] for three in checks]


def faults(verdicts: list[list[str]]) -> list[str]:
    return [
        f"exercise {number}: {said}"
        for number, said in enumerate(verdicts, start=1)
        if said[0] != "Not answered yet."
        or not said[1].startswith("Not right yet")
        or said[2].splitlines()[-1:] != ["Right."]
    ]


def lesson(solution: NotebookNode) -> NotebookNode:
    made = copy.deepcopy(solution)
    for at in exercises(made):
        made.cells[at].source = ANSWER.sub(UNANSWERED, made.cells[at].source)
        for cell in made.cells[at : at + 2]:
            cell.update(outputs=[], execution_count=None)
    made.cells = [cell for cell in made.cells if "solution" not in cell.metadata.get("tags", ())]
    return made


def _is_about_compiling(output: NotebookNode) -> bool:
    return output.get("name") == "stderr" and "compiling for this machine" in output.text


def _tidied(output: NotebookNode) -> NotebookNode:
    """Beside its HTML, a result has a `repr` of many pages, which no reader is shown."""
    if "text/html" in output.get("data", ()):
        del output.data["text/plain"]
    return output


def _printed(cell: NotebookNode) -> str:
    return "".join(each.text for each in cell.outputs if each.get("name") == "stdout").strip()


if __name__ == "__main__":
    failed = False
    for path in SOLUTIONS:
        if path.name.partition("-")[0] in sys.argv[1:] or not sys.argv[1:]:
            solved, verdicts = run(nbformat.read(path, 4))
            nbformat.write(solved, path)
            nbformat.write(lesson(solved), LESSONS / path.name)
            print(path.name, *faults(verdicts), sep="\n  ", flush=True)
            failed |= bool(faults(verdicts))
    sys.exit(failed)
