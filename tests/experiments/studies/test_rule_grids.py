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


def rules_of(config, **grid):
    return [each.configs[0].game_rules() for each in grid_settings(with_grid(config, **grid))]


def read(path):
    return json.loads(path.read_text())


@pytest.mark.slow
def test_each_setting_plays_its_own_rules_and_is_ranked_only_within_them(tmp_path):
    config = with_grid(CONFIG, entropy=[0, 0.5], players=[3, 2])
    found = experiment(config, workers=1, out=tmp_path / "run", progress=False)
    run = load_run(found.folder)
    for setting, place in zip(run.runs["setting"], run.runs["folder"], strict=True):
        rules = Rules(players=int(setting[-1]), max_rounds=30)
        assert open_checkpoint(found.folder / place).rules == rules
        (contest,) = read(found.folder / place / "contests.json")
        assert Rules(**contest["switches"]) == rules
        assert found.to_dict()["variants"][f"players={rules.players}"] == rules.to_dict()

    assert run.summary["variant"].tolist() == ["players=3"] * 2 + ["players=2"] * 2
    assert run.summary["fair_share"].tolist() == pytest.approx([1 / 3] * 2 + [1 / 2] * 2, abs=1e-5)
    pairs = zip(run.improvement["setting"], run.improvement["other"], strict=True)
    assert [(first[-1], second[-1]) for first, second in pairs] == [("3", "3"), ("2", "2")]
    settings, _, curves = found.report().sections
    assert len(found.groups()) == 2
    for plots in (settings.plots, curves.plots):
        assert [plot.neutral for plot in plots] == [1 / 3, 1 / 2]
        assert all((found.folder / f"plots/{plot.name}.svg").is_file() for plot in plots)

    again = experiment(found.folder / "config.yaml", workers=1, out=found.folder, resume=True)
    assert again.to_dict() == found.to_dict()
    # The same rules with two players, but not with three.
    with pytest.raises(InputError, match="hand_limit was 3"):
        experiment(config.changed(rules={"hand_limit": 2}), out=found.folder, resume=True)


@pytest.mark.slow
def test_wasteland_takes_switches_too(tmp_path):
    config = with_grid(WASTELAND, players=[2, 3])
    found = experiment(config, workers=1, out=tmp_path / "run", progress=False)
    assert [row["fair_share"] for row in found.to_dict()["settings"]] == [1 / 2, 1 / 3]
    assert found.to_dict()["improvement"] == []
    assert sum(bool(section.table) for section in found.report().sections) == 1


def test_switches_that_were_left_out_follow_the_grid():
    assert rules_of({}, players=[2, 8]) == [Rules(), Rules(players=8, hand_limit=8, deck=40)]
    assert rules_of({"rules": {"hand_limit": 2}}, players=8) == [Rules(players=8, hand_limit=2)]
    assert rules_of({"rules": {"players": 2}}, teams="3v3") == [Rules(teams="3v3")]
    assert rules_of({}, **{"Rules.Max-Rounds": 9, "training.epochs": 2}) == [Rules(max_rounds=9)]


def test_a_part_of_a_switch_goes_on_top_of_the_configs():
    mobs = {"rat": {"hp": 5}, "horrigan": {"hp": 31}}
    found = rules_of(WASTELAND, **{"mobs.horrigan.hp": 31})
    assert found == [wasteland.Rules(max_rounds=3, mobs=mobs)]


@pytest.mark.parametrize(
    ("more", "grid", "cause"),
    [
        ({}, {"playerz": [2]}, "no training key or switch; did you mean 'players'"),
        ({}, {"training.players": [2]}, "'players' is no training key"),
        ({}, {"rules.entropy": [0]}, "'entropy' is no switch"),
        ({}, {"entropy.first": [0]}, "'entropy.first' is no training key"),
        ({}, {"players": [2], "rules.players": [3]}, "appears twice"),
        ({}, {"sight": [2]}, "a switch of the game wasteland"),
        (WASTELAND, {"mixing": [False]}, "a switch of the game mutants"),
        (WASTELAND, {"mobs.cat.hp": [1]}, "mobs.*cat"),
        ({}, {"players": [2, 17]}, "with players=17"),
        ({}, {"max_rounds": [30, 3]}, "with max_rounds=3: these rules can never be won"),
        ({}, {"teams": ["2v2", [0, 1, 0, 1]]}, "are the same rules"),
        ({"rules": {"teams": "2v2"}}, {"players": [4, 6]}, "with players=6: teams has 4 seats"),
        ({"rules": {}, "tournament": {"agents": "ppo"}}, {"players": [2, 5]}, "setting players=5"),
        ({"rules": {}, "training": {"opponents": "ppo"}}, {"players": [2, 5]}, "setting players=5"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_trains(more, grid, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        experiment(with_grid(CONFIG | more, **grid), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
