"""`mutant tournament`."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from mutant_env import InputError, Rules
from mutant_env.games import rule_flags
from mutant_env.model import lower_case
from mutant_env.protocol import GameRules, check_rules
from mutant_experiments.config.configs import Setup, Tournament
from mutant_experiments.config.terms import Terms
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import Agents, Named, as_argument, enter, with_folders
from mutant_experiments.evaluation.playing import play_all
from mutant_experiments.evaluation.referee.games import Lodging
from mutant_experiments.evaluation.referee.tournaments import entries_of, referee
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.evaluation.standings import Standings
from mutant_experiments.runs.folders import open_run
from mutant_experiments.runs.workers import Workers

# A class writes `Player`s, which are far slower than the baselines.
FOLDER_GAMES = 2000


class _Settings(Setup):
    tournament: Tournament
    referee: Terms | None = None


def tournament(
    agents: Agents | str | Path,
    rules: GameRules | None = None,
    *,
    games: int | None = None,
    seed: int = 0,
    on_error: str = "stop",
    move_time: float | None = None,
    secret_deals: bool = False,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Standings:
    """Play each deal once for each rotation of the agents through the seats.

    A folder stands for all the agents in it. With `on_error="forfeit"`, a `move_time` in seconds
    or `secret_deals`, each agent plays from a process of its own.
    """
    rules = Rules() if rules is None else check_rules(rules)
    terms = Terms.of(on_error=on_error, move_time=move_time, secret_deals=secret_deals)
    if terms and (address or lower_case(backend) == "ray"):
        raise InputError(f"{terms.flags[0]} plays on this machine only, and not on Ray")
    named, skipped, has_folder = with_folders(agents, rules)
    entrants = [] if terms else enter([(n, spec) if n else spec for n, spec in named], rules)
    entries, crew = entries_of(named, rules) if terms else [], Workers.of(workers, backend, address)
    players: Sequence[Named] = entries or entrants
    if games is None:
        games = min(rules.guide.games, FOLDER_GAMES) if has_folder else rules.guide.games
    schedule = Schedule.of_games(rules.sides, len(players), games, seed)
    section = {"agents": [each.source for each in players], "games": schedule.games}
    chosen = {"rules": rules, "seed": seed, "tournament": section, "referee": terms}
    words = ["mutant", "tournament", *map(as_argument, players), *rule_flags(rules)]
    words += ["--games", str(games), "--seed", str(seed), *(terms.flags if terms else ())]
    with open_run(out, "tournament", _Settings.parse(chosen), shlex.join(words), resume) as folder:
        if terms:
            lodging = Lodging(rules, terms)
            return referee(folder, entries, lodging, games, seed, crew, progress, skipped)
        contest = Contest(rules, schedule, entrants)
        outcomes = play_all({folder: contest}, crew, progress)[folder]
        return Standings.of(folder, contest, outcomes, skipped=skipped).save()
