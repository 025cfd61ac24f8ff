"""Whether a set of rules meets a designer's targets."""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from mutant_experiments.config.targets import Targets, percent_to_fraction
from mutant_experiments.reports import Section, Table
from mutant_experiments.reports.formatting import (
    join_with_and,
    percent_text,
    points_text,
    signed_points_text,
)
from mutant_experiments.stats.intervals import Estimate, difference
from mutant_experiments.studies.balance.analysis.advantage import Advantage
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.metrics.fairness import FEWEST_GAMES
from mutant_experiments.studies.balance.running.conditions import LevelResult

MET, MISSED, UNSURE, NO_VERDICT = "met", "missed", "too close to tell", "no verdict"
# Above this share of unfinished games, a report must speak of them.
NOTABLE_UNFINISHED = 0.01
_WORST_SLACK = Estimate(-1.0, -1.0, -1.0)
_NO_VERDICT_FAULT = "a level with no verdict"


@dataclass(frozen=True)
class TargetCheck:
    """One target, at one level."""

    target: str
    level: str
    requirement: str
    measured: str
    # What is wrong, if it is missed.
    fault: str
    # How far the figure is on the right side of its limit, as a share or in proportion.
    slack: Estimate
    # False if the games, or the finished games, are too few for any answer.
    decidable: bool = True

    @property
    def result(self) -> str:
        if not self.decidable:
            return NO_VERDICT
        if self.slack.high < 0:
            return MISSED
        return MET if self.slack.low >= 0 else UNSURE

    def row(self) -> dict[str, Any]:
        texts = {"target": self.target, "level": self.level, "wanted": self.requirement}
        return texts | {"found": self.measured, "result": self.result}


def check_targets(
    finding: Finding, baseline: Finding | None, targets: Targets
) -> list[TargetCheck]:
    """Check each target at each level that judges.

    A target that is relative to the baseline is passed over where the baseline has no games to
    compare with. `refuse_impossible_relative_targets` sees that this never happens to a stated one.
    """
    checks = []
    for level in finding.target_levels:
        found = [
            *_fairness(level, targets),
            *_length(level, _baseline_level(level, baseline), targets),
            *_shared_wins(level, targets),
        ]
        if level.fairness.games < FEWEST_GAMES:
            found = [dataclasses.replace(each, decidable=False) for each in found]
        checks += found
    return checks + list(_skill(finding, baseline, targets))


def unmet_secondary_targets(checks: Sequence[TargetCheck]) -> list[TargetCheck]:
    """What seems to be missed, besides an even table. A choice cannot wait for proof."""
    short = (each for each in checks if each.slack.value < 0)
    return [each for each in short if each.target != "fairness" or each.slack is _WORST_SLACK]


def faults(checks: Sequence[TargetCheck]) -> list[str]:
    return list(dict.fromkeys(each.fault for each in checks))


def hedged_faults(checks: Sequence[TargetCheck]) -> list[str]:
    """Their faults, with a "perhaps" before each that may be chance."""
    shown = faults([each for each in checks if each.result == MISSED or each.slack is _WORST_SLACK])
    return shown + [f"perhaps {fault}" for fault in faults(checks) if fault not in shown]


def missed(checks: Sequence[TargetCheck]) -> list[TargetCheck]:
    return [each for each in checks if each.result == MISSED]


def shortfall_text(checks: Sequence[TargetCheck]) -> str | None:
    """What keeps the rules from meeting all targets, to follow "it has"."""
    unsure = dict.fromkeys(c.target.replace("_", " ") for c in checks if c.result == UNSURE)
    shown = faults(missed(checks))
    if any(each.result == NO_VERDICT for each in checks):
        shown.append(_NO_VERDICT_FAULT)
    if shown:
        return join_with_and(shown)
    return f"too few games to be sure of {join_with_and(list(unsure))}" if unsure else None


def targets_section(checks: Sequence[TargetCheck], heading: str = "Targets") -> Section:
    rows = [[f"{c.requirement}, with {c.level}", c.measured, c.result] for c in checks]
    method = "A target is met, or missed, only if its whole 95% interval says so."
    return Section(heading, Table(["Target", "Found", "Result"], rows), method=method)


