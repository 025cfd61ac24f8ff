"""Other tables than the verdict's: differently trained players that one practice leaves behind.

These are the agent that practice started from, the agent after earlier rounds, and the final
exploiters, each in every seat. They show if the seats' results depend on how the table plays,
without the further trainings of `--train`.
"""

import dataclasses
from collections.abc import Sequence
from functools import partial

from mutant_agents.checkpoint import open_checkpoint
from mutant_agents.loading.specs import AgentSpec
from mutant_env.deals import EVALUATION
from mutant_experiments.studies.balance.running.conditions import Condition, LevelResult
from mutant_experiments.studies.balance.running.runner import StudyRunner
from mutant_experiments.studies.balance.running.time_budgets import MIN_BUDGETED_GAMES
from mutant_experiments.training.practice.peers import read_peers

# The time budget of each table on one core, which is half of the verdict's.
_SECONDS = 15


def play_other_tables(
    levels: Sequence[LevelResult], runner: StudyRunner, stage: str, timed: bool
) -> list[LevelResult]:
    """Play the other tables of one set of rules, each with half of the verdict's games.

    There are none unless exactly one practised level gives a verdict, since several are compared
    with each other. Nor are there any after practice from nothing, whose earlier agents are
    beginners.

    Args:
        levels: The results of all skill levels under these rules.
        runner: Plays and stores the games.
        stage: The name under which they are stored.
        timed: Whether to play fewer games if those would take long.

    Returns:
        The level that practice started from, if the study has it, and then the league's agents.
    """
    practised = [level for level in levels if level.condition.practice]
    if len(practised) != 1 or practised[0].fairness.no_verdict_reason:
        return []
    condition = practised[0].condition
    assert condition.practice
    checkpoint = open_checkpoint(condition.practice.checkpoint)
    if not (start := checkpoint.training["config"]["training"].get("start_from")):
        return []
    tables = []
    for name, weights in read_peers(checkpoint).items():
        make = partial(checkpoint.architecture, condition.variant.rules, weights)
        agent = AgentSpec(name, f"<{name}>", make, condition.agent.digest)
        tables.append(_table_of(agent, condition, timed))
    if any(table.seconds for table in tables):
        tables = runner.with_sample_sizes(tables, stage)
    if tables:
        runner.print_status("Seeing if the result holds at differently trained tables.")
    played = runner.play(tables, stage, EVALUATION).get(condition.variant.name, {})
    return [*(level for level in levels if level.source == start), *played.values()]


def _table_of(agent: AgentSpec, practised: Condition, timed: bool) -> Condition:
    games = max(practised.games // 2, min(practised.games, MIN_BUDGETED_GAMES))
    table = dataclasses.replace(
        practised.with_games(games), level=agent.name, agent_per_rotation=[agent], practice=None
    )
    return table.with_limits(None, _SECONDS if timed and table.is_fast_builtin else None)
