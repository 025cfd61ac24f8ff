"""`mutant benchmark --agent`: fixed tables, opponents and deals, so that figures compare."""

import dataclasses
import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mutant_agents.loading import Prepared
from mutant_env import InputError, Rules
from mutant_env.deals import SUITE
from mutant_env.errors import OtherSpacesError, one_of, whole_number
from mutant_env.model import lower_case
from mutant_env.protocol import GameRules
from mutant_experiments.evaluation.challenges import play_challenges
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import (
    Agents,
    as_agents,
    as_argument,
    enter,
    labelled,
    unused_name,
)
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.evaluation.scorecards import Scorecards
from mutant_experiments.runs.folders import open_run
from mutant_experiments.runs.settings import Settings
from mutant_experiments.runs.workers import Workers

# In an agent's path or name, this stands for each table's name.
TABLE = "{table}"


@dataclass(frozen=True)
class Suite:
    tables: dict[str, GameRules]
    opponents: tuple[str, ...]
    # Against each opponent at each table.
    games: int

    def schedule(self, table: str, games: int) -> Schedule:
        """Each table has deals of its own, so that their errors are independent."""
        rules, opponents = self.tables[table], len(self.opponents)
        deals = -(-games // rules.side_count) * opponents
        seed = list(self.tables).index(table)
        return Schedule(rules.sides, 1 + opponents, deals, seed, SUITE, challenge=True)


# Oldest first. A released version never changes.
SUITES = {
    "suite-v1": Suite(
        {"2p": Rules(), "3p": Rules(players=3), "4p": Rules(players=4), "2v2": Rules(teams="2v2")},
        ("random-v1", "builder-v1", "raider-v1", "heuristic-v1", "ppo-v1"),
        games=6000,
    )
}


class _Settings(Settings):
    suite: str
    tables: list[str]
    games: int
    seed: int = 0
    agents: list[str]


def suite(
    agents: Agents | Any,
    *,
    version: str | None = None,
    tables: Sequence[str] | None = None,
    games: int | None = None,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Scorecards:
    """Score one agent, or each of several, on the suite.

    An agent sits out the tables that its spaces do not fit. `games` makes a quicker run whose
    figures are marked as not comparable.
    """
    version = one_of("suite", lower_case(version) or list(SUITES)[-1], SUITES)
    chosen, crew = SUITES[version], Workers.of(workers, backend, address)
    wanted = [tables] if isinstance(tables, str) else tables or chosen.tables
    wanted = [one_of("table", lower_case(table), chosen.tables) for table in wanted]
    rules = {table: each for table, each in chosen.tables.items() if table in wanted}
    games = chosen.games if games is None else whole_number("games", games, 1, 10**7)
    seated = _seat_all(as_agents(agents), rules)

    entrants = [entrant for entrant, _ in seated]
    words = ["mutant", "benchmark", "--suite", version]
    words += [word for entrant in entrants for word in ("--agent", as_argument(entrant))]
    words += [word for table in rules if tables for word in ("--table", table)]
    words += ["--games", str(games)] if games != chosen.games else []
    sources = [entrant.source for entrant in entrants]
    settings = _Settings(suite=version, tables=list(rules), games=games, agents=sources)
    with open_run(out, "suite", settings, shlex.join(words), resume) as folder:
        contests, places = {}, {}
        for number, (entrant, by_table) in enumerate(seated, start=1):
            for table, agent in by_table.items():
                name = unused_name(entrant.name, chosen.opponents)
                line_up = [dataclasses.replace(agent, name=name)]
                line_up += enter(chosen.opponents, rules[table])
                place = places[entrant.name, table] = folder / f"agent-{number}" / table
                contests[place] = Contest(rules[table], chosen.schedule(table, games), line_up)
        played = play_challenges(contests, crew, progress)
        return Scorecards(
            folder=folder,
            suite=version,
            standard=games == chosen.games,
            table_names=list(chosen.tables),
            opponents=list(chosen.opponents),
            sources={entrant.name: entrant.source for entrant in entrants},
            challenges={key: played[place] for key, place in places.items()},
        ).save()


def _seat_all(
    agents: Agents, tables: dict[str, GameRules]
) -> list[tuple[Prepared, dict[str, Prepared]]]:
    """Each agent as it is reported, and as it plays at each table that it fits."""
    seated: list[tuple[Prepared, dict[str, Prepared]]] = []
    for label, spec in labelled(agents):
        by_table, refusals = {}, []
        pattern = str(spec) if isinstance(spec, str | os.PathLike) and TABLE in str(spec) else None
        for table, rules in tables.items():
            agent = pattern.replace(TABLE, table) if pattern else spec
            try:
                (by_table[table],) = enter([agent], rules)
            except OtherSpacesError as error:
                refusals.append(error)
        if not by_table:
            raise refusals[0]
        first = next(iter(by_table.values()))
        name = unused_name(label or pattern or first.name, [other.name for other, _ in seated])
        reported = dataclasses.replace(first, name=name, source=pattern or first.source)
        seated.append((reported, by_table))
    if not seated:
        raise InputError("name at least one agent")
    return seated
