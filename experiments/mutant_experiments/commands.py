"""The command lines that runs record, so that anyone can repeat them."""

import shlex

from mutant_experiments.config import Config, load_config, packaged_configs
from mutant_experiments.runs import OWN_CONFIG


def config_command(command: str, config: Config) -> str:
    """By name for a packaged config, and else by the run's own copy of it."""
    for name in packaged_configs():
        if load_config(name).changed(seed=config.seed).resolved() == config.resolved():
            return shlex.join(["mutant", command, name, "--seed", str(config.seed)])
    return f"mutant {command} {OWN_CONFIG}"
