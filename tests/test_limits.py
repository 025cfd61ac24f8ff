"""The limits of docs/limits.md, and damage that once got past a reader."""

import json
import os
import zipfile

import numpy as np
import pytest

import mutant_agents
from mutant_agents.checkpoint import open_checkpoint, save_checkpoint
from mutant_agents.networks.mlp import MlpAgent
from mutant_env import Game, InputError, Rules, RulesError, wasteland
from mutant_env.atomic_files import write_json
from mutant_env.parsing.input_files import parse_data, read_data, read_json
from mutant_experiments import Replay, load_config
from mutant_experiments.config.assignments import read_choices
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.evaluation.games_csv import read_game_row
from mutant_experiments.runs.loading import _read as read_table


def game_0(path):
    return read_game_row(path, 0)


@pytest.mark.parametrize(
    ("read", "limit"),
    [(read_data, 2**18), (read_json, 2**25), (Replay.load, 2**22)],
)
def test_a_file_past_its_size_is_refused(tmp_path, read, limit):
    (path := tmp_path / "file").touch()
    os.truncate(path, limit + 1)
    with pytest.raises(InputError, match=r"file.*limit"):
        read(path)


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_data, "[" * 21 + "]" * 21, "20 levels"),
        (read_data, "a: " + "1" * 4097, "limit.*4096"),
        (read_data, "a: !!timestamp x", "tags"),
        (read_data, 'a: "\\UFFFFFFFF"', "too large"),
        (read_data, "```yaml\nseed: 1\n```", "line 1: .*backtick"),
        (read_json, "[" * 26 + "]" * 26, "25 levels"),
        (read_json, "[" * 100_000, "recursion limit"),
        (read_json, '{"a": [NaN]}', "not finite"),
        (read_json, "[1e999]", "not finite"),
        (Replay.load, "[" * 100_000, "recursion"),
        (read_table, "a," * 1000 + "a", "1000 columns"),
        (read_table, "game;deal\n0;1\n", "commas"),
        (read_table, "game,deal\n0,1,2\n", "cannot read"),
        (read_table, "game,game\n0,1\n", "column.*name"),
        (game_0, "game,deal\n" + "1," * 2**17, "128 KiB"),
        (game_0, f"game,deal\n0,{2**63}\n", "game 0"),
    ],
    ids=lambda value: str(getattr(value, "__name__", value))[:24],
)
def test_a_file_past_another_limit_is_refused(tmp_path, read, content, cause):
    (tmp_path / "file").write_text(content)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "file")


@pytest.mark.parametrize(
    ("read", "cause"),
    [
        (lambda: Game().play("pass" + " " * 200), "not a move"),
        (lambda: Game.from_position(Rules(), {"deck": "H" * 30_001}), "30,000 cards"),
        (lambda: Game.from_position(Rules(), {"seats": [{}] * 17}), "seats.*16"),
        (lambda: parse_data("#" * (2**18 + 1), "a word"), "256 KiB"),
        (lambda: read_choices(["deck=" + "0..999," * 51]), "50,000 values"),
        (lambda: Rules.parse({"self": 1}), "unknown key 'self'"),
        (lambda: Rules.parse({1: 2}), "unknown key '1'"),
    ],
)
def test_data_past_a_limit_is_refused(read, cause):
    with pytest.raises(InputError, match=cause):
        read()


@pytest.mark.parametrize(
    ("member", "size", "cause"),
    [("policy.pth", 2**30 + 1, "1 GiB"), ("data", 2**25 + 1, "32 MiB")],
)
def test_an_sb3_file_past_its_size_is_refused_unopened(tmp_path, member, size, cause):
    with zipfile.ZipFile(tmp_path / "model.zip", "w") as archive:
        archive.writestr("data", "{}")
        archive.writestr("policy.pth", "")
        archive.getinfo(member).file_size = size
    with pytest.raises(InputError, match=cause):
        mutant_agents.load(tmp_path / "model.zip", Rules())


@pytest.mark.parametrize(
    ("original", "good", "bad"),
    [
        (Rules(teams="2v2"), {"max_rounds": 9}, {"walls_per_vat": 99}),
        (Rules(starting_hand=[1, 2]), {"hand_limit": 3}, {"players": 3}),
        (wasteland.Rules(heroes="thief", mobs={"rat": {"hp": 9}}), {"sight": 1}, {"players": 9}),
        (wasteland.Rules().builds[0], {"name": "Ox"}, {"tags": ["sneak"]}),
    ],
)
def test_a_changed_copy_of_rules_is_checked_like_new_ones(original, good, bad):
    assert dict(original.model_copy(update=good)) == dict(original) | good
    with pytest.raises(RulesError, match=next(iter(bad))):
        original.model_copy(update=bad)


@pytest.mark.parametrize("name", ["x" * 300, "x" * 300 + ".py", "a\0"], ids=["long", "py", "null"])
def test_a_name_that_no_file_can_have_is_refused(name):
    for read in (RuleFile.read, load_config, lambda spec: mutant_agents.load(spec, Rules())):
        with pytest.raises(InputError, match=name[0]):
            read(name)


def test_the_largest_deck_is_within_the_limits():
    position = Game(rules := Rules(players=16, deck=10_000)).position()
    assert Game.from_position(rules, position).position() == position


def test_a_checkpoint_with_a_long_curve_opens(tmp_path):
    record = {"curve": [{"steps": steps, "win_rate": 0.5} for steps in range(20_000)]}
    save_checkpoint(tmp_path, Rules(), record, {"weights": {"a": np.zeros(1)}}, MlpAgent)
    assert open_checkpoint(tmp_path).training == record


def test_a_record_reads_back_exactly(tmp_path):
    record = {"name": None, "agents": ["a\N{NO-BREAK SPACE}b", "\x85\x7f😀"], "seed": 2**63 - 1}
    write_json(tmp_path / "run.json", record)
    assert json.dumps(read_json(tmp_path / "run.json")) == json.dumps(record)
