"""The agents that may sit at a table. A browser can pick only among these."""

import shlex
import warnings
from collections.abc import Mapping
from typing import Any

from mutant_agents import baselines
from mutant_agents.loading.specs import AgentSpec, is_code
from mutant_env import InputError
from mutant_env.errors import advice, suggest
from mutant_env.protocol import GameRules
from mutant_experiments.evaluation.entrants import load_entrants
from mutant_experiments.runs.folders import check_utf8
from mutant_experiments.runs.saved_games import PERSON
from mutant_experiments.ui.table.narrators import narrator_class
from mutant_experiments.ui.table.seating import is_human


class Roster:
    """The baselines and the agents that the user named, by name.

    Args:
        rules: The rules of the table's first game.
        hint: The user's choice of the agent that gives hints, or None.
        stored: For a resumed table, the `sources` that it had. Python code among them is not
            loaded unless the user names it again.

    Attributes:
        sources: For each agent that has had a seat, what to load to get it again.
        hint_source: The same for `hint`.
    """

    def __init__(self, rules: GameRules, hint: Any, stored: Mapping[str, str]) -> None:
        self._rules, self._hint = rules, hint
        self._baselines = {
            name: baselines.newest_version(name, rules.game) for name in baselines.names(rules.game)
        }
        self.sources = dict(stored)
        self._specs: dict[str, Any] = {
            name: source
            for name, source in (self._baselines | self.sources).items()
            if not is_code(source, rules)
        }
        self._able_by_rules: dict[str, list[str]] = {}
        self.hint_source = None
        if hint is not None:
            baselines.refuse_ambiguous(hint)
            (adviser,) = load_entrants([hint], rules)
            check_utf8(adviser.name)
            self.hint_source = adviser.source

    def __contains__(self, name: str) -> bool:
        return name in self._specs

    def add(self, label: str | None, spec: Any) -> str:
        """Add an agent that the user named, and return its name at the table."""
        name = label or load_entrants([spec], self._rules)[0].name
        check_utf8(name)
        if name == PERSON or is_human(name):
            raise InputError(f"'{name}' stands for a person; give the agent another name")
        # A resumed game goes on with the version of a baseline that it began with.
        if label or name not in self.sources or name not in self._specs:
            self._specs[name] = spec
        return name

    def able_to_play(self, rules: GameRules) -> list[str]:
        """Return the names of the agents that can play under these rules."""
        if (key := repr(rules)) not in self._able_by_rules:
            self._able_by_rules[key] = [
                name for name, spec in self._specs.items() if _can_play(spec, rules)
            ]
        return self._able_by_rules[key]

    def load(self, name: str, rules: GameRules) -> AgentSpec:
        """Load an agent by its name at the table.

        Raises:
            InputError: If it is unknown, cannot play, or is code that must be named again.
        """
        if name in self._specs:
            (agent,) = load_entrants({name: self._specs[name]}, rules)
            self.sources[name] = agent.source
            return agent
        if (source := self.sources.get(name)) is None:
            raise InputError(f"unknown agent '{name:.80}'; {suggest(name, self._specs)}")
        naming = advice(
            command=shlex.quote(source if source == name else f"{name}={source}"),
            python=f"agents={ {name: source} }",
        )
        raise InputError(
            f"the agent '{name}' is Python code ({source}), which a run's folder may not start "
            f"by itself; add {naming}"
        )

    def load_adviser(self, rules: GameRules) -> AgentSpec:
        """Load the first hint agent that can play: the user's, the game's, or `heuristic`."""
        names = [name for name in narrator_class(rules).advisers if name in self._baselines]
        defaults = [(name, self._baselines[name]) for name in names]
        specs = defaults if self._hint is None else [self._hint, *defaults]
        adviser = next((spec for spec in specs if _can_play(spec, rules)), "heuristic")
        return load_entrants([adviser], rules)[0]


def _can_play(spec: Any, rules: GameRules) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            load_entrants([spec], rules)
    except InputError:
        return False
    return True
