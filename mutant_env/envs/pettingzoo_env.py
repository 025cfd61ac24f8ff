"""The PettingZoo environment, in which every seat is an agent."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from pettingzoo import AECEnv

from mutant_env.arrays import Floats
from mutant_env.deals import check_seed, random_deal
from mutant_env.envs.rendering import RENDER_FPS, RENDER_MODES, check_render_mode, render_in_mode
from mutant_env.envs.resets import CopyDetector, start_position
from mutant_env.errors import IllegalMoveError, InputError
from mutant_env.games import new_game
from mutant_env.protocol import GameRules, Playable
from mutant_env.step_result import rewards_from_win_shares


class PettingZooEnv(AECEnv[str, Any, Any]):
    """A PettingZoo AEC environment for one game at a time. Seat n is the agent "player_n".

    It checks order and legality itself, since PettingZoo's wrappers are slow. Forced passes are
    asked like any other move: skipping them would give hands away. `mutant_env.env` builds it, and
    documents the arguments.
    """

    def __init__(self, rules: GameRules, render_mode: str | None = None) -> None:
        self.rules = rules
        self.render_mode = check_render_mode(render_mode)
        self.metadata = {
            "name": rules.environment.replace("-", "_"),
            "render_modes": RENDER_MODES.copy(),
            "render_fps": RENDER_FPS,
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(rules.players)]
        self.observation_spaces = {
            agent: Dict(
                observation=rules.observation_space(),
                action_mask=Box(0, 1, (rules.action_count,), np.int8),
            )
            for agent in self.possible_agents
        }
        self.action_spaces = {agent: Discrete(rules.action_count) for agent in self.possible_agents}
        self.state_space = rules.state_space()
        self.agents = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._deal_rng = np.random.default_rng()
        self._copy_detector = CopyDetector()
        self._game: Playable | None = None
        self._over = False
        # This counts steps and resets, so that `agent_iter` can tell that its loop is stuck.
        self._update_count = 0

    @property
    def game(self) -> Playable:
        """The game in play, hidden cards included. Look at it, but play through `step`."""
        if self._game is None:
            raise InputError("call reset() before using the environment")
        return self._game

    def observation_space(self, agent: str) -> Any:
        """Return the agent's observation space, which is the same object at every call."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        """Return the agent's action space, which is the same object at every call."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a new game.

        Args:
            seed: The deal to play. None draws the next deal that follows from the last seed.
            options: It may hold a "position" to start from.

        Raises:
            InputError: If the seed or the position is invalid.
        """
        if self._copy_detector.needs_entropy():
            self._deal_rng = np.random.default_rng()
        deal = random_deal(self._deal_rng) if seed is None else check_seed(seed)
        self._game = new_game(self.rules, deal, start_position(options))
        if seed is not None:
            self._deal_rng = np.random.default_rng(deal)
            self._copy_detector.seeded = True
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos = {agent: {"win_share": 0.0} for agent in self.agents}
        self._skip_agent_selection: Any = None
        self._update_count += 1
        self._select_next_agent(self._game)

    def step(self, action: int | str | None) -> None:
        """Play a move for the selected agent.

        Args:
            action: An action, or a move as text. Once the game is over, each agent steps with None.

        Raises:
            IllegalMoveError: If the move is illegal. Nothing is changed then.
        """
        game = self._game or self.game  # The property is slower, and here it only raises.
        if self._over:
            if not self.agents or action is not None:
                raise IllegalMoveError("the game is over: step each agent with None, then reset()")
            self._was_dead_step(action)
        elif action is None:
            raise IllegalMoveError(f"{self.agent_selection} must move: None is for a finished game")
        else:
            game.play(action)
            seat = game.to_act
            if seat is None or self.render_mode == "human":
                self._select_next_agent(game)
            else:
                self.agent_selection = self.possible_agents[seat]
        self._update_count += 1

    def observe(self, agent: str) -> Any:
        """Return a dict with the agent's `observation` and its `action_mask`."""
        game = self._game or self.game
        seat = self._seats.get(agent)
        if seat is None:
            raise InputError(f"unknown agent {agent!r:.80}; choose from {self.possible_agents}")
        return {"observation": game.observe(seat), "action_mask": game.action_mask(seat)}

    def last(self, observe: bool = True) -> Any:
        """Return the selected agent's observation, reward, termination, truncation and info."""
        if not self.agents:
            raise InputError("no agent is in play: call reset()")
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        """Yield the selected agent, until all have left the game or `max_iter` is reached."""
        if self._game is None:
            raise InputError("call reset() before agent_iter()")
        return self._agents_in_turn(max_iter)

    def state(self) -> Floats:
        """Return the global state for a centralized critic: all but the order of the deck."""
        return self.game.state()

    def render(self) -> Any:
        """Draw the table with all cards open, in the form that `render_mode` asks for."""
        return render_in_mode(self.render_mode, self.game)

    def close(self) -> None:
        """Do nothing, as there is nothing to release."""

    def _agents_in_turn(self, limit: int) -> Iterator[str]:
        previous_count = -1
        while self.agents and limit > 0:
            if self._update_count == previous_count:
                raise InputError("call step() or reset() in each turn of the agent_iter() loop")
            previous_count = self._update_count
            limit -= 1
            yield self.agent_selection

    def _select_next_agent(self, game: Playable) -> None:
        self._over = game.to_act is None
        if self._over:
            self._set_final_rewards(game)
        self.agent_selection = self.possible_agents[game.to_act or 0]
        if self.render_mode == "human":
            self.render()

    def _set_final_rewards(self, game: Playable) -> None:
        """End the game for all. This is the only reward, so there is none to add to or clear."""
        win_shares = game.win_shares()
        has_winner = bool(win_shares.any())
        for agent, win_share, reward in zip(
            self.agents, win_shares, rewards_from_win_shares(win_shares), strict=True
        ):
            self.rewards[agent] = self._cumulative_rewards[agent] = float(reward)
            self.terminations[agent] = True
            self.truncations[agent] = not has_winner
            self.infos[agent] = {"win_share": float(win_share)}


class MaskInInfoEnv(PettingZooEnv):
    """The same with plain arrays as observations and masks in `info`, as SuperSuit needs."""

    def __init__(self, rules: GameRules, render_mode: str | None = None) -> None:
        super().__init__(rules, render_mode)
        self.observation_spaces = {agent: rules.observation_space() for agent in self._seats}

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a new game, and put each agent's mask into its info."""
        super().reset(seed, options)
        self._put_masks_in_infos(*self.agents)

    def step(self, action: int | str | None) -> None:
        """Play a move, and update the masks that it changed."""
        was_over = self._over
        previous_agent = getattr(self, "agent_selection", "")
        super().step(action)
        if was_over:
            return
        if self._over:
            self._put_masks_in_infos(*self.agents)
        else:
            self._put_masks_in_infos(previous_agent, self.agent_selection)

    def observe(self, agent: str) -> Any:
        """Return the agent's observation as a plain array."""
        return super().observe(agent)["observation"]

    def _put_masks_in_infos(self, *agents: str) -> None:
        for agent in agents:
            mask = self.game.action_mask(self._seats[agent])
            self.infos[agent] = self.infos[agent] | {"action_mask": mask}
