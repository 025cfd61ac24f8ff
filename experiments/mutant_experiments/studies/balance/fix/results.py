"""The result of `mutant balance --fix`, as tables, as JSON and as a report."""

from dataclasses import dataclass
from typing import Any, Self

from mutant_env.atomic_files import as_yaml, write_file
from mutant_env.switches import changed_switches, default_rules_for_table, differing_switches
from mutant_experiments.config.limits import ANY
from mutant_experiments.reports import Report
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.studies.balance.analysis.figure_changes import comparison_rows
from mutant_experiments.studies.balance.analysis.target_checks import (
    aims,
    faults,
    unmet_secondary_targets,
)
from mutant_experiments.studies.balance.fix.confirmation import ConfirmedFix
from mutant_experiments.studies.balance.fix.report import (
    fix_report,
    fix_rulebook,
    fix_verdict,
)
from mutant_experiments.studies.balance.fix.search import Candidate
from mutant_experiments.studies.balance.results import Study


@dataclass(frozen=True)
class FixResult(ConfirmedFix, Result):
    """The result of `balance` with `fix`."""

    def tables(self) -> dict[str, Rows]:
        """Return the rows of each CSV file: a study's, and those of the search."""
        study = Study(
            self.folder, self.rule_file, self.seed, self.confirmed[:1], self.confirmed[1:]
        )
        return study.tables() | {
            "targets": [check.row() for check in self.best.checks],
            "changes": [*map(_candidate_row, self.ranked)],
            "figure_changes": comparison_rows(self.comparisons),
            "changes_by_level": [
                row for candidate in self.ranked for row in _level_rows(candidate)
            ],
            "screening": [*map(_candidate_row, self.screened)],
        }

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints. The unchanged rules, on fresh deals, stand at the top."""
        best = _candidate_row(self.best) | {
            "switches": self.best.switches,
            "bound": self.best.unfairness_bound,
        }
        return self.before.finding.to_dict() | {
            "practice": self.best.finding.practice,
            "fair": self.fair,
            "tolerance": self.tolerance,
            "best": self.best.finding.to_dict() | best,
            "targets": [check.row() for check in self.best.checks],
            "rulebook": fix_rulebook(self),
            "changes": [*map(_candidate_row, self.ranked)],
            "figure_changes": comparison_rows(self.comparisons),
            "screened": len(self.screened),
            "sentences": fix_verdict(self),
            "seed": self.seed,
            "folder": str(self.folder),
        }

    def best_rule_file(self) -> dict[str, Any]:
        """Build the content of best-rules.yaml: the user's rule file, with the change made."""
        rule_file, before = self.rule_file, self.before.finding.variant.rules
        content: dict[str, Any] = {"name": rule_file.name} if rule_file.name else {}
        content |= changed_switches(self.best.finding.variant.rules)
        if targets := rule_file.targets.explicit_limits():
            content["targets"] = targets
        if rule_file.may_change is not None:
            content["may_change"] = {
                name: values or ANY for name, values in rule_file.may_change.items()
            }
        if rule_file.baseline is not None:
            content["baseline"] = rule_file.baseline or "printed"
        elif rule_file.targets.any_relative:
            # The fix compared with the rules as they were. A study would take the printed ones.
            content["baseline"] = (
                differing_switches(before, default_rules_for_table(before)) or "printed"
            )
        return content

    def save(self) -> Self:
        """Write best-rules.yaml as well as the usual files."""
        write_file(self.folder / "best-rules.yaml", as_yaml(self.best_rule_file()))
        return super().save()

    def report(self) -> Report:
        """Build the report."""
        return fix_report(self)


def _candidate_row(candidate: Candidate) -> dict[str, Any]:
    """Make a row of changes.csv. Rounds and shared wins are those of the strongest level."""
    finding = candidate.finding
    has_verdict = all(not level.fairness.no_verdict_reason for level in finding.target_levels)
    return {
        "variant": finding.variant.name,
        "size": candidate.size,
        "unfairness": candidate.unfairness if has_verdict else None,
        "rounds": finding.strongest.mean("rounds"),
        "shared_wins": finding.strongest.mean("shared_wins"),
        **(finding.skill_edge.columns("skill") if finding.skill_edge else {}),
        **{
            check.target: check.estimate.value if check.estimate else None
            for check in aims(candidate.checks)
        },
        "drawbacks": "; ".join(faults(unmet_secondary_targets(candidate.checks))),
    }


def _level_rows(candidate: Candidate) -> Rows:
    return [
        {"variant": candidate.finding.variant.name, "level": level.name}
        | {"unfairness": None if level.fairness.no_verdict_reason else level.fairness.unfairness}
        | {name: level.mean(name) for name in ("rounds", "unfinished", "shared_wins")}
        for level in candidate.finding.levels.values()
    ]
