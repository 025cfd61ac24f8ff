"""The flat network in torch. `mutant_agents.networks.mlp` runs the same weights without it."""

from itertools import pairwise

import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor, nn

from mutant_experiments.training.initialization import init_orthogonal, linear_layer

_HAS_BFLOAT16: bool = get_host_cpu_features().get("avx512bf16", False)


class FlatNetwork(nn.Module):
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
