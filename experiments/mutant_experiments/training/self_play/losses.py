"""The policy's loss: regularised PPO, or imitation of a teacher.

PPO is that of Schulman et al. (2017), "Proximal Policy Optimization Algorithms". In a game with
hidden cards, its self-play tends to circle an equilibrium rather than reach it. Two KL terms can
damp that:

- One toward the policy that played the rollout. With the entropy bonus, this is the magnetic mirror
  descent of Sokota et al. (2023), "A Unified Approach to Reinforcement Learning, Quantal Response
  Equilibria, and Two-Player Zero-Sum Games".
- One toward a moving average of the weights. This reference follows the policy, as in Perolat et
  al. (2021), "From Poincaré Recurrence to Convergence in Imperfect Information Games", so the term
  fades at an equilibrium and does not move it.
"""

from collections.abc import Mapping
from typing import NamedTuple, Self

import torch
from torch import Tensor

from mutant_experiments.training.self_play.batches import Minibatch
from mutant_experiments.training.self_play.networks.adapter import NetworkOutput
from mutant_experiments.training.self_play.segments import segment_log_softmax, segment_sum
from mutant_experiments.training.updates import clipped_surrogate

# exp takes a slow path for numbers far below this.
_MIN_LOG_PROBABILITY = -30


class LogPolicy(NamedTuple):
    """A policy's log-probabilities on a minibatch of N samples with L legal actions in all.

    Attributes:
        actions: (L,).
        goals: (N, goal_count), or None if the policy has no goals.
    """

    actions: Tensor
    goals: Tensor | None

    @classmethod
    def from_output(cls, batch: Minibatch, output: NetworkOutput) -> Self:
        """Normalise a network's logits."""
        actions = segment_log_softmax(output.logits, batch.sample_of_action, len(batch.advantages))
        return cls(actions, output.goal_log_policy)


class Reference(NamedTuple):
    """A policy that a KL term pulls toward, and the weight of that term."""

    policy: LogPolicy
    coefficient: float


def ppo_loss(
    batch: Minibatch,
    policy: LogPolicy,
    clip_range: float,
    entropy_coefficient: float,
    references: Mapping[str, Reference],
) -> tuple[Tensor, dict[str, Tensor]]:
    """Return the policy's loss and its metrics, which include each reference's KL by its name."""
    weights = batch.policy_weights
    log_probabilities = segment_sum(
        batch.action_targets * policy.actions, batch.sample_of_action, len(weights)
    )
    if policy.goals is not None:
        log_probabilities = log_probabilities + (batch.goals * policy.goals).sum(dim=1)
    # The rollouts' own scaling balanced the matchups against each other. This is PPO's usual one.
    advantages = batch.advantages - weights @ batch.advantages
    advantages = advantages / ((weights @ advantages.square()).sqrt() + 1e-6)
    log_ratio = log_probabilities - batch.old_log_probabilities
    surrogate, approx_kl = clipped_surrogate(log_ratio, advantages, clip_range)

    entropies = _entropies(batch, policy)
    loss = -weights @ surrogate - entropy_coefficient * sum(entropies.values())
    metrics = entropies | {"approx_kl": weights @ approx_kl.detach()}
    for name, reference in references.items():
        metrics[name] = _kl_divergence(batch, policy, reference.policy)
        loss = loss + reference.coefficient * metrics[name]
    return loss, metrics


def imitation_loss(batch: Minibatch, policy: LogPolicy) -> tuple[Tensor, dict[str, Tensor]]:
    """Return the cross-entropy to the teacher on the learner's own games, and the metrics.

    That is DAgger: Ross et al. (2011), "A Reduction of Imitation Learning and Structured Prediction
    to No-Regret Online Learning".
    """
    loss = -_action_weights(batch) @ (batch.action_targets * policy.actions)
    metrics = {"imitation_loss": loss, "entropy": _entropies(batch, policy)["entropy"]}
    if policy.goals is not None:
        teacher = batch.teacher_goals
        kl_terms = torch.xlogy(teacher, teacher) - teacher * policy.goals
        metrics["goal_loss"] = batch.policy_weights @ kl_terms.sum(dim=1)
        loss = loss + metrics["goal_loss"]
    return loss, metrics


def _entropies(batch: Minibatch, policy: LogPolicy) -> dict[str, Tensor]:
    entropies = {"entropy": -_action_weights(batch) @ (_exp(policy.actions) * policy.actions)}
    if policy.goals is not None:
        terms = _exp(policy.goals) * policy.goals
        entropies["goal_entropy"] = -batch.policy_weights @ terms.sum(dim=1)
    return entropies


def _kl_divergence(batch: Minibatch, policy: LogPolicy, reference: LogPolicy) -> Tensor:
    """Return the mean of KL(policy ‖ reference), summed exactly over the legal actions."""
    terms = _exp(policy.actions) * (policy.actions - reference.actions)
    divergence = _action_weights(batch) @ terms
    if policy.goals is not None and reference.goals is not None:
        terms = _exp(policy.goals) * (policy.goals - reference.goals)
        divergence = divergence + batch.policy_weights @ terms.sum(dim=1)
    return divergence


def _action_weights(batch: Minibatch) -> Tensor:
    return batch.policy_weights.gather(0, batch.sample_of_action)


def _exp(log_probabilities: Tensor) -> Tensor:
    return log_probabilities.clamp(min=_MIN_LOG_PROBABILITY).exp()
