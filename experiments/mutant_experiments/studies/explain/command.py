"""`mutant explain`."""

import dataclasses
import shlex
from pathlib import Path
from typing import Any

import numpy as np

from mutant_agents import baselines
from mutant_env import InputError, Rules
from mutant_env.arrays import Records
from mutant_env.deals import EVALUATION
from mutant_env.parsing.model import KeywordModel
from mutant_env.switches import rule_flags
from mutant_experiments.config.rule_files import RuleFile, Variant
from mutant_experiments.config.training import Seed
from mutant_experiments.evaluation.entrants import labelled_agents, to_cli_argument
from mutant_experiments.runs.folders import CONFIG_PLACEHOLDER, open_run
from mutant_experiments.runs.workers import Workers
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.stats.repeats import repeated_share
from mutant_experiments.studies.balance.analysis.findings import Finding
from mutant_experiments.studies.balance.command import RuleSource, as_rule_file
from mutant_experiments.studies.balance.metrics.measures import ratio_estimate
from mutant_experiments.studies.balance.metrics.pace import Pace
from mutant_experiments.studies.balance.options import Games
from mutant_experiments.studies.balance.running.conditions import Condition
from mutant_experiments.studies.balance.running.game_traces import predicts_winner, trace_games
from mutant_experiments.studies.balance.running.runner import MAX_GAMES, StudyRunner
from mutant_experiments.studies.balance.running.skill_gaps import measure_skill
from mutant_experiments.studies.balance.running.skill_levels import SkillLevels
from mutant_experiments.studies.explain import habits, luck, mechanics, rulings
from mutant_experiments.studies.explain.results import Explanation

# On one core, for the games of one mechanic. All the rest takes five times as long.
_SECONDS = 22
# No more than this many times the games of one mechanic are played in all.
_FIGURES = 15
_FEWEST_GAMES = 20


class ExplainOptions(KeywordModel):
    games: Games | None = None
    seed: Seed = 0
    agent: str = ""


class ExplainSettings(RuleFile):
    seed: Seed
    explain: ExplainOptions


def explain(
    rules: RuleSource = None,
    agent: Any = None,
    *,
    games: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Explanation:
    """What each mechanic is worth, how strong players play, luck against skill, and the pace.

    `agent` is the shipped `expert` by default, or a run that adapted it. `games` are those for
    each mechanic.
    """
    rule_file, worker_pool, options = (
        as_rule_file(rules),
        Workers.from_options(workers, backend, address),
        ExplainOptions(games=games, seed=seed),
    )
    condition = _cell(rule_file, agent, options.games)
    options = options.model_copy(update={"agent": condition.agents[0].source})
    settings = ExplainSettings.parse(dict(rule_file) | {"seed": seed, "explain": options})
    words = (
        ["--rules", CONFIG_PLACEHOLDER] if rule_file.name else rule_flags(condition.variant.rules)
    )
    words += ["--agent", to_cli_argument(condition.agents[0]), "--seed", str(seed)]
    if games:
        words += ["--games", str(games)]
    command = shlex.join(["mutant", "explain", *words])
    with open_run(out, "explain", settings, command, resume) as folder:
        runner = StudyRunner(folder, seed, worker_pool, progress)
        with runner.open():
            return _explain(rule_file.name, condition, runner).save()


def _cell(rule_file: RuleFile, agent: Any, games: int | None) -> Condition:
    if rule_file.game != Rules.game:
        raise InputError(
            f"mutant explain is for the card game; study {rule_file.game} with mutant balance"
        )
    if rule_file.has_variants:
        raise InputError("mutant explain takes one set of rules; a sweep is for mutant balance")
    if games and not _FEWEST_GAMES <= games <= MAX_GAMES // _FIGURES:
        raise InputError(
            f"games must be from {_FEWEST_GAMES} to {MAX_GAMES // _FIGURES:,}, not {games:,}"
        )
    if agent is None:
        agent = ("expert", baselines.newest_version("expert", rule_file.game))
    skill_levels = SkillLevels(
        labelled_agents([agent]), is_default=False, games=games, search_games=1
    )
    (condition,) = skill_levels.conditions([Variant.from_rules(rule_file.expand()[0][0].rules)])
    if baselines.uses_search(condition.agents[0].source) or not predicts_winner(
        condition.agents[0]
    ):
        raise InputError(
            f"{condition.level} cannot say who is ahead in a game; name expert, or a run that "
            "adapted it"
        )
    condition = dataclasses.replace(
        condition,
        large_batches=True,
        agents=[dataclasses.replace(each, name=condition.level) for each in condition.agents],
    )
    return condition.with_limits(None, None if games else _SECONDS)


def _explain(name: str, condition: Condition, runner: StudyRunner) -> Explanation:
    (condition,) = (
        runner.with_sample_sizes([condition], "explain") if condition.seconds else [condition]
    )
    rules, player, games = condition.variant.rules, condition.agents[0], condition.games
    assert isinstance(rules, Rules)
    base, turned = condition.with_games(games // 2), rulings.turned(rules)
    runner.say("Playing the rules as they are, and with each ruling turned round.")
    levels = runner.study([base], sizing=False)
    # The players keep their old rules, so a game stays the same until the ruling comes up.
    others = [dataclasses.replace(base.without_turn_order(), variant=v) for v in turned.values()]
    levels |= runner.play(others, "rulings", EVALUATION)
    played = {variant: found[condition.level].outcomes for variant, found in levels.items()}
    first = played[condition.variant.name]
    watched = trace_games(condition.with_games(games // 4), runner, habits.count)

    runner.say("Playing each deal again, and with one side denied each mechanic.")
    present = [each for each in mechanics.MECHANICS if not each.why_absent(rules)]
    contests = [
        mechanics.restricted_contest(each, rules, player, games, runner.seed) for each in present
    ]
    again, *denied = runner.run("changed", [luck.replay_contest(base, runner.seed), *contests])
    losses = {
        m.name: mechanics.win_rate_loss(o, rules.side_count)
        for m, o in zip(present, denied, strict=True)
    }

    runner.say("Playing each level against the one below.")
    steps = measure_skill(luck.steps(rules, player, games // 2), runner, "steps", EVALUATION)
    total = sum(map(len, [*played.values(), again, *denied]))
    return Explanation(
        runner.folder,
        name,
        runner.seed,
        total + sum(step.challenge.mean.games for step in steps),
        Finding(condition.variant, levels[condition.variant.name], steps[-1:]),
        [_worth(each, rules, watched, losses) for each in mechanics.MECHANICS],
        [rulings.RulingEffect.of(s, v, played[v.name], first) for s, v in turned.items()],
        habits.shares(watched),
        repeated_share(*(mechanics.shares_with_draws(o, rules.side_count) for o in (first, again))),
        steps,
        Pace(condition.level, watched),
    )


def _worth(
    mechanic: mechanics.Mechanic, rules: Rules, watched: Records, losses: dict[str, Estimate]
) -> mechanics.MechanicWorth:
    """Forbidding a move that is never legal changes no game, so none is played."""
    uses, chances = (
        watched[f"{stem}{mechanic.name}"].astype(np.float64) for stem in ("", "could_")
    )
    taken = ratio_estimate(uses, chances, share=True) if chances.any() else None
    per_game, worth = (
        ratio_estimate(uses, np.ones(len(uses)), False),
        losses.get(mechanic.name, Estimate(0.0, 0.0, 0.0)),
    )
    return mechanics.MechanicWorth(mechanic, mechanic.why_absent(rules), per_game, taken, worth)
