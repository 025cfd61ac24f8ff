"""What `help` and `dir` show of the rules."""

import doctest
import inspect
import pydoc

import pytest

from mutant_env import Rules, wasteland

pytestmark = pytest.mark.parametrize(
    "model", [Rules, wasteland.Rules, wasteland.RulesV1, wasteland.Build]
)


def test_help_explains_every_switch_and_little_else(model):
    text = pydoc.plain(pydoc.render_doc(model))
    assert [name for name in model.model_fields if f" {name}: " not in text] == []
    assert [word for word in ("0x", "Validator", "Annotated", "model_dump") if word in text] == []
    assert len(text.splitlines()) < 150


def test_the_signature_lists_the_switches(model):
    assert list(inspect.signature(model).parameters) == list(model.model_fields)


def test_dir_lists_only_documented_public_members(model):
    assert "to_dict" in dir(model)
    assert [n for n in dir(model) if n[0] == "_" or not inspect.getdoc(getattr(model, n))] == []


def test_the_example_runs(model):
    example = doctest.DocTestParser().get_doctest(model.__doc__, {model.__name__: model}, "", "", 0)
    failed, attempted = doctest.DocTestRunner().run(example)[:2]
    assert (failed, attempted > 0) == (0, True)
