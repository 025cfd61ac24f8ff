"""Playing scheduled games, and saying which agent is at fault when one cannot go on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mutant_env import Agent, Batch, InputError
from mutant_env.arrays import Doubles, Floats, Ints, Masks, Records, whole_numbers
from mutant_env.batch import first_illegal
from mutant_env.protocol import GameRules
from mutant_experiments.schedule import Schedule

# `winners` has a flag for each winning side.
OUTCOME = np.dtype([("winners", np.uint16), ("rounds", np.uint32), ("decisions", np.uint32)])
BATCH_SIZE = 2048


class AgentError(InputError):
    """An agent raised, or answered with something that is not a legal action."""


def play_games(
    rules: GameRules,
    schedule: Schedule,
    agents: Sequence[Agent],
    names: Sequence[str],
    games: range,
) -> Records:
    """The outcomes of these games of the schedule, in order."""
    numbers = np.arange(games.start, games.stop)
    seating = schedule.seating_of(numbers)
    batch = Batch(
        rules, min(len(games), BATCH_SIZE), deals=schedule.deal_of(numbers), skip_forced=True
    )
    watched = [_Watched(agent) for agent in agents]
    first_seats = np.unique(rules.sides, return_index=True)[1]
    outcomes = np.zeros(len(games), OUTCOME)
    while not batch.done:
        rows = batch.active
        players = seating[batch.games[rows], batch.to_act[rows]]
        try:
            result = batch.play(watched, players, rows)
        except _FaultError as fault:
            own = rows[players == watched.index(fault.agent)]
            row = int(own[fault.index])
            table = [names[agent] for agent in seating[batch.games[row]]]
            raise AgentError(
                f"agent '{table[batch.to_act[row]]}' {fault.what} as seat {batch.to_act[row]} "
                f"in game {games[batch.games[row]]}. To reproduce: deal {batch.deals[row]} "
                f"(the seed for Game), seats {table}, tournament seed {schedule.seed}"
            ) from fault.__cause__
        if len(result.games):
            won = result.win_shares[:, first_seats] > 0
            outcomes["winners"][result.games] = won @ (1 << np.arange(won.shape[1]))
            outcomes["rounds"][result.games] = result.rounds
            outcomes["decisions"][result.games] = result.decisions
    return outcomes


def side_shares(winners: ArrayLike, sides: int) -> Doubles:
    """Win shares by side, on a new last axis, from the `winners` of outcomes."""
    won = np.asarray(winners)[..., None] >> np.arange(sides, dtype=np.uint16) & 1
    return np.asarray(won / np.maximum(won.sum(axis=-1, keepdims=True), 1))


class _FaultError(Exception):
    def __init__(self, agent: "_Watched", index: int, what: str) -> None:
        self.agent, self.index, self.what = agent, index, what


class _Watched:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    def act(self, observations: Floats, masks: Masks, seeds: Any = None) -> Ints:
        allowed = masks.copy()  # The agent may write to its own copy.
        allowed.flags.writeable = False
        try:
            answer = self._agent.act(observations, masks, seeds)
        except Exception as error:
            index = self._first_to_raise(observations, allowed, seeds)
            raise _FaultError(self, index, f"raised {type(error).__name__}: {error}") from error
        try:
            actions = whole_numbers("its actions", answer, len(masks))
        except InputError as error:
            raise _FaultError(self, 0, f"answered wrongly ({error})") from None
        if (index := first_illegal(allowed, np.arange(len(masks)), actions)) >= 0:
            legal = np.flatnonzero(allowed[index]).tolist()
            raise _FaultError(
                self, index, f"played the illegal action {actions[index]} (legal: {legal})"
            )
        return actions

    def _first_to_raise(self, observations: Floats, masks: Masks, seeds: Ints) -> int:
        for index in range(len(masks)):
            row = slice(index, index + 1)
            try:
                self._agent.act(observations[row], masks[row].copy(), seeds[row])
            except Exception:
                return index
        return 0
