"""The shipped baseline results, and the script that makes them."""

import json
import runpy

import pytest
import yaml

from mutant_agents.tabular import SOLVED_GAMES
from mutant_experiments import load_config
from mutant_experiments.config.rule_files import read_rule_file
from mutant_experiments.reports import plots
from mutant_experiments.studies import baseline_results
from mutant_experiments.studies.baseline_results import GAMES, BaselineResults
from mutant_experiments.studies.stored_experiments import read_experiment
from support import ROOT, TINY


@pytest.mark.parametrize("game", GAMES)
def test_each_baseline_had_the_same_budget_and_its_best_trials_settings(game):
    shipped, packaged = BaselineResults.load(game), load_config(f"baselines-{game}")
    for name, config in shipped.record.configs.items():
        trials, runs = (t[t.baseline == name] for t in (shipped.trials, shipped.runs))
        assert len(trials) == shipped.trials_per_baseline
        assert runs.seed.tolist() == [0, 1, 2, 3, 4]
        assert not set(trials.seed) & set(runs.seed)
        budget = pytest.approx(packaged.training.steps, rel=0.01)
        assert all(steps == budget for steps in (*trials.steps, *runs.steps))
        losses = trials.get("exploitability", -trials.win_rate)
        assert trials.index[trials.picked].tolist() == [losses.idxmin()]
        expected = packaged.changed(training=json.loads(trials["keys"][losses.idxmin()]))
        assert config.resolved() == expected.changed(experiment={}).resolved()


def test_every_solved_game_has_baselines():
    for game in SOLVED_GAMES:
        switches = read_rule_file(ROOT / f"configs/rules/{game}.yaml", []).rules
        assert BaselineResults.load(game).rules == load_config({"rules": switches}).game_rules()


@pytest.mark.slow
def test_the_script_ships_the_figures_that_its_experiment_found(tmp_path, monkeypatch):
    measure_game = runpy.run_path(str(ROOT / "benchmarks/baseline_results.py"))["measure_game"]
    plan = {"Mine": {"start": {"entropy": 0.1}, "rounds": [[{"learning_rate": 0.05}]]}}
    (tmp_path / "plan.yaml").write_text(yaml.safe_dump({"printed": plan}))
    tiny = load_config("baselines-printed").changed(
        rules={"walls_per_vat": 1, "mutants_to_win": 1},
        training=TINY | {"steps": 1024, "baselines": ["builder-v1", "random-v1"]},
        tournament={"games": 40},
        experiment={"seeds": 2},
    )
    monkeypatch.setitem(measure_game.__globals__, "PLAN", tmp_path / "plan.yaml")
    monkeypatch.setitem(measure_game.__globals__, "load_config", lambda _: tiny)
    monkeypatch.setattr(baseline_results, "DATA", tmp_path / "data")
    monkeypatch.setattr(plots, "draw", lambda plot: "<svg/>")  # Most of a tiny run's time.
    measure_game("printed", tmp_path / "runs", tmp_path / "data", workers=1)

    (shipped,) = BaselineResults.load("printed").settings().values()
    (folder,) = tmp_path.glob("runs/printed/mine/seeds-*")
    (found,) = read_experiment(folder).values()
    assert vars(shipped.score) == pytest.approx(vars(found.score), abs=1e-5)
    assert len(found.curve) == 2
    for (steps, mean), (found_steps, found_mean) in zip(shipped.curve, found.curve, strict=True):
        assert steps == found_steps
        assert vars(mean) == pytest.approx(vars(found_mean), abs=1e-5)
