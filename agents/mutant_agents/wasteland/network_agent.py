"""The agent that plays the shared network, which is for version 1 of Wasteland."""

from types import ModuleType

import numpy as np

from mutant_agents.networks.agent import NetworkAgent, Weights, check_weights
from mutant_env import InputError, wasteland
from mutant_env.arrays import Floats, Masks
from mutant_env.protocol import GameRules

# More at once would only take more memory.
_ROWS_AT_ONCE = 512
# A race has no use for bluffs, so it plays with sharper odds than it explores with.
INVERSE_TEMPERATURE = 4


class SharedAgent(NetworkAgent):
    name = "shared"

    @staticmethod
    def network_for(rules: GameRules) -> ModuleType:
        """The module with its `shapes`, `constants` and `forward`."""
        if not isinstance(rules, wasteland.RulesV1):
            raise InputError(
                f"the shared network is for {wasteland.RulesV1.game}, not {rules.game}"
            )
        from mutant_agents.wasteland import network  # Late, as it loads that whole game.

        return network

    def set_weights(self, weights: Weights) -> None:
        network = self.network_for(self.rules)
        sizes = [np.size(weights.get(name, 0)) for name in ("target_bias", "first_bias")]
        check_weights(weights, network.shapes(self.rules, sizes))
        self.weights, self.sizes = weights, sizes
        self._forward, self._fixed = network.forward, network.constants(self.rules)

    def _probabilities(self, observations: Floats, masks: Masks) -> Floats:
        result = np.empty(masks.shape, np.float32)
        for start in range(0, len(masks), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            logits = self._forward(np, self.weights, self._fixed, observations[rows]).logits
            logits = np.where(
                masks[rows], INVERSE_TEMPERATURE * np.ascontiguousarray(logits), -np.inf
            )
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            result[rows] = odds / odds.sum(axis=1, keepdims=True)
        return result
