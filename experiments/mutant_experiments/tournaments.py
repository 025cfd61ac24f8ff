"""`mutant tournament`."""

import shlex
from pathlib import Path

from mutant_env import Rules
from mutant_env.games import rule_flags
from mutant_env.protocol import GameRules
from mutant_experiments.entrants import Agents, as_argument, enter
from mutant_experiments.parts import Parts, play_all
from mutant_experiments.runs import open_run
from mutant_experiments.schedule import Schedule
from mutant_experiments.standings import Standings
from mutant_experiments.workers import Workers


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
    entrants, pool = enter(agents, rules), Workers.of(workers, backend, address)
    games = rules.guide.games if games is None else games
    parts = Parts(rules, Schedule.of_games(rules.sides, len(entrants), games, seed), entrants)
    config = {
        "game": rules.game,
        "rules": rules.to_dict(),
        "seed": parts.schedule.seed,
        "tournament": {"agents": [each.source for each in entrants], "games": parts.schedule.games},
    }
    words = ["mutant", "tournament", *map(as_argument, entrants), *rule_flags(rules)]
    command = shlex.join([*words, "--games", str(games), "--seed", str(seed)])
    with open_run(out, "tournament", config, command, resume) as folder:
        outcomes = play_all({folder: parts}, pool, progress)[folder]
        return Standings.of(folder, parts, outcomes).save()
