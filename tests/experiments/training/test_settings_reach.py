"""A setting reaches every stage, table and point of a grid, or it is refused."""

import numpy as np
import pytest
import yaml
from typer.testing import CliRunner

import mutant_agents
from mutant_agents.expert.agent import ExpertAgent
from mutant_env import InputError, Rules
from mutant_experiments import load_config, train
from mutant_experiments.cli import app, arguments
from mutant_experiments.cli.options import RuleFlags
from mutant_experiments.config.grids import grid_settings
from mutant_experiments.training.self_play.match_sampler import RandomMatchups
from mutant_experiments.training.trainer import Trainer
from support import TINY


def from_flags(name, switches=(), settings=()):
    return arguments.build_config(name, RuleFlags(switches=list(switches)), list(settings), None)


def rules_in_play(config):
    """The rules of some tables of each stage, as the learner draws them."""
    Trainer.from_config("train", config)
    for stage in config.stages():
        sampler = RandomMatchups(
            stage.changed(training={"lanes": 3072}), {}, ExpertAgent, np.random.default_rng(0)
        )
        yield from (sampler.collectors[key].rules for key in sampler.draw([]))


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("learning_rate", "1e-5", 1e-5),
        ("entropy", "0.5", 0.5),
        ("gamma", "0.9", 0.9),
        ("minibatch", "64", 64),
        ("short_games", "0.25", 0.25),
        ("opponents", "raider", {"raider": 1}),
        ("tables", "5p", {"5p": 1}),
        ("tables", "null", None),
    ],
)
def test_a_training_key_reaches_every_stage(key, text, value):
    default_stages = load_config("expert").stages()
    stages = from_flags("expert", [], [f"{key}={text}"])
    for before, stage in zip(default_stages, stages.stages(), strict=True):
        unchanged = before.training.model_dump(exclude={key, "opening"})
        assert stage.training.model_dump(exclude={"opening"}) == unchanged | {key: value}


def test_an_opening_that_is_given_with_a_key_keeps_its_own_value():
    keys = {"learning_rate": 0.1, "opening": {"share": 0.5, "learning_rate": 0.2}}
    stages = load_config("expert").changed(training=keys).stages()
    assert [stage.training.learning_rate for stage in stages] == [0.2, 0.1]


@pytest.mark.parametrize(
    ("switch", "read", "value"),
    [
        ("players=3", "players", 3),
        ("players=7", "players", 7),
        ("teams=0,0,1,1", "sides", (0, 0, 1, 1)),
        ("teams=10v2", "players", 12),
        ("teams=null", "teams", None),
        ("mutants_to_win=2", "mutants_to_win", 2),
    ],
)
def test_a_switch_reaches_every_table(switch, read, value):
    config = from_flags("expert", [switch], ["opponents=self", "imitation_steps=0"])
    assert {getattr(rules, read) for rules in rules_in_play(config)} == {value}


def test_players_reaches_the_tables_of_wasteland():
    config = from_flags("ppo-wasteland-v1", ["players=3"])
    assert [rules.players for rules in config.named_tables().values()] == [3]


def test_a_rules_object_does_not_hold_varied_tables_to_two_players():
    keys = {"learner": "self-play", "network": [8, 8, 8], "tables": "varied", "opponents": "self"}
    played = list(rules_in_play(load_config({"rules": Rules(mixing=False), "training": keys})))
    assert len({rules.players for rules in played}) > 1
    assert not any(rules.mixing for rules in played)


@pytest.mark.slow
def test_a_checkpoint_from_one_table_warns_at_another(tmp_path):
    keys = {"learner": "self-play", "network": [8, 8, 8], "tables": "3p", "opponents": "self"}
    keys |= {"steps": 1, "lanes": 256, "rollout_steps": 1, "minibatch": 256, "baselines": []}
    train({"rules": {"players": 3}, "training": keys}, out=tmp_path)
    with pytest.warns(mutant_agents.OtherRulesWarning):
        mutant_agents.load(tmp_path, Rules(players=5))


