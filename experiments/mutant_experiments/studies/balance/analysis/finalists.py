"""Screening a sweep without practice, to choose the variants that are worth practising."""

from collections.abc import Sequence

from mutant_env.deals import TRAINING
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.config.variants import Variant
from mutant_experiments.studies.balance.analysis.findings import Finding, StudyFindings
from mutant_experiments.studies.balance.analysis.target_checks import (
    drawbacks,
    stated_checks,
    unmet_secondary_targets,
)
from mutant_experiments.studies.balance.analysis.variant_evaluator import VariantEvaluator
from mutant_experiments.studies.balance.running.conditions import Condition

FINALISTS = 2
# The screen has this many times fewer games than the study.
_SCREEN_DIVISOR = 4
_MIN_SCREEN_GAMES = 50


def variants_to_practise(
    rule_file: RuleFile,
    variants: list[Variant],
    baselines: list[Variant],
    conditions: Sequence[Condition],
    evaluator: VariantEvaluator,
) -> list[Variant]:
    """Choose what a study practises. Of many variants, it takes those that screen best.

    Practice that the user asked for covers every variant, and a sweep's baselines too. The screen
    plays training deals, so that the choice does not flatter the finalists' figures.
    """
    plan, runner = evaluator.skill_levels.practice, evaluator.runner
    if plan.is_requested:
        return variants + baselines if rule_file.has_variants else variants
    candidates = [variant for variant in variants if plan.applies_to(variant.rules)]
    if len(candidates) <= FINALISTS:
        return candidates

    runner.print_status(f"Screening {len(candidates)} variants, to practise the best {FINALISTS}.")
    strongest = [each.first_rotation_only() for each in conditions if each.must_meet_targets]
    screen = [
        each.with_games(max(each.games // _SCREEN_DIVISOR, _MIN_SCREEN_GAMES))
        for each in runner.with_sample_sizes(strongest, "screen")
    ]
    findings = Finding.for_variants(variants + baselines, runner.play(screen, "screen", TRAINING))
    findings = evaluator.with_further_figures(findings, "screen", TRAINING)
    study = StudyFindings(runner.folder, rule_file, runner.seed, findings)

    def rank(finding: Finding) -> tuple[float, float]:
        """Prefer the least shortfall on the stated targets, and then the fairest."""
        unmet = unmet_secondary_targets(stated_checks(study, finding))
        unfairness = 1.0 if finding.unfairness is None else finding.unfairness
        return -sum(check.slack.value for check in unmet), unfairness

    # The verdict names the best variant, and also the best that has no drawback.
    best, *others = sorted((each for each in findings if each.variant in candidates), key=rank)
    others.sort(key=lambda finding: bool(drawbacks(study, finding)))
    return [finding.variant for finding in [best, *others][:FINALISTS]]
