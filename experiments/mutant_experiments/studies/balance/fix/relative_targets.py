"""Refusing targets, given as a percentage of the baseline's, that no rules under study can meet."""

import numpy as np

from mutant_env import InputError
from mutant_env.deals import TRAINING
from mutant_env.errors import option
from mutant_env.games import differences
from mutant_env.protocol import GameRules
from mutant_experiments.config.rule_files import RuleFile, Variant
from mutant_experiments.config.targets import share_of
from mutant_experiments.studies.balance.fix.house_rules import Switches, fewest_rounds
from mutant_experiments.studies.balance.metrics.measures import ratio
from mutant_experiments.studies.balance.running.conditions import Condition
from mutant_experiments.studies.balance.running.time_budgets import TRIAL_GAMES

# The error rate of the trial's interval. It is small, since a refusal must not be bad luck.
_TRIAL_ERROR = 1e-4


def refuse_impossible_relative_targets(
    plan: RuleFile,
    variants: list[Variant],
    cells: list[Condition],
    allowed: list[Switches],
    seed: int,
) -> None:
    """Check the relative targets before the study begins. This may play a few trial games.

    Args:
        plan: The rule file, with its targets and baseline.
        variants: The rules under study.
        cells: What the study would play, under those rules and under their baselines.
        allowed: The changes that a fix may make. A study that is no fix has none.
        seed: Picks the trial's deals.

    Raises:
        InputError: If a target cannot be computed, or none of the variants could meet it.
    """
    # Unless it is told otherwise, a fix compares with the rules as they are.
    own_baseline = bool(allowed) and plan.baseline is None
    pairs = [(v.rules, v.rules if own_baseline else plan.baseline_for(v.rules)) for v in variants]
    if not allowed and not any(differences(rules, baseline) for rules, baseline in pairs):
        _refuse_beating_itself(plan)
    if (share := share_of(plan.targets.length)) is None:
        return
    for rules, baseline in pairs:
        if absent := [e for e in _judges(rules, cells) if e not in _cells_of(baseline, cells)]:
            raise InputError(
                f"the length target of {plan.targets.length} cannot be computed, since {absent[0]} "
                "does not play the baseline; give the length in rounds, or name an agent that "
                "plays both"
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
        for level in _judges(rules, cells):
            cell = _cells_of(baseline, cells)[level]
            if (key := (cell.variant.name, level)) not in mean_rounds:
                mean_rounds[key] = _mean_rounds_at_most(cell, seed)
            limits[level] = share * mean_rounds[key]
        strictest = min(limits, key=lambda level: limits[level])
        if limits[strictest] >= fewest:
            return
        faults.append(
            f"with {strictest}, {plan.targets.length} of the baseline's length is at most "
            f"{limits[strictest]:.1f} rounds, and a win takes at least {fewest}"
        )
    cure = "let more switches move, or change the target" if allowed else "change the target"
    raise InputError(f"the length target can never be met: {faults[0]}; {cure}")


def _refuse_beating_itself(plan: RuleFile) -> None:
    """Refuse to ask of the baseline itself that it be shorter, or reward skill more."""
    length, skill = share_of(plan.targets.length), share_of(plan.targets.skill)
    if length is not None and length < 1:
        target = f"length target of {plan.targets.length}"
    elif skill is not None and skill > 1:
        target = f"skill target of {plan.targets.skill}"
    else:
        return
    raise InputError(
        f"the {target} can never be met, since these rules are their own baseline; name another "
        f"baseline, change the rules, or search for a change with {option('fix')}"
    )


def _cells_of(rules: GameRules, cells: list[Condition]) -> dict[str, Condition]:
    """Find the cells that play these rules, by their level."""
    variants = {cell.variant.name: cell.variant for cell in cells}
    same = {name for name, variant in variants.items() if not differences(variant.rules, rules)}
    return {cell.level: cell for cell in cells if cell.variant.name in same}


def _judges(rules: GameRules, cells: list[Condition]) -> list[str]:
    """Name the levels at which targets must hold, as `Finding.judges` will."""
    own = _cells_of(rules, cells)
    return [level for level, cell in own.items() if cell.judge] or list(own)[-1:]


def _mean_rounds_at_most(cell: Condition, seed: int) -> float:
    """Bound the mean length of the cell's games. A slow agent is not tried."""
    round_limit = float(cell.variant.rules.to_dict()["max_rounds"])
    if cell.slow:
        return round_limit
    contest = cell.with_games(TRIAL_GAMES).contests(seed, TRAINING)[0]
    rounds = contest.play_games(range(TRIAL_GAMES), 0)["rounds"].astype(np.float64)
    return min(ratio(rounds, np.ones(len(rounds)), False, _TRIAL_ERROR).high, round_limit)
