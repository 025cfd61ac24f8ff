"""A beam search over house rules, for the smallest change that meets the targets.

Each size of change is screened on few games, and the best are screened again on more. That is the
idea of successive halving: Jamieson and Talwalkar (2016), "Non-stochastic Best Arm Identification
and Hyperparameter Optimization".
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from mutant_env.deals import TRAINING
from mutant_env.protocol import GameRules
from mutant_env.switches import differing_switches
from mutant_experiments.config.figures import FAIRNESS
from mutant_experiments.config.targets import Targets
from mutant_experiments.config.variants import Variant
from mutant_experiments.studies.balance.analysis.finalists import FINALISTS
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.analysis.target_checks import (
    MET,
    TargetCheck,
    check_targets,
    unmet_secondary_targets,
)
from mutant_experiments.studies.balance.analysis.variant_evaluator import VariantEvaluator
from mutant_experiments.studies.balance.fix.house_rules import (
    Switches,
    add_house_rule,
    apply_switches,
    change_text,
)

# Raise this whenever a seed would lead the search to other rules. A stored search keeps its games
# by their place in the search, so one of another version cannot be resumed.
FIX_SEARCH_VERSION = 4
UNCHANGED_RULES = "the rules as they are"
BASELINE = "the baseline"
# A candidate that is yet to be played: how many house rules it takes, and the switches they set.
Proposal = tuple[int, Switches]
NO_CHANGE: Proposal = (0, {})
# Of each size: how many candidates are screened again, are extended, and are shortlisted.
# The fairest goes on as well, if it is not among them.
_RESCREENED = 12
_BEAM_WIDTH = 3
_SHORTLISTED = 4
# The first and the second screen have this many times fewer games than the shortlist.
_FIRST_SCREEN_DIVISOR = 10
_SECOND_SCREEN_DIVISOR = 3
_MIN_SCREEN_GAMES = 50
# In the budget, a shortlisted candidate counts this many times. Beside the target levels it plays
# the other levels and a skill test, and the factor is a chosen allowance.
_SHORTLIST_WEIGHT = 2
# These change the seed, so that each round of the search plays other deals.
_FIRST_SCREEN_SALT = 0
_SECOND_SCREEN_SALT = 2**61
_SHORTLIST_SALT = 2**62
_FINALISTS_SALT = 2**61 + 2**62
# This is added to both screens' salts for each house rule after the first.
_SIZE_SALT = 2**56
# The most candidates of each size above one.
_MAX_EXTENSIONS = 100


@dataclass(frozen=True)
class Candidate:
    """A combination of house rules, with what its games showed.

    Attributes:
        size: How many house rules it takes. The unchanged rules have size 0.
        switches: The switches that they set.
        finding: The games' results.
        checks: How those results fare against the targets.
    """

    size: int
    switches: Switches
    finding: Finding
    checks: list[TargetCheck]

    @property
    def unfairness(self) -> float:
        """The unfairness at the least fair target level. A level with no verdict counts as 1."""
        by_level = [level.fairness for level in self.finding.target_levels]
        return max(
            1.0 if fairness.no_verdict_reason else fairness.unfairness for fairness in by_level
        )

    @property
    def unfairness_bound(self) -> float:
        """The largest distance from fair that the target levels' intervals leave possible."""
        return max(level.fairness.unfairness_bound for level in self.finding.target_levels)

    @property
    def meets_targets(self) -> bool:
        """Whether every target is shown to be met."""
        return all(check.result == MET for check in self.checks)

    @property
    def target_shortfall(self) -> float:
        """The summed slack by which it misses the targets other than fairness, or 0."""
        return -sum(check.slack.value for check in unmet_secondary_targets(self.checks))


