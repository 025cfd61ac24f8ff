"""Admitting entries: each is loaded, and with forfeits it must also finish a trial game."""

import contextlib
import dataclasses
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pydantic

from mutant_env import InputError, RandomAgent
from mutant_env.atomic_files import write_file
from mutant_env.deals import TRAINING
from mutant_env.errors import printable
from mutant_env.parsing.input_files import read_text
from mutant_experiments.evaluation.referee.agent_process import FaultKind, Identity
from mutant_experiments.evaluation.referee.games import AgentProcessPool, play_refereed_game
from mutant_experiments.evaluation.referee.remote_agents import Entry, Fault, RemoteAgent
from mutant_experiments.evaluation.referee.secret_deals import scramble_seed, secret_deal
from mutant_experiments.runs.progress import progress_bar
from mutant_experiments.runs.workers import Workers

TRIALS_FILE = "trials.json"
# An overrun makes everyone wait, so it uses up more of the trials than another fault does.
MAX_TRIALS = 24
MAX_OVERRUNS = 4
_MAX_FILE_BYTES = 2**24


class Exclusion(NamedTuple):
    """Why an entry may not play. The reason follows its name in a sentence."""

    reason: str
    traceback: str = ""
    kind: FaultKind = "error"


class TrialResult(NamedTuple):
    """Whether an entry was admitted: it was if there is no exclusion."""

    # A hash of the code and the weights that were tried.
    digest: str
    exclusion: Exclusion | None


_TRIAL_RESULTS = pydantic.TypeAdapter(dict[str, TrialResult])


def load_entries(
    entries: Sequence[Entry], process_pool: AgentProcessPool, workers: Workers, progress: bool
) -> list[Entry]:
    """Load each entry in a process of its own, and return the entries with their identities.

    Raises:
        InputError: An entry cannot be loaded.
    """
    identities = {}
    checked = _check_entries(entries, process_pool, b"", {}, workers, progress)
    for name, identity, trial_result in checked:
        if trial_result.exclusion:
            raise InputError(f"agent '{printable(name)}' {trial_result.exclusion.reason}")
        identities[name] = identity
    return [dataclasses.replace(entry, identity=identities[entry.name]) for entry in entries]


def admit(
    entries: Sequence[Entry],
    process_pool: AgentProcessPool,
    key: bytes,
    folder: Path,
    workers: Workers,
    progress: bool,
) -> tuple[list[Entry], dict[str, Exclusion]]:
    """Load and try each entry, and return those that may play and why the others may not.

    The trials' results are stored, so that chance cannot give a resumed run other entrants.
    """
    trial_results: dict[str, TrialResult] = {}
    with contextlib.suppress(InputError, pydantic.ValidationError):
        trial_results = _TRIAL_RESULTS.validate_json(
            read_text(folder / TRIALS_FILE, _MAX_FILE_BYTES)
        )
    identities = {}
    checked = _check_entries(entries, process_pool, key, dict(trial_results), workers, progress)
    for name, identity, trial_result in checked:
        identities[name], trial_results[name] = identity, trial_result
        write_file(folder / TRIALS_FILE, _TRIAL_RESULTS.dump_json(trial_results, indent=2))
    admitted, excluded = [], {}
    for entry in entries:
        if exclusion := trial_results[entry.name].exclusion:
            excluded[entry.name] = exclusion
        else:
            admitted.append(dataclasses.replace(entry, identity=identities[entry.name]))
    return admitted, excluded


def _check_entries(
    entries: Sequence[Entry],
    process_pool: AgentProcessPool,
    key: bytes,
    stored_results: dict[str, TrialResult],
    workers: Workers,
    progress: bool,
) -> Iterator[tuple[str, Identity | None, TrialResult]]:
    """Yield each entry's name, identity and trial result, in any order."""
    work = partial(_check_entry, entries, process_pool, key, stored_results)
    with (
        progress_bar("Loading", len(entries), "agents", progress) as advance,
        contextlib.closing(workers.run(work, range(len(entries)))) as results,
    ):
        for done, (index, (identity, trial_result)) in enumerate(results, start=1):
            name = entries[index].name
            for message in identity.warnings if identity else ():
                warnings.warn(printable(f"{name}: {message}"), stacklevel=2)
            yield name, identity, trial_result
            advance(done, "")


def _check_entry(
    entries: Sequence[Entry],
    process_pool: AgentProcessPool,
    key: bytes,
    stored_results: dict[str, TrialResult],
    index: int,
) -> tuple[Identity | None, TrialResult]:
    """Load one entry and try it, unless it is unchanged since its stored trial."""
    entry = entries[index]
    remote_agent = process_pool.new_remote_agent(entry)
    try:
        identity = remote_agent.load()
        digest = identity.digest + identity.state
        stored = stored_results.get(entry.name)
        if stored and digest and stored.digest == digest:
            return identity, stored
        exclusion = None
        if process_pool.referee_options.forfeits:
            exclusion = _play_trials(remote_agent, process_pool, key)
        return identity, TrialResult(digest, exclusion)
    except Fault as fault:
        return None, TrialResult("", Exclusion(fault.problem, fault.traceback, fault.kind))
    finally:
        remote_agent.stop()


def _play_trials(
    remote_agent: RemoteAgent, process_pool: AgentProcessPool, key: bytes
) -> Exclusion | None:
    """Play an entry against `random` on training deals, until a game goes by without a fault."""
    rules = process_pool.rules
    scrambler = partial(scramble_seed, key)
    faults: list[Fault] = []
    while (
        len(faults) < MAX_TRIALS and sum(fault.kind == "overrun" for fault in faults) < MAX_OVERRUNS
    ):
        trial = len(faults)
        seats = [int(side == trial % rules.side_count) for side in rules.sides]
        factories = partial(RandomAgent, rules), partial(remote_agent.agent, 0, trial, scrambler)
        deal = secret_deal(key, TRAINING, trial, b"trial") if key else trial
        _, fault = play_refereed_game(rules, deal, seats, lambda n: factories[n]())  # noqa: B023
        if not fault:
            return None
        faults.append(fault)
    reason = f"failed in all {len(faults)} trial games; in the first, it {faults[0].problem}"
    return Exclusion(reason, faults[0].traceback, faults[0].kind)
