"""`mutant record`: games as a Minari dataset, with an episode for each seat of each game."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np

import mutant_env
from mutant_env import InputError, Rules, step_result
from mutant_env.agent_api.player import must_pass
from mutant_env.arrays import Floats, Masks
from mutant_env.deals import TRAINING, check_seed
from mutant_env.errors import check_integer
from mutant_env.games import GAMES, new_game
from mutant_env.mutants.rules import EDITION_SWITCHES
from mutant_env.protocol import PASS, GameRules
from mutant_env.registration import ANY_GAME_ID
from mutant_env.switches import changed_switches
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import Agents, as_agent_list, load_entrants
from mutant_experiments.evaluation.schedule import Schedule, SelfPlaySchedule
from mutant_experiments.runs.folders import check_utf8
from mutant_experiments.runs.progress import progress_bar
from mutant_experiments.runs.workers import Workers

if TYPE_CHECKING:
    import minari

MAX_GAMES = 10**6
_GAMES_PER_TASK = 256
_GAMES_PER_WRITE = 16


def record(
    agents: Agents | Any,
    rules: GameRules | None = None,
    *,
    out: str | Path,
    games: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = True,
) -> "minari.MinariDataset":
    """Play games and write them as a Minari dataset, with an episode for each seat of each game.

    The games use training deals, and the agents are seated as in a tournament.

    Args:
        agents: A list or dict of anything that `mutant_agents.load` takes. One agent alone takes
            every seat.
        rules: The rules of either game. The default is the card game for two players.
        out: A new folder, such as `datasets/duels-v0`. It appears only when it is complete.
        games: How many games to play. The default is 1,000, or 20 of Wasteland.
        seed: Chooses the deals and the agents' random numbers.
        workers: The number of processes. The default is one a core.
        progress: Whether to show progress on standard error.

    Returns:
        The opened dataset.

    Raises:
        InputError: An argument is wrong, `out` exists, or Minari could not list it.
        AgentError: An agent raised or played illegally.
        MissingExtraError: The `data` extra is not installed.
        OSError: The dataset cannot be written, as on a full disk. Nothing of it is left.

    Example:
        >>> dataset = record(["heuristic", "random"], out="duels-v0", games=100)  # doctest: +SKIP
        >>> dataset.total_episodes  # doctest: +SKIP
        200
    """
    from mutant_experiments.evaluation.minari_writer import new_dataset, open_dataset

    rules = Rules() if rules is None else rules
    folder = Path(os.path.realpath(Path(out).expanduser()))
    if folder.exists():
        raise InputError(f"{out} is there already; name a new folder")
    entrants = load_entrants(as_agent_list(agents), rules)
    worker_pool = Workers.from_options(workers, None, None)
    if games is None:
        games = rules.metadata.default_games // 10
    games = check_integer("games", games, 1, MAX_GAMES)
    contest = Contest(rules, _schedule(rules, len(entrants), games, seed), entrants)
    check_utf8(" ".join([str(out), *contest.names]))

    own_id = f"mutant_env/{rules.environment.capitalize()}"
    spec = gymnasium.spec(own_id if rules.game in GAMES else ANY_GAME_ID)
    spec = dataclasses.replace(spec, kwargs=_env_arguments(rules))
    spaces = rules.observation_space(), gymnasium.spaces.Discrete(rules.action_count)
    with new_dataset(folder, *spaces, spec, _metadata(contest)) as writer:
        actions = _play(contest, worker_pool, progress)
        with progress_bar("Writing", len(actions), "games", progress) as advance:
            for first in range(0, len(actions), _GAMES_PER_WRITE):
                numbers = range(first, min(first + _GAMES_PER_WRITE, len(actions)))
                writer.add(
                    [episode for n in numbers for episode in _episodes(contest, n, actions[n])]
                )
                advance(numbers.stop, "")
    return open_dataset(folder)


def _schedule(rules: GameRules, agents: int, games: int, seed: int) -> Schedule:
    """Schedule training deals, so that a model that learns from them is tested on others."""
    if agents == 0:
        raise InputError("name at least one agent")
    if agents == 1:
        return SelfPlaySchedule(rules.sides, 1, games, check_seed(seed), TRAINING)
    return Schedule.for_games(rules.sides, agents, games, seed, TRAINING)


def _play(contest: Contest, worker_pool: Workers, progress: bool) -> dict[int, list[int]]:
    """Play the games, and return each one's actions, without the forced passes."""
    total = contest.schedule.games
    play_chunk = partial(_play_chunk, contest, _GAMES_PER_TASK)
    first_games = range(0, total, _GAMES_PER_TASK)
    actions: dict[int, list[int]] = {}
    with (
        progress_bar("Playing", total, "games", progress) as advance,
        contextlib.closing(worker_pool.run(play_chunk, first_games)) as results,
    ):
        for _, chunk_actions in results:
            actions |= chunk_actions
            advance(len(actions), "")
    return actions


