"""The entry point of `mutant balance`, which checks the input and then runs a study or a fix."""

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
from mutant_env.protocol import GameRules
from mutant_env.switches import differing_switches, rule_flags
from mutant_experiments.config.figures import Source
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.config.targets import Targets
from mutant_experiments.config.variants import Variant
from mutant_experiments.evaluation.entrants import Agents, to_cli_argument, unique_name
from mutant_experiments.runs.folders import CONFIG_PLACEHOLDER, open_run
from mutant_experiments.runs.workers import Workers
from mutant_experiments.studies.balance.analysis.finalists import variants_to_practise
from mutant_experiments.studies.balance.analysis.variant_evaluator import VariantEvaluator
from mutant_experiments.studies.balance.fix.house_rules import (
    Switches,
    house_rules,
    refuse_contradictions,
    refuse_nothing_to_try,
    refuse_unknown_switches,
)
from mutant_experiments.studies.balance.fix.impossible_targets import refuse_impossible_targets
from mutant_experiments.studies.balance.fix.results import FixResult
from mutant_experiments.studies.balance.fix.search import FIX_SEARCH_VERSION, FixSearch
from mutant_experiments.studies.balance.options import (
    BalanceOptions,
    RuleSource,
    StudySettings,
    as_rule_file,
    check_practice,
    resumed_options,
)
from mutant_experiments.studies.balance.results import Study
from mutant_experiments.studies.balance.running.conditions import Condition
from mutant_experiments.studies.balance.running.practice_plan import PracticePlan, has_train_extra
from mutant_experiments.studies.balance.running.runner import StudyRunner, check_game_limit

_DEFAULT_MOST_CHANGES = 2
_DEFAULT_TRAIN_SEEDS = 3
# A margin m takes about z² · variance / m² games. The numerator is below 2 even for eight sides,
# and the rest of this bound is a chosen margin.
_SAMPLE_SIZE_BOUND = 3


