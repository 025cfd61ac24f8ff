"""Setting games up. A browser can pick only among the agents that are named here."""

import secrets
from collections.abc import Sequence
from typing import Any

from mutant_agents import baselines
from mutant_agents.loading import Prepared
from mutant_env import InputError, Rules
from mutant_env.deals import MAX_SEED, TRAINING, check_seed
from mutant_env.errors import suggest
from mutant_env.games import changes
from mutant_experiments.evaluation.entrants import Agents, enter, labelled
from mutant_experiments.runs.folders import check_utf8
from mutant_experiments.ui.table.hosted_game import HostedGame


class Host:
    def __init__(
        self, agents: Agents, rules: Rules, seat: int, hint: Any, seed: int | None
    ) -> None:
        named = labelled(agents) or [(None, "heuristic")]
        names = [label or enter([spec], rules)[0].name for label, spec in named]
        self._specs: dict[str, Any] = {name: name for name in baselines.names(rules.game)}
        self._specs |= {name: spec for name, (_, spec) in zip(names, named, strict=True)}
        self._rules, self._hint = rules, hint
        self._next_deal = None if seed is None else check_seed(seed)
        if hint is not None:
            check_utf8(enter([hint], rules)[0].name)
        check_utf8(" ".join(names))
        # Counts the games, so that a stale tab cannot move in a new one.
        self.games = 0
        self.current = self._start(rules, seat, names)

    @property
    def agents(self) -> list[str]:
        return list(self._specs)

    def new_game(self, players: int, teams: list[int] | None, seat: int, agents: list[str]) -> None:
        """The other switches stay as they were given. If this fails, the old game goes on."""
        switches = changes(self._rules) | {"players": players, "teams": teams}
        for name in ("starting_hand", "starting_walls"):
            if players != self._rules.players and isinstance(switches.get(name), list):
                del switches[name]
        self.current = self._start(Rules(**switches), seat, agents)

    def _start(self, rules: Rules, seat: int, names: Sequence[str]) -> HostedGame:
        for name in names:
            if name not in self._specs:
                raise InputError(f"unknown agent '{name:.80}'; {suggest(name, self._specs)}")
        made = {name: enter({name: self._specs[name]}, rules)[0] for name in set(names)}
        deal = secrets.randbelow(len(TRAINING)) if self._next_deal is None else self._next_deal
        game = HostedGame(rules, seat, [made[name] for name in names], self._adviser(rules), deal)
        self._next_deal = None if self._next_deal is None else (deal + 1) % MAX_SEED
        self.games += 1
        return game

    def _adviser(self, rules: Rules) -> Prepared:
        try:
            return enter(["ppo" if self._hint is None else self._hint], rules)[0]
        except InputError:
            return enter(["heuristic"], rules)[0]  # It plays any table.
