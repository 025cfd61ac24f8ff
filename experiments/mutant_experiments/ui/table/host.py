"""Start games at the table. A browser can pick only among the agents that are named here."""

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


class TableHost:
    """Holds the table's current game, and starts new ones.

    The arguments are those of `play`.

    Attributes:
        current: The game in play.
        games: How many games were started. A stale tab sends an old count, and so cannot move in a
            new game.
    """

    def __init__(
        self, agents: Agents, rules: GameRules, seat: int, hint: Any, seed: int | None
    ) -> None:
        self._baselines = {
            name: baselines.newest_version(name, rules.game) for name in baselines.names(rules.game)
        }
        labelled = labelled_agents(agents) or [("heuristic", self._baselines["heuristic"])]
        names = [label or load_entrants([spec], rules)[0].name for label, spec in labelled]
        self._specs: dict[str, Any] = dict(self._baselines)
        self._specs |= {name: spec for name, (_, spec) in zip(names, labelled, strict=True)}
        self._rules, self._hint = rules, hint
        self._next_deal = None if seed is None else check_seed(seed)
        if hint is not None:
            baselines.refuse_ambiguous(hint)
            check_utf8(load_entrants([hint], rules)[0].name)
        check_utf8(" ".join(names))
        self._opponents_by_rules: dict[str, list[str]] = {}
        self.games = 0
        self.current = self._start_game(rules, seat, names)

    def opponents(self, rules: GameRules) -> list[str]:
        """Return the names of the agents that can play under these rules."""
        if (key := repr(rules)) not in self._opponents_by_rules:
            self._opponents_by_rules[key] = [
                name for name, spec in self._specs.items() if _can_play(spec, rules)
            ]
        return self._opponents_by_rules[key]

    def rules_with(self, players: int, teams: list[int] | None) -> GameRules:
        """Return the rules for other seating, without per-seat switches that no longer fit."""
        switches = {
            name: value for name, value in changed_switches(self._rules).items() if name != "teams"
        }
        for name in ("starting_hand", "starting_walls"):
            if players != self._rules.players and isinstance(switches.get(name), list):
                del switches[name]
        seating = {"players": players} | ({} if teams is None else {"teams": teams})
        return parse_rules(self._rules.game, switches | seating)

    def new_game(self, players: int, teams: list[int] | None, seat: int, agents: list[str]) -> None:
        """Replace the current game with a new one. If that fails, the old game goes on."""
        self.current = self._start_game(self.rules_with(players, teams), seat, agents)

    def _start_game(self, rules: GameRules, seat: int, names: Sequence[str]) -> HostedGame:
        for name in names:
            if name not in self._specs:
                raise InputError(f"unknown agent '{name:.80}'; {suggest(name, self._specs)}")
        loaded = {name: load_entrants({name: self._specs[name]}, rules)[0] for name in set(names)}
        deal = secrets.randbelow(len(TRAINING)) if self._next_deal is None else self._next_deal
        game = HostedGame(
            rules, seat, [loaded[name] for name in names], self._load_adviser(rules), deal
        )
        self._next_deal = None if self._next_deal is None else (deal + 1) % MAX_SEED
        self.games += 1
        return game

    def _load_adviser(self, rules: GameRules) -> AgentSpec:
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
