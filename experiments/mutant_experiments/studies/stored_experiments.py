"""Reading a finished experiment's figures from its folder, without loading any agent."""

import statistics
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pydantic

from mutant_agents import baselines
from mutant_env import InputError
from mutant_env.games import parse_rules
from mutant_env.parsing.input_files import read_json
from mutant_env.protocol import GameRules
from mutant_experiments.config.configs import Config
from mutant_experiments.config.experiment import Experiment, split_by_section
from mutant_experiments.config.training import PAST, SELF, Training, is_learner_file
from mutant_experiments.runs.folders import read_run_record
from mutant_experiments.stats.intervals import Estimate


@dataclass(frozen=True)
class StoredSetting:
    """One setting of a finished experiment. Each estimate is an interquartile mean over seeds.

    Attributes:
        rules: The rules that it was trained and scored under.
        opponents: The agents that its score is against, sorted, and baselines with their versions.
        baselines: The agents that its learning curve is against, in the same form.
        seed: The experiment's seed.
        seeds: How many seeds were trained.
        steps: The mean length of those trainings.
        score: The win rate against the opponents, on fresh deals. It is None for a shipped baseline
            beside an experiment with other opponents.
        curve: The win rate against the baselines, by step.
        exploitability: The exact exploitability by step. It is empty unless the rules are small.
        exploitability_is_sampled: Whether any seed's policy had to be sampled for that.
        learnt_from: The agents that it trained against, imitated or started from. For a user's
            learner they are not known.
    """

    rules: GameRules
    opponents: list[str]
    baselines: list[str]
    seed: int
    seeds: int
    steps: int
    score: Estimate | None
    curve: list[tuple[int, Estimate]]
    exploitability: list[tuple[int, Estimate]]
    exploitability_is_sampled: bool = False
    learnt_from: list[str] = field(default_factory=list)

    @property
    def final_exploitability(self) -> Estimate | None:
        """The exploitability at the last evaluation, if it was measured."""
        return self.exploitability[-1][1] if self.exploitability else None


class _Mean(pydantic.BaseModel):
    setting: str
    iqm: pydantic.FiniteFloat
    iqm_low: pydantic.FiniteFloat
    iqm_high: pydantic.FiniteFloat

    def estimate(self) -> Estimate:
        return Estimate(self.iqm, self.iqm_low, self.iqm_high)


class _Summary(_Mean):
    # Version 0.1 had no grids over rules.
    variant: str | None = None


class _Point(_Mean):
    steps: int


class _Run(pydantic.BaseModel):
    setting: str
    steps: int
    sampled: bool = False


class _Results(pydantic.BaseModel):
    """The part of an experiment's results.json that is read here."""

    settings: list[_Summary] = pydantic.Field(min_length=1)
    curve: list[_Point]
    exploitability: list[_Point] = []
    runs: list[_Run]
    rules: dict[str, Any]
    variants: dict[str | None, dict[str, Any]] = {}


def read_experiment(folder: Path) -> dict[str, StoredSetting]:
    """Return an experiment's settings by name, in the order of its summary.

    Raises:
        InputError: If the folder holds no finished experiment, or its files are damaged.
    """
    record, file = read_run_record(folder), folder / "results.json"
    if record["kind"] != "experiment":
        raise InputError(f"{folder} holds a {record['kind']} run, and not an experiment")
    if not file.is_file():
        raise InputError(f"the experiment in {folder} is not finished; resume it first")
    try:
        results = _Results.model_validate(read_json(file))
        config = Config.parse(record["config"])
        return {row.setting: _stored_setting(row, results, config) for row in results.settings}
    except ValueError as error:
        raise InputError(f"cannot read the experiment in {folder}: {error!s:.500}") from None


def _stored_setting(summary: _Summary, results: _Results, config: Config) -> StoredSetting:
    name = summary.setting
    grid_point = (config.experiment or Experiment()).settings().get(name, {})
    _, training_keys = split_by_section(grid_point)
    training = config.changed(training=training_keys).training
    runs = [run for run in results.runs if run.setting == name]
    return StoredSetting(
        rules=parse_rules(config.game, results.variants.get(summary.variant, results.rules)),
        opponents=_versioned(config.tournament.agents, config.game),
        baselines=_versioned(training.baselines, config.game),
        seed=config.seed,
        seeds=len(runs),
        steps=round(statistics.fmean(run.steps for run in runs)),
        score=summary.estimate(),
        curve=_line(results.curve, name),
        exploitability=_line(results.exploitability, name),
        exploitability_is_sampled=any(run.sampled for run in runs),
        learnt_from=_versioned(_other_agents(training), config.game),
    )


def _other_agents(training: Training) -> list[str]:
    """Return the agents that one of our learners learns from, other than itself."""
    if is_learner_file(training.learner):
        return []
    agents = {*training.opponents, *(training.partners or ())}
    for stage in training.opening or ():
        agents.update(stage.opponents or ())
    if training.imitation_steps:
        agents.add(training.teacher)
    if training.start_from:
        agents.add(training.start_from)
    return [name for name in agents if name.lower() not in (SELF, PAST)]


def _line(points: list[_Point], setting: str) -> list[tuple[int, Estimate]]:
    return [(point.steps, point.estimate()) for point in points if point.setting == setting]


def _versioned(agents: list[str], game: str) -> list[str]:
    return sorted({baselines.versioned_name(name, game) or name for name in agents})
