"""Running a tournament, with or without a referee: the function behind `mutant tournament`."""

import contextlib
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, overload

from mutant_agents.loading.specs import AgentSpec
from mutant_env import Rules
from mutant_env.errors import InputError, option
from mutant_env.parsing.model import lower_case
from mutant_env.protocol import GameRules, check_rules
from mutant_env.switches import rule_flags
from mutant_experiments.config.configs import Setup, Tournament
from mutant_experiments.config.referee_options import RefereeOptions
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.cross_play import CrossPlay
from mutant_experiments.evaluation.entrants import (
    Agents,
    Named,
    expand_folders,
    load_entrants,
    to_cli_argument,
)
from mutant_experiments.evaluation.playing import play_contests
from mutant_experiments.evaluation.referee.admission import load_entries
from mutant_experiments.evaluation.referee.games import AgentProcessPool
from mutant_experiments.evaluation.referee.remote_agents import Entry
from mutant_experiments.evaluation.referee.tournaments import (
    pickle_entries,
    run_refereed_tournament,
)
from mutant_experiments.evaluation.schedule import MixedTeamSchedule, Schedule
from mutant_experiments.evaluation.standings import Standings
from mutant_experiments.runs.folders import open_run, read_run_record, run_exists
from mutant_experiments.runs.workers import Workers

# The default number of games for a folder. Students write `Player`s, which are slow.
FOLDER_GAMES = 2000


class _Settings(Setup):
    tournament: Tournament
    referee: RefereeOptions | None = None
    # None, and not False, so that `load_config` reads an ordinary tournament's config.yaml.
    mixed_teams: Literal[True] | None = None


@overload
def tournament(
    agents: Agents | str | Path,
    rules: GameRules | None = ...,
    *,
    games: int | None = ...,
    seed: int = ...,
    mixed_teams: Literal[False] = ...,
    on_error: str = ...,
    move_time: float | None = ...,
    secret_deals: bool | None = ...,
    workers: int | None = ...,
    backend: str | None = ...,
    address: str | None = ...,
    out: str | Path | None = ...,
    resume: bool = ...,
    progress: bool = ...,
) -> Standings: ...


@overload
def tournament(
    agents: Agents | str | Path,
    rules: GameRules | None = ...,
    *,
    games: int | None = ...,
    seed: int = ...,
    mixed_teams: Literal[True],
    on_error: str = ...,
    move_time: float | None = ...,
    secret_deals: bool | None = ...,
    workers: int | None = ...,
    backend: str | None = ...,
    address: str | None = ...,
    out: str | Path | None = ...,
    resume: bool = ...,
    progress: bool = ...,
) -> CrossPlay: ...