def balance(
    rules: RuleSource = None,
    agents: Agents | Any = None,
    *,
    variant: str | None = None,
    sweep: Mapping[str, Any] | None = None,
    games: int | None = None,
    precision: float | None = None,
    search_games: int | None = None,
    practice: bool | None = None,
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
    """Measure who has the advantage when equals play, or search for rules that remove it.

    One agent plays every seat, at each skill level in turn. docs/balance.md explains the methods.

    Args:
        rules: The rules, a mapping with the keys of a rule file, or the path of one. None is the
            printed card game for two players.
        agents: The skill levels, weakest first. None is the game's built-in agents.
        variant: Study only the rule file's variant of this name.
        sweep: For each switch, the values to try. Every combination is a variant.
        games: The games at each level. None is 20,000 for the card game, or fewer where games are
            long.
        precision: Play as many games as intervals of this margin need, in percentage points.
        search_games: Add the level `search`, with this many games.
        practice: Whether an agent first practises the rules, and then gives the verdict. None
            practises rules that `expert` did not train on, unless `agents` are given.
        train: Practise each set of rules from this many seeds. True stands for 3, whereas 1 is one.
        training: Changes to the recipe of practice, such as `steps` or `league.rounds`.
        fix: Search for the smallest change of rules that meets the rule file's targets.
        most_changes: The most house rules that a fix may combine. None is 2.
        tolerance: For a fix, the most percentage points between a seat and its fair share. It
            overrides the rule file's target.
        minutes: About how long a fix may take on two slow cores. None is 11.
        seed: Picks the deals, and seeds any training.
        workers: The number of worker processes. None is one for each core.
        backend: "local" or "ray". None is "local", unless there is an `address`.
        address: The address of a Ray cluster.
        out: The run's folder. None makes a new one under runs/.
        resume: Continue the run in `out`, and keep the games that it has played.
        progress: Print progress to standard error.

    Returns:
        A `Result`, which is already saved in the run's folder. Its `to_dict()` has the verdict, or
            for a fix the best rules.

    Raises:
        InputError: If the rules, agents or options are not valid, if a target can never be met, or
            if the run cannot be resumed.

    Example:
        >>> study = balance({"players": 3}, ["builder", "heuristic"], games=2000)  # doctest: +SKIP
        >>> study.to_dict()["verdict"]  # doctest: +SKIP
        'unfair'
    """
    rule_file = as_rule_file(rules).with_variant(variant).with_overrides({}, sweep)
    worker_pool = Workers.from_options(workers, backend, address)
    variants, left_out = rule_file.expand()
    stored = resumed_options(out, resume)
    if check_practice(practice) is False and train:
        raise InputError(f"{option('train')} practises the rules, so leave practice on")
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
        practice=False if stored and "practice" not in stored else practice,
        training=to_plain_data(training or {}),
        levels=stored["levels"] if stored else _current_levels(rule_file.game),
        search_version=FIX_SEARCH_VERSION if fix else None,
    )

    # Plan the games, and refuse whatever cannot work before anything is written.
    first_rules = variants[0].rules
    needs_win_chances = bool(rule_file.targets.figures_from(Source.TRACES))
    skill_levels = options.skill_levels(first_rules, agents, needs_win_chances)
    allowed = _allowed_house_rules(rule_file, variants, options)
    baseline_variants = (
        _make_baseline_variants(rule_file, variants)
        if _needs_baseline_rules(rule_file, fix)
        else []
    )
    conditions = skill_levels.conditions(variants + baseline_variants)
    check_game_limit(conditions)
    if fix:
        _refuse_unworkable_fix(conditions, skill_levels.precision, options.minutes)
    with rule_file.locating_mistakes():
        refuse_impossible_targets(rule_file, variants, conditions, allowed if fix else [], seed)
    if not skill_levels.practice.is_requested:
        left_out |= _variants_without_agents(variants, conditions)
    _check_practice_recipes(skill_levels.practice, variants, options, worker_pool)

    # Record the agents that the user named, so that the run can be repeated.
    by_level = {condition.level: condition for condition in conditions}
    user_levels = list(by_level.values()) if agents else []
    options = options.model_copy(
        update={"agents": [condition.agent.source for condition in user_levels]}
    )
    settings = StudySettings.parse(dict(rule_file) | {"seed": seed, "balance": options})
    command = _command_line(rule_file, first_rules, user_levels, options)

    with open_run(out, "balance", settings, command, resume) as folder:
        runner = StudyRunner(folder, seed, worker_pool, progress)
        evaluator = VariantEvaluator(
            skill_levels,
            runner,
            options.builtin_levels(rule_file.game),
            _targets_to_measure(rule_file, first_rules, options),
        )
        with runner.open():
            if fix:
                return _search_for_fix(
                    rule_file, first_rules, baseline_variants, options, allowed, evaluator
                ).save()
            chosen = variants_to_practise(
                rule_file, variants, baseline_variants, conditions, evaluator
            )
            conditions = skill_levels.with_practice(conditions, chosen, runner)
            findings = evaluator.evaluate(variants + baseline_variants, conditions)
            variant_findings = [finding for finding in findings if finding.variant in variants]
        baseline_findings = findings[len(variant_findings) :]
        study = Study(folder, rule_file, seed, variant_findings, baseline_findings, left_out)
        return study.save()


def _check_practice_recipes(
    plan: PracticePlan, variants: list[Variant], options: BalanceOptions, workers: Workers
) -> None:
    """Refuse settings that cannot be trained, or that no practice would use."""
    practised = [variant for variant in variants if plan.applies_to(variant.rules)]
    if options.fix and plan.is_automatic and has_train_extra():
        practised = variants  # These stand for the rules that are yet to be found.
    if not practised:
        plan.refuse_unused_settings()
    for variant in practised if plan.settings or plan.is_requested else []:
        plan.leagues(variant.rules, workers)


def _current_levels(game: str) -> list[str]:
    """List the newest version of each of the game's built-in skill levels, weakest first."""
    return [baselines.newest_version(name, game) for name in baselines.skill_levels(game)]


def _variants_without_agents(
    variants: list[Variant], conditions: list[Condition]
) -> dict[str, str]:
    """Map the name of each variant that no level can play to the reason for leaving it out."""
    studied = {condition.variant.name for condition in conditions}
    return {
        variant.name: "no agent fits its table"
        for variant in variants
        if variant.name not in studied
    }


def _targets_to_measure(rule_file: RuleFile, rules: GameRules, options: BalanceOptions) -> Targets:
    """Return the stated targets, and for a fix also the usual ones where those are left out."""
    return rule_file.targets.fill_defaults(rules.side_count) if options.fix else rule_file.targets


