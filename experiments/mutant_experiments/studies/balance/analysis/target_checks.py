"""Whether a set of rules meets a designer's targets."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from mutant_experiments.config.figures import EFFECT_PREFIX, Figure, Source, Unit, figure_phrase
from mutant_experiments.config.limits import Limit
from mutant_experiments.config.names import find_name
from mutant_experiments.config.targets import USUAL_TARGETS, Target, Targets
from mutant_experiments.reports.formatting import (
    capitalize_first,
    join_with_and,
    points_text,
    signed_points_text,
)
from mutant_experiments.stats.intervals import Estimate, difference
from mutant_experiments.studies.balance.analysis.findings import Finding, StudyFindings
from mutant_experiments.studies.balance.metrics.fairness import MIN_GAMES_FOR_VERDICT, max_distance
from mutant_experiments.studies.balance.metrics.figure_text import estimate_text, value_text
from mutant_experiments.studies.balance.running.conditions import LevelResult

MET, MISSED, UNSURE, NO_VERDICT = "met", "missed", "too close to tell", "no verdict"
# Above this share of unfinished games, a report must speak of them.
NOTABLE_UNFINISHED = 0.01
# The slack of a level with no verdict, which could hide any unfairness.
_WORST_SLACK = Estimate(-1.0, -1.0, -1.0)
_NO_VERDICT_FAULT = "a level with no verdict"
_NOT_MEASURED = "nothing to count"
_EXACTLY_ZERO = Estimate(0.0, 0.0, 0.0)
# By a target, and whether its figure is too high: the faults that have plainer words than usual.
_FAULTS = {
    ("length", True): "games that are too long",
    ("length", False): "games that are too short",
    ("skill", False): "less reward for skill",
}


@dataclass(frozen=True)
class TargetCheck:
    """How one target fares at one skill level.

    Attributes:
        target: The target's key in the rule file.
        level: The level's name.
        requirement: What the target asks, in words.
        measured: What the games gave, in words.
        fault: What is wrong if it is missed, to follow "it has".
        slack: How far the figure is from its limit, which is positive if the target is met. For a
            share or points it is a difference of rates. For a count it is relative: the difference,
            divided by the larger of the count and its limit.
        decidable: False if the games, or the finished games, are too few for any answer.
        stands_for_no_verdict: Whether this takes the place of the fairness checks at a level that
            gives no verdict.
        estimate: What the games gave, if anything.
    """

    target: str
    level: str
    requirement: str
    measured: str
    fault: str
    slack: Estimate
    decidable: bool = True
    stands_for_no_verdict: bool = False
    estimate: Estimate | None = None

    @property
    def has_room(self) -> bool:
        """Whether it is still met halfway to the worse end of its interval, a chosen margin."""
        return self.slack.value + self.slack.low >= 0

    @property
    def result(self) -> str:
        """`MET` or `MISSED` if the whole interval says so, and else `UNSURE` or `NO_VERDICT`."""
        if not self.decidable:
            return NO_VERDICT
        if self.slack.high < 0:
            return MISSED
        return MET if self.slack.low >= 0 else UNSURE

    def row(self) -> dict[str, Any]:
        """Return the check as a row of targets.csv."""
        texts = {"target": self.target, "level": self.level, "wanted": self.requirement}
        numbers = vars(self.estimate) if self.estimate else dict.fromkeys(["value", "low", "high"])
        return texts | {"found": self.measured, "result": self.result} | numbers


def check_targets(
    finding: Finding, baseline: Finding | None, targets: Targets
) -> list[TargetCheck]:
    """Check each target at each of the finding's target levels.

    A target that is relative to the baseline is passed over where the baseline has no games to
    compare with. `refuse_impossible_targets` sees that this never happens to a stated one.
    """
    checks = []
    for level in finding.target_levels:
        old = _baseline_level(level, baseline)
        level_checks: list[TargetCheck] = []
        for target in targets.stated():
            if target.figure.source == Source.SKILL or (target.limit.relative and old is None):
                continue
            if target.figure.source == Source.SEATS:
                level_checks += _check_fairness(target, level, old)
            else:
                estimate, old_estimate = (_estimate(target.figure, each) for each in (level, old))
                phrase = figure_phrase(target.figure, finding.variant.rules)
                figure = dataclasses.replace(target.figure, phrase=phrase)
                named_target = dataclasses.replace(target, figure=figure)
                level_checks += _check_figure(named_target, level.name, estimate, old_estimate)
        if level.fairness.games < MIN_GAMES_FOR_VERDICT:
            level_checks = [dataclasses.replace(check, decidable=False) for check in level_checks]
        checks += level_checks
    return checks + _check_skill(finding, baseline, targets)


def unmet_secondary_targets(checks: Sequence[TargetCheck]) -> list[TargetCheck]:
    """Select the checks, other than of fairness, whose point estimates miss their targets.

    A choice between rules cannot wait for proof. One fairness check is selected too: that of a
    level with no verdict, since its games do not end or are too few.
    """
    unmet = (check for check in checks if check.slack.value < 0)
    return [check for check in unmet if check.target != "fairness" or check.stands_for_no_verdict]


def aims(checks: Sequence[TargetCheck]) -> list[TargetCheck]:
    """Select one check for each target on a figure that is not among the usual four."""
    by_target = {check.target: check for check in checks if check.target not in USUAL_TARGETS}
    return list(by_target.values())


def faults(checks: Sequence[TargetCheck]) -> list[str]:
    """List the checks' faults, each once."""
    return list(dict.fromkeys(check.fault for check in checks))


