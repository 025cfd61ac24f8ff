"""The schedules and the PPO objective that the learners share."""

import torch
from torch import Tensor

from mutant_experiments.config.training import Training

# The fraction of the learning rate that is left at the end.
_FINAL_LEARNING_RATE_FRACTION = 0.05


def annealed_learning_rate(learning_rate: float, progress: float) -> float:
    """Return the learning rate, which decays linearly as `progress` goes from 0 to 1."""
    return learning_rate * (1 - (1 - _FINAL_LEARNING_RATE_FRACTION) * progress)


def entropy_coefficient(settings: Training, progress: float) -> float:
    """Return the entropy bonus's weight, which moves from `entropy` to `final_entropy`."""
    if settings.final_entropy is None:
        return settings.entropy
    if settings.entropy_decay == "geometric":
        return float(settings.entropy ** (1 - progress) * settings.final_entropy**progress)
    return settings.entropy + (settings.final_entropy - settings.entropy) * progress


def clipped_surrogate(
    log_ratio: Tensor, advantages: Tensor, clip_range: float
) -> tuple[Tensor, Tensor]:
    """Compute PPO's clipped surrogate objective for each sample.

    See Schulman et al. (2017), "Proximal Policy Optimization Algorithms", equation 7.

    Args:
        log_ratio: (N,). The action's log-probability under the new policy, minus the old one.
        advantages: (N,).
        clip_range: How far the probability ratio may move from 1 and still raise the objective.

    Returns:
        The objective, to be maximised, and an estimate of the KL divergence. Both have shape (N,).
    """
    # The cap keeps one very unlikely action from overflowing the ratio.
    ratio = log_ratio.clamp(max=5).exp()
    unclipped = ratio * advantages
    clipped = ratio.clamp(1 - clip_range, 1 + clip_range) * advantages
    return torch.minimum(unclipped, clipped), ratio - 1 - log_ratio


def snapshot_is_due(taken: int, settings: Training, progress: float) -> bool:
    """Return whether to snapshot the weights now, so that the snapshots come at even intervals."""
    return taken + 1 <= progress * (settings.snapshots + 1)