def _baseline_level(level: LevelResult, baseline: Finding | None) -> LevelResult | None:
    """Find the same agent's games under the baseline. A trained one falls back on its judge."""
    if baseline is None:
        return None
    return baseline.levels.get(
        level.name, baseline.target_levels[-1] if level.condition.trained else None
    )


def _fairness(level: LevelResult, targets: Targets) -> Iterator[TargetCheck]:
    """Check the seats, and each role that is dealt to them, such as the heroes."""
    if targets.fairness is None:
        return
    limit, advantage = targets.fairness / 100, Advantage([level])
    within = f"within {points_text(limit)} of fair"
    beyond = f"more than {points_text(limit)} from fair"
    seats = "fairness", level.name, f"Seats {within}"
    if level.fairness.no_verdict_reason:
        yield TargetCheck(*seats, NO_VERDICT, _NO_VERDICT_FAULT, _WORST_SLACK, decidable=False)
        return
    found = signed_points_text(advantage.distances[advantage.furthest])
    yield TargetCheck(*seats, found, f"a seat {beyond}", advantage.gap.minus(limit).times(-1))
    for role in level.condition.variant.rules.roles():
        if (rates := level.roles.get(role.name)) and not role.tied_to_seats:
            found = signed_points_text(
                max(rates.distances.values(), key=lambda each: abs(each.value))
            )
            wanted, fault = f"{role.heading} {within}", f"a {role.name} {beyond}"
            slack = rates.gap.minus(limit).times(-1)
            yield TargetCheck("fairness", level.name, wanted, found, fault, slack)


def _length(level: LevelResult, old: LevelResult | None, targets: Targets) -> Iterator[TargetCheck]:
    rounds, (least, most) = level.measures["rounds"], targets.rounds
    found = f"{rounds.value:.1f} ±{max(rounds.margin, 0.1):.1f}"
    if (share := percent_to_fraction(targets.length)) is not None and old:
        before = old.measures["rounds"]
        slack = _excess_over(rounds, before, share, old is level).times(-1 / before.value)
        wanted = f"At most {share * before.value:.1f} rounds ({targets.length} of the baseline's)"
        yield TargetCheck("length", level.name, wanted, found, "games that are too long", slack)
    if most < math.inf:
        slack = rounds.minus(most).times(-1 / rounds.value)
        wanted = f"At most {most:g} rounds"
        yield TargetCheck("length", level.name, wanted, found, "games that are too long", slack)
    if least:
        slack = rounds.minus(least).times(1 / least)
        wanted = f"At least {least:g} rounds"
        yield TargetCheck("length", level.name, wanted, found, "games that are too short", slack)


def _shared_wins(level: LevelResult, targets: Targets) -> Iterator[TargetCheck]:
    if (most := percent_to_fraction(targets.shared_wins)) is None:
        return
    wanted = "shared_wins", level.name, f"At most {targets.shared_wins} of wins shared"
    fault, no_slack = "too many shared wins", Estimate(0.0, 0.0, 0.0)
    if (shared := level.measures.get("shared_wins")) is None:
        yield TargetCheck(*wanted, "no game was won", fault, no_slack, decidable=False)
        return
    # No number of games could show that a share is exactly 0, so there none seen is enough.
    slack = shared.minus(most).times(-1) if most or shared.value else no_slack
    yield TargetCheck(*wanted, percent_text(shared) if shared.value else "none", fault, slack)


def _skill(finding: Finding, baseline: Finding | None, targets: Targets) -> Iterator[TargetCheck]:
    share = percent_to_fraction(targets.skill)
    if share is not None and finding.skill and baseline and baseline.skill:
        slack = _excess_over(finding.skill, baseline.skill, share, baseline is finding)
        least = points_text(share * baseline.skill.value)
        wanted = f"Skill worth at least {least} ({targets.skill} of the baseline's)"
        agent, found = finding.skills[0].agent, signed_points_text(finding.skill)
        yield TargetCheck("skill", agent, wanted, found, "less reward for skill", slack)


def _excess_over(new: Estimate, old: Estimate, share: float, same: bool) -> Estimate:
    """How far `new` is above that share of `old`. A figure does not differ from itself."""
    if same:
        gap = (1 - share) * abs(old.value)
        return Estimate(gap, gap, gap)
    return difference(new, old.times(share))
