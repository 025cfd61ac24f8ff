"""The samples that imitation trains on more than once, because their labels are costly."""

import math
from collections import deque

import numpy as np

from mutant_experiments.training.self_play.batches import RolloutBatch
from mutant_experiments.training.self_play.networks.adapter import Imitation


class ReplayBuffer:
    """Holds the newest rollouts, and up to `imitation.replay_size` samples of those before."""

    def __init__(self, imitation: Imitation, rng: np.random.Generator) -> None:
        self._imitation = imitation
        self._rng = rng
        self._rollouts: deque[RolloutBatch] = deque()

    def add_and_sample(self, rollouts: list[RolloutBatch]) -> list[RolloutBatch]:
        """Store new rollouts, and draw `replay_ratio` times as many samples, with replacement."""
        if not rollouts:
            return []
        while self._size() > self._imitation.replay_size:
            self._rollouts.popleft()
        self._rollouts += rollouts
        wanted = self._imitation.replay_ratio * sum(rollout.size for rollout in rollouts)
        fraction = wanted / self._size()
        return [
            rollout.take(self._rng.integers(rollout.size, size=math.ceil(fraction * rollout.size)))
            for rollout in self._rollouts
        ]

    def clear(self) -> None:
        """Free the memory."""
        self._rollouts.clear()

    def _size(self) -> int:
        return sum(rollout.size for rollout in self._rollouts)