def hedged_faults(checks: Sequence[TargetCheck]) -> list[str]:
    """List the checks' faults, with a "perhaps" before each that may be chance."""
    shown = faults(
        [check for check in checks if check.result == MISSED or check.stands_for_no_verdict]
    )
    return shown + [f"perhaps {fault}" for fault in faults(checks) if fault not in shown]


def missed(checks: Sequence[TargetCheck]) -> list[TargetCheck]:
    """Select the checks whose targets are shown to be missed."""
    return [check for check in checks if check.result == MISSED]


def shortfall_text(checks: Sequence[TargetCheck]) -> str | None:
    """Say what keeps the rules from meeting all targets, as a clause, or return None."""
    unsure = dict.fromkeys(_target_name(check.target) for check in checks if check.result == UNSURE)
    shown = faults(missed(checks))
    for check in checks:
        if check.result == NO_VERDICT:
            shown.append(check.fault if check.measured == _NOT_MEASURED else _NO_VERDICT_FAULT)
    if shown:
        return f"the game has {join_with_and(list(dict.fromkeys(shown)))}"
    if not unsure:
        return None
    targets = "targets" if len(unsure) > 1 else "target"
    return f"too few games were played to judge the {targets} for {join_with_and(list(unsure))}"


def _target_name(key: str) -> str:
    if key.startswith(EFFECT_PREFIX):
        return f"“{key.removeprefix(EFFECT_PREFIX)}”"
    return key.replace("_", " ")


def _baseline_level(level: LevelResult, baseline: Finding | None) -> LevelResult | None:
    """Find the same agent's games under the baseline.

    A trained agent that has none is compared with the baseline's strongest target level.
    """
    if baseline is None:
        return None
    return baseline.levels.get(
        level.name, baseline.target_levels[-1] if level.condition.trained else None
    )


def _estimate(figure: Figure, level: LevelResult | None) -> Estimate | None:
    """Look up a level's figure. An effect that its rules do not have happens exactly never."""
    if level is None:
        return None
    if not figure.key.startswith(EFFECT_PREFIX):
        return level.figures.get(figure.key)
    key = find_name(figure.key, level.measures)
    return level.measures[key] if key else _EXACTLY_ZERO


def _check_fairness(
    target: Target, level: LevelResult, old: LevelResult | None
) -> Iterator[TargetCheck]:
    """Check the seats, and each role that is dealt to them, such as the heroes."""
    most, relative = target.limit.most or 0.0, target.limit.relative
    if level.fairness.no_verdict_reason or (relative and old and old.fairness.no_verdict_reason):
        yield TargetCheck(
            target.key,
            level.name,
            f"Seats within {'their limit' if relative else points_text(most)} of fair",
            NO_VERDICT,
            _NO_VERDICT_FAULT,
            _WORST_SLACK,
            decidable=False,
            stands_for_no_verdict=True,
        )
        return
    old_distances = _distances_from_fair(old) if old else {}
    for (heading, noun), distances in _distances_from_fair(level).items():
        found, old_found = max_distance(distances), None
        if relative and (heading, noun) not in old_distances:
            continue
        if relative:
            old_found = found if old is level else max_distance(old_distances[heading, noun])
        limit, excess = _excess_over(found, most, old_found)
        # Of two that mirror each other, the leading one is shown.
        furthest = max(distances, key=lambda each: (round(abs(each.value), 9), each.value))
        yield TargetCheck(
            target.key,
            level.name,
            f"{heading} within {points_text(limit)} of fair{_baseline_note(target.limit, most)}",
            signed_points_text(furthest),
            f"a {noun} more than {points_text(limit)} from fair",
            excess.times(-1),
            estimate=found,
        )


