"""The self-play learner with a user's torch module, and the agents that play one."""

import copy

import numpy as np
import torch
from torch import nn

from mutant_agents.networks.agent import NetworkAgent, Weights, sample_actions, space_sizes
from mutant_agents.networks.layers import masked_softmax
from mutant_env import Agent, Context, InputError, RecurrentAgent
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.errors import check_integer
from mutant_env.protocol import PASS, GameRules
from mutant_experiments.config.configs import Config
from mutant_experiments.training.learner import InitialState
from mutant_experiments.training.self_play.learner import SelfPlayLearner
from mutant_experiments.training.self_play.networks.adapter import NetworkAdapter, load_weights
from mutant_experiments.training.self_play.networks.recurrent import RecurrentAdapter


class TorchAgent(NetworkAgent):
    """Samples from the policy of a torch module, on the CPU.

    Attributes:
        network: Its own copy of the module.
    """

    def __init__(self, rules: GameRules, weights: Weights, network: nn.Module) -> None:
        self.network = copy.deepcopy(network).cpu().eval()
        self.sizes = []
        super().__init__(rules, weights)

    def set_weights(self, weights: Weights) -> None:
        """Load the weights into the module."""
        self.weights = weights
        load_weights(self.network, weights)

    @torch.no_grad()
    def _probabilities(self, observations: Floats, masks: Masks) -> Floats:
        logits, _ = self.network(torch.tensor(observations))
        return masked_softmax(logits.float().numpy(), masks)


class RecurrentTorchAgent(RecurrentAgent, TorchAgent):
    """Samples from the policy of a torch module that has a memory."""

    def blank_memory(self) -> Floats:
        """Start each seat with a memory of zeros."""
        return np.zeros(_memory_size(self.network), np.float32)

    @torch.no_grad()
    def probabilities_in(self, context: Context, observations: Floats, masks: Masks) -> Floats:
        """Return the policy, with shape (N, action_count), and update `context.memory` in place."""
        logits, _, memory = self.network(torch.tensor(observations), torch.tensor(context.memory))
        # Training skips forced passes, so they must leave no trace in the memory.
        has_choice = masks.sum(axis=1) > masks[:, PASS]
        context.memory[has_choice] = memory.float().numpy()[has_choice]
        return masked_softmax(logits.float().numpy(), masks)

    def choose_in(self, context: Context, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Sample each row's action from the policy, with that row's seed."""
        return sample_actions(self.probabilities_in(context, observations, masks), masks, seeds)

    def _probabilities(self, observations: Floats, masks: Masks) -> Floats:
        raise InputError("a recurrent network's policy depends on its memory; use probabilities_in")


class UserNetworkLearner(SelfPlayLearner):
    """Trains a copy of a user's module, starting from the weights that it has."""

    def __init__(self, config: Config, agents: dict[str, Agent], network: nn.Module) -> None:
        _check_network(network, config.game_rules())
        self._template = network
        super().__init__(config, agents, InitialState())

    def new_network(
        self, rules: GameRules, sizes: list[int], rng: torch.Generator
    ) -> NetworkAdapter:
        """Copy the user's module, which has its own sizes and initial weights."""
        adapter_class = RecurrentAdapter if _memory_size(self._template) else NetworkAdapter
        return adapter_class(copy.deepcopy(self._template))

    def make_agent(self, rules: GameRules, weights: Weights) -> TorchAgent:
        """Make an agent that plays the user's module with these weights."""
        agent_class = RecurrentTorchAgent if _memory_size(self._template) else TorchAgent
        return agent_class(rules, weights, self._template)


def _memory_size(network: nn.Module) -> int:
    return check_integer("a network's memory_size", getattr(network, "memory_size", 0), 0, 2**16)


@torch.no_grad()
def _check_network(network: nn.Module, rules: GameRules) -> None:
    """Raise `InputError` unless a trial call gives outputs of the right shapes."""
    if not isinstance(network, nn.Module) or not list(network.parameters()):
        raise InputError(f"the network must be a torch module with parameters, not {network!r:.80}")
    rows = 2
    observation_size, action_count = space_sizes(rules)
    inputs = [torch.zeros(rows, observation_size)]
    expected: dict[str, list[tuple[int, ...]]] = {
        "logits": [(rows, action_count)],
        "values": [(rows,), (rows, 1)],
    }
    if memory_size := _memory_size(network):
        inputs.append(torch.zeros(rows, memory_size))
        expected["memory"] = [(rows, memory_size)]
    outputs = copy.deepcopy(network).cpu().eval()(*inputs)
    if not isinstance(outputs, tuple | list) or len(outputs) != len(expected):
        raise InputError(f"the network's forward must return a tuple: ({', '.join(expected)})")
    for (name, shapes), output in zip(expected.items(), outputs, strict=True):
        shape = tuple(getattr(output, "shape", ()))
        if shape not in shapes:
            raise InputError(
                f"for {rows} observations the network's {name} must have the shape {shapes[0]}, "
                f"not {shape}"
            )
