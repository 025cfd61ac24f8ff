"""Searching the switches for the smallest change that meets the targets."""

from collections.abc import Sequence
from dataclasses import dataclass

from mutant_env.deals import TRAINING
from mutant_env.protocol import GameRules
from mutant_env.switches import differing_switches, switches_text
from mutant_experiments.config.rule_files import Variant
from mutant_experiments.config.targets import Targets
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.analysis.target_checks import (
    MET,
    TargetCheck,
    check_targets,
    unmet_secondary_targets,
)
from mutant_experiments.studies.balance.analysis.variant_evaluator import VariantEvaluator
from mutant_experiments.studies.balance.fix.house_rules import Switches, apply_switches

# Raise this whenever a seed would lead the search to other rules. A stored search keeps its games
# by their place in the search, so one of another version cannot be resumed.
SEARCH_VERSION = 2
UNCHANGED_RULES = "the rules as they are"
BASELINE = "the baseline"
# Of each size: how many changes get a second look, are extended by one more, and are shortlisted.
_RESCREENED, _BEAM_WIDTH, _SHORTLISTED = 12, 3, 4
# The first and the second look have this much fewer games than the shortlist.
_FIRST_SCREEN_DIVISOR, _SECOND_SCREEN_DIVISOR = 10, 3
# Of each size above one.
_MAX_EXTENSIONS = 100


@dataclass(frozen=True)
class Candidate:
    """Some house rules, and what they did."""

    # How many house rules it takes.
    size: int
    switches: Switches
    finding: Finding
    checks: list[TargetCheck]

    @property
    def unfairness(self) -> float:
        """At the least fair of the judges. One without a verdict could hide anything."""
        found = [level.fairness for level in self.finding.target_levels]
        return max(1.0 if each.no_verdict_reason else each.unfairness for each in found)

    @property
    def unfairness_bound(self) -> float:
        """The largest distance from fair that the judges' intervals leave possible."""
        return max(level.fairness.unfairness_bound for level in self.finding.target_levels)

    @property
    def meets_targets(self) -> bool:
        return all(each.result == MET for each in self.checks)

    @property
    def cost(self) -> float:
        """How far it is from the targets other than fairness."""
        return -sum(each.slack.value for each in unmet_secondary_targets(self.checks))


