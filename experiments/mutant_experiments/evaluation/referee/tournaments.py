"""A refereed tournament, from its entries to its results."""

import contextlib
import dataclasses
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from mutant_agents import baselines
from mutant_agents.folders import SCRIPT, named_folder
from mutant_agents.loading import Prepared, prepare
from mutant_env import Agent, InputError
from mutant_env.arrays import Records
from mutant_env.protocol import GameRules
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.entrants import unused_name
from mutant_experiments.evaluation.games_csv import Played, write_games
from mutant_experiments.evaluation.matches import FORFEITABLE, forfeiters
from mutant_experiments.evaluation.referee import records
from mutant_experiments.evaluation.referee.admission import Exclusion, admit
from mutant_experiments.evaluation.referee.games import Lodging, Referee
from mutant_experiments.evaluation.referee.guests import Entry
from mutant_experiments.evaluation.referee.keys import SecretSchedule, key_of_run
from mutant_experiments.evaluation.referee.pages import Example, Record, write_pages
from mutant_experiments.evaluation.referee.records import GameRecord
from mutant_experiments.evaluation.schedule import Schedule
from mutant_experiments.evaluation.standings import Standings
from mutant_experiments.runs.folders import resumable
from mutant_experiments.runs.parts import warn_of_others
from mutant_experiments.runs.progress import progress_bar
from mutant_experiments.runs.saved_games import Replay
from mutant_experiments.runs.workers import Workers
from mutant_experiments.runs.workers.shipping import cannot_ship
from mutant_experiments.stats.scores import side_shares


def entries_of(agents: Sequence[tuple[str | None, Any]], rules: GameRules) -> list[Entry]:
    """This runs none of their code."""
    entries: list[Entry] = []
    for label, spec in agents:
        if isinstance(spec, str | os.PathLike):
            name = str(spec)
            source = (isinstance(spec, str) and baselines.versioned(spec, rules.game)) or name
            if re.fullmatch(r".+\.py(:\w+)?", name, re.IGNORECASE) or named_folder(spec, rules):
                spec = Path(name).expanduser().absolute()  # Its code may change directory.
        else:
            spec = prepare(spec, rules)  # Of an SB3 model, this keeps only the policy.
            name, source = spec.name, spec.source
        try:
            packed = cloudpickle.dumps(spec)
        except Exception as error:
            raise InputError(f"'{label or name}': {cannot_ship(error)}") from error
        entries.append(Entry(unused_name(label or name, [e.name for e in entries]), source, packed))
    return entries


def referee(
    folder: Path,
    entries: Sequence[Entry],
    lodging: Lodging,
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
            scripts = [file for file, why in skipped.items() if why == SCRIPT]
            names = (unused_name(Path(f).stem, [e.name for e in entries]) for f in scripts)
            excluded |= dict.fromkeys(names, Exclusion(SCRIPT))
            skipped = {file: why for file, why in skipped.items() if file not in scripts}
        if len(admitted) < 2:
            reasons = "".join(f"\n{name} {why.reason}" for name, why in excluded.items())
            reasons += "".join(f"\n{name} {why}" for name, why in skipped.items())
            raise InputError(f"fewer than two agents are left to play:{reasons}")
        schedule = Schedule.of_games(rules.sides, len(admitted), games, seed)
        if key:
            schedule = SecretSchedule(**dataclasses.asdict(schedule), key=key)
        contest = Contest(rules, schedule, [*map(_as_entrant, admitted)], refereed=True)
        judge = Referee(lodging, schedule, admitted, contest.parts)
        outcomes = _play(folder, contest, judge, workers, progress)
    why = {name: exclusion.reason for name, exclusion in excluded.items()}
    standings = Standings.of(folder, contest, outcomes, terms=terms, excluded=why, skipped=skipped)
    write_pages(standings, _records(folder, contest, outcomes), excluded)
    return standings.save()


def _as_entrant(entry: Entry) -> Prepared:
    def make(seed: int) -> Agent:
        raise AssertionError("a refereed agent is made only in its own process")

    assert entry.identity
    # Entries may be alike, so the names say who is in.
    digest = f"{entry.name} {entry.identity.digest}"
    return Prepared(entry.name, entry.source, make, digest, state=entry.identity.state)


def _play(
    folder: Path, contest: Contest, judge: Referee, workers: Workers, progress: bool
) -> Records:
    """Play the parts that the folder lacks, and write games.csv."""
    total, digest = contest.schedule.games, contest.digest
    outcomes, done = np.zeros(total, FORFEITABLE), np.zeros(total, np.bool_)

    def note(games: range, found: list[GameRecord]) -> None:
        outcomes[games], done[games] = records.as_outcomes(found), True

    warn_of_others(folder, digest)
    for part, games in enumerate(contest.parts):
        found = records.read_part(records.part_path(folder, digest, part), len(games))
        if found and all(each.fits(contest.rules) for each in found):
            note(games, found)
    missing = [part for part, games in enumerate(contest.parts) if not done[games.start]]
    try:
        with (
            progress_bar("Playing", total, "games", progress, int(done.sum())) as advance,
            contextlib.closing(workers.run(judge.play, missing)) as answers,
        ):
            for part, found in answers:
                records.write_part(records.part_path(folder, digest, part), found)
                note(contest.parts[part], found)
                advance(int(done.sum()), "")
    except InputError as error:
        if done.any():
            write_games(folder, [Played(contest, outcomes, done)])
        error.add_note(f"{done.sum():,} finished games are kept.")
        raise
    write_games(folder, [Played(contest, outcomes)])
    return outcomes


def _records(folder: Path, contest: Contest, outcomes: Records) -> dict[str, Record]:
    schedule, numbers = contest.schedule, np.arange(len(outcomes))
    seating, finished = schedule.seating_of(numbers), outcomes["winners"] > 0
    shares = side_shares(outcomes["winners"], schedule.rotations)[:, schedule.sides]
    at_fault = forfeiters(schedule, outcomes)
    scored = schedule.lineups[schedule.lineup_of(numbers)][:, schedule.scored]

    def first(games: Any) -> Example | None:
        if not games.any():
            return None
        number = int(games.argmax())
        record = records.read_game(folder, contest.digest, contest.parts, number)
        (deal,) = schedule.deal_of(np.array([number])).tolist()
        game = records.played(contest.rules, deal, record.actions)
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
