"""It imitates the heuristic's goals and moves, and then improves both by PPO."""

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

# A teacher gives clearer lessons than wins do, so imitation has settings of its own.
_IMITATION_RATE, _IMITATION_EPOCHS, _IMITATION_MINIBATCH = 0.004, 4, 256
# The latest lessons, which it goes over again. They take 3 kB each.
_LESSONS_KEPT = 2**17
# The weight of the value's loss, beside the policy's.
_CRITIC = 4.0
# So large a whim settles the goal.
_SETTLED = 1e4


class SharedLearner(Learner):
    architecture = SharedAgent

    def __init__(self, config: Config, agents: dict[str, Agent], start: InitialState) -> None:
        self._config, self._settings, self._agents = config, config.training, agents
        self._device = find_device(self._settings.device)
        self._begin(start)

    def _begin(self, start: InitialState) -> None:
        """After the imitation, learning starts anew from its weights."""
        config, settings, self.steps = self._config, self._settings, start.steps
        rules = config.game_rules()
        assert isinstance(rules, Rules)
        # A resumed run deals new games, rather than the first ones again.
        self._generator = np.random.default_rng([config.seed, start.steps])
        torch_generator = torch.Generator().manual_seed(int(self._generator.integers(2**32)))
        self._network = Network(rules, settings.network, torch_generator).to(self._device)
        self._optimizer = torch.optim.Adam(self._network.parameters(), eps=1e-6, fused=True)
        if start.weights:
            self._network.load_state_dict({k: torch.tensor(v) for k, v in start.weights.items()})
        if start.weights and start.optimizer_state:
            restore_optimizer_state(start.optimizer_state, self._optimizer, start.weights)
        self._teacher = Heuristic(rules) if start.steps < settings.imitation_steps else None
        self._lessons, self._tables = np.zeros(0, DECISION), list(self._lay_tables())

    def _lay_tables(self) -> Iterator[RolloutCollector]:
        config, settings = self._config, self._settings
        shares = settings.tables or {"": 1}
        for table, rules in (config.named_tables() or {"": config.game_rules()}).items():
            assert isinstance(rules, Rules)
            opponents: list[Agent | None] = []
            for name, weight in settings.opponents.items():
                agent = (
                    None
                    if name.lower() == SELF
                    else agent_for_rules(config, self._agents, name, rules)
                )
                opponents += [agent] * weight
            lanes = max(settings.lanes * shares[table] // sum(shares.values()), 1)
            yield RolloutCollector(rules, lanes, opponents, self._generator)

    def weights(self) -> Weights:
        return {name: w.cpu().numpy().copy() for name, w in self._network.state_dict().items()}

    def optimizer_state(self) -> Weights:
        return pack_optimizer_state(self._optimizer, [])

    def improve(self, progress: float) -> dict[str, float]:
        settings, taught = self._settings, self._settings.imitation_steps
        made = np.concatenate([t.play(self._judge, settings, self._teacher) for t in self._tables])
        if self._teacher:
            losses = self._imitate(made, max(self.steps / taught, progress))
        else:
            share = taught / settings.steps
            losses = self._reinforce(made, max(progress - share, 0) / (1 - share))
        figures = {
            f"train/{name}": float(np.mean([each[name] for each in losses]))
            for name in (losses[0] if losses else ())
        }
        if rounds := [each for table in self._tables for each in table.rounds]:
            figures["rollout/rounds"] = float(np.mean(rounds))
        self.steps += len(made)
        if self._teacher and self.steps >= taught:
            self._begin(InitialState(self.steps, self.weights()))
        return figures

    @torch.no_grad()
    def _judge(self, observations: Floats, masks: Masks, gumbel_noise: Floats) -> NetworkOutput:
        judged = self._network(
            self._tensor(observations), self._tensor(masks), self._tensor(gumbel_noise)
        )
        return NetworkOutput._make(each.cpu().numpy() for each in judged)

    def _imitate(self, made: Records, progress: float) -> list[dict[str, float]]:
        self._lessons = lessons = np.concatenate([self._lessons[-_LESSONS_KEPT:], made])
        losses = []
        for _ in range(_IMITATION_EPOCHS * len(made) // _IMITATION_MINIBATCH):
            rows = self._generator.integers(len(lessons), size=_IMITATION_MINIBATCH)
            judged, chosen, critic = self._look_back(lessons, rows)
            taught = self._tensor(lessons["taught_goals"][rows])
            goals = (torch.xlogy(taught, taught) - taught * judged.goal_logits).sum(1).mean()
            figures = {"imitation_loss": -chosen.mean(), "goal_loss": goals, "critic_loss": critic}
            loss = goals - chosen.mean() + critic
            losses.append(self._descend(loss, _IMITATION_RATE, progress, figures))
        return losses

    def _reinforce(self, made: Records, progress: float) -> list[dict[str, float]]:
        """A goal and the move for it count as one action."""
        settings, losses = self._settings, []
        entropy_weight = entropy_coefficient(settings, progress)
        for rows in self._minibatches(len(made)):
            judged, chosen, critic = self._look_back(made, rows)
            advantages = made["advantage"][rows]
            scaled = self._tensor((advantages - advantages.mean()) / (advantages.std() + 1e-6))
            chosen = chosen + (judged.goal * judged.goal_logits).sum(1)
            change = chosen - self._tensor(made["log_probability"][rows])
            gains, divergences = clipped_surrogate(change, scaled, settings.clip_range)
            figures = {
                "entropy": _entropy(judged.logits),
                "goal_entropy": _entropy(judged.goal_logits),
                "critic_loss": critic,
                "approx_kl": divergences.mean(),
            }
            bonus = entropy_weight * (figures["entropy"] + figures["goal_entropy"])
            loss = _CRITIC * critic - gains.mean() - bonus
            losses.append(self._descend(loss, settings.learning_rate, progress, figures))
        return losses

    def _minibatches(self, count: int) -> Iterator[Ints]:
        for _ in range(self._settings.epochs if count else 0):
            order = self._generator.permutation(count)
            yield from np.array_split(order, -(-count // self._settings.minibatch))

    def _look_back(self, made: Records, rows: Ints) -> tuple[NetworkOutput, Tensor, Tensor]:
        """Under the goals that it had: also the actions' log-probabilities and the value's loss."""
        numbers, masks, goals, actions, values, advantages = (
            self._tensor(made[name][rows])
            for name in ("numbers", "mask", "goal", "action", "value", "advantage")
        )
        gumbel_noise = _SETTLED * torch.nn.functional.one_hot(
            goals, DECISION["taught_goals"].shape[0]
        )
        judged = self._network(numbers / self._tensor(MAX_VALUES), masks, gumbel_noise)
        critic = (judged.value - values - advantages).square().mean()
        return judged, judged.logits.gather(1, actions[:, None])[:, 0], critic

    def _descend(
        self, loss: Tensor, rate: float, progress: float, figures: dict[str, Tensor]
    ) -> dict[str, float]:
        self._optimizer.param_groups[0]["lr"] = annealed_learning_rate(rate, progress)
        self._optimizer.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
        self._optimizer.step()
        return {name: value.item() for name, value in figures.items()}

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._device)


def _entropy(logs: Tensor) -> Tensor:
    # exp takes a slow path for very negative numbers.
    logs = logs.clamp(min=-30)
    return -(logs.exp() * logs).sum(1).mean()
