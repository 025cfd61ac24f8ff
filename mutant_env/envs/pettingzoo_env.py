"""The PettingZoo environment, in which every seat is an agent."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from pettingzoo import AECEnv

from mutant_env import step_result
from mutant_env.arrays import Floats
from mutant_env.deals import check_seed, random_deal
from mutant_env.envs.rendering import RENDER_FPS, RENDER_MODES, check_render_mode, render_in_mode
from mutant_env.envs.resets import CopyDetector, start_position
from mutant_env.errors import IllegalMoveError, InputError
from mutant_env.games import new_game
from mutant_env.protocol import GameRules, Playable


class PettingZooEnv(AECEnv[str, Any, Any]):
    """One game at a time. It checks order and legality itself, since wrappers are slow.

    Forced passes are asked like any other move: skipping them would give hands away.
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
        self._dealer, self._copies = np.random.default_rng(), CopyDetector()
        self._game: Playable | None = None
        self._over = False
        self._changes = 0  # Steps and resets, by which `agent_iter` knows that it is not stuck.

    @property
    def game(self) -> Playable:
        """The game in play, hidden cards included. Look at it, but play through `step`."""
        if self._game is None:
            raise InputError("call reset() before using the environment")
        return self._game

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Play the deal `seed`, or the next that follows from it. `options` may hold a position."""
        if self._copies.needs_entropy():
            self._dealer = np.random.default_rng()
        deal = random_deal(self._dealer) if seed is None else check_seed(seed)
        self._game = new_game(self.rules, deal, start_position(options))
        if seed is not None:
            self._dealer, self._copies.seeded = np.random.default_rng(deal), True
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos = {agent: {"win_share": 0.0} for agent in self.agents}
        self._skip_agent_selection: Any = None
        self._changes += 1
        self._select(self._game)

    def step(self, action: int | str | None) -> None:
        """Play an action or a move as text. An illegal one raises and changes nothing."""
        game = self._game or self.game
        if self._over:
            if not self.agents or action is not None:
                raise IllegalMoveError("the game is over: step each agent with None, then reset()")
            self._was_dead_step(action)
        elif action is None:
            raise IllegalMoveError(f"{self.agent_selection} must move: None is for a finished game")
        else:
            game.play(action)
            if (seat := game.to_act) is None or self.render_mode == "human":
                self._select(game)
            else:
                self.agent_selection = self.possible_agents[seat]
        self._changes += 1

    def observe(self, agent: str) -> Any:
        game, seat = self._game or self.game, self._seats.get(agent)
        if seat is None:
            raise InputError(f"unknown agent {agent!r:.80}; choose from {self.possible_agents}")
        return {"observation": game.observe(seat), "action_mask": game.action_mask(seat)}

    def last(self, observe: bool = True) -> Any:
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
        if self._game is None:
            raise InputError("call reset() before agent_iter()")
        return self._agents_in_turn(max_iter)

    def state(self) -> Floats:
        """Everything but the order of the deck, for central critics."""
        return self.game.state()

    def render(self) -> Any:
        """The table with all cards open."""
        return render_in_mode(self.render_mode, self.game)

    def close(self) -> None:
        """There is nothing to release."""

    def _agents_in_turn(self, limit: int) -> Iterator[str]:
        last_seen = -1
        while self.agents and limit > 0:
            if self._changes == last_seen:
                raise InputError("call step() or reset() in each turn of the agent_iter() loop")
            last_seen, limit = self._changes, limit - 1
            yield self.agent_selection

    def _select(self, game: Playable) -> None:
        self._over = game.to_act is None
        if self._over:
            self._pay(game)
        self.agent_selection = self.possible_agents[game.to_act or 0]
        if self.render_mode == "human":
            self.render()

    def _pay(self, game: Playable) -> None:
        """The only reward comes here, so there is never an earlier one to add or to clear."""
        shares = game.win_shares()
        won = bool(shares.any())
        for agent, share, reward in zip(
            self.agents, shares, step_result.rewards_from_win_shares(shares), strict=True
        ):
            self.rewards[agent] = self._cumulative_rewards[agent] = float(reward)
            self.terminations[agent], self.truncations[agent] = True, not won
            self.infos[agent] = {"win_share": float(share)}


class MaskInInfoEnv(PettingZooEnv):
    """Observations are plain arrays, and masks come in `info`, as SuperSuit's wrappers need."""

    def __init__(self, rules: GameRules, render_mode: str | None = None) -> None:
        super().__init__(rules, render_mode)
        self.observation_spaces = {agent: rules.observation_space() for agent in self._seats}

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        super().reset(seed, options)
        self._give_masks(*self.agents)

    def step(self, action: int | str | None) -> None:
        was_over, mover = self._over, getattr(self, "agent_selection", "")
        super().step(action)
        if not was_over:
            self._give_masks(*self.agents if self._over else (mover, self.agent_selection))

    def observe(self, agent: str) -> Any:
        return super().observe(agent)["observation"]

    def _give_masks(self, *agents: str) -> None:
        for agent in agents:
            mask = self.game.action_mask(self._seats[agent])
            self.infos[agent] = self.infos[agent] | {"action_mask": mask}
