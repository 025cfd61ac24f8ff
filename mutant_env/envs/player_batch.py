"""A batch in which a `Player` can sit."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mutant_env.agent_api.player import GameSession, PlayerAgent, must_pass
from mutant_env.agent_api.recurrent import RecurrentAgent
from mutant_env.arrays import Ints
from mutant_env.batch import Batch
from mutant_env.games import new_game
from mutant_env.protocol import NOBODY, PASS, Agent, GameRules


def has_player_agent(agents: Sequence[Agent]) -> bool:
    return any(isinstance(agent, PlayerAgent) for agent in agents)


def make_batch(agents: Sequence[Agent], rules: GameRules, size: int, **options: Any) -> Batch:
    """A batch that these agents can play, and that skips forced passes."""
    kind = _FollowedBatch if has_player_agent(agents) else Batch
    events = max(
        (each.history_length() for each in agents if isinstance(each, RecurrentAgent)), default=0
    )
    return kind(rules, size, skip_forced=True, history=events, **options)


class _FollowedBatch(Batch):
    """Plays each row's moves on a single game as well, which keeps their history."""

    def __init__(self, rules: GameRules, size: int, **options: Any) -> None:
        self._sittings: dict[int, GameSession] = {}
        super().__init__(rules, size, **options)

    def _ask_active_rows(self, agent: Agent, rows: Ints) -> Ints:
        if not isinstance(agent, PlayerAgent):
            return super()._ask_active_rows(agent, rows)
        return np.array([self._sittings[row].ask(agent) for row in rows.tolist()], np.int64)

    def _apply_actions(self, rows: Ints, actions: Ints) -> None:
        super()._apply_actions(rows, actions)
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            game = self._sittings[row].game
            game.play(action)
            while must_pass(game):
                game.play(PASS)

    def _start_games(self, rows: Ints) -> None:
        super()._start_games(rows)
        rows = rows[self.to_act[rows] != NOBODY]  # An idle row still has its last game's count.
        for row, deal in zip(rows.tolist(), self.deals[rows].tolist(), strict=True):
            game = new_game(self.rules, deal)
            for _ in range(self._backend.decisions[row]):
                game.play(PASS)
            self._sittings[row] = GameSession(self.rules, game, deal)
