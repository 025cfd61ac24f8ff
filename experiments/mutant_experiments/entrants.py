"""The agents of a tournament, with the names under which they are reported."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mutant_agents.loading import prepare, versioned
from mutant_env import Agent, InputError
from mutant_env.protocol import GameRules

MAX_AGENTS = 64
# Anything that `mutant_agents.load` takes; as a mapping, each under a name of your choice.
Agents = Sequence[Any] | Mapping[str, Any]


@dataclass(frozen=True)
class Entrant:
    name: str
    # What to load to get the same agent again, such as "heuristic-v1".
    source: str
    make: Callable[[int], Agent]


def enter(agents: Agents, rules: GameRules) -> list[Entrant]:
    """Load each agent once, so that any fault shows before a game is played."""
    if isinstance(agents, str | Path):
        raise InputError(f"agents must be a list, such as ['{agents}', 'random']")
    named = list(agents.items()) if isinstance(agents, Mapping) else [(str(a), a) for a in agents]
    if len(named) > MAX_AGENTS:
        raise InputError(f"a tournament takes at most {MAX_AGENTS} agents, not {len(named)}")
    entrants, seen = [], Counter[str]()
    for name, spec in named:
        seen[name] += 1
        make = prepare(spec, rules)
        make(0)
        label = name if seen[name] == 1 else f"{name}#{seen[name]}"
        entrants.append(Entrant(label, versioned(str(spec), rules.game), make))
    return entrants
