"""The `ppo` learner: sb3-contrib's MaskablePPO, with a faster way to collect rollouts.

See Schulman et al. (2017), "Proximal Policy Optimization Algorithms". The update is sb3-contrib's
own. The warm start by imitation follows DAgger: Ross et al. (2011), "A Reduction of Imitation
Learning and Structured Prediction to No-Regret Online Learning".
"""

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
from mutant_experiments.training.learner import InitialState, Learner
from mutant_experiments.training.opponent_pool import OpponentPool
from mutant_experiments.training.optimizer_state import (
    pack_optimizer_state,
    restore_optimizer_state,
)
from mutant_experiments.training.policy import Policy
from mutant_experiments.training.updates import annealed_learning_rate, entropy_coefficient

# Shaping fades out over this fraction of the run, after which only the true reward is left.
_SHAPING_FADE_FRACTION = 0.9


class _RolloutBuffer(MaskableRolloutBuffer):
    """Reuses its arrays and flattens them as views; the stock buffer copies all of them twice."""

    def __init__(self, *args: Any, rng: torch.Generator, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._rng = rng

    def reset(self) -> None:
        if not hasattr(self, "observations"):
            super().reset()
        self.pos, self.full = 0, False

    def get(self, batch_size: int | None = None) -> Iterator[MaskableRolloutBufferSamples]:  # type: ignore[override]
        names = "observations", "actions", "values", "log_probs", "advantages", "returns"
        columns = [torch.from_numpy(getattr(self, name)) for name in (*names, "action_masks")]
        columns = [column.flatten(0, 1).to(self.device) for column in columns]
        order = torch.randperm(len(columns[0]), generator=self._rng).to(self.device)
        for rows in order.split(batch_size or len(order)):  # type: ignore[no-untyped-call]
            yield MaskableRolloutBufferSamples(
                *(column.index_select(0, rows) for column in columns)
            )


class PPOLearner(MaskablePPO, Learner):
    """Trains an MLP for one table. It holds one seat, and an `OpponentPool` fills the others."""

    architecture = MlpAgent
    policy: Policy  # type: ignore[assignment]

    def __init__(self, config: Config, agents: dict[str, Agent], start: InitialState) -> None:
        rules, settings = config.game_rules(), config.training
        self._settings = settings
        self.steps = start.steps
        self.progress = 0.0
        self._teacher = agents[settings.teacher] if settings.imitation_steps else None
        # The steps are part of the seed, so that a resumed run does not replay its first deals.
        self._rng = np.random.default_rng([config.seed, start.steps])
        make_agent = partial(MlpAgent.with_zero_weights, rules)
        self._pool = pool = OpponentPool(settings, agents, make_agent)
        env = LearnerVecEnv(
            rules,
            settings.lanes,
            pool.opponents(),
            partners=pool.partners(),
            on_illegal="raise",
        )
        seed = int(self._rng.integers(2**32))
        torch_rng = torch.Generator().manual_seed(seed)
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
            rollout_buffer_class=_RolloutBuffer,
            rollout_buffer_kwargs={"rng": torch_rng},
            policy_kwargs={"sizes": settings.network, "rng": torch_rng},
            device=settings.device,
        )
        self.set_logger(Logger(None, []))
        env.reset()
        self._lanes = env.single_agent_batch
        self._episode_starts = np.ones(env.num_envs, np.bool_)
        if start.weights:
            self.policy.set_weights(start.weights)
        if start.weights and start.optimizer_state is not None:
            pool.snapshots = restore_optimizer_state(
                start.optimizer_state, self.policy.optimizer, start.weights
            )

    def weights(self) -> Weights:
        """Return a copy of the network's weights."""
        return self.policy.get_weights()

    def optimizer_state(self) -> Weights:
        """Return Adam's moments, and the snapshots that `past` plays."""
        return pack_optimizer_state(self.policy.optimizer, self._pool.snapshots)

    def improve(self, progress: float) -> dict[str, float]:
        """Collect a rollout, train on it by imitation or by PPO, and return the metrics."""
        self.progress = progress
        self._pool.refresh(self.weights(), progress, self._rng)
        imitating = self.steps < self._settings.imitation_steps
        metrics = self._collect_rollout(self._teacher if imitating else None)
        self.ent_coef = entropy_coefficient(self._settings, self.progress)
        if imitating:
            self._imitate()
        else:
            self.train()
            metrics["train/entropy"] = -float(self.logger.name_to_value["train/entropy_loss"])
        logged = self.logger.name_to_value
        excluded = self.logger.name_to_excluded
        metrics |= {key: logged[key] for key in logged if "tensorboard" not in excluded[key]}
        self.logger.dump()
        return metrics

    @torch.no_grad()
    def _collect_rollout(self, teacher: Agent | None) -> dict[str, float]:
        """Fill the rollout buffer, and return the metrics of the games that ended.

        This replaces SB3's loop, which makes a dict and a mask array for each lane, and which
        bootstraps unfinished games although their true reward is known. With a `teacher`, the
        buffer stores the teacher's actions. Shaping rewards the change in a potential, after Ng et
        al. (1999), "Policy Invariance Under Reward Transformations".
        """
        batch, buffer = self._lanes.batch, self.rollout_buffer
        buffer.reset()
        total_reward = games = unfinished = 0.0
        shaping = self._settings.shaping * max(1 - self.progress / _SHAPING_FADE_FRACTION, 0)
        potential = shaping_potential(batch.rules, batch.observations)
        for index in range(self.n_steps):
            buffer.observations[index] = batch.observations
            buffer.action_masks[index] = batch.masks
            sampled, values, log_probs = self.policy(
                self._tensor(buffer.observations[index]),
                False,
                self._tensor(buffer.action_masks[index]),
            )
            actions = sampled.cpu().numpy()
            # As in DAgger, the learner plays its own moves, and the teacher only labels them.
            buffer.actions[index, :, 0] = (
                teacher.act(batch.observations, batch.masks) if teacher else actions
            )
            transition = self._lanes.step(actions)
            buffer.rewards[index] = (
                transition.rewards - self._settings.stall_penalty * transition.truncated
            )
            if shaping:
                previous_potential = potential
                potential = shaping_potential(batch.rules, batch.observations)
                next_potential = self._next_potential(transition, potential)
                buffer.rewards[index] += shaping * (next_potential - previous_potential)
            buffer.values[index] = values.cpu().flatten()
            buffer.log_probs[index] = log_probs.cpu()
            buffer.episode_starts[index] = self._episode_starts
            self._episode_starts = transition.terminated | transition.truncated
            total_reward += transition.rewards.sum()
            games += self._episode_starts.sum()
            unfinished += transition.truncated.sum()
        values = self.policy.predict_values(self._tensor(batch.observations.copy()))
        buffer.compute_returns_and_advantage(values, self._episode_starts)
        self.steps += self.n_steps * self.n_envs
        if games == 0:
            return {}
        return {
            "rollout/return": float(total_reward / games),
            "rollout/unfinished": float(unfinished / games),
        }

    def _next_potential(self, transition: Transition, potential: Floats) -> Floats:
        """Return the shaping potential that each lane's step led to.

        A lane whose game ended already shows its next game, so its final observation is used.
        """
        if not transition.final_observations:
            return potential
        final_observations = np.stack(list(transition.final_observations.values()))
        potential = potential.copy()
        potential[list(transition.final_observations)] = shaping_potential(
            self._lanes.rules, final_observations
        )
        return potential

    def _imitate(self) -> None:
        """Make one pass over the buffer, fitting the teacher's actions and the returns."""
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
