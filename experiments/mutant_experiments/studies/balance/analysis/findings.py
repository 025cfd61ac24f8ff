"""What a balance study found."""

import itertools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mutant_env.switches import differing_switches
from mutant_experiments.config.rule_files import RuleFile, Variant
from mutant_experiments.runs.results import Rows
from mutant_experiments.stats.intervals import Estimate, difference
from mutant_experiments.studies.balance.analysis.advantage import (
    Advantage,
    exceeds,
    favour_different_sides,
)
from mutant_experiments.studies.balance.metrics.pace import Pace
from mutant_experiments.studies.balance.running.conditions import LevelResult
from mutant_experiments.studies.balance.running.runner import LevelResults
from mutant_experiments.studies.balance.running.skill_gaps import SkillResult


@dataclass(frozen=True)
class Finding:
    """One set of rules, at each skill level."""

    variant: Variant
    # Weakest first.
    levels: dict[str, LevelResult]
    # That of the game's strongest agent, and then those of the trained ones.
    skills: list[SkillResult] = field(default_factory=list)
    # Why each level that did not play was left out.
    levels_left_out: dict[str, str] = field(default_factory=dict)

    @classmethod
    def each(cls, variants: list[Variant], levels: LevelResults) -> list["Finding"]:
        return [
            cls(variant, levels[variant.name]) for variant in variants if variant.name in levels
        ]

    @property
    def levels_with_verdict(self) -> list[LevelResult]:
        """The levels that give a verdict."""
        return [level for level in self.levels.values() if not level.fairness.no_verdict_reason]

    @property
    def target_levels(self) -> list[LevelResult]:
        """The levels at which targets must hold."""
        return [level for level in self.levels.values() if level.condition.is_target_level] or [
            self.strongest
        ]

    @property
    def strongest(self) -> LevelResult:
        return list(self.levels.values())[-1]

    @property
    def verdict_level(self) -> LevelResult:
        """The strongest level that gives a verdict, if any does."""
        return (self.levels_with_verdict or [self.strongest])[-1]

    @property
    def advantage(self) -> Advantage:
        trained = [level for level in self.levels_with_verdict if level.condition.trained]
        return Advantage(trained or [self.verdict_level])

    @property
    def verdict(self) -> str:
        if not self.levels_with_verdict:
            return "none"
        return "unfair" if self.advantage.unfair or self.uneven_roles else "not shown"

    @property
    def uneven_roles(self) -> list[str]:
        """The roles, such as "hero", whose values are shown not to win equally often."""
        if not self.levels_with_verdict:
            return []
        return [name for name, rates in self.verdict_level.roles.items() if rates.uneven]

    @property
    def unfairness(self) -> float | None:
        """The largest distance of a side from its fair share, in the verdict."""
        return self.advantage.unfairness if self.levels_with_verdict else None

    @property
    def skill(self) -> Estimate | None:
        return self.skills[0].reward if self.skills else None

    @property
    def reference_edges(self) -> dict[str, Estimate]:
        """How far above a fair share each agent behind the verdict is against the yardstick."""
        names = [run.name for run in self.advantage.runs]
        return {each.agent: each.edge for each in self.skills if each.edge and each.agent in names}

    @property
    def differing_levels(self) -> list[LevelResult]:
        """The other levels that are shown to differ, on some side, from all behind the verdict."""
        runs, sides = self.advantage.runs, range(self.variant.rules.side_count)
        return [
            level
            for level in self.levels_with_verdict
            if any(
                all(exceeds(level, run, side) for run in runs)
                or all(exceeds(run, level, side) for run in runs)
                for side in sides
            )
        ]

    @property
    def disagreeing_levels(self) -> list[LevelResult]:
        """The other levels that are shown to favour another side than the verdict does."""
        return [
            level
            for level in self.differing_levels
            if favour_different_sides(Advantage([level]), self.advantage)
        ]

    @property
    def levels_disagree(self) -> bool:
        """Whether two levels are shown to favour different sides."""
        pairs = itertools.combinations(
            [Advantage([level]) for level in self.levels_with_verdict], 2
        )
        return any(favour_different_sides(one, other) for one, other in pairs)

    @property
    def levels_differ(self) -> bool:
        """Whether some side's win rate is shown to depend on the level."""
        pairs, sides = (
            itertools.permutations(self.levels_with_verdict, 2),
            range(self.variant.rules.side_count),
        )
        return any(exceeds(one, other, side) for one, other in pairs for side in sides)

    def rows(self, level: LevelResult, by: str) -> Rows:
        """By "seat" or by "side"."""
        sides, fairness = self.variant.rules.sides, level.fairness
        return [
            {
                by: number,
                "win_rate": fairness.rates[side].value,
                "low": fairness.rates[side].low,
                "high": fairness.rates[side].high,
                "fair_share": fairness.rates[side].value - fairness.distances[side].value,
                **fairness.distances[side].columns("distance"),
                "side": side,
            }
            for number, side in enumerate(sides if by == "seat" else sorted(set(sides)))
        ]

    @staticmethod
    def turn_order_rows(effects: list[Estimate] | None) -> Rows:
        return [{"side": side, **each.columns("effect")} for side, each in enumerate(effects or [])]

    @staticmethod
    def role_rows(level: LevelResult) -> Rows:
        return [
            {"role": role, "name": name, **vars(rate), "fair_share": found.fair_share}
            for role, found in level.roles.items()
            for name, rate in found.rates.items()
        ]

    def skill_rows(self) -> Rows:
        return [
            {"level": skill.agent, "opponent": name, **vars(rate)}
            | {"fair_share": skill.challenge.fair_share}
            for skill in self.skills
            for name, rate in skill.challenge.rates.items()
        ]

    def to_dict(self) -> dict[str, Any]:
        """`games`, `unfinished`, `seats` and `sides` are those of the top level."""
        levels = {
            name: {
                "agent": name,
                "source": level.source,
                "games": level.fairness.games,
                "unfinished": level.fairness.unfinished,
                "seats": self.rows(level, "seat"),
                "sides": self.rows(level, "side"),
                "roles": self.role_rows(level),
                "turn_order": self.turn_order_rows(level.fairness.turn_order),
                "unfair": None if level.fairness.no_verdict_reason else level.fairness.unfair,
                "advantage": None
                if level.fairness.no_verdict_reason
                else Advantage([level]).to_dict(),
                "measures": {name: vars(value) for name, value in level.measures.items()},
            }
            for name, level in self.levels.items()
        }
        return {
            "name": self.variant.name,
            "verdict": self.verdict,
            "unfairness": self.unfairness,
            "uneven_roles": self.uneven_roles,
            "levels_disagree": self.levels_disagree,
            "levels_differ": self.levels_differ,
            **{
                key: value
                for key, value in levels[self.verdict_level.name].items()
                if key != "unfair"
            },
            "advantage": self.advantage.to_dict() if self.levels_with_verdict else None,
            "turn_order": self.turn_order_rows(self.advantage.turn_order),
            "depends_on_play": bool(self.advantage.favourites),
            "has_edge": all(e.sign > 0 for e in self.reference_edges.values())
            if self.reference_edges
            else None,
            "skills": self.skill_rows(),
            "levels": list(levels.values()),
            "levels_left_out": self.levels_left_out,
            "rules": self.variant.rules.to_dict(),
        }


