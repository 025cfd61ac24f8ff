"""Stored runs go on when later releases have more keys, and keep only what was chosen."""

import json
import shutil

import pytest
import yaml

from mutant_env import InputError, Rules, games
from mutant_experiments import Config, balance, load_config, tournament, train
from mutant_experiments.config.training import Training
from support import ROOT, TINY


class LaterRules(Rules):
    jokers: int = 0


class LaterTraining(Training):
    patience: int = 7


class LaterConfig(Config):
    training: LaterTraining = LaterTraining()


def stored_config(folder):
    return json.loads((folder / "run.json").read_text())["config"]


@pytest.mark.parametrize(
    "run",
    [
        lambda rules, **options: tournament(["builder", "random"], rules, games=16, **options),
        lambda rules, **options: balance(rules, "builder", games=40, progress=False, **options),
    ],
    ids=["tournament", "balance"],
)
def test_a_run_resumes_after_a_switch_is_added(run, tmp_path, monkeypatch):
    run(Rules(), workers=1, out=tmp_path)
    rows = (tmp_path / "games.csv").read_text()
    (tmp_path / "games.csv").unlink()
    monkeypatch.setitem(games.GAMES, "mutants", LaterRules)
    run(LaterRules(), workers=1, out=tmp_path, resume=True)
    assert (tmp_path / "games.csv").read_text() == rows
    with pytest.raises(InputError, match=r"rules\.jokers\b.*\b(0|None)\b.*\b2\b"):
        run(LaterRules(jokers=2), workers=1, out=tmp_path, resume=True)


def test_a_released_training_resumes_after_a_switch_and_a_key_are_added(tmp_path, monkeypatch):
    run = shutil.copytree(ROOT / "tests/released/0.1/training", tmp_path / "run")
    monkeypatch.setitem(games.GAMES, "mutants", LaterRules)
    config = LaterConfig.parse(stored_config(run))
    assert config.resolved()["rules"]["jokers"] == 0
    with pytest.raises(InputError, match=r"training\.patience\b.*\b7\b.*\b8\b"):
        train(config.changed(training={"patience": 8}), out=run, resume=True)
    assert train(config, out=run, resume=True).steps == config.training.steps


@pytest.mark.parametrize(("chosen", "hand_limit"), [({}, 6), ({"hand_limit": 2}, 2)])
def test_a_runs_config_keeps_what_was_chosen_and_not_what_followed(chosen, hand_limit, tmp_path):
    train({"rules": chosen, "training": TINY | {"steps": 512}}, out=tmp_path)
    assert yaml.safe_load((tmp_path / "config.yaml").read_text())["rules"] == chosen
    config = load_config(tmp_path / "config.yaml")
    assert config.resolved() == stored_config(tmp_path)
    six = config.changed(rules={"players": 6}).game_rules()
    assert (six.hand_limit, six.deck) == (hand_limit, (30, 30, 30))


def test_a_released_runs_config_lets_switches_follow_again():
    run = ROOT / "tests/released/0.1/training"
    config = load_config(run / "config.yaml")
    assert config.game_rules() == Rules(**stored_config(run)["rules"])
    assert config.changed(rules={"players": 6}).game_rules() == Rules(players=6)


@pytest.mark.parametrize("last", [[{"when": "mix", "do": "build"}], []], ids=["changed", "dropped"])
def test_a_refused_resume_names_the_effect_that_differs(last):
    first = [{"name": "A long name " * 4, "when": "load", "do": "draw"}] * 4
    stored = Config(rules={"effects": [*first, {"when": "mix", "do": "spill"}]}).resolved()
    difference = Config(rules={"effects": [*first, *last]}).difference_from(stored)
    assert "effects.5" in difference
    assert "spill" in difference
