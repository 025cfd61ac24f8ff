"""Initial weights, drawn from a learner's own generator rather than from torch's global one."""

import torch
from torch import nn


def linear_layer(inputs: int, outputs: int, rng: torch.Generator) -> nn.Linear:
    """Make an `nn.Linear` with torch's usual initial values. Its constructor takes no generator."""
    layer: nn.Linear = nn.utils.skip_init(nn.Linear, inputs, outputs)  # type: ignore[no-untyped-call]
    for parameter in layer.parameters():
        nn.init.uniform_(parameter, -(inputs**-0.5), inputs**-0.5, rng)
    return layer


def init_orthogonal(layer: nn.Linear, gain: float, rng: torch.Generator) -> None:
    """Give a layer orthogonal weights and zero biases."""
    nn.init.orthogonal_(layer.weight, gain, rng)
    nn.init.zeros_(layer.bias)
