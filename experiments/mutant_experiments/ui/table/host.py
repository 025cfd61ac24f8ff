"""Setting games up. A browser can pick only among the agents that are named here."""

import secrets
import warnings
from collections.abc import Sequence
from typing import Any

from mutant_agents import baselines
from mutant_agents.loading.specs import AgentSpec
from mutant_env import InputError
from mutant_env.deals import MAX_SEED, TRAINING, check_seed
from mutant_env.errors import suggest
from mutant_env.games import parse_rules
from mutant_env.protocol import GameRules
from mutant_env.switches import changed_switches
from mutant_experiments.evaluation.entrants import Agents, labelled_agents, load_entrants
from mutant_experiments.runs.folders import check_utf8
from mutant_experiments.ui.table.hosted_game import HostedGame
from mutant_experiments.ui.table.narrators import narrator_class


class Host:
    def __init__(
        self, agents: Agents, rules: GameRules, seat: int, hint: Any, seed: int | None
    ) -> None:
        self._baselines = {
            name: baselines.newest_version(name, rules.game) for name in baselines.names(rules.game)
        }
        named = labelled_agents(agents) or [("heuristic", self._baselines["heuristic"])]
        names = [label or load_entrants([spec], rules)[0].name for label, spec in named]
        self._specs: dict[str, Any] = dict(self._baselines)
        self._specs |= {name: spec for name, (_, spec) in zip(names, named, strict=True)}
        self._rules, self._hint = rules, hint
        self._next_deal = None if seed is None else check_seed(seed)
        if hint is not None:
            baselines.refuse_ambiguous(hint)
            check_utf8(load_entrants([hint], rules)[0].name)
        check_utf8(" ".join(names))
        self._able: dict[str, list[str]] = {}
        # Counts the games, so that a stale tab cannot move in a new one.
        self.games = 0
        self.current = self._start(rules, seat, names)

    def opponents(self, rules: GameRules) -> list[str]:
        """The agents that can play under these rules."""
        if (key := repr(rules)) not in self._able:
            self._able[key] = [name for name, spec in self._specs.items() if _able(spec, rules)]
        return self._able[key]

    def rules_with(self, players: int, teams: list[int] | None) -> GameRules:
        """The other switches stay as they were given, but for those that go by seat."""
        switches = {
            name: value for name, value in changed_switches(self._rules).items() if name != "teams"
        }
        for name in ("starting_hand", "starting_walls"):
            if players != self._rules.players and isinstance(switches.get(name), list):
                del switches[name]
        seating = {"players": players} | ({} if teams is None else {"teams": teams})
        return parse_rules(self._rules.game, switches | seating)

    def new_game(self, players: int, teams: list[int] | None, seat: int, agents: list[str]) -> None:
        """If this fails, the old game goes on."""
        self.current = self._start(self.rules_with(players, teams), seat, agents)

    def _start(self, rules: GameRules, seat: int, names: Sequence[str]) -> HostedGame:
        for name in names:
            if name not in self._specs:
                raise InputError(f"unknown agent '{name:.80}'; {suggest(name, self._specs)}")
        made = {name: load_entrants({name: self._specs[name]}, rules)[0] for name in set(names)}
        deal = secrets.randbelow(len(TRAINING)) if self._next_deal is None else self._next_deal
        game = HostedGame(rules, seat, [made[name] for name in names], self._adviser(rules), deal)
        self._next_deal = None if self._next_deal is None else (deal + 1) % MAX_SEED
        self.games += 1
        return game

    def _adviser(self, rules: GameRules) -> AgentSpec:
        names = [name for name in narrator_class(rules).advisers if name in self._baselines]
        usual = [(name, self._baselines[name]) for name in names]
        specs = usual if self._hint is None else [self._hint, *usual]
        return load_entrants(
            [next((spec for spec in specs if _able(spec, rules)), "heuristic")], rules
        )[0]


def _able(spec: Any, rules: GameRules) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            load_entrants([spec], rules)
    except InputError:
        return False
    return True
