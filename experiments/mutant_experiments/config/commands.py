"""The command lines that runs record, so that anyone can repeat them."""

import shlex
from collections.abc import Mapping
from typing import Any

from mutant_env.switches import value_text
from mutant_experiments.config.configs import Config
from mutant_experiments.config.loading import load_config, packaged_configs
from mutant_experiments.runs.folders import CONFIG_PLACEHOLDER


def config_command(command: str, config: Config) -> str:
    """Write the command that repeats a run, with a packaged config's name or the run's copy."""
    for name, path in packaged_configs().items():
        if load_config(path).changed(seed=config.seed).resolved() == config.resolved():
            return shlex.join(["mutant", command, name, "--seed", str(config.seed)])
    return f"mutant {command} {CONFIG_PLACEHOLDER}"


def setting_flags(training: Mapping[str, Any]) -> list[str]:
    """Write training keys as the `--with` arguments of a command line."""
    flags = []
    for key, value in training.items():
        flags += ["--with", f"{key}={value_text(value)}"]
    return flags
