"""Playing scheduled games, and saying which agent is at fault when one cannot go on."""

from collections.abc import Callable, Sequence

import numpy as np

from mutant_agents.loading.user_code import describe_error
from mutant_env import Agent, Batch, InputError
from mutant_env.agent_api.player import PlayerAgent
from mutant_env.arrays import Ints, Records
from mutant_env.batch import first_illegal
from mutant_env.envs.player_batch import has_player_agent, make_batch
from mutant_env.protocol import GameRules
from mutant_experiments.evaluation.game_loop import OUTCOME_DTYPE, play_batch
from mutant_experiments.evaluation.schedule import Schedule, SelfPlaySchedule

# An outcome with the seat that forfeited, or -1.
FORFEITABLE = np.dtype([*OUTCOME_DTYPE.descr, ("forfeit", np.int8)])
BATCH_SIZE = 2048
# Each game in play holds its own copy of a `Player`, which may be large.
BATCH_SIZE_WITH_PLAYERS = 64


class AgentError(InputError):
    """An agent raised, or answered with something that is not a legal action."""

    # The agent's name, and the deal and seating that `mutant_agents.play_game` takes.
    agent: str
    deal: int
    seats: list[str]


def play_games(
    rules: GameRules,
    schedule: Schedule,
    agents: Sequence[Agent],
    names: Sequence[str],
    games: range,
    kept: dict[int, list[int]] | None = None,
    sources: Sequence[str] | None = None,
) -> Records:
    """The outcomes of these games of the schedule, in order.

    For each game that is a key of `kept`, its actions are added there, without forced passes.
    """
    numbers = np.arange(games.start, games.stop)
    seating = schedule.seating(numbers)
    size = min(len(games), BATCH_SIZE_WITH_PLAYERS if has_player_agent(agents) else BATCH_SIZE)
    outcomes = np.zeros(len(games), outcome_type(rules, schedule))
    tallied = outcomes.dtype != OUTCOME_DTYPE
    batch = make_batch(agents, rules, size, deals=schedule.deal_numbers(numbers), tallies=tallied)

    def blame(row: int, what: str) -> AgentError:
        table = seating[batch.games[row]]
        seats, specs = ([each[agent] for agent in table] for each in (names, sources or names))
        seat, deal = int(batch.to_act[row]), int(batch.deals[row])
        return agent_error(what, seats, specs, seat, deal, games[batch.games[row]], schedule)

    def ask(agent: Agent, rows: Ints) -> Ints:
        actions = _legal_actions(batch, agent, rows, blame)
        if kept:
            asked = numbers[batch.games[rows]].tolist()
            for game, action in zip(asked, actions.tolist(), strict=True):
                if game in kept:
                    kept[game].append(action)
        return actions

    play_batch(batch, agents, seating, outcomes, ask)
    return outcomes


def agent_error(
    what: str,
    seats: list[str],
    sources: list[str],
    seat: int,
    deal: int,
    game: int,
    schedule: Schedule,
) -> AgentError:
    # A folder's entry cannot be loaded by its name. An object has no source, but only "<name>".
    specs = [n if s.startswith("<") else s for n, s in zip(seats, sources, strict=True)]
    error = AgentError(
        f"agent '{seats[seat]}' {what}\nIt had seat {seat} in game {game} "
        f"of the run with seed {schedule.seed}. "
        f"To reproduce that game: mutant_agents.play_game({specs}, rules, deal={deal})"
    )
    error.agent, error.deal, error.seats = seats[seat], deal, seats
    return error


def forfeiters(schedule: Schedule, outcomes: Records) -> Ints:
    """For each game, the agent that forfeited it, or -1."""
    games, seats = np.arange(len(outcomes)), outcomes["forfeit"]
    return np.where(seats < 0, -1, schedule.seating(games)[games, seats])


def outcome_type(rules: GameRules, schedule: Schedule) -> np.dtype[np.void]:
    """Self-play is for studying the game, so it keeps the game's tally too."""
    tally = [(name, rules.tally[name]) for name in rules.tally.names or ()]
    return (
        np.dtype([*OUTCOME_DTYPE.descr, *tally])
        if isinstance(schedule, SelfPlaySchedule)
        else OUTCOME_DTYPE
    )


def _legal_actions(
    batch: Batch, agent: Agent, rows: Ints, blame: Callable[[int, str], AgentError]
) -> Ints:
    if isinstance(agent, PlayerAgent) and len(rows) > 1:
        return np.concatenate([_legal_actions(batch, agent, row, blame) for row in rows[:, None]])
    try:
        actions = batch.ask(agent, rows)
    except (Exception, SystemExit) as error:
        if len(rows) > 1:
            for row in rows[:, None]:  # Find a game that shows the fault by itself.
                _legal_actions(batch, agent, row, blame)
        what = "played illegally" if isinstance(error, InputError) else "raised"
        company = f", in a call for {len(rows)} games" if len(rows) > 1 else ""
        raise blame(rows[0], f"{what}{company}: {describe_error(error)}") from error
    if (index := first_illegal(batch.masks, rows, actions)) >= 0:
        legal = np.flatnonzero(batch.masks[rows[index]]).tolist()
        raise blame(rows[index], f"played the illegal action {actions[index]} (legal: {legal})")
    return actions
