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
    YARDSTICK,
    Trial,
    measure_skill,
    skill_levels,
)
from mutant_experiments.studies.balance.running.skill_levels import SkillLevels


@dataclass(frozen=True)
class VariantEvaluator:
    ladder: SkillLevels
    bench: StudyRunner
    # The game's own levels, by their bare names.
    own_levels: dict[str, str]
    # Whether a target needs the reward for skill, whoever plays.
    skill_wanted: bool

    def reseeded(self, salt: int) -> Self:
        return dataclasses.replace(
            self, bench=dataclasses.replace(self.bench, seed=self.bench.seed ^ salt)
        )

    def study(self, variants: list[Variant], cells: Sequence[Condition]) -> list[Finding]:
        """On evaluation deals."""
        findings = Finding.each(variants, self.bench.study(cells))
        return [
            dataclasses.replace(finding, absent=self._absent(finding))
            for finding in self._with_skill(findings, "study", EVALUATION)
        ]

    def shortlisted(self, variants: list[Variant], games: int) -> list[Finding]:
        """On training deals."""
        cells = [
            cell.with_games(games).without_turn_order() for cell in self.ladder.cells(variants)
        ]
        findings = Finding.each(variants, self.bench.play(cells, "shortlist", TRAINING))
        return self._with_skill(findings, "shortlist", TRAINING)

    def _absent(self, finding: Finding) -> dict[str, str]:
        played = sum(not level.cell.trained for level in finding.levels.values())
        return self.ladder.left_out(finding.variant) if played < len(self.ladder.agents) else {}

    def _with_skill(self, findings: list[Finding], stage: str, pool: range) -> list[Finding]:
        trials = [self._trials(finding, 2 if pool is TRAINING else 1) for finding in findings]
        if flat := [trial for each in trials for trial in each]:
            self.bench.say("Measuring the reward for skill.")
        skills = iter(measure_skill(flat, self.bench, stage, pool))
        return [
            dataclasses.replace(finding, skills=[next(skills) for _ in each])
            for finding, each in zip(findings, trials, strict=True)
        ]

    def _trials(self, finding: Finding, fewer: int) -> list[Trial]:
        """Games against scripted agents are short, even where those between equals drag on."""
        (name, source), opponents = skill_levels(self.own_levels)
        rules, levels = finding.variant.rules, finding.levels.values()
        quick = (level.fairness.games for level in levels if not level.cell.slow)
        usual = 2 * rules.guide.games
        games = min(max(quick, default=usual), max(self.ladder.games or 0, usual) // 2) // fewer
        playing = [level.name for level in levels if level.source == source and name != YARDSTICK]
        trials = []
        if playing or self.skill_wanted:
            (strongest,) = load_entrants({[*playing, name][0]: source}, rules)
            trials.append(Trial(rules, strongest, opponents, games))
        for level in levels:
            if level.cell.trained:
                agent = dataclasses.replace(level.cell.agents[0], name=level.name)
                trials.append(
                    Trial(rules, agent, {YARDSTICK: self.own_levels[YARDSTICK]}, games // 2)
                )
        return trials
