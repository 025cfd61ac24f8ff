"""Refusing targets, given as a percentage of the baseline's, that no rules under study can meet."""

import numpy as np

from mutant_env import InputError
from mutant_env.deals import TRAINING
from mutant_env.errors import option
from mutant_env.protocol import GameRules
from mutant_env.switches import differing_switches
from mutant_experiments.config.rule_files import RuleFile, Variant
from mutant_experiments.config.targets import percent_to_fraction
from mutant_experiments.studies.balance.fix.house_rules import Switches, fewest_rounds
from mutant_experiments.studies.balance.metrics.measures import ratio_estimate
from mutant_experiments.studies.balance.running.conditions import Condition
from mutant_experiments.studies.balance.running.time_budgets import COST_TRIAL_GAMES

# The error rate of the trial's interval. It is small, since a refusal must not be bad luck.
_TRIAL_ERROR = 1e-4


def refuse_impossible_relative_targets(
    rule_file: RuleFile,
    variants: list[Variant],
    conditions: list[Condition],
    allowed: list[Switches],
    seed: int,
) -> None:
    """Check the relative targets before the study begins. This may play a few trial games.

    Args:
        rule_file: The rule file, with its targets and baseline.
        variants: The rules under study.
        conditions: What the study would play, under those rules and under their baselines.
        allowed: The changes that a fix may make. A study that is no fix has none.
        seed: Picks the trial's deals.

    Raises:
        InputError: If a target cannot be computed, or none of the variants could meet it.
    """
    # Unless it is told otherwise, a fix compares with the rules as they are.
    own_baseline = bool(allowed) and rule_file.baseline is None
    pairs = [
        (variant.rules, variant.rules if own_baseline else rule_file.baseline_for(variant.rules))
        for variant in variants
    ]
    if not allowed and not any(differing_switches(rules, baseline) for rules, baseline in pairs):
        _refuse_beating_itself(rule_file)
    if (share := percent_to_fraction(rule_file.targets.length)) is None:
        return
    for rules, baseline in pairs:
        if absent := [
            level
            for level in _target_levels(rules, conditions)
            if level not in _conditions_by_level(baseline, conditions)
        ]:
            raise InputError(
                f"the length target of {rule_file.targets.length} cannot be computed, since "
                f"{absent[0]} does not play the baseline; give the length in rounds, or name an "
                "agent that plays both"
            )
    if share >= 1 and not allowed:
        return  # This only asks that games get no longer, and the study says by how much they do.
    # By the baseline's name and the level. The variants of a sweep share their baselines.
    mean_rounds: dict[tuple[str, str], float] = {}
    faults = []
    for rules, baseline in pairs:
        fewest = fewest_rounds(rules, allowed)
        if fewest <= share * fewest_rounds(baseline, []):
            return
        limits = {}
        for level in _target_levels(rules, conditions):
            condition = _conditions_by_level(baseline, conditions)[level]
            if (key := (condition.variant.name, level)) not in mean_rounds:
                mean_rounds[key] = _mean_rounds_at_most(condition, seed)
            limits[level] = share * mean_rounds[key]
        strictest = min(limits, key=lambda level: limits[level])
        if limits[strictest] >= fewest:
            return
        faults.append(
            f"with {strictest}, {rule_file.targets.length} of the baseline's length is at most "
            f"{limits[strictest]:.1f} rounds, and a win takes at least {fewest}"
        )
    advice = "let more switches move, or change the target" if allowed else "change the target"
    raise InputError(f"the length target can never be met: {faults[0]}; {advice}")


def _refuse_beating_itself(rule_file: RuleFile) -> None:
    """Refuse to ask of the baseline itself that it be shorter, or reward skill more."""
    length = percent_to_fraction(rule_file.targets.length)
    skill = percent_to_fraction(rule_file.targets.skill)
    if length is not None and length < 1:
        target = f"length target of {rule_file.targets.length}"
    elif skill is not None and skill > 1:
        target = f"skill target of {rule_file.targets.skill}"
    else:
        return
    raise InputError(
        f"the {target} can never be met, since these rules are their own baseline; name another "
        f"baseline, change the rules, or search for a change with {option('fix')}"
    )


def _conditions_by_level(rules: GameRules, conditions: list[Condition]) -> dict[str, Condition]:
    """Find the conditions that play these rules, by their level."""
    variants = {condition.variant.name: condition.variant for condition in conditions}
    same = {
        name for name, variant in variants.items() if not differing_switches(variant.rules, rules)
    }
    return {
        condition.level: condition for condition in conditions if condition.variant.name in same
    }


def _target_levels(rules: GameRules, conditions: list[Condition]) -> list[str]:
    """Name the levels at which targets must hold, as `Finding.target_levels` will."""
    by_level = _conditions_by_level(rules, conditions)
    return [level for level, condition in by_level.items() if condition.must_meet_targets] or list(
        by_level
    )[-1:]


def _mean_rounds_at_most(condition: Condition, seed: int) -> float:
    """Bound the mean length of the condition's games. A slow agent is not tried."""
    round_limit = float(condition.variant.rules.to_dict()["max_rounds"])
    if condition.uses_search:
        return round_limit
    contest = condition.with_games(COST_TRIAL_GAMES).contests(seed, TRAINING)[0]
    rounds = contest.play_games(range(COST_TRIAL_GAMES), 0)["rounds"].astype(np.float64)
    return min(ratio_estimate(rounds, np.ones(len(rounds)), False, _TRIAL_ERROR).high, round_limit)
