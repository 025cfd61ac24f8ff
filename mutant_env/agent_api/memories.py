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


def _token_of(agent: RecurrentAgent) -> str:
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
        agents = {token: _AGENT_BY_TOKEN.get(token) for token in self.owners}
        return {token: agent for token, agent in agents.items() if agent is not None}


class MemoryStore:
    """What each recurrent agent remembers at each seat of some games."""

    def __init__(self, rows: int, players: int) -> None:
        self._rows, self._players = rows, players
        self._kept: list[_AgentMemory] = []

    def ask(
        self,
        agent: RecurrentAgent,
        seen: tuple[Floats, Masks, Ints],
        rows: Ints,
        games: Ints,
        seats: Ints,
        history: Events | None,
    ) -> Ints:
        """Get the agent's actions, and keep what it writes to its memory.

        `seen` is what any agent gets. If the agent fails, its memories stay as they were.
        """
        self._free_unowned()
        kept, slots = self._memory_of(agent), rows * self._players + seats
        self._adopt_orphan(kept, slots, games)
        memory, starts = kept.values.take(slots, axis=0), kept.games[slots] != games
        memory[starts] = kept.blank
        context = Context(games.copy(), seats, starts, memory, history)
        answer = agent.choose_in(context, *agent._check_inputs(*seen[:2]), seen[2])
        actions = as_int_vector("an agent's actions", answer, len(rows))
        kept.values[slots], kept.games[slots] = memory, games
        return actions

    def __getstate__(self) -> tuple[Any, ...]:
        # Each agent goes along, so that the copy can recognise the agent's copy, if one is kept.
        self._free_unowned()
        newest_owners = [[*kept.living_owners().values()][-1:] for kept in self._kept]
        return self._rows, self._players, self._kept, newest_owners

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._rows, self._players, self._kept, copied_owners = state
        for kept, copies in zip(self._kept, copied_owners, strict=True):
            originals = kept.living_owners()
            kept.orphaned = kept.orphaned or not originals
            kept.owners = [*originals, *map(_token_of, copies)]

    def _free_unowned(self) -> None:
        self._kept = [kept for kept in self._kept if kept.orphaned or kept.living_owners()]

    def _memory_of(self, agent: RecurrentAgent) -> _AgentMemory:
        token = _token_of(agent)
        for kept in self._kept:
            if token in kept.owners:
                kept.owners, kept.orphaned = [token], False
                return kept
        blank, slots = np.asarray(agent.blank_memory()), self._rows * self._players
        if blank.dtype.hasobject:  # Its objects would be shared by all games.
            raise InputError(f"blank_memory must give an array of numbers, not {blank!r:.80}")
        kind = type(agent).__qualname__, blank.shape, blank.dtype.str
        values = np.zeros((slots, *blank.shape), blank.dtype)
        self._kept.append(_AgentMemory([token], kind, blank, values, np.full(slots, -1)))
        return self._kept[-1]

    def _adopt_orphan(self, kept: _AgentMemory, slots: Ints, games: Ints) -> None:
        """Take over the memories of a vanished agent of the same kind that played these seats."""
        orphans = [
            other
            for other in self._kept
            if other.orphaned
            and other.kind == kept.kind
            and ((other.games[slots] == games) & (kept.games[slots] != games)).any()
        ]
        if len(orphans) > 1:
            raise InputError(
                f"{len(orphans)} agents of the class {kept.kind[0]} remember these seats, and this "
                "one is none of them; pickle the agents together with the batch"
            )
        for orphan in orphans:
            newer = orphan.games > kept.games
            kept.values[newer], kept.games[newer] = orphan.values[newer], orphan.games[newer]
            self._kept.remove(orphan)
