"""The agents of a run, under the names by which they are reported."""

import dataclasses
import itertools
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from mutant_agents import baselines
from mutant_agents.loading.file_digests import data_digest
from mutant_agents.loading.folders import agent_file, list_folder, named_folder
from mutant_agents.loading.specs import AgentSpec, check_exists, resolve_agent
from mutant_agents.loading.state_digests import state_digest
from mutant_env import InputError
from mutant_env.agent_api.player import PlayerAgent
from mutant_env.errors import printable
from mutant_env.protocol import GameRules
from mutant_experiments.runs.global_rngs import borrow_global_rngs, seed_global_rngs

MAX_AGENTS = 64
# Anything that `mutant_agents.load` takes; as a mapping, each under a name of your choice.
Agents = Sequence[Any] | Mapping[str, Any]


class Named(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def source(self) -> str: ...


def as_agent_list(agents: Agents | Any) -> Agents:
    """For the functions that also take one agent alone."""
    listed = agents if isinstance(agents, list | tuple | Mapping) else [agents]
    refuse_ambiguous_names(listed)
    return listed


def refuse_ambiguous_names(agents: Agents) -> None:
    """Refuse a user's list of agents if a name fits both a baseline and a saved agent."""
    for _, spec in labelled_agents(agents):
        baselines.refuse_ambiguous(spec)


def labelled_agents(agents: Agents) -> list[tuple[str | None, Any]]:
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
    """The agents of a tournament."""

    # As `labelled_agents` gives them, with each folder's entries in its place.
    agents: list[tuple[str | None, Any]]
    # By file, why it was not taken for an agent.
    skipped: dict[str, str]
    has_folder: bool


def with_folders(agents: Agents | Any, rules: GameRules) -> Field:
    """Replace each folder of entries by the agents in it. This runs none of their code.

    Raises:
        InputError: A name leads to no agent, or there are too few or too many agents.
    """
    found: list[tuple[str | None, Any]] = []
    skipped, has_folder = dict[str, str](), False
    for label, spec in labelled_agents(
        [agents] if isinstance(agents, str | os.PathLike) else agents
    ):
        baselines.refuse_ambiguous(spec)
        folder = named_folder(spec, rules)
        if folder and (own_file := agent_file(folder)):
            found.append((label, spec))
            # It may be a class in which one student handed in a file called agent.py.
            why = f"is part of {printable(str(spec))}, which is one agent as it has an agent.py"
            others = {name: why for name, path in list_folder(folder).entries if path != own_file}
        elif folder and label is None:
            entries, others = list_folder(folder)
            if not entries:
                raise InputError(f"there is no agent in {folder}{_reasons(others)}")
            found += entries
            has_folder = True
        else:
            check_exists(spec, rules)
            found.append((label, spec))
            others = {}
        for name, why in others.items():
            skipped[unique_name(name, list(skipped))] = why
    _check_count(len(found))
    if len(found) < 2:
        only = f", and has only {found[0][0] or found[0][1]}" if found else ""
        raise InputError(
            f"a tournament needs at least two agents{only}; one may be named twice"
            + _reasons(skipped)
        )
    return Field(found, skipped, has_folder)


def _reasons(skipped: Mapping[str, str]) -> str:
    return "".join(f"\n{name} {why}" for name, why in skipped.items())


def _check_count(agents: int) -> None:
    if agents > MAX_AGENTS:
        raise InputError(f"a run takes at most {MAX_AGENTS} agents, not {agents}")


def load_entrants(agents: Agents, rules: GameRules) -> list[AgentSpec]:
    """Make each agent once, so that any fault shows before a game is played."""
    entrants: list[AgentSpec] = []
    with borrow_global_rngs():
        for label, spec in labelled_agents(agents):
            entrant = _with_state(resolve_agent(spec, rules))
            name = unique_name(label or entrant.name, [other.name for other in entrants])
            entrants.append(dataclasses.replace(entrant, name=name))
    return entrants


def _with_state(entrant: AgentSpec) -> AgentSpec:
    seed_global_rngs(0)  # So that weights which start at random do not pass for a change.
    made = entrant.make(0)
    if entrant.own is None:
        return entrant
    agent = made.make(0) if isinstance(made, PlayerAgent) else made
    state = state_digest(entrant.own, agent, has_files=entrant.file is not None)
    if entrant.file:
        state += data_digest(entrant.file)
    return dataclasses.replace(entrant, own=None, state=state)


def unique_name(name: str, taken: Sequence[str]) -> str:
    numbered = (f"{name}#{number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in taken)


def to_cli_argument(entrant: Named) -> str:
    """What names this agent, in this version, on the command line."""
    return entrant.source if entrant.source == entrant.name else f"{entrant.name}={entrant.source}"


def parse_cli_argument(text: str) -> str | tuple[str, str]:
    """Read NAME=AGENT. A path may hold "=" itself, as sweeps' folders often do."""
    name, equals, spec = text.partition("=")
    is_path = any(os.path.lexists(path) for path in (text, f"{text}.zip", text.rpartition(":")[0]))
    return (name, spec) if equals and name and spec and not is_path else text
