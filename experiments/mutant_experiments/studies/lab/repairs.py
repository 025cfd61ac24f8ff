"""The result of `mutant balance --fix`, as tables, as JSON and as a report."""

from dataclasses import dataclass
from typing import Any, Self

from mutant_env.files import as_yaml, write_file
from mutant_env.games import changes
from mutant_experiments.reports import Report
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.studies.lab.fixes import Fix
from mutant_experiments.studies.lab.repair_report import repair_report
from mutant_experiments.studies.lab.search import Change
from mutant_experiments.studies.lab.studies import Study


@dataclass(frozen=True)
class Repair(Fix, Result):
    @property
    def confirmation(self) -> Study:
        before = [self.before.finding] if self.best.size else []
        return Study(self.folder, self.name, self.seed, [self.best.finding], before)

    def tables(self) -> dict[str, Rows]:
        return self.confirmation.tables() | {
            "changes": [self._row(change, self.shortlist[0]) for change in self.ranked],
            "screening": [self._row(change, change) for change in self.screened],
        }

    def to_dict(self) -> dict[str, Any]:
        """At the top stand the rules as they are, on fresh deals."""
        best = self._row(self.best, self.before) | {"switches": self.best.switches}
        return self.before.finding.to_dict() | {
            "fair": self.fair,
            "tolerance": self.tolerance,
            "best": self.best.finding.to_dict() | best | {"bound": self.bound},
            "changes": self.tables()["changes"],
            "screened": len(self.screened),
            "sentences": list(self.report().sections[0].findings),
            "seed": self.seed,
            "folder": str(self.folder),
        }

    def save(self) -> Self:
        switches = changes(self.best.finding.variant.rules)
        write_file(self.folder / "best-rules.yaml", as_yaml(switches))
        return super().save()

    def report(self) -> Report:
        return repair_report(self)

    @staticmethod
    def _row(change: Change, before: Change) -> dict[str, Any]:
        return {
            "variant": change.finding.variant.name,
            "size": change.size,
            "unfairness": change.finding.unfairness,
            "rounds": change.rounds,
            "shared_wins": change.shared_wins,
            **(change.skill.columns("skill") if change.skill else {}),
            "drawbacks": "; ".join(change.costs(before)),
        }
