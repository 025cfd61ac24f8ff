"""`mutant benchmark --agent`: scoring agents on a suite."""

import dataclasses
import importlib
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mutant_env import InputError
from mutant_env.errors import advice, check_choice, check_integer, needs_extra, option
from mutant_env.parsing.model import lower_case, normalize_keys, to_plain_data
from mutant_experiments.config.commands import setting_flags
from mutant_experiments.config.exploiters import exploit_config
from mutant_experiments.evaluation.challenges import play_challenges
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import (
    Agents,
    as_agent_list,
    load_entrants,
    to_cli_argument,
    unique_name,
)
from mutant_experiments.evaluation.scorecards import Scorecards
from mutant_experiments.evaluation.suite_tables import SuiteEntrant, load_suite_entrants
from mutant_experiments.evaluation.suites import DEFAULT_SUITE, SUITES, Suite, SuiteTable
from mutant_experiments.evaluation.tracks import ExploiterResult, TrackScorecards
from mutant_experiments.runs.folders import open_run, run_exists
from mutant_experiments.runs.settings import Settings
from mutant_experiments.runs.workers import Workers

_EXPLOITED_TABLE = "2p"


class _Settings(Settings):
    suite: str
    tables: list[str]
    games: int
    seed: int = 0
    agents: list[str]
    # What was changed in the exploiters' training, if they were asked for.
    exploit: dict[str, Any] | None = None


def suite(
    agents: Agents | Any,
    *,
    version: str | None = None,
    tables: Sequence[str] | None = None,
    games: int | None = None,
    exploit: bool = False,
    training: Mapping[str, Any] | None = None,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Scorecards:
    """Score one agent, or each of several, on a suite: by default suite-v1.

    An agent sits out the tables that it cannot be made for. `tables` may name tracks too. `exploit`
    adds the track that trains best responses. `games`, and `training` for those, make a quicker
    run whose figures are marked as not comparable.
    """
    version = check_choice("suite", lower_case(version) or DEFAULT_SUITE, SUITES)
    chosen, crew = SUITES[version], Workers.from_options(workers, backend, address)
    wanted = _wanted(chosen, [tables] if isinstance(tables, str) else tables)
    games = chosen.games if games is None else check_integer("games", games, 1, 10**7)
    changes = normalize_keys(to_plain_data(training or {}))
    exploiting = _exploiting(version, list(wanted), games, changes) if exploit else None
    if changes and not exploit:
        raise InputError(f"training settings are for the exploiters; add {option('exploit')}")
    seated = load_suite_entrants(as_agent_list(agents), wanted)

    entrants = [each.entrant for each in seated]
    words = ["mutant", "benchmark", "--suite", version]
    words += [word for entrant in entrants for word in ("--agent", to_cli_argument(entrant))]
    words += [word for table in wanted if tables for word in ("--table", table)]
    words += ["--games", str(games)] if games != chosen.games else []
    words += ["--exploit", *setting_flags(changes)] if exploit else []
    settings = _Settings(
        suite=version,
        tables=list(wanted),
        games=games,
        agents=[entrant.source for entrant in entrants],
        exploit=changes if exploit else None,
    )
    with open_run(out, "suite", settings, shlex.join(words), resume) as folder:
        contests, places = {}, {}
        for number, (entrant, by_table, _) in enumerate(seated, start=1):
            for table, agent in by_table.items():
                at = wanted[table]
                line_up = [dataclasses.replace(agent, name=unique_name(entrant.name, at.others))]
                line_up += load_entrants(at.others, at.rules)
                place = places[entrant.name, table] = folder / f"agent-{number}" / table
                contests[place] = Contest(at.rules, chosen.schedule(table, games), line_up)
        played = play_challenges(contests, crew, progress)
        found: dict[str, Any] = {
            "folder": folder,
            "suite": version,
            "standard": games == chosen.games,
            "definitions": chosen.tables,
            "sources": {entrant.name: entrant.source for entrant in entrants},
            "challenges": {key: played[place] for key, place in places.items()},
            "sat_out": {each.entrant.name: each.sat_out for each in seated},
        }
        if not any(table.track for table in wanted.values()):
            return Scorecards(**found).save()
        exploited = _exploit_all(folder, seated, exploiting, chosen, crew, progress)
        return TrackScorecards(**found, exploited=exploited).save()


def _wanted(chosen: Suite, names: Sequence[str] | None) -> dict[str, SuiteTable]:
    tracks = [table.track for table in chosen.tables.values() if table.track]
    known = dict.fromkeys([*tracks, *chosen.tables])
    named = {check_choice("table", lower_case(name), known) for name in names or known}
    return {name: table for name, table in chosen.tables.items() if {name, table.track} & named}


def _exploiting(
    version: str, tables: list[str], games: int, changes: dict[str, Any]
) -> dict[str, Any]:
    """The keywords for `exploit`. What could refuse them does so before any game."""
    chosen = SUITES[version]
    if chosen.exploit_options is None:
        newer = advice(command="--suite suite-v2", python="version='suite-v2'")
        raise InputError(f"{version} has no track for exploitability; add {newer}")
    if _EXPLOITED_TABLE not in tables:
        raise InputError(f"exploitability is measured at the table {_EXPLOITED_TABLE}; add that")
    with needs_extra("train"):
        importlib.import_module("mutant_experiments.training.ppo")
    keywords = chosen.exploit_options | {"training": chosen.exploit_options["training"] | changes}
    exploit_config(chosen.tables[_EXPLOITED_TABLE].rules, 0, changes)
    return keywords if games == chosen.games else keywords | {"games": games}


def _exploit_all(
    folder: Path,
    seated: list[SuiteEntrant],
    keywords: dict[str, Any] | None,
    chosen: Suite,
    crew: Workers,
    progress: bool,
) -> dict[str, ExploiterResult]:
    if keywords is None:
        return {}
    from mutant_experiments.studies.exploits import exploit  # Late, as it loads the trainers.

    found, rules = {}, chosen.tables[_EXPLOITED_TABLE].rules
    run: dict[str, Any] = {"workers": crew.count, "backend": crew.backend, "address": crew.address}
    for number, (entrant, by_table, _) in enumerate(seated, start=1):
        if target := by_table.get(_EXPLOITED_TABLE):
            out = folder / f"agent-{number}" / "exploit"
            run |= {"out": out, "resume": run_exists(out), "progress": progress}
            result = exploit(target, rules, **keywords, **run)
            best, standard = result.responses[result.best], keywords == chosen.exploit_options
            found[entrant.name] = ExploiterResult(
                result.gain, best.rate, best.unfinished, result.training_failed, standard
            )
    return found
