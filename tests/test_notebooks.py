from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def shown(notebook):
    """For each cell, whether it has output."""
    return [bool(cell.get("outputs")) for cell in notebook.cells]


@pytest.mark.slow
@each_notebook
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_it_runs_in_a_clean_kernel_and_is_stored_with_its_output(path, tmp_path):
    stored, fresh = nbformat.read(path, 4), nbformat.read(path, 4)
    NotebookClient(fresh, resources={"metadata": {"path": tmp_path}}).execute()
    assert shown(fresh) == shown(stored), "run make notebooks"
    assert sum(shown(stored)) >= 4
