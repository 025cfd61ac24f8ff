"""The agent that plays the shared network, which is for version 1 of Wasteland."""

from types import ModuleType

import numpy as np

from mutant_agents.networks.agent import NetworkAgent, Weights, check_weights
from mutant_env import InputError, wasteland
from mutant_env.arrays import Floats, Masks
from mutant_env.protocol import GameRules

# Larger chunks would only take more memory.
_CHUNK_SIZE = 512
# A race has no use for bluffs, so the agent plays a sharper policy than it explores with.
INVERSE_TEMPERATURE = 4


class SharedAgent(NetworkAgent):
    """An agent that runs the shared network in NumPy."""

    name = "shared"

    @staticmethod
    def network_for(rules: GameRules) -> ModuleType:
        """Return the module with the network's `shapes`, `constants` and `forward`.

        Raises:
            InputError: If the rules are not those of Wasteland's version 1.
        """
        if not isinstance(rules, wasteland.RulesV1):
            raise InputError(
                f"the shared network is for {wasteland.RulesV1.game}, not {rules.game}"
            )
        from mutant_agents.wasteland import network  # Late, as it loads that whole game.

        return network

    def set_weights(self, weights: Weights) -> None:
        """Check the weights' shapes, and play with them from now on."""
        network = self.network_for(self.rules)
        sizes = [np.size(weights.get(name, 0)) for name in ("target_bias", "first_bias")]
        check_weights(weights, network.shapes(self.rules, sizes))
        self.weights, self.sizes = weights, sizes
        self._forward = network.forward
        self._constants = network.constants(self.rules)

    def _probabilities(self, observations: Floats, masks: Masks) -> Floats:
        result = np.empty(masks.shape, np.float32)
        for start in range(0, len(masks), _CHUNK_SIZE):
            rows = slice(start, start + _CHUNK_SIZE)
            logits = self._forward(np, self.weights, self._constants, observations[rows]).logits
            logits = np.where(
                masks[rows], INVERSE_TEMPERATURE * np.ascontiguousarray(logits), -np.inf
            )
            exponentials = np.exp(logits - logits.max(axis=1, keepdims=True))
            result[rows] = exponentials / exponentials.sum(axis=1, keepdims=True)
        return result
