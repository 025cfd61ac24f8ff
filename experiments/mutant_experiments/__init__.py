"""Training, tournaments and benchmarks: the functions behind the `mutant` command.

Names are imported on first use, so that the command line starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mutant_experiments.config.configs import Config as Config
    from mutant_experiments.config.loading import load_config as load_config
    from mutant_experiments.evaluation.matches import AgentError as AgentError
    from mutant_experiments.evaluation.scorecards import Scorecards as Scorecards
    from mutant_experiments.evaluation.standings import Standings as Standings
    from mutant_experiments.evaluation.suites import suite as suite
    from mutant_experiments.evaluation.tournaments import tournament as tournament
    from mutant_experiments.runs.frames import Run as Run
    from mutant_experiments.runs.frames import load_run as load_run
    from mutant_experiments.runs.results import Result as Result
    from mutant_experiments.stats.intervals import Rate as Rate
    from mutant_experiments.studies.benchmarks import benchmark as benchmark
    from mutant_experiments.studies.experiments import experiment as experiment
    from mutant_experiments.studies.exploits import exploit as exploit
    from mutant_experiments.studies.lab.command import balance as balance
    from mutant_experiments.training.trainings import Trained as Trained
    from mutant_experiments.training.trainings import train as train
    from mutant_experiments.ui.replays.command import replay as replay
    from mutant_experiments.ui.saved_games import Replay as Replay
    from mutant_experiments.ui.table.command import play as play

_MODULES = {
    "AgentError": "evaluation.matches",
    "Config": "config.configs",
    "Rate": "stats.intervals",
    "Replay": "ui.saved_games",
    "Result": "runs.results",
    "Run": "runs.frames",
    "Scorecards": "evaluation.scorecards",
    "Standings": "evaluation.standings",
    "Trained": "training.trainings",
    "balance": "studies.lab.command",
    "benchmark": "studies.benchmarks",
    "experiment": "studies.experiments",
    "exploit": "studies.exploits",
    "load_config": "config.loading",
    "load_run": "runs.frames",
    "play": "ui.table.command",
    "replay": "ui.replays.command",
    "suite": "evaluation.suites",
    "tournament": "evaluation.tournaments",
    "train": "training.trainings",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
