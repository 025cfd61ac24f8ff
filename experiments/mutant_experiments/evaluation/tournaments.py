"""`mutant tournament`."""

import contextlib
import shlex
from collections.abc import Sequence
from pathlib import Path

from mutant_env import Rules
from mutant_env.parsing.model import lower_case
from mutant_env.protocol import GameRules, check_rules
from mutant_env.switches import rule_flags
from mutant_experiments.config.configs import Setup, Tournament
from mutant_experiments.config.referee_options import RefereeOptions
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import (
    Agents,
    Named,
    load_entrants,
    to_cli_argument,
    with_folders,
)
from mutant_experiments.evaluation.playing import play_contests
from mutant_experiments.evaluation.referee.admission import load_all
from mutant_experiments.evaluation.referee.games import AgentProcessPool
from mutant_experiments.evaluation.referee.tournaments import entries_of, referee
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.evaluation.standings import Standings
from mutant_experiments.runs.folders import open_run, read_run_record, run_exists
from mutant_experiments.runs.workers import Workers

# A class writes `Player`s, which are far slower than the baselines.
FOLDER_GAMES = 2000


class _Settings(Setup):
    tournament: Tournament
    referee: RefereeOptions | None = None


def tournament(
    agents: Agents | str | Path,
    rules: GameRules | None = None,
    *,
    games: int | None = None,
    seed: int = 0,
    on_error: str = "stop",
    move_time: float | None = None,
    secret_deals: bool | None = None,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Standings:
    """Play agents against each other, rotating them through the seats of each deal.

    With forfeits, a move time or secret deals, each agent plays from a process of its own.

    Args:
        agents: A list of anything that `mutant_agents.load` takes, or a dict of them by name.
            A folder of entries stands for all the agents in it.
        rules: The rules; by default the printed ones of the card game.
        games: Games in all, rounded up to whole deals.
        seed: Picks the line-ups, and the deals unless they are secret.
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
        The standings, which are also saved in the run's folder.

    Raises:
        InputError: An argument is wrong, or an agent cannot be loaded.
        AgentError: An agent failed in a game, and `on_error` is "stop".
    """
    rules = Rules() if rules is None else check_rules(rules)
    named, skipped, has_folder = with_folders(agents, rules)
    if secret_deals is None and resume and out is not None and run_exists(out):
        secret_deals = _had_secret_deals(Path(out))
    terms = RefereeOptions.from_choices(on_error, move_time, secret_deals, has_folder)
    if terms:
        terms.check_available(on_ray=bool(address) or lower_case(backend) == "ray")
    entrants = (
        [] if terms else load_entrants([(n, spec) if n else spec for n, spec in named], rules)
    )
    entries, crew = (
        entries_of(named, rules) if terms else [],
        Workers.from_options(workers, backend, address),
    )
    players: Sequence[Named] = entries or entrants
    if games is None:
        games = (
            min(rules.metadata.default_games, FOLDER_GAMES)
            if has_folder
            else rules.metadata.default_games
        )
    schedule = Schedule.for_games(rules.sides, len(players), games, seed)
    section = {"agents": [each.source for each in players], "games": schedule.games}
    chosen = {"rules": rules, "seed": seed, "tournament": section, "referee": terms}
    words = ["mutant", "tournament", *map(to_cli_argument, players), *rule_flags(rules)]
    words += ["--games", str(games), "--seed", str(seed), *(terms.flags if terms else ())]
    run = open_run(out, "tournament", _Settings.parse(chosen), shlex.join(words), resume)
    if terms:
        with contextlib.closing(AgentProcessPool(rules, terms)) as lodging:
            if not terms.forfeits:  # An entry that cannot be loaded then leaves no folder behind.
                entries = load_all(entries, lodging, crew, progress)
            with run as folder:
                return referee(folder, entries, lodging, games, seed, crew, progress, skipped)
    with run as folder:
        contest = Contest(rules, schedule, entrants)
        outcomes = play_contests({folder: contest}, crew, progress)[folder]
        return Standings.from_outcomes(folder, contest, outcomes, skipped=skipped).save()


def _had_secret_deals(folder: Path) -> bool:
    stored = read_run_record(folder)["config"].get("referee")
    return isinstance(stored, dict) and stored.get("secret_deals") is True
