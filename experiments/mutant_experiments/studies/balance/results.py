"""A balance study's result, as tables, as JSON and as a report."""

import itertools
from dataclasses import dataclass
from typing import Any

from mutant_experiments.reports import Report
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.studies.balance.analysis.findings import StudyFindings
from mutant_experiments.studies.balance.report.study import rulebook, stated_checks, study_report
from mutant_experiments.studies.balance.report.sweep import sweep_report
from mutant_experiments.studies.balance.report.sweep_verdicts import fairest_variants


@dataclass(frozen=True)
class Study(StudyFindings, Result):
    def tables(self) -> dict[str, Rows]:
        stems = "summary", "sides", "roles", "measures", "comparison", "skills", "targets"
        tables: dict[str, Rows] = {stem: [] for stem in (*stems, "turn_order")}
        for finding in self.findings:
            rows = (each.row() for each in stated_checks(self, finding))
            tables["targets"] += [{"variant": finding.variant.name} | row for row in rows]
        for finding in self.all_findings:
            tables["skills"] += [
                {"variant": finding.variant.name} | r for r in finding.skill_rows()
            ]
            for level in finding.levels.values():
                names = {"variant": finding.variant.name, "level": level.name}
                counts = {"games": level.fairness.games, "unfinished": level.fairness.unfinished}
                tables["summary"] += [names | row | counts for row in finding.rows(level, "seat")]
                tables["sides"] += [names | row | counts for row in finding.rows(level, "side")]
                tables["roles"] += [names | row for row in finding.role_rows(level)]
                effects = finding.turn_order_rows(level.fairness.turn_order)
                tables["turn_order"] += [names | row for row in effects]
                tables["measures"] += [
                    names | {"measure": name} | vars(value)
                    for name, value in level.measures.items()
                ]
                if change := self.changes(finding).get(level.name):
                    columns = [value.columns(name).items() for name, value in change.items()]
                    tables["comparison"].append(names | dict(itertools.chain(*columns)))
        return tables

    def to_dict(self) -> dict[str, Any]:
        """The first variant's figures stand at the top."""
        tables = self.tables()
        sweep = {
            "variants": [finding.to_dict() for finding in self.findings],
            "printed": [finding.to_dict() for finding in self.references],
            "comparison": tables["comparison"],
            "left_out": self.left_out,
            "fairest": fairest_variants(self),
        }
        return (
            self.findings[0].to_dict()
            | (sweep if self.compares or self.references else {})
            | {
                "targets": tables["targets"],
                "pace": self.pace and self.pace.to_dict(),
                "rulebook": rulebook(self),
                "sentences": list(self.report().sections[0].findings),
                "environment": self.findings[0].variant.rules.environment,
                "seed": self.seed,
                "folder": str(self.folder),
            }
        )

    def report(self) -> Report:
        return sweep_report(self) if self.compares else study_report(self)
