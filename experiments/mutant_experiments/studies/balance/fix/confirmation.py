"""The change that a search found best, confirmed on fresh deals."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from mutant_experiments.config.figures import FAIRNESS
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.studies.balance.analysis.figure_changes import Comparison, compare_figures
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.analysis.target_checks import aims
from mutant_experiments.studies.balance.fix.search import NO_CHANGE, Candidate, FixSearch
from mutant_experiments.studies.balance.running.conditions import Condition
from mutant_experiments.studies.balance.running.further_figures import (
    FURTHER_SOURCES,
    relative_cost,
)

# On two cores.
DEFAULT_MINUTES = 11
# The shares of that time for the search, for the best candidate, and for each level to compare.
_SEARCH_SHARE, _CONFIRMATION_SHARE, _COMPARISON_SHARE = 0.65, 0.25, 0.04
_FINEST_CONFIRMATION = 0.002


@dataclass(frozen=True)
class ConfirmedFix:
    """The outcome of a search, with its best candidate played again on fresh deals.

    The search's own figures flatter its choice, so only the fresh deals count for the verdict.

    Attributes:
        folder: The run's folder.
        rule_file: What the designer asked for.
        seed: The run's seed.
        tolerance: The most that a seat may be from its fair share, as a share. It is None if
            the target is relative, or there is none.
        screened: Every candidate, as the first screen found it.
        shortlist: The unchanged rules and then the best candidates, on the search's last deals.
        finalists: The best of those after practice, if there was any. The first was ahead before.
        before: The unchanged rules, on fresh deals.
        best: The chosen candidate, on fresh deals. It may be `before`.
        baseline: The rule file's baseline on fresh deals, if it names one.
    """

    folder: Path
    rule_file: RuleFile = field(repr=False)
    seed: int
    tolerance: float | None
    screened: list[Candidate]
    shortlist: list[Candidate]
    finalists: list[Candidate]
    before: Candidate
    best: Candidate
    baseline: Finding | None

    @classmethod
    def from_search(cls, search: FixSearch, rule_file: RuleFile, minutes: float | None) -> Self:
        """Run the search and confirm its choice, in about so many minutes on two cores."""
        evaluator = search.evaluator
        skill_levels, runner = evaluator.skill_levels, evaluator.runner
        core_seconds = None
        if not skill_levels.games:
            cost = relative_cost(search.targets.figures_from(*FURTHER_SOURCES))
            core_seconds = 2 * 60 * (minutes or DEFAULT_MINUTES) / cost
        games = _shortlist_games(search, core_seconds)
        screened, shortlist = search.shortlist(games)
        finalists = search.practise_finalists(shortlist, games)
        best = search.choose_best(finalists or shortlist)
        fairness = search.targets.limit(FAIRNESS.key)
        tolerance = None if fairness.relative else fairness.most

        chosen = [NO_CHANGE, (best.size, best.switches)] if best.size else [NO_CHANGE]
        variants = search.variants(chosen)
        conditions = skill_levels.conditions(variants + search.baseline_variants)
        if skill_levels.practice.applies_to(variants[-1].rules):
            conditions = skill_levels.with_practice(conditions, variants[-1:], runner)
        precision = skill_levels.precision or max((tolerance or 0) / 4, _FINEST_CONFIRMATION)

        def with_budget(condition: Condition) -> Condition:
            """Give most of the time to the best candidate's target levels."""
            if skill_levels.games or condition.uses_search:
                return condition
            if not core_seconds:
                return condition.with_limits(precision, None)
            if condition.must_meet_targets and condition.variant == variants[-1]:
                timed = condition.is_fast_builtin and not skill_levels.precision
                seconds = _CONFIRMATION_SHARE * core_seconds if timed else None
                return condition.with_limits(precision, seconds)
            share = _COMPARISON_SHARE if condition.must_meet_targets else _COMPARISON_SHARE / 4
            seconds = share * core_seconds if condition.is_fast_builtin else None
            return condition.with_limits(None, seconds)

        runner.print_status(f"Confirming {variants[-1].name} on fresh deals.")
        conditions = [with_budget(condition) for condition in conditions]
        findings = evaluator.evaluate(variants + search.baseline_variants, conditions)
        confirmed = search.candidates(chosen, findings)
        return cls(
            folder=runner.folder,
            rule_file=rule_file,
            seed=runner.seed,
            tolerance=tolerance,
            screened=screened,
            shortlist=shortlist,
            finalists=finalists,
            before=confirmed[0],
            best=confirmed[-1],
            baseline=findings[-1] if search.baseline else None,
        )

    @property
    def fair(self) -> bool:
        """Whether the best change met every target on fresh deals."""
        return self.best.meets_targets

    @property
    def confirmed(self) -> list[Finding]:
        """All that played fresh deals: the best, the unchanged rules, and the baseline."""
        findings = [self.best.finding]
        if self.best.size:
            findings.append(self.before.finding)
        if self.baseline:
            findings.append(self.baseline)
        return findings

    @property
    def comparisons(self) -> list[Comparison]:
        """How the chosen rules differ from the unchanged ones, if they are others."""
        return compare_figures([(self.best.finding, self.before.finding)] if self.best.size else [])

    @property
    def ranked(self) -> list[Candidate]:
        """The shortlist, fairest first, or nearest to its targets if it aims at other figures."""
        if aims(self.best.checks):
            return sorted(self.shortlist, key=lambda each: (each.target_shortfall, each.unfairness))
        return sorted(self.shortlist, key=lambda candidate: candidate.unfairness)


def _shortlist_games(search: FixSearch, seconds: float | None) -> int:
    """Work out the games for each shortlisted candidate at each level, within the time budget."""
    conditions = search.evaluator.skill_levels.conditions(search.variants([NO_CHANGE]))
    target_conditions = [
        condition.first_rotation_only() for condition in conditions if condition.must_meet_targets
    ]
    if not (seconds and all(condition.is_fast_builtin for condition in target_conditions)):
        return search.evaluator.skill_levels.games or 2 * search.rules.metadata.default_games
    level_seconds = _SEARCH_SHARE * seconds / search.relative_game_budget / len(target_conditions)
    timed = [
        condition.with_games(2 * condition.games).with_limits(None, level_seconds)
        for condition in target_conditions
    ]
    return min(
        condition.games for condition in search.evaluator.runner.with_sample_sizes(timed, "search")
    )
