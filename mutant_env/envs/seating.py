"""Who sits where in the single-learner environments."""

from collections.abc import Sequence

import numpy as np

from mutant_env.agent_api.batched import RandomAgent
from mutant_env.arrays import Doubles, Ints
from mutant_env.errors import InputError, check_integer
from mutant_env.protocol import Agent, GameRules

# In a seating: the seat that the caller plays.
LEARNER = -1


class SeatingSampler:
    """Draws a seat for the learner and an agent for every other seat, anew for each game.

    One agent plays all of a side's seats. In half of the games, one agent plays all the opposing
    sides too: tournaments seat such tables, and separate draws would seldom give one.
    """

    def __init__(
        self,
        rules: GameRules,
        opponents: Agent | Sequence[Agent] | None = None,
        partners: Agent | Sequence[Agent] | None = None,
        seat: int | None = None,
    ) -> None:
        self._sides = np.array(rules.sides)
        self._seat = None if seat is None else check_integer("seat", seat, 0, rules.players - 1)
        opposing = _agents("opponents", RandomAgent(rules) if opponents is None else opponents)
        helping = opposing if partners is None else _agents("partners", partners)
        # An agent that is listed twice is drawn twice as often, but is asked in one call.
        self.agents = list({id(agent): agent for agent in (*opposing, *helping)}.values())
        self._opposing, self._helping = self._weights(opposing), self._weights(helping)

    def draw(self, generator: np.random.Generator, games: int) -> Ints:
        """For each game and seat, an index into `agents`, or LEARNER."""
        players, rows = len(self._sides), np.arange(games)
        seats = generator.integers(players, size=games) if self._seat is None else self._seat
        by_side = _draw(generator, self._opposing, (games, players))
        alike = generator.random(games) < 0.5
        by_side[alike] = by_side[alike, :1]
        by_side[rows, self._sides[seats]] = _draw(generator, self._helping, (games,))
        seating = by_side[:, self._sides]
        seating[rows, seats] = LEARNER
        return seating

    def _weights(self, listed: list[Agent]) -> Doubles:
        counts = [sum(agent is other for other in listed) for agent in self.agents]
        return np.asarray(np.cumsum(counts) / len(listed))


def _draw(generator: np.random.Generator, cumulative: Doubles, shape: tuple[int, ...]) -> Ints:
    return np.searchsorted(cumulative, generator.random(shape), side="right").astype(np.int64)


def _agents(role: str, given: Agent | Sequence[Agent]) -> list[Agent]:
    agents = list(given) if isinstance(given, list | tuple) else [given]
    checked = [
        agent for agent in agents if isinstance(agent, Agent) and not isinstance(agent, type)
    ]
    if not agents or len(checked) < len(agents):
        raise InputError(
            f"{role} must be an agent or a list of agents, not {given!r:.80}; "
            "get one with mutant_agents.load(name, rules)"
        )
    return checked