@dataclass(frozen=True)
class FixSearch:
    """Screens combinations of house rules, and chooses one.

    Attributes:
        rules: The rules to change.
        baseline: What relative targets are compared with, where that is not `rules`.
        targets: What the new rules must meet.
        allowed: The house rules that may be tried.
        most_changes: The most house rules in one candidate.
        evaluator: Plays the candidates.
    """

    rules: GameRules
    baseline: GameRules | None
    targets: Targets
    allowed: list[Switches]
    most_changes: int
    evaluator: VariantEvaluator

    @property
    def relative_game_budget(self) -> float:
        """The games of the whole search, as a multiple of one shortlisted candidate's."""
        extensions = min(_MAX_EXTENSIONS, (_BEAM_WIDTH + 1) * len(self.allowed))
        screened = len(self.allowed) + extensions * (self.most_changes - 1)
        return screened / _FIRST_SCREEN_DIVISOR + self.most_changes * (
            _RESCREENED / _SECOND_SCREEN_DIVISOR + _SHORTLIST_WEIGHT * _SHORTLISTED
        )

    def shortlist(self, games: int) -> tuple[list[Candidate], list[Candidate]]:
        """Screen the candidates of each size, and play the best again at every level.

        All of this uses training deals, which leaves the evaluation deals fresh for the
        confirmation.

        Args:
            games: The games for each shortlisted candidate. The screens play fractions of this.

        Returns:
            All that were screened, and the shortlist, which begins with the unchanged rules.
        """
        first_games = max(games // _FIRST_SCREEN_DIVISOR, _MIN_SCREEN_GAMES)
        second_games = max(games // _SECOND_SCREEN_DIVISOR, _MIN_SCREEN_GAMES)
        screened: list[Candidate] = []
        finalists: list[Proposal] = [NO_CHANGE]
        beam: list[Switches] = [{}]
        for size in range(1, self.most_changes + 1):
            proposals = [(size, switches) for switches in self._extend(beam, screened)]
            if not proposals:
                break  # The switches that may move allow no change of this size.
            sets = "1 set" if len(proposals) == 1 else f"{len(proposals)} sets"
            self.evaluator.runner.print_status(f"Screening {sets} of rules with {size} changed.")
            size_salt = (size - 1) * _SIZE_SALT
            results = self._screen(
                proposals, first_games, f"screen-{size}", _FIRST_SCREEN_SALT + size_salt
            )
            if not results:
                break  # The agents play none of these rules.
            screened += results
            survivors = self._select_best(results, _RESCREENED)
            results = self._screen(
                survivors, second_games, f"again-{size}", _SECOND_SCREEN_SALT + size_salt
            )
            beam = [switches for _, switches in self._select_best(results, _BEAM_WIDTH)]
            finalists += self._select_best(results, _SHORTLISTED)
        self.evaluator.runner.print_status(f"Looking closely at the best {len(finalists) - 1}.")
        evaluator = self.evaluator.with_seed_salt(_SHORTLIST_SALT)
        findings = evaluator.evaluate_shortlist(
            self.variants(finalists) + self.baseline_variants, games
        )
        return screened, self.candidates(finalists, findings)

    @property
    def baseline_variants(self) -> list[Variant]:
        """The baseline rules as a list of one variant, or an empty list."""
        return [Variant(BASELINE, self.baseline)] if self.baseline else []

    def variants(self, proposals: Sequence[Proposal]) -> list[Variant]:
        """Apply each proposal to the rules, and name the variant after its switches."""
        return [
            Variant(
                change_text(self.rules, switches, self.allowed) or UNCHANGED_RULES,
                apply_switches(self.rules, switches) or self.rules,
            )
            for _, switches in proposals
        ]

    def candidates(self, proposals: Sequence[Proposal], findings: list[Finding]) -> list[Candidate]:
        """Check each proposal's finding against the targets.

        A proposal that no agent would play has no finding, and is left out.
        """
        by_name = {finding.variant.name: finding for finding in findings}
        baseline = by_name.get(BASELINE) or by_name.get(UNCHANGED_RULES)
        return [
            Candidate(*proposal, finding, check_targets(finding, baseline, self.targets))
            for proposal, variant in zip(proposals, self.variants(proposals), strict=True)
            if (finding := by_name.get(variant.name))
        ]

    def choose_best(self, shortlist: Sequence[Candidate]) -> Candidate:
        """Choose the candidate to confirm.

        Prefer the least shortfall on the targets other than fairness. Then prefer those that are
        fair with room to spare, since fresh deals would seldom confirm the others. Among those,
        prefer room on the other targets, and then the fewest changes. Last comes the fairest.
        """

        def rank(candidate: Candidate) -> tuple[float, float, float, float]:
            tight = [check.target for check in candidate.checks if not check.has_room]
            if FAIRNESS.key in tight:
                return candidate.target_shortfall, math.inf, math.inf, candidate.unfairness
            return candidate.target_shortfall, len(tight), candidate.size, candidate.unfairness

        return min(shortlist, key=rank)

    def practise_finalists(self, shortlist: Sequence[Candidate], games: int) -> list[Candidate]:
        """Practise the best candidates, and return how they fare with those players.

        The one that was best before practice comes first. Without a default practice, or without
        two candidates to choose from, the list is empty.
        """
        plan, finalists = self.evaluator.skill_levels.practice, [self.choose_best(shortlist)]
        while len(finalists) < min(FINALISTS, len(shortlist)):
            others = [each for each in shortlist if all(each is not one for one in finalists)]
            finalists.append(self.choose_best(others))
        proposals = [(candidate.size, candidate.switches) for candidate in finalists]
        practised = [each for each in self.variants(proposals) if plan.applies_to(each.rules)]
        if plan.train_seeds or not practised or len(finalists) == 1:
            return []
        references = self.baseline_variants
        if not references and NO_CHANGE not in proposals:
            references = self.variants([NO_CHANGE])
        findings = self.evaluator.with_seed_salt(_FINALISTS_SALT).evaluate_shortlist(
            self.variants(proposals) + references, games, "finalists", practised
        )
        return self.candidates(proposals, findings)

    def _select_best(self, candidates: list[Candidate], count: int) -> list[Proposal]:
        """Keep the best `count`, and also the fairest, whose shortfall a further rule may cure."""
        ranked = sorted(
            candidates, key=lambda candidate: (candidate.target_shortfall, candidate.unfairness)
        )
        kept = ranked[:count]
        fairest = min(ranked, key=lambda candidate: candidate.unfairness)
        if fairest not in kept:
            kept.append(fairest)
        return [(candidate.size, candidate.switches) for candidate in kept]

    def _extend(self, beam: list[Switches], screened: list[Candidate]) -> list[Switches]:
        """Add one house rule to each member of the beam, where that gives new and valid rules.

        If there are too many, those are kept whose added rule did best alone.
        """
        seen = {self.rules, *(candidate.finding.variant.rules for candidate in screened)}
        distance_by_rules = {
            candidate.finding.variant.rules: candidate.unfairness + candidate.target_shortfall
            for candidate in screened
        }
        extensions: list[tuple[float, Switches]] = []
        for switches in beam:
            for rule in self.allowed:
                rules = add_house_rule(self.rules, switches, rule)
                if rules and rules not in seen:
                    seen.add(rules)
                    alone = apply_switches(self.rules, rule) or self.rules
                    priority = distance_by_rules.get(alone, 0.0)
                    extensions.append((priority, differing_switches(rules, self.rules)))
        if screened:
            extensions = sorted(extensions, key=lambda extension: extension[0])[:_MAX_EXTENSIONS]
        return [switches for _, switches in extensions]

    def _screen(
        self, proposals: list[Proposal], games: int, stage: str, salt: int
    ) -> list[Candidate]:
        """Play the proposals at the target levels only.

        Each screen has deals of its own, since those that reach it had luck on their side.
        """
        variants = self.variants(proposals) + (self.baseline_variants or self.variants([NO_CHANGE]))
        evaluator = self.evaluator.with_seed_salt(salt)
        conditions = [
            condition.with_games(games).first_rotation_only()
            for condition in evaluator.skill_levels.conditions(variants)
            if condition.must_meet_targets
        ]
        levels = evaluator.runner.play(conditions, stage, TRAINING)
        findings = Finding.for_variants(variants, levels)
        return self.candidates(proposals, evaluator.with_further_figures(findings, stage, TRAINING))
