"""A balance study's result, as tables, as JSON and as a report."""

from dataclasses import dataclass
from typing import Any

from mutant_experiments.reports import Report
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.studies.balance.analysis.figure_changes import (
    comparison_rows,
    study_comparisons,
)
from mutant_experiments.studies.balance.analysis.findings import Finding, StudyFindings
from mutant_experiments.studies.balance.analysis.target_checks import stated_checks
from mutant_experiments.studies.balance.report.rulebook import study_rulebook
from mutant_experiments.studies.balance.report.study import study_report
from mutant_experiments.studies.balance.report.sweep import sweep_report
from mutant_experiments.studies.balance.report.sweep_verdicts import fairest_variants
from mutant_experiments.studies.balance.running.conditions import LevelResult
from mutant_experiments.training.practice.report import exploiter_rows

_TABLES = (
    "summary",
    "sides",
    "roles",
    "measures",
    "figures",
    "comparison",
    "skills",
    "targets",
    "turn_order",
    "practice",
    "across_tables",
)


@dataclass(frozen=True)
class Study(StudyFindings, Result):
    """The result of `balance` without `fix`."""

    def tables(self) -> dict[str, Rows]:
        """Return the rows of each CSV file, by its name without the suffix."""
        tables: dict[str, Rows] = {name: [] for name in _TABLES}
        for finding in self.findings:
            variant = {"variant": finding.variant.name}
            tables["targets"] += [variant | check.row() for check in stated_checks(self, finding)]
        tables["figure_changes"] = comparison_rows(study_comparisons(self))
        for finding in self.all_findings:
            variant = {"variant": finding.variant.name}
            tables["skills"] += [variant | row for row in finding.skill_rows()]
            tables["across_tables"] += [variant | row for row in finding.across_tables_rows()]
            for agent in finding.practised_agents.values():
                tables["practice"] += [variant | row for row in exploiter_rows(agent)]
            for level in finding.levels.values():
                labels = variant | {"level": level.name}
                for name, rows in self._level_tables(finding, level).items():
                    tables[name] += [labels | row for row in rows]
        return tables

    def _level_tables(self, finding: Finding, level: LevelResult) -> dict[str, Rows]:
        """Return the rows that one level of one variant adds to each table."""
        counts = {"games": level.fairness.games, "unfinished": level.fairness.unfinished}
        comparison: dict[str, Any] = {}
        for name, change in self.changes_from_baseline(finding).get(level.name, {}).items():
            comparison |= change.columns(name)
        return {
            "summary": [row | counts for row in finding.win_rate_rows(level, "seat")],
            "sides": [row | counts for row in finding.win_rate_rows(level, "side")],
            "roles": finding.role_rows(level),
            "turn_order": finding.turn_order_rows(level.fairness.turn_order),
            "measures": [{"measure": name} | vars(value) for name, value in level.measures.items()],
            "figures": [
                {"figure": key} | vars(value) for key, value in finding.figures_at(level).items()
            ],
            "comparison": [comparison] if comparison else [],
        }

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints. The first variant's figures stand at the top."""
        tables = self.tables()
        sweep = {
            "variants": [finding.to_dict() for finding in self.findings],
            "printed": [finding.to_dict() for finding in self.baseline_findings],
            "comparison": tables["comparison"],
            "figure_changes": tables["figure_changes"],
            "left_out": self.left_out,
            "fairest": fairest_variants(self),
        }
        return (
            self.findings[0].to_dict()
            | (sweep if self.is_sweep or self.baseline_findings else {})
            | {
                "targets": tables["targets"],
                "pace": self.pace and self.pace.to_dict(),
                "rulebook": study_rulebook(self),
                "sentences": list(self.report().sections[0].findings),
                "environment": self.findings[0].variant.rules.environment,
                "seed": self.seed,
                "folder": str(self.folder),
            }
        )

    def report(self) -> Report:
        """Build the report of a sweep, or of a single set of rules."""
        return sweep_report(self) if self.is_sweep else study_report(self)
