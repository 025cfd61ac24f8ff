"""The change that a search found best, confirmed on fresh deals."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mutant_env.deals import EVALUATION
from mutant_experiments.studies.lab.findings import Finding
from mutant_experiments.studies.lab.search import Change, FixSearch, best_of


@dataclass(frozen=True)
class Fix:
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
    def of(cls, search: FixSearch, name: str, tolerance: float, precision: float | None) -> Self:
        screened, shortlist = search.shortlist()
        best, bench, ladder = best_of(shortlist, tolerance), search.bench, search.ladder
        chosen = [shortlist[0], best] if best.size else [best]
        variants = [change.finding.variant for change in chosen]
        cells = ladder.cells(variants)
        cells += ladder.trained_cells(
            ladder.trainers(variants[-1:], bench.seed, bench.workers), bench
        )
        findings = Finding.each(variants, bench.study(cells, precision))
        fresh = [dataclasses.replace(c, finding=f) for c, f in zip(chosen, findings, strict=True)]
        fresh = search.with_skill(fresh, "study", EVALUATION)
        before, best = fresh[0], fresh[-1]
        return cls(bench.folder, name, bench.seed, tolerance, screened, shortlist, before, best)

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
