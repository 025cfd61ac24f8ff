"""Loading the agents of a run, and giving each the name under which it is reported."""

import dataclasses
import itertools
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from mutant_agents import baselines
from mutant_agents.loading.folders import AGENT_FILE_NAME, agent_file, list_folder, named_folder
from mutant_agents.loading.specs import AgentSpec, check_exists, resolve_agent
from mutant_agents.loading.state_digests import state_digest
from mutant_env import InputError
from mutant_env.agent_api.player import PlayerAgent
from mutant_env.errors import printable
from mutant_env.file_digests import data_digest
from mutant_env.protocol import GameRules
from mutant_experiments.runs.global_rngs import borrow_global_rngs, seed_global_rngs

MAX_AGENTS = 64
# Anything that `mutant_agents.load` takes; as a mapping, each under a name of your choice.
Agents = Sequence[Any] | Mapping[str, Any]


class Named(Protocol):
    """An agent with a name and a source, such as an `AgentSpec` or a referee's `Entry`."""

    @property
    def name(self) -> str:
        """The name under which the agent is reported."""

    @property
    def source(self) -> str:
        """What to load to get the agent again."""


def as_agent_list(agents: Agents | Any) -> Agents:
    """Wrap a single agent in a list, and refuse ambiguous names."""
    agent_list = agents if isinstance(agents, list | tuple | Mapping) else [agents]
    refuse_ambiguous_names(agent_list)
    return agent_list


def refuse_ambiguous_names(agents: Agents) -> None:
    """Refuse a user's list of agents if a name fits both a baseline and a saved agent."""
    for _, spec in labelled_agents(agents):
        baselines.refuse_ambiguous(spec)


def labelled_agents(agents: Agents) -> list[tuple[str | None, Any]]:
    """Return a (label, spec) pair for each agent. The label is the user's name for it, or None.

    A name can be given as a mapping's key, or as the first item of a pair.
    """
    if isinstance(agents, Mapping):
        agents = list(agents.items())
    if not isinstance(agents, list | tuple):
        raise InputError(f"agents must be a list, such as [{agents!r:.80}, 'random']")
    _check_count(len(agents))
    pairs: list[tuple[str | None, Any]] = []
    for agent in agents:
        if isinstance(agent, tuple) and len(agent) == 2:
            pairs.append((str(agent[0]), agent[1]))
        else:
            pairs.append((None, agent))
    return pairs


class ExpandedAgents(NamedTuple):
    """The agents of a tournament, after each folder has been replaced by its entries."""

    # Pairs of a label and a spec, as `labelled_agents` returns them.
    agents: list[tuple[str | None, Any]]
    # By file, why it was not taken for an agent.
    skipped: dict[str, str]
    has_folder: bool


def expand_folders(agents: Agents | Any, rules: GameRules) -> ExpandedAgents:
    """Replace each folder of entries by the agents in it. This runs none of their code.

    Raises:
        InputError: A name leads to no agent, or there are too few or too many agents.
    """
    expanded: list[tuple[str | None, Any]] = []
    skipped: dict[str, str] = {}
    has_folder = False
    for label, spec in labelled_agents(
        [agents] if isinstance(agents, str | os.PathLike) else agents
    ):
        baselines.refuse_ambiguous(spec)
        folder = named_folder(spec, rules)
        if folder and (agent_path := agent_file(folder)):
            expanded.append((label, spec))
            # It may be a class in which one student handed in a file called agent.py.
            reason = f"is part of {printable(str(spec))}, which is one agent as it has an agent.py"
            skipped_here = {
                name: reason for name, path in list_folder(folder).entries if path != agent_path
            }
        elif folder and label is None:
            entries, skipped_here = list_folder(folder)
            if not entries:
                raise InputError(f"there is no agent in {folder}{_format_skipped(skipped_here)}")
            expanded += entries
            has_folder = True
        else:
            check_exists(spec, rules)
            expanded.append((label, spec))
            skipped_here = {}
        for name, reason in skipped_here.items():
            skipped[unique_name(name, list(skipped))] = reason
    _check_count(len(expanded))
    if len(expanded) < 2:
        only = f", and has only {expanded[0][0] or expanded[0][1]}" if expanded else ""
        raise InputError(
            f"a tournament needs at least two agents{only}; one may be named twice"
            + _format_skipped(skipped)
        )
    return ExpandedAgents(expanded, skipped, has_folder)


def _format_skipped(skipped: Mapping[str, str]) -> str:
    return "".join(f"\n{name} {reason}" for name, reason in skipped.items())


def _check_count(agents: int) -> None:
    if agents > MAX_AGENTS:
        raise InputError(f"a run takes at most {MAX_AGENTS} agents, not {agents}")


def load_entrants(agents: Agents, rules: GameRules) -> list[AgentSpec]:
    """Resolve agents into specs with unique names.

    Each agent is made once, so that any fault shows before a game is played.

    Raises:
        InputError: An agent cannot be loaded, or there are too many.
    """
    entrants: list[AgentSpec] = []
    with borrow_global_rngs():
        for label, spec in labelled_agents(agents):
            entrant = _with_state_digest(resolve_agent(spec, rules))
            name = unique_name(label or entrant.name, [other.name for other in entrants])
            entrants.append(dataclasses.replace(entrant, name=name))
    return entrants


def _with_state_digest(entrant: AgentSpec) -> AgentSpec:
    """Make the agent once, and record a digest of its data files and of what it holds."""
    seed_global_rngs(0)  # So that weights which start at random do not pass for a change.
    instance = entrant.make(0)
    if entrant.user_object is None:
        return entrant
    agent = instance.make(0) if isinstance(instance, PlayerAgent) else instance
    state = state_digest(entrant.user_object, agent, has_files=entrant.file is not None)
    if entrant.file:
        state += data_digest(entrant.file, entrant.file.name.lower() == AGENT_FILE_NAME)
    return dataclasses.replace(entrant, user_object=None, state=state)


def unique_name(name: str, taken: Sequence[str]) -> str:
    """Return `name`, or if it is taken, the first free one of `name#2`, `name#3` and so on."""
    numbered = (f"{name}#{number}" for number in itertools.count(2))
    return next(
        candidate for candidate in itertools.chain([name], numbered) if candidate not in taken
    )


def to_cli_argument(entrant: Named) -> str:
    """Return the command-line argument that names this version of an agent."""
    return entrant.source if entrant.source == entrant.name else f"{entrant.name}={entrant.source}"


def parse_cli_argument(text: str) -> str | tuple[str, str]:
    """Parse AGENT or NAME=AGENT. A path may hold "=" itself, as sweeps' folders often do."""
    name, equals, spec = text.partition("=")
    is_path = any(os.path.lexists(path) for path in (text, f"{text}.zip", text.rpartition(":")[0]))
    return (name, spec) if equals and name and spec and not is_path else text
