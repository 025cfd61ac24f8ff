"""The network as torch trains it. `mutant_agents.networks.mlp` plays the same weights."""

from itertools import pairwise
from typing import Any

import torch
from gymnasium.spaces import Box, Discrete
from llvmlite.binding import get_host_cpu_features
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

from mutant_agents.networks.agent import Weights
from mutant_experiments.training.initialization import init_orthogonal, linear_layer

_FORBIDDEN = -1e4


class Network(nn.Module):
    def __init__(self, sizes: list[int], actions: int, generator: torch.Generator) -> None:
        super().__init__()
        hidden = [linear_layer(*shape, generator) for shape in pairwise(sizes)]
        self.hidden = nn.ModuleList(hidden)
        self.policy = linear_layer(sizes[-1], actions, generator)
        self.value = linear_layer(sizes[-1], 1, generator)
        gains = [
            *((layer, 2**0.5) for layer in hidden),
            (self.policy, 0.01),
            (self.value, 0.1),
        ]
        for layer, gain in gains:
            init_orthogonal(layer, gain, generator)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Logits and values."""
        # Only processors with bfloat16 instructions gain from it; the others emulate it slowly.
        fast = features.device.type == "cpu" and _HAS_BFLOAT16
        with torch.autocast("cpu", torch.bfloat16, enabled=fast):
            for layer in self.hidden:
                features = layer(features).relu_()
            heads = nn.functional.linear(
                features,
                torch.cat([self.policy.weight, self.value.weight]),
                torch.cat([self.policy.bias, self.value.bias]),
            ).float()
        logits, values = torch.split(heads, [heads.shape[1] - 1, 1], dim=1)
        return logits, values


class Policy(MaskableActorCriticPolicy):
    """One trunk for policy and value, and no distribution objects, which normalise three times."""

    def __init__(
        self,
        observation_space: Box,
        action_space: Discrete[Any],
        schedule: Any,
        sizes: list[int],
        generator: torch.Generator,
    ) -> None:
        self._generator = generator
        self._sizes = [observation_space.shape[0], *sizes]
        self._actions = int(action_space.n)
        super().__init__(observation_space, action_space, schedule)

    def _build(self, lr_schedule: Any) -> None:
        self.network = Network(self._sizes, self._actions, self._generator)
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probabilities, values = self._judge(obs, action_masks)
        cumulative = _exp(log_probabilities, action_masks).cumsum(dim=1)
        # A point above zero and not above the total always falls on a legal action.
        uniform = torch.rand(values.shape, generator=self._generator).to(values.device)
        point = (1 - uniform) * cumulative[:, -1:]
        actions = torch.searchsorted(cumulative, point)
        return actions.squeeze(1), values, log_probabilities.gather(1, actions).squeeze(1)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probabilities, values = self._judge(obs, action_masks)
        entropy = -(_exp(log_probabilities, action_masks) * log_probabilities).sum(dim=1)
        return values, log_probabilities.gather(1, actions[:, None]).squeeze(1), entropy

    def predict_values(self, obs: Any) -> Tensor:
        values: Tensor = self.network(obs)[1]
        return values

    def get_weights(self) -> Weights:
        return {
            name: value.cpu().numpy().copy() for name, value in self.network.state_dict().items()
        }

    def set_weights(self, weights: Weights) -> None:
        self.network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})

    def _judge(self, obs: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self.network(obs)
        return torch.add(logits, 1 - masks, alpha=_FORBIDDEN).log_softmax(dim=1), values


def _exp(log_probabilities: Tensor, masks: Tensor) -> Tensor:
    # exp takes a slow path for very negative numbers, so forbidden actions go in as zeros.
    return (log_probabilities * masks).exp() * masks


_HAS_BFLOAT16: bool = get_host_cpu_features().get("avx512bf16", False)
