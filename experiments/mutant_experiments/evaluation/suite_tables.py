"""Which of a suite's tables an agent plays, and why it sits out the others."""

import dataclasses
import os
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

from mutant_agents import OtherRulesWarning
from mutant_agents.loading.factories import check_willing
from mutant_agents.loading.specs import AgentSpec
from mutant_env import InputError
from mutant_env.switches import differing_switches, printed_rules
from mutant_experiments.evaluation.entrants import (
    Agents,
    labelled_agents,
    load_entrants,
    unique_name,
)
from mutant_experiments.evaluation.suites import SuiteTable
from mutant_experiments.runs.global_rngs import borrow_global_rngs

# In an agent's path or name, this stands for each table's seating, such as 3p.
TABLE = "{table}"


class SuiteEntrant(NamedTuple):
    # As it is reported.
    entrant: AgentSpec
    by_table: dict[str, AgentSpec]
    # By table, why it does not play there.
    sat_out: dict[str, str]


def load_suite_entrants(agents: Agents, tables: Mapping[str, SuiteTable]) -> list[SuiteEntrant]:
    """An agent sits out a table for which it cannot be made. With no table left, that is raised."""
    seated: list[SuiteEntrant] = []
    for label, spec in labelled_agents(agents):
        by_table, refusals = {}, {}
        pattern = str(spec) if isinstance(spec, str | os.PathLike) and TABLE in str(spec) else None
        for name, table in tables.items():
            try:
                by_table[name] = _seat(
                    pattern.replace(TABLE, table.seating) if pattern else spec, table
                )
            except InputError as error:
                refusals[name] = error
        if not by_table:
            raise next(iter(refusals.values()))
        first = next(iter(by_table.values()))
        name = unique_name(label or pattern or first.name, [each.entrant.name for each in seated])
        reported = dataclasses.replace(first, name=name, source=pattern or first.source)
        seated.append(
            SuiteEntrant(reported, by_table, {at: str(why) for at, why in refusals.items()})
        )
    if not seated:
        raise InputError("name at least one agent")
    return seated


def _seat(spec: Any, table: SuiteTable) -> AgentSpec:
    with warnings.catch_warnings(), borrow_global_rngs():
        if differing_switches(
            table.rules, printed_rules(table.rules)
        ):  # Other rules are this table's point.
            warnings.simplefilter("ignore", OtherRulesWarning)
        (entrant,) = load_entrants([spec], table.rules)
        check_willing(entrant.make(0), entrant.name, table.rules)
    return entrant
