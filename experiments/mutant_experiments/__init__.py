"""Training, tournaments and benchmarks: the functions behind the `mutant` command.

Names are imported on first use, so that the command line starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mutant_experiments.config import Config, load_config
    from mutant_experiments.exploits import Exploits, exploit
    from mutant_experiments.matches import AgentError
    from mutant_experiments.standings import Standings
    from mutant_experiments.tournaments import tournament
    from mutant_experiments.trainings import Trained, benchmark, train

__all__ = [
    "AgentError",
    "Config",
    "Exploits",
    "Standings",
    "Trained",
    "benchmark",
    "exploit",
    "load_config",
    "tournament",
    "train",
]
_MODULES = ("config", "matches", "standings", "tournaments", "trainings", "exploits")


def __getattr__(name: str) -> Any:
    if name in __all__:
        for module in _MODULES:
            if found := getattr(importlib.import_module(f"{__name__}.{module}"), name, None):
                return found
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
