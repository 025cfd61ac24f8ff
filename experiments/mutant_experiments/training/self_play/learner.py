"""The `self-play` learner: regularised PPO for any network and either game. It trained `expert`.

Each iteration has four steps:

1. `MatchSampler` picks some matchups, each a set of rules and an opponent.
2. Each matchup's `RolloutCollector` plays, and computes advantages and returns.
3. The network takes a gradient step on each minibatch, which mixes all of the matchups. The
   policy's loss is in `losses.py`: imitation for the first `imitation_steps`, and then PPO.
4. A moving average of the weights is updated. That average is the agent that is saved.

The learner knows its network only through a `NetworkAdapter`. A "table" is a number of players or a
split into teams, such as `3p` or `2v2`. A "side" is a team or a lone player. A "lane" is a row of a
`Batch`, which plays one game after another. A "step" is one decision of the learner.
"""

import copy
import math
from abc import abstractmethod
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import accumulate
from typing import ClassVar

import cloudpickle
import numpy as np
import torch

from mutant_agents.networks.agent import NetworkAgent, Weights
from mutant_env import Agent
from mutant_env.protocol import GameRules
from mutant_experiments.config.configs import Config
from mutant_experiments.config.training import Training
from mutant_experiments.training.devices import find_device
from mutant_experiments.training.learner import InitialState, Learner
from mutant_experiments.training.optimizer_state import (
    pack_optimizer_state,
    restore_optimizer_state,
    split_off_weights,
)
from mutant_experiments.training.self_play.batches import LegalActions, Minibatch, RolloutBatch
from mutant_experiments.training.self_play.losses import (
    LogPolicy,
    Reference,
    imitation_loss,
    ppo_loss,
)
from mutant_experiments.training.self_play.match_sampler import FixedMatchups, MatchSampler
from mutant_experiments.training.self_play.networks.adapter import (
    NetworkAdapter,
    load_weights,
    module_weights,
)
from mutant_experiments.training.self_play.networks.central_critic import CentralCritic
from mutant_experiments.training.self_play.replay_buffer import ReplayBuffer
from mutant_experiments.training.self_play.rollouts import RolloutCollector, RolloutTask
from mutant_experiments.training.soap import Soap
from mutant_experiments.training.updates import (
    annealed_learning_rate,
    entropy_coefficient,
    snapshot_is_due,
)

_MAX_GRAD_NORM = 1.0
# From a policy on one minibatch to its loss and some metrics.
_PolicyLoss = Callable[[LogPolicy], tuple[torch.Tensor, dict[str, torch.Tensor]]]


