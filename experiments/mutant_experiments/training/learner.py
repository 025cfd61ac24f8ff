"""All that a trainer knows of a way to learn."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from mutant_agents.networks.agent import NetworkAgent, Weights
from mutant_env import Agent
from mutant_experiments.config.configs import Config
from mutant_experiments.runs.workers import Workers


class Start(NamedTuple):
    """Where a learner begins: from nothing, from some weights, or where a stopped run was."""

    steps: int = 0
    weights: Weights | None = None
    memory: Weights | None = None
    # The share of the run that is done, by steps or by time.
    progress: float = 0.0


class Learner(ABC):
    # The agent that plays its weights.
    architecture: ClassVar[type[NetworkAgent]]
    # Whether `training.network` must repeat the sizes of the weights that it starts from.
    needs_sizes: ClassVar[bool] = True
    # Whether it can have its games played by `gatherers`. Without any, it plays them itself.
    can_delegate: ClassVar[bool] = False
    gatherers: Workers | None = None
    # The decisions that it has learnt from, those before its start included.
    steps: int

    @abstractmethod
    def __init__(self, config: Config, agents: dict[str, Agent], start: Start) -> None:
        """`agents` are those that the config names."""

    @abstractmethod
    def improve(self, progress: float) -> dict[str, float]:
        """Play and learn a little, with this share of the run done. Returns figures to log."""

    @abstractmethod
    def weights(self) -> Weights: ...

    @abstractmethod
    def memory(self) -> Weights:
        """What it needs to go on later, besides its weights."""
