"""The agent that plays the flat network without torch."""

import sys
from itertools import pairwise
from typing import Any, Self

import numpy as np

from mutant_agents.networks.agent import NetworkAgent, Shapes, Weights, check_weights
from mutant_agents.networks.layers import (
    aligned,
    apply_layer,
    list_legal,
    pack_layer,
    packed_size,
    softmax,
    tensor_shapes,
)
from mutant_env import InputError
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.jit.compiling import compiled
from mutant_env.protocol import GameRules, check_rules


class MlpAgent(NetworkAgent):
    """Plays a multilayer perceptron with ReLUs, whose weights fit the spaces of one table."""

    name = "mlp"

    @classmethod
    def with_zero_weights(cls, rules: GameRules) -> Self:
        """Make an agent whose weights are all zero, so that it plays uniformly at random."""
        shapes = _shapes([rules.observation_space().shape[0], 1], rules.action_count)
        return cls(rules, {name: np.zeros(shape, np.float32) for name, shape in shapes.items()})

    def set_weights(self, weights: Weights) -> None:
        """Check the weights, and pack them for the compiled forward pass."""
        biases = [name for name in weights if name.startswith("hidden.") and name.endswith(".bias")]
        layers = [f"hidden.{layer}" for layer in range(len(biases))] + ["policy"]
        sizes = [np.size(weights.get(f"{layer}.bias", 0)) for layer in layers[:-1]]
        check_weights(weights, _shapes([len(self._observation_high), *sizes], self._action_count))
        self.weights, self.sizes = weights, sizes
        signed = self._signed_weights(weights, layers[0])
        inputs = signed[f"{layers[0]}.weight"].shape[1]
        self._widths = np.array([inputs, *sizes, self._action_count])
        self._packed = aligned(np.concatenate([pack_layer(signed, layer) for layer in layers]))

    def _probabilities(self, observations: Floats, masks: Masks) -> Floats:
        observations = self._signed_inputs(observations)
        widest = int(self._widths.max())
        scratch = np.empty((2, widest), np.float32)
        active = np.empty(widest, np.int64)
        result = np.empty(masks.shape, np.float32)
        _forward(self._packed, self._widths, observations, masks, scratch, active, result)
        return result


def mlp_agent(rules: GameRules, network: Any) -> MlpAgent:
    """Make an agent from a torch multilayer perceptron that maps an observation to logits.

    The agent holds a copy of the weights, and samples from the softmax over the legal actions. It
    plays without torch, and a training saves it as a plain checkpoint, which holds no code.

    Args:
        rules: The rules that it will play under.
        network: A `torch.nn.Sequential` of two or more `Linear` layers, with a `ReLU` between each
            pair. Its input is the observation as it is, and it has an output for each action.

    Returns:
        An agent with the methods `act` and `probabilities`.

    Raises:
        InputError: If the network has other layers, does not fit the rules' spaces, or has weights
            that are not finite.

    Example:
        >>> from torch import nn
        >>> from mutant_env import Game, Rules
        >>> game = Game(Rules())
        >>> network = nn.Sequential(nn.Linear(172, 32), nn.ReLU(), nn.Linear(32, 64))
        >>> agent = mlp_agent(game.rules, network)
        >>> agent.probabilities(game.observe(0)[None], game.action_mask()[None]).shape
        (1, 64)
    """
    *hidden, policy = _linear_layers(network)
    layers = {f"hidden.{number}": layer for number, layer in enumerate(hidden)} | {"policy": policy}
    weights: Weights = {
        # The architecture has a value head, which play never reads.
        "value.weight": np.zeros((1, policy.in_features), np.float32),
        "value.bias": np.zeros(1, np.float32),
    }
    for name, layer in layers.items():
        bias = layer.weight.new_zeros(layer.out_features) if layer.bias is None else layer.bias
        for part, tensor in {"weight": layer.weight, "bias": bias}.items():
            weights[f"{name}.{part}"] = tensor.detach().cpu().float().numpy().copy()
    return MlpAgent(check_rules(rules), weights)


def _linear_layers(network: Any) -> list[Any]:
    """Return a torch network's `Linear` layers, if `MlpAgent` computes the same function."""
    nn = sys.modules.get("torch.nn")  # Whoever has a network has imported torch.
    found = type(network).__name__
    # A subclass may compute something else, so the types must match exactly.
    if nn and type(network) is nn.Sequential:
        kinds = [type(layer) for layer in network]
        if len(kinds) > 1 and kinds == [nn.Linear, nn.ReLU] * (len(kinds) // 2) + [nn.Linear]:
            return list(network)[::2]
        found = ", ".join(kind.__name__ for kind in kinds)
    raise InputError(
        "mlp_agent takes a torch.nn.Sequential of two or more Linear layers with a ReLU between "
        f"each pair, not {found:.200}; for another network, write an agent of your own"
    )


def _shapes(sizes: list[int], actions: int) -> Shapes:
    layers = {f"hidden.{layer}": shape for layer, shape in enumerate(pairwise(sizes))}
    layers |= {"policy": (sizes[-1], actions), "value": (sizes[-1], 1)}
    return tensor_shapes(layers)


@compiled
def _forward(
    packed: Floats,
    sizes: Ints,
    observations: Floats,
    masks: Masks,
    scratch: Floats,
    active: Ints,
    result: Floats,
) -> None:
    for row in range(len(masks)):
        inputs, start = observations[row], 0
        for layer in range(1, len(sizes)):
            outputs = scratch[layer % 2][: sizes[layer]]
            apply_layer(packed[start:], inputs, active, outputs)
            start += packed_size(len(inputs), len(outputs))
            inputs = outputs
        legal = active[: list_legal(masks[row], active)]
        softmax(inputs, legal, result[row])
