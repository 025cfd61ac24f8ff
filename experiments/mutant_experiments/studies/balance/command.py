"""`mutant balance`."""

import dataclasses
import math
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mutant_agents import baselines
from mutant_env import InputError
from mutant_env.errors import option
from mutant_env.parsing.model import to_plain_data
from mutant_env.protocol import GameRules, check_rules
from mutant_env.switches import changed_switches, differing_switches, rule_flags
from mutant_experiments.config.rule_files import RuleFile, Variant
from mutant_experiments.config.targets import ANY, percent_to_fraction
from mutant_experiments.evaluation.entrants import Agents, to_cli_argument, unique_name
from mutant_experiments.runs.folders import CONFIG_PLACEHOLDER, open_run
from mutant_experiments.runs.workers import Workers
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.analysis.variant_evaluator import VariantEvaluator
from mutant_experiments.studies.balance.fix.house_rules import (
    Switches,
    house_rules,
    refuse_contradictions,
    refuse_nothing_to_try,
    refuse_unknown_switches,
)
from mutant_experiments.studies.balance.fix.relative_targets import (
    refuse_impossible_relative_targets,
)
from mutant_experiments.studies.balance.fix.results import FixResult
from mutant_experiments.studies.balance.fix.search import SEARCH_VERSION, FixSearch
from mutant_experiments.studies.balance.metrics.pace import Pace
from mutant_experiments.studies.balance.options import (
    BalanceOptions,
    StudySettings,
    resumed_options,
)
from mutant_experiments.studies.balance.results import Study
from mutant_experiments.studies.balance.running.conditions import Condition
from mutant_experiments.studies.balance.running.game_traces import predicts_winner, trace_games
from mutant_experiments.studies.balance.running.runner import StudyRunner, count_games

_DEFAULT_MOST_CHANGES = 2
_DEFAULT_TRAIN_SEEDS = 3
# The pace is taken from this much fewer games than the verdict.
_TRACE_DIVISOR = 20
# Rules, their switches, or a rule file.
RuleSource = GameRules | RuleFile | Mapping[str, Any] | str | Path | None


