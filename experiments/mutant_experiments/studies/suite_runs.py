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


class _SuiteSettings(Settings):
    """What a suite's run was asked to do, as its folder stores it."""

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
    """Score one or more agents on a fixed suite of tables and opponents.

    An agent sits out the tables that it cannot be loaded for.

    Args:
        agents: One agent, a list of agents, or a dict of them by name. An agent is anything that
            `mutant_agents.load` takes.
        version: "suite-v1", which is the default, or "suite-v2".
        tables: The names of the tables or tracks to play; by default all.
        games: Another number of games than the suite's own. The figures are then marked as not
            comparable.
        exploit: Whether to add the track of suite-v2 that trains best responses to each agent.
        training: Changes to the training of those responses, which also marks their figures as not
            comparable.
        workers: How many processes to use; by default one a core.
        backend: "local" or "ray".
        address: The Ray cluster to join.
        out: The run's folder; by default a new one under runs/.
        resume: Whether to go on with the interrupted run in `out`.
        progress: Whether to show progress on standard error.

    Returns:
        Each agent's win rates and score.

    Raises:
        InputError: If an argument is invalid, or an agent fails in play.
        MissingExtraError: If `exploit` is set and the `train` extra is not installed.

    Example:
        >>> suite("heuristic").score("heuristic")  # doctest: +SKIP
    """
    version = check_choice("suite", lower_case(version) or DEFAULT_SUITE, SUITES)
    definition = SUITES[version]
    worker_pool = Workers.from_options(workers, backend, address)
    selected_tables = _select_tables(definition, [tables] if isinstance(tables, str) else tables)
    games = definition.games if games is None else check_integer("games", games, 1, 10**7)
    overrides = normalize_keys(to_plain_data(training or {}))
    exploit_options = (
        _exploit_options(version, list(selected_tables), games, overrides) if exploit else None
    )
    if overrides and not exploit:
        raise InputError(f"training settings are for the exploiters; add {option('exploit')}")
    suite_entrants = load_suite_entrants(as_agent_list(agents), selected_tables)

    entrants = [item.entrant for item in suite_entrants]
    command = ["mutant", "benchmark", "--suite", version]
    for entrant in entrants:
        command += ["--agent", to_cli_argument(entrant)]
    if tables:
        for table in selected_tables:
            command += ["--table", table]
    if games != definition.games:
        command += ["--games", str(games)]
    if exploit:
        command += ["--exploit", *setting_flags(overrides)]
    settings = _SuiteSettings(
        suite=version,
        tables=list(selected_tables),
        games=games,
        agents=[entrant.source for entrant in entrants],
        exploit=overrides if exploit else None,
    )
    with open_run(out, "suite", settings, shlex.join(command), resume) as folder:
        contests, paths = {}, {}
        for number, (entrant, by_table, _) in enumerate(suite_entrants, start=1):
            for table, agent in by_table.items():
                suite_table = selected_tables[table]
                specs = [
                    dataclasses.replace(agent, name=unique_name(entrant.name, suite_table.others))
                ]
                specs += load_entrants(suite_table.others, suite_table.rules)
                path = paths[entrant.name, table] = folder / f"agent-{number}" / table
                contests[path] = Contest(
                    suite_table.rules, definition.schedule(table, games), specs
                )
        challenges = play_challenges(contests, worker_pool, progress)
        fields: dict[str, Any] = {
            "folder": folder,
            "suite": version,
            "standard": games == definition.games,
            "definitions": definition.tables,
            "sources": {entrant.name: entrant.source for entrant in entrants},
            "challenges": {key: challenges[path] for key, path in paths.items()},
            "sat_out": {item.entrant.name: item.sat_out for item in suite_entrants},
        }
        if not any(table.track for table in selected_tables.values()):
            return Scorecards(**fields).save()
        exploited = _exploit_all(
            folder, suite_entrants, exploit_options, definition, worker_pool, progress
        )
        return TrackScorecards(**fields, exploited=exploited).save()


def _select_tables(definition: Suite, names: Sequence[str] | None) -> dict[str, SuiteTable]:
    """Return the suite's tables that `names` select, by their own name or their track's."""
    tracks = [table.track for table in definition.tables.values() if table.track]
    known = dict.fromkeys([*tracks, *definition.tables])
    requested = {check_choice("table", lower_case(name), known) for name in names or known}
    return {
        name: table for name, table in definition.tables.items() if {name, table.track} & requested
    }


def _exploit_options(
    version: str, tables: list[str], games: int, overrides: dict[str, Any]
) -> dict[str, Any]:
    """Return the keyword arguments for `exploit`, after checking them before any game."""
    definition = SUITES[version]
    if definition.exploit_options is None:
        newer = advice(command="--suite suite-v2", python="version='suite-v2'")
        raise InputError(f"{version} has no track for exploitability; add {newer}")
    if _EXPLOITED_TABLE not in tables:
        raise InputError(f"exploitability is measured at the table {_EXPLOITED_TABLE}; add that")
    with needs_extra("train"):
        importlib.import_module("mutant_experiments.training.ppo")
    keywords = definition.exploit_options | {
        "training": definition.exploit_options["training"] | overrides
    }
    exploit_config(definition.tables[_EXPLOITED_TABLE].rules, 0, overrides)
    return keywords if games == definition.games else keywords | {"games": games}


def _exploit_all(
    folder: Path,
    suite_entrants: list[SuiteEntrant],
    keywords: dict[str, Any] | None,
    definition: Suite,
    worker_pool: Workers,
    progress: bool,
) -> dict[str, ExploiterResult]:
    """Run `exploit` against each entrant that plays the two-player table."""
    if keywords is None:
        return {}
    # Imported here because it loads the trainers.
    from mutant_experiments.studies.exploiting.command import exploit

    results = {}
    rules = definition.tables[_EXPLOITED_TABLE].rules
    run_options: dict[str, Any] = {
        "workers": worker_pool.count,
        "backend": worker_pool.backend,
        "address": worker_pool.address,
    }
    for number, (entrant, by_table, _) in enumerate(suite_entrants, start=1):
        if target := by_table.get(_EXPLOITED_TABLE):
            out = folder / f"agent-{number}" / "exploit"
            run_options |= {"out": out, "resume": run_exists(out), "progress": progress}
            # A suite's figure must not depend on what this machine has kept.
            result = exploit(target, rules, earlier=False, **keywords, **run_options)
            best = result.responses[result.best]
            standard = keywords == definition.exploit_options
            results[entrant.name] = ExploiterResult(
                result.gain, best.rate, best.unfinished, result.training_failed, standard
            )
    return results
