"""The self-play learner with each network that ships, by the values of `training.architecture`."""

import loky
import numpy as np
import torch

from mutant_agents.expert.history_agent import HistoryExpertAgent, pad_to_extended_network
from mutant_agents.expert.inputs import SEAT_INPUTS
from mutant_agents.networks.agent import Weights, space_sizes
from mutant_agents.networks.gru import GruAgent
from mutant_agents.networks.mlp import MlpAgent
from mutant_agents.wasteland.network_agent import SharedAgent
from mutant_env import wasteland
from mutant_env.protocol import GameRules
from mutant_experiments.config.training import Training
from mutant_experiments.training.flat_network import FlatNetwork
from mutant_experiments.training.optimizer_state import tensor_name
from mutant_experiments.training.self_play.learner import SelfPlayLearner
from mutant_experiments.training.self_play.match_sampler import RandomMatchups
from mutant_experiments.training.self_play.networks.adapter import NetworkAdapter
from mutant_experiments.training.self_play.networks.compiled_operations import CompiledOperations
from mutant_experiments.training.self_play.networks.expert import ExpertAdapter, ExpertNetwork
from mutant_experiments.training.self_play.networks.operations import (
    Bfloat16Operations,
    Operations,
    has_bfloat16,
)
from mutant_experiments.training.self_play.networks.recurrent import GruNetwork, RecurrentAdapter

# The compiled products run on one thread, and are two to three times as fast as torch's.
_MAX_THREADS_FOR_COMPILED = 2


def choose_operations(settings: Training, device: str) -> Operations:
    """Return the expert network's operations for a training's `precision` and `threads`."""
    if settings.precision == "bfloat16":
        return Bfloat16Operations()
    if device == "cpu" and (settings.threads or loky.cpu_count()) <= _MAX_THREADS_FOR_COMPILED:
        return CompiledOperations()
    if settings.precision == "auto" and has_bfloat16(device):
        return Bfloat16Operations()
    return Operations()


class FlatLearner(SelfPlayLearner):
    """Trains a multilayer perceptron, for one table of either game."""

    architecture = MlpAgent

    def new_network(
        self, rules: GameRules, sizes: list[int], rng: torch.Generator
    ) -> NetworkAdapter:
        """Make the network, with hidden layers of these widths."""
        inputs, actions = space_sizes(rules)
        return NetworkAdapter(FlatNetwork([inputs, *sizes], actions, rng))


class RecurrentLearner(SelfPlayLearner):
    """Trains a network with a memory, for one table of either game."""

    architecture = GruAgent

    def new_network(
        self, rules: GameRules, sizes: list[int], rng: torch.Generator
    ) -> NetworkAdapter:
        """Make the network, given the widths of its layers and of its memory."""
        inputs, actions = space_sizes(rules)
        return RecurrentAdapter(GruNetwork(inputs, sizes, actions, rng))


class ExpertLearner(SelfPlayLearner):
    """Trains one network for any number of players, any teams and any rules of the card game."""

    architecture = HistoryExpertAgent
    match_sampler_class = RandomMatchups

    def new_network(
        self, rules: GameRules, sizes: list[int], rng: torch.Generator
    ) -> NetworkAdapter:
        """Make the network, given the widths of a seat's embedding and of the trunk's layers."""
        return ExpertAdapter(
            ExpertNetwork(sizes, rng, choose_operations(self._settings, self._device))
        )

    def _restore(self, state: Weights) -> None:
        """Also resume a run that began with `expert-v1`'s network, which is smaller."""
        encoder = state.get("snapshot.0.encoder.weight", np.empty(0))
        if encoder.shape[1:] == (SEAT_INPUTS,):
            names = [name for name, _ in self._adapter.network.named_parameters()]
            state = state | {
                key: pad_to_extended_network(tensor_name(key, names), array)
                for key, array in state.items()
                if array.ndim > 0
            }
        super()._restore(state)


class SharedLearner(SelfPlayLearner):
    """Trains one network for any number of players of Wasteland's version 1."""

    architecture = SharedAgent
    method_version = 2

    def new_network(
        self, rules: GameRules, sizes: list[int], rng: torch.Generator
    ) -> NetworkAdapter:
        """Make the network, given the widths of an embedding and of the trunk."""
        # Late, as it loads that whole game.
        from mutant_experiments.training.self_play.networks.wasteland import (
            SharedAdapter,
            SharedNetwork,
        )

        assert isinstance(rules, wasteland.Rules)
        return SharedAdapter(SharedNetwork(rules, sizes, rng))


LEARNERS: dict[str, type[SelfPlayLearner]] = {
    "flat": FlatLearner,
    "recurrent": RecurrentLearner,
    "expert": ExpertLearner,
    "shared": SharedLearner,
}
