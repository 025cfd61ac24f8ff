"""Wasteland's network as torch trains it. `mutant_agents.wasteland` runs it in NumPy."""

import torch
from torch import Tensor, nn

from mutant_agents.wasteland import network
from mutant_env.wasteland import Rules

_FORBIDDEN = -1e4


class Network(nn.Module):
    def __init__(self, rules: Rules, sizes: list[int], generator: torch.Generator) -> None:
        super().__init__()
        for name, shape in network.shapes(rules, sizes).items():
            spread = 0.1 if name.endswith("_bias") else shape[0] ** -0.5
            spread *= 0.1 if "_out" in name else 1
            initial = spread * torch.randn(shape, generator=generator)
            self.register_parameter(name, nn.Parameter(initial))
        self.fixed = nn.Module()
        for name, array in network.constants(rules).items():
            self.fixed.register_buffer(name, torch.tensor(array), persistent=False)

    def forward(
        self, observations: Tensor, masks: Tensor, gumbel_noise: Tensor
    ) -> network.NetworkOutput:
        """Its wishes and logits are log-probabilities."""
        weights, fixed = dict(self.named_parameters()), dict(self.fixed.named_buffers())
        goal_logits, goal, logits, value = network.forward(
            torch, weights, fixed, observations, gumbel_noise
        )
        logits = logits.masked_fill(masks == 0, _FORBIDDEN)
        return network.NetworkOutput(goal_logits.log_softmax(1), goal, logits.log_softmax(1), value)
