"""Run the solutions, store their output, and write each lesson from its solution.

    python notebooks/build.py          # All of them, as `make notebooks` does
    python notebooks/build.py 3 4      # Some

Edit the notebooks in solutions/. A lesson is its solution without the cells that are tagged
"solution", and without the lines from BEGIN SOLUTION to END SOLUTION. The cell after such lines is
their check. Each check is also tried on the answers in solutions/attempts.yaml.
"""

import copy
import re
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import NamedTuple

import nbformat
import yaml
from nbclient import NotebookClient
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

LESSONS = Path(__file__).parent
SOLUTIONS = sorted(LESSONS.glob("solutions/*.ipynb"))
ATTEMPTS = yaml.safe_load((LESSONS / "solutions/attempts.yaml").read_text("utf-8"))
ANSWER = re.compile(r"^( *)# BEGIN SOLUTION\n.*?# END SOLUTION", re.DOTALL | re.MULTILINE)
UNANSWERED = "raise NotImplementedError"
# For each kind of answer, what its check must print.
VERDICTS = {
    "unanswered": r"\ANot answered yet\.\Z",
    "empty": r"\ANot right yet\.",
    # An exception would give the student no hint, or would mean that the attempt has a typo.
    "wrong": r"^Not right yet\. (?!\w+Error: )",
    "right": r"^Right\.\Z",
}


class Attempt(NamedTuple):
    """An answer to an exercise, and the cell in which it was checked."""

    exercise: int
    kind: str
    name: str
    check: NotebookNode


def exercise_indices(notebook: NotebookNode) -> list[int]:
    """Return the indices of the cells that hold an answer."""
    return [index for index, cell in enumerate(notebook.cells) if ANSWER.search(cell.source)]


def with_answer(source: str, answer: str) -> str:
    """Return the source of an exercise, with another answer in the place of the solution."""
    return ANSWER.sub(lambda match: textwrap.indent(answer.rstrip(), match[1]), source)


def run(path: Path) -> tuple[NotebookNode, list[str]]:
    """Run a solution in a clean kernel, and then try the other answers to its exercises.

    Returns:
        The solution with its output, and a line for each warning and each mistaken check.
    """
    solution = nbformat.read(path, 4)
    # The attempts come last, so that the stored output is what a student's own run gives.
    cells, attempts = list(solution.cells), []
    for number, index in enumerate(exercise_indices(solution), start=1):
        exercise, check = solution.cells[index : index + 2]
        attempts.append(Attempt(number, "right", "the solution", check))
        answers = {"unanswered": {UNANSWERED: UNANSWERED}, "empty": {"pass": "pass"}}
        answers |= ATTEMPTS.get(path.stem, {}).get(number, {})
        for kind, named in answers.items():
            for name, answer in named.items():
                attempts.append(Attempt(number, kind, name, new_code_cell(check.source)))
                cells += [new_code_cell(with_answer(exercise.source, answer)), attempts[-1].check]
        cells.append(new_code_cell(exercise.source))  # A later exercise may build on this one.
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(
            NotebookNode({**solution, "cells": cells}),
            resources={"metadata": {"path": folder}},
            record_timing=False,
            coalesce_streams=True,
        ).execute()

    faults = [
        f"exercise {each.exercise}, {each.kind} answer '{each.name}': {_printed(each.check)}"
        for each in attempts
        if not re.search(VERDICTS[each.kind], _printed(each.check), re.MULTILINE)
    ]
    for cell in solution.cells:
        if cell.cell_type == "code":
            faults += re.findall(r".*Warning: .*", _printed(cell, "stderr"))
            cell.outputs = [_trimmed(output) for output in cell.outputs if _is_result(output)]
    return solution, faults


def lesson(solution: NotebookNode) -> NotebookNode:
    """Return the lesson of a solution: the notebook without its answers, one folder further up."""
    notebook = copy.deepcopy(solution)
    for index in exercise_indices(notebook):
        notebook.cells[index].source = with_answer(notebook.cells[index].source, UNANSWERED)
        for cell in notebook.cells[index : index + 2]:
            cell.update(outputs=[], execution_count=None)
    notebook.cells = [
        cell for cell in notebook.cells if "solution" not in cell.metadata.get("tags", ())
    ]
    for cell in notebook.cells:
        cell.source = cell.source.replace("](../../", "](../")
    return notebook


def _is_result(output: NotebookNode) -> bool:
    """Return whether an output is worth storing. Notices and finished progress bars are not."""
    return output.get("name") != "stderr" and output.get("data") != {"text/plain": ""}


def _trimmed(output: NotebookNode) -> NotebookNode:
    """Keep only the richest form of an output. The others are long, or differ in every run."""
    for form in ("text/html", "image/png"):
        if form in output.get("data", ()):
            output.data = {form: output.data[form]}
    return output


def _printed(cell: NotebookNode, stream: str = "stdout") -> str:
    return "".join(output.text for output in cell.outputs if output.get("name") == stream).strip()


def main(numbers: list[int]) -> bool:
    """Build the notebooks with these numbers, or all of them. Return whether any has a fault."""
    failed = False
    for path in SOLUTIONS:
        if int(path.name.partition("-")[0]) in numbers or not numbers:
            solved, faults = run(path)
            nbformat.write(solved, path)
            nbformat.write(lesson(solved), LESSONS / path.name)
            print(path.name, *faults, sep="\n  ", flush=True)
            failed |= bool(faults)
    return failed


if __name__ == "__main__":
    sys.exit(main([int(word) for word in sys.argv[1:]]))
