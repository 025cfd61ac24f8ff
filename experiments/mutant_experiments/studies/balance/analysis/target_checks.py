"""Whether a set of rules meets a designer's targets."""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from mutant_experiments.config.targets import Targets, percent_to_fraction
from mutant_experiments.reports.formatting import (
    join_with_and,
    percent_text,
    points_text,
    signed_points_text,
)
from mutant_experiments.stats.intervals import Estimate, difference
from mutant_experiments.studies.balance.analysis.findings import Finding, StudyFindings
from mutant_experiments.studies.balance.analysis.side_bias import SideBias
from mutant_experiments.studies.balance.metrics.fairness import MIN_GAMES_FOR_VERDICT
from mutant_experiments.studies.balance.running.conditions import LevelResult

MET, MISSED, UNSURE, NO_VERDICT = "met", "missed", "too close to tell", "no verdict"
# Above this share of unfinished games, a report must speak of them.
NOTABLE_UNFINISHED = 0.01
# The slack of a level with no verdict, which could hide any unfairness.
_WORST_SLACK = Estimate(-1.0, -1.0, -1.0)
_NO_VERDICT_FAULT = "a level with no verdict"


@dataclass(frozen=True)
class TargetCheck:
    """How one target fares at one skill level.

    Attributes:
        target: The target's key in the rule file.
        level: The level's name.
        requirement: What the target asks, in words.
        measured: What the games gave, in words.
        fault: What is wrong if it is missed, to follow "it has".
        slack: How far the figure is from its limit, which is positive if the target is met. For
            fairness, shared wins and skill it is a difference of rates. For length it is relative:
            a difference of rounds, divided by the baseline's rounds for a percentage, by the
            measured rounds for an upper limit, and by the limit for a lower one.
        decidable: False if the games, or the finished games, are too few for any answer.
        stands_for_no_verdict: Whether this takes the place of the fairness checks at a level that
            gives no verdict.
    """

    target: str
    level: str
    requirement: str
    measured: str
    fault: str
    slack: Estimate
    decidable: bool = True
    stands_for_no_verdict: bool = False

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
        return texts | {"found": self.measured, "result": self.result}


def check_targets(
    finding: Finding, baseline: Finding | None, targets: Targets
) -> list[TargetCheck]:
    """Check each target at each of the finding's target levels.

    A target that is relative to the baseline is passed over where the baseline has no games to
    compare with. `refuse_impossible_relative_targets` sees that this never happens to a stated one.
    """
    checks = []
    for level in finding.target_levels:
        level_checks = [
            *_check_fairness(level, targets),
            *_check_length(level, _baseline_level(level, baseline), targets),
            *_check_shared_wins(level, targets),
        ]
        if level.fairness.games < MIN_GAMES_FOR_VERDICT:
            level_checks = [dataclasses.replace(check, decidable=False) for check in level_checks]
        checks += level_checks
    return checks + list(_check_skill(finding, baseline, targets))


def unmet_secondary_targets(checks: Sequence[TargetCheck]) -> list[TargetCheck]:
    """Select the checks, other than of fairness, whose point estimates miss their targets.

    A choice between rules cannot wait for proof. One fairness check is selected too: that of a
    level with no verdict, since its games do not end or are too few.
    """
    unmet = (check for check in checks if check.slack.value < 0)
    return [check for check in unmet if check.target != "fairness" or check.stands_for_no_verdict]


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
    """Say what keeps the rules from meeting all targets, to follow "it has", or return None."""
    unsure = dict.fromkeys(
        check.target.replace("_", " ") for check in checks if check.result == UNSURE
    )
    shown = faults(missed(checks))
    if any(check.result == NO_VERDICT for check in checks):
        shown.append(_NO_VERDICT_FAULT)
    if shown:
        return join_with_and(shown)
    return f"too few games to be sure of {join_with_and(list(unsure))}" if unsure else None


def _baseline_level(level: LevelResult, baseline: Finding | None) -> LevelResult | None:
    """Find the same agent's games under the baseline.

    A trained agent that has none is compared with the baseline's strongest target level.
    """
    if baseline is None:
        return None
    return baseline.levels.get(
        level.name, baseline.target_levels[-1] if level.condition.trained else None
    )


