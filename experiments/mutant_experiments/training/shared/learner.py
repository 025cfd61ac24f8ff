"""The `shared` learner, which trains Wasteland's network: first by imitation, and then by PPO.

The policy is hierarchical: it chooses a goal, and then an action given that goal. Imitation fits
both to the heuristic on the learner's own games, as in DAgger: Ross et al. (2011), "A Reduction of
Imitation Learning and Structured Prediction to No-Regret Online Learning". PPO follows Schulman et
al. (2017), "Proximal Policy Optimization Algorithms".
"""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from mutant_agents.networks.agent import Weights
from mutant_agents.wasteland.heuristic import Heuristic
from mutant_agents.wasteland.network import NetworkOutput
from mutant_agents.wasteland.network_agent import SharedAgent
from mutant_env import Agent
from mutant_env.arrays import Floats, Ints, Masks, Records
from mutant_env.wasteland import Rules
from mutant_env.wasteland.layout import MAX_VALUES
from mutant_experiments.config.configs import Config
from mutant_experiments.training.devices import find_device
from mutant_experiments.training.learner import InitialState, Learner
from mutant_experiments.training.optimizer_state import (
    pack_optimizer_state,
    restore_optimizer_state,
)
from mutant_experiments.training.shared.network import Network
from mutant_experiments.training.shared.rollouts import DECISION, RolloutCollector
from mutant_experiments.training.training_agents import SELF, agent_for_rules
from mutant_experiments.training.updates import (
    annealed_learning_rate,
    clipped_surrogate,
    entropy_coefficient,
)

# A teacher's labels are less noisy than wins, so imitation has settings of its own.
_IMITATION_LEARNING_RATE = 0.004
_IMITATION_EPOCHS = 4
_IMITATION_MINIBATCH = 256
# Imitation replays this many of the latest decisions. They take 3 kB each.
_REPLAY_BUFFER_SIZE = 2**17
# The weight of the critic's loss in PPO. The policy's loss has weight 1.
_CRITIC_COEFFICIENT = 4.0
_MAX_GRAD_NORM = 1.0
# Noise this large on one goal forces the network to choose it.
_FORCING_NOISE = 1e4


