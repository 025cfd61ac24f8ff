"""A batch in which a `Player` can take part, and the choice between it and a plain `Batch`."""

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
    """Tell whether any of the agents is a `Player`, which needs whole games and not rows."""
    return any(isinstance(agent, PlayerAgent) for agent in agents)


def make_batch(
    agents: Sequence[Agent], rules: GameRules, size: int, history: int = 0, **options: Any
) -> Batch:
    """Make a batch that these agents can play. It skips forced passes.

    It keeps at least `history` events. `options` are further arguments of `Batch`.
    """
    batch_class = _PlayerBatch if has_player_agent(agents) else Batch
    for agent in agents:
        if isinstance(agent, RecurrentAgent):
            history = max(history, agent.requested_history_length())
    return batch_class(rules, size, skip_forced=True, history=history, **options)


class _PlayerBatch(Batch):
    """A batch that mirrors each row in a single game, from which a `Player` gets its `View`."""

    def __init__(self, rules: GameRules, size: int, **options: Any) -> None:
        self._sessions: dict[int, GameSession] = {}
        super().__init__(rules, size, **options)

    def _ask_active_rows(self, agent: Agent, rows: Ints) -> Ints:
        if not isinstance(agent, PlayerAgent):
            return super()._ask_active_rows(agent, rows)
        return np.array([self._sessions[row].ask(agent) for row in rows.tolist()], np.int64)

    def _apply_actions(self, rows: Ints, actions: Ints) -> None:
        super()._apply_actions(rows, actions)
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            game = self._sessions[row].game
            if not game.over:  # One that was over at its start has been given a pass.
                game.play(action)
            while must_pass(game):
                game.play(PASS)

    def _start_games(self, rows: Ints) -> None:
        super()._start_games(rows)
        rows = rows[self.to_act[rows] != NOBODY]  # An idle row still has its last game's count.
        for row, deal in zip(rows.tolist(), self.deals[rows].tolist(), strict=True):
            game = new_game(self.rules, deal)
            # The batch may already have played some forced passes.
            for _ in range(self._backend.decisions[row]):
                game.play(PASS)
            self._sessions[row] = GameSession(self.rules, game, deal)
