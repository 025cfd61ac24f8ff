import json

import numpy as np
import pytest

import mutant_agents
from mutant_agents import OtherRulesWarning, checkpoint
from mutant_agents.checkpoint import open_checkpoint, save_checkpoint
from mutant_agents.networks.mlp import MlpAgent
from mutant_env import InputError, Rules, wasteland
from mutant_env.errors import under_command


def weights(fill=0.0):
    shapes = {"hidden.0": (8, 172), "policy": (64, 8), "value": (1, 8)}
    tensors = {f"{name}.weight": np.full(shape, fill, np.float32) for name, shape in shapes.items()}
    return tensors | {f"{name}.bias": np.zeros(s[0], np.float32) for name, s in shapes.items()}


@pytest.fixture
def folder(tmp_path):
    save_checkpoint(tmp_path / "checkpoint", Rules(), {}, {"weights": weights(1)}, MlpAgent)
    return tmp_path / "checkpoint"


def test_any_path_to_it_loads(folder):
    for path in (folder, str(folder.parent), *folder.iterdir()):
        assert mutant_agents.load(path, Rules()).weights["policy.weight"].min() == 1


def test_other_spaces_are_refused(folder):
    with pytest.raises(InputError, match=r"2 players.*172.*3 players.*225"):
        mutant_agents.load(folder, Rules(players=3))


def test_a_flag_for_the_other_game_is_advised_only_under_the_command(folder):
    with pytest.raises(InputError) as in_python:
        mutant_agents.load(folder, wasteland.Rules())
    with under_command(), pytest.raises(InputError, match="--game mutants"):
        mutant_agents.load(folder, wasteland.Rules())
    assert "--game" not in str(in_python.value)


def test_other_rules_with_the_same_spaces_warn(folder):
    with pytest.warns(OtherRulesWarning, match="finish_round"):
        mutant_agents.load(folder, Rules(finish_round=True))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "format_version.*2.*upgrade"),
        ({"observation_version": 0}, "observation_version.*0"),
        ({"action_count": 7}, "action_count.*7"),
        ({"rules": {"players": 1}}, "players"),
        ({"files": {"weights": "../elsewhere.safetensors"}}, "files.weights"),
        ({"files": {}}, "weights"),
    ],
)
def test_a_changed_index_is_refused(folder, change, cause):
    index = folder / "checkpoint.json"
    index.write_text(json.dumps(json.loads(index.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        mutant_agents.load(folder, Rules())


def test_a_cut_or_missing_file_is_refused(folder):
    (path,) = folder.glob("*.safetensors")
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(InputError, match=path.name):
        mutant_agents.load(folder, Rules())
    path.unlink()
    with pytest.raises(InputError, match=path.name):
        mutant_agents.load(folder, Rules())


@pytest.mark.parametrize(
    ("tensors", "cause"),
    [
        (weights(np.nan), "finite"),
        (
            weights() | {"policy.weight": np.zeros((64, 9), np.float32)},
            r"policy\.weight.*\(64, 9\)",
        ),
        ({"other": np.zeros(1, np.float32)}, r"policy\.weight"),
    ],
)
def test_wrong_tensors_are_refused(folder, tensors, cause):
    save_checkpoint(folder, Rules(), {}, {"weights": tensors}, MlpAgent)
    with pytest.raises(InputError, match=cause):
        mutant_agents.load(folder, Rules())


def test_a_crash_while_saving_leaves_the_old_checkpoint_whole(folder, monkeypatch):
    def crash(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(checkpoint, "write_json", crash)
        with pytest.raises(KeyboardInterrupt):
            save_checkpoint(folder, Rules(), {}, {"weights": weights(2)}, MlpAgent)
    assert open_checkpoint(folder).tensors("weights")["policy.weight"].max() == 1
    save_checkpoint(folder, Rules(), {}, {"weights": weights(3)}, MlpAgent)
    assert len(list(folder.iterdir())) == 2


def test_arrays_are_saved_by_value_whatever_their_layout(tmp_path):
    table = np.arange(12, dtype=np.float32).reshape(3, 4)
    views = {"transposed": table.T, "strided": table[:, ::2], "scalar": np.array(3.0)}
    save_checkpoint(tmp_path, Rules(), {}, {"weights": views}, MlpAgent)
    read = open_checkpoint(tmp_path).tensors("weights")
    assert {name: read[name].tolist() for name in views} == {
        name: view.tolist() for name, view in views.items()
    }
