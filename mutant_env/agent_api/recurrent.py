"""Batched agents that remember. Whoever runs the games keeps the memories, so one agent can sit
in many batches, and no game depends on the others beside it."""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mutant_env.agent_api.batched import CheckedAgent
from mutant_env.arrays import Bools, Events, Floats, Ints, Masks
from mutant_env.errors import InputError, check_integer


class Context(NamedTuple):
    """One entry for each row of a call."""

    # The game's number in its batch, and the seat that decides.
    games: Ints
    seats: Ints
    # Whether this is that seat's first decision of the game.
    starts: Bools
    # What the seat remembers. Write to it, and it comes back at the seat's next decision.
    memory: NDArray[Any]
    # The seat's latest events, if the agent asks for some.
    history: Events | None


class RecurrentAgent(CheckedAgent):
    """An agent with a memory for each seat of each game."""

    # How many of a seat's latest events it wants in `Context.history`.
    history: int = 0

    def history_length(self) -> int:
        return check_integer("an agent's history", self.history, 0, 2**24)

    def blank_memory(self) -> ArrayLike:
        """What a seat remembers as a game starts. Its shape and type hold for the whole game."""
        return np.zeros(0, np.float32)

    @abstractmethod
    def choose_in(self, context: Context, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """One legal action a row."""

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        raise InputError(
            "a RecurrentAgent must know which game a row belongs to; run it with batch.ask(agent), "
            "with mutant_agents.play_game, in a tournament, or as an environment's opponent"
        )
