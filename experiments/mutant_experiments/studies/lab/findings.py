"""What a balance study found."""

import itertools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mutant_env.games import differences, printed
from mutant_experiments.config.plans import Variant
from mutant_experiments.runs.results import Rows
from mutant_experiments.stats.intervals import Estimate, difference
from mutant_experiments.studies.lab.bench import Levels
from mutant_experiments.studies.lab.cells import Level


@dataclass(frozen=True)
class Finding:
    """One set of rules, at each skill level."""

    variant: Variant
    # Weakest first.
    levels: dict[str, Level]

    @classmethod
    def each(cls, variants: list[Variant], levels: Levels) -> list["Finding"]:
        return [
            cls(variant, levels[variant.name]) for variant in variants if variant.name in levels
        ]

    @property
    def judged(self) -> list[Level]:
        """The levels that give a verdict."""
        return [level for level in self.levels.values() if not level.fairness.withheld]

    @property
    def fully_judged(self) -> bool:
        return len(self.judged) == len(self.levels)

    @property
    def top(self) -> Level:
        """The last level that gives a verdict, which on the usual ladder is the strongest."""
        return (self.judged or list(self.levels.values()))[-1]

    @property
    def verdict(self) -> str:
        if not self.judged:
            return "none"
        return "unfair" if any(level.fairness.unfair for level in self.judged) else "not shown"

    @property
    def unfairness(self) -> float | None:
        """The largest distance of a side from its fair share, at any level with a verdict."""
        return max((level.fairness.unfairness for level in self.judged), default=None)

    def disagreement(self) -> tuple[int, Level, Level] | None:
        """The side on which two levels are shown to differ most, with the higher and the lower."""
        sides = range(len(self.top.fairness.rates))
        gaps = [
            (a.fairness.distances[side].low - b.fairness.distances[side].high, side, a, b)
            for a, b in itertools.permutations(self.judged, 2)
            for side in sides
        ]
        # Rounded, so that of two sides that mirror each other the first is named.
        widest = max(gaps, key=lambda gap: (round(gap[0], 9), -gap[1]), default=None)
        return widest[1:] if widest and widest[0] > 0 else None

    def rows(self, level: Level, by: str) -> Rows:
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
    def role_rows(level: Level) -> Rows:
        return [
            {"role": role, "name": name, **vars(rate), "fair_share": found.fair_share}
            for role, found in level.roles.items()
            for name, rate in found.rates.items()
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
                "unfair": None if level.fairness.withheld else level.fairness.unfair,
                "measures": {name: vars(value) for name, value in level.measures.items()},
            }
            for name, level in self.levels.items()
        }
        return {
            "name": self.variant.name,
            "verdict": self.verdict,
            "unfairness": self.unfairness,
            "levels_disagree": self.disagreement() is not None,
            **{key: value for key, value in levels[self.top.name].items() if key != "unfair"},
            "levels": list(levels.values()),
            "rules": self.variant.rules.to_dict(),
        }


@dataclass(frozen=True)
class Findings:
    folder: Path
    name: str
    seed: int
    findings: list[Finding]
    # In a sweep: the printed rules for the tables that no variant stands for,
    references: list[Finding] = field(default_factory=list)
    # and why each combination that cannot be played was left out.
    left_out: dict[str, str] = field(default_factory=dict)

    @property
    def compares(self) -> bool:
        return bool(self.findings[0].variant.point)

    @property
    def everything(self) -> list[Finding]:
        return self.findings + self.references

    def printed_for(self, finding: Finding) -> Finding | None:
        """What the printed rules gave at the same table, unless that is the finding itself."""
        rules = printed(finding.variant.rules)
        if not self.compares or not differences(finding.variant.rules, rules):
            return None
        return next((f for f in self.everything if not differences(f.variant.rules, rules)), None)

    def changes(self, finding: Finding) -> dict[str, dict[str, Estimate]]:
        """By level: how the first seat's edge, the length and shared wins differ from printed."""
        before, found = self.printed_for(finding), {}
        for old in before.judged if before else []:
            if (new := finding.levels.get(old.name)) in finding.judged and new:
                edge = difference(new.fairness.distances[0], old.fairness.distances[0])
                found[old.name] = {"first_seat": edge}
                for name in ("rounds", "shared_wins"):
                    found[old.name][name] = difference(new.measures[name], old.measures[name])
        return found