class SelfPlayLearner(Learner):
    """Trains one policy in every seat that it holds. A subclass says which network it has.

    The run is divided into stages: those of the curriculum, `training.opening`, and then the main
    one. Each has its own settings, and starts from the saved average of the weights with a new
    optimizer, new games and no snapshots.

    The network's current weights play the rollouts and get the gradients. They are noisy, so the
    agent that is evaluated and saved has their exponential moving average.

    Attributes:
        match_sampler_class: How an iteration's matchups are picked.
    """

    requires_network_sizes = False
    supports_rollout_workers = True
    match_sampler_class: ClassVar[type[MatchSampler]] = FixedMatchups
    _stage: int
    _settings: Training
    _adapter: NetworkAdapter
    _averaged_weights: Weights
    _optimizer: torch.optim.Optimizer

    def __init__(self, config: Config, agents: dict[str, Agent], start: InitialState) -> None:
        self._config = config
        self._agents = agents
        # The run's progress at which each stage starts.
        shares = (stage.share for stage in config.training.opening or ())
        self._stage_starts = list(accumulate(shares, initial=0.0))
        self._start_stage(start, self._stage_at(start.progress))
        if start.progress:
            # A checkpoint does not record this. It is exact unless a time limit sped the run up.
            earlier_stages = self._stage_starts[self._stage] / start.progress
            self._stage_first_step = round(earlier_stages * start.steps)

    @abstractmethod
    def new_network(
        self, rules: GameRules, sizes: list[int], rng: torch.Generator
    ) -> NetworkAdapter:
        """Make an untrained network with layers of these widths, in its adapter."""

    def make_agent(self, rules: GameRules, weights: Weights) -> NetworkAgent:
        """Make an agent that plays some weights of this learner's network."""
        return self.architecture(rules, weights)

    def weights(self) -> Weights:
        """Return the moving average of the network's weights."""
        return self._averaged_weights

    def optimizer_state(self) -> Weights:
        """Return the optimizer's state, the current weights, the snapshots and any helpers."""
        state = pack_optimizer_state(self._optimizer, [self._adapter.weights(), *self._snapshots])
        for prefix, network in self._helper_networks().items():
            state |= {f"{prefix}.{name}": array for name, array in module_weights(network).items()}
        return state

    def improve(self, progress: float) -> dict[str, float]:
        """Run one iteration, move on to the next stage if it is due, and return the metrics."""
        stage_start, stage_end = [*self._stage_starts, 1.0][self._stage : self._stage + 2]
        stage_progress = min((progress - stage_start) / (stage_end - stage_start), 1.0)
        steps_before = self.steps
        metrics = self._run_iteration(progress, stage_progress)

        window = self._settings.averaging_window * (self.steps - self._stage_first_step)
        tau = min((self.steps - steps_before) / max(window, 1), 1.0)
        self._averaged_weights = _blend(self._averaged_weights, self._adapter.weights(), tau)

        # `progress` predates this iteration, so the new steps count, unless the clock is ahead.
        stage = self._stage_at(max(progress, self.steps / self._settings.steps))
        if stage > self._stage:
            self._start_stage(InitialState(self.steps, self._averaged_weights), stage)
        return metrics

    def _stage_at(self, progress: float) -> int:
        return bisect(self._stage_starts, progress) - 1

    def _start_stage(self, start: InitialState, stage: int) -> None:
        """Build the networks, the optimizer and the match sampler for a stage."""
        self.steps = self._stage_first_step = start.steps
        self._stage = stage
        config = self._config.stages()[stage]
        rules = config.game_rules()
        self._settings = settings = config.training
        self._device = find_device(settings.device)
        # The steps are part of the seed, so that a resumed run does not replay its first deals.
        rng = np.random.default_rng([config.seed, start.steps])
        torch_rng = torch.Generator().manual_seed(int(rng.integers(2**32)))
        self._match_sampler = self.match_sampler_class(config, self._agents, self.make_agent, rng)

        sizes = self.make_agent(rules, start.weights).sizes if start.weights else settings.network
        self._adapter = self.new_network(rules, sizes, torch_rng)
        network = self._adapter.network.to(self._device)
        self._averaged_weights = start.weights or self._adapter.weights()
        load_weights(network, self._averaged_weights)
        self._parameters = list(network.parameters())
        self._central_critic = None
        if settings.central_critic:
            self._central_critic = CentralCritic(rules, torch_rng).to(self._device)
            self._parameters += self._central_critic.parameters()
        # The reference of `kl_to_average`, which moves at a rate of its own.
        self._kl_average = copy.deepcopy(self._adapter) if settings.kl_to_average else None
        if settings.optimizer == "soap":
            self._optimizer = Soap(self._parameters)
        else:
            self._optimizer = torch.optim.Adam(self._parameters, eps=1e-6, fused=True)
        self._replay_buffer = ReplayBuffer(self._adapter.imitation, rng)
        # Earlier weights, which the opponent `past` plays.
        self._snapshots: list[Weights] = []
        if start.optimizer_state is not None:
            self._restore(start.optimizer_state)

    def _helper_networks(self) -> dict[str, torch.nn.Module]:
        networks = {
            "central_critic": self._central_critic,
            "kl_average": self._kl_average.network if self._kl_average else None,
        }
        return {name: network for name, network in networks.items() if network is not None}

    def _restore(self, state: Weights) -> None:
        for prefix, network in self._helper_networks().items():
            weights, state = split_off_weights(state, prefix, module_weights(network))
            load_weights(network, weights)
        current, *self._snapshots = restore_optimizer_state(
            state, self._optimizer, self._averaged_weights
        )
        load_weights(self._adapter.network, current)

    def _run_iteration(self, progress: float, stage_progress: float) -> dict[str, float]:
        """Collect rollouts and train on them, given the fractions of the run and stage done."""
        settings = self._settings
        imitating = self.steps < settings.imitation_steps
        if snapshot_is_due(len(self._snapshots), settings, stage_progress):
            self._snapshots.append(self._averaged_weights)
        keys = self._match_sampler.draw(self._snapshots or [self._averaged_weights])
        collectors = [self._match_sampler.collectors[key] for key in keys]
        # Imitation has no advantages, and so no use for the central critic.
        central_critic = None if imitating else self._central_critic
        task = RolloutTask(self._adapter, settings, imitating, central_critic)
        self._adapter.start_rollouts()
        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            collectors, rollouts = self._collect_rollouts(collectors, task, threads)
            if imitating:
                metrics = self._imitation_update(rollouts, progress, threads)
            else:
                metrics = self._ppo_update(rollouts, stage_progress, threads)
        # Rollout workers play on copies of the collectors, which replace the originals.
        self._match_sampler.collectors.update(zip(keys, collectors, strict=True))
        self.steps += sum(collector.decisions for collector in collectors)

        if self._kl_average:
            rate = 1.0 if imitating else settings.average_rate
            average = _blend(self._kl_average.weights(), self._adapter.weights(), rate)
            load_weights(self._kl_average.network, average)
        if games := sum(collector.games for collector in collectors):
            metrics["rollout/unfinished"] = sum(each.unfinished for each in collectors) / games
            metrics["rollout/rounds"] = sum(each.rounds for each in collectors) / games
        return metrics

    def _collect_rollouts(
        self, collectors: list[RolloutCollector], task: RolloutTask, threads: ThreadPoolExecutor
    ) -> tuple[list[RolloutCollector], list[RolloutBatch]]:
        """Run each collector once, on the rollout workers if there are any, or else in threads."""
        indices = range(len(collectors))
        if self.rollout_workers:
            work = partial(_pickle_result, partial(_collect, collectors, _copy_to_cpu(task)))
            pickles = dict(self.rollout_workers.run(work, indices))
            results = [cloudpickle.loads(pickles[index]) for index in indices]
        else:
            results = list(threads.map(partial(_collect, collectors, task), indices))
        rollouts = [rollout for _, rollout in results if rollout]
        return [collector for collector, _ in results], rollouts

    def _imitation_update(
        self, rollouts: list[RolloutBatch], progress: float, threads: ThreadPoolExecutor
    ) -> dict[str, float]:
        settings, imitation = self._settings, self._adapter.imitation
        learning_rate = imitation.learning_rate_factor * settings.learning_rate
        if imitation.anneals:
            done = max(self.steps / settings.imitation_steps, progress)
            learning_rate = annealed_learning_rate(learning_rate, done)
        epochs = settings.epochs
        if imitation.replay_size:
            rollouts, epochs = self._replay_buffer.add_and_sample(rollouts), 1
        batches = self._make_minibatches(
            rollouts, imitation.minibatch or settings.minibatch, threads
        )
        losses = [partial(imitation_loss, batch) for batch in batches]
        return self._train(batches * epochs, losses * epochs, learning_rate)

    def _ppo_update(
        self, rollouts: list[RolloutBatch], stage_progress: float, threads: ThreadPoolExecutor
    ) -> dict[str, float]:
        settings = self._settings
        self._replay_buffer.clear()
        # Every epoch has the same minibatches, so that they are encoded only once.
        batches = self._make_minibatches(rollouts, settings.minibatch, threads)
        losses = [
            partial(
                ppo_loss,
                batch,
                clip_range=settings.clip_range,
                entropy_coefficient=entropy_coefficient(settings, stage_progress),
                references=self._references(batch),
            )
            for batch in batches
        ]
        learning_rate = annealed_learning_rate(settings.learning_rate, stage_progress)
        return self._train(batches * settings.epochs, losses * settings.epochs, learning_rate)

    def _make_minibatches(
        self, rollouts: list[RolloutBatch], size: int, threads: ThreadPoolExecutor
    ) -> list[Minibatch]:
        """Split the shuffled rollouts so that each minibatch has a chunk of every one."""
        sizes = [rollout.size for rollout in rollouts]
        count = min(math.ceil(sum(sizes) / size), max(sizes, default=0))

        def make_minibatch(index: int) -> Minibatch:
            chunks = [rollout.chunk(index, count) for rollout in rollouts]
            legal = [LegalActions.from_masks(chunk.steps.masks) for chunk in chunks]
            inputs = self._adapter.make_inputs(chunks, legal)
            return Minibatch.from_chunks(chunks, legal, inputs, self._device)

        return list(threads.map(make_minibatch, range(count)))

    @torch.no_grad()
    def _references(self, batch: Minibatch) -> dict[str, Reference]:
        """Evaluate the policies that the KL terms pull toward, before any weight has changed."""
        settings = self._settings
        terms = {
            "kl_to_old": (self._adapter, settings.kl_to_old),
            "kl_to_average": (self._kl_average, settings.kl_to_average),
        }
        references = {}
        for name, (adapter, coefficient) in terms.items():
            if adapter and coefficient:
                adapter.network.eval()
                policy = LogPolicy.from_output(batch, adapter.evaluate(batch))
                references[name] = Reference(policy, coefficient)
        return references

    def _train(
        self, batches: list[Minibatch], policy_losses: Sequence[_PolicyLoss], learning_rate: float
    ) -> dict[str, float]:
        """Take a gradient step on each minibatch, and return the means of the metrics."""
        self._adapter.network.train()
        self._optimizer.param_groups[0]["lr"] = learning_rate
        logs = defaultdict(list)
        for batch, policy_loss in zip(batches, policy_losses, strict=True):
            output = self._adapter.evaluate(batch)
            loss, metrics = policy_loss(LogPolicy.from_output(batch, output))
            metrics["critic_loss"] = output.critic_loss
            loss = loss + self._adapter.critic_coefficient * output.critic_loss
            if output.outcome_loss is not None:
                metrics["outcome_loss"] = output.outcome_loss
                loss = loss + output.outcome_loss
            if self._central_critic and batch.critic_inputs.shape[1]:
                errors = self._central_critic(batch.critic_inputs)[:, 0] - batch.value_targets[:, 1]
                metrics["central_critic_loss"] = batch.value_weights @ errors.square()
                loss = loss + metrics["central_critic_loss"]
            self._optimizer.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(self._parameters, _MAX_GRAD_NORM)
            self._optimizer.step()
            for name, value in metrics.items():
                logs[f"train/{name}"].append(value.item())
        return {name: float(np.mean(values)) for name, values in logs.items()}


def _blend(average: Weights, current: Weights, rate: float) -> Weights:
    """Move an exponential moving average toward the current weights."""
    return {name: (1 - rate) * average[name] + rate * array for name, array in current.items()}


def _collect(
    collectors: list[RolloutCollector], task: RolloutTask, index: int
) -> tuple[RolloutCollector, RolloutBatch | None]:
    """Run one collector, and return it with its rollout, since a remote worker plays on a copy."""
    collector = collectors[index]
    return collector, collector.collect(task)


def _copy_to_cpu(task: RolloutTask) -> RolloutTask:
    """Copy a task's networks for the rollout workers, which need have no GPU."""
    task = copy.deepcopy(task)
    task.adapter.network.cpu()
    if task.central_critic:
        task.central_critic.cpu()
    return task


def _pickle_result(work: Callable[[int], object], index: int) -> bytes:
    """Run a task and pickle its result, since Ray would hand its arrays back as read-only."""
    return bytes(cloudpickle.dumps(work(index)))
