"""Sampling the learner's seat and the other seats' agents, for the single-agent environments."""

from collections.abc import Sequence

import numpy as np

from mutant_env.agent_api.batched import RandomAgent
from mutant_env.arrays import Doubles, Ints
from mutant_env.errors import InputError, check_integer
from mutant_env.protocol import Agent, GameRules

# In a seating, this marks the seat that the caller plays.
LEARNER = -1


class SeatingSampler:
    """Samples a seat for the learner and an agent for every other seat, anew for each game.

    One agent plays all of a side's seats. In half of the games, one agent plays all the opposing
    sides too: tournaments seat such tables, and separate draws would seldom give one.
    `registration.learner_env` documents the arguments.

    Attributes:
        agents: The opponents and partners, each once.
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
        if opponents is None:
            opponents = RandomAgent(rules)
        opponent_list = _check_agents("opponents", opponents)
        partner_list = opponent_list if partners is None else _check_agents("partners", partners)
        # An agent that is listed twice is drawn twice as often, but is asked in one call.
        self.agents = list({id(agent): agent for agent in (*opponent_list, *partner_list)}.values())
        self._opponent_cdf = self._cumulative_probabilities(opponent_list)
        self._partner_cdf = self._cumulative_probabilities(partner_list)

    def sample(self, rng: np.random.Generator, games: int) -> Ints:
        """Sample an array of shape (games, players), of indices into `agents` or `LEARNER`."""
        players = len(self._sides)
        rows = np.arange(games)
        seats = rng.integers(players, size=games) if self._seat is None else self._seat
        # An agent for each side. There are at most as many sides as players.
        by_side = _sample_indices(rng, self._opponent_cdf, (games, players))
        same_opponent = rng.random(games) < 0.5
        by_side[same_opponent] = by_side[same_opponent, :1]
        by_side[rows, self._sides[seats]] = _sample_indices(rng, self._partner_cdf, (games,))
        seating = by_side[:, self._sides]
        seating[rows, seats] = LEARNER
        return seating

    def _cumulative_probabilities(self, candidates: list[Agent]) -> Doubles:
        """Return the CDF over `agents` of a uniform draw from the candidates."""
        counts = [sum(agent is other for other in candidates) for agent in self.agents]
        return np.asarray(np.cumsum(counts) / len(candidates))


def _sample_indices(rng: np.random.Generator, cdf: Doubles, shape: tuple[int, ...]) -> Ints:
    return np.searchsorted(cdf, rng.random(shape), side="right").astype(np.int64)


def _check_agents(role: str, agent_or_list: Agent | Sequence[Agent]) -> list[Agent]:
    agents = list(agent_or_list) if isinstance(agent_or_list, list | tuple) else [agent_or_list]
    checked = [
        agent for agent in agents if isinstance(agent, Agent) and not isinstance(agent, type)
    ]
    if not agents or len(checked) < len(agents):
        raise InputError(
            f"{role} must be an agent or a list of agents, not {agent_or_list!r:.80}; "
            "get one with mutant_agents.load(name, rules)"
        )
    return checked
