"""The loop that plays a batch of games, for tournaments, the referee and studies alike."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mutant_env import Agent, Batch
from mutant_env.arrays import Ints, Records
from mutant_env.protocol import GameRules
from mutant_env.step_result import StepResult

# `winners` has a bit for each winning side.
OUTCOME_DTYPE = np.dtype([("winners", np.uint16), ("rounds", np.uint32), ("decisions", np.uint32)])


def play_batch(
    batch: Batch,
    agents: Sequence[Agent],
    seating: Ints,
    outcomes: Records,
    ask: Callable[[Agent, Ints], Ints],
    *,
    select_rows: Callable[[], Ints] | None = None,
    on_games_end: Callable[[StepResult], None] | None = None,
) -> None:
    """Play all of a batch's deals to their ends.

    Args:
        batch: A batch that was given its deals.
        agents: The agents that `seating` refers to.
        seating: For each game and seat, the index of the agent that sits there.
        outcomes: One record a game, with at least the fields of `OUTCOME_DTYPE`, and those of the
            game's tally if the batch keeps one. Each is filled in as its game ends, so the
            finished games survive an error.
        ask: Gives an agent's actions for some rows of the batch. It may raise to stop the games.
        select_rows: Gives the rows to step next. By default, all that hold a game are stepped.
        on_games_end: Is given the result of each step in which games end.
    """
    while not batch.done:
        rows = select_rows() if select_rows else batch.active
        result = batch.ask_and_step(
            agents, seating[batch.games[rows], batch.to_act[rows]], rows, ask
        )
        if not len(result.games):
            continue
        outcomes["winners"][result.games] = winning_sides(batch.rules, result.win_shares)
        outcomes["rounds"][result.games] = result.rounds
        outcomes["decisions"][result.games] = result.decisions
        if result.tallies is not None:
            outcomes[list(batch.rules.tally.names or ())][result.games] = result.tallies
        if on_games_end:
            on_games_end(result)


def winning_sides(rules: GameRules, win_shares: NDArray[Any]) -> Ints:
    """Turn win shares of shape (games, seats) into a bit mask of winning sides for each game."""
    return np.asarray(np.bitwise_or.reduce((win_shares > 0) << np.array(rules.sides), axis=1))
