"""The Gymnasium environment: one learner, with the other seats played inside `step`."""

from typing import Any, get_args

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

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
from mutant_env.step_result import rewards_from_win_shares


class LearnerEnv(gymnasium.Env[Any, Any]):
    """A Gymnasium environment in which the learner plays one seat against fixed agents.

    The learner is asked only when it has a choice; its forced passes are played for it.
    `registration.learner_env` builds it, and documents the arguments.

    Gymnasium's and SB3's checkers ignore masks. So by default an illegal action is replaced by the
    first legal one and flagged in `info`; `on_illegal="raise"` refuses it instead.

    Attributes:
        rules: The rules of the game.
        seat: The learner's seat in the game in play.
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
        self._copy_detector = CopyDetector()

    @property
    def game(self) -> Playable:
        """The game in play, hidden cards included. Look at it, but play through `step`."""
        if self._game is None:
            raise InputError("call reset() before using the environment")
        return self._game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Start a game, and play the other seats until the learner has a choice.

        A game that ends before then is skipped.

        Args:
            seed: Fixes the deal, the seats and the opponents' moves.
            options: It may hold a "position" to start from.

        Returns:
            The learner's observation, and an info with its `action_mask` and `seat`.

        Raises:
            InputError: If the position is invalid, or the learner never gets a choice.
        """
        position = start_position(options)
        self._copy_detector.reseed_if_copied(self)
        super().reset(seed=seed)
        self._copy_detector.seeded |= seed is not None
        for _ in range(MAX_GAMES_WITHOUT_DECISION):
            deal = random_deal(self.np_random)
            self._game = new_game(self.rules, deal, position)
            self._session = GameSession(self.rules, self._game, deal)
            self._agent_by_seat = self._seating.sample(self.np_random, 1)[0]
            self.seat = int(self._agent_by_seat.argmin())  # LEARNER is the only negative entry.
            self._play_other_seats()
            if self._game.to_act is not None:
                return self._game.observe(self.seat), self._info()
        raise no_decision_error()

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        """Play the learner's action, and then the other seats until it has a choice again.

        Args:
            action: An integer from the action space.

        Returns:
            The observation, reward, terminated, truncated and info. Only the last step of a game
            has a reward. A game that meets the round limit is both terminated and truncated.

        Raises:
            IllegalMoveError: If the game is over, or the action is illegal under
                `on_illegal="raise"`.
            InputError: If the action is not in the action space, or `reset` was never called.
        """
        game = self.game
        if game.to_act is None:
            raise IllegalMoveError("the game is over: call reset()")
        mask = game.action_mask()
        action = check_integer("an action", action, 0, len(mask) - 1)
        illegal = not mask[action]
        if illegal and self._on_illegal == "fallback":
            action = int(mask.argmax())
        game.play(action)
        self._play_other_seats()

        info = self._info(illegal)
        if game.to_act is not None:
            return game.observe(self.seat), 0.0, False, False, info
        win_shares = game.win_shares()
        info["win_share"] = float(win_shares[self.seat])
        reward = float(rewards_from_win_shares(win_shares)[self.seat])
        truncated = not win_shares.any()
        return game.observe(self.seat), reward, True, truncated, info

    def action_masks(self) -> Bools:
        """Return the action mask as booleans, under the name that MaskablePPO looks for."""
        return self._mask().astype(np.bool_)

    def render(self) -> Any:
        """Draw the table as the learner sees it, in the form that `render_mode` asks for."""
        return render_in_mode(self.render_mode, self.game, self.seat)

    def _mask(self) -> Masks:
        mask = self.game.action_mask(self.seat)
        if self.game.to_act is None:
            mask[PASS] = 1  # A learner's maximum over no actions would be undefined.
        return mask

    def _info(self, illegal: bool = False) -> dict[str, Any]:
        """Build an info. Its keys never vary, since Minari and TorchRL stack them."""
        return {
            "action_mask": self._mask(),
            "seat": self.seat,
            "illegal_action": illegal,
            "win_share": 0.0,
        }

    def _play_other_seats(self) -> None:
        """Play on until the learner has a choice or the game is over."""
        game = self.game
        while (seat := game.to_act) is not None:
            if must_pass(game):
                game.play(PASS)
            elif self._agent_by_seat[seat] == LEARNER:
                break
            else:
                game.play(self._session.ask(self._seating.agents[self._agent_by_seat[seat]]))
        if self.render_mode == "human":
            self.render()
