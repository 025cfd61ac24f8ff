"""Which of a suite's tables an agent plays, and why it sits out the others."""

import dataclasses
import os
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

from mutant_agents import OtherRulesWarning
from mutant_agents.loading.factories import check_accepts_rules
from mutant_agents.loading.specs import AgentSpec
from mutant_env import InputError
from mutant_env.switches import default_rules_for_table, differing_switches
from mutant_experiments.evaluation.entrants import (
    Agents,
    labelled_agents,
    load_entrants,
    unique_name,
)
from mutant_experiments.evaluation.suites import SuiteTable
from mutant_experiments.runs.global_rngs import borrow_global_rngs

# In an agent's path or name, this stands for each table's seating, such as 3p.
TABLE_PLACEHOLDER = "{table}"


class SuiteEntrant(NamedTuple):
    """An agent in a suite, which is loaded separately for each table."""

    # It has the name and the source under which the agent is reported.
    entrant: AgentSpec
    by_table: dict[str, AgentSpec]
    # By table, why it does not play there.
    sat_out: dict[str, str]


def load_suite_entrants(agents: Agents, tables: Mapping[str, SuiteTable]) -> list[SuiteEntrant]:
    """Load each agent for each table. An agent sits out a table for which it cannot be made.

    Raises:
        InputError: No agent is given, or one cannot play at any table.
    """
    entrants: list[SuiteEntrant] = []
    for label, spec in labelled_agents(agents):
        by_table, refusals = {}, {}
        pattern = None
        if isinstance(spec, str | os.PathLike) and TABLE_PLACEHOLDER in str(spec):
            pattern = str(spec)
        for name, table in tables.items():
            table_spec = pattern.replace(TABLE_PLACEHOLDER, table.seating) if pattern else spec
            try:
                by_table[name] = _load_for_table(table_spec, table)
            except InputError as error:
                refusals[name] = error
        if not by_table:
            raise next(iter(refusals.values()))
        first = next(iter(by_table.values()))
        taken_names = [other.entrant.name for other in entrants]
        name = unique_name(label or pattern or first.name, taken_names)
        reported = dataclasses.replace(first, name=name, source=pattern or first.source)
        sat_out = {table_name: str(error) for table_name, error in refusals.items()}
        entrants.append(SuiteEntrant(reported, by_table, sat_out))
    if not entrants:
        raise InputError("name at least one agent")
    return entrants


def _load_for_table(spec: Any, table: SuiteTable) -> AgentSpec:
    with warnings.catch_warnings(), borrow_global_rngs():
        # A table with changed switches is meant to have other rules than the agent's.
        if differing_switches(table.rules, default_rules_for_table(table.rules)):
            warnings.simplefilter("ignore", OtherRulesWarning)
        (entrant,) = load_entrants([spec], table.rules)
        check_accepts_rules(entrant.make(0), entrant.name, table.rules)
    return entrant
