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
from mutant_env.games import changes, differences, rule_flags
from mutant_env.parsing.model import plain_data
from mutant_env.protocol import GameRules, check_rules
from mutant_experiments.config.rule_files import RuleFile, Variant
from mutant_experiments.config.targets import ANY, share_of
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
from mutant_experiments.studies.balance.fix.results import Repair
from mutant_experiments.studies.balance.fix.search import SEARCH_VERSION, FixSearch
from mutant_experiments.studies.balance.metrics.pace import Pace
from mutant_experiments.studies.balance.options import Options, StudySettings, resumed_options
from mutant_experiments.studies.balance.results import Study
from mutant_experiments.studies.balance.running.conditions import Condition
from mutant_experiments.studies.balance.running.game_traces import can_judge, watch
from mutant_experiments.studies.balance.running.runner import StudyRunner, count_games

_MOST_CHANGES = 2
_TRAIN_SEEDS = 3
# The pace is taken from this much fewer games than the verdict.
_WATCHED = 20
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
) -> Study | Repair:
    """Who has the advantage when equals play, at each skill level. With `fix`, what removes it.

    `precision` and `tolerance` are in percentage points. `train` is how many times to adapt
    `expert` to the rules, or True for three, and `training` changes keys of configs/adapt.yaml.
    """
    plan, crew = (
        as_rule_file(rules).with_more({}, sweep),
        Workers.from_options(workers, backend, address),
    )
    variants, left_out = plan.expand()
    stored = resumed_options(out, resume)
    current_levels = [
        baselines.newest_version(name, plan.game) for name in baselines.skill_levels(plan.game)
    ]
    options = Options(
        games=games,
        precision=precision,
        search_games=search_games,
        train_seeds=_TRAIN_SEEDS if train is True else int(train) or None,
        tolerance=tolerance,
        seed=seed,
        most_changes=_MOST_CHANGES if fix and most_changes is None else most_changes,
        minutes=minutes,
        fix=bool(fix),
        training=plain_data(training or {}),
        levels=stored["levels"] if stored else current_levels,
        search_version=SEARCH_VERSION if fix else None,
    )
    first, ladder = variants[0].rules, options.ladder(variants[0].rules, agents)
    allowed = _allowed(plan, variants, options)
    references = _references(plan, variants) if _needs_baseline(plan, fix) else []
    cells = ladder.cells(variants + references)
    count_games(cells)
    if fix:
        _check_fix(cells, ladder.precision, options.minutes)
    refuse_impossible_relative_targets(plan, variants, cells, allowed if fix else [], options.seed)
    studied = {cell.variant.name for cell in cells}
    if not train:
        left_out |= {v.name: "no agent fits its table" for v in variants if v.name not in studied}
    # A fix trains for rules that are yet to be found, so this only checks its settings.
    trainers = ladder.trainers(variants + references if plan.compares else variants, seed, crew)

    named = list({cell.level: cell for cell in cells}.values()) if agents else []
    options = options.model_copy(update={"agents": [cell.agents[0].source for cell in named]})
    settings = StudySettings.parse(dict(plan) | {"seed": seed, "balance": options})
    with open_run(
        out, "balance", settings, _command(plan, first, named, options), resume
    ) as folder:
        bench = StudyRunner(folder, seed, crew, progress)
        wants_skill = plan.targets.skill != ANY if fix else bool(share_of(plan.targets.skill))
        jury = VariantEvaluator(ladder, bench, options.own_levels(plan.game), wants_skill)
        with bench.open():
            if fix:
                return _repair(plan, first, references, options, allowed, jury).save()
            cells += ladder.trained_cells(trainers, bench)
            found = jury.study(variants + references, cells)
            own = [finding for finding in found if finding.variant in variants]
            pace = None if plan.compares else _pace(own[0], bench)
        return Study(folder, plan, seed, own, found[len(own) :], left_out, pace).save()


