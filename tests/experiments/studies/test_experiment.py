"""Trainings over seeds and a grid."""

import pytest

from mutant_agents.checkpoint import open_checkpoint
from mutant_env import InputError
from mutant_experiments import experiment, load_config, load_run, train
from mutant_experiments.training.trainer import Trainer
from support import TINY

CONFIG = {
    "training": TINY | {"steps": 1024},
    "experiment": {"seeds": [3, 7], "grid": {"entropy": [0, 0.5]}},
    "tournament": {"agents": ["random", "builder"], "games": 40},
}


def weights(folder):
    return open_checkpoint(folder).files["weights"]


@pytest.mark.slow
def test_each_seed_and_setting_is_a_run_and_an_interrupted_one_resumes(tmp_path, monkeypatch):
    run, started = Trainer.run, []

    def interrupt_once(self, folder, *others):
        started.append(f"{folder.parent.name}/{folder.name}")
        if len(started) == 3:
            raise KeyboardInterrupt
        run(self, folder, *others)

    monkeypatch.setattr(Trainer, "run", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        experiment(CONFIG, workers=1, out=tmp_path / "all")
    result = experiment(CONFIG, workers=1, out=tmp_path / "all", resume=True)
    tables = load_run(result.folder)
    subfolders = tables.runs["folder"].tolist()
    assert started == subfolders[:3] + subfolders[2:]
    assert len({weights(result.folder / subfolder) for subfolder in subfolders}) == 4
    alone = train(result.folder / subfolders[3] / "config.yaml", out=tmp_path / "alone")
    assert weights(alone.folder) == weights(result.folder / subfolders[3])
    assert open_checkpoint(alone.folder).training["config"]["training"]["entropy"] == 0.5

    means = tables.runs.groupby("setting")["win_rate"].mean().to_dict()
    assert tables.summary.set_index("setting")["iqm"].to_dict() == pytest.approx(means, abs=1e-5)
    assert set(means) == {"entropy=0", "entropy=0.5"}
    assert (len(tables.games), len(tables.improvement)) == (160, 1)
    assert tables.curve["steps"].tolist() == [512, 1024] * 2
    assert (result.folder / "plots/curve.svg").is_file()


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ({"grid": {"entropi": [0]}}, "'entropi'.*'entropy'"),
        ({"grid": {"entropy": [0.1, 7]}}, "entropy.*7"),
        ({"grid": {"entropy": []}}, "at least 1"),
        ({"grid": {"opponents": ["builder", "nobody"]}}, "agent.*'nobody'"),
        ({"seeds": 0}, "seeds: .*1000.* 0"),
        ({"seeds": [1, 1]}, "twice"),
        ({"seeds": 1000, "grid": {"epochs": [1, 2]}}, "2,000 .*1,000"),
    ],
)
def test_a_bad_experiment_is_refused_before_anything_trains(section, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        experiment(CONFIG | {"experiment": section}, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_train_does_not_pass_over_an_experiment():
    with pytest.raises(InputError, match="experiment"):
        train(load_config(CONFIG))
