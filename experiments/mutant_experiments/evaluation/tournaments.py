"""`mutant tournament`."""

import shlex
from pathlib import Path

from mutant_env import Rules
from mutant_env.games import rule_flags
from mutant_env.protocol import GameRules
from mutant_experiments.config.configs import Setup, Tournament
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import Agents, as_argument, enter
from mutant_experiments.evaluation.playing import play_all
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.evaluation.standings import Standings
from mutant_experiments.runs.folders import open_run
from mutant_experiments.runs.workers import Workers


class _Settings(Setup):
    tournament: Tournament


def tournament(
    agents: Agents,
    rules: GameRules | None = None,
    *,
    games: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Standings:
    """Play each deal once for each rotation of the agents through the seats."""
    rules = Rules() if rules is None else rules
    entrants, crew = enter(agents, rules), Workers.of(workers, backend, address)
    games = rules.guide.games if games is None else games
    contest = Contest(rules, Schedule.of_games(rules.sides, len(entrants), games, seed), entrants)
    section = {"agents": [each.source for each in entrants], "games": contest.schedule.games}
    settings = _Settings.parse({"rules": rules, "seed": seed, "tournament": section})
    words = ["mutant", "tournament", *map(as_argument, entrants), *rule_flags(rules)]
    command = shlex.join([*words, "--games", str(games), "--seed", str(seed)])
    with open_run(out, "tournament", settings, command, resume) as folder:
        outcomes = play_all({folder: contest}, crew, progress)[folder]
        return Standings.of(folder, contest, outcomes).save()
