"""Files and flags as people type them: each reads as meant, or its message names the cause."""

import re

import pytest
from typer.testing import CliRunner

from mutant_env import InputError, Rules
from mutant_env.atomic_files import as_yaml
from mutant_experiments import load_config
from mutant_experiments.cli import app
from mutant_experiments.config.assignments import read_choices
from mutant_experiments.config.grids import grid_settings
from mutant_experiments.config.rule_files import RuleFile


@pytest.fixture
def write_yaml(tmp_path):
    def save(text):
        (tmp_path / "mine.yaml").write_text(text, encoding="utf-8")
        return tmp_path / "mine.yaml"

    return save


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("steps: 10.000", "training.steps.*10.000.* 10 .*10000"),
        ("steps: '10.000'", "10.000.* 10 .*10000"),
        ("network: [1.000]", "1.000.* 1 .*1000"),
        ("steps: 2.500", "separators"),
        ("steps: 10.000.000", "separators"),
        ("steps: 10 000", "separators"),
        ("steps: 12,500", "separators"),
        ("steps: 10,000", "line 2.*comma"),
        ("network: [1,024]", "line 2.*comma"),
        ("entropy: 0,02", "0.02"),
        ("entropy: 0,5", "0.02"),
        ("steps: 5 // a trial", "comment.*#"),
        ("steps: 2..4", "range.*sweep"),
        ("steps:100", "space.*colon"),
        ("steps = 100", "colon.*="),
        ("steps: \uff11\uff10", "full-width"),
        ("\u3000steps: 10", "line 2.*full-width"),
        ("device: “cpu”", "curly"),
        ("“steps”: 10", "curly"),
    ],
)
def test_a_typo_in_a_config_is_named(line, cause, write_yaml):
    with pytest.raises(InputError, match=f"mine.yaml.*{cause}"):
        load_config(write_yaml(f"training:\n  {line}\n"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n  // our house rules\n  "players": 3\n}', "line 2: .*#"),
        ('{\n  "players": 3, /* ours */\n  "deck": 9\n}', "line 2: .*#"),
        ('// ours\n{\n  "players": 3\n}', "line 1: .*#"),
        ("//ours\nplayers: 3", "line 1: .*#"),
        ("teams: “2v2”", "curly"),
        ("{“players”: 3}", "curly"),
        ("players = 4", "colon.*="),
        ("deck: 9\nplayers = 4\nmax_pushes: 1", "line 2: .*colon.*="),
        ("players\uff1a\uff14", "full-width"),
        ("players:4", "space.*colon"),
        ("{players:4}", "space.*colon"),
        ("players:4\n\n# A comment.\ndeck: 9", "line 1: .*space.*colon"),
        ("sweep:\n  deck: 1..10000", "10,000 .*200"),
        ("sweep:\n  deck: 1..1000000000000", "50,000"),
        ("sweep:\n  players: [4..2, 8]", "4..2.*2..4"),
        ("sweep:\n  max_rounds: [100, 1.000]", "1.000.*1000"),
        ("max_rounds: 100.000", "100.000.*100000"),
        ("starting_hand: 1,000", "comma"),
        ("name: [a, b]", "name: .*text"),
        ("name: A – B\ndeck: [9", "line 2: .*bracket"),
    ],
)
def test_a_typo_in_a_rule_file_is_named(text, cause, write_yaml):
    with pytest.raises(InputError, match=cause):
        RuleFile.read(write_yaml(text)).with_overrides({}).expand()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train benchmark --with steps=10.000", " 10 .*10000"),
        ("train benchmark --with steps=10,000", "comma"),
        ("train benchmark --with steps=12,500", "separators"),
        ("train benchmark --with network=1,024", "comma"),
        ("train benchmark --with entropy=0,5", "0.02"),
        ("train benchmark --set max_rounds=100.000", " 100 .*100000"),
        ("experiment benchmark --grid shaping=0,02", "comma"),
        ("experiment benchmark --grid steps=10.000,20.000", " 10 .*10000"),
        ("exploit builder --with steps=10.000", " 10 .*10000"),
        ("balance --train --with steps=10.000", " 10 .*10000"),
        ("balance --sweep max_pushes=1,000", "comma"),
        ("balance --sweep deck=1..10000", "10,000 variants"),
        ("balance --set teams=“2v2”", "curly"),
        ("balance --set players\uff1d4", "full-width"),
        ("balance --set players=\uff14", "full-width"),
    ],
)
def test_a_typo_in_a_flag_is_named(line, cause, tmp_path):
    result = CliRunner().invoke(app, [*line.split(), "--out", str(tmp_path / "run")])
    assert (result.exit_code, (tmp_path / "run").exists()) == (2, False)
    assert re.search(cause, result.stderr, re.DOTALL)


@pytest.mark.parametrize("span", ["2–4", "2 — 4", "2…4", "2...4"])
def test_a_range_may_come_from_a_word_processor(span, write_yaml):
    assert RuleFile.read(write_yaml(f"sweep:\n  mutants_to_win: {span}")).sweep == {
        "mutants_to_win": [2, 3, 4]
    }
    assert read_choices([f"deck={span},1000..1001"]) == {"deck": [2, 3, 4, 1000, 1001]}


@pytest.mark.parametrize(
    ("name", "read"),
    [("null", ""), ("~", ""), ('"null"', "null"), ("1.000", "1.000"), ("“A” // B", "“A” // B")],
)
def test_a_null_name_is_no_name_and_others_stay_as_typed(name, read, write_yaml):
    assert RuleFile.read(write_yaml(f'{{"name": {name}, "players": 3}}')).name == read


def test_numbers_that_are_not_in_doubt_read_as_before(write_yaml):
    text = "rules: {deck: [10,200, 030], starting_hand: '1,0'}\n"
    text += "training: {gamma: 1.000, steps: 10.0}\nexperiment: {grid: {shaping: [1.000, 1.125]}}"
    config = load_config(write_yaml(text))
    assert config.game_rules() == Rules(deck=[10, 200, 30], starting_hand=[1, 0])
    assert (config.training.gamma, config.training.steps) == (1, 10)
    assert [setting.configs[0].training.shaping for setting in grid_settings(config)] == [1, 1.125]
    assert load_config(write_yaml(as_yaml(config.editable()))).resolved() == config.resolved()


def test_a_huge_key_or_value_is_not_echoed_whole():
    for switches in ({"x" * 100_000: 1}, {"teams": "x" * 100_000}):
        with pytest.raises(InputError) as caught:
            Rules(**switches)
        assert len(str(caught.value)) < 700
