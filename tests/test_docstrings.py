"""The public API's docstrings describe every argument, and all examples in docstrings run."""

import doctest
import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import pytest

from test_released import ROOT, documented


def public_functions():
    """Each public function and method by name, and each constructor that users call."""
    for name, (members, constructed) in documented().items():
        public = pkgutil.resolve_name(name)
        constructor = vars(public).get("__init__") if inspect.isclass(public) else None
        own_constructor = getattr(constructor, "__module__", "").startswith("mutant_")
        if inspect.isfunction(public) or (own_constructor and constructed):
            yield name, public
        for member in members:
            method = getattr(public, member, None)
            if inspect.isfunction(method) or inspect.ismethod(method):
                yield f"{name}.{member}", method


def undescribed_arguments(function):
    text = inspect.getdoc(function) or ""
    if inspect.isclass(function):
        text += f"\n{inspect.getdoc(function.__init__)}"
    return [
        name
        for name in inspect.signature(function).parameters
        if name != "self" and not re.search(rf"^ +\**{name}:", text, re.MULTILINE)
    ]


def modules_with_examples():
    for folder in (ROOT, ROOT / "agents", ROOT / "experiments"):
        for path in sorted(folder.glob("mutant_*/**/*.py")):
            if ">>> " in path.read_text("utf-8"):
                parts = Path(str(path.relative_to(folder)).removesuffix(".py")).parts
                yield ".".join(parts).removesuffix(".__init__")


def test_every_argument_of_the_public_api_is_described():
    functions = dict(public_functions())
    missing = {name: undescribed_arguments(function) for name, function in functions.items()}
    assert {"mutant_env.Batch", "mutant_env.Game.play", "mutant_agents.load"} <= functions.keys()
    assert {name: arguments for name, arguments in missing.items() if arguments} == {}


def test_an_undescribed_argument_is_noticed():
    def play(rules, seed):
        """Play with a seed.

        Args:
            rules: The rules.
        """

    assert undescribed_arguments(play) == ["seed"]


@pytest.mark.parametrize("name", list(modules_with_examples()))
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.testmod(importlib.import_module(name)).failed == 0
