"""The data of a training: the steps as they were played, a rollout's samples, and minibatches."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.protocol import GameRules


class Steps(NamedTuple):
    """N of the learner's observations, each with its action and its value estimates.

    A step whose mask is all zeros is "value-only": the seat made no decision there, so it trains
    the values and not the policy. An array that a training does not need has no columns.

    Attributes:
        trajectory_ids: (N,). `game * players + seat`. A trajectory is one seat's steps in one game.
        observations: (N, observation_size), as `NetworkAdapter.compress` stores them.
        masks: (N, action_count). The legal actions.
        memory: (N, size). The seat's memory before the step, or a summary of its history.
        goals: (N, goal_count). The goal that a hierarchical policy chose, one-hot.
        actions: (N,).
        log_probabilities: (N,). Of the action and its goal, under the policy that played.
        outcomes: (N, players + 1). The outcome head's estimate of who wins: the observer's side,
            each later seat, or nobody. Search and reviews use it, and PPO does not.
        values: (N, 1), or (N, 2) with a central critic. The network's own critic comes first.
        critic_inputs: (N, size). What the central critic reads.
        potentials: (N, 1). The potential for reward shaping.
        clocks: (N, 1). The time by which rewards are discounted, if a step is not its unit.
        teacher_policy: (N, action_count). During imitation, the teacher's probabilities.
        teacher_goals: (N, goal_count). During imitation, the teacher's probability of each goal.
    """

    trajectory_ids: Ints
    observations: np.ndarray
    masks: Masks
    memory: Floats
    goals: Floats
    actions: Ints
    log_probabilities: Floats
    outcomes: Floats
    values: Floats
    critic_inputs: Floats
    potentials: Floats
    clocks: Floats
    teacher_policy: Floats
    teacher_goals: Floats

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join steps that were played under the same rules."""
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Ints | slice) -> "Steps":
        """Return some of the steps."""
        if isinstance(rows, slice):
            return Steps._make([column[rows] for column in self])
        return Steps._make([column.take(rows, axis=0) for column in self])  # Faster than indexing.


def no_columns(rows: int) -> Floats:
    """Return the stand-in for an array that a training does not need."""
    return np.empty((rows, 0), np.float32)


class RolloutBatch(NamedTuple):
    """The N training samples of one rollout, in the order in which they are trained on.

    Attributes:
        rules: The rules of all of its games.
        pure_self_play: Whether the learner held every seat.
        steps: What was played.
        advantages: (N,). GAE advantages, divided by their standard deviation in this rollout.
        outcome_targets: The λ-returns for `steps.outcomes`.
        value_targets: The λ-returns for `steps.values`.
        sample_weights: (N,). Importance weights: one over the probability with which the sample
            survived subsampling.
    """

    rules: GameRules
    pure_self_play: bool
    steps: Steps
    advantages: Floats
    outcome_targets: Floats
    value_targets: Floats
    sample_weights: Floats

    @property
    def size(self) -> int:
        """The number of samples."""
        return len(self.advantages)

    def take(self, rows: Ints | slice) -> "RolloutBatch":
        """Return some of the samples."""
        return RolloutBatch(
            self.rules,
            self.pure_self_play,
            self.steps.take(rows),
            self.advantages[rows],
            self.outcome_targets[rows],
            self.value_targets[rows],
            self.sample_weights[rows],
        )

    def chunk(self, index: int, count: int) -> "RolloutBatch":
        """Split the samples into `count` nearly equal chunks, and return chunk `index`."""
        return self.take(slice(self.size * index // count, self.size * (index + 1) // count))


class LegalActions(NamedTuple):
    """The L legal actions of some samples: first those of sample 0, then of sample 1, and so on.

    Attributes:
        rows: (L,). The sample that each belongs to.
        actions: (L,). The action's number.
    """

    rows: Ints
    actions: Ints

    @classmethod
    def from_masks(cls, masks: Masks) -> Self:
        """List the ones of some masks."""
        return cls(*np.divmod(np.flatnonzero(masks.view(np.bool_)), masks.shape[1]))


class Minibatch(NamedTuple):
    """The N samples of one gradient step, as tensors. They may come from many tables.

    Few actions are legal at a time, and tables differ in their numbers of actions. So the policy is
    ragged rather than padded: it has an entry for each of the L legal actions of all samples.

    Attributes:
        inputs: What the network reads, from `NetworkAdapter.make_inputs`.
        sample_of_action: (L,). The sample that each legal action belongs to.
        actions: (L,). The action's number.
        action_targets: (L,). 1 for the action taken, or during imitation the teacher's probability.
        value_weights: (N,). The importance weights, scaled to sum to 1. A dot product with them is
            a mean over the minibatch.
        policy_weights: (N,). The same, with zeros for the value-only samples.
        advantages: (N,). As in `RolloutBatch`.
        value_targets: As in `RolloutBatch`.
        old_log_probabilities: (N,). As `log_probabilities` in `Steps`.
        goals: As in `Steps`.
        teacher_goals: As in `Steps`.
        critic_inputs: As in `Steps`.
    """

    inputs: dict[str, Tensor]
    sample_of_action: Tensor
    actions: Tensor
    action_targets: Tensor
    value_weights: Tensor
    policy_weights: Tensor
    advantages: Tensor
    value_targets: Tensor
    old_log_probabilities: Tensor
    goals: Tensor
    teacher_goals: Tensor
    critic_inputs: Tensor

    @classmethod
    def from_chunks(
        cls,
        chunks: Sequence[RolloutBatch],
        legal: Sequence[LegalActions],
        inputs: dict[str, np.ndarray],
        device: str,
    ) -> Self:
        """Join chunks of rollouts, each with its legal actions, and move them to a device."""

        def tensor(array: np.ndarray) -> Tensor:
            return torch.from_numpy(array).to(device)

        def joined(arrays: Sequence[np.ndarray]) -> Tensor:
            return tensor(np.concatenate(arrays))

        size = 0
        samples, targets = [], []
        for chunk, (rows, actions) in zip(chunks, legal, strict=True):
            samples.append(size + rows)
            size += chunk.size
            if chunk.steps.teacher_policy.shape[1]:
                targets.append(chunk.steps.teacher_policy[rows, actions])
            else:
                targets.append((chunk.steps.actions[rows] == actions).astype(np.float32))
        sample_of_action = np.concatenate(samples)
        weights = np.concatenate([chunk.sample_weights for chunk in chunks])
        weights /= weights.sum()
        is_decision = np.bincount(sample_of_action, minlength=size) > 0
        return cls(
            inputs={name: tensor(array) for name, array in inputs.items()},
            sample_of_action=tensor(sample_of_action),
            actions=joined([each.actions for each in legal]),
            action_targets=joined(targets),
            value_weights=tensor(weights),
            policy_weights=tensor(weights * is_decision),
            advantages=joined([chunk.advantages for chunk in chunks]),
            value_targets=joined([chunk.value_targets for chunk in chunks]),
            old_log_probabilities=joined([chunk.steps.log_probabilities for chunk in chunks]),
            goals=joined([chunk.steps.goals for chunk in chunks]),
            teacher_goals=joined([chunk.steps.teacher_goals for chunk in chunks]),
            critic_inputs=joined([chunk.steps.critic_inputs for chunk in chunks]),
        )
