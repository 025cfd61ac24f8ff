"""A search that approximates a best response to an opponent whose policy it knows."""

import numpy as np

from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.expert.search import ExpertSearch
from mutant_agents.networks.agent import NetworkAgent
from mutant_env import Agent
from mutant_env.arrays import Doubles, Events, Floats, Masks

# The share of its prior that is spread over all legal moves, so that each is tried.
_EXPLORATION = 0.05


class BestResponseSearch(ExpertSearch):
    """An `ExpertSearch` that models the other seats as `target`.

    It need not stay unpredictable, so its step is large, and it nearly always takes the best move.
    `stall_penalty` has the meaning of the training key.
    """

    step_size = 150.0
    min_prior = 0.0
    rounds = 2
    fresh_worlds = 0

    def __init__(
        self,
        evaluator: ExpertAgent,
        rollouts: int,
        seed: int,
        own_policy: NetworkAgent,
        target: Agent,
        stall_penalty: float,
    ) -> None:
        super().__init__(evaluator, rollouts, seed, own_policy, target)
        self._stall_penalty = stall_penalty

    def _prior(self, observation: Floats, mask: Masks, history: Events | None) -> Floats:
        policy = super()._prior(observation, mask, history)
        return np.asarray(
            (1 - _EXPLORATION) * policy + _EXPLORATION * mask / mask.sum(), np.float32
        )

    def _utility(self, chances: Doubles, side: int) -> Doubles:
        """Return a side's chance to win, plus the value of an unfinished game.

        As in training, an unfinished game is worth a fair share if there is no penalty.
        """
        unfinished = (1 - chances.sum(axis=1)) * (1 - self._stall_penalty) / self.rules.side_count
        return np.asarray(chances[:, side] + unfinished)
