"""The agents of a run, under the names by which they are reported."""

import dataclasses
import itertools
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from mutant_agents import baselines
from mutant_agents.folders import is_folder_of_agents, list_folder
from mutant_agents.loading import Prepared, prepare
from mutant_agents.state import state_digest
from mutant_env import InputError
from mutant_env.players import PlayerAgent
from mutant_env.protocol import GameRules
from mutant_experiments.runs.generators import borrowed_generators, seed_generators

MAX_AGENTS = 64
# Anything that `mutant_agents.load` takes; as a mapping, each under a name of your choice.
Agents = Sequence[Any] | Mapping[str, Any]


class Named(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def source(self) -> str: ...


def as_agents(agents: Agents | Any) -> Agents:
    """For the functions that also take one agent alone."""
    listed = agents if isinstance(agents, list | tuple | Mapping) else [agents]
    refuse_ambiguous_names(listed)
    return listed


def refuse_ambiguous_names(agents: Agents) -> None:
    """Refuse a user's list of agents if a name fits both a baseline and a saved agent."""
    for _, spec in labelled(agents):
        baselines.refuse_ambiguous(spec)


def labelled(agents: Agents) -> list[tuple[str | None, Any]]:
    """Each agent with the name that the user gave it, if any. A pair is a name and an agent."""
    if isinstance(agents, Mapping):
        agents = list(agents.items())
    if not isinstance(agents, list | tuple):
        raise InputError(f"agents must be a list, such as [{agents!r:.80}, 'random']")
    _check_count(len(agents))
    return [
        (str(a[0]), a[1]) if isinstance(a, tuple) and len(a) == 2 else (None, a) for a in agents
    ]


class Field(NamedTuple):
    # As `labelled` gives them, with each folder's agents in its place.
    agents: list[tuple[str | None, Any]]
    # By file, why it was not taken for an agent.
    skipped: dict[str, str]
    has_folder: bool


def with_folders(agents: Agents | Any, rules: GameRules) -> Field:
    found: list[tuple[str | None, Any]] = []
    skipped, has_folder = dict[str, str](), False
    given = labelled([agents] if is_folder_of_agents(agents, rules) else agents)
    for label, spec in given:
        baselines.refuse_ambiguous(spec)
        if label is None and is_folder_of_agents(spec, rules):
            listing = list_folder(spec)
            found += listing.entries
            skipped, has_folder = skipped | listing.skipped, True
        else:
            found.append((label, spec))
    _check_count(len(found))
    return Field(found, skipped, has_folder)


def _check_count(agents: int) -> None:
    if agents > MAX_AGENTS:
        raise InputError(f"a run takes at most {MAX_AGENTS} agents, not {agents}")


def enter(agents: Agents, rules: GameRules) -> list[Prepared]:
    """Make each agent once, so that any fault shows before a game is played."""
    entrants: list[Prepared] = []
    with borrowed_generators():
        for label, spec in labelled(agents):
            entrant = _with_state(prepare(spec, rules))
            name = unused_name(label or entrant.name, [other.name for other in entrants])
            entrants.append(dataclasses.replace(entrant, name=name))
    return entrants


def _with_state(entrant: Prepared) -> Prepared:
    seed_generators(0)  # So that weights which start at random do not pass for a change.
    made = entrant.make(0)
    if entrant.own is None:
        return entrant
    agent = made.make(0) if isinstance(made, PlayerAgent) else made
    return dataclasses.replace(entrant, own=None, state=state_digest(entrant.own, agent))


def unused_name(name: str, taken: Sequence[str]) -> str:
    numbered = (f"{name}#{number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in taken)


def as_argument(entrant: Named) -> str:
    """What names this agent, in this version, on the command line."""
    return entrant.source if entrant.source == entrant.name else f"{entrant.name}={entrant.source}"


def from_argument(text: str) -> str | tuple[str, str]:
    """Read NAME=AGENT. A path may hold "=" itself, as sweeps' folders often do."""
    name, equals, spec = text.partition("=")
    is_path = any(os.path.lexists(path) for path in (text, f"{text}.zip", text.rpartition(":")[0]))
    return (name, spec) if equals and name and spec and not is_path else text
