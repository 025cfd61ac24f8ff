"""What a balance study found: a `Finding` for each set of rules, and all of them together."""

import itertools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mutant_env import Rules
from mutant_env.mutants.rules import EDITION_SWITCHES
from mutant_env.switches import changed_switches, differing_switches
from mutant_experiments.config.figures import SKILL
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.config.variants import Variant
from mutant_experiments.runs.results import Rows
from mutant_experiments.stats.intervals import Estimate, difference
from mutant_experiments.studies.balance.analysis.side_bias import (
    SideBias,
    exceeds,
    favour_different_sides,
)
from mutant_experiments.studies.balance.metrics.pace import Pace
from mutant_experiments.studies.balance.running.conditions import LevelResult
from mutant_experiments.studies.balance.running.practice_plan import FirstLook
from mutant_experiments.studies.balance.running.runner import LevelResults
from mutant_experiments.studies.balance.running.skill_tests import SkillResult
from mutant_experiments.training.practice.records import PractisedAgent

# This agent was trained without an edition's switches, and without a count for each seat in these.
_AGENT_BEFORE_EDITIONS = "expert-v1"
_EDITION_LISTS = ("mutants_to_win", "hand_limit", "walls_per_vat")


@dataclass(frozen=True)
class Finding:
    """What one set of rules gave at each skill level.

    Attributes:
        variant: The rules, with their name.
        levels: Each level's result by its name, weakest first.
        skills: The skill test of the game's strongest agent, and then those of the trained ones.
        levels_left_out: Why each level that did not play was left out.
        first_look: Why no agent practised the rules, if that makes the verdict a first look.
        other_tables: After one practice, the results of differently trained players.
    """

    variant: Variant
    levels: dict[str, LevelResult]
    skills: list[SkillResult] = field(default_factory=list)
    levels_left_out: dict[str, str] = field(default_factory=dict)
    first_look: FirstLook | None = None
    other_tables: list[LevelResult] = field(default_factory=list)

    @classmethod
    def for_variants(cls, variants: list[Variant], levels: LevelResults) -> list["Finding"]:
        """Make a finding for each of the variants that was played."""
        return [
            cls(variant, levels[variant.name]) for variant in variants if variant.name in levels
        ]

    @property
    def conclusive_levels(self) -> list[LevelResult]:
        """The levels that have enough finished games to give a verdict."""
        return [level for level in self.levels.values() if not level.fairness.no_verdict_reason]

    @property
    def target_levels(self) -> list[LevelResult]:
        """The levels at which targets must hold."""
        return [level for level in self.levels.values() if level.condition.must_meet_targets] or [
            self.strongest
        ]

    @property
    def strongest(self) -> LevelResult:
        """The strongest level that played."""
        return list(self.levels.values())[-1]

    @property
    def verdict_level(self) -> LevelResult:
        """The strongest level that gives a verdict, or else the strongest of all."""
        return (self.conclusive_levels or [self.strongest])[-1]

    @property
    def practised_agents(self) -> dict[str, PractisedAgent]:
        """The agents that practised these rules, by their levels' names."""
        agents = {name: level.condition.practice for name, level in self.levels.items()}
        return {name: agent for name, agent in agents.items() if agent}

    @property
    def most_exploitable_agent(self) -> PractisedAgent | None:
        """The practised agent against which most can still be gained."""
        return max(self.practised_agents.values(), key=lambda each: each.gain.value, default=None)

    @property
    def practice(self) -> dict[str, Any] | None:
        """The key `practice` of the JSON."""
        agent = self.most_exploitable_agent
        return agent.to_dict() if agent else None

    @property
    def side_bias(self) -> SideBias:
        """The figures behind the verdict: the trained runs together, or else `verdict_level`."""
        trained = [level for level in self.conclusive_levels if level.condition.trained]
        return SideBias(trained or [self.verdict_level])

    @property
    def across_tables(self) -> SideBias:
        """The figures behind the verdict, together with those of the other tables that give one."""
        others = [table for table in self.other_tables if not table.fairness.no_verdict_reason]
        return SideBias([*others, *self.side_bias.levels])

    @property
    def verdict(self) -> str:
        """One of "unfair", "not shown" (no significant bias) and "none" (no conclusive level)."""
        if not self.conclusive_levels:
            return "none"
        return "unfair" if self.side_bias.unfair or self.uneven_roles else "not shown"

    @property
    def uneven_roles(self) -> list[str]:
        """The roles, such as "hero", whose values are shown not to win equally often."""
        if not self.conclusive_levels:
            return []
        return [name for name, rates in self.verdict_level.roles.items() if rates.uneven]

    @property
    def unfairness(self) -> float | None:
        """The largest distance of a side from its fair share, in the verdict."""
        return self.side_bias.unfairness if self.conclusive_levels else None

    @property
    def unlearnt_switches(self) -> list[str]:
        """The switches of an edition that the agent behind the verdict has never met."""
        level, rules = self.verdict_level, self.variant.rules
        if level.source != _AGENT_BEFORE_EDITIONS or not isinstance(rules, Rules):
            return []
        return [
            name
            for name, value in changed_switches(rules).items()
            if name in EDITION_SWITCHES or (name in _EDITION_LISTS and isinstance(value, list))
        ]

    @property
    def skill_edge(self) -> Estimate | None:
        """The strongest agent's mean edge over weaker ones (the reward for skill), if measured."""
        return self.skills[0].skill_edge if self.skills else None

    def figures_at(self, level: LevelResult) -> dict[str, Estimate]:
        """Return a level's figures by key, with the reward for skill if that was measured."""
        return level.figures | ({SKILL.key: self.skill_edge} if self.skill_edge else {})

    @property
    def reference_edges(self) -> dict[str, Estimate]:
        """How far above a fair share each agent behind the verdict is against `REFERENCE_AGENT`."""
        names = [level.name for level in self.side_bias.levels]
        return {
            skill.agent: skill.reference_edge
            for skill in self.skills
            if skill.reference_edge and skill.agent in names
        }

    @property
    def levels_with_other_rates(self) -> list[LevelResult]:
        """The levels whose win rates are shown to differ from the verdict's.

        For some side, such a level's interval lies wholly above, or wholly below, the intervals of
        all the levels that the verdict rests on.
        """
        verdict_levels = self.side_bias.levels
        sides = range(self.variant.rules.side_count)
        return [
            level
            for level in self.conclusive_levels
            if any(
                all(exceeds(level, other, side) for other in verdict_levels)
                or all(exceeds(other, level, side) for other in verdict_levels)
                for side in sides
            )
        ]

    @property
    def levels_favouring_other_side(self) -> list[LevelResult]:
        """Those of `levels_with_other_rates` that also favour another side than the verdict."""
        return [
            level
            for level in self.levels_with_other_rates
            if favour_different_sides(SideBias([level]), self.side_bias)
        ]

    @property
    def leader_depends_on_level(self) -> bool:
        """Whether two levels are shown to favour different sides."""
        pairs = itertools.combinations([SideBias([level]) for level in self.conclusive_levels], 2)
        return any(favour_different_sides(one, other) for one, other in pairs)

    @property
    def rates_depend_on_level(self) -> bool:
        """Whether some side's win rate is shown to depend on the level."""
        pairs = itertools.permutations(self.conclusive_levels, 2)
        sides = range(self.variant.rules.side_count)
        return any(exceeds(one, other, side) for one, other in pairs for side in sides)

    def win_rate_rows(self, level: LevelResult, by: str) -> Rows:
        """Tabulate a level's win rates, with a row for each "seat" or each "side", as `by` says."""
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
        """Tabulate what the turn order is worth to each side."""
        return [
            {"side": side, **effect.columns("effect")} for side, effect in enumerate(effects or [])
        ]

    @staticmethod
    def role_rows(level: LevelResult) -> Rows:
        """Tabulate a level's win rates for each value of each role."""
        return [
            {"role": role, "name": name, **vars(rate), "fair_share": role_rates.fair_share}
            for role, role_rates in level.roles.items()
            for name, rate in role_rates.rates.items()
        ]

    def skill_rows(self) -> Rows:
        """Tabulate the skill tests, with a row for each agent and opponent."""
        return [
            {"level": skill.agent, "opponent": name, **vars(rate)}
            | {"fair_share": skill.challenge.fair_share}
            for skill in self.skills
            for name, rate in skill.challenge.rates.items()
        ]

    def across_tables_rows(self) -> Rows:
        """Tabulate each seat's win rate at each of the compared tables, if there are several."""
        tables = self.across_tables.levels
        return [
            {"level": table.name, **row, "games": table.fairness.games}
            for table in (tables if len(tables) > 1 else [])
            for row in self.win_rate_rows(table, "seat")
        ]

    def _across_tables_dict(self) -> dict[str, Any] | None:
        """Give the range of the side that differs most, in points above a fair share."""
        if not (rows := self.across_tables_rows()):
            return None
        side = self.across_tables.most_variable_side
        least, most = self.across_tables.extreme_levels(side)
        return {
            "seat": self.variant.rules.sides.index(side),
            "least": 100 * least.fairness.distances[side].value,
            "most": 100 * most.fairness.distances[side].value,
            "seats": rows,
        }

    def to_dict(self) -> dict[str, Any]:
        """Return the finding as `--json` gives it, with the figures of `verdict_level` on top."""
        levels = {
            name: {
                "agent": name,
                "source": level.source,
                "games": level.fairness.games,
                "unfinished": level.fairness.unfinished,
                "seats": self.win_rate_rows(level, "seat"),
                "sides": self.win_rate_rows(level, "side"),
                "roles": self.role_rows(level),
                "turn_order": self.turn_order_rows(level.fairness.turn_order),
                "unfair": None if level.fairness.no_verdict_reason else level.fairness.unfair,
                "advantage": None
                if level.fairness.no_verdict_reason
                else SideBias([level]).to_dict(),
                "measures": {name: vars(value) for name, value in level.measures.items()},
                "figures": {key: vars(value) for key, value in self.figures_at(level).items()},
            }
            for name, level in self.levels.items()
        }
        return {
            "name": self.variant.name,
            "verdict": self.verdict,
            "unfairness": self.unfairness,
            "uneven_roles": self.uneven_roles,
            "levels_disagree": self.leader_depends_on_level,
            "levels_differ": self.rates_depend_on_level,
            **{
                key: value
                for key, value in levels[self.verdict_level.name].items()
                if key != "unfair"
            },
            "advantage": self.side_bias.to_dict() if self.conclusive_levels else None,
            "turn_order": self.turn_order_rows(self.side_bias.turn_order),
            "depends_on_play": self.across_tables.depends_on_play,
            "across_tables": self._across_tables_dict(),
            "practice": self.practice,
            "has_edge": all(edge.sign > 0 for edge in self.reference_edges.values())
            if self.reference_edges
            else None,
            "unlearnt_switches": self.unlearnt_switches,
            "skills": self.skill_rows(),
            "levels": list(levels.values()),
            "levels_left_out": self.levels_left_out,
            "rules": self.variant.rules.to_dict(),
        }


