"""The learner's opponents and partners: fixed agents, itself, and its earlier snapshots."""

from collections.abc import Callable

import numpy as np

from mutant_agents.networks.agent import NetworkAgent, Weights
from mutant_env import Agent
from mutant_experiments.config.training import Training
from mutant_experiments.training.training_agents import PAST, SELF


class League:
    def __init__(
        self, settings: Training, agents: dict[str, Agent], mirror: Callable[[], NetworkAgent]
    ) -> None:
        """`mirror` makes an agent that can take the learner's weights."""
        self._settings = settings
        mixtures = settings.opponents | (settings.partners or {})
        self._mirrors = {name: mirror() for name in mixtures if name.lower() in (SELF, PAST)}
        self._agents = agents | self._mirrors
        self.snapshots: list[Weights] = []

    def opponents(self) -> list[Agent]:
        return self._listed(self._settings.opponents)

    def partners(self) -> list[Agent]:
        return self._listed(self._settings.partners or self._settings.opponents)

    def refresh(self, weights: Weights, progress: float, generator: np.random.Generator) -> None:
        """Before a rollout: `self` takes the learner's weights, and `past` those of a snapshot.

        One snapshot a rollout is as varied over a run as one a game, and needs one call a move.
        """
        for name, mirror in self._mirrors.items():
            if name.lower() == SELF:
                mirror.set_weights(weights)
                continue
            if len(self.snapshots) + 1 <= progress * (self._settings.snapshots + 1):
                self.snapshots.append(weights)
            choices = self.snapshots or [weights]
            mirror.set_weights(choices[generator.integers(len(choices))])

    def _listed(self, mixture: dict[str, int]) -> list[Agent]:
        return [self._agents[name] for name, weight in mixture.items() for _ in range(weight)]
