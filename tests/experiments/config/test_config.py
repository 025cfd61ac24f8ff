"""Loading configs from files."""

import pytest

from mutant_env import InputError, Rules
from mutant_env.atomic_files import atomic_file
from mutant_experiments import Config, load_config
from mutant_experiments.config.grids import grid_settings
from mutant_experiments.config.loading import packaged_configs
from mutant_experiments.config.rule_files import read_rule_file

PLAIN = (
    "rules:\n  teams: 2v2\n  finish_round: true\ntraining:\n  steps: 1000000\n  entropy: 0.001\n"
)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.upper().encode(),
        PLAIN.replace("finish_round: true", "Finish-Round: Yes").encode(),
        PLAIN.replace("1000000", "1e6").replace("0.001", "1e-3").encode(),
        PLAIN.replace("1000000", "01_000_000").encode(),
        (PLAIN + "tournament:\n  # games: 5\n").encode(),
        b'{\n\t"rules": {"teams": "2v2", "finish_round": true},\n'
        b'\t"training": {"steps": 1e6, "entropy": 1e-3}}',
    ],
)
def test_files_as_people_save_them(content, tmp_path):
    (tmp_path / "config.yaml").write_bytes(content)
    config = load_config(tmp_path / "config.yaml")
    assert config.game_rules() == Rules(teams=[0, 1, 0, 1], finish_round=True)
    assert (config.training.steps, config.training.entropy) == (1_000_000, 0.001)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"trainng: {}", "'trainng'.*'training'"),
        (b"training: {stepz: 5}", "training.*'stepz'.*'steps'"),
        (b"rules: {playrs: 3}", "rules.*'playrs'.*'players'"),
        (b"game: poker", "'poker'.*wasteland"),
        (b"seed: 1\nseed: 2", "line 2.*'seed'.*twice"),
        (b"seed: 1\nSeed: 2", "'seed'.*twice"),
        (b"training: {steps: -1}", "training.steps.* 1.*-1"),
        (b"training: {minibatch: 999}", "minibatch.*999"),
        (b"training:\n\tsteps: 5", "line 2: .*tab"),
        (b"seed: !!python/object/apply:os.getpid []", "line 1: tags"),
        (b"a: &a [*a]", "levels"),
        (b"[" * 1000, "levels"),
        (b"# caf\xe9", "line 1.*UTF-8"),
        (b"- 1", "keys"),
        (b"", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_config_names_the_file_and_the_cause(content, cause, tmp_path):
    (tmp_path / "mine.yaml").write_bytes(content)
    with pytest.raises(InputError, match=f"mine.yaml.*{cause}"):
        load_config(tmp_path / "mine.yaml")


@pytest.mark.parametrize("name", packaged_configs())
def test_packaged_configs_load_and_resolve(name):
    resolved = load_config(name).resolved()
    assert load_config(resolved).resolved() == resolved


def test_set_overrides_the_rule_file(tmp_path):
    (tmp_path / "rules.yaml").write_text("Players: 3\nmax_pushes: 2\n")
    switches = read_rule_file(tmp_path / "rules.yaml", ["MAX_PUSHES=none", "deck=9,8,7"]).rules
    assert Rules(**switches) == Rules(players=3, deck=[9, 8, 7])


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def write_half():
        with atomic_file(tmp_path / "result") as file:
            file.write(b"half")
            raise OSError("disk full")

    (tmp_path / "result").write_text("old")
    with pytest.raises(OSError, match="disk full"):
        write_half()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("game", "keys", "network"),
    [
        ("mutants", {}, [64, 192, 128]),
        ("mutants", {"architecture": "expert"}, [64, 192, 128]),
        ("mutants", {"network": [128, 128]}, [128, 128]),
        ("mutants", {"architecture": "recurrent"}, [128, 128]),
        ("mutants", {"start_from": "ppo"}, [128, 128]),
        ("mutants", {"learner": "ppo"}, [128, 128]),
        ("wasteland-v1", {}, [128, 128]),
    ],
)
def test_the_default_network_fits_what_self_play_trains(game, keys, network):
    base = Config(game=game, training={"learner": "self-play"})
    direct = Config(game=game, training={"learner": "self-play"} | keys)
    for config in (direct, base.changed(training=keys), Config(**direct.editable())):
        assert config.resolved()["training"]["network"] == network


def test_each_architecture_of_a_grid_gets_its_own_default_network():
    grid = {"architecture": ["flat", "expert"]}
    config = Config(training={"learner": "self-play"}, experiment={"grid": grid})
    for same in (config, Config(**config.editable())):
        networks = [setting.configs[0].training.network for setting in grid_settings(same)]
        assert networks == [[128, 128], [64, 192, 128]]
        assert same.difference_from(config.resolved()) is None