def _check_fairness(level: LevelResult, targets: Targets) -> Iterator[TargetCheck]:
    """Check the seats, and each role that is dealt to them, such as the heroes."""
    if targets.fairness is None:
        return
    limit, bias = targets.fairness / 100, SideBias([level])
    within = f"within {points_text(limit)} of fair"
    beyond = f"more than {points_text(limit)} from fair"
    seats = "fairness", level.name, f"Seats {within}"
    if level.fairness.no_verdict_reason:
        yield TargetCheck(
            *seats,
            NO_VERDICT,
            _NO_VERDICT_FAULT,
            _WORST_SLACK,
            decidable=False,
            stands_for_no_verdict=True,
        )
        return
    measured = signed_points_text(bias.distances[bias.furthest_side])
    yield TargetCheck(
        *seats, measured, f"a seat {beyond}", bias.max_distance.minus(limit).times(-1)
    )
    for role in level.condition.variant.rules.roles():
        if (rates := level.roles.get(role.name)) and not role.tied_to_seats:
            measured = signed_points_text(
                max(rates.distances.values(), key=lambda distance: abs(distance.value))
            )
            requirement, fault = f"{role.heading} {within}", f"a {role.name} {beyond}"
            slack = rates.max_distance.minus(limit).times(-1)
            yield TargetCheck("fairness", level.name, requirement, measured, fault, slack)


def _check_length(
    level: LevelResult, baseline: LevelResult | None, targets: Targets
) -> Iterator[TargetCheck]:
    """Check the mean rounds, against a share of the baseline's or against fixed limits."""
    rounds, (least, most) = level.measures["rounds"], targets.rounds
    measured = f"{rounds.value:.1f} ±{max(rounds.margin, 0.1):.1f}"
    if (share := percent_to_fraction(targets.length)) is not None and baseline:
        baseline_rounds = baseline.measures["rounds"]
        slack = _excess_over(rounds, baseline_rounds, share, baseline is level).times(
            -1 / baseline_rounds.value
        )
        limit = share * baseline_rounds.value
        requirement = f"At most {limit:.1f} rounds ({targets.length} of the baseline's)"
        yield TargetCheck(
            "length", level.name, requirement, measured, "games that are too long", slack
        )
    if most < math.inf:
        slack = rounds.minus(most).times(-1 / rounds.value)
        requirement = f"At most {most:g} rounds"
        yield TargetCheck(
            "length", level.name, requirement, measured, "games that are too long", slack
        )
    if least:
        slack = rounds.minus(least).times(1 / least)
        requirement = f"At least {least:g} rounds"
        yield TargetCheck(
            "length", level.name, requirement, measured, "games that are too short", slack
        )


def _check_shared_wins(level: LevelResult, targets: Targets) -> Iterator[TargetCheck]:
    if (most := percent_to_fraction(targets.shared_wins)) is None:
        return
    labels = "shared_wins", level.name, f"At most {targets.shared_wins} of wins shared"
    fault, no_slack = "too many shared wins", Estimate(0.0, 0.0, 0.0)
    if (shared := level.measures.get("shared_wins")) is None:
        yield TargetCheck(*labels, "no game was won", fault, no_slack, decidable=False)
        return
    # No number of games could show that a share is exactly 0, so there none seen is enough.
    slack = shared.minus(most).times(-1) if most or shared.value else no_slack
    yield TargetCheck(*labels, percent_text(shared) if shared.value else "none", fault, slack)


def _check_skill(
    finding: Finding, baseline: Finding | None, targets: Targets
) -> Iterator[TargetCheck]:
    share = percent_to_fraction(targets.skill)
    if share is not None and finding.skill_edge and baseline and baseline.skill_edge:
        slack = _excess_over(finding.skill_edge, baseline.skill_edge, share, baseline is finding)
        least = points_text(share * baseline.skill_edge.value)
        requirement = f"Skill worth at least {least} ({targets.skill} of the baseline's)"
        agent, measured = finding.skills[0].agent, signed_points_text(finding.skill_edge)
        yield TargetCheck("skill", agent, requirement, measured, "less reward for skill", slack)


def _excess_over(new: Estimate, old: Estimate, share: float, same: bool) -> Estimate:
    """Estimate how far `new` is above that share of `old`. If they are the `same`, it is exact."""
    if same:
        gap = (1 - share) * abs(old.value)
        return Estimate(gap, gap, gap)
    return difference(new, old.times(share))


def stated_checks(study: StudyFindings, finding: Finding) -> list[TargetCheck]:
    """Check a finding against only the targets that the rule file states."""
    return check_targets(finding, study.baseline_finding(finding), study.rule_file.targets)