@dataclass(frozen=True)
class StudyFindings:
    folder: Path
    rule_file: RuleFile = field(repr=False)
    seed: int
    findings: list[Finding]
    # The baseline for the tables that no variant stands for,
    references: list[Finding] = field(default_factory=list)
    # and in a sweep, why each combination that cannot be played was left out.
    left_out: dict[str, str] = field(default_factory=dict)
    # Of one set of rules, where a level can say who is ahead in mid-game.
    pace: Pace | None = None

    @property
    def name(self) -> str:
        return self.rule_file.name

    @property
    def compares(self) -> bool:
        return bool(self.findings[0].variant.point)

    @property
    def all_findings(self) -> list[Finding]:
        return self.findings + self.references

    def baseline_finding(self, finding: Finding) -> Finding | None:
        """What the baseline gave at the same table. That may be the finding itself."""
        rules = self.rule_file.baseline_for(finding.variant.rules)
        found = (
            f
            for f in [finding, *self.all_findings]
            if not differing_switches(f.variant.rules, rules)
        )
        return next(found, None)

    def changes(self, finding: Finding) -> dict[str, dict[str, Estimate]]:
        """By level: how the first seat's edge, the length and shared wins left the baseline's."""
        before, found = self.baseline_finding(finding), {}
        levels_with_verdict = {level.name: level for level in finding.levels_with_verdict}
        for old in before.levels_with_verdict if before and before is not finding else []:
            if new := levels_with_verdict.get(old.name):
                edge = difference(new.fairness.distances[0], old.fairness.distances[0])
                found[old.name] = {"first_seat": edge}
                for name in ("rounds", "shared_wins"):
                    found[old.name][name] = difference(new.measures[name], old.measures[name])
        return found


def row_labels(findings: list[Finding], levels: list[LevelResult]) -> tuple[str, list[str]]:
    """Label a table that has one level for each variant.

    Returns:
        The first level's name, for the heading, and each row's name. A row names its own level
        if that is another.
    """
    heading = levels[0].name
    return heading, [
        finding.variant.name
        if level.name == heading
        else f"{finding.variant.name}, with {level.name}"
        for finding, level in zip(findings, levels, strict=True)
    ]