class SharedLearner(Learner):
    """Trains one network for any number of players, with one rollout collector for each table."""

    architecture = SharedAgent

    def __init__(self, config: Config, agents: dict[str, Agent], start: InitialState) -> None:
        self._config = config
        self._settings = config.training
        self._agents = agents
        self._device = find_device(self._settings.device)
        self._start_phase(start)

    def _start_phase(self, start: InitialState) -> None:
        """Build the network, the optimizer and the collectors, for imitation or for PPO.

        When imitation ends, PPO starts anew from its weights.
        """
        config, settings = self._config, self._settings
        self.steps = start.steps
        rules = config.game_rules()
        assert isinstance(rules, Rules)
        # The steps are part of the seed, so that a resumed run does not replay its first deals.
        self._rng = np.random.default_rng([config.seed, start.steps])
        torch_rng = torch.Generator().manual_seed(int(self._rng.integers(2**32)))
        self._network = Network(rules, settings.network, torch_rng).to(self._device)
        self._optimizer = torch.optim.Adam(self._network.parameters(), eps=1e-6, fused=True)
        if start.weights:
            self._network.load_state_dict(
                {name: torch.tensor(array) for name, array in start.weights.items()}
            )
        if start.weights and start.optimizer_state:
            restore_optimizer_state(start.optimizer_state, self._optimizer, start.weights)
        self._teacher = Heuristic(rules) if start.steps < settings.imitation_steps else None
        self._replay_buffer = np.zeros(0, DECISION)
        self._collectors = list(self._make_collectors())

    def _make_collectors(self) -> Iterator[RolloutCollector]:
        """Yield a collector for each table, dividing the lanes by the tables' weights."""
        config, settings = self._config, self._settings
        table_weights = settings.tables or {"": 1}
        for table, rules in (config.named_tables() or {"": config.game_rules()}).items():
            assert isinstance(rules, Rules)
            opponents: list[Agent | None] = []
            for name, weight in settings.opponents.items():
                agent = None
                if name.lower() != SELF:
                    agent = agent_for_rules(config, self._agents, name, rules)
                opponents += [agent] * weight
            lanes = max(settings.lanes * table_weights[table] // sum(table_weights.values()), 1)
            yield RolloutCollector(rules, lanes, opponents, self._rng)

    def weights(self) -> Weights:
        """Return a copy of the network's weights."""
        return {
            name: tensor.cpu().numpy().copy() for name, tensor in self._network.state_dict().items()
        }

    def optimizer_state(self) -> Weights:
        """Return Adam's moments."""
        return pack_optimizer_state(self._optimizer, [])

    def improve(self, progress: float) -> dict[str, float]:
        """Collect rollouts, train on them by imitation or by PPO, and return the metrics."""
        settings = self._settings
        decisions = np.concatenate(
            [
                collector.collect(self._evaluate, settings, self._teacher)
                for collector in self._collectors
            ]
        )
        if self._teacher:
            phase_progress = max(self.steps / settings.imitation_steps, progress)
            logs = self._imitation_update(decisions, phase_progress)
        else:
            imitation_share = settings.imitation_steps / settings.steps
            phase_progress = max(progress - imitation_share, 0) / (1 - imitation_share)
            logs = self._ppo_update(decisions, phase_progress)
        metrics = {
            f"train/{name}": float(np.mean([log[name] for log in logs]))
            for name in (logs[0] if logs else ())
        }
        rounds = [length for collector in self._collectors for length in collector.rounds]
        if rounds:
            metrics["rollout/rounds"] = float(np.mean(rounds))
        self.steps += len(decisions)
        if self._teacher and self.steps >= settings.imitation_steps:
            self._start_phase(InitialState(self.steps, self.weights()))
        return metrics

    @torch.no_grad()
    def _evaluate(self, observations: Floats, masks: Masks, gumbel_noise: Floats) -> NetworkOutput:
        output = self._network(
            self._tensor(observations), self._tensor(masks), self._tensor(gumbel_noise)
        )
        return NetworkOutput._make(tensor.cpu().numpy() for tensor in output)

    def _imitation_update(self, decisions: Records, progress: float) -> list[dict[str, float]]:
        """Extend the replay buffer, train on samples of it, and return each step's log."""
        replay_buffer = np.concatenate([self._replay_buffer[-_REPLAY_BUFFER_SIZE:], decisions])
        self._replay_buffer = replay_buffer
        logs = []
        for _ in range(_IMITATION_EPOCHS * len(decisions) // _IMITATION_MINIBATCH):
            rows = self._rng.integers(len(replay_buffer), size=_IMITATION_MINIBATCH)
            output, log_probabilities, critic_loss = self._evaluate_actions(replay_buffer, rows)
            teacher_goals = self._tensor(replay_buffer["teacher_goals"][rows])
            # The KL divergence from the teacher's distribution over goals to the learner's.
            kl_terms = (
                torch.xlogy(teacher_goals, teacher_goals) - teacher_goals * output.goal_logits
            )
            goal_loss = kl_terms.sum(1).mean()
            metrics = {
                "imitation_loss": -log_probabilities.mean(),
                "goal_loss": goal_loss,
                "critic_loss": critic_loss,
            }
            loss = goal_loss - log_probabilities.mean() + critic_loss
            logs.append(self._optimizer_step(loss, _IMITATION_LEARNING_RATE, progress, metrics))
        return logs

    def _ppo_update(self, decisions: Records, progress: float) -> list[dict[str, float]]:
        """Train on the decisions by PPO, and return each step's log.

        A goal and the action for it count as one joint action.
        """
        settings = self._settings
        logs = []
        entropy_weight = entropy_coefficient(settings, progress)
        for rows in self._minibatches(len(decisions)):
            output, log_probabilities, critic_loss = self._evaluate_actions(decisions, rows)
            advantages = decisions["advantage"][rows]
            normalized = self._tensor((advantages - advantages.mean()) / (advantages.std() + 1e-6))
            log_probabilities = log_probabilities + (output.goal * output.goal_logits).sum(1)
            log_ratio = log_probabilities - self._tensor(decisions["log_probability"][rows])
            surrogate, approx_kl = clipped_surrogate(log_ratio, normalized, settings.clip_range)
            metrics = {
                "entropy": _entropy(output.logits),
                "goal_entropy": _entropy(output.goal_logits),
                "critic_loss": critic_loss,
                "approx_kl": approx_kl.mean(),
            }
            entropy_bonus = entropy_weight * (metrics["entropy"] + metrics["goal_entropy"])
            loss = _CRITIC_COEFFICIENT * critic_loss - surrogate.mean() - entropy_bonus
            logs.append(self._optimizer_step(loss, settings.learning_rate, progress, metrics))
        return logs

    def _minibatches(self, count: int) -> Iterator[Ints]:
        for _ in range(self._settings.epochs if count else 0):
            order = self._rng.permutation(count)
            yield from np.array_split(order, math.ceil(count / self._settings.minibatch))

    def _evaluate_actions(
        self, decisions: Records, rows: Ints
    ) -> tuple[NetworkOutput, Tensor, Tensor]:
        """Run the network on some recorded decisions, forcing the goals that they had.

        Returns:
            The network's output, the recorded actions' log-probabilities (N,), and the critic's
            mean squared error against the λ-returns.
        """
        unscaled, masks, goals, actions, values, advantages = (
            self._tensor(decisions[name][rows])
            for name in ("observation", "mask", "goal", "action", "value", "advantage")
        )
        gumbel_noise = _FORCING_NOISE * torch.nn.functional.one_hot(
            goals, DECISION["teacher_goals"].shape[0]
        )
        output = self._network(unscaled / self._tensor(MAX_VALUES), masks, gumbel_noise)
        critic_loss = (output.value - values - advantages).square().mean()
        return output, output.logits.gather(1, actions[:, None])[:, 0], critic_loss

    def _optimizer_step(
        self, loss: Tensor, learning_rate: float, progress: float, metrics: dict[str, Tensor]
    ) -> dict[str, float]:
        self._optimizer.param_groups[0]["lr"] = annealed_learning_rate(learning_rate, progress)
        self._optimizer.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), _MAX_GRAD_NORM)
        self._optimizer.step()
        return {name: value.item() for name, value in metrics.items()}

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._device)


def _entropy(log_probabilities: Tensor) -> Tensor:
    # exp takes a slow path for very negative numbers.
    log_probabilities = log_probabilities.clamp(min=-30)
    return -(log_probabilities.exp() * log_probabilities).sum(1).mean()
