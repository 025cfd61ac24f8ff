"""What `mutant balance --fix` found."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import yaml

from mutant_env.deals import EVALUATION
from mutant_env.files import write_file
from mutant_env.games import changes
from mutant_experiments.lab.search import Change, Search, best_of
from mutant_experiments.lab.studies import Finding, Study
from mutant_experiments.reports import Report
from mutant_experiments.results import Result, Rows


@dataclass(frozen=True)
class Repair(Result):
    folder: Path
    name: str
    seed: int
    tolerance: float
    screened: list[Change]
    # The rules as they are come first.
    shortlist: list[Change]
    # On fresh deals.
    before: Change
    best: Change

    @classmethod
    def of(cls, search: Search, name: str, tolerance: float, precision: float | None) -> Self:
        screened, shortlist = search.shortlist()
        best, bench = best_of(shortlist, tolerance), search.bench
        chosen = [shortlist[0], best] if best.size else [best]
        variants = [change.finding.variant for change in chosen]
        cells = search.ladder.cells(variants)
        cells += search.ladder.trained_cells(
            variants[-1:], bench.seed, bench.folder, bench.workers, bench.progress
        )
        findings = Finding.each(variants, bench.study(cells, precision))
        fresh = [dataclasses.replace(c, finding=f) for c, f in zip(chosen, findings, strict=True)]
        fresh = search.with_skill(fresh, "study", EVALUATION)
        return cls(
            bench.folder, name, bench.seed, tolerance, screened, shortlist, fresh[0], fresh[-1]
        )

    @property
    def bound(self) -> float:
        """The largest distance from fair that the best change's intervals leave possible."""
        return max(level.fairness.bound for level in self.best.finding.levels.values())

    @property
    def fair(self) -> bool:
        """Whether the best change met every limit on fresh deals."""
        return self.bound <= self.tolerance and not self.best.costs(self.before)

    @property
    def ranked(self) -> list[Change]:
        return sorted(self.shortlist, key=lambda change: change.unfairness)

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
        write_file(self.folder / "best-rules.yaml", yaml.safe_dump(switches, sort_keys=False))
        return super().save()

    def report(self) -> Report:
        from mutant_experiments.reports.repair import repair_report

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