def as_rule_file(rules: RuleSource) -> RuleFile:
    if isinstance(rules, RuleFile):
        return rules
    if rules is None or isinstance(rules, str | Path):
        return RuleFile.read(rules)
    if isinstance(rules, Mapping):
        return RuleFile.of(rules)
    return RuleFile.of({"game": check_rules(rules).game, "rules": changes(rules)})


def _allowed(plan: RuleFile, variants: list[Variant], options: Options) -> list[Switches]:
    """The house rules that a fix may try. A plain study checks `may_change` all the same."""
    first = variants[0].rules
    if options.fix and plan.compares:
        raise InputError(
            f"{option('fix')} mends one set of rules, so it takes no sweep and no variants"
        )
    if options.fix and not first.guide.seats_play_in_order:
        raise InputError(
            f"{option('fix')} has no house rules to try for {plan.game}; "
            f"compare changes of its rules with {option('sweep', None)}"
        )
    refuse_unknown_switches(plan, first)
    allowed = [] if plan.compares else house_rules(plan, first)
    if options.fix:
        refuse_nothing_to_try(first, allowed)
    refuse_contradictions(plan, [variant.rules for variant in variants], allowed)
    return allowed


def _check_fix(cells: list[Condition], precision: float | None, minutes: float | None) -> None:
    """What would otherwise fail only after a long search."""
    if any(cell.agents[0].source.startswith("ppo-v") for cell in cells):
        raise InputError(
            f"ppo plays only the printed rules, so {option('fix')} cannot use it; "
            f"add {option('train')}"
        )
    if minutes and (untimed := [cell.level for cell in cells if cell.judge and not cell.quick]):
        raise InputError(
            f"the speed of {untimed[0]} is not known, so {option('minutes', None)} cannot set its "
            f"games; give {option('games', None)}"
        )
    if precision:
        count_games([cell.with_games(math.ceil(3 / precision**2)) for cell in cells])


def _needs_baseline(plan: RuleFile, fix: bool) -> bool:
    """Unless it is told otherwise, a fix compares with the rules as they are."""
    relative = any(share_of(each) for each in (plan.targets.length, plan.targets.skill))
    return plan.baseline is not None or plan.compares or (relative and not fix)


def _references(plan: RuleFile, variants: list[Variant]) -> list[Variant]:
    """The baseline for each table, unless a variant is just that."""
    found: list[Variant] = []
    for variant in variants:
        rules = plan.baseline_for(variant.rules)
        if all(differences(other.rules, rules) for other in variants + found):
            edition = "baseline" if plan.baseline else rules.guide.defaults
            name = f"{edition}, {Variant.of(rules).name}"
            found.append(Variant(unique_name(name, [other.name for other in variants]), rules))
    return found


def _command(plan: RuleFile, rules: GameRules, named: list[Condition], options: Options) -> str:
    """The run's config.yaml is a rule file too."""
    plain = plan == RuleFile(game=plan.game, rules=plan.rules)
    words = rule_flags(rules) if plain else ["--rules", CONFIG_PLACEHOLDER]
    for cell in named:
        words += ["--agent", to_cli_argument(dataclasses.replace(cell.agents[0], name=cell.level))]
    return shlex.join(["mutant", "balance", *words, *options.flags()])


def _repair(
    plan: RuleFile,
    rules: GameRules,
    references: list[Variant],
    options: Options,
    allowed: list[Switches],
    jury: VariantEvaluator,
) -> Repair:
    if options.tolerance:
        stated = plan.targets.model_copy(update={"fairness": options.tolerance})
        plan = plan.model_copy(update={"targets": stated})
    targets = plan.targets.filled(rules.side_count)
    baseline = references[0].rules if references else None
    most = options.most_changes or _MOST_CHANGES
    search = FixSearch(rules, baseline, targets, allowed, most, jury)
    return Repair.of(search, plan, options.minutes)


def _pace(finding: Finding, bench: StudyRunner) -> Pace | None:
    cell = finding.strongest.cell
    if not (cell.quick and can_judge(cell.agents[0])):
        return None
    games = min(cell.games, max(cell.games // _WATCHED, 100))
    return Pace(cell.level, watch(cell.with_games(games), bench))
