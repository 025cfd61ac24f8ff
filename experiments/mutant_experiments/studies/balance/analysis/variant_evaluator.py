"""From sets of rules to findings: each level's games, and how strong the strongest is."""

import collections
import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from mutant_env.deals import EVALUATION, TRAINING
from mutant_experiments.config.figures import Source
from mutant_experiments.config.targets import Targets
from mutant_experiments.config.variants import Variant
from mutant_experiments.evaluation.entrants import load_entrants
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.running.conditions import Condition, LevelResult
from mutant_experiments.studies.balance.running.further_figures import (
    with_luck,
    with_pace,
    with_worth,
)
from mutant_experiments.studies.balance.running.game_traces import predicts_winner
from mutant_experiments.studies.balance.running.other_tables import play_other_tables
from mutant_experiments.studies.balance.running.practice_plan import FirstLook
from mutant_experiments.studies.balance.running.runner import LevelResults, StudyRunner
from mutant_experiments.studies.balance.running.skill_levels import SkillLevels
from mutant_experiments.studies.balance.running.skill_tests import (
    REFERENCE_AGENT,
    SkillTest,
    measure_skill,
    skill_test_agents,
)


@dataclass(frozen=True)
class VariantEvaluator:
    """Has the runner play some variants at every skill level, and makes their findings.

    Attributes:
        skill_levels: Who plays.
        runner: Plays and stores the games.
        builtin_levels: The game's built-in levels, from bare names to versioned ones.
        targets: The targets. Some figures are only measured if one of these needs them.
    """

    skill_levels: SkillLevels
    runner: StudyRunner
    builtin_levels: dict[str, str]
    targets: Targets

    def with_seed_salt(self, salt: int) -> Self:
        """Return a copy that plays other deals."""
        return dataclasses.replace(
            self, runner=dataclasses.replace(self.runner, seed=self.runner.seed ^ salt)
        )

    def evaluate(self, variants: list[Variant], conditions: Sequence[Condition]) -> list[Finding]:
        """Play the conditions, skill tests and other tables on evaluation deals."""
        findings = Finding.for_variants(variants, self.runner.play_study(conditions))
        findings = self.with_further_figures(findings, "study", EVALUATION)
        findings = self._with_skill_results(findings, "study", EVALUATION)
        timed = not (self.skill_levels.games or self.skill_levels.precision)
        return [
            dataclasses.replace(
                finding,
                levels_left_out=self._levels_left_out(finding),
                first_look=self._first_look(finding),
                other_tables=play_other_tables(
                    list(finding.levels.values()), self.runner, f"tables-{number}", timed
                ),
            )
            for number, finding in enumerate(findings)
        ]

    def evaluate_shortlist(
        self,
        variants: list[Variant],
        games: int,
        stage: str = "shortlist",
        practised: Sequence[Variant] = (),
    ) -> list[Finding]:
        """Play so many games at every level on training deals, and return the findings.

        The variants in `practised` are practised first, and get that level too.
        """
        conditions = self.skill_levels.conditions(variants)
        conditions = [
            condition.with_games(games).first_rotation_only()
            for condition in self.skill_levels.with_practice(conditions, practised, self.runner)
        ]
        findings = Finding.for_variants(variants, self.runner.play(conditions, stage, TRAINING))
        findings = self.with_further_figures(findings, stage, TRAINING)
        return self._with_skill_results(findings, stage, TRAINING)

    def with_further_figures(
        self, findings: list[Finding], stage: str, pool: range
    ) -> list[Finding]:
        """Measure the figures that take games of their own, where a target needs them.

        On evaluation deals, the strongest level's pace is measured for the report in any case.
        """
        runner = self.runner
        for figure in self.targets.figures_from(Source.ABLATION, Source.REPLAY):
            measure = with_worth if figure.source == Source.ABLATION else with_luck
            levels = [level for finding in findings for level in finding.target_levels]
            measured = measure(levels, figure, runner, f"{figure.key}-{stage}", pool)
            findings = _with_levels(findings, measured)
        for_target = bool(self.targets.figures_from(Source.TRACES))
        if for_target:
            levels = [level for finding in findings for level in finding.target_levels]
        else:
            levels = [
                finding.strongest
                for finding in findings
                if pool is EVALUATION and finding.strongest.condition.is_fast_builtin
            ]
        levels = [level for level in levels if predicts_winner(level.condition.agent)]
        if levels and pool is EVALUATION:
            runner.print_status("Watching some of the games move by move.")
        traces_stage = "watched" if stage == "study" else f"watched-{stage}"
        return _with_levels(findings, with_pace(levels, for_target, runner, traces_stage, pool))

    def _first_look(self, finding: Finding) -> FirstLook | None:
        if finding.practised_agents:
            return None
        plan = self.skill_levels.practice
        return plan.first_look(finding.variant.rules, finding.verdict_level.source)

    def _levels_left_out(self, finding: Finding) -> dict[str, str]:
        """Return why each level that did not play the finding's variant was left out."""
        played = sum(not level.condition.trained for level in finding.levels.values())
        if played >= len(self.skill_levels.agents):
            return {}
        return self.skill_levels.reasons_left_out(finding.variant)

    def _with_skill_results(
        self, findings: list[Finding], stage: str, pool: range
    ) -> list[Finding]:
        """Play the skill tests of all findings as one stage, and add the results to each."""
        tests_by_finding = [self._skill_tests(finding, pool) for finding in findings]
        all_tests = [test for tests in tests_by_finding for test in tests]
        if all_tests:
            self.runner.print_status("Measuring the reward for skill.")
        results = iter(measure_skill(all_tests, self.runner, stage, pool))
        return [
            dataclasses.replace(finding, skills=[next(results) for _ in tests])
            for finding, tests in zip(findings, tests_by_finding, strict=True)
        ]

    def _skill_tests(self, finding: Finding, pool: range) -> list[SkillTest]:
        """Plan the skill tests for the strongest built-in agent and for each trained one."""
        (name, source), opponents = skill_test_agents(self.builtin_levels)
        rules, levels = finding.variant.rules, finding.levels.values()
        games = self._skill_test_games(finding, pool)
        # The names under which that agent played, which may be the user's labels.
        labels = [level.name for level in levels if level.source == source]
        if name == REFERENCE_AGENT:
            labels = []  # It cannot be compared with itself, so only a target calls for its test.
        tests = []
        # An outside game may have no built-in agent but `random`.
        if opponents and (labels or self.targets.figures_from(Source.SKILL)):
            (strongest,) = load_entrants({labels[0] if labels else name: source}, rules)
            tests.append(SkillTest(rules, strongest, opponents, games))
        for level in levels:
            if level.condition.trained:
                agent = dataclasses.replace(level.condition.agent, name=level.name)
                reference = REFERENCE_AGENT if REFERENCE_AGENT in self.builtin_levels else "random"
                opponent = {reference: self.builtin_levels[reference]}
                # It meets only one opponent, and gets a chosen half of the games.
                tests.append(SkillTest(rules, agent, opponent, games // 2))
        return tests

    def _skill_test_games(self, finding: Finding, pool: range) -> int:
        """Return the games of a skill test, which are at most those of the largest level.

        Games against scripted agents are short, even where those between equals drag on, so they
        need no time budget. Both halvings here are chosen savings, and are not derived.
        """
        default_games = 2 * finding.variant.rules.metadata.default_games
        levels = [level for level in finding.levels.values() if not level.condition.uses_search]
        largest_level = max((level.fairness.games for level in levels), default=default_games)
        # The cap is half of a level's default games, or half of the user's if those are more.
        cap = max(self.skill_levels.games or 0, default_games) // 2
        games = min(largest_level, cap)
        # A test on training deals only helps to choose a fix, and is repeated for the chosen one.
        return games // 2 if pool is TRAINING else games


def _with_levels(findings: list[Finding], levels: Sequence[LevelResult]) -> list[Finding]:
    """Put each of the levels in the place of the one with its name and variant."""
    by_variant: LevelResults = collections.defaultdict(dict)
    for level in levels:
        by_variant[level.condition.variant.name][level.name] = level
    return [
        dataclasses.replace(finding, levels=finding.levels | by_variant[finding.variant.name])
        for finding in findings
    ]
