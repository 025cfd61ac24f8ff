"""Training, tournaments and benchmarks: the functions behind the `mutant` command.

Names are imported on first use, so that the command line starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mutant_experiments.benchmarks import benchmark as benchmark
    from mutant_experiments.config import Config as Config
    from mutant_experiments.config import load_config as load_config
    from mutant_experiments.experiments import experiment as experiment
    from mutant_experiments.exploits import exploit as exploit
    from mutant_experiments.frames import Run as Run
    from mutant_experiments.frames import load_run as load_run
    from mutant_experiments.intervals import Rate as Rate
    from mutant_experiments.lab.command import balance as balance
    from mutant_experiments.matches import AgentError as AgentError
    from mutant_experiments.replays.command import replay as replay
    from mutant_experiments.replays.files import Replay as Replay
    from mutant_experiments.results import Result as Result
    from mutant_experiments.scorecards import Scorecards as Scorecards
    from mutant_experiments.standings import Standings as Standings
    from mutant_experiments.suites import suite as suite
    from mutant_experiments.table.command import play as play
    from mutant_experiments.tournaments import tournament as tournament
    from mutant_experiments.trainings import Trained as Trained
    from mutant_experiments.trainings import train as train

_MODULES = {
    "AgentError": "matches",
    "Config": "config",
    "Rate": "intervals",
    "Replay": "replays.files",
    "Result": "results",
    "Run": "frames",
    "Scorecards": "scorecards",
    "Standings": "standings",
    "Trained": "trainings",
    "balance": "lab.command",
    "benchmark": "benchmarks",
    "experiment": "experiments",
    "exploit": "exploits",
    "load_config": "config",
    "load_run": "frames",
    "play": "table.command",
    "replay": "replays.command",
    "suite": "suites",
    "tournament": "tournaments",
    "train": "trainings",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
