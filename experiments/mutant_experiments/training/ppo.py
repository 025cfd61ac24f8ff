"""MaskablePPO, fed straight from the compiled lanes. Its update is sb3-contrib's own."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from stable_baselines3.common.logger import Logger

from mutant_agents.networks.agent import Weights
from mutant_agents.networks.mlp import MlpAgent
from mutant_env import Agent
from mutant_env.arrays import Floats
from mutant_env.envs.single_agent_batch import Transition
from mutant_env.games import shaping_potential
from mutant_env.sb3 import LearnerVecEnv
from mutant_experiments.config.configs import Config
from mutant_experiments.training.league import League
from mutant_experiments.training.learner import InitialState, Learner
from mutant_experiments.training.optimizer_state import (
    pack_optimizer_state,
    restore_optimizer_state,
)
from mutant_experiments.training.policy import Policy
from mutant_experiments.training.updates import annealed_learning_rate, entropy_coefficient

# The share of the run after which only the true reward is left.
_SHAPED_SHARE = 0.9


class _Buffer(MaskableRolloutBuffer):
    """Reuses its arrays and flattens them as views; the stock buffer copies all of them twice."""

    def __init__(self, *args: Any, generator: torch.Generator, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._generator = generator

    def reset(self) -> None:
        if not hasattr(self, "observations"):
            super().reset()
        self.pos, self.full = 0, False

    def get(self, batch_size: int | None = None) -> Iterator[MaskableRolloutBufferSamples]:  # type: ignore[override]
        names = "observations", "actions", "values", "log_probs", "advantages", "returns"
        columns = [torch.from_numpy(getattr(self, name)) for name in (*names, "action_masks")]
        columns = [column.flatten(0, 1).to(self.device) for column in columns]
        order = torch.randperm(len(columns[0]), generator=self._generator).to(self.device)
        for rows in order.split(batch_size or len(order)):  # type: ignore[no-untyped-call]
            yield MaskableRolloutBufferSamples(
                *(column.index_select(0, rows) for column in columns)
            )


class PPOLearner(MaskablePPO, Learner):
    architecture = MlpAgent
    policy: Policy  # type: ignore[assignment]

    def __init__(self, config: Config, agents: dict[str, Agent], start: InitialState) -> None:
        rules, settings = config.game_rules(), config.training
        self._settings, self.steps, self.progress = settings, start.steps, 0.0
        self._teacher = agents[settings.teacher] if settings.imitation_steps else None
        # A resumed run deals new games, rather than the first ones again.
        self._generator = np.random.default_rng([config.seed, start.steps])
        self._league = league = League(settings, agents, partial(MlpAgent.with_zero_weights, rules))
        env = LearnerVecEnv(
            rules,
            settings.lanes,
            league.opponents(),
            partners=league.partners(),
            on_illegal="raise",
        )
        seed = int(self._generator.integers(2**32))
        torch_generator = torch.Generator().manual_seed(seed)
        env.seed(seed)
        # SB3 gets no seed, since it would seed the global generators, which threads share.
        super().__init__(
            Policy,
            env,
            learning_rate=lambda _: annealed_learning_rate(settings.learning_rate, self.progress),
            n_steps=settings.rollout_steps,
            batch_size=settings.minibatch,
            n_epochs=settings.epochs,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            rollout_buffer_class=_Buffer,
            rollout_buffer_kwargs={"generator": torch_generator},
            policy_kwargs={"sizes": settings.network, "generator": torch_generator},
            device=settings.device,
        )
        self.set_logger(Logger(None, []))
        env.reset()
        self._lanes, self._starts = env.lanes, np.ones(env.num_envs, np.bool_)
        if start.weights:
            self.policy.set_weights(start.weights)
        if start.weights and start.optimizer_state is not None:
            league.snapshots = restore_optimizer_state(
                start.optimizer_state, self.policy.optimizer, start.weights
            )

    def weights(self) -> Weights:
        return self.policy.get_weights()

    def optimizer_state(self) -> Weights:
        return pack_optimizer_state(self.policy.optimizer, self._league.snapshots)

    def improve(self, progress: float) -> dict[str, float]:
        self.progress = progress
        self._league.refresh(self.weights(), progress, self._generator)
        imitating = self.steps < self._settings.imitation_steps
        figures = self._play_rollout(self._teacher if imitating else None)
        self.ent_coef = entropy_coefficient(self._settings, self.progress)
        if imitating:
            self._imitate()
        else:
            self.train()
            figures["train/entropy"] = -float(self.logger.name_to_value["train/entropy_loss"])
        logged, hidden = self.logger.name_to_value, self.logger.name_to_excluded
        figures |= {key: logged[key] for key in logged if "tensorboard" not in hidden[key]}
        self.logger.dump()
        return figures

    @torch.no_grad()
    def _play_rollout(self, teacher: Agent | None) -> dict[str, float]:
        """The stock loop makes a dict and a mask array for each lane, and bootstraps unfinished
        games, whose true reward is known here."""
        batch, buffer = self._lanes.batch, self.rollout_buffer
        buffer.reset()
        reward = games = unfinished = 0.0
        shaping = self._settings.shaping * max(1 - self.progress / _SHAPED_SHARE, 0)
        ahead = shaping_potential(batch.rules, batch.observations)
        for at in range(self.n_steps):
            buffer.observations[at], buffer.action_masks[at] = batch.observations, batch.masks
            chosen, values, log_probs = self.policy(
                self._tensor(buffer.observations[at]), False, self._tensor(buffer.action_masks[at])
            )
            actions = chosen.cpu().numpy()
            # The learner plays its own moves, so that it learns to mend its own mistakes.
            buffer.actions[at, :, 0] = (
                teacher.act(batch.observations, batch.masks) if teacher else actions
            )
            step = self._lanes.step(actions)
            buffer.rewards[at] = step.rewards - self._settings.stall_penalty * step.truncated
            if shaping:
                before, ahead = ahead, shaping_potential(batch.rules, batch.observations)
                buffer.rewards[at] += shaping * (self._lead_at_end(step, ahead) - before)
            buffer.values[at], buffer.log_probs[at] = values.cpu().flatten(), log_probs.cpu()
            buffer.episode_starts[at], self._starts = self._starts, step.terminated | step.truncated
            reward += step.rewards.sum()
            games += self._starts.sum()
            unfinished += step.truncated.sum()
        values = self.policy.predict_values(self._tensor(batch.observations.copy()))
        buffer.compute_returns_and_advantage(values, self._starts)
        self.steps += self.n_steps * self.n_envs
        if games == 0:
            return {}
        return {
            "rollout/return": float(reward / games),
            "rollout/unfinished": float(unfinished / games),
        }

    def _lead_at_end(self, step: Transition, ahead: Floats) -> Floats:
        """A lane whose game ended already shows its next game, so it takes its last view."""
        if not step.final_observations:
            return ahead
        views, ahead = np.stack(list(step.final_observations.values())), ahead.copy()
        ahead[list(step.final_observations)] = shaping_potential(self._lanes.rules, views)
        return ahead

    def _imitate(self) -> None:
        self._update_learning_rate(self.policy.optimizer)
        for samples in self.rollout_buffer.get(self.batch_size):
            values, log_probs, _ = self.policy.evaluate_actions(
                samples.observations, samples.actions.long().flatten(), samples.action_masks
            )
            value_loss = torch.nn.functional.mse_loss(values.flatten(), samples.returns)
            loss: Any = self.vf_coef * value_loss - log_probs.mean()
            self.policy.optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.policy.parameters(), self.max_grad_norm)
            self.policy.optimizer.step()
            self.logger.record_mean("train/imitation_loss", -log_probs.mean().item())

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device)
