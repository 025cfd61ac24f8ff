"""The ways to compute the expert network give the same gradients, and the right one is chosen."""

import numpy as np
import pytest
import torch

import mutant_agents
from mutant_agents.expert.history_agent import HistoryExpertAgent
from mutant_env import InputError, Rules
from mutant_experiments import load_config, train
from mutant_experiments.config.training import Training
from mutant_experiments.training.learner import InitialState
from mutant_experiments.training.self_play import architectures
from mutant_experiments.training.self_play.batches import LegalActions, Minibatch
from mutant_experiments.training.self_play.losses import LogPolicy, ppo_loss
from mutant_experiments.training.self_play.networks.adapter import load_weights
from mutant_experiments.training.self_play.networks.compiled_operations import CompiledOperations
from mutant_experiments.training.self_play.networks.expert import ExpertAdapter, ExpertNetwork
from mutant_experiments.training.self_play.networks.operations import Bfloat16Operations, Operations
from mutant_experiments.training.self_play.rollouts import RolloutCollector, RolloutTask

SMALL = {
    "learner": "self-play",
    "opponents": "self",
    "network": [8, 16, 8],
    "lanes": 256,
    "rollout_steps": 2,
    "minibatch": 256,
    "device": "cpu",
}


def new_adapter(operations):
    adapter = ExpertAdapter(ExpertNetwork([64, 192, 128], torch.Generator(), operations))
    first = mutant_agents.load("expert-v1", Rules())
    load_weights(adapter.network, HistoryExpertAgent.weights_from(type(first), first.weights))
    return adapter


def gradients(operations, chunks):
    adapter = new_adapter(operations)
    legal = [LegalActions.from_masks(chunk.steps.masks) for chunk in chunks]
    batch = Minibatch.from_chunks(chunks, legal, adapter.make_inputs(chunks, legal), "cpu")
    output = adapter.evaluate(batch)
    loss, _ = ppo_loss(batch, LogPolicy.from_output(batch, output), 0.2, 0.01, {})
    (loss + output.critic_loss + output.outcome_loss).backward()
    return {name: tensor.grad for name, tensor in adapter.network.named_parameters()}


@pytest.mark.parametrize(
    ("tables", "pure_self_play"),
    [
        ([Rules()], True),
        ([Rules(players=4)], False),
        ([Rules(), Rules(teams="3v2", mixing=False), Rules(players=3, hand_limit=2)], True),
    ],
    ids=["two players", "no outcome samples", "teams and other rules"],
)
def test_every_way_gives_torchs_own_gradients(tables, pure_self_play):
    task = RolloutTask(new_adapter(Operations()), Training())
    collectors = [RolloutCollector(r, None, None, np.random.default_rng(0), 8, 40) for r in tables]
    chunks = [each.collect(task)._replace(pure_self_play=pure_self_play) for each in collectors]
    expected = gradients(Operations(), chunks)
    assert expected["threat.weight"].any() == pure_self_play
    for name, gradient in gradients(CompiledOperations(), chunks).items():
        assert (gradient - expected[name]).norm() <= 1e-4 * expected[name].norm(), name
    rounded, exact = (
        torch.nn.utils.parameters_to_vector(each.values())
        for each in (gradients(Bfloat16Operations(), chunks), expected)
    )
    assert 0.99 < torch.cosine_similarity(rounded, exact, dim=0) < 1


@pytest.mark.parametrize(
    ("keys", "device", "is_native", "expected"),
    [
        ({}, "cpu", False, CompiledOperations),
        ({}, "cpu", True, CompiledOperations),
        ({"threads": 8}, "cpu", False, Operations),
        ({"threads": 8}, "cpu", True, Bfloat16Operations),
        ({}, "cuda", False, Operations),
        ({}, "cuda", True, Bfloat16Operations),
        ({"precision": "float32"}, "cuda", True, Operations),
        ({"precision": "BFloat16"}, "cpu", False, Bfloat16Operations),
    ],
)
def test_bfloat16_is_a_default_only_where_it_is_native(
    keys, device, is_native, expected, monkeypatch
):
    monkeypatch.setattr(architectures, "has_bfloat16", lambda _: is_native)
    assert type(architectures.choose_operations(Training(**keys), device)) is expected


def test_an_update_in_bfloat16_follows_float32_and_keeps_float32_weights():
    changes = {}
    for precision in ("float32", "bfloat16"):
        config = load_config({"training": SMALL | {"precision": precision}})
        learner = architectures.ExpertLearner(config, {}, InitialState())
        before = learner.weights()
        learner.improve(0.0)
        after = learner.weights()
        changes[precision] = np.concatenate([(after[key] - before[key]).ravel() for key in before])
    assert changes["bfloat16"].dtype == np.float32
    assert 0.9 < np.corrcoef(*changes.values())[0, 1] < 0.99999


@pytest.mark.parametrize("keys", [{"architecture": "flat"}, {"learner": "ppo"}])
def test_bfloat16_is_refused_where_it_would_be_ignored(keys, tmp_path):
    with pytest.raises(InputError, match="precision"):
        train({"training": SMALL | keys | {"precision": "bfloat16"}}, out=tmp_path / "run")
