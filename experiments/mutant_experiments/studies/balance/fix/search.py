"""Searching the switches for the smallest change that meets the targets."""

from collections.abc import Sequence
from dataclasses import dataclass

from mutant_env.deals import TRAINING
from mutant_env.games import differences, switches_text
from mutant_env.protocol import GameRules
from mutant_experiments.config.rule_files import Variant
from mutant_experiments.config.targets import Targets
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.analysis.target_checks import MET, Check, check, costs
from mutant_experiments.studies.balance.analysis.variant_evaluator import VariantEvaluator
from mutant_experiments.studies.balance.fix.house_rules import Switches, applied

# Raise this whenever a seed would lead the search to other rules. A stored search keeps its games
# by their place in the search, so one of another version cannot be resumed.
SEARCH_VERSION = 2
AS_THEY_ARE = "the rules as they are"
BASELINE = "the baseline"
# Of each size: how many changes get a second look, are extended by one more, and are shortlisted.
_SECOND_LOOK, _BEAM, _SHORTLIST = 12, 3, 4
# The first and the second look have this much fewer games than the shortlist.
_GLANCE, _LOOK = 10, 3
# Of each size above one.
_MOST_TRIED = 100


@dataclass(frozen=True)
class Change:
    """Some house rules, and what they did."""

    # How many house rules it takes.
    size: int
    switches: Switches
    finding: Finding
    checks: list[Check]

    @property
    def unfairness(self) -> float:
        """At the least fair of the judges. One without a verdict could hide anything."""
        found = [level.fairness for level in self.finding.judges]
        return max(1.0 if each.withheld else each.unfairness for each in found)

    @property
    def bound(self) -> float:
        """The largest distance from fair that the judges' intervals leave possible."""
        return max(level.fairness.bound for level in self.finding.judges)

    @property
    def meets_targets(self) -> bool:
        return all(each.result == MET for each in self.checks)

    @property
    def cost(self) -> float:
        """How far it is from the targets other than fairness."""
        return -sum(each.room.value for each in costs(self.checks))


@dataclass(frozen=True)
class FixSearch:
    rules: GameRules
    # What length and skill are compared with, where that is not `rules`.
    baseline: GameRules | None
    targets: Targets
    allowed: list[Switches]
    most_changes: int
    jury: VariantEvaluator

    @property
    def effort(self) -> float:
        """The search's games, in those of one shortlisted change."""
        pairs = min(_MOST_TRIED, _BEAM * len(self.allowed))
        glances = len(self.allowed) + pairs * (self.most_changes - 1)
        return glances / _GLANCE + self.most_changes * (_SECOND_LOOK / _LOOK + 2 * _SHORTLIST)

    def shortlist(self, games: int) -> tuple[list[Change], list[Change]]:
        """All that was screened, and a closer look at the best, after the rules as they are.

        Both play training deals, which leaves the evaluation deals fresh for the confirmation.
        """
        screened: list[Change] = []
        finalists: list[tuple[int, Switches]] = [(0, {})]
        beam: list[Switches] = [{}]
        for size in range(1, self.most_changes + 1):
            tried = [(size, each) for each in self._extended(beam, screened)]
            if not tried:
                break  # The switches that may move allow no change of this size.
            self.jury.bench.say(f"Screening {len(tried)} sets of rules with {size} changed.")
            found = self._screen(tried, max(games // _GLANCE, 50), f"screen-{size}", 0)
            screened += found
            again = [(size, change.switches) for change in self._best(found, _SECOND_LOOK)]
            found = self._screen(again, max(games // _LOOK, 50), f"again-{size}", 2**61)
            beam = [change.switches for change in self._best(found, _BEAM)[:_BEAM]]
            finalists += [(size, change.switches) for change in self._best(found, _SHORTLIST)]
        self.jury.bench.say(f"Looking closely at the best {len(finalists) - 1}.")
        jury, variants = self.jury.reseeded(2**62), self.variants(finalists)
        findings = jury.shortlisted(variants + self.references, games)
        return screened, self.changes(finalists, findings)

    @property
    def references(self) -> list[Variant]:
        return [Variant(BASELINE, self.baseline)] if self.baseline else []

    def variants(self, tried: Sequence[tuple[int, Switches]]) -> list[Variant]:
        return [
            Variant(
                switches_text(switches) or AS_THEY_ARE, applied(self.rules, switches) or self.rules
            )
            for _, switches in tried
        ]

    def changes(self, tried: Sequence[tuple[int, Switches]], found: list[Finding]) -> list[Change]:
        """After the findings of `tried` may come one to compare them with."""
        before = next(
            (f for f in reversed(found) if f.variant.name in (BASELINE, AS_THEY_ARE)), None
        )
        return [
            Change(*each, finding, check(finding, before, self.targets))
            for each, finding in zip(tried, found, strict=False)
        ]

    def best_of(self, shortlist: Sequence[Change]) -> Change:
        """The smallest change that seems fair at a bearable cost; else the fairest such change."""

        def rank(change: Change) -> tuple[float, float, float]:
            # It must have room to spare, or fresh deals would seldom confirm it.
            likely = change.unfairness + max(change.bound - change.unfairness, 0) / 2
            fair = likely <= (self.targets.fairness or 0) / 100
            return change.cost, change.size if fair else float("inf"), change.unfairness

        return min(shortlist, key=rank)

    def _best(self, found: list[Change], count: int) -> list[Change]:
        """And the fairest, whatever it costs, since a further rule may take the cost away."""
        best = sorted(found, key=lambda change: (change.cost, change.unfairness))
        fairest = sorted(best, key=lambda change: change.unfairness)[:1]
        return best[:count] + [each for each in fairest if best.index(each) >= count]

    def _extended(self, beam: list[Switches], screened: list[Change]) -> list[Switches]:
        """Each of the beam with one more house rule, where that gives new and valid rules."""
        seen = {self.rules, *(change.finding.variant.rules for change in screened)}
        alone = {change.finding.variant.rules: change.unfairness for change in screened}
        found: list[tuple[float, Switches]] = []
        for switches in beam:
            for rule in self.allowed:
                rules = applied(self.rules, switches | rule)
                if rules and not switches.keys() & rule.keys() and rules not in seen:
                    seen.add(rules)
                    promise = alone.get(applied(self.rules, rule) or self.rules, 0.0)
                    found.append((promise, differences(rules, self.rules)))
        if screened:
            found = sorted(found, key=lambda each: each[0])[:_MOST_TRIED]
        return [switches for _, switches in found]

    def _screen(
        self, tried: list[tuple[int, Switches]], games: int, stage: str, salt: int
    ) -> list[Change]:
        """Each look has deals of its own, since those that reach it had luck on their side."""
        variants = self.variants(tried) + (self.references or self.variants([(0, {})]))
        jury = self.jury.reseeded(salt)
        judges = [cell for cell in jury.ladder.cells(variants) if cell.judge]
        cells = [cell.with_games(games).without_turn_order() for cell in judges]
        return self.changes(tried, Finding.each(variants, jury.bench.play(cells, stage, TRAINING)))
