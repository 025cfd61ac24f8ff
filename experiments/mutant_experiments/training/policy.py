"""The `ppo` learner's network in torch. `mutant_agents.networks.mlp` runs it without torch."""

from itertools import pairwise
from typing import Any

import torch
from gymnasium.spaces import Box, Discrete
from llvmlite.binding import get_host_cpu_features
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

from mutant_agents.networks.agent import Weights
from mutant_experiments.training.initialization import init_orthogonal, linear_layer

# Added to the logits of illegal actions.
_ILLEGAL_LOGIT = -1e4
_HAS_BFLOAT16: bool = get_host_cpu_features().get("avx512bf16", False)


class Network(nn.Module):
    """An MLP with a policy head and a value head. `sizes` starts with the observation's size."""

    def __init__(self, sizes: list[int], actions: int, rng: torch.Generator) -> None:
        super().__init__()
        hidden = [linear_layer(*shape, rng) for shape in pairwise(sizes)]
        self.hidden = nn.ModuleList(hidden)
        self.policy = linear_layer(sizes[-1], actions, rng)
        self.value = linear_layer(sizes[-1], 1, rng)
        gains = [
            *((layer, 2**0.5) for layer in hidden),
            (self.policy, 0.01),
            (self.value, 0.1),
        ]
        for layer, gain in gains:
            init_orthogonal(layer, gain, rng)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Map observations (N, observation_size) to logits (N, actions) and values (N, 1)."""
        # Only processors with bfloat16 instructions gain from it; the others emulate it slowly.
        use_bfloat16 = features.device.type == "cpu" and _HAS_BFLOAT16
        with torch.autocast("cpu", torch.bfloat16, enabled=use_bfloat16):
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
    """An SB3 policy with one trunk for the policy and the value.

    It uses none of SB3's distribution objects, which normalise the logits three times.
    """

    def __init__(
        self,
        observation_space: Box,
        action_space: Discrete[Any],
        schedule: Any,
        sizes: list[int],
        rng: torch.Generator,
    ) -> None:
        self._rng = rng
        self._sizes = [observation_space.shape[0], *sizes]
        self._action_count = int(action_space.n)
        super().__init__(observation_space, action_space, schedule)

    def _build(self, lr_schedule: Any) -> None:
        self.network = Network(self._sizes, self._action_count, self._rng)
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Sample actions, and return them (N,) with values (N, 1) and log-probabilities (N,)."""
        log_probabilities, values = self._evaluate(obs, action_masks)
        cumulative = _masked_exp(log_probabilities, action_masks).cumsum(dim=1)
        # A point above zero and not above the total always falls on a legal action.
        uniform = torch.rand(values.shape, generator=self._rng).to(values.device)
        point = (1 - uniform) * cumulative[:, -1:]
        actions = torch.searchsorted(cumulative, point)
        return actions.squeeze(1), values, log_probabilities.gather(1, actions).squeeze(1)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the values (N, 1), the actions' log-probabilities (N,) and the entropies (N,)."""
        log_probabilities, values = self._evaluate(obs, action_masks)
        entropy = -(_masked_exp(log_probabilities, action_masks) * log_probabilities).sum(dim=1)
        return values, log_probabilities.gather(1, actions[:, None]).squeeze(1), entropy

    def predict_values(self, obs: Any) -> Tensor:
        """Return the values of observations, with shape (N, 1)."""
        values: Tensor = self.network(obs)[1]
        return values

    def get_weights(self) -> Weights:
        """Return a copy of the network's weights as NumPy arrays."""
        return {
            name: value.cpu().numpy().copy() for name, value in self.network.state_dict().items()
        }

    def set_weights(self, weights: Weights) -> None:
        """Load NumPy arrays into the network."""
        self.network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})

    def _evaluate(self, obs: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Return the log-probabilities of all actions, (N, actions), and the values, (N, 1)."""
        logits, values = self.network(obs)
        return torch.add(logits, 1 - masks, alpha=_ILLEGAL_LOGIT).log_softmax(dim=1), values


def _masked_exp(log_probabilities: Tensor, masks: Tensor) -> Tensor:
    # exp takes a slow path for very negative numbers, so illegal actions go in as zeros.
    return (log_probabilities * masks).exp() * masks
