"""What the learners' PPO updates have in common. `progress` runs from 0 to 1."""

import torch
from torch import Tensor

from mutant_experiments.config.training import Training

# The share of the learning rate that is left at the end.
_FINAL_RATE = 0.05


def annealed(learning_rate: float, progress: float) -> float:
    return learning_rate * (1 - (1 - _FINAL_RATE) * progress)


def entropy_weight_at(settings: Training, progress: float) -> float:
    first, last = settings.entropy, settings.final_entropy
    return first if last is None else first + (last - first) * progress


def clipped_gains(change: Tensor, advantages: Tensor, clip: float) -> tuple[Tensor, Tensor]:
    """From the change in each decision's log-probability: its gain, and its approximate KL."""
    ratios = change.clamp(max=5).exp()
    gains = torch.minimum(ratios * advantages, ratios.clamp(1 - clip, 1 + clip) * advantages)
    return gains, ratios - 1 - change
