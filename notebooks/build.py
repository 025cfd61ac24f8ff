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


def exercise_indices(notebook: NotebookNode) -> list[int]:
    """Return the indices of the cells that hold an answer."""
    return [index for index, cell in enumerate(notebook.cells) if ANSWER.search(cell.source)]


def run(solution: NotebookNode) -> tuple[NotebookNode, list[list[str]]]:
    """Run a solution in a clean kernel, trying each exercise unanswered, empty and solved.

    Returns:
        The solution with its output, and for each exercise what its check printed the three times.
    """
    solution = copy.deepcopy(solution)
    cells, checks = [], []
    for index, cell in enumerate(solution.cells):
        if index in exercise_indices(solution):
            check = solution.cells[index + 1]
            checks.append([new_code_cell(check.source), new_code_cell(check.source), check])
            for answer, early_check in zip((UNANSWERED, "pass"), checks[-1], strict=False):
                cells += [new_code_cell(ANSWER.sub(answer, cell.source)), early_check]
        cells.append(cell)
    with tempfile.TemporaryDirectory() as folder:
        trial = NotebookNode({**solution, "cells": cells})
        resources = {"metadata": {"path": folder}}
        NotebookClient(
            trial, resources=resources, record_timing=False, coalesce_streams=True
        ).execute()
    code = [cell for cell in solution.cells if cell.cell_type == "code"]
    for count, cell in enumerate(code, start=1):
        cell.outputs = [
            _without_plain_repr(out) for out in cell.outputs if not _is_about_compiling(out)
        ]
        for node in (cell, *cell.outputs):
            if "execution_count" in node:
                node["execution_count"] = count
    return solution, [[_printed(check) for check in attempts] for attempts in checks]


def faults(verdicts: list[list[str]]) -> list[str]:
    """Describe each exercise whose check did not give the three expected verdicts."""
    return [
        f"exercise {number}: {printed}"
        for number, printed in enumerate(verdicts, start=1)
        if printed[0] != "Not answered yet."
        or not printed[1].startswith("Not right yet")
        or printed[2].splitlines()[-1:] != ["Right."]
    ]


def lesson(solution: NotebookNode) -> NotebookNode:
    """Return the lesson of a solution: the notebook without its answers."""
    notebook = copy.deepcopy(solution)
    for index in exercise_indices(notebook):
        notebook.cells[index].source = ANSWER.sub(UNANSWERED, notebook.cells[index].source)
        for cell in notebook.cells[index : index + 2]:
            cell.update(outputs=[], execution_count=None)
    notebook.cells = [
        cell for cell in notebook.cells if "solution" not in cell.metadata.get("tags", ())
    ]
    return notebook


def _is_about_compiling(output: NotebookNode) -> bool:
    return output.get("name") == "stderr" and "compiling for this machine" in output.text


def _without_plain_repr(output: NotebookNode) -> NotebookNode:
    """Drop the plain `repr` of an output that has HTML. It is pages long and never shown."""
    if "text/html" in output.get("data", ()):
        del output.data["text/plain"]
    return output


def _printed(cell: NotebookNode) -> str:
    return "".join(output.text for output in cell.outputs if output.get("name") == "stdout").strip()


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
