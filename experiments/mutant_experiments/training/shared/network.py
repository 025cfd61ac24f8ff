"""Wasteland's network as torch trains it. `mutant_agents.wasteland` runs it in NumPy."""

import torch
from torch import Tensor, nn

from mutant_agents.wasteland import network
from mutant_env.wasteland import Rules

_ILLEGAL_LOGIT = -1e4


class Network(nn.Module):
    """Holds the weights as torch parameters, and runs the same forward pass as NumPy does."""

    def __init__(self, rules: Rules, sizes: list[int], rng: torch.Generator) -> None:
        super().__init__()
        for name, shape in network.shapes(rules, sizes).items():
            std = 0.1 if name.endswith("_bias") else shape[0] ** -0.5
            if "_out" in name:
                std *= 0.1
            initial = std * torch.randn(shape, generator=rng)
            self.register_parameter(name, nn.Parameter(initial))
        self.fixed = nn.Module()
        for name, array in network.constants(rules).items():
            self.fixed.register_buffer(name, torch.tensor(array), persistent=False)

    def forward(
        self, observations: Tensor, masks: Tensor, gumbel_noise: Tensor
    ) -> network.NetworkOutput:
        """Choose a goal for each observation, and evaluate the actions given that goal.

        Args:
            observations: (N, observation_size).
            masks: (N, action_count).
            gumbel_noise: (N, places). Added to the goals' logits before the largest is chosen.

        Returns:
            The outputs, with `goal_logits` and `logits` normalised to log-probabilities.
        """
        weights = dict(self.named_parameters())
        fixed = dict(self.fixed.named_buffers())
        goal_logits, goal, logits, value = network.forward(
            torch, weights, fixed, observations, gumbel_noise
        )
        logits = logits.masked_fill(masks == 0, _ILLEGAL_LOGIT)
        return network.NetworkOutput(goal_logits.log_softmax(1), goal, logits.log_softmax(1), value)
