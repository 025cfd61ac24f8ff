"""From sets of rules to findings: each level's games, and how strong the strongest is."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from mutant_env.deals import EVALUATION, TRAINING
from mutant_experiments.config.rule_files import Variant
from mutant_experiments.evaluation.entrants import load_entrants
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.running.conditions import Condition
from mutant_experiments.studies.balance.running.runner import StudyRunner
from mutant_experiments.studies.balance.running.skill_gaps import (
    REFERENCE_AGENT,
    SkillTest,
    measure_skill,
    skill_test_agents,
)
from mutant_experiments.studies.balance.running.skill_levels import SkillLevels


@dataclass(frozen=True)
class VariantEvaluator:
    skill_levels: SkillLevels
    runner: StudyRunner
    # The game's own levels, by their bare names.
    builtin_levels: dict[str, str]
    # Whether a target needs the reward for skill, whoever plays.
    always_measure_skill: bool

    def with_seed_salt(self, salt: int) -> Self:
        return dataclasses.replace(
            self, runner=dataclasses.replace(self.runner, seed=self.runner.seed ^ salt)
        )

    def study(self, variants: list[Variant], conditions: Sequence[Condition]) -> list[Finding]:
        """On evaluation deals."""
        findings = Finding.each(variants, self.runner.study(conditions))
        return [
            dataclasses.replace(finding, levels_left_out=self._levels_left_out(finding))
            for finding in self._with_skill(findings, "study", EVALUATION)
        ]

    def evaluate_shortlist(self, variants: list[Variant], games: int) -> list[Finding]:
        """On training deals."""
        conditions = [
            condition.with_games(games).without_turn_order()
            for condition in self.skill_levels.conditions(variants)
        ]
        findings = Finding.each(variants, self.runner.play(conditions, "shortlist", TRAINING))
        return self._with_skill(findings, "shortlist", TRAINING)

    def _levels_left_out(self, finding: Finding) -> dict[str, str]:
        played = sum(not level.condition.trained for level in finding.levels.values())
        return (
            self.skill_levels.left_out(finding.variant)
            if played < len(self.skill_levels.agents)
            else {}
        )

    def _with_skill(self, findings: list[Finding], stage: str, pool: range) -> list[Finding]:
        trials = [self._trials(finding, 2 if pool is TRAINING else 1) for finding in findings]
        if flat := [trial for each in trials for trial in each]:
            self.runner.say("Measuring the reward for skill.")
        skills = iter(measure_skill(flat, self.runner, stage, pool))
        return [
            dataclasses.replace(finding, skills=[next(skills) for _ in each])
            for finding, each in zip(findings, trials, strict=True)
        ]

    def _trials(self, finding: Finding, fewer: int) -> list[SkillTest]:
        """Games against scripted agents are short, even where those between equals drag on."""
        (name, source), opponents = skill_test_agents(self.builtin_levels)
        rules, levels = finding.variant.rules, finding.levels.values()
        quick = (level.fairness.games for level in levels if not level.condition.uses_search)
        usual = 2 * rules.metadata.default_games
        games = (
            min(max(quick, default=usual), max(self.skill_levels.games or 0, usual) // 2) // fewer
        )
        playing = [
            level.name for level in levels if level.source == source and name != REFERENCE_AGENT
        ]
        trials = []
        if playing or self.always_measure_skill:
            (strongest,) = load_entrants({[*playing, name][0]: source}, rules)
            trials.append(SkillTest(rules, strongest, opponents, games))
        for level in levels:
            if level.condition.trained:
                agent = dataclasses.replace(level.condition.agents[0], name=level.name)
                trials.append(
                    SkillTest(
                        rules,
                        agent,
                        {REFERENCE_AGENT: self.builtin_levels[REFERENCE_AGENT]},
                        games // 2,
                    )
                )
        return trials
