"""The skill levels of a study, and the agents that stand for them under each set of rules."""

import dataclasses
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mutant_agents import OtherRulesWarning, baselines
from mutant_agents.cache import PRACTISED, rules_key
from mutant_agents.loading.factories import check_accepts_rules
from mutant_env import Rules
from mutant_env.errors import InputError, SpaceMismatchError
from mutant_env.switches import default_rules_for_table
from mutant_experiments.config.variants import Variant
from mutant_experiments.evaluation.entrants import load_entrants, unique_name
from mutant_experiments.runs.global_rngs import borrow_global_rngs
from mutant_experiments.studies.balance.running.conditions import Condition
from mutant_experiments.studies.balance.running.practice_plan import PracticePlan
from mutant_experiments.studies.balance.running.runner import StudyRunner
from mutant_experiments.studies.balance.running.symmetry import start_rotations
from mutant_experiments.studies.balance.running.time_budgets import is_network
from mutant_experiments.training.practice.agent_cache import practised_agent
from mutant_experiments.training.practice.league import League

TRAINED = "trained"
# The time budgets on one core, for levels that are given no number of games.
_TARGET_LEVEL_SECONDS, _OTHER_LEVEL_SECONDS = 30, 4
# Of the other levels, a network gets this many times the budget, as its decisions take longer.
# The factor is a chosen one.
_NETWORK_BUDGET_FACTOR = 2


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
        practice: Which rules get a further level, whose agent has practised them.
    """

    agents: Sequence[tuple[str | None, Any]]
    is_default: bool
    games: int | None
    search_games: int
    precision: float | None = None
    practice: PracticePlan = field(default_factory=PracticePlan)

    def conditions(self, variants: Sequence[Variant]) -> list[Condition]:
        """Make a condition for each level and variant, unless the agent's spaces do not fit."""
        return self._load_conditions(variants)[0]

    def reasons_left_out(self, variant: Variant) -> dict[str, str]:
        """Return why each level that cannot play the variant is left out."""
        return self._load_conditions([variant], strict=False)[1]

    def with_practice(
        self, conditions: Sequence[Condition], variants: Sequence[Variant], runner: StudyRunner
    ) -> list[Condition]:
        """Practise the variants' rules, and return the conditions with the practised levels added.

        The agent of a default practice replaces `expert` as the level that must meet the targets.
        With `--train`, both must.
        """
        replaces_expert = self.is_default and not self.practice.train_seeds
        conditions = [
            _as_lower_level(each) if replaces_expert and each.variant in variants else each
            for each in conditions
        ]
        for number, variant in enumerate(variants, start=1):
            for league in self.practice.leagues(variant.rules, runner.workers):
                conditions.append(self._practised_condition(variant, number, league, runner))
        return conditions

    def _practised_condition(
        self, variant: Variant, number: int, league: League, runner: StudyRunner
    ) -> Condition:
        seed, seeds = league.config.seed, self.practice.train_seeds
        name, folder = PRACTISED, Path(PRACTISED, rules_key(variant.rules))
        if seeds:
            name = f"{TRAINED}-{seed}" if seeds > 1 else TRAINED
            folder = Path(f"{TRAINED}-{number}", f"seed-{seed}")
        runner.print_status(f"Practising “{variant.name}” from seed {seed}.")
        agent = practised_agent(league, runner.folder / folder / "checkpoint", runner.progress)
        condition = self._condition(variant, agent.checkpoint, must_meet_targets=True, trained=True)
        level = unique_name(name, [label or str(spec) for label, spec in self.agents])
        return dataclasses.replace(condition, level=level, practice=agent)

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


def _as_lower_level(condition: Condition) -> Condition:
    """Free a level from the targets, and cut its time budget to match."""
    condition = dataclasses.replace(condition, must_meet_targets=False)
    return condition.with_limits(None, _time_budget(condition)) if condition.seconds else condition


def _time_budget(condition: Condition) -> float:
    """Return the seconds on one core for a level that was given no number of games."""
    if condition.must_meet_targets:
        return _TARGET_LEVEL_SECONDS
    if is_network(condition):
        return _NETWORK_BUDGET_FACTOR * _OTHER_LEVEL_SECONDS
    return _OTHER_LEVEL_SECONDS
