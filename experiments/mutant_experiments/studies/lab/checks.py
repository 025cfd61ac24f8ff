"""Whether a set of rules meets a designer's targets."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from mutant_experiments.config.targets import Targets, share_of
from mutant_experiments.reports import Section, Table
from mutant_experiments.reports.words import listed, percent, points, points_text
from mutant_experiments.stats.intervals import Estimate, difference
from mutant_experiments.studies.lab.advantage import Advantage
from mutant_experiments.studies.lab.cells import Level
from mutant_experiments.studies.lab.findings import Finding

MET, MISSED, UNSURE = "met", "missed", "too close to tell"
# Above this share of unfinished games, a report must speak of them.
STALLS = 0.01
_HOPELESS = Estimate(-1.0, -1.0, -1.0)


@dataclass(frozen=True)
class Check:
    """One target, at one level."""

    target: str
    level: str
    wanted: str
    found: str
    # What is wrong, if it is missed.
    fault: str
    # How far the figure is on the right side of its limit, as a share or in proportion.
    room: Estimate

    @property
    def result(self) -> str:
        if self.room.high < 0:
            return MISSED
        return MET if self.room.low >= 0 else UNSURE

    def row(self) -> dict[str, Any]:
        texts = {"target": self.target, "level": self.level, "wanted": self.wanted}
        return texts | {"found": self.found, "result": self.result}


def check(finding: Finding, baseline: Finding | None, targets: Targets) -> list[Check]:
    """A target that is relative to the baseline is passed over without one."""
    checks = []
    for level in finding.judges:
        old = baseline.levels.get(level.name, baseline.judges[-1]) if baseline else None
        checks += [*_fairness(level, targets), *_length(level, old, targets)]
        checks += _shared_wins(level, targets)
    return checks + list(_skill(finding, baseline, targets))


def costs(checks: Sequence[Check]) -> list[Check]:
    """What seems to be missed, besides an even table. A choice cannot wait for proof."""
    short = (each for each in checks if each.room.value < 0)
    return [each for each in short if each.target != "fairness" or each.room is _HOPELESS]


def faults(checks: Sequence[Check]) -> list[str]:
    return list(dict.fromkeys(each.fault for each in checks))


def hedged(checks: Sequence[Check]) -> list[str]:
    """Their faults, with a "perhaps" before each that may be chance."""
    shown = faults(missed(checks))
    return shown + [f"perhaps {fault}" for fault in faults(checks) if fault not in shown]


def missed(checks: Sequence[Check]) -> list[Check]:
    return [each for each in checks if each.result == MISSED]


def shortfall(checks: Sequence[Check]) -> str | None:
    """What keeps the rules from meeting all targets, to follow "it has"."""
    unsure = dict.fromkeys(c.target.replace("_", " ") for c in checks if c.result == UNSURE)
    if shown := faults(missed(checks)):
        return listed(shown)
    return f"too few games to be sure of {listed(list(unsure))}" if unsure else None


def targets_section(checks: Sequence[Check], heading: str = "Targets") -> Section:
    rows = [[f"{c.wanted}, with {c.level}", c.found, c.result] for c in checks]
    method = "A target is met, or missed, only if its whole 95% interval says so."
    return Section(heading, Table(["Target", "Found", "Result"], rows), method=method)


def _fairness(level: Level, targets: Targets) -> Iterator[Check]:
    if targets.fairness is None:
        return
    limit, fairness, advantage = targets.fairness / 100, level.fairness, Advantage([level])
    wanted = "fairness", level.name, f"Seats within {points_text(limit)} of fair"
    if fairness.withheld:
        yield Check(*wanted, "no verdict", "a level with no verdict", _HOPELESS)
        return
    least = max(max(each.low, -each.high, 0) for each in fairness.distances)
    room = Estimate(fairness.unfairness, least, fairness.bound).less(limit).times(-1)
    found = points(advantage.distances[advantage.furthest])
    yield Check(*wanted, found, f"a seat more than {points_text(limit)} from fair", room)


def _length(level: Level, old: Level | None, targets: Targets) -> Iterator[Check]:
    rounds, (least, most) = level.measures["rounds"], targets.rounds
    found = f"{rounds.value:.1f} ±{max(rounds.margin, 0.1):.1f}"
    if (share := share_of(targets.length)) is not None and old:
        before = old.measures["rounds"]
        room = _above(rounds, before, share, old is level).times(-1 / before.value)
        wanted = f"At most {share * before.value:.1f} rounds ({targets.length} of the baseline's)"
        yield Check("length", level.name, wanted, found, "games that are too long", room)
    if most < math.inf:
        room = rounds.less(most).times(-1 / rounds.value)
        wanted = f"At most {most:g} rounds"
        yield Check("length", level.name, wanted, found, "games that are too long", room)
    if least:
        room = rounds.less(least).times(1 / least)
        wanted = f"At least {least:g} rounds"
        yield Check("length", level.name, wanted, found, "games that are too short", room)


def _shared_wins(level: Level, targets: Targets) -> Iterator[Check]:
    most, shared = share_of(targets.shared_wins), level.measures.get("shared_wins")
    if most is not None and shared:
        # No number of games could show that a share is exactly 0.
        room = shared.less(most).times(-1) if shared.value else Estimate(most, most, most)
        wanted = f"At most {targets.shared_wins} of wins shared"
        found = percent(shared) if shared.value else "none"
        yield Check("shared_wins", level.name, wanted, found, "too many shared wins", room)


def _skill(finding: Finding, baseline: Finding | None, targets: Targets) -> Iterator[Check]:
    share = share_of(targets.skill)
    if share is not None and finding.skill and baseline and baseline.skill:
        room = _above(finding.skill, baseline.skill, share, baseline is finding)
        least = points_text(share * baseline.skill.value)
        wanted = f"Skill worth at least {least} ({targets.skill} of the baseline's)"
        agent, found = finding.skills[0].agent, points(finding.skill)
        yield Check("skill", agent, wanted, found, "less reward for skill", room)


def _above(new: Estimate, old: Estimate, share: float, same: bool) -> Estimate:
    """How far `new` is above that share of `old`. A figure does not differ from itself."""
    if same:
        gap = (1 - share) * abs(old.value)
        return Estimate(gap, gap, gap)
    return difference(new, old.times(share))
