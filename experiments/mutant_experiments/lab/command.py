"""`mutant balance`."""

import dataclasses
import math
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mutant_agents import baselines
from mutant_env import InputError
from mutant_env.deals import check_seed
from mutant_env.errors import whole_number
from mutant_env.games import changes, differences, printed, rule_flags, value_text
from mutant_env.protocol import GameRules, is_rules
from mutant_experiments.entrants import Agents, as_argument, labelled, unused_name
from mutant_experiments.lab.bench import MAX_GAMES, Bench, count_games
from mutant_experiments.lab.cells import Cell
from mutant_experiments.lab.ladder import Ladder
from mutant_experiments.lab.repairs import Repair
from mutant_experiments.lab.search import Search
from mutant_experiments.lab.studies import Finding, Study
from mutant_experiments.plans import Plan, Variant
from mutant_experiments.runs import OWN_CONFIG, open_run
from mutant_experiments.workers import Workers

SEARCH_GAMES = 500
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
    plan, pool = _plan(rules).with_more({}, sweep), Workers.of(workers, backend, address)
    variants, left_out = plan.expand()
    options = {"games": games, "precision": precision, "search-games": search_games}
    options |= {"train-seeds": int(train) or None, "tolerance": tolerance, "seed": check_seed(seed)}
    most = whole_number("most_changes", 2 if most_changes is None else most_changes, 1, 4)
    options |= {"most-changes": most if fix else most_changes}
    _refuse_mixtures(plan, options, fix, bool(training))
    if fix and not variants[0].rules.guide.seats_play_in_order:
        raise InputError(
            f"--fix evens out the order of the seats, which gives no advantage in {plan.game}; "
            "compare changes of its rules with --sweep"
        )
    margin, limit = _points("precision", precision), _points("tolerance", tolerance)
    ladder = _ladder(
        variants[0].rules, agents, games, search_games, int(train), training or {}, fix
    )
    references = _references(variants) if plan.compares else []
    cells = ladder.cells(variants + references)
    count_games(cells)
    _check_levels(cells, fix, margin)
    studied = {cell.variant.name for cell in cells}
    if not train:
        left_out |= {v.name: "no agent fits its table" for v in variants if v.name not in studied}
    ladder.jobs(variants[0].rules, seed)  # Checks the settings before anything is played.

    named = list({cell.level: cell for cell in cells}.values()) if agents else []
    settings = options | {"agents": [cell.agents[0].source for cell in named], "fix": bool(fix)}
    record = plan.model_dump(mode="json") | {
        "seed": seed,
        "balance": settings | {"training": dict(training or {})},
    }
    command = _command(plan, variants[0], named, options, training or {}, fix)
    with open_run(out, "balance", record, command, resume) as folder:
        bench = Bench(folder, seed, pool, progress)
        if fix:
            search = Search(variants[0].rules, ladder, bench, most)
            limit = limit or (0.01 if search.rules.side_count == 2 else 0.02)
            confirming = None if games else margin or max(limit / 4, _FINEST_CONFIRMATION)
            return Repair.of(search, plan.name, limit, confirming).save()
        cells += ladder.trained_cells(variants + references, seed, folder, pool, progress)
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
    if not is_rules(rules):
        raise InputError(f"expected rules such as mutant_env.Rules(...), not {rules!r}")
    return Plan.of({"game": rules.game, "rules": changes(rules)})


def _refuse_mixtures(plan: Plan, options: dict[str, Any], fix: bool, training: bool) -> None:
    if options["games"] is not None and options["precision"] is not None:
        raise InputError("give --games or --precision, not both: the one sets the other")
    if fix and plan.compares:
        raise InputError("--fix mends one set of rules, so it takes no sweep and no variants")
    for name in ("tolerance", "most-changes"):
        if options[name] is not None and not fix:
            raise InputError(f"--{name} is for --fix")
    if fix and options["search-games"] is not None:
        raise InputError("search is too slow for --fix; study best-rules.yaml with it afterwards")
    if training and not options["train-seeds"]:
        raise InputError("--with changes the training, so it needs --train")


def _check_levels(cells: list[Cell], fix: bool, precision: float | None) -> None:
    """What would otherwise fail only after a long search."""
    if fix and any(cell.agents[0].source.startswith("ppo-v") for cell in cells):
        raise InputError("ppo plays only the printed rules, so --fix cannot use it; add --train")
    if fix and precision:
        count_games([cell.with_games(math.ceil(3 / precision**2)) for cell in cells])


def _points(name: str, points: float | None) -> float | None:
    if points is None:
        return None
    if not (isinstance(points, int | float) and math.isfinite(points) and 0.05 <= points <= 25):
        raise InputError(f"{name} is in percentage points, from 0.05 to 25, not {points!r}")
    return points / 100


def _ladder(
    rules: GameRules,
    agents: Any,
    games: int | None,
    search_games: int | None,
    train: int,
    training: Mapping[str, Any],
    fix: bool,
) -> Ladder:
    usual = baselines.scripted(rules.game) if fix else baselines.ladder(rules.game)
    chosen = (
        labelled(agents if isinstance(agents, list | tuple | Mapping) else [agents])
        if agents
        else [(None, name) for name in usual]
    )
    if search_games is not None and not any(baselines.is_slow(spec) for _, spec in chosen):
        if "search" not in baselines.names(rules.game):
            raise InputError(f"{rules.game} has no search agent, so it takes no --search-games")
        chosen.append((None, "search"))
    slow_games = search_games if search_games is not None else games or SEARCH_GAMES
    return Ladder(
        agents=chosen,
        usual=not agents,
        games=whole_number(
            "games", 2 * rules.guide.games if games is None else games, 1, MAX_GAMES
        ),
        search_games=whole_number("search games", slow_games, 1, MAX_GAMES),
        train_seeds=whole_number("the number of training seeds", train, 0, 30),
        training=training,
    )


def _references(variants: list[Variant]) -> list[Variant]:
    """The printed rules for each table, unless a variant is just that."""
    found: list[Variant] = []
    for variant in variants:
        rules = printed(variant.rules)
        if all(differences(other.rules, rules) for other in variants + found):
            name = f"{rules.guide.defaults}, {Variant.of(rules).name}"
            found.append(Variant(unused_name(name, [other.name for other in variants]), rules))
    return found


def _command(
    plan: Plan,
    first: Variant,
    named: list[Cell],
    options: dict[str, Any],
    training: Mapping[str, Any],
    fix: bool,
) -> str:
    """The run's config.yaml is a rule file too."""
    words = ["mutant", "balance"]
    words += ["--rules", OWN_CONFIG] if plan.compares or plan.name else rule_flags(first.rules)
    for cell in named:
        words += ["--agent", as_argument(dataclasses.replace(cell.agents[0], name=cell.level))]
    for key, value in training.items():
        words += ["--with", f"{key}={value_text(value)}"]
    for key, value in options.items():
        words += [] if value is None else [f"--{key}", str(value)]
    return shlex.join(words + ["--fix"] * fix)
