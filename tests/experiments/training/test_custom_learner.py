"""A second learner and a second network need no change in the trainer or the loader."""

import dataclasses
import json

import numpy as np
import pytest

import mutant_agents
from mutant_agents import checkpoint
from mutant_agents.networks.agent import NetworkAgent
from mutant_env import InputError, Rules
from mutant_experiments import load_config
from mutant_experiments.training.learner import Learner
from mutant_experiments.training.trainer import Trainer
from support import TINY


class Uniform(NetworkAgent):
    name = "uniform"
    sizes = TINY["network"]

    @classmethod
    def fits(cls, trained_for, rules):
        return True

    def set_weights(self, weights):
        self.weights = weights

    def _probabilities(self, observations, masks):
        return masks / masks.sum(axis=1, keepdims=True)


class Counter(Learner):
    architecture = Uniform
    stop_at = None

    def __init__(self, config, agents, start):
        self.steps = start.steps
        self.updates = start.optimizer_state["updates"] if start.optimizer_state else np.zeros(1)

    def improve(self, progress):
        if self.steps == self.stop_at:
            raise KeyboardInterrupt
        self.steps, self.updates = self.steps + 1024, self.updates + 1
        return {"train/updates": self.updates[0]}

    def weights(self):
        return {"updates": self.updates}

    def optimizer_state(self):
        return self.weights() | {"transposed": np.arange(6.0).reshape(2, 3).T}


def test_another_learner_trains_resumes_and_plays(tmp_path, monkeypatch):
    monkeypatch.setitem(checkpoint.ARCHITECTURES, Uniform.name, Uniform)
    ppo_trainer = Trainer.from_config("train", load_config({"training": TINY}))
    trainer = dataclasses.replace(ppo_trainer, learner=Counter)
    monkeypatch.setattr(Counter, "stop_at", 3072)
    with pytest.raises(KeyboardInterrupt):
        trainer.run(tmp_path, progress=False)
    monkeypatch.setattr(Counter, "stop_at", 0)  # Starting again from nothing would stop at once.
    trainer.run(tmp_path, progress=False)

    index = json.loads((tmp_path / "checkpoint/checkpoint.json").read_text())
    assert (index["architecture"], index["training"]["steps"]) == ("uniform", 4096)
    saved = checkpoint.open_checkpoint(tmp_path).tensors("training")
    assert saved["transposed"].tolist() == [[0, 3], [1, 4], [2, 5]]
    with pytest.warns(mutant_agents.OtherRulesWarning):
        agent = mutant_agents.load(tmp_path, Rules(players=3))
    assert (type(agent), agent.weights["updates"]) == (Uniform, 4)
    with pytest.raises(InputError, match=r"uniform.*mlp"):
        ppo_trainer.run(tmp_path, progress=False)
    monkeypatch.delitem(checkpoint.ARCHITECTURES, Uniform.name)
    with pytest.raises(InputError, match="'uniform'"):
        mutant_agents.load(tmp_path, Rules())
