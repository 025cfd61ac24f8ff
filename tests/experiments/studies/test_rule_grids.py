"""Experiments whose grid holds switches."""

import json

import pytest

from mutant_agents.checkpoint import open_checkpoint
from mutant_env import InputError, Rules, wasteland
from mutant_experiments import experiment, load_config, load_run
from mutant_experiments.config.grids import grid_settings
from support import TINY

CONFIG = {
    "rules": {"max_rounds": 30},
    "training": TINY | {"steps": 512, "evaluations": 1},
    "tournament": {"agents": ["random", "builder"], "games": 20},
}
WASTELAND = {
    "game": "wasteland",
    "rules": {"max_rounds": 3, "mobs.rat.hp": 5},
    "training": CONFIG["training"]
    | {"opponents": "random", "baselines": "random", "evaluation_games": 3},
    "tournament": {"agents": ["random"], "games": 6},
}


def with_grid(config, **grid):
    return load_config(config | {"experiment": {"seeds": 1, "grid": grid}})


def grid_rules(config, **grid):
    return [setting.configs[0].game_rules() for setting in grid_settings(with_grid(config, **grid))]


def read(path):
    return json.loads(path.read_text())


@pytest.mark.slow
def test_each_setting_plays_its_own_rules_and_is_ranked_only_within_them(tmp_path):
    config = with_grid(CONFIG, entropy=[0, 0.5], players=[3, 2])
    result = experiment(config, workers=1, out=tmp_path / "run", progress=False)
    run = load_run(result.folder)
    for setting, subfolder in zip(run.runs["setting"], run.runs["folder"], strict=True):
        rules = Rules(players=int(setting[-1]), max_rounds=30)
        assert open_checkpoint(result.folder / subfolder).rules == rules
        (contest,) = read(result.folder / subfolder / "contests.json")
        assert Rules(**contest["switches"]) == rules
        assert result.to_dict()["variants"][f"players={rules.players}"] == rules.to_dict()

    assert run.summary["variant"].tolist() == ["players=3"] * 2 + ["players=2"] * 2
    assert run.summary["fair_share"].tolist() == pytest.approx([1 / 3] * 2 + [1 / 2] * 2, abs=1e-5)
    pairs = zip(run.improvement["setting"], run.improvement["other"], strict=True)
    assert [(first[-1], second[-1]) for first, second in pairs] == [("3", "3"), ("2", "2")]
    settings, _, curves = result.report().sections
    assert len(result.groups()) == 2
    for plots in (settings.plots, curves.plots):
        assert [plot.neutral for plot in plots] == [1 / 3, 1 / 2]
        assert all((result.folder / f"plots/{plot.name}.svg").is_file() for plot in plots)

    again = experiment(result.folder / "config.yaml", workers=1, out=result.folder, resume=True)
    assert again.to_dict() == result.to_dict()
    # The same rules with two players, but not with three.
    with pytest.raises(InputError, match=r"hand_limit.* 3.* 2"):
        experiment(config.changed(rules={"hand_limit": 2}), out=result.folder, resume=True)


@pytest.mark.slow
def test_wasteland_takes_switches_too(tmp_path):
    config = with_grid(WASTELAND, players=[2, 3])
    result = experiment(config, workers=1, out=tmp_path / "run", progress=False)
    assert [row["fair_share"] for row in result.to_dict()["settings"]] == [1 / 2, 1 / 3]
    assert result.to_dict()["improvement"] == []
    assert sum(bool(section.table) for section in result.report().sections) == 1


def test_switches_that_were_left_out_follow_the_grid():
    assert grid_rules({}, players=[2, 8]) == [Rules(), Rules(players=8, hand_limit=8, deck=40)]
    assert grid_rules({"rules": {"hand_limit": 2}}, players=8) == [Rules(players=8, hand_limit=2)]
    assert grid_rules({"rules": {"players": 2}}, teams="3v3") == [Rules(teams="3v3")]
    assert grid_rules({}, **{"Rules.Max-Rounds": 9, "training.epochs": 2}) == [Rules(max_rounds=9)]


def test_a_part_of_a_switch_goes_on_top_of_the_configs():
    mobs = {"rat": {"hp": 5}, "horrigan": {"hp": 31}}
    result = grid_rules(WASTELAND, **{"mobs.horrigan.hp": 31})
    assert result == [wasteland.Rules(max_rounds=3, mobs=mobs)]


@pytest.mark.parametrize(
    ("overrides", "grid", "cause"),
    [
        ({}, {"playerz": [2]}, "'playerz'.*'players'"),
        ({}, {"training.players": [2]}, "'players'.*training"),
        ({}, {"rules.entropy": [0]}, "'entropy'.*switch"),
        ({}, {"entropy.first": [0]}, "'entropy.first'.*training"),
        ({}, {"players": [2], "rules.players": [3]}, "'players'.*twice"),
        ({}, {"sight": [2]}, "sight.*wasteland"),
        (WASTELAND, {"mixing": [False]}, "mixing.*mutants"),
        (WASTELAND, {"mobs.cat.hp": [1]}, "mobs.*cat"),
        ({}, {"players": [2, 17]}, "with players=17"),
        ({}, {"max_rounds": [30, 3]}, "max_rounds=3: .*won"),
        ({}, {"teams": ["2v2", [0, 1, 0, 1]]}, r"teams=2v2.*teams=\[0,1,0,1\]"),
        ({"rules": {"teams": "2v2"}}, {"players": [4, 6]}, "players=6: .*teams.* 4"),
        ({"rules": {}, "tournament": {"agents": "ppo"}}, {"players": [2, 5]}, "setting players=5"),
        ({"rules": {}, "training": {"opponents": "ppo"}}, {"players": [2, 5]}, "setting players=5"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_trains(overrides, grid, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        experiment(with_grid(CONFIG | overrides, **grid), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
