"""The entry point of `mutant explain FOLDER`, which checks the input and runs the comparison."""

import hashlib
import json
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from mutant_env import InputError
from mutant_env.errors import advice, option
from mutant_env.parsing.model import Integer, KeywordModel
from mutant_env.switches import changed_switches
from mutant_experiments.config.training import Seed
from mutant_experiments.evaluation.entrants import refuse_ambiguous_names, to_cli_argument
from mutant_experiments.runs.folders import open_run
from mutant_experiments.runs.settings import Settings
from mutant_experiments.runs.workers import Workers
from mutant_experiments.studies.balance.running.runner import StudyRunner
from mutant_experiments.studies.explain.people.analysis import compare
from mutant_experiments.studies.explain.people.matches import RuleSet, play_matches
from mutant_experiments.studies.explain.people.played import load_games
from mutant_experiments.studies.explain.people.results import PeopleExplanation

KIND = "people"


class PeopleOptions(KeywordModel):
    """The options that need checking, named as their flags are."""

    games: Annotated[Integer, Field(ge=20, le=1_000_000)] | None
    seed: Seed


class PeopleSettings(Settings):
    """What a run's config.yaml holds."""

    # A digest of the played games, since the stored matches fit no others.
    played_games: str
    agents: list[str]
    games: Integer | None
    seed: Seed


def explain_played(
    played: Path,
    agent: Any,
    *,
    games: int | None,
    practice: bool | None,
    training: Mapping[str, Any] | None,
    seed: int,
    workers: Workers,
    out: str | Path | None,
    resume: bool,
    progress: bool,
) -> PeopleExplanation:
    """Compare the games in the folder `played` with an agent's. `explain` describes the rest."""
    options = PeopleOptions(games=games, seed=seed)
    if practice or training:
        practising = advice(command="mutant practise", python="practise()")
        raise InputError(
            f"a comparison with played games trains nothing; train with {practising}, and name "
            f"its run as {option('agent', None)}"
        )
    groups, skipped = load_games(played)
    if agent is not None:
        refuse_ambiguous_names([agent])
    rule_sets = [RuleSet.seat_agents(group, agent) for group in groups]
    own_agents = [each.agent for each in rule_sets if agent is not None and not each.refusal]
    if agent is not None and not own_agents:
        raise InputError(str(rule_sets[0].refusal))
    settings = PeopleSettings(
        played_games=_digest(rule_sets),
        agents=[each.agent.source for each in rule_sets],
        games=options.games,
        seed=options.seed,
    )
    arguments = [played.as_posix(), "--seed", str(options.seed)]
    if own_agents:
        arguments += ["--agent", to_cli_argument(own_agents[0])]
    if options.games:
        arguments += ["--games", str(options.games)]
    command = shlex.join(["mutant", "explain", *arguments])
    with open_run(out, KIND, settings, command, resume) as folder:
        runner = StudyRunner(folder, options.seed, workers, progress)
        with runner.open():
            runner.print_status("Letting an agent play the same tables, in the people's seats.")
            matched = play_matches(rule_sets, options.games, runner)
        return PeopleExplanation(
            folder,
            options.seed,
            compare(rule_sets, matched, options.seed),
            skipped,
            agent_games=sum(records[:, 1:].size for records in matched),
            has_own_agent=agent is not None,
        ).save()


def _digest(rule_sets: Sequence[RuleSet]) -> str:
    digest = hashlib.sha256()
    for rule_set in rule_sets:
        for game in rule_set.games:
            content = [changed_switches(game.rules), game.replay.deal, game.actions, game.sources]
            digest.update(json.dumps([*content, game.by_person.tolist()]).encode())
    return digest.hexdigest()[:16]
