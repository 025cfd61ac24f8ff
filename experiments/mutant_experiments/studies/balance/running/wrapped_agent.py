"""The base class of agents that play as another agent does, with changed inputs."""

from abc import abstractmethod

from numpy.typing import ArrayLike

from mutant_env import Agent, CheckedAgent, Context, RecurrentAgent
from mutant_env.arrays import Floats, Ints, Masks


class WrappedAgent(RecurrentAgent):
    """Changes the masks or the seeds that an agent gets, and passes on its memory and history.

    An agent that lost its history here would play worse, and a study would blame the change.
    """

    def __init__(self, agent: Agent) -> None:
        assert isinstance(agent, CheckedAgent)
        super().__init__(agent.rules)
        self._agent = agent
        if isinstance(agent, RecurrentAgent):
            self.history, self.needs_history = agent.history, agent.needs_history

    @abstractmethod
    def change(self, masks: Masks, seeds: Ints) -> tuple[Masks, Ints]:
        """Return the masks and the seeds for the wrapped agent."""

    def blank_memory(self) -> ArrayLike:
        """Return the wrapped agent's blank memory."""
        if isinstance(self._agent, RecurrentAgent):
            return self._agent.blank_memory()
        return super().blank_memory()

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Ask the wrapped agent without a context."""
        return self._agent.choose(observations, *self.change(masks, seeds))

    def choose_in(self, context: Context, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Ask the wrapped agent, with the context if it takes one."""
        if isinstance(self._agent, RecurrentAgent):
            return self._agent.choose_in(context, observations, *self.change(masks, seeds))
        return self.choose(observations, masks, seeds)
