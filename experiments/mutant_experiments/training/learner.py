"""The interface between the trainer and a training algorithm."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from mutant_agents.networks.agent import NetworkAgent, Weights
from mutant_env import Agent
from mutant_experiments.config.configs import Config
from mutant_experiments.runs.workers import Workers


class InitialState(NamedTuple):
    """Where a learner begins: from scratch, from some weights, or where a stopped run was.

    Attributes:
        steps: The decisions that the run has already learnt from.
        weights: The weights to start from, or None for new ones.
        optimizer_state: What `Learner.optimizer_state` returned, if the run is being resumed.
        progress: The fraction of the run that is done, by steps or by time.
    """

    steps: int = 0
    weights: Weights | None = None
    optimizer_state: Weights | None = None
    progress: float = 0.0


class Learner(ABC):
    """A training algorithm. `Trainer` calls `improve` in a loop, and evaluates and saves.

    Attributes:
        architecture: The class of agent that plays its weights.
        requires_network_sizes: Whether `training.network` must repeat the sizes of the weights
            that it starts from.
        supports_rollout_workers: Whether it can have its games played by `rollout_workers`.
        method_version: Goes up when the method changes so much that a stored run cannot go on.
        rollout_workers: Set by the trainer. With None, the learner plays its games itself.
        steps: The decisions that it has learnt from, including those before it was resumed.
    """

    architecture: ClassVar[type[NetworkAgent]]
    requires_network_sizes: ClassVar[bool] = True
    supports_rollout_workers: ClassVar[bool] = False
    method_version: ClassVar[int] = 1
    rollout_workers: Workers | None = None
    steps: int

    @abstractmethod
    def __init__(self, config: Config, agents: dict[str, Agent], start: InitialState) -> None:
        """Set up the training. `agents` holds the agents that the config names, by name."""

    @abstractmethod
    def improve(self, progress: float) -> dict[str, float]:
        """Collect a rollout and train on it.

        Args:
            progress: The fraction of the run that is done, from 0 to 1.

        Returns:
            The metrics to log, by their names in TensorBoard.
        """

    @abstractmethod
    def weights(self) -> Weights:
        """Return the weights of the agent to evaluate and save."""

    @abstractmethod
    def optimizer_state(self) -> Weights:
        """Return the arrays that it needs to resume, besides its weights."""
