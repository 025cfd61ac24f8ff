"""`mutant balance`."""

import dataclasses
import math
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mutant_env import InputError
from mutant_env.games import changes, differences, printed, rule_flags
from mutant_env.model import plain_data
from mutant_env.protocol import GameRules, check_rules
from mutant_experiments.config.plans import Plan, Variant
from mutant_experiments.evaluation.entrants import Agents, as_argument, unused_name
from mutant_experiments.runs.folders import OWN_CONFIG, open_run
from mutant_experiments.runs.workers import Workers
from mutant_experiments.studies.lab.bench import Bench, count_games
from mutant_experiments.studies.lab.cells import Cell
from mutant_experiments.studies.lab.findings import Finding
from mutant_experiments.studies.lab.options import Options, StudySettings
from mutant_experiments.studies.lab.repairs import Repair
from mutant_experiments.studies.lab.search import FixSearch
from mutant_experiments.studies.lab.studies import Study

_MOST_CHANGES = 2
_FINEST_CONFIRMATION = 0.002
# Rules, their switches, or a rule file.
RuleSource = GameRules | Plan | Mapping[str, Any] | str | Path | None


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
    seed: int = 0,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Study | Repair:
    """Who has the advantage when equals play, at each skill level. With `fix`, what removes it.

    `precision` and `tolerance` are in percentage points. `train` is how many agents to train for
    the rules, and `training` changes keys of configs/balance.yaml.
    """
    plan, crew = _plan(rules).with_more({}, sweep), Workers.of(workers, backend, address)
    variants, left_out = plan.expand()
    options = Options(
        games=games,
        precision=precision,
        search_games=search_games,
        train_seeds=int(train) or None,
        tolerance=tolerance,
        seed=seed,
        most_changes=_MOST_CHANGES if fix and most_changes is None else most_changes,
        fix=bool(fix),
        training=plain_data(training or {}),
    )
    margin, first = options.precision and options.precision / 100, variants[0].rules
    if fix and plan.compares:
        raise InputError("--fix mends one set of rules, so it takes no sweep and no variants")
    if fix and not first.guide.seats_play_in_order:
        raise InputError(
            f"--fix evens out the order of the seats, which gives no advantage in {plan.game}; "
            "compare changes of its rules with --sweep"
        )
    ladder = options.ladder(first, agents)
    references = _references(variants) if plan.compares else []
    cells = ladder.cells(variants + references)
    count_games(cells)
    if fix:
        _check_fix(cells, margin)
    studied = {cell.variant.name for cell in cells}
    if not train:
        left_out |= {v.name: "no agent fits its table" for v in variants if v.name not in studied}
    # A fix trains for rules that are yet to be found, so this only checks its settings.
    trainers = ladder.trainers(variants + references, seed, crew)

    named = list({cell.level: cell for cell in cells}.values()) if agents else []
    options = options.model_copy(update={"agents": [cell.agents[0].source for cell in named]})
    settings = StudySettings.parse(dict(plan) | {"seed": seed, "balance": options})
    # The run's config.yaml is a rule file too.
    words = ["--rules", OWN_CONFIG] if plan.compares or plan.name else rule_flags(first)
    for cell in named:
        words += ["--agent", as_argument(dataclasses.replace(cell.agents[0], name=cell.level))]
    command = shlex.join(["mutant", "balance", *words, *options.flags()])
    with open_run(out, "balance", settings, command, resume) as folder:
        bench = Bench(folder, seed, crew, progress)
        if fix:
            search = FixSearch(first, ladder, bench, options.most_changes or _MOST_CHANGES)
            limit = (options.tolerance or (1 if first.side_count == 2 else 2)) / 100
            confirming = None if games else margin or max(limit / 4, _FINEST_CONFIRMATION)
            return Repair.of(search, plan.name, limit, confirming).save()
        cells += ladder.trained_cells(trainers, bench)
        levels = bench.study(cells, margin)
        findings = Finding.each(variants, levels), Finding.each(references, levels)
        return Study(folder, plan.name, seed, *findings, left_out).save()


def _plan(rules: RuleSource) -> Plan:
    if isinstance(rules, Plan):
        return rules
    if rules is None or isinstance(rules, str | Path):
        return Plan.read(rules)
    if isinstance(rules, Mapping):
        return Plan.of(rules)
    return Plan.of({"game": check_rules(rules).game, "rules": changes(rules)})


def _check_fix(cells: list[Cell], precision: float | None) -> None:
    """What would otherwise fail only after a long search."""
    if any(cell.agents[0].source.startswith("ppo-v") for cell in cells):
        raise InputError("ppo plays only the printed rules, so --fix cannot use it; add --train")
    if precision:
        count_games([cell.with_games(math.ceil(3 / precision**2)) for cell in cells])


def _references(variants: list[Variant]) -> list[Variant]:
    """The printed rules for each table, unless a variant is just that."""
    found: list[Variant] = []
    for variant in variants:
        rules = printed(variant.rules)
        if all(differences(other.rules, rules) for other in variants + found):
            name = f"{rules.guide.defaults}, {Variant.of(rules).name}"
            found.append(Variant(unused_name(name, [other.name for other in variants]), rules))
    return found