@dataclass(frozen=True)
class StudyFindings:
    """All that a study found, which is what its report is written from.

    Attributes:
        folder: The run's folder.
        rule_file: What the designer asked for.
        seed: The study's seed.
        findings: One for each variant under study.
        baseline_findings: One for each set of baseline rules that is not itself a variant.
        left_out: In a sweep, why each combination that cannot be played was left out.
    """

    folder: Path
    rule_file: RuleFile = field(repr=False)
    seed: int
    findings: list[Finding]
    baseline_findings: list[Finding] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The rule file's name for the study, which may be empty."""
        return self.rule_file.name

    @property
    def is_sweep(self) -> bool:
        """Whether the study is a sweep or has named variants."""
        return bool(self.findings[0].variant.point)

    @property
    def pace(self) -> Pace | None:
        """The pace of a single set of rules, if its strongest level can predict the winner."""
        return None if self.is_sweep else self.findings[0].strongest.pace

    @property
    def all_findings(self) -> list[Finding]:
        """The variants' findings, followed by the baselines'."""
        return self.findings + self.baseline_findings

    def baseline_finding(self, finding: Finding) -> Finding | None:
        """Find what the baseline gave at the same table. That may be the finding itself."""
        rules = self.rule_file.baseline_for(finding.variant.rules)
        for candidate in [finding, *self.all_findings]:
            if not differing_switches(candidate.variant.rules, rules):
                return candidate
        return None

    def changes_from_baseline(self, finding: Finding) -> dict[str, dict[str, Estimate]]:
        """Estimate, by level, the change in the first seat's bias, the length and shared wins."""
        baseline = self.baseline_finding(finding)
        if baseline is None or baseline is finding:
            return {}
        levels = {level.name: level for level in finding.conclusive_levels}
        changes = {}
        for old in baseline.conclusive_levels:
            if new := levels.get(old.name):
                changes[old.name] = {
                    "first_seat": difference(new.fairness.distances[0], old.fairness.distances[0]),
                    "rounds": difference(new.measures["rounds"], old.measures["rounds"]),
                    "shared_wins": difference(
                        new.measures["shared_wins"], old.measures["shared_wins"]
                    ),
                }
        return changes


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
