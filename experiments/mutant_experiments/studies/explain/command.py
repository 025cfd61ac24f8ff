"""The entry point of `mutant explain`, which checks the input and then runs the study."""

import dataclasses
import shlex
from pathlib import Path
from typing import Any

from mutant_agents import baselines
from mutant_env import InputError, Rules
from mutant_env.parsing.model import KeywordModel
from mutant_env.switches import rule_flags
from mutant_experiments.config.rule_files import RuleFile, Variant
from mutant_experiments.config.training import Seed
from mutant_experiments.evaluation.entrants import labelled_agents, to_cli_argument
from mutant_experiments.runs.folders import CONFIG_PLACEHOLDER, open_run
from mutant_experiments.runs.workers import Workers
from mutant_experiments.studies.balance.options import Games, RuleSource, as_rule_file
from mutant_experiments.studies.balance.running.conditions import Condition
from mutant_experiments.studies.balance.running.game_traces import predicts_winner
from mutant_experiments.studies.balance.running.runner import MAX_GAMES, StudyRunner
from mutant_experiments.studies.balance.running.skill_levels import SkillLevels
from mutant_experiments.studies.explain.games import play_games
from mutant_experiments.studies.explain.results import Explanation

# On one core, for the games of one mechanic. All the rest takes five times as long.
_SECONDS_PER_MECHANIC = 22
# No more than this many times the games of one mechanic are played in all.
_TOTAL_GAMES_FACTOR = 15
_FEWEST_GAMES = 20


class ExplainOptions(KeywordModel):
    """The options of `explain`, named as their flags are."""

    games: Games | None = None
    seed: Seed = 0
    agent: str = ""


class ExplainSettings(RuleFile):
    """What a run's config.yaml holds: the rule file, the seed and the options."""

    seed: Seed
    explain: ExplainOptions


def explain(
    rules: RuleSource = None,
    agent: Any = None,
    *,
    variant: str | None = None,
    games: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Explanation:
    """Measure what each mechanic is worth, how strong players play, the luck and the pace.

    This is for the card game only. docs/explain.md explains the methods.

    Args:
        rules: The rules, a mapping with the keys of a rule file, or the path of one.
            None is the printed game for two players.
        agent: The agent in every seat, such as a run that adapted `expert`. None is `expert`.
        variant: The name of one of the rule file's variants. A file with several needs it.
        games: The games for each mechanic. The other figures take a half or a quarter of that. None
            is 20,000, or fewer where games are long.
        seed: Picks the deals.
        workers: The number of worker processes. None is one for each core.
        backend: "local" or "ray". None is "local", unless there is an `address`.
        address: The address of a Ray cluster.
        out: The run's folder. None makes a new one under runs/.
        resume: Continue the run in `out`, and keep the games that it has played.
        progress: Print progress to standard error.

    Returns:
        A `Result`, which is already saved in the run's folder.

    Raises:
        InputError: If the rules or options are not valid, if the agent cannot say who is ahead in a
            game, or if the run cannot be resumed.

    Example:
        >>> explanation = explain({"mutants_to_win": 1}, games=100)  # doctest: +SKIP
        >>> explanation.to_dict()["mechanics"][0]["name"]  # doctest: +SKIP
        'push'
    """
    rule_file = as_rule_file(rules).with_variant(variant).single()
    worker_pool = Workers.from_options(workers, backend, address)
    options = ExplainOptions(games=games, seed=seed)
    condition = _self_play_condition(rule_file, agent, options.games)
    options = options.model_copy(update={"agent": condition.agent.source})
    settings = ExplainSettings.parse(dict(rule_file) | {"seed": seed, "explain": options})
    arguments = (
        ["--rules", CONFIG_PLACEHOLDER] if rule_file.name else rule_flags(condition.variant.rules)
    )
    arguments += ["--agent", to_cli_argument(condition.agent), "--seed", str(seed)]
    if games:
        arguments += ["--games", str(games)]
    command = shlex.join(["mutant", "explain", *arguments])
    with open_run(out, "explain", settings, command, resume) as folder:
        runner = StudyRunner(folder, seed, worker_pool, progress)
        with runner.open():
            played = play_games(condition, runner)
        return Explanation.from_games(played, folder, rule_file.name, seed).save()


def _self_play_condition(rule_file: RuleFile, agent: Any, games: int | None) -> Condition:
    """Check the input, and load the agent for every seat."""
    if rule_file.game != Rules.game:
        raise InputError(
            f"mutant explain is for the card game; study {rule_file.game} with mutant balance"
        )
    if games and not _FEWEST_GAMES <= games <= MAX_GAMES // _TOTAL_GAMES_FACTOR:
        raise InputError(
            f"games must be from {_FEWEST_GAMES} to {MAX_GAMES // _TOTAL_GAMES_FACTOR:,}, not "
            f"{games:,}"
        )
    if agent is None:
        agent = ("expert", baselines.newest_version("expert", rule_file.game))
    skill_levels = SkillLevels(
        labelled_agents([agent]), is_default=False, games=games, search_games=1
    )
    (condition,) = skill_levels.conditions([Variant.from_rules(rule_file.game_rules())])
    if not predicts_winner(condition.agent):
        raise InputError(
            f"{condition.level} cannot say who is ahead in a game; name expert, or a run that "
            "adapted it"
        )
    condition = dataclasses.replace(
        condition,
        is_fast_builtin=True,
        agent_per_rotation=[
            dataclasses.replace(spec, name=condition.level) for spec in condition.agent_per_rotation
        ],
    )
    return condition.with_limits(None, None if games else _SECONDS_PER_MECHANIC)
