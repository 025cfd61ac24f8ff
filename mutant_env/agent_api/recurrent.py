"""Batched agents with a memory, such as the hidden state of a recurrent network.

Whoever runs the games keeps the memories. So one agent can play in many batches, and no game
depends on the others beside it.
"""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mutant_env.agent_api.batched import CheckedAgent
from mutant_env.arrays import Bools, Events, Floats, Ints, Masks
from mutant_env.errors import InputError, check_integer


class Context(NamedTuple):
    """What `RecurrentAgent.choose_in` gets beside the observations, with an entry for each row.

    Attributes:
        games: The number of the row's game in its batch.
        seats: The seat that decides.
        starts: Whether this is that seat's first decision of the game.
        memory: The seat's memory, with shape (rows, *the shape of `blank_memory()`). Write to it in
            place, and it comes back at the seat's next decision.
        history: The seat's latest events, with shape (rows, `RecurrentAgent.history`, fields). It
            is None if the agent asks for none, or can do without and the batch keeps too few.
    """

    games: Ints
    seats: Ints
    starts: Bools
    memory: NDArray[Any]
    history: Events | None


class RecurrentAgent(CheckedAgent):
    """A base class for batched agents that have a memory for each seat of each game.

    A subclass implements `choose_in`, and usually `blank_memory`. Run it with `Batch.ask`, in a
    tournament or as an environment's opponent. `act` cannot tell which game a row belongs to, and
    raises `InputError`.

    Args:
        rules: The rules that the agent plays.
        seed: As for `CheckedAgent`.

    Attributes:
        rules: The rules that the agent plays.
        history: How many of a seat's latest events it wants in `Context.history`. Set it on the
            subclass.
        needs_history: Whether a `Batch` that keeps fewer events than that refuses to ask it. If
            False, such a batch gives it None as `Context.history`.

    Raises:
        InputError: If `rules` is not a game's rules, or the seed is out of range.

    Example:
        >>> import numpy as np
        >>> from mutant_env import Batch, RecurrentAgent, Rules
        >>> class CountsDecisions(RecurrentAgent):
        ...     def blank_memory(self):
        ...         return np.zeros(1)
        ...
        ...     def choose_in(self, context, observations, masks, seeds):
        ...         context.memory[:] += 1
        ...         return masks.argmax(axis=1)
        >>> Batch(Rules(), size=8).ask(CountsDecisions(Rules())).shape
        (8,)
    """

    history: int = 0
    needs_history: bool = True

    def requested_history_length(self) -> int:
        """Return `history`, or raise `InputError` if a subclass has set it to something invalid."""
        return check_integer("an agent's history", self.history, 0, 2**24)

    def blank_memory(self) -> ArrayLike:
        """Make the memory with which a seat starts a game.

        Returns:
            An array of numbers, whose shape and type hold for the whole game. By default it is
            empty.
        """
        return np.zeros(0, np.float32)

    @abstractmethod
    def choose_in(self, context: Context, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Choose an action for each row, and update `context.memory` in place.

        Args:
            context: Each row's game, seat, memory and history.
            observations: A float32 array of shape (rows, observation size).
            masks: An int8 array of shape (rows, actions). Each row has a legal action.
            seeds: A seed for each row, from which to take all of its randomness.

        Returns:
            A legal action for each row, as integers of shape (rows,).
        """

    def choose(self, observations: Floats, masks: Masks, seeds: Ints) -> Ints:
        """Raise `InputError`, since without a `Context` the agent has no memory."""
        raise InputError(
            "a RecurrentAgent must know which game a row belongs to; run it with batch.ask(agent), "
            "with mutant_agents.play_game, in a tournament, or as an environment's opponent"
        )
