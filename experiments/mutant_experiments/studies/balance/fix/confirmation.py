"""The change that a search found best, confirmed on fresh deals."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.fix.search import Change, FixSearch
from mutant_experiments.studies.balance.running.conditions import Condition

# On two cores.
MINUTES = 11
# Of that time.
_SEARCH, _CONFIRMATION, _COMPARISON = 0.65, 0.25, 0.04
_FINEST_CONFIRMATION = 0.002


@dataclass(frozen=True)
class Fix:
    folder: Path
    plan: RuleFile = field(repr=False)
    seed: int
    tolerance: float
    screened: list[Change]
    # The rules as they are come first.
    shortlist: list[Change]
    # On fresh deals.
    before: Change
    best: Change
    baseline: Finding | None

    @classmethod
    def of(cls, search: FixSearch, plan: RuleFile, minutes: float | None) -> Self:
        jury, tolerance = search.jury, (search.targets.fairness or 0) / 100
        ladder, bench = jury.ladder, jury.bench
        seconds = None if ladder.games else 120 * (minutes or MINUTES)
        screened, shortlist = search.shortlist(_games(search, seconds))
        best = search.best_of(shortlist)
        chosen = [(0, {}), (best.size, best.switches)] if best.size else [(0, {})]
        variants = search.variants(chosen)
        trainers = ladder.trainers(variants[-1:], bench.seed, bench.workers)
        cells = ladder.cells(variants + search.references) + ladder.trained_cells(trainers, bench)
        precision = ladder.precision or max(tolerance / 4, _FINEST_CONFIRMATION)

        def sized(cell: Condition) -> Condition:
            if ladder.games or cell.slow:
                return cell
            if not seconds:
                return cell.with_limits(precision, None)
            if cell.judge and cell.variant == variants[-1]:
                timed = cell.quick and not ladder.precision
                return cell.with_limits(precision, _CONFIRMATION * seconds if timed else None)
            share = _COMPARISON if cell.judge else _COMPARISON / 4
            return cell.with_limits(None, share * seconds if cell.quick else None)

        bench.say(f"Confirming {variants[-1].name} on fresh deals.")
        findings = jury.study(variants + search.references, [*map(sized, cells)])
        fresh, baseline = (
            search.changes(chosen, findings),
            findings[-1] if search.baseline else None,
        )
        found = screened, shortlist, fresh[0], fresh[-1], baseline
        return cls(bench.folder, plan, bench.seed, tolerance, *found)

    @property
    def fair(self) -> bool:
        """Whether the best change met every target on fresh deals."""
        return self.best.meets_targets

    @property
    def ranked(self) -> list[Change]:
        return sorted(self.shortlist, key=lambda change: change.unfairness)


def _games(search: FixSearch, seconds: float | None) -> int:
    """For each shortlisted change, at each level."""
    cells = search.jury.ladder.cells(search.variants([(0, {})]))
    judges = [cell.without_turn_order() for cell in cells if cell.judge]
    if not (seconds and all(cell.quick for cell in judges)):
        return search.jury.ladder.games or 2 * search.rules.guide.games
    each = _SEARCH * seconds / search.effort / len(judges)
    timed = [cell.with_games(2 * cell.games).with_limits(None, each) for cell in judges]
    return min(cell.games for cell in search.jury.bench.sized(timed, "search"))
