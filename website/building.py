"""The steps of a build."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from website import link_check
from website.sources import Sources


def build(root: Path, out: Path) -> list[str]:
    """Build the site from scratch, since Sphinx would not repeat an unchanged page's warnings.

    Args:
        root: The repository.
        out: A new folder for the site.

    Returns:
        A line for each problem, such as a broken link. The site is written even if it has some.
    """
    with tempfile.TemporaryDirectory() as name:
        temporary = Path(name).resolve()
        source = temporary / "source"
        problems = Sources(root, source).write()
        command: list[str | Path] = [sys.executable, "-m", "sphinx", source, out, "--quiet"]
        command += [
            "--no-color",
            "--conf-dir",
            Path(__file__).parent,
            "--doctree-dir",
            temporary / "doctrees",
        ]
        done = subprocess.run(command, stderr=subprocess.PIPE, text=True, errors="replace")
        problems += done.stderr.replace(f"{source}{os.sep}", "").splitlines()
    if done.returncode:
        return [*problems, f"Sphinx stopped with status {done.returncode}"]
    return problems + link_check.problems(out)
