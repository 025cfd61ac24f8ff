"""The Gymnasium environment: one learner, with the other seats played inside `step`."""

from typing import Any, get_args

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from mutant_env import step_result
from mutant_env.agent_api.player import GameSession, must_pass
from mutant_env.arrays import Bools, Floats, Masks
from mutant_env.deals import random_deal
from mutant_env.envs.rendering import RENDER_FPS, RENDER_MODES, check_render_mode, render_in_mode
from mutant_env.envs.resets import CopyDetector, start_position
from mutant_env.envs.seating import LEARNER, SeatingSampler
from mutant_env.envs.single_agent_batch import (
    MAX_GAMES_WITHOUT_DECISION,
    OnIllegal,
    no_decision_error,
)
from mutant_env.errors import IllegalMoveError, InputError, check_choice, check_integer
from mutant_env.games import new_game
from mutant_env.protocol import PASS, GameRules, Playable


class LearnerEnv(gymnasium.Env[Any, Any]):
    """The learner is asked only when it has a choice; its forced passes are played for it.

    Gymnasium's and SB3's checkers ignore masks. So by default an illegal action is replaced by the
    first legal one and flagged in `info`; `on_illegal="raise"` refuses it instead.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        rules: GameRules,
        seating: SeatingSampler,
        on_illegal: OnIllegal = "fallback",
        render_mode: str | None = None,
    ) -> None:
        self.rules = rules
        self.render_mode = check_render_mode(render_mode)
        self.observation_space = rules.observation_space()
        self.action_space = Discrete(rules.action_count)
        self._seating = seating
        self._on_illegal = check_choice("on_illegal", on_illegal, get_args(OnIllegal))
        self._game: Playable | None = None
        self._copies = CopyDetector()

    @property
    def game(self) -> Playable:
        """The game in play, hidden cards included. Look at it, but play through `step`."""
        if self._game is None:
            raise InputError("call reset() before using the environment")
        return self._game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """The seed fixes the deal, the seats and the opponents' moves."""
        position = start_position(options)
        self._copies.renew(self)
        super().reset(seed=seed)
        self._copies.seeded |= seed is not None
        for _ in range(MAX_GAMES_WITHOUT_DECISION):
            deal = random_deal(self.np_random)
            self._game = new_game(self.rules, deal, position)
            self._sitting = GameSession(self.rules, self._game, deal)
            self._seated = self._seating.draw(self.np_random, 1)[0]
            self.seat = int(self._seated.argmin())
            self._play_others()
            if self._game.to_act is not None:
                return self._game.observe(self.seat), self._info()
        raise no_decision_error()

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        game = self.game
        if game.to_act is None:
            raise IllegalMoveError("the game is over: call reset()")
        mask = game.action_mask()
        action = check_integer("an action", action, 0, len(mask) - 1)
        illegal = not mask[action]
        game.play(int(mask.argmax()) if illegal and self._on_illegal == "fallback" else action)
        self._play_others()

        info = self._info(illegal)
        if game.to_act is not None:
            return game.observe(self.seat), 0.0, False, False, info
        shares = game.win_shares()
        info["win_share"] = float(shares[self.seat])
        reward, won = (
            float(step_result.rewards_from_win_shares(shares)[self.seat]),
            bool(shares.any()),
        )
        return game.observe(self.seat), reward, True, not won, info

    def action_masks(self) -> Bools:
        """The legal actions, under the name that MaskablePPO looks for."""
        return self._mask().astype(np.bool_)

    def render(self) -> Any:
        """The table as the learner sees it."""
        return render_in_mode(self.render_mode, self.game, self.seat)

    def _mask(self) -> Masks:
        mask = self.game.action_mask(self.seat)
        mask[PASS] |= self.game.to_act is None  # A maximum over no actions would be undefined.
        return mask

    def _info(self, illegal: bool = False) -> dict[str, Any]:
        """Every step and reset has the same keys, since Minari and TorchRL stack them."""
        return {
            "action_mask": self._mask(),
            "seat": self.seat,
            "illegal_action": illegal,
            "win_share": 0.0,
        }

    def _play_others(self) -> None:
        game = self.game
        while (seat := game.to_act) is not None:
            if must_pass(game):
                game.play(PASS)
            elif self._seated[seat] == LEARNER:
                break
            else:
                game.play(self._sitting.ask(self._seating.agents[self._seated[seat]]))
        if self.render_mode == "human":
            self.render()
