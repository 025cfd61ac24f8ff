"""Batched agents that remember. Whoever runs the games keeps the memories, so one agent can sit
in many batches, and no game depends on the others beside it."""

import copy
from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mutant_env.agent import CheckedAgent
from mutant_env.arrays import Bools, Events, Floats, Ints, Masks, whole_numbers
from mutant_env.errors import InputError, whole_number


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

    def events_wanted(self) -> int:
        return whole_number("an agent's history", self.history, 0, 2**24)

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


class Memories:
    """What each recurrent agent remembers at each seat of some games."""

    def __init__(self, rows: int, players: int) -> None:
        self._rows, self._players = rows, players
        # An agent, its blank memory, and for each row and seat a memory and the game that it is of.
        self._kept: list[tuple[RecurrentAgent, NDArray[Any], NDArray[Any], Ints]] = []

    def __deepcopy__(self, memo: dict[int, Any]) -> "Memories":
        """A copied batch is asked with the same agent, and a copied environment with its copy."""
        twin = Memories(self._rows, self._players)
        for agent, *arrays in self._kept:
            for each in (agent, copy.deepcopy(agent, memo)):
                twin._kept.append((each, *copy.deepcopy(arrays)))  # type: ignore[arg-type]
        return twin

    def ask(
        self,
        agent: RecurrentAgent,
        seen: tuple[Floats, Masks, Ints],
        rows: Ints,
        games: Ints,
        seats: Ints,
        history: Events | None,
    ) -> Ints:
        """`seen` is what any agent gets. If the agent fails, its memories stay as they were."""
        blank, memories, owners = self._of(agent)
        places = rows * self._players + seats
        memory, starts = memories.take(places, axis=0), owners[places] != games
        memory[starts] = blank
        context = Context(games.copy(), seats, starts, memory, history)
        answer = agent.choose_in(context, *agent._checked(*seen[:2]), seen[2])
        actions = whole_numbers("an agent's actions", answer, len(rows))
        memories[places], owners[places] = memory, games
        return actions

    def _of(self, agent: RecurrentAgent) -> tuple[NDArray[Any], NDArray[Any], Ints]:
        for kept in self._kept:
            if kept[0] is agent:
                return kept[1:]
        blank, places = np.asarray(agent.blank_memory()), self._rows * self._players
        if blank.dtype.hasobject:  # Its objects would be shared by all games.
            raise InputError(f"blank_memory must give an array of numbers, not {blank!r:.80}")
        memories = np.zeros((places, *blank.shape), blank.dtype)
        self._kept.append((agent, blank, memories, np.full(places, -1)))
        return self._kept[-1][1:]
