"""Where a batch or a single game keeps the memories of its recurrent agents.

Memories belong to an agent object, are freed with it, and survive `copy.deepcopy` and `pickle`.
A copy can be asked with the original agent, with an agent that was copied along with it, or, once
the original is gone, with a new agent of the same class.
"""

import dataclasses
import uuid
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mutant_env.agent_api.recurrent import Context, RecurrentAgent
from mutant_env.arrays import Events, Floats, Ints, Masks, OwnsArrays, as_int_vector
from mutant_env.errors import InputError

# An agent's token stands for it in a pickle. It is kept here, so that play changes no agent.
_AGENT_BY_TOKEN: weakref.WeakValueDictionary[str, RecurrentAgent] = weakref.WeakValueDictionary()
_TOKEN_BY_ID: dict[int, str] = {}


def _agent_token(agent: RecurrentAgent) -> str:
    """Return the agent's token, and make one if it has none yet."""
    if id(agent) not in _TOKEN_BY_ID:
        token = _TOKEN_BY_ID[id(agent)] = uuid.uuid4().hex
        _AGENT_BY_TOKEN[token] = agent
        weakref.finalize(agent, _TOKEN_BY_ID.pop, id(agent))
    return _TOKEN_BY_ID[id(agent)]


@dataclasses.dataclass(eq=False)
class _AgentMemory(OwnsArrays):
    """One agent's memories. A slot is one seat of one row."""

    # The tokens of the agents that may use it: one, or after a copy the original and its copies.
    owners: list[str]
    # The agent's class, and the shape and type of its memory.
    kind: tuple[str, tuple[int, ...], str]
    blank: NDArray[Any]
    # For each slot, the memory and the number of the game that it belongs to.
    values: NDArray[Any]
    games: Ints
    # Whether it was unpickled where its agent does not exist, and has not been used since.
    orphaned: bool = False

    def living_owners(self) -> dict[str, RecurrentAgent]:
        """Return the owners that exist in this process, by their tokens."""
        agents = {token: _AGENT_BY_TOKEN.get(token) for token in self.owners}
        return {token: agent for token, agent in agents.items() if agent is not None}


class MemoryStore:
    """The memory of each recurrent agent, for each seat of `size` games."""

    def __init__(self, size: int, players: int) -> None:
        self._size, self._players = size, players
        self._entries: list[_AgentMemory] = []

    def ask(
        self,
        agent: RecurrentAgent,
        inputs: tuple[Floats, Masks, Ints],
        rows: Ints,
        games: Ints,
        seats: Ints,
        history: Events | None,
    ) -> Ints:
        """Get the agent's actions, and keep what it writes to its memory.

        If the agent fails, its memories stay as they were.

        Args:
            agent: The agent that chooses.
            inputs: The observations, masks and seeds, with an entry for each of `rows`.
            rows: The rows of the batch in which the agent is to act.
            games: The number of each row's game. A new number resets that seat's memory.
            seats: Each row's seat to act.
            history: Those seats' latest events, if the agent wants any.
        """
        self._free_unowned()
        entry = self._find_or_create_entry(agent)
        slots = rows * self._players + seats
        self._adopt_orphan(entry, slots, games)
        memory = entry.values.take(slots, axis=0)
        starts = entry.games[slots] != games
        memory[starts] = entry.blank
        context = Context(games.copy(), seats, starts, memory, history)
        observations, masks, seeds = inputs
        answer = agent.choose_in(context, *agent._check_inputs(observations, masks), seeds)
        actions = as_int_vector("an agent's actions", answer, len(rows))
        entry.values[slots], entry.games[slots] = memory, games
        return actions

    def __getstate__(self) -> tuple[Any, ...]:
        # Each agent goes along, so that the copy can recognise the agent's copy, if one is kept.
        self._free_unowned()
        newest_owners = [[*entry.living_owners().values()][-1:] for entry in self._entries]
        return self._size, self._players, self._entries, newest_owners

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._size, self._players, self._entries, copied_owners = state
        for entry, copies in zip(self._entries, copied_owners, strict=True):
            originals = entry.living_owners()
            entry.orphaned = entry.orphaned or not originals
            entry.owners = [*originals, *map(_agent_token, copies)]

    def _free_unowned(self) -> None:
        """Drop the memories of agents that have been garbage-collected."""
        self._entries = [
            entry for entry in self._entries if entry.orphaned or entry.living_owners()
        ]

    def _find_or_create_entry(self, agent: RecurrentAgent) -> _AgentMemory:
        token = _agent_token(agent)
        for entry in self._entries:
            if token in entry.owners:
                entry.owners, entry.orphaned = [token], False
                return entry
        blank = np.asarray(agent.blank_memory())
        slots = self._size * self._players
        if blank.dtype.hasobject:  # Its objects would be shared by all games.
            raise InputError(f"blank_memory must give an array of numbers, not {blank!r:.80}")
        kind = type(agent).__qualname__, blank.shape, blank.dtype.str
        values = np.zeros((slots, *blank.shape), blank.dtype)
        self._entries.append(_AgentMemory([token], kind, blank, values, np.full(slots, -1)))
        return self._entries[-1]

    def _adopt_orphan(self, entry: _AgentMemory, slots: Ints, games: Ints) -> None:
        """Take over the memories of a vanished agent of the same kind that played these seats."""
        orphans = [
            other
            for other in self._entries
            if other.orphaned
            and other.kind == entry.kind
            and ((other.games[slots] == games) & (entry.games[slots] != games)).any()
        ]
        if len(orphans) > 1:
            raise InputError(
                f"{len(orphans)} agents of the class {entry.kind[0]} remember these seats, and "
                "this one is none of them; pickle the agents together with the batch"
            )
        for orphan in orphans:
            newer = orphan.games > entry.games
            entry.values[newer], entry.games[newer] = orphan.values[newer], orphan.games[newer]
            self._entries.remove(orphan)
