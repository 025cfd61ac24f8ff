"""A refereed tournament, from its entries to its results."""

import dataclasses
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from mutant_agents import baselines
from mutant_agents.loading.folders import NO_AGENT, named_folder
from mutant_agents.loading.specs import resolve_agent
from mutant_env import InputError
from mutant_env.arrays import Records
from mutant_env.protocol import GameRules
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import unique_name
from mutant_experiments.evaluation.matches import forfeiting_agents
from mutant_experiments.evaluation.playing import play_contests
from mutant_experiments.evaluation.referee import records
from mutant_experiments.evaluation.referee.admission import Exclusion, admit
from mutant_experiments.evaluation.referee.games import AgentProcessPool, RefereedContest
from mutant_experiments.evaluation.referee.pages import EntrySummary, ExampleGame, write_pages
from mutant_experiments.evaluation.referee.remote_agents import Entry
from mutant_experiments.evaluation.referee.secret_deals import SecretSchedule, load_or_create_key
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.evaluation.standings import Standings
from mutant_experiments.runs.folders import resumable
from mutant_experiments.runs.saved_games import Replay
from mutant_experiments.runs.workers import Workers
from mutant_experiments.runs.workers.serialization import pickling_error_message
from mutant_experiments.stats.scores import side_shares


def pickle_entries(agents: Sequence[tuple[str | None, Any]], rules: GameRules) -> list[Entry]:
    """Turn (label, spec) pairs into entries with unique names. This runs none of their code."""
    entries: list[Entry] = []
    for label, spec in agents:
        if isinstance(spec, str | os.PathLike):
            name = str(spec)
            source = (isinstance(spec, str) and baselines.versioned_name(spec, rules.game)) or name
            if re.fullmatch(r".+\.py(:\w+)?", name, re.IGNORECASE) or named_folder(spec, rules):
                spec = Path(name).expanduser().absolute()  # Its code may change directory.
        else:
            spec = resolve_agent(spec, rules)  # Of an SB3 model, this keeps only the policy.
            name, source = spec.name, spec.source
        try:
            pickled_spec = cloudpickle.dumps(spec)
        except Exception as error:
            raise InputError(f"'{label or name}': {pickling_error_message(error)}") from error
        name = unique_name(label or name, [entry.name for entry in entries])
        entries.append(Entry(name, source, pickled_spec))
    return entries


def run_refereed_tournament(
    folder: Path,
    entries: Sequence[Entry],
    process_pool: AgentProcessPool,
    games: int,
    seed: int,
    workers: Workers,
    progress: bool,
    skipped: dict[str, str],
) -> Standings:
    """Play the tournament, and save its results. Without forfeits, `entries` come loaded."""
    rules = process_pool.rules
    referee_options = process_pool.referee_options
    with resumable():
        key = load_or_create_key(folder) if referee_options.secret_deals else b""
        admitted = list(entries)
        excluded: dict[str, Exclusion] = {}
        if referee_options.forfeits:
            admitted, excluded = admit(entries, process_pool, key, folder, workers, progress)
            scripts = [file for file, reason in skipped.items() if reason == NO_AGENT]
            names = (
                unique_name(Path(file).stem, [entry.name for entry in entries]) for file in scripts
            )
            excluded |= dict.fromkeys(names, Exclusion(NO_AGENT))
            skipped = {file: reason for file, reason in skipped.items() if file not in scripts}
        if len(admitted) < 2:
            reasons = "".join(
                f"\n{name} {exclusion.reason}" for name, exclusion in excluded.items()
            )
            reasons += "".join(f"\n{name} {reason}" for name, reason in skipped.items())
            raise InputError(f"fewer than two agents are left to play:{reasons}")
        schedule = Schedule.for_games(rules.sides, len(admitted), games, seed)
        if key:
            schedule = SecretSchedule(**dataclasses.asdict(schedule), key=key)
        contest = RefereedContest.from_entries(process_pool, schedule, admitted)
        outcomes = play_contests({folder: contest}, workers, progress)[folder]
    exclusions = {name: exclusion.reason for name, exclusion in excluded.items()}
    standings = Standings.from_outcomes(
        folder,
        contest,
        outcomes,
        referee_options=referee_options,
        excluded=exclusions,
        skipped=skipped,
    )
    write_pages(standings, _entry_summaries(folder, contest, outcomes), excluded)
    return standings.save()


def _entry_summaries(folder: Path, contest: Contest, outcomes: Records) -> dict[str, EntrySummary]:
    """Count each entry's wins and losses, and find its first forfeit and its first lost game."""
    schedule = contest.schedule
    numbers = np.arange(len(outcomes))
    seating = schedule.seating(numbers)
    finished = outcomes["winners"] > 0
    shares = side_shares(outcomes["winners"], schedule.rotations)[:, schedule.sides]
    at_fault = forfeiting_agents(schedule, outcomes)
    scored = schedule.lineups[schedule.lineup_indices(numbers)][:, schedule.scored]

    def first_example(games: Any) -> ExampleGame | None:
        if not games.any():
            return None
        number = int(games.argmax())
        record = records.read_game(folder, contest.digest, contest.parts, number)
        (deal,) = schedule.deal_numbers(np.array([number])).tolist()
        game = records.replay_actions(contest.rules, deal, record.actions)
        agents = [contest.names[agent] for agent in seating[number]]
        return ExampleGame(number, Replay(game, deal, agents), record.forfeit) if game else None

    summaries = {}
    for agent, name in enumerate(contest.names):
        counted = (scored == agent).any(axis=1)
        share = (shares * (seating == agent)).max(axis=1)
        won = counted & (share == 1)
        shared = counted & (share > 0) & (share < 1)
        lost = counted & finished & (share == 0)
        summaries[name] = EntrySummary(
            counts=[int(games.sum()) for games in (won, shared, lost, counted & ~finished)],
            first_forfeit=first_example(at_fault == agent),
            first_loss=first_example(lost & (at_fault < 0)),
        )
    return summaries