def balance(
    rules: RuleSource = None,
    agents: Agents | Any = None,
    *,
    sweep: Mapping[str, Any] | None = None,
    games: int | None = None,
    precision: float | None = None,
    search_games: int | None = None,
    train: int = 0,
    training: Mapping[str, Any] | None = None,
    fix: bool = False,
    most_changes: int | None = None,
    tolerance: float | None = None,
    minutes: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Study | FixResult:
    """Who has the advantage when equals play, at each skill level. With `fix`, what removes it.

    `precision` and `tolerance` are in percentage points. `train` is how many times to adapt
    `expert` to the rules, or True for three, and `training` changes keys of configs/adapt.yaml.
    """
    rule_file, worker_pool = (
        as_rule_file(rules).with_overrides({}, sweep),
        Workers.from_options(workers, backend, address),
    )
    variants, left_out = rule_file.expand()
    stored = resumed_options(out, resume)
    current_levels = [
        baselines.newest_version(name, rule_file.game)
        for name in baselines.skill_levels(rule_file.game)
    ]
    options = BalanceOptions(
        games=games,
        precision=precision,
        search_games=search_games,
        train_seeds=_DEFAULT_TRAIN_SEEDS if train is True else int(train) or None,
        tolerance=tolerance,
        seed=seed,
        most_changes=_DEFAULT_MOST_CHANGES if fix and most_changes is None else most_changes,
        minutes=minutes,
        fix=bool(fix),
        training=to_plain_data(training or {}),
        levels=stored["levels"] if stored else current_levels,
        search_version=SEARCH_VERSION if fix else None,
    )
    first, skill_levels = variants[0].rules, options.skill_levels(variants[0].rules, agents)
    allowed = _allowed(rule_file, variants, options)
    references = _references(rule_file, variants) if _needs_baseline(rule_file, fix) else []
    conditions = skill_levels.conditions(variants + references)
    count_games(conditions)
    if fix:
        _check_fix(conditions, skill_levels.precision, options.minutes)
    refuse_impossible_relative_targets(
        rule_file, variants, conditions, allowed if fix else [], options.seed
    )
    studied = {condition.variant.name for condition in conditions}
    if not train:
        left_out |= {v.name: "no agent fits its table" for v in variants if v.name not in studied}
    # A fix trains for rules that are yet to be found, so this only checks its settings.
    trainers = skill_levels.trainers(
        variants + references if rule_file.has_variants else variants, seed, worker_pool
    )

    named = (
        list({condition.level: condition for condition in conditions}.values()) if agents else []
    )
    options = options.model_copy(
        update={"agents": [condition.agents[0].source for condition in named]}
    )
    settings = StudySettings.parse(dict(rule_file) | {"seed": seed, "balance": options})
    with open_run(
        out, "balance", settings, _command(rule_file, first, named, options), resume
    ) as folder:
        runner = StudyRunner(folder, seed, worker_pool, progress)
        wants_skill = (
            rule_file.targets.skill != ANY
            if fix
            else bool(percent_to_fraction(rule_file.targets.skill))
        )
        evaluator = VariantEvaluator(
            skill_levels, runner, options.builtin_levels(rule_file.game), wants_skill
        )
        with runner.open():
            if fix:
                return _repair(rule_file, first, references, options, allowed, evaluator).save()
            conditions += skill_levels.trained_conditions(trainers, runner)
            found = evaluator.study(variants + references, conditions)
            own = [finding for finding in found if finding.variant in variants]
            pace = None if rule_file.has_variants else _pace(own[0], runner)
        return Study(folder, rule_file, seed, own, found[len(own) :], left_out, pace).save()


def as_rule_file(rules: RuleSource) -> RuleFile:
    if isinstance(rules, RuleFile):
        return rules
    if rules is None or isinstance(rules, str | Path):
        return RuleFile.read(rules)
    if isinstance(rules, Mapping):
        return RuleFile.from_dict(rules)
    return RuleFile.from_dict({"game": check_rules(rules).game, "rules": changed_switches(rules)})


def _allowed(
    rule_file: RuleFile, variants: list[Variant], options: BalanceOptions
) -> list[Switches]:
    """The house rules that a fix may try. A plain study checks `may_change` all the same."""
    first = variants[0].rules
    if options.fix and rule_file.has_variants:
        raise InputError(
            f"{option('fix')} mends one set of rules, so it takes no sweep and no variants"
        )
    if options.fix and not first.metadata.seats_play_in_order:
        raise InputError(
            f"{option('fix')} has no house rules to try for {rule_file.game}; "
            f"compare changes of its rules with {option('sweep', None)}"
        )
    refuse_unknown_switches(rule_file, first)
    allowed = [] if rule_file.has_variants else house_rules(rule_file, first)
    if options.fix:
        refuse_nothing_to_try(first, allowed)
    refuse_contradictions(rule_file, [variant.rules for variant in variants], allowed)
    return allowed


def _check_fix(conditions: list[Condition], precision: float | None, minutes: float | None) -> None:
    """What would otherwise fail only after a long search."""
    if any(condition.agents[0].source.startswith("ppo-v") for condition in conditions):
        raise InputError(
            f"ppo plays only the printed rules, so {option('fix')} cannot use it; "
            f"add {option('train')}"
        )
    if minutes and (
        untimed := [
            condition.level
            for condition in conditions
            if condition.is_target_level and not condition.large_batches
        ]
    ):
        raise InputError(
            f"the speed of {untimed[0]} is not known, so {option('minutes', None)} cannot set its "
            f"games; give {option('games', None)}"
        )
    if precision:
        count_games([condition.with_games(math.ceil(3 / precision**2)) for condition in conditions])


def _needs_baseline(rule_file: RuleFile, fix: bool) -> bool:
    """Unless it is told otherwise, a fix compares with the rules as they are."""
    relative = any(
        percent_to_fraction(each) for each in (rule_file.targets.length, rule_file.targets.skill)
    )
    return rule_file.baseline is not None or rule_file.has_variants or (relative and not fix)


def _references(rule_file: RuleFile, variants: list[Variant]) -> list[Variant]:
    """The baseline for each table, unless a variant is just that."""
    found: list[Variant] = []
    for variant in variants:
        rules = rule_file.baseline_for(variant.rules)
        if all(differing_switches(other.rules, rules) for other in variants + found):
            edition = "baseline" if rule_file.baseline else rules.metadata.default_rules_name
            name = f"{edition}, {Variant.from_rules(rules).name}"
            found.append(Variant(unique_name(name, [other.name for other in variants]), rules))
    return found


def _command(
    rule_file: RuleFile, rules: GameRules, named: list[Condition], options: BalanceOptions
) -> str:
    """The run's config.yaml is a rule file too."""
    plain = rule_file == RuleFile(game=rule_file.game, rules=rule_file.rules)
    words = rule_flags(rules) if plain else ["--rules", CONFIG_PLACEHOLDER]
    for condition in named:
        words += [
            "--agent",
            to_cli_argument(dataclasses.replace(condition.agents[0], name=condition.level)),
        ]
    return shlex.join(["mutant", "balance", *words, *options.flags()])


def _repair(
    rule_file: RuleFile,
    rules: GameRules,
    references: list[Variant],
    options: BalanceOptions,
    allowed: list[Switches],
    evaluator: VariantEvaluator,
) -> FixResult:
    if options.tolerance:
        stated = rule_file.targets.model_copy(update={"fairness": options.tolerance})
        rule_file = rule_file.model_copy(update={"targets": stated})
    targets = rule_file.targets.fill_defaults(rules.side_count)
    baseline = references[0].rules if references else None
    most = options.most_changes or _DEFAULT_MOST_CHANGES
    search = FixSearch(rules, baseline, targets, allowed, most, evaluator)
    return FixResult.of(search, rule_file, options.minutes)


def _pace(finding: Finding, runner: StudyRunner) -> Pace | None:
    condition = finding.strongest.condition
    if not (condition.large_batches and predicts_winner(condition.agents[0])):
        return None
    games = min(condition.games, max(condition.games // _TRACE_DIVISOR, 100))
    return Pace(condition.level, trace_games(condition.with_games(games), runner))
