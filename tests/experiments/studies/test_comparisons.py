"""`mutant compare`, on copies of a stored experiment."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mutant_env import InputError
from mutant_experiments import compare, load_run
from mutant_experiments.cli import app
from support import ROOT

STORED = ROOT / "tests/released/0.2/experiment"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def copy_experiment(name, edit=lambda config, results: None):
    """Copy the two files that a comparison reads, and return the results."""
    record, results = (json.loads((STORED / f).read_text()) for f in ("run.json", "results.json"))
    edit(record["config"], results)
    Path(name).mkdir()
    Path(name, "run.json").write_text(json.dumps(record))
    Path(name, "results.json").write_text(json.dumps(results))
    return results


def add_exploitability(config, results):
    for row in (*results["settings"], *results["curve"], *results["runs"]):
        row["setting"] = "entropy=0.1"
    point = {"setting": "entropy=0.1", "iqm_low": 0.1, "iqm_high": 0.6}
    results["exploitability"] = [
        point | {"steps": 1, "iqm": 0.5},
        point | {"steps": 9, "iqm": 0.25},
    ]


def test_the_command_writes_each_experiments_figures_in_every_form():
    results = copy_experiment("a")
    copy_experiment("b", add_exploitability)
    outcome = CliRunner().invoke(app, ["compare", "a", "Theirs=b", "--out", "figure", "--json"])
    assert outcome.exit_code == 0, outcome.output
    (stored,) = results["settings"]
    names = ["a", "Theirs: entropy=0.1"]
    assert [row["setting"] for row in json.loads(outcome.stdout)["settings"]] == names

    run = load_run("figure")
    assert run.summary.iqm.tolist() == pytest.approx([stored["iqm"]] * 2, abs=1e-6)
    assert run.summary.seeds.tolist() == [stored["seeds"]] * 2
    assert run.summary.exploitability.fillna(-1).tolist() == [-1, 0.25]
    assert run.exploitability.iqm.tolist() == [0.5, 0.25]
    curve = [row["iqm"] for row in results["curve"] if row["setting"] == stored["setting"]]
    assert curve
    assert run.curve.iqm.tolist() == pytest.approx(curve * 2, abs=1e-6)
    for figure in ("curve", "exploitability", "summary"):
        assert Path(f"figure/plots/{figure}.pdf").read_bytes().startswith(b"%PDF")
        assert names[1] in Path(f"figure/plots/{figure}.svg").read_text()
    assert ">0.250<" in Path("figure/plots/summary.svg").read_text()


def other_rules(config, results):
    for rules in [results["rules"], *results.get("variants", {}).values()]:
        rules["max_rounds"] = 77


@pytest.mark.parametrize(
    ("edit", "fact"),
    [
        (other_rules, "max_rounds=77"),
        (lambda config, _: config["training"].update(baselines=["search"]), "training.baselines"),
        (lambda config, _: config["tournament"].update(agents=["search"]), "tournament.agents"),
        (lambda _, results: results.update(curve=3), "cannot read the experiment in b"),
        (lambda _, results: results.update(runs=[]), "cannot read the experiment in b"),
    ],
)
def test_what_cannot_be_compared_is_refused(edit, fact):
    copy_experiment("a")
    copy_experiment("b", edit)
    with pytest.raises(InputError, match=fact):
        compare(["a", "b"], out="figure")
    assert not Path("figure").exists()


def test_only_finished_experiments_are_taken():
    copy_experiment("a")
    Path("a/results.json").unlink()
    for experiments, fact in [
        ("a", "not finished"),
        (STORED.with_name("benchmark"), "benchmark run"),
        ([], "at least one"),
        ([3], "folder"),
    ]:
        with pytest.raises(InputError, match=fact):
            compare(experiments)
