"""Convert command-line flags into rules, configs and agents.

Commands import this module only when they run, so that `mutant --help` stays quick.
"""

from typing import Any

from mutant_env import InputError
from mutant_env.protocol import GameRules
from mutant_experiments.cli.options import RuleFlags
from mutant_experiments.config.assignments import read_assignments
from mutant_experiments.config.configs import Config
from mutant_experiments.config.loading import load_config, load_packaged_config
from mutant_experiments.config.rule_files import RuleFile, read_rule_file
from mutant_experiments.evaluation.entrants import parse_cli_argument, refuse_ambiguous_names


def parse_agents(arguments: list[str] | None) -> list[str | tuple[str, str]]:
    """Parse agent arguments, where NAME=AGENT becomes a (name, agent) pair."""
    parsed = [parse_cli_argument(agent) for agent in arguments or []]
    refuse_ambiguous_names(parsed)
    return parsed


def reject_flags(flags: dict[str, Any], subject: str) -> None:
    """Raise `InputError` if any of these flags has a value, saying that `subject` takes none."""
    if used := [flag for flag, value in flags.items() if value is not None]:
        raise InputError(f"{subject} does not take {' or '.join(used)}")


def load_rule_file(flags: RuleFlags) -> RuleFile:
    """Read the one set of rules that the flags describe, with the file's name and targets."""
    return read_rule_file(flags.rules, flags.switches or [], flags.game, flags.variant)


def load_rules(flags: RuleFlags) -> GameRules:
    """Build the rules that `--game`, `--rules`, `--variant` and `--set` describe."""
    return load_rule_file(flags).game_rules()


def build_config(
    source: str | None,
    flags: RuleFlags,
    settings: list[str] | None,
    seed: int | None,
    games: int | None = None,
    purpose: str = "ppo",
) -> Config:
    """Load a config, and apply the command line's overrides to it.

    Args:
        source: A config file or a packaged config's name. None takes the one for `purpose`.
        flags: The values of `--game`, `--rules`, `--variant` and `--set`.
        settings: The KEY=VALUE arguments of `--with`.
        seed: The value of `--seed`.
        games: The value of `--games`, for the config's tournament.
        purpose: Which of the game's packaged configs is the default.
    """
    config = load_config(source, flags.game) if source else None
    rule_file = read_rule_file(
        flags.rules, flags.switches or [], config.game if config else flags.game, flags.variant
    )
    return (config or load_packaged_config(purpose, rule_file.game)).changed(
        rules=rule_file.rules,
        training=read_assignments(settings or []),
        tournament=None if games is None else {"games": games},
        seed=seed,
    )
