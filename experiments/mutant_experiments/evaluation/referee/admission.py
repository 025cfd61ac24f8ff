"""Who may play: each entry is loaded, and with forfeits it must also finish a trial game."""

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
from mutant_experiments.evaluation.referee.games import AgentProcessPool, play_one
from mutant_experiments.evaluation.referee.remote_agents import Entry, Fault, RemoteAgent
from mutant_experiments.evaluation.referee.secret_deals import disguised, secret_deal
from mutant_experiments.runs.progress import progress_bar
from mutant_experiments.runs.workers import Workers

FILE = "trials.json"
# An overrun makes everyone wait, so it uses up more of the trials than another fault does.
TRIALS, MOST_OVERRUNS = 24, 4
_MOST_BYTES = 2**24


class Exclusion(NamedTuple):
    reason: str
    traceback: str = ""
    kind: FaultKind = "error"


class Verdict(NamedTuple):
    # Of the code and the weights that were tried.
    digest: str
    exclusion: Exclusion | None


_VERDICTS = pydantic.TypeAdapter(dict[str, Verdict])


def load_all(
    entries: Sequence[Entry], lodging: AgentProcessPool, workers: Workers, progress: bool
) -> list[Entry]:
    """Load each entry in a process of its own, and return the entries with their identities.

    Raises:
        InputError: An entry cannot be loaded.
    """
    identities = {}
    for name, identity, verdict in _examine_all(entries, lodging, b"", {}, workers, progress):
        if verdict.exclusion:
            raise InputError(f"agent '{printable(name)}' {verdict.exclusion.reason}")
        identities[name] = identity
    return [dataclasses.replace(entry, identity=identities[entry.name]) for entry in entries]


def admit(
    entries: Sequence[Entry],
    lodging: AgentProcessPool,
    key: bytes,
    folder: Path,
    workers: Workers,
    progress: bool,
) -> tuple[list[Entry], dict[str, Exclusion]]:
    """Load and try each entry, and return those that may play and why the others may not.

    Verdicts are stored, so that chance cannot give a resumed run other entrants.
    """
    verdicts: dict[str, Verdict] = {}
    with contextlib.suppress(InputError, pydantic.ValidationError):
        verdicts = _VERDICTS.validate_json(read_text(folder / FILE, _MOST_BYTES))
    identities = {}
    examined = _examine_all(entries, lodging, key, dict(verdicts), workers, progress)
    for name, identity, verdict in examined:
        identities[name], verdicts[name] = identity, verdict
        write_file(folder / FILE, _VERDICTS.dump_json(verdicts, indent=2))
    excluded = {e.name: why for e in entries if (why := verdicts[e.name].exclusion)}
    admitted = [entry for entry in entries if entry.name not in excluded]
    return [dataclasses.replace(e, identity=identities[e.name]) for e in admitted], excluded


def _examine_all(
    entries: Sequence[Entry],
    lodging: AgentProcessPool,
    key: bytes,
    earlier: dict[str, Verdict],
    workers: Workers,
    progress: bool,
) -> Iterator[tuple[str, Identity | None, Verdict]]:
    """Yield each entry's name, identity and verdict, in any order."""
    work = partial(_examine, entries, lodging, key, earlier)
    with (
        progress_bar("Loading", len(entries), "agents", progress) as advance,
        contextlib.closing(workers.run(work, range(len(entries)))) as answers,
    ):
        for done, (number, (identity, verdict)) in enumerate(answers, start=1):
            name = entries[number].name
            for message in identity.warnings if identity else ():
                warnings.warn(printable(f"{name}: {message}"), stacklevel=2)
            yield name, identity, verdict
            advance(done, "")


def _examine(
    entries: Sequence[Entry],
    lodging: AgentProcessPool,
    key: bytes,
    earlier: dict[str, Verdict],
    number: int,
) -> tuple[Identity | None, Verdict]:
    entry = entries[number]
    guest = lodging.new_guest(entry)
    try:
        identity = guest.load()
        digest, stored = identity.digest + identity.state, earlier.get(entry.name)
        if stored and digest and stored.digest == digest:
            return identity, stored
        exclusion = _try(guest, lodging, key) if lodging.terms.forfeits else None
        return identity, Verdict(digest, exclusion)
    except Fault as fault:
        return None, Verdict("", Exclusion(fault.what, fault.traceback, fault.kind))
    finally:
        guest.stop()


def _try(guest: RemoteAgent, lodging: AgentProcessPool, key: bytes) -> Exclusion | None:
    """Against `random`, on training deals, until one game goes by without a fault."""
    rules, faults, disguise = lodging.rules, list[Fault](), partial(disguised, key)
    while len(faults) < TRIALS and sum(each.kind == "overrun" for each in faults) < MOST_OVERRUNS:
        trial = len(faults)
        seats = [int(side == trial % rules.side_count) for side in rules.sides]
        makers = partial(RandomAgent, rules), partial(guest.agent, 0, trial, disguise)
        deal = secret_deal(key, TRAINING, trial, b"trial") if key else trial
        if not (fault := play_one(rules, deal, seats, lambda n: makers[n]())[1]):  # noqa: B023
            return None
        faults.append(fault)
    reason = f"failed in all {len(faults)} trial games; in the first, it {faults[0].what}"
    return Exclusion(reason, faults[0].traceback, faults[0].kind)