@dataclass(frozen=True)
class FixSearch:
    rules: GameRules
    # What length and skill are compared with, where that is not `rules`.
    baseline: GameRules | None
    targets: Targets
    allowed: list[Switches]
    most_changes: int
    evaluator: VariantEvaluator

    @property
    def effort(self) -> float:
        """The search's games, in those of one shortlisted change."""
        pairs = min(_MAX_EXTENSIONS, _BEAM_WIDTH * len(self.allowed))
        glances = len(self.allowed) + pairs * (self.most_changes - 1)
        return glances / _FIRST_SCREEN_DIVISOR + self.most_changes * (
            _RESCREENED / _SECOND_SCREEN_DIVISOR + 2 * _SHORTLISTED
        )

    def shortlist(self, games: int) -> tuple[list[Candidate], list[Candidate]]:
        """All that was screened, and a closer look at the best, after the rules as they are.

        Both play training deals, which leaves the evaluation deals fresh for the confirmation.
        """
        screened: list[Candidate] = []
        finalists: list[tuple[int, Switches]] = [(0, {})]
        beam: list[Switches] = [{}]
        for size in range(1, self.most_changes + 1):
            tried = [(size, each) for each in self._extended(beam, screened)]
            if not tried:
                break  # The switches that may move allow no change of this size.
            self.evaluator.runner.say(f"Screening {len(tried)} sets of rules with {size} changed.")
            found = self._screen(
                tried, max(games // _FIRST_SCREEN_DIVISOR, 50), f"screen-{size}", 0
            )
            screened += found
            again = [(size, change.switches) for change in self._best(found, _RESCREENED)]
            found = self._screen(
                again, max(games // _SECOND_SCREEN_DIVISOR, 50), f"again-{size}", 2**61
            )
            beam = [change.switches for change in self._best(found, _BEAM_WIDTH)[:_BEAM_WIDTH]]
            finalists += [(size, change.switches) for change in self._best(found, _SHORTLISTED)]
        self.evaluator.runner.say(f"Looking closely at the best {len(finalists) - 1}.")
        evaluator, variants = self.evaluator.with_seed_salt(2**62), self.variants(finalists)
        findings = evaluator.evaluate_shortlist(variants + self.references, games)
        return screened, self.changes(finalists, findings)

    @property
    def references(self) -> list[Variant]:
        return [Variant(BASELINE, self.baseline)] if self.baseline else []

    def variants(self, tried: Sequence[tuple[int, Switches]]) -> list[Variant]:
        return [
            Variant(
                switches_text(switches) or UNCHANGED_RULES,
                apply_switches(self.rules, switches) or self.rules,
            )
            for _, switches in tried
        ]

    def changes(
        self, tried: Sequence[tuple[int, Switches]], found: list[Finding]
    ) -> list[Candidate]:
        """After the findings of `tried` may come one to compare them with."""
        before = next(
            (f for f in reversed(found) if f.variant.name in (BASELINE, UNCHANGED_RULES)), None
        )
        return [
            Candidate(*each, finding, check_targets(finding, before, self.targets))
            for each, finding in zip(tried, found, strict=False)
        ]

    def choose_best(self, shortlist: Sequence[Candidate]) -> Candidate:
        """The smallest change that seems fair at a bearable cost; else the fairest such change."""

        def rank(change: Candidate) -> tuple[float, float, float]:
            # It must have room to spare, or fresh deals would seldom confirm it.
            likely = change.unfairness + max(change.unfairness_bound - change.unfairness, 0) / 2
            fair = likely <= (self.targets.fairness or 0) / 100
            return change.cost, change.size if fair else float("inf"), change.unfairness

        return min(shortlist, key=rank)

    def _best(self, found: list[Candidate], count: int) -> list[Candidate]:
        """And the fairest, whatever it costs, since a further rule may take the cost away."""
        best = sorted(found, key=lambda change: (change.cost, change.unfairness))
        fairest = sorted(best, key=lambda change: change.unfairness)[:1]
        return best[:count] + [each for each in fairest if best.index(each) >= count]

    def _extended(self, beam: list[Switches], screened: list[Candidate]) -> list[Switches]:
        """Each of the beam with one more house rule, where that gives new and valid rules."""
        seen = {self.rules, *(change.finding.variant.rules for change in screened)}
        alone = {change.finding.variant.rules: change.unfairness for change in screened}
        found: list[tuple[float, Switches]] = []
        for switches in beam:
            for rule in self.allowed:
                rules = apply_switches(self.rules, switches | rule)
                if rules and not switches.keys() & rule.keys() and rules not in seen:
                    seen.add(rules)
                    promise = alone.get(apply_switches(self.rules, rule) or self.rules, 0.0)
                    found.append((promise, differing_switches(rules, self.rules)))
        if screened:
            found = sorted(found, key=lambda each: each[0])[:_MAX_EXTENSIONS]
        return [switches for _, switches in found]

    def _screen(
        self, tried: list[tuple[int, Switches]], games: int, stage: str, salt: int
    ) -> list[Candidate]:
        """Each look has deals of its own, since those that reach it had luck on their side."""
        variants = self.variants(tried) + (self.references or self.variants([(0, {})]))
        evaluator = self.evaluator.with_seed_salt(salt)
        target_levels = [
            condition
            for condition in evaluator.skill_levels.conditions(variants)
            if condition.is_target_level
        ]
        conditions = [
            condition.with_games(games).without_turn_order() for condition in target_levels
        ]
        return self.changes(
            tried, Finding.each(variants, evaluator.runner.play(conditions, stage, TRAINING))
        )
