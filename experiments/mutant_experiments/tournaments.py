"""`mutant tournament`."""

import shlex
from pathlib import Path

from mutant_env import Rules
from mutant_env.files import write_json
from mutant_env.games import rule_flags
from mutant_env.protocol import GameRules
from mutant_experiments.entrants import Agents, enter
from mutant_experiments.parts import Parts
from mutant_experiments.runs import open_run
from mutant_experiments.schedule import Schedule
from mutant_experiments.standings import Standings
from mutant_experiments.tables import write_games, write_table
from mutant_experiments.workers import worker_count


def tournament(
    agents: Agents,
    rules: GameRules | None = None,
    *,
    games: int = 10_000,
    seed: int = 0,
    workers: int | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Standings:
    """Play each deal once for each rotation of the agents through the seats."""
    rules = Rules() if rules is None else rules
    entrants = enter(agents, rules)
    parts = Parts(rules, Schedule.of_games(rules.sides, len(entrants), games, seed), entrants)
    workers, sources = worker_count(workers), [entrant.source for entrant in entrants]
    config = {
        "game": rules.game,
        "rules": rules.to_dict(),
        "seed": parts.schedule.seed,
        "tournament": {"agents": sources, "games": parts.schedule.games},
    }
    words = ["mutant", "tournament", *sources, *rule_flags(rules)]
    command = shlex.join([*words, "--games", str(games), "--seed", str(seed)])
    with open_run(out, "tournament", config, command, resume) as folder:
        return play_into(folder, parts, workers, progress)


def play_into(folder: Path, parts: Parts, workers: int | None, progress: bool) -> Standings:
    outcomes = parts.play_all(folder / "parts", workers, progress)
    standings = Standings.of(parts.rules, parts.schedule, parts.entrants, outcomes, folder)
    write_games(folder / "games.csv", parts.schedule, list(standings.sources), outcomes)
    write_table(folder / "head_to_head.csv", standings.head_to_head())
    write_table(folder / "summary.csv", standings.leaderboard())
    write_json(folder / "results.json", standings.to_dict())
    return standings
