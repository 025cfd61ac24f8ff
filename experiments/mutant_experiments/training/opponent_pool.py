"""The `ppo` learner's opponents and partners: fixed agents, itself, and its earlier snapshots."""

from collections.abc import Callable

import numpy as np

from mutant_agents.networks.agent import NetworkAgent, Weights
from mutant_env import Agent
from mutant_experiments.config.training import PAST, SELF, Training
from mutant_experiments.training.updates import snapshot_is_due


class OpponentPool:
    """Holds the agents that fill the other seats, and keeps `self` and `past` up to date.

    Args:
        settings: Gives `opponents`, `partners` and `snapshots`.
        agents: The fixed agents, by name.
        make_agent: Makes an agent that can take the learner's weights.

    Attributes:
        snapshots: The learner's weights at even intervals over the run so far.
    """

    def __init__(
        self, settings: Training, agents: dict[str, Agent], make_agent: Callable[[], NetworkAgent]
    ) -> None:
        self._settings = settings
        mixtures = settings.opponents | (settings.partners or {})
        self._learner_copies = {
            name: make_agent() for name in mixtures if name.lower() in (SELF, PAST)
        }
        self._agents = agents | self._learner_copies
        self.snapshots: list[Weights] = []

    def opponents(self) -> list[Agent]:
        """Return the opponents, each repeated as often as its weight says."""
        return self._repeat_by_weight(self._settings.opponents)

    def partners(self) -> list[Agent]:
        """Return the teammates, each repeated as often as its weight says."""
        return self._repeat_by_weight(self._settings.partners or self._settings.opponents)

    def refresh(self, weights: Weights, progress: float, rng: np.random.Generator) -> None:
        """Before a rollout, give `self` the learner's weights and `past` those of a snapshot.

        One snapshot for each rollout is as varied over a run as one for each game, and needs only
        one forward pass for each move.
        """
        for name, agent in self._learner_copies.items():
            if name.lower() == SELF:
                agent.set_weights(weights)
                continue
            if snapshot_is_due(len(self.snapshots), self._settings, progress):
                self.snapshots.append(weights)
            choices = self.snapshots or [weights]
            agent.set_weights(choices[rng.integers(len(choices))])

    def _repeat_by_weight(self, mixture: dict[str, int]) -> list[Agent]:
        return [self._agents[name] for name, weight in mixture.items() for _ in range(weight)]
