"""Which figures differ between two sets of rules by more than noise, and which differ most.

A comparison of many variants on many figures would find some differences by chance. So all of its
intervals are widened by Bonferroni's rule, and rules that play alike show any change at all in at
most one study of twenty.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mutant_env.switches import differing_switches
from mutant_experiments.config.figures import Figure, Unit, figures_of
from mutant_experiments.runs.results import Rows
from mutant_experiments.stats.intervals import Estimate, difference
from mutant_experiments.stats.rankings import bonferroni_widening
from mutant_experiments.studies.balance.analysis.findings import Finding, StudyFindings
from mutant_experiments.studies.balance.metrics.fairness import MIN_GAMES_FOR_VERDICT
from mutant_experiments.studies.balance.running.conditions import LevelResult

# A change is measured against the larger of its two values, but at least against this. Otherwise
# a rare event that doubles would outrank all else.
_MIN_SCALE = {Unit.COUNT: 1.0, Unit.SHARE: 0.25, Unit.POINTS: 0.1}
# Players would not notice a change of a smaller `size`. It is a chosen limit.
MIN_NOTICEABLE_SIZE = 0.05


@dataclass(frozen=True)
class FigureChange:
    """How one figure differs between two sets of rules.

    Attributes:
        figure: The figure.
        old: Its value under the rules to compare with.
        new: Its value under the rules in question.
        change: The difference, with an interval that holds together with all others of its study.
    """

    figure: Figure
    old: float
    new: float
    change: Estimate

    @property
    def size(self) -> float:
        """The change as a part of the larger value, by which figures of all units are ranked."""
        scale = max(abs(self.old), abs(self.new), _MIN_SCALE[self.figure.unit])
        return abs(self.change.value) / scale

    @property
    def noticeable(self) -> bool:
        """Whether the change is both beyond noise and large enough for players to notice."""
        return bool(self.change.sign) and self.size >= MIN_NOTICEABLE_SIZE

    def row(self) -> dict[str, Any]:
        """Return the change as columns of a table. Shares and points are fractions of 1."""
        values = {"figure": self.figure.key, "old": self.old, "new": self.new}
        return values | self.change.columns("change") | {"shown": bool(self.change.sign)}


def largest_changes(changes: Sequence[FigureChange]) -> list[FigureChange]:
    """Select the noticeable changes of the figures that are not minor, the largest first."""
    selected = (change for change in changes if change.noticeable and not change.figure.minor)
    return sorted(selected, key=lambda change: -change.size)


@dataclass(frozen=True)
class Comparison:
    """How one set of rules differs from another, with the same agent in every seat of both.

    Attributes:
        finding: The rules in question.
        reference: The rules to compare with.
        level: The name of the strongest level that played both.
        changes: One for each figure that both have.
    """

    finding: Finding
    reference: Finding
    level: str
    changes: list[FigureChange]


def compare_figures(pairs: Sequence[tuple[Finding, Finding]]) -> list[Comparison]:
    """Compare each finding with its reference, with intervals that hold together for all pairs."""
    measured = []
    for finding, reference in pairs:
        if levels := _strongest_common_level(finding, reference):
            new, old = finding.figures_at(levels[0]), reference.figures_at(levels[1])
            estimates = {key: (new[key], old[key]) for key in new if key in old}
            measured.append((finding, reference, levels[0].name, estimates))
    widening = bonferroni_widening(sum(len(estimates) for *_, estimates in measured))
    comparisons = []
    for finding, reference, level, estimates in measured:
        figures = figures_of(finding.variant.rules)
        changes = [
            FigureChange(
                figures[key], old.value, new.value, _widened(difference(new, old), widening)
            )
            for key, (new, old) in estimates.items()
        ]
        comparisons.append(Comparison(finding, reference, level, changes))
    return comparisons


def study_comparisons(study: StudyFindings) -> list[Comparison]:
    """Compare each of a study's variants with the rules that it is a variation of.

    Those are the baseline for its table. But if all variants share changes of the file's own, the
    baseline would show those changes each time. Then it is the variant at that table that has only
    the file's rules, or else the first. If the variants only differ in their tables, it is the
    first of all.
    """
    first, *others = findings = study.findings
    shares_changes = bool(others) and study.rule_file.baseline is None and _share_changes(study)
    # A named variant that changes nothing comes first.
    plainest_first = sorted(
        findings,
        key=lambda finding: bool(
            study.rule_file.variants.get(finding.variant.point.get("variant", ""))
        ),
    )
    pairs = []
    for finding in findings:
        sides = finding.variant.rules.sides
        at_table = next(other for other in plainest_first if other.variant.rules.sides == sides)
        reference = at_table if shares_changes else study.baseline_finding(finding)
        if reference and reference is not finding:
            pairs.append((finding, reference))
    return compare_figures(pairs or [(finding, first) for finding in others])


def comparison_rows(comparisons: Sequence[Comparison]) -> Rows:
    """Tabulate the comparisons, with a row for each variant and figure, the largest first."""
    return [
        {"variant": comparison.finding.variant.name, "level": comparison.level}
        | {"compared_with": comparison.reference.variant.name}
        | change.row()
        for comparison in comparisons
        for change in sorted(comparison.changes, key=lambda change: -change.size)
    ]


def _share_changes(study: StudyFindings) -> bool:
    """Say whether every variant differs from its baseline in a switch that the file itself sets."""
    return all(
        differing_switches(rules, study.rule_file.baseline_for(rules)).keys()
        & study.rule_file.rules.keys() - study.rule_file.sweep.keys()
        for rules in (finding.variant.rules for finding in study.findings)
    )


def _strongest_common_level(
    finding: Finding, reference: Finding
) -> tuple[LevelResult, LevelResult] | None:
    for name in reversed(finding.levels):
        level, other = finding.levels[name], reference.levels.get(name)
        if other and min(level.fairness.games, other.fairness.games) >= MIN_GAMES_FOR_VERDICT:
            return level, other
    return None


def _widened(estimate: Estimate, factor: float) -> Estimate:
    value = estimate.value
    return Estimate(
        value, value - factor * (value - estimate.low), value + factor * (estimate.high - value)
    )
