"""A message advises flags only under the `mutant` command, and keywords in Python."""

import ast
import re

import pytest

from mutant_env import InputError
from mutant_env.errors import under_command
from mutant_experiments import balance, load_config, tournament
from support import ROOT

FLAG = re.compile(r"(?<![\w-])--[a-z]")
AGENTS = ["builder", "random"]


@pytest.mark.parametrize(
    ("call", "keyword"),
    [
        (lambda out: tournament(AGENTS, games=8, out=out, workers=1), "out"),
        (lambda out: tournament(AGENTS, games=8, resume=True, workers=1), "out"),
        (lambda out: balance({"seed": 3}, out=out / "new"), "seed"),
        (lambda out: balance(games=10, precision=1, out=out / "new"), "precision"),
        (lambda out: load_config({"rules": {"sight": 2}}), "game"),
    ],
)
def test_the_advice_fits_the_caller(call, keyword, tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(InputError, match=f"{keyword}=") as refusal:
        call(tmp_path)
    assert not FLAG.search(str(refusal.value))
    with under_command(), pytest.raises(InputError, match=f"--{keyword}"):
        call(tmp_path)


def sentences(node):
    """Yield each text in the code, except docstrings and the wording that is for the command."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.keyword) and node.arg == "command":
        return
    if isinstance(node, ast.JoinedStr):
        yield "{}".join(part.value for part in node.values if isinstance(part, ast.Constant))
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    else:
        for child in ast.iter_child_nodes(node):
            yield from sentences(child)


def test_no_message_outside_the_command_spells_out_a_flag():
    """Most messages are too costly to provoke. A whole command line is good advice anywhere."""
    packages = ["mutant_env", "agents", "experiments"]
    paths = [path for name in packages for path in (ROOT / name).rglob("*.py")]
    assert len(paths) > 100
    found = [
        (path.name, text)
        for path in paths
        if "cli" not in path.relative_to(ROOT).parts
        for text in sentences(ast.parse(path.read_bytes()))
        if " " in text and FLAG.search(re.sub(r"\bmutant [a-z].*", "", text))
    ]
    assert found == []
