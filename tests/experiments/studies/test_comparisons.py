"""`mutant compare`, on copies of a stored experiment."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mutant_env import InputError
from mutant_experiments import compare, load_config, load_run
from mutant_experiments.cli import app
from mutant_experiments.studies.baseline_results import GAMES, BaselineResults
from mutant_experiments.studies.comparison_results import Comparison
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
    arguments = ["a", "Theirs=b", "--no-baselines", "--out", "figure", "--json"]
    outcome = CliRunner().invoke(app, ["compare", *arguments])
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
    assert ">0.250 (0.100 to 0.600)<" in Path("figure/plots/summary.svg").read_text()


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
        ([3], "folder"),
    ]:
        with pytest.raises(InputError, match=fact):
            compare(experiments)
    with pytest.raises(InputError, match="name an experiment"):
        compare(baselines=False)


def measured_like_the_baselines(game, edit=lambda config, results: None):
    """Store an experiment called "mine" that has the baselines' budget and evaluation."""

    def edit_copy(config, results):
        config.update(load_config(f"baselines-{game}").changed(experiment={}).resolved())
        results["rules"] = results["variants"]["as configured"] = config["rules"]
        for row in (*results["runs"], *results["curve"]):
            row["steps"] = config["training"]["steps"]
        if game != "printed":
            results["exploitability"] = results["curve"]
        edit(config, results)

    copy_experiment("mine", edit_copy)


@pytest.fixture
def without_files(monkeypatch):
    monkeypatch.setattr(Comparison, "save", lambda self: self)  # Drawing takes most of the time.


@pytest.mark.slow
def test_an_experiment_is_plotted_over_the_baselines_of_its_game():
    measured_like_the_baselines("two-walls")
    assert CliRunner().invoke(app, ["compare", "mine", "--out", "figure"]).exit_code == 0
    run, shipped = load_run("figure"), BaselineResults.load("two-walls")
    assert run.summary.is_baseline.tolist() == [False, True, True, True, True]
    assert run.summary.comparable.dropna().tolist() == [True]
    # The interquartile mean of five seeds is the mean of the middle three.
    by_baseline = shipped.runs.groupby("baseline", sort=False).exploitability
    expected = [seeds.sort_values().iloc[1:4].mean() for _, seeds in by_baseline]
    assert run.summary.exploitability[1:].tolist() == pytest.approx(expected, abs=1e-6)
    assert run.baseline_curves.cpu_seconds.tolist() == shipped.curves.cpu_seconds.tolist()
    for figure in ("curve", "exploitability", "summary"):
        picture = Path(f"figure/plots/{figure}.svg").read_text()
        assert all(f">{name}<" in picture for name in run.summary.setting)


def training(**keys):
    return lambda config, _: config["training"].update(keys)


def other_opponents(config, _):
    config["tournament"]["agents"] = ["raider"]


@pytest.mark.usefixtures("without_files")
@pytest.mark.parametrize(
    ("game", "edit", "fact"),
    [
        ("printed", training(entropy=0.5), ""),
        ("printed", lambda c, _: c["tournament"].update(agents=["heuristic-v1", "builder"]), ""),
        ("printed", other_opponents, "raider-v1"),
        ("printed", training(opponents=["self", "builder"]), "builder-v1"),
        ("printed", training(imitation_steps=5, teacher="raider"), "raider-v1"),
        ("printed", training(start_from="runs/earlier"), "runs/earlier"),
        ("printed", lambda _, results: results["runs"][0].update(steps=500_000), "1,000,000"),
        ("miniature", other_opponents, ""),
        ("miniature", other_rules, "max_rounds=77"),
        ("miniature", lambda _, results: results.pop("exploitability"), "no exploitability"),
        ("miniature", lambda _, results: results["runs"][1].update(sampled=True), "sampled"),
    ],
)
def test_what_keeps_an_experiment_from_matching_the_baselines_is_named(game, edit, fact):
    measured_like_the_baselines(game, edit)
    found = compare("mine").to_dict()
    mine, *baselines = found["settings"]
    assert mine["comparable"] == (not fact)
    assert fact in mine["why_not"]
    assert not fact or any(fact in note for note in found["notes"])
    assert len(baselines) == (0 if edit is other_rules else 4)
    assert all((row["iqm"] is None) == (edit is other_opponents) for row in baselines)


@pytest.mark.usefixtures("without_files")
def test_curves_against_other_opponents_share_no_plot():
    measured_like_the_baselines("miniature", training(baselines=["random"]))
    tables = compare({"NFSP": "mine"}).tables()  # Which is a baseline's name too.
    assert {row["setting"] for row in tables["curve"]} == {"NFSP"}
    assert len({row["setting"] for row in tables["exploitability"]}) == 5


@pytest.mark.usefixtures("without_files")
def test_without_an_experiment_every_games_baselines_are_shown():
    result = compare()
    assert [row["game"] for row in result.tables()["summary"]] == [
        game for game in GAMES for _ in range(4)
    ]
    plots = [plot.name for section in result.report().sections for plot in section.plots]
    assert len(set(plots)) == len(plots) == 7


@pytest.mark.usefixtures("without_files")
@pytest.mark.parametrize(
    ("edit", "advised"),
    [
        (lambda _, results: results["runs"][0].update(steps=500_000), False),
        (other_opponents, True),
    ],
)
def test_the_baselines_config_is_advised_only_where_the_evaluation_differs(edit, advised):
    measured_like_the_baselines("printed", edit)
    assert ("baselines-printed" in " ".join(compare("mine").to_dict()["notes"])) == advised
