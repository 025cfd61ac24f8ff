"""The manual's samples, tables and links. test_docs_commands.py has its shell commands."""

import re
import runpy
from pathlib import Path

import pytest
import yaml

from mutant_env import Rules
from mutant_experiments import load_config
from mutant_experiments.config.rule_files import RuleFile

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix().removeprefix("docs/"): path
    for path in (*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md")))
}


def text(name):
    return PAGES[name].read_text(encoding="utf-8")


def samples(language):
    return [
        pytest.param(name, code, id=f"{name}-{number}")
        for name in PAGES
        for number, code in enumerate(re.findall(f"```{language}\n(.*?)```", text(name), re.DOTALL))
    ]


def save_named_samples(page):
    """Save each sample whose first line is a comment with a file's name, as the reader would."""
    for code, name in re.findall(r"```\w+\n(# ([\w/-]+\.\w+)\n.*?)```", page, re.DOTALL):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(code, encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(("name", "code"), samples("python"))
def test_python_samples_run(name, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_named_samples(text(name))
    exec(code, {"__name__": "sample"})


@pytest.mark.parametrize(("name", "code"), samples("yaml"))
def test_config_samples_load(name, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_named_samples(text(name))
    data = yaml.safe_load(code)
    if isinstance(data, list) or "jobs" in data:  # A CI workflow, or some of its steps.
        jobs = [{"steps": data}] if isinstance(data, list) else data["jobs"].values()
        assert all(("run" in step) != ("uses" in step) for job in jobs for step in job["steps"])
    elif data.keys() & {"training", "tournament", "experiment"}:
        assert load_config(data).training.steps > 0
    else:
        variants, left_out = RuleFile.from_dict(data).expand()
        assert variants
        assert not left_out


@pytest.mark.parametrize("name", PAGES)
def test_generated_tables_are_current(name):
    refreshed = runpy.run_path(str(ROOT / "docs/generate.py"))["refreshed"]
    assert refreshed(text(name)) == text(name), "run make docs"


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", text(name)):
        path = PAGES[name].parent / target if target else PAGES[name]
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", path.read_text(encoding="utf-8"), re.MULTILINE)
            # As on GitHub, an anchor has no punctuation.
            titles = [re.sub(r"[^\w -]", "", heading.lower()) for heading in headings]
            assert anchor in [title.replace(" ", "-") for title in titles]


def test_every_switch_is_documented():
    assert all(f"\n| `{name}` |" in text("rules.md") for name in Rules.model_fields)
