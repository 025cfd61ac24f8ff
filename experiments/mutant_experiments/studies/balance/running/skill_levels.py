"""The skill levels of a study, and the agents that stand for them under each set of rules."""

import dataclasses
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mutant_agents import OtherRulesWarning, baselines
from mutant_agents.loading.factories import check_accepts_rules
from mutant_env import Rules
from mutant_env.deals import MAX_SEED
from mutant_env.errors import InputError, SpaceMismatchError
from mutant_env.parsing.model import normalize_keys
from mutant_env.protocol import GameRules
from mutant_env.switches import changed_switches, default_rules_for_table
from mutant_experiments.config.configs import Config
from mutant_experiments.config.loading import load_packaged_config
from mutant_experiments.config.rule_files import Variant
from mutant_experiments.evaluation.entrants import load_entrants, unique_name
from mutant_experiments.runs.global_rngs import borrow_global_rngs
from mutant_experiments.runs.workers import Workers
from mutant_experiments.studies.balance.running.conditions import Condition
from mutant_experiments.studies.balance.running.runner import StudyRunner
from mutant_experiments.studies.balance.running.symmetry import start_rotations
from mutant_experiments.studies.balance.running.time_budgets import is_network
from mutant_experiments.training.parallel import train_all
from mutant_experiments.training.trainer import Trainer

TRAINED = "trained"
# The share of its steps that a new agent spends on imitating `heuristic`.
_IMITATED_SHARE = 0.2
# The weight of reward shaping for such an agent. It is a chosen value.
_NEW_AGENT_SHAPING = 0.3
# Training keys that ask for something other than an adapted `expert`.
_NEW_AGENT_KEYS = {"network", "start_from", "learner", "shaping", "partners", "imitation_steps"}
# The time budgets on one core, for levels that are given no number of games.
_TARGET_LEVEL_SECONDS, _OTHER_LEVEL_SECONDS = 30, 4
# Of the other levels, a network gets this many times the budget, as its decisions take longer.
# The factor is a chosen one.
_NETWORK_BUDGET_FACTOR = 2
# Keyed by their paths in a study's folder.
Trainers = dict[Path, tuple[Variant, Trainer]]