def _play_chunk(contest: Contest, count: int, first: int) -> dict[int, list[int]]:
    games = range(first, min(first + count, contest.schedule.games))
    actions: dict[int, list[int]] = {game: [] for game in games}
    contest.play_games(games, first, actions)
    return actions


def _env_arguments(rules: GameRules) -> dict[str, Any]:
    """Return the arguments that make the environment for these rules.

    Minari combines datasets only if theirs are equal. So a switch that is younger than the dataset
    format is listed only where it is changed.
    """
    arguments = {"game": rules.game} | rules.to_dict()
    if isinstance(rules, Rules):
        for name in set(EDITION_SWITCHES) - changed_switches(rules).keys():
            del arguments[name]
    return arguments


def _metadata(contest: Contest) -> dict[str, Any]:
    return {
        "algorithm_name": ", ".join(contest.names),
        "agents": {entrant.name: entrant.source for entrant in contest.entrants},
        "games": contest.schedule.games,
        "seed": contest.schedule.seed,
        "mutant_env_version": mutant_env.__version__,
    }


def _episodes(contest: Contest, number: int, actions: list[int]) -> Iterator[dict[str, Any]]:
    """Replay a game, and yield each seat's episode as the Gymnasium environment would give it."""
    rules = contest.rules
    numbers = np.array([number])
    deal = int(contest.schedule.deal_numbers(numbers)[0])
    agents = contest.schedule.seating(numbers)[0]
    game = new_game(rules, deal)
    choices = iter(actions)
    steps: list[list[tuple[Floats, Masks, int]]] = [[] for _ in range(rules.players)]
    while (seat := game.to_act) is not None:
        if must_pass(game):
            game.play(PASS)
        else:
            action = next(choices)
            steps[seat].append((game.observe(seat), game.action_mask(), action))
            game.play(action)

    shares = game.win_shares()
    only_pass = (np.arange(rules.action_count) == PASS).astype(np.int8)
    for seat, seat_steps in enumerate(steps):
        if not seat_steps:
            continue  # It never had a choice.
        observations, masks, seat_actions = zip(*seat_steps, strict=True)
        is_last = np.arange(len(seat_actions)) == len(seat_actions) - 1
        yield {
            "observations": np.array([*observations, game.observe(seat)]),
            "actions": np.array(seat_actions, np.int64),
            "rewards": np.where(
                is_last, step_result.rewards_from_win_shares(shares)[seat], 0
            ).astype(np.float32),
            # The round limit is a rule of the game, so no learner may bootstrap through it.
            "terminations": is_last,
            "truncations": is_last & ~shares.any(),
            "infos": {"action_mask": np.array([*masks, only_pass])},
            # Of an episode's metadata, `minari.combine_datasets` copies only these and the seed.
            "options": {
                "agent": contest.names[agents[seat]],
                "seat": seat,
                "game": number,
                "deal": deal,
                "win_share": float(shares[seat]),
            },
        }
