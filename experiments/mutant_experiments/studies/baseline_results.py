"""The tuned baselines' results that come with the package, and what keeps a run from matching them.

Each game has a folder in `baseline_data/`, which `benchmarks/baseline_results.py` writes.
"""

import statistics
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

import pandas as pd

from mutant_env.parsing.input_files import read_json
from mutant_env.parsing.model import Model
from mutant_env.protocol import GameRules
from mutant_experiments.config.configs import Config
from mutant_experiments.reports.formatting import join_with_and
from mutant_experiments.stats.across_seeds import interquartile_mean
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.experiment_results import mean_exploitability
from mutant_experiments.studies.stored_experiments import StoredSetting

DATA = Path(__file__).with_name("baseline_data")
# Each has a packaged config, "baselines-" and its name.
GAMES = ("miniature", "two-walls", "three-rounds", "printed")
# A learner stops at the end of an update, so equal budgets differ by up to about this share.
_STEP_TOLERANCE = 0.02


class BaselineRecord(Model):
    """The content of a game's settings.json.

    Attributes:
        format_version: The version of the folder's layout.
        versions: Those of Python, of this project and of its dependencies in the runs.
        platform: The system and the processor that they ran on.
        configs: Each baseline's whole config after tuning, by the baseline's name.
    """

    format_version: Literal[1] = 1
    versions: dict[str, str]
    platform: str
    configs: dict[str, Config]


@dataclass(frozen=True)
class BaselineResults:
    """The baselines' results in one game.

    Attributes:
        game: The game's name in `GAMES`.
        record: The settings and versions that they were made with.
        curves: A row for each baseline, seed and evaluation.
        runs: A row for each baseline and seed, with its win rate on fresh deals.
        trials: A row for each tuning trial.
    """

    game: str
    record: BaselineRecord
    curves: pd.DataFrame
    runs: pd.DataFrame
    trials: pd.DataFrame

    @classmethod
    def load(cls, game: str) -> Self:
        """Read one game's files."""
        folder = DATA / game
        tables = (pd.read_csv(folder / f"{name}.csv") for name in ("curves", "runs", "trials"))
        return cls(game, BaselineRecord.parse(read_json(folder / "settings.json")), *tables)

    @property
    def rules(self) -> GameRules:
        """The rules that every baseline played."""
        return next(iter(self.record.configs.values())).game_rules()

    @property
    def config_name(self) -> str:
        """The packaged config that gives an experiment the baselines' budget and evaluation."""
        return f"baselines-{self.game}"

    @property
    def trials_per_baseline(self) -> int:
        """How many settings were tried for each baseline."""
        return len(self.trials) // len(self.record.configs)

    def settings(self) -> dict[str, StoredSetting]:
        """Return each baseline's figures over its seeds, as an experiment computes them."""
        return {name: self._setting(name, config) for name, config in self.record.configs.items()}

    def beside(self, setting: StoredSetting) -> dict[str, StoredSetting]:
        """Return the baselines with only those figures that measure what the setting's do."""
        baselines = {}
        for name, baseline in self.settings().items():
            if baseline.baselines != setting.baselines:
                baseline = replace(baseline, curve=[])
            if baseline.opponents != setting.opponents:
                baseline = replace(baseline, score=None)
            if baseline.curve or baseline.score or baseline.exploitability:
                baselines[name] = baseline
        return baselines

    def differences(self, setting: StoredSetting) -> list[str]:
        """Return each reason why a setting under these rules cannot be ranked with the baselines.

        Each is a clause whose subject is the setting. Where the baselines have an exploitability,
        that is the metric, and so the opponents do not matter.
        """
        baseline = next(iter(self.settings().values()))
        reasons = []
        if not baseline.exploitability:
            if setting.opponents != baseline.opponents:
                reasons.append(
                    f"it was scored against {join_with_and(setting.opponents)}, and they against "
                    f"{join_with_and(baseline.opponents)}"
                )
        elif not setting.exploitability:
            reasons.append("it has no exploitability, which is their metric")
        elif setting.exploitability_is_sampled:
            reasons.append("its exploitability is sampled, which raises it, and theirs is exact")
        if not self.has_same_budget(setting):
            reasons.append(
                f"it trained for {setting.steps:,} steps, and they for {baseline.steps:,}"
            )
        if setting.learnt_from:
            agents = join_with_and(setting.learnt_from)
            reasons.append(f"it learnt from {agents}, and they from self-play alone")
        return reasons

    def has_same_budget(self, setting: StoredSetting) -> bool:
        """Return whether a setting trained for about as many steps as the baselines."""
        baseline = next(iter(self.settings().values()))
        return abs(setting.steps / baseline.steps - 1) <= _STEP_TOLERANCE

    def _setting(self, name: str, config: Config) -> StoredSetting:
        runs = self.runs[self.runs["baseline"] == name]
        curves = self.curves[self.curves["baseline"] == name]
        games_per_point = config.training.evaluation_games * len(config.training.baselines)
        curve: list[tuple[int, Estimate]] = []
        exploitability: list[tuple[int, Estimate]] = []
        # By number, since seeds reach an evaluation at slightly different steps.
        for _, seeds in curves.groupby("evaluation"):
            steps = round(statistics.fmean(seeds["steps"]))
            curve.append((steps, interquartile_mean(seeds["win_rate"], games_per_point)))
            if "exploitability" in seeds:
                exploitability.append((steps, mean_exploitability(list(seeds["exploitability"]))))
        return StoredSetting(
            rules=self.rules,
            opponents=sorted(config.tournament.agents),
            baselines=sorted(config.training.baselines),
            seed=config.seed,
            seeds=len(runs),
            steps=round(statistics.fmean(runs["steps"])),
            score=interquartile_mean(runs["win_rate"], int(runs["games"].min())),
            curve=curve,
            exploitability=exploitability,
        )
