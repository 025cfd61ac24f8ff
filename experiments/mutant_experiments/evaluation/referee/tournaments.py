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
from mutant_experiments.evaluation.matches import forfeiters
from mutant_experiments.evaluation.playing import play_contests
from mutant_experiments.evaluation.referee import records
from mutant_experiments.evaluation.referee.admission import Exclusion, admit
from mutant_experiments.evaluation.referee.games import AgentProcessPool, RefereedContest
from mutant_experiments.evaluation.referee.pages import Example, Record, write_pages
from mutant_experiments.evaluation.referee.remote_agents import Entry
from mutant_experiments.evaluation.referee.secret_deals import SecretSchedule, key_of_run
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.evaluation.standings import Standings
from mutant_experiments.runs.folders import resumable
from mutant_experiments.runs.saved_games import Replay
from mutant_experiments.runs.workers import Workers
from mutant_experiments.runs.workers.serialization import cannot_ship
from mutant_experiments.stats.scores import side_shares


def entries_of(agents: Sequence[tuple[str | None, Any]], rules: GameRules) -> list[Entry]:
    """This runs none of their code."""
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
            packed = cloudpickle.dumps(spec)
        except Exception as error:
            raise InputError(f"'{label or name}': {cannot_ship(error)}") from error
        entries.append(Entry(unique_name(label or name, [e.name for e in entries]), source, packed))
    return entries


def referee(
    folder: Path,
    entries: Sequence[Entry],
    lodging: AgentProcessPool,
    games: int,
    seed: int,
    workers: Workers,
    progress: bool,
    skipped: dict[str, str],
) -> Standings:
    """Play the tournament, and save its results. Without forfeits, `entries` come loaded."""
    rules, terms = lodging.rules, lodging.terms
    with resumable():
        key = key_of_run(folder) if terms.secret_deals else b""
        admitted, excluded = list(entries), dict[str, Exclusion]()
        if terms.forfeits:
            admitted, excluded = admit(entries, lodging, key, folder, workers, progress)
            scripts = [file for file, why in skipped.items() if why == NO_AGENT]
            names = (unique_name(Path(f).stem, [e.name for e in entries]) for f in scripts)
            excluded |= dict.fromkeys(names, Exclusion(NO_AGENT))
            skipped = {file: why for file, why in skipped.items() if file not in scripts}
        if len(admitted) < 2:
            reasons = "".join(f"\n{name} {why.reason}" for name, why in excluded.items())
            reasons += "".join(f"\n{name} {why}" for name, why in skipped.items())
            raise InputError(f"fewer than two agents are left to play:{reasons}")
        schedule = Schedule.for_games(rules.sides, len(admitted), games, seed)
        if key:
            schedule = SecretSchedule(**dataclasses.asdict(schedule), key=key)
        contest = RefereedContest.of(lodging, schedule, admitted)
        outcomes = play_contests({folder: contest}, workers, progress)[folder]
    why = {name: exclusion.reason for name, exclusion in excluded.items()}
    standings = Standings.from_outcomes(
        folder, contest, outcomes, terms=terms, excluded=why, skipped=skipped
    )
    write_pages(standings, _records(folder, contest, outcomes), excluded)
    return standings.save()


def _records(folder: Path, contest: Contest, outcomes: Records) -> dict[str, Record]:
    schedule, numbers = contest.schedule, np.arange(len(outcomes))
    seating, finished = schedule.seating(numbers), outcomes["winners"] > 0
    shares = side_shares(outcomes["winners"], schedule.rotations)[:, schedule.sides]
    at_fault = forfeiters(schedule, outcomes)
    scored = schedule.lineups[schedule.lineup_indices(numbers)][:, schedule.scored]

    def first(games: Any) -> Example | None:
        if not games.any():
            return None
        number = int(games.argmax())
        record = records.read_game(folder, contest.digest, contest.parts, number)
        (deal,) = schedule.deal_numbers(np.array([number])).tolist()
        game = records.replay_actions(contest.rules, deal, record.actions)
        agents = [contest.names[agent] for agent in seating[number]]
        return Example(number, Replay(game, deal, agents), record.forfeit) if game else None

    found = {}
    for agent, name in enumerate(contest.names):
        own, share = (scored == agent).any(axis=1), (shares * (seating == agent)).max(axis=1)
        lost = own & finished & (share == 0)
        kinds = own & (share == 1), own & (share > 0) & (share < 1), lost, own & ~finished
        examples = first(at_fault == agent), first(lost & (at_fault < 0))
        found[name] = Record([int(kind.sum()) for kind in kinds], *examples)
    return found
