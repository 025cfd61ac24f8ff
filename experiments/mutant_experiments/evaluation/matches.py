"""Playing scheduled games, and saying which agent is at fault when one cannot go on."""

from collections.abc import Callable, Sequence

import numpy as np

from mutant_env import Agent, Batch, InputError
from mutant_env.agent_api.player import PlayerAgent
from mutant_env.arrays import Ints, Records
from mutant_env.batch import first_illegal
from mutant_env.envs.player_batch import has_player_agent, make_batch
from mutant_env.protocol import GameRules
from mutant_env.user_code import describe_error
from mutant_experiments.evaluation.game_loop import OUTCOME_DTYPE, play_batch
from mutant_experiments.evaluation.schedule import Schedule, SelfPlaySchedule

# An outcome with the seat that forfeited, or -1.
REFEREED_OUTCOME_DTYPE = np.dtype([*OUTCOME_DTYPE.descr, ("forfeit", np.int8)])
BATCH_SIZE = 2048
# Each game in play holds its own copy of a `Player`, which may be large.
BATCH_SIZE_WITH_PLAYERS = 64


class AgentError(InputError):
    """An agent raised an exception, or answered with something that is not a legal action.

    `mutant_agents.play_game(error.seats, rules, deal=error.deal)` plays the game again, if the
    agents' names are also what loads them. The message has the exact call.

    Attributes:
        agent: The name of the agent that failed.
        deal: The number of the game's deal.
        seats: The name of the agent in each seat.
    """

    agent: str
    deal: int
    seats: list[str]


def play_games(
    rules: GameRules,
    schedule: Schedule,
    agents: Sequence[Agent],
    names: Sequence[str],
    games: range,
    action_log: dict[int, list[int]] | None = None,
    sources: Sequence[str] | None = None,
) -> Records:
    """Play some of a schedule's games in a batch.

    Args:
        rules: The rules of the games.
        schedule: Gives each game's deal and seating.
        agents: The agents, in the order in which the schedule numbers them.
        names: Their names, for error messages.
        games: The numbers of the games.
        action_log: If given, each game that is a key here has its actions appended, without the
            forced passes.
        sources: What loads each agent, for error messages. The default is `names`.

    Returns:
        An outcome record for each game, in order.

    Raises:
        AgentError: An agent raised or played illegally.
    """
    numbers = np.arange(games.start, games.stop)
    seating = schedule.seating(numbers)
    size = min(len(games), BATCH_SIZE_WITH_PLAYERS if has_player_agent(agents) else BATCH_SIZE)
    outcomes = np.zeros(len(games), outcome_dtype(rules, schedule))
    with_tallies = outcomes.dtype != OUTCOME_DTYPE
    batch = make_batch(
        agents, rules, size, deals=schedule.deal_numbers(numbers), tallies=with_tallies
    )

    def make_error(row: int, problem: str) -> AgentError:
        table = seating[batch.games[row]]
        seats = [names[agent] for agent in table]
        specs = [(sources or names)[agent] for agent in table]
        seat, deal = int(batch.to_act[row]), int(batch.deals[row])
        return agent_error(problem, seats, specs, seat, deal, games[batch.games[row]], schedule)

    def ask(agent: Agent, rows: Ints) -> Ints:
        actions = _legal_actions(batch, agent, rows, make_error)
        if action_log:
            game_numbers = numbers[batch.games[rows]].tolist()
            for game, action in zip(game_numbers, actions.tolist(), strict=True):
                if game in action_log:
                    action_log[game].append(action)
        return actions

    play_batch(batch, agents, seating, outcomes, ask)
    return outcomes


def agent_error(
    problem: str,
    seats: list[str],
    sources: list[str],
    seat: int,
    deal: int,
    game: int,
    schedule: Schedule,
) -> AgentError:
    """Build the error for a failed agent, with the call that reproduces its game.

    Args:
        problem: What the agent did, in words that follow its name.
        seats: The name of the agent in each seat.
        sources: What loads each of them.
        seat: The seat of the agent that failed.
        deal: The number of the game's deal.
        game: The game's number in the schedule.
        schedule: The run's schedule.
    """
    # A folder's entry cannot be loaded by its name. An object has no source, but only "<name>".
    specs = [
        name if source.startswith("<") else source
        for name, source in zip(seats, sources, strict=True)
    ]
    error = AgentError(
        f"agent '{seats[seat]}' {problem}\nIt had seat {seat} in game {game} "
        f"of the run with seed {schedule.seed}. "
        f"To reproduce that game: mutant_agents.play_game({specs}, rules, deal={deal})"
    )
    error.agent = seats[seat]
    error.deal = deal
    error.seats = seats
    return error


def forfeiting_agents(schedule: Schedule, outcomes: Records) -> Ints:
    """Return for each game the index of the agent that forfeited it, or -1."""
    games, seats = np.arange(len(outcomes)), outcomes["forfeit"]
    return np.where(seats < 0, -1, schedule.seating(games)[games, seats])


def outcome_dtype(rules: GameRules, schedule: Schedule) -> np.dtype[np.void]:
    """Return the type of a game's outcome. Self-play is for studies, so it adds the tally."""
    if not isinstance(schedule, SelfPlaySchedule):
        return OUTCOME_DTYPE
    tally = [(name, rules.tally[name]) for name in rules.tally.names or ()]
    return np.dtype([*OUTCOME_DTYPE.descr, *tally])


def _legal_actions(
    batch: Batch, agent: Agent, rows: Ints, make_error: Callable[[int, str], AgentError]
) -> Ints:
    """Ask an agent for its actions in some rows, and raise `AgentError` if it fails."""
    if isinstance(agent, PlayerAgent) and len(rows) > 1:
        return np.concatenate(
            [_legal_actions(batch, agent, row, make_error) for row in rows[:, None]]
        )
    try:
        actions = batch.ask(agent, rows)
    except (Exception, SystemExit) as error:
        if len(rows) > 1:
            for row in rows[:, None]:  # Find a game that shows the fault by itself.
                _legal_actions(batch, agent, row, make_error)
        problem = "played illegally" if isinstance(error, InputError) else "raised"
        batch_note = f", in a call for {len(rows)} games" if len(rows) > 1 else ""
        raise make_error(rows[0], f"{problem}{batch_note}: {describe_error(error)}") from error
    if (index := first_illegal(batch.masks, rows, actions)) >= 0:
        legal = np.flatnonzero(batch.masks[rows[index]]).tolist()
        raise make_error(
            rows[index], f"played the illegal action {actions[index]} (legal: {legal})"
        )
    return actions