def test_starting_from_expert_brings_its_defaults_however_it_is_given():
    adapt = load_config("adapt").training
    late = from_flags("benchmark", [], ["start_from=expert"]).training
    assert (late.learning_rate, late.gamma) == (adapt.learning_rate, adapt.gamma)
    assert late.entropy == load_config("benchmark").training.entropy != adapt.entropy
    assert from_flags("ppo-3p", [], ["start_from=expert"]).training.learning_rate == 0.002
    assert from_flags("adapt", [], ["start_from=runs/x"]).training.gamma == adapt.gamma


def test_a_grid_over_starts_repeats_from_its_stored_config():
    config = load_config({"experiment": {"seeds": 1, "grid": {"start_from": ["expert", "ppo"]}}})
    for each in (config, load_config(config.editable())):
        rates = [setting.configs[0].training.learning_rate for setting in grid_settings(each)]
        assert rates == [load_config("adapt").training.learning_rate, 0.002]


def test_a_grid_reaches_every_stage_and_table():
    grid = {"seeds": 1, "grid": {"players": [3], "entropy": [0.3]}}
    (setting,) = grid_settings(load_config("expert").changed(experiment=grid))
    for stage in setting.configs[0].stages():
        assert stage.training.entropy == 0.3
        assert {rules.players for rules in stage.named_tables().values()} == {3}


def test_a_flag_replaces_the_values_of_a_configs_grid(tmp_path):
    grid = {"entropy": [0.1, 0.2], "players": [2, 3], "gamma": [0.9, 1]}
    (tmp_path / "grid.yaml").write_text(yaml.safe_dump({"experiment": {"grid": grid}}))
    config = from_flags(str(tmp_path / "grid.yaml"), ["players=4"], ["entropy=0.5"])
    configs = [setting.configs[0] for setting in grid_settings(config)]
    assert [(c.game_rules().players, c.training.entropy, c.training.gamma) for c in configs] == [
        (4, 0.5, 0.9),
        (4, 0.5, 1),
    ]


def test_one_value_and_a_grid_for_one_key_are_refused(tmp_path):
    flags = ["--with", "steps=1", "--grid", "steps=2,3", "--seeds", "1", "--out", tmp_path / "run"]
    done = CliRunner().invoke(app, ["experiment", "entropy", *map(str, flags)])
    assert (done.exit_code, "steps" in done.stderr) == (2, True)
    assert not (tmp_path / "run").exists()


SELF_PLAY = {"learner": "self-play", "network": [8, 8, 8]}
SHARED = {"learner": "shared", "baselines": []}


@pytest.mark.parametrize(
    ("config", "keys", "named"),
    [
        ({"rules": {"players": 3}}, SELF_PLAY | {"tables": ["3p", "4p"]}, "players=3.*4p"),
        ({"rules": {"teams": "2v2"}}, SELF_PLAY | {"tables": "4p"}, "teams=2v2.*4p"),
        ({"rules": {"players": 3}}, SELF_PLAY | {"opening": {"share": 0.5, "tables": "2p"}}, "2p"),
        ({}, {"teacher": "ppo"}, "imitation_steps"),
        ({"game": "wasteland-v1"}, SHARED | {"stall_penalty": 3}, "stall_penalty"),
        ({"game": "wasteland-v1"}, SHARED | {"partners": "random"}, "partners"),
    ],
)
def test_a_setting_without_effect_is_refused(config, keys, named, tmp_path):
    with pytest.raises(InputError, match=named):
        train(config | {"training": TINY | keys}, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("start", "resumes"), [("expert", True), ("ppo", False)])
def test_a_run_resumes_under_the_versioned_name_of_its_start(start, resumes):
    adapt = load_config("adapt")
    stored = adapt.changed(training={"start_from": start}).resolved()
    assert (adapt.difference_from(stored) is None) == resumes