def tournament(
    agents: Agents | str | Path,
    rules: GameRules | None = None,
    *,
    games: int | None = None,
    seed: int = 0,
    mixed_teams: bool = False,
    on_error: str = "stop",
    move_time: float | None = None,
    secret_deals: bool | None = None,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Standings | CrossPlay:
    """Play agents against each other, rotating them through the seats of each deal.

    With forfeits, a move time or secret deals, each agent plays from a process of its own.

    Args:
        agents: A list of anything that `mutant_agents.load` takes, or a dict of them by name.
            A folder of entries stands for all the agents in it.
        rules: The rules; by default the printed ones of the card game.
        games: Games in all, rounded up to whole deals.
        seed: Picks the line-ups, and the deals unless they are secret.
        mixed_teams: Whether each agent plays with each other one as its teammate, which gives the
            cross-play matrix. It needs rules with teams, and takes no referee.
        on_error: With "stop", an agent's error ends the run. With "forfeit", it loses that game.
        move_time: The limit for a move, in seconds; 10 by default with forfeits.
        secret_deals: Whether to deal from a random key, so that no agent can work out the cards.
            By default it is on with a folder of entries, forfeits or a move time, and a resumed
            run keeps what it had.
        workers: The number of processes; by default one a core.
        backend: "local" or "ray".
        address: A Ray cluster to join.
        out: The run's folder; by default a new one under `runs/`.
        resume: Whether to go on with the interrupted run in `out`.
        progress: Whether to show progress on standard error.

    Returns:
        The `Standings`, or with mixed teams a `CrossPlay`. It is also saved in the run's folder.

    Raises:
        InputError: An argument is wrong, or an agent cannot be loaded.
        AgentError: An agent failed in a game, and `on_error` is "stop".

    Example:
        >>> standings = tournament(["heuristic", "random"], games=200)  # doctest: +SKIP
        >>> standings.ranked  # doctest: +SKIP
        ['heuristic', 'random']
    """
    rules = Rules() if rules is None else check_rules(rules)
    labelled, skipped, has_folder = expand_folders(agents, rules)
    if secret_deals is None and resume and out is not None and run_exists(out):
        secret_deals = _had_secret_deals(Path(out))
    referee_options = RefereeOptions.from_choices(on_error, move_time, secret_deals, has_folder)
    if referee_options and mixed_teams:
        raise _no_referee_error(referee_options)
    if referee_options:
        referee_options.check_available(on_ray=bool(address) or lower_case(backend) == "ray")
    entrants: list[AgentSpec] = []
    entries: list[Entry] = []
    if referee_options:
        entries = pickle_entries(labelled, rules)
    else:
        specs = [(label, spec) if label else spec for label, spec in labelled]
        entrants = load_entrants(specs, rules)
    worker_pool = Workers.from_options(workers, backend, address)
    participants: Sequence[Named] = entries or entrants
    if games is None:
        games = rules.metadata.default_games
        if has_folder:
            games = min(games, FOLDER_GAMES)
    make_schedule = MixedTeamSchedule.covering if mixed_teams else Schedule.for_games
    schedule = make_schedule(rules.sides, len(participants), games, seed)
    section = {"agents": [agent.source for agent in participants], "games": schedule.games}
    settings = {"rules": rules, "seed": seed, "tournament": section, "referee": referee_options}
    command = ["mutant", "tournament", *map(to_cli_argument, participants), *rule_flags(rules)]
    command += [
        "--games",
        str(games),
        "--seed",
        str(seed),
        *(referee_options.flags if referee_options else ()),
    ]
    if mixed_teams:
        settings["mixed_teams"] = True
        command += ["--mixed-teams"]
    run = open_run(out, "tournament", _Settings.parse(settings), shlex.join(command), resume)
    if referee_options:
        with contextlib.closing(AgentProcessPool(rules, referee_options)) as process_pool:
            # Loading first means that an entry which fails to load leaves no folder behind.
            if not referee_options.forfeits:
                entries = load_entries(entries, process_pool, worker_pool, progress)
            with run as folder:
                return run_refereed_tournament(
                    folder, entries, process_pool, games, seed, worker_pool, progress, skipped
                )
    with run as folder:
        contest = Contest(rules, schedule, entrants)
        outcomes = play_contests({folder: contest}, worker_pool, progress)[folder]
        if mixed_teams:
            return CrossPlay.from_outcomes(folder, contest, outcomes, skipped).save()
        return Standings.from_outcomes(folder, contest, outcomes, skipped=skipped).save()


def _no_referee_error(referee_options: RefereeOptions) -> InputError:
    """Say which option needs the referee, who could not punish one agent of a team alone."""
    if referee_options.forfeits:
        remedy = f"drop {option('on_error', 'forfeit')}"
    elif referee_options.move_time:
        remedy = f"drop {option('move_time', None)}"
    else:
        remedy = f"if you trust the agents, use {option('secret_deals', False)}"
    return InputError(
        f"{option('mixed_teams')} plays without a referee, so it has no forfeits, move time or "
        f"secret deals, which are the default for a folder; {remedy}"
    )


def _had_secret_deals(folder: Path) -> bool:
    stored_options = read_run_record(folder)["config"].get("referee")
    return isinstance(stored_options, dict) and stored_options.get("secret_deals") is True