def _distances_from_fair(level: LevelResult) -> dict[tuple[str, str], list[Estimate]]:
    """Return the distances of the seats and of each dealt role, by their heading and noun."""
    distances = {("Seats", "seat"): level.fairness.distances}
    for role in level.condition.variant.rules.roles():
        if (rates := level.roles.get(role.name)) and not role.tied_to_seats:
            distances[role.heading, role.name] = list(rates.distances.values())
    return distances


def _check_skill(finding: Finding, baseline: Finding | None, targets: Targets) -> list[TargetCheck]:
    """Check the reward for skill, where it was measured. It belongs to no level of self-play."""
    old = baseline.skill_edge if baseline else None
    edge = old if baseline is finding else finding.skill_edge
    return [
        check
        for target in targets.stated()
        if target.figure.source == Source.SKILL and edge and (old or not target.limit.relative)
        for check in _check_figure(target, finding.skills[0].agent, edge, old)
    ]


def _check_figure(
    target: Target, level: str, estimate: Estimate | None, old: Estimate | None
) -> Iterator[TargetCheck]:
    """Check each bound of a target.

    Args:
        target: The figure and its limit.
        level: The name of the level that gave the estimate.
        estimate: The figure, or None if it is a share of something that never happened.
        old: The same under the baseline. It is the very same object for the baseline itself.
    """
    figure, limit = target.figure, target.limit
    subject = capitalize_first(figure.phrase)
    if estimate is None or (limit.relative and old is None):
        # Games that do not end are a fault of their own, which must not count twice.
        slack = _EXACTLY_ZERO if figure.per == "finished" else _WORST_SLACK
        fault = f"no figure for {figure.phrase}"
        yield TargetCheck(
            target.key, level, f"{subject}: {limit}", _NOT_MEASURED, fault, slack, decidable=False
        )
        return
    for sign, word, bound in ((-1, "at most", limit.most), (1, "at least", limit.least or None)):
        if bound is None:
            continue
        amount, excess = _excess_over(estimate, bound, old if limit.relative else None)
        if sign < 0 and amount == estimate.value == 0:
            excess = (
                _EXACTLY_ZERO  # No games could show that it is exactly 0, so none seen will do.
            )
        if sign > 0 and bound > 1 and limit.relative and amount == estimate.value == 0:
            excess = _WORST_SLACK  # It asks for more than the baseline has, and there was none.
        if figure.unit == Unit.COUNT:
            excess = excess.times(1 / (max(amount, estimate.value) or 1))
        amount_text = value_text(figure, amount) if limit.relative else limit.amount_text(amount)
        yield TargetCheck(
            target.key,
            level,
            f"{subject}: {word} {amount_text}{_baseline_note(limit, bound)}",
            estimate_text(figure, estimate),
            _fault_text(target, too_high=sign < 0),
            excess.times(sign),
            estimate=estimate,
        )


def _fault_text(target: Target, too_high: bool) -> str:
    """Say what is wrong if a bound is missed, to follow "it has"."""
    phrase = target.figure.phrase.removesuffix(" a game")
    if (target.key, too_high) in _FAULTS:
        return _FAULTS[target.key, too_high]
    if phrase.startswith("the "):
        return f"too {'high' if too_high else 'low'} a {phrase.removeprefix('the ')}"
    return f"too {'many' if too_high else 'few'} {phrase}"


def _excess_over(new: Estimate, bound: float, old: Estimate | None) -> tuple[float, Estimate]:
    """Return a bound's amount, and how far `new` is above it. With `old`, it is a multiple of that.

    If `old` is the very same estimate, the two share their error, and the excess is exact.
    """
    if old is None:
        return bound, new.minus(bound)
    if old is new:
        gap = (1 - bound) * abs(old.value)
        return bound * old.value, Estimate(gap, gap, gap)
    return bound * old.value, difference(new, old.times(bound))


def _baseline_note(limit: Limit, bound: float) -> str:
    return f" ({limit.amount_text(bound)} of the baseline's)" if limit.relative else ""


def stated_checks(study: StudyFindings, finding: Finding) -> list[TargetCheck]:
    """Check a finding against only the targets that the rule file states."""
    return check_targets(finding, study.baseline_finding(finding), study.rule_file.targets)


def drawbacks(study: StudyFindings, finding: Finding) -> list[str]:
    """List what a variant costs, by the stated targets and else by the default ones."""
    targets = study.rule_file.targets.fill_defaults(finding.variant.rules.side_count)
    faults = hedged_faults(
        unmet_secondary_targets(check_targets(finding, study.baseline_finding(finding), targets))
    )
    if any(level.mean("unfinished") > NOTABLE_UNFINISHED for level in finding.target_levels):
        return ["games that do not end", *faults]
    return faults
