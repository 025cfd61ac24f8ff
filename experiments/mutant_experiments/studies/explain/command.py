"""The entry point of `mutant explain`, which checks the input and then runs the study."""

import dataclasses
import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from mutant_agents import baselines
from mutant_agents.expert.agent import ExpertAgent
from mutant_env import InputError, Rules
from mutant_env.errors import option
from mutant_env.parsing.model import KeywordModel, to_plain_data
from mutant_env.protocol import GameRules
from mutant_env.switches import rule_flags
from mutant_experiments.config.commands import setting_flags
from mutant_experiments.config.rule_files import RuleFile
from mutant_experiments.config.training import Seed
from mutant_experiments.config.variants import Variant
from mutant_experiments.evaluation.entrants import labelled_agents, to_cli_argument
from mutant_experiments.runs.folders import (
    CONFIG_PLACEHOLDER,
    open_run,
    read_run_record,
    run_exists,
)
from mutant_experiments.runs.workers import Workers
from mutant_experiments.studies.balance.options import (
    Games,
    RuleSource,
    as_rule_file,
    check_practice,
    practice_flags,
)
from mutant_experiments.studies.balance.running.conditions import Condition
from mutant_experiments.studies.balance.running.game_traces import predicts_winner
from mutant_experiments.studies.balance.running.practice_plan import PracticePlan, has_train_extra
from mutant_experiments.studies.balance.running.runner import MAX_GAMES, StudyRunner
from mutant_experiments.studies.balance.running.skill_levels import SkillLevels
from mutant_experiments.studies.explain.coalitions import FEWEST_SIDES
from mutant_experiments.studies.explain.games import play_games
from mutant_experiments.studies.explain.people.command import explain_played
from mutant_experiments.studies.explain.people.results import PeopleExplanation
from mutant_experiments.studies.explain.results import Explanation
from mutant_experiments.training.practice.league import League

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
    # A stored run without this key began before there was practice, and goes on without.
    practice: bool | None = False
    training: dict[str, Any] = Field(default={})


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
    practice: bool | None = None,
    training: Mapping[str, Any] | None = None,
    seed: int = 0,
    workers: int | None = None,
    backend: str | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    progress: bool = True,
) -> Explanation | PeopleExplanation:
    """Measure what each mechanic is worth, how strong players play, the luck and the pace.

    That is for the card game only. Given a folder of played games, of either game, this instead
    compares the people's seats, lengths and habits with an agent's, and never practises.
    docs/explain.md explains the methods.

    Args:
        rules: The rules, a mapping with the keys of a rule file, or the path of one.
            None is the printed game for two players. It may also be a folder of played games.
        agent: The agent in every seat, such as a run of `practise`. None is `expert`, after any
            practice.
        variant: The name of one of the rule file's variants. A file with several needs it.
        games: The games for each mechanic. The other figures take a half or a quarter of that. None
            is 20,000, or fewer where games are long. With played games, it is the agent's games in
            all.
        practice: Whether the agent first practises the rules. None practises rules that `expert`
            did not train on, unless `agent` is given. False also leaves out the pair that gangs up.
        training: Changes to the recipe of practice, such as `steps`. They size the pair too.
        seed: Picks the deals, and seeds any training.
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
    worker_pool = Workers.from_options(workers, backend, address)
    if isinstance(rules, str | Path) and os.path.isdir(rules):  # noqa: PTH112
        if variant is not None:
            raise InputError(f"played games bring their rules; leave out {option('variant', None)}")
        return explain_played(
            Path(rules),
            agent,
            games=games,
            practice=practice,
            training=training,
            seed=seed,
            workers=worker_pool,
            out=out,
            resume=resume,
            progress=progress,
        )
    rule_file = as_rule_file(rules).with_variant(variant).single()
    if out and resume and run_exists(out):
        stored = read_run_record(Path(out))["config"].get("explain")
        practice = False if isinstance(stored, dict) and "practice" not in stored else practice
    options = ExplainOptions(
        games=games,
        seed=seed,
        practice=check_practice(practice),
        training=to_plain_data(training or {}),
    )
    if practice and agent is not None:
        raise InputError(
            f"{option('practice')} trains expert, so it takes no {option('agent', None)}"
        )
    expert = baselines.newest_version("expert", Rules.game)
    plan = PracticePlan(
        practice,
        expert,
        agent is not None,
        settings=options.training,
        seed=seed,
        needs_win_chances=True,
    )
    condition = _self_play_condition(rule_file, agent, options.games)
    options = options.model_copy(update={"agent": condition.agent.source})
    rules = condition.variant.rules
    league = _league(plan, rules, worker_pool)
    settings = ExplainSettings.parse(dict(rule_file) | {"seed": seed, "explain": options})
    arguments = ["--rules", CONFIG_PLACEHOLDER] if rule_file.name else rule_flags(rules)
    if agent is not None or not plan.applies_to(rules):
        arguments += ["--agent", to_cli_argument(condition.agent)]
    arguments += ["--seed", str(seed), *practice_flags(practice), *setting_flags(options.training)]
    if games:
        arguments += ["--games", str(games)]
    command = shlex.join(["mutant", "explain", *arguments])
    with open_run(out, "explain", settings, command, resume) as folder:
        runner = StudyRunner(folder, seed, worker_pool, progress)
        with runner.open():
            unpractised = None
            if plan.applies_to(rules):
                unpractised, condition = condition, _practised(condition, plan, runner)
            played = play_games(condition, runner, unpractised, league)
        first_look = None if unpractised else plan.first_look(rules, condition.agent.source)
        return Explanation.from_games(played, folder, rule_file.name, seed, first_look).save()


def _league(plan: PracticePlan, rules: GameRules, workers: Workers) -> League | None:
    """Check the recipe of practice and of the pair, and return it if anything is to be trained."""
    trains_pair = (
        rules.side_count >= FEWEST_SIDES and plan.choice is not False and has_train_extra()
    )
    if not (trains_pair or plan.applies_to(rules)):
        plan.refuse_unused_settings()
        return None
    (league,) = plan.leagues(rules, workers)
    if not issubclass(league.trainer.learner.architecture, ExpertAgent):
        raise InputError("explain needs expert's network, so its practice cannot train another")
    return league


def _practised(expert: Condition, plan: PracticePlan, runner: StudyRunner) -> Condition:
    """Practise the rules, and return the condition with that agent in the place of `expert`."""
    skill_levels = SkillLevels([], is_default=False, games=None, search_games=1, practice=plan)
    (practised,) = skill_levels.with_practice([], [expert.variant], runner)
    return _named_after_level(
        dataclasses.replace(practised, games=expert.games, seconds=expert.seconds)
    )


def _named_after_level(condition: Condition) -> Condition:
    """Give the condition's agents its level's name, under which they play other agents."""
    agents = [
        dataclasses.replace(each, name=condition.level) for each in condition.agent_per_rotation
    ]
    return dataclasses.replace(condition, agent_per_rotation=agents)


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
            f"{condition.level} cannot say who is ahead in a game; name expert, or an agent "
            "that has practised"
        )
    condition = _named_after_level(dataclasses.replace(condition, is_fast_builtin=True))
    return condition.with_limits(None, None if games else _SECONDS_PER_MECHANIC)
