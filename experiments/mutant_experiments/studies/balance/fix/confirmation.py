"""The change that a search found best, confirmed on fresh deals."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.fix.search import Candidate, FixSearch
from mutant_experiments.studies.balance.running.conditions import Condition

# On two cores.
DEFAULT_MINUTES = 11
# Of that time.
_SEARCH_SHARE, _CONFIRMATION_SHARE, _COMPARISON_SHARE = 0.65, 0.25, 0.04
_FINEST_CONFIRMATION = 0.002


@dataclass(frozen=True)
class ConfirmedFix:
    folder: Path
    rule_file: RuleFile = field(repr=False)
    seed: int
    tolerance: float
    screened: list[Candidate]
    # The rules as they are come first.
    shortlist: list[Candidate]
    # On fresh deals.
    before: Candidate
    best: Candidate
    baseline: Finding | None

    @classmethod
    def of(cls, search: FixSearch, rule_file: RuleFile, minutes: float | None) -> Self:
        evaluator, tolerance = search.evaluator, (search.targets.fairness or 0) / 100
        skill_levels, runner = evaluator.skill_levels, evaluator.runner
        seconds = None if skill_levels.games else 120 * (minutes or DEFAULT_MINUTES)
        screened, shortlist = search.shortlist(_games(search, seconds))
        best = search.choose_best(shortlist)
        chosen = [(0, {}), (best.size, best.switches)] if best.size else [(0, {})]
        variants = search.variants(chosen)
        trainers = skill_levels.trainers(variants[-1:], runner.seed, runner.workers)
        conditions = skill_levels.conditions(
            variants + search.references
        ) + skill_levels.trained_conditions(trainers, runner)
        precision = skill_levels.precision or max(tolerance / 4, _FINEST_CONFIRMATION)

        def with_sample_sizes(condition: Condition) -> Condition:
            if skill_levels.games or condition.uses_search:
                return condition
            if not seconds:
                return condition.with_limits(precision, None)
            if condition.is_target_level and condition.variant == variants[-1]:
                timed = condition.large_batches and not skill_levels.precision
                return condition.with_limits(
                    precision, _CONFIRMATION_SHARE * seconds if timed else None
                )
            share = _COMPARISON_SHARE if condition.is_target_level else _COMPARISON_SHARE / 4
            return condition.with_limits(None, share * seconds if condition.large_batches else None)

        runner.say(f"Confirming {variants[-1].name} on fresh deals.")
        findings = evaluator.study(
            variants + search.references, [*map(with_sample_sizes, conditions)]
        )
        fresh, baseline = (
            search.changes(chosen, findings),
            findings[-1] if search.baseline else None,
        )
        found = screened, shortlist, fresh[0], fresh[-1], baseline
        return cls(runner.folder, rule_file, runner.seed, tolerance, *found)

    @property
    def fair(self) -> bool:
        """Whether the best change met every target on fresh deals."""
        return self.best.meets_targets

    @property
    def ranked(self) -> list[Candidate]:
        return sorted(self.shortlist, key=lambda change: change.unfairness)


def _games(search: FixSearch, seconds: float | None) -> int:
    """For each shortlisted change, at each level."""
    conditions = search.evaluator.skill_levels.conditions(search.variants([(0, {})]))
    target_levels = [
        condition.without_turn_order() for condition in conditions if condition.is_target_level
    ]
    if not (seconds and all(condition.large_batches for condition in target_levels)):
        return search.evaluator.skill_levels.games or 2 * search.rules.metadata.default_games
    each = _SEARCH_SHARE * seconds / search.effort / len(target_levels)
    timed = [
        condition.with_games(2 * condition.games).with_limits(None, each)
        for condition in target_levels
    ]
    return min(
        condition.games for condition in search.evaluator.runner.with_sample_sizes(timed, "search")
    )