@dataclass(frozen=True)
class SkillLevels:
    """The agents of a study, from which it makes a `Condition` for each set of rules.

    Attributes:
        agents: Pairs of a label, if the user gave one, and an agent. The weakest comes first.
        is_default: Whether these are the game's built-in levels. Any of those that cannot play the
            rules is left out, and only the strongest must meet the targets.
        games: The games at each level, or None for as many as there is time for.
        search_games: The games for the `search` agent.
        precision: The margin, as a share, that sets the number of games instead.
        train_seeds: How many agents to train for each set of rules.
        training: Changes to their training config.
    """

    agents: Sequence[tuple[str | None, Any]]
    is_default: bool
    games: int | None
    search_games: int
    precision: float | None = None
    train_seeds: int = 0
    training: Mapping[str, Any] = field(default_factory=dict)

    def conditions(self, variants: Sequence[Variant]) -> list[Condition]:
        """Make a condition for each level and variant, unless the agent's spaces do not fit."""
        return self._load_conditions(variants)[0]

    def reasons_left_out(self, variant: Variant) -> dict[str, str]:
        """Return why each level that cannot play the variant is left out."""
        return self._load_conditions([variant], strict=False)[1]

    def trainers(self, variants: Sequence[Variant], seed: int, workers: Workers) -> Trainers:
        """Make a trainer for each variant and seed. That checks its config, and trains nothing."""
        trainers = {}
        for number, variant in enumerate(variants if self.train_seeds else [], start=1):
            config = self._training_config(variant.rules)
            for run_seed in ((seed + offset) % MAX_SEED for offset in range(self.train_seeds)):
                trainer = Trainer.from_config(
                    "train", config.changed(seed=run_seed), workers=workers
                )
                trainers[Path(f"trained-{number}", f"seed-{run_seed}")] = variant, trainer
        return trainers

    def trained_conditions(self, trainers: Trainers, runner: StudyRunner) -> list[Condition]:
        """Run the trainers, and make a condition for each trained agent."""
        by_folder = {runner.folder / path: trainer for path, (_, trainer) in trainers.items()}
        trained = train_all(by_folder, runner.workers, runner.progress).values()
        conditions = []
        for (variant, _), run in zip(trainers.values(), trained, strict=True):
            name = f"{TRAINED}-{run.seed}" if self.train_seeds > 1 else TRAINED
            level = unique_name(name, [label or str(spec) for label, spec in self.agents])
            condition = self._condition(
                variant, run.checkpoint, must_meet_targets=True, trained=True
            )
            conditions.append(dataclasses.replace(condition, level=level))
        return conditions

    def _load_conditions(
        self, variants: Sequence[Variant], strict: bool = True
    ) -> tuple[list[Condition], dict[str, str]]:
        """Return the conditions, and the reason for each level that can play none of the variants.

        With `strict`, such a level is an error if the user named it. A search agent that cannot
        follow the rules' effects is the exception, as long as another level is left.
        """
        conditions: list[Condition] = []
        names: list[str] = []
        reasons = {}
        errors: list[InputError] = []
        for number, (label, spec) in enumerate(self.agents, start=1):
            must_meet_targets = number == len(self.agents) or not self.is_default
            loaded, refusals = [], []
            for variant in variants:
                try:
                    loaded.append(self._condition(variant, spec, must_meet_targets))
                except InputError as error:
                    if baselines.uses_search(spec):
                        # A misspelt name fails under the game's own rules too.
                        load_entrants([spec], default_rules_for_table(variant.rules))
                    elif not (self.is_default or isinstance(error, SpaceMismatchError)):
                        raise
                    refusals.append(error)
            if loaded:
                names.append(unique_name(label or loaded[0].level, names))
                conditions += [
                    dataclasses.replace(condition, level=names[-1]) for condition in loaded
                ]
            elif strict and not (self.is_default or baselines.uses_search(spec)):
                raise refusals[0]
            else:
                reasons[label or str(spec)] = str(refusals[0]).partition(". ")[0].removesuffix(".")
                errors.append(refusals[0])
        if strict and not conditions:
            raise errors[0]
        return conditions, reasons

    def _condition(
        self, variant: Variant, spec: Any, must_meet_targets: bool, trained: bool = False
    ) -> Condition:
        """Load an agent for each rotation of a variant, and decide how its games are to be set."""
        (first, _), *others = start_rotations(variant.rules)
        agents = load_entrants([spec], first)
        with borrow_global_rngs():
            check_accepts_rules(agents[0].make(0), agents[0].name, first)
        # A table of uneven teams is the same game whoever starts.
        with warnings.catch_warnings(action="ignore", category=OtherRulesWarning):
            agents += [load_entrants([spec], rules)[0] for rules, _ in others]
        name, source = agents[0].name, agents[0].source
        if baselines.uses_search(source):
            return Condition(
                variant,
                name,
                agents,
                self.search_games,
                uses_search=True,
                must_meet_targets=must_meet_targets,
            )
        games = self.games or 2 * first.metadata.default_games
        is_builtin = self.is_default or trained or baselines.versioned_name(source, first.game)
        is_fast_builtin = bool(is_builtin) and first.game == Rules.game
        condition = Condition(
            variant,
            name,
            agents,
            games,
            self.precision,
            is_fast_builtin=is_fast_builtin,
            must_meet_targets=must_meet_targets,
            trained=trained,
        )
        user_set_games = bool(self.games or self.precision)
        study_chose_agent = self.is_default or trained
        if is_fast_builtin and study_chose_agent and not user_set_games:
            return condition.with_limits(None, _time_budget(condition))
        return condition

    def _training_config(self, rules: GameRules) -> Config:
        """Build the config for a trained level.

        For the card game, this fine-tunes `expert` with configs/adapt.yaml. For another game, or
        if the settings have any of `_NEW_AGENT_KEYS`, it trains a new agent with the game's config
        "balance". That starts from `ppo`'s weights if they fit, and else by imitating `heuristic`.
        """
        if rules.game == Rules.game and not normalize_keys(self.training).keys() & _NEW_AGENT_KEYS:
            return load_packaged_config("adapt", rules.game).changed(
                rules=changed_switches(rules), training=self.training
            )
        config = load_packaged_config("balance", rules.game).changed(rules=changed_switches(rules))
        settings = config.changed(training=self.training).training
        ppo = _ppo_for_table(rules)
        start: dict[str, Any]
        if ppo and settings.network == config.training.network:
            start = {"start_from": ppo}
        else:
            imitation_steps = int(settings.steps * _IMITATED_SHARE)
            start = {"imitation_steps": imitation_steps, "shaping": _NEW_AGENT_SHAPING}
        return config.changed(training=start | dict(self.training))


def _time_budget(condition: Condition) -> float:
    """Return the seconds on one core for a level that was given no number of games."""
    if condition.must_meet_targets:
        return _TARGET_LEVEL_SECONDS
    if is_network(condition):
        return _NETWORK_BUDGET_FACTOR * _OTHER_LEVEL_SECONDS
    return _OTHER_LEVEL_SECONDS


def _ppo_for_table(rules: GameRules) -> str | None:
    """Return the versioned name of `ppo`, or None if it has no weights for this table."""
    try:
        ppo = baselines.newest_version("ppo", rules.game)
        load_entrants([ppo], default_rules_for_table(rules))  # Loading is the check that it fits.
    except InputError:
        return None
    return ppo