def _allowed_house_rules(
    rule_file: RuleFile, variants: list[Variant], options: BalanceOptions
) -> list[Switches]:
    """List the house rules that a fix may try. A plain study checks `may_change` all the same."""
    rules = variants[0].rules
    if options.fix and rule_file.has_variants:
        raise InputError(
            f"{option('fix')} mends one set of rules, so it takes no sweep; choose one of several "
            f"variants with {option('variant', 'NAME')}"
        )
    if options.fix and not rules.metadata.seats_play_in_order:
        raise InputError(
            f"{option('fix')} has no house rules to try for {rule_file.game}; "
            f"compare changes of its rules with {option('sweep', None)}"
        )
    with rule_file.locating_mistakes():
        refuse_unknown_switches(rule_file, rules)
        allowed = [] if rule_file.has_variants else house_rules(rule_file, rules)
        if options.fix:
            refuse_nothing_to_try(rules, allowed)
        refuse_contradictions(rule_file, [variant.rules for variant in variants], allowed)
    return allowed


def _refuse_unworkable_fix(
    conditions: list[Condition], precision: float | None, minutes: float | None
) -> None:
    """Refuse what would otherwise fail only after a long search."""
    if any(condition.agent.source.startswith("ppo-v") for condition in conditions):
        raise InputError(
            f"ppo plays only the printed rules, so {option('fix')} cannot use it; "
            f"add {option('train')}"
        )
    untimed = [
        condition.level
        for condition in conditions
        if condition.must_meet_targets and not condition.is_fast_builtin
    ]
    if minutes and untimed:
        raise InputError(
            f"the speed of {untimed[0]} is not known, so {option('minutes', None)} cannot set its "
            f"games; give {option('games', None)}"
        )
    if precision:
        games = math.ceil(_SAMPLE_SIZE_BOUND / precision**2)
        check_game_limit([condition.with_games(games) for condition in conditions])


def _needs_baseline_rules(rule_file: RuleFile, fix: bool) -> bool:
    """Say whether baseline rules must be played. By default a fix compares with unchanged rules."""
    relative = rule_file.targets.any_relative
    return rule_file.baseline is not None or rule_file.has_variants or (relative and not fix)


def _make_baseline_variants(rule_file: RuleFile, variants: list[Variant]) -> list[Variant]:
    """Return the baseline rules for each table, unless a variant already has them."""
    baseline_variants: list[Variant] = []
    for variant in variants:
        rules = rule_file.baseline_for(variant.rules)
        if all(differing_switches(other.rules, rules) for other in variants + baseline_variants):
            edition = "baseline" if rule_file.baseline else rules.metadata.default_rules_name
            name = f"{edition}, {Variant.from_rules(rules).name}"
            baseline_variants.append(
                Variant(unique_name(name, [other.name for other in variants]), rules)
            )
    return baseline_variants


def _command_line(
    rule_file: RuleFile, rules: GameRules, user_levels: list[Condition], options: BalanceOptions
) -> str:
    """Write the command that repeats the run. The run's config.yaml serves as its rule file."""
    only_switches = rule_file == RuleFile(game=rule_file.game, rules=rule_file.rules)
    arguments = rule_flags(rules) if only_switches else ["--rules", CONFIG_PLACEHOLDER]
    for condition in user_levels:
        arguments += [
            "--agent",
            to_cli_argument(dataclasses.replace(condition.agent, name=condition.level)),
        ]
    return shlex.join(["mutant", "balance", *arguments, *options.flags()])


def _search_for_fix(
    rule_file: RuleFile,
    rules: GameRules,
    baseline_variants: list[Variant],
    options: BalanceOptions,
    allowed: list[Switches],
    evaluator: VariantEvaluator,
) -> FixResult:
    if options.tolerance:
        overridden = rule_file.targets.with_limits(fairness=options.tolerance)
        rule_file = rule_file.model_copy(update={"targets": overridden})
    targets = rule_file.targets.fill_defaults(rules.side_count)
    baseline = baseline_variants[0].rules if baseline_variants else None
    most_changes = options.most_changes or _DEFAULT_MOST_CHANGES
    search = FixSearch(rules, baseline, targets, allowed, most_changes, evaluator)
    return FixResult.from_search(search, rule_file, options.minutes)
