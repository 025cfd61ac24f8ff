"""From flags to rules, configs and agents. Commands import this late, for a quick `--help`."""

from typing import Any

from mutant_env import InputError
from mutant_env.protocol import GameRules
from mutant_experiments.cli.options import RuleFlags
from mutant_experiments.config.assignments import read_assignments
from mutant_experiments.config.configs import Config
from mutant_experiments.config.loading import load_config, load_packaged_config
from mutant_experiments.config.rule_files import layered_rules, read_rule_file
from mutant_experiments.evaluation.entrants import parse_cli_argument, refuse_ambiguous_names


def agents(arguments: list[str] | None) -> list[str | tuple[str, str]]:
    named = [parse_cli_argument(agent) for agent in arguments or []]
    refuse_ambiguous_names(named)
    return named


def refuse(flags: dict[str, Any], subject: str) -> None:
    if given := [flag for flag, value in flags.items() if value is not None]:
        raise InputError(f"{subject} does not take {' or '.join(given)}")


def rules(flags: RuleFlags) -> GameRules:
    plan = read_rule_file(flags.rules, flags.switches or [], flags.game)
    return layered_rules(plan.game, plan.rules, {})


def config(
    source: str | None,
    flags: RuleFlags,
    settings: list[str] | None,
    seed: int | None,
    games: int | None = None,
    purpose: str = "ppo",
) -> Config:
    config = load_config(source, flags.game) if source else None
    plan = read_rule_file(flags.rules, flags.switches or [], config.game if config else flags.game)
    return (config or load_packaged_config(purpose, plan.game)).changed(
        rules=plan.rules,
        training=read_assignments(settings or []),
        tournament=None if games is None else {"games": games},
        seed=seed,
    )
