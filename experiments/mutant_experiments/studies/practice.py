"""`mutant practise`: training an agent for one set of rules, in a league with exploiters."""

import contextlib
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mutant_agents.cache import PRACTISED, practised_checkpoints
from mutant_agents.checkpoint import open_checkpoint
from mutant_env import Rules
from mutant_env.games import parse_rules
from mutant_env.protocol import GameRules, check_rules
from mutant_env.switches import changed_switches
from mutant_experiments.config.loading import ConfigSource, load_config
from mutant_experiments.config.practice import practice_config, with_settings
from mutant_experiments.config.tables import table_name, table_switches
from mutant_experiments.reports import Report
from mutant_experiments.reports.formatting import rules_text
from mutant_experiments.runs.folders import CONFIG_PLACEHOLDER, open_run
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.runs.workers import Workers
from mutant_experiments.training.practice.agent_cache import practised_agent
from mutant_experiments.training.practice.league import League
from mutant_experiments.training.practice.records import PractisedAgent
from mutant_experiments.training.practice.report import (
    exploiter_rows,
    gain_sentence,
    practice_section,
)


@dataclass(frozen=True)
class Practice(Result):
    """The result of `practise`.

    Attributes:
        folder: The run's folder, which also names the agent.
        rules: The rules that were practised.
        agent: The agent's checkpoint, and how its league went.
    """

    folder: Path
    rules: GameRules
    agent: PractisedAgent

    def tables(self) -> dict[str, Rows]:
        """Return the rows of summary.csv, with one for each exploiter."""
        return {"summary": exploiter_rows(self.agent)}

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return self.agent.to_dict() | {
            "out_of_time": self.agent.record.out_of_time,
            "exploiters": exploiter_rows(self.agent),
            "checkpoint": str(self.agent.checkpoint),
            "rules": self.rules.to_dict(),
            "seed": self.agent.seed,
            "folder": str(self.folder),
        }

    def report(self) -> Report:
        """Build the report: the gain that is left, and each exploiter."""
        game, table = self.rules.game, self.agent.final_score.table
        sides = self.rules.side_count
        if table != table_name(self.rules.sides):
            sides = parse_rules(game, table_switches(table, game)).side_count
        where = f"The agent is in {self.agent.checkpoint}."
        if open_checkpoint(self.agent.checkpoint).training.get("many_tables"):
            rules = "The tables of its recipe"
        else:
            rules = rules_text(self.rules)
            if practised_checkpoints(self.rules):  # The cache may not have been writable.
                where += (
                    f" Under these rules, the name {PRACTISED} seats the kept agent that has "
                    "practised them longest."
                )
        findings = [gain_sentence(self.agent, sides), where]
        subtitle = f"{rules}, seed {self.agent.seed}"
        return Report("Practice", subtitle, [practice_section({PRACTISED: self.agent}, findings)])


def practise(
    rules: GameRules | None = None,
    *,
    config: ConfigSource | None = None,
    training: Mapping[str, Any] | None = None,
    seed: int | None = None,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Practice:
    """Train an agent for some rules by self-play in a league with exploiters, and keep it.

    The card game starts from `expert`, unless it ends within a few turns, and any other game from
    nothing. A recipe that this machine has finished before is not trained again. docs/practice.md
    explains the method.

    Args:
        rules: The rules. None is those of `config`, or else the printed card game for two.
        config: A recipe of your own, with a `league` section: a file, a dict or a `Config`.
        training: Changes to the recipe's training keys, and to keys such as `league.rounds`.
        seed: Fixes the trainings and the deals. None is the recipe's, which is 0 by default.
        workers: How many processes to use, of which two are busy. None is one for each core.
        backend: "local" or "ray".
        address: The Ray cluster to join.
        out: The run's folder. None makes a new one under runs/.
        resume: Whether to go on with the interrupted run in `out`.
        progress: Whether to show progress on standard error.

    Returns:
        A `Result`, whose `folder` names the agent. Its `to_dict()` has `steps`, and the `gain` that
            is left, with `gain_low` and `gain_high`.

    Raises:
        InputError: If the rules or a setting are invalid.
        MissingExtraError: If the `train` extra is not installed.

    Example:
        >>> practise(Rules(hand_limit=5)).to_dict()["gain"]  # doctest: +SKIP
    """
    if config is None:
        rules = Rules() if rules is None else check_rules(rules)
        recipe = practice_config(rules, seed or 0, training or {})
    else:
        recipe = load_config(config, check_rules(rules).game if rules else None)
        recipe = recipe.changed(rules=rules and changed_switches(rules), seed=seed)
        recipe = with_settings(recipe, training or {})
    worker_pool = Workers.from_options(workers, backend, address)
    league = League.from_config(recipe, worker_pool)
    command = shlex.join(["mutant", "practise", CONFIG_PLACEHOLDER])
    with (
        open_run(out, "practise", recipe, command, resume) as folder,
        worker_pool.connected() if worker_pool.backend == "ray" else contextlib.nullcontext(),
    ):
        agent = practised_agent(league, folder / "checkpoint", progress)
        return Practice(folder, recipe.game_rules(), agent).save()
