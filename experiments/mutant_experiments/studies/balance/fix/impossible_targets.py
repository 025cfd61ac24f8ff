"""Refusing targets that cannot be measured, or that no rules under study can meet."""

import math

import numpy as np

from mutant_env import InputError
from mutant_env.deals import TRAINING
from mutant_env.errors import option
from mutant_env.parsing.error_messages import ErrorCollector
from mutant_env.protocol import GameRules
from mutant_env.switches import differing_switches
from mutant_experiments.config.figures import EFFECT_PREFIX, Source, distinct_effect_names
from mutant_experiments.config.names import find_name, unknown_effect_message
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.config.targets import Target
from mutant_experiments.config.variants import Variant
from mutant_experiments.studies.balance.fix.house_rules import (
    Switches,
    apply_switches,
    fewest_rounds,
    listed_effects,
)
from mutant_experiments.studies.balance.metrics.measures import ratio_estimate
from mutant_experiments.studies.balance.running.conditions import Condition
from mutant_experiments.studies.balance.running.further_figures import FURTHER_SOURCES
from mutant_experiments.studies.balance.running.game_traces import predicts_winner
from mutant_experiments.studies.balance.running.time_budgets import COST_TRIAL_GAMES

# The error rate of the trial's interval. It is small, since a refusal must not be bad luck.
_TRIAL_ERROR = 1e-4
# Each set of rules under study, with its baseline.
_Pairs = list[tuple[GameRules, GameRules]]


def refuse_impossible_targets(
    rule_file: RuleFile,
    variants: list[Variant],
    conditions: list[Condition],
    allowed: list[Switches],
    seed: int,
) -> None:
    """Check the targets before the study begins. This may play a few trial games.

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
    _refuse_unknown_effects(rule_file, pairs, allowed)
    _refuse_unfit_agents(rule_file, pairs, conditions)
    if not allowed and not any(differing_switches(rules, baseline) for rules, baseline in pairs):
        _refuse_beating_itself(rule_file)
    length = rule_file.targets.limit("length")
    if not length.relative or (share := length.most) is None:
        return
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
            f"with {strictest}, {length.amount_text(share)} of the baseline's length is at most "
            f"{limits[strictest]:.1f} rounds, and a win takes at least {fewest}"
        )
    advice = "let more switches move, or change the target" if allowed else "change the target"
    raise InputError(f"targets.length: it can never be met: {faults[0]}; {advice}")


def _refuse_unknown_effects(rule_file: RuleFile, pairs: _Pairs, allowed: list[Switches]) -> None:
    """Refuse a target on an effect that none of the rules has, or that its baseline lacks."""
    reachable = [
        apply_switches(rules, rule) or rules for rules, _ in pairs for rule in [{}, *allowed]
    ]
    names = list(
        dict.fromkeys(name for rules in reachable for name in distinct_effect_names(rules))
    )
    # A plain study of a fix's rule file may name an effect that the fix did not choose.
    names += [effect["name"] for effect in listed_effects(rule_file) if effect.get("name")]
    errors = ErrorCollector()
    for target in rule_file.targets.stated():
        if not target.key.startswith(EFFECT_PREFIX):
            continue
        name, place = target.key.removeprefix(EFFECT_PREFIX), f"targets.{target.key}"
        if not find_name(name, set(names)):
            errors.add(unknown_effect_message(name, names), place)
        elif target.limit.relative and not all(
            find_name(name, distinct_effect_names(baseline)) for _, baseline in pairs
        ):
            errors.add("the baseline has no such effect; give a count, as in 'at least 1'", place)
    errors.raise_if_any()


def _refuse_unfit_agents(rule_file: RuleFile, pairs: _Pairs, conditions: list[Condition]) -> None:
    """Refuse a target that cannot be measured with an agent for which it must hold."""
    for target in rule_file.targets.stated():
        if target.figure.source == Source.SKILL:
            continue  # The game's own agents measure it.
        for rules, baseline in pairs:
            for level in _target_levels(rules, conditions):
                condition = _conditions_by_level(rules, conditions)[level]
                if reason := _why_unfit(target, condition, baseline, conditions):
                    raise InputError(
                        f"targets.{target.key}: it cannot be computed, since {level} {reason}"
                    )


def _why_unfit(
    target: Target, condition: Condition, baseline: GameRules, conditions: list[Condition]
) -> str | None:
    source = target.figure.source
    if target.limit.relative and condition.level not in _conditions_by_level(baseline, conditions):
        return "does not play the baseline; give an absolute limit, or an agent that plays both"
    if source == Source.TRACES and not predicts_winner(condition.agent):
        return "cannot say who is ahead in a game; name only expert, or runs that adapted it"
    if source in FURTHER_SOURCES and not (
        condition.is_fast_builtin or predicts_winner(condition.agent)
    ):
        return "cannot be restricted or replayed; name only baselines that do not search"
    return None


def _refuse_beating_itself(rule_file: RuleFile) -> None:
    """Refuse to ask of the baseline itself that a figure be higher or lower than its own."""
    for target in rule_file.targets.stated():
        limit = target.limit
        if limit.relative and (
            (limit.least or 0) > 1 or (limit.most is not None and limit.most < 1)
        ):
            raise InputError(
                f"targets.{target.key}: {limit} can never be met, since these rules are their own "
                "baseline; name another baseline, change the rules, or search for a change with "
                f"{option('fix')}"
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
    round_limit = float(condition.variant.rules.to_dict().get("max_rounds") or math.inf)
    if condition.uses_search:
        return round_limit
    contest = condition.with_games(COST_TRIAL_GAMES).contests(seed, TRAINING)[0]
    rounds = contest.play_games(range(COST_TRIAL_GAMES), 0)["rounds"].astype(np.float64)
    return min(ratio_estimate(rounds, np.ones(len(rounds)), False, _TRIAL_ERROR).high, round_limit)
