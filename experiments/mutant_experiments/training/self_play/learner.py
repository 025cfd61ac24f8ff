"""The `self-play` learner: PPO over many tables and rules at once. It trained `expert`.

Each iteration has four steps:

1. `MatchSampler` draws some matchups, each a set of rules and an opponent.
2. Each matchup's `RolloutCollector` plays, and computes advantages and returns.
3. The network takes a gradient step on each minibatch, which mixes all of the matchups.
4. A moving average of the weights is updated. That average is the agent that is saved, since
   the latest weights of self-play swing from one iteration to the next.

The loss is that of Schulman et al. (2017), "Proximal Policy Optimization Algorithms", plus an
auxiliary loss for predicting who wins. For the first `imitation_steps`, the policy's loss is
instead the cross-entropy to a teacher on the learner's own games, as in DAgger: Ross et al. (2011),
"A Reduction of Imitation Learning and Structured Prediction to No-Regret Online Learning".

A "table" is a number of players and their teams, such as `3p` or `2v2`. A "side" is a team or a
lone player. A "lane" is a row of a `Batch`, which plays one game after another. The opponent `past`
is a snapshot of the learner's earlier weights. A "step" is one decision of the learner.
"""

import math
from bisect import bisect
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import accumulate
from typing import Any

import cloudpickle
import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from mutant_agents.expert.agent import ExpertAgent
from mutant_agents.networks.agent import Weights
from mutant_env import Agent
from mutant_experiments.config.configs import Config
from mutant_experiments.config.training import Training
from mutant_experiments.training.devices import find_device
from mutant_experiments.training.learner import InitialState, Learner
from mutant_experiments.training.optimizer_state import (
    pack_optimizer_state,
    restore_optimizer_state,
)
from mutant_experiments.training.self_play.batches import Minibatch, RolloutBatch
from mutant_experiments.training.self_play.match_sampler import MatchSampler
from mutant_experiments.training.self_play.network import Network, segment_sum
from mutant_experiments.training.self_play.rollouts import (
    SEATS_PER_COLLECTOR,
    RolloutCollector,
)
from mutant_experiments.training.updates import (
    annealed_learning_rate,
    clipped_surrogate,
    entropy_coefficient,
    snapshot_is_due,
)

# A teacher's labels are less noisy than wins, so imitation multiplies the learning rate by this.
_IMITATION_LEARNING_RATE_FACTOR = 4
# The weights of the critic's loss and the outcome head's loss. The policy's loss has weight 1.
_CRITIC_COEFFICIENT = 3.0
_OUTCOME_COEFFICIENT = 1.0
_MAX_GRAD_NORM = 1.0
# The moving average of the weights spans about this fraction of the stage's steps so far.
_AVERAGING_WINDOW = 0.03


class SelfPlayLearner(Learner):
    """Trains one policy for any number of players, any teams and any rules of the card game.

    The run is a curriculum of stages: those in the config's `training.opening`, and then the main
    one. Each has its own settings. It starts from the averaged weights of the stage before, with a
    new optimizer at its full learning rate, no snapshots, and new games.

    There are two sets of weights. The network's current weights play the rollouts and get the
    gradients. Their exponential moving average is the agent that is evaluated and saved.
    """

    architecture = ExpertAgent
    requires_network_sizes = False
    supports_rollout_workers = True

    def __init__(self, config: Config, agents: dict[str, Agent], start: InitialState) -> None:
        self._config = config
        self._agents = agents
        # The run's progress at which each stage starts.
        shares = (stage.share for stage in config.training.opening or ())
        self._stage_starts = list(accumulate(shares, initial=0.0))
        self._start_stage(start, self._stage_at(start.progress))

    def _stage_at(self, progress: float) -> int:
        return bisect(self._stage_starts, progress) - 1

    def _start_stage(self, start: InitialState, stage: int) -> None:
        """Build the network, the optimizer and the match sampler for a stage."""
        self.steps = start.steps
        self._stage = stage
        config = self._config.stages()[stage]
        self._settings = config.training
        # The steps are part of the seed, so that a resumed run does not replay its first deals.
        rng = np.random.default_rng([config.seed, start.steps])
        torch_rng = torch.Generator().manual_seed(int(rng.integers(2**32)))
        self._match_sampler = MatchSampler(config, self._agents, rng)
        self._device = find_device(self._settings.device)
        sizes = self._settings.network
        if start.weights:
            sizes = ExpertAgent(config.game_rules(), start.weights).sizes
        self._network = Network(sizes, torch_rng).to(self._device)
        self._optimizer = torch.optim.Adam(self._network.parameters(), eps=1e-6, fused=True)
        self._averaged_weights = current = start.weights or self._current_weights()
        self._snapshots: list[Weights] = []
        if start.optimizer_state is not None:
            current, *self._snapshots = restore_optimizer_state(
                start.optimizer_state, self._optimizer, self._averaged_weights
            )
        self._network.load_state_dict(
            {name: torch.tensor(array) for name, array in current.items()}
        )

    def weights(self) -> Weights:
        """Return the moving average of the network's weights."""
        return self._averaged_weights

    def optimizer_state(self) -> Weights:
        """Return Adam's moments, the current weights, and the snapshots that `past` plays."""
        return pack_optimizer_state(self._optimizer, [self._current_weights(), *self._snapshots])

    def improve(self, progress: float) -> dict[str, float]:
        """Run one iteration, move on to the next stage if it is due, and return the metrics."""
        stage_start, stage_end = [*self._stage_starts, 1.0][self._stage : self._stage + 2]
        stage_progress = min((progress - stage_start) / (stage_end - stage_start), 1.0)
        fraction_in_stage = 1 - stage_start / progress if stage_start else 1.0
        metrics = self._run_iteration(stage_progress, fraction_in_stage)
        # `progress` dates from before this iteration, so the new count of steps decides, unless
        # the clock of a time limit is further on.
        stage = self._stage_at(max(progress, self.steps / self._settings.steps))
        if stage > self._stage:
            self._start_stage(InitialState(self.steps, self._averaged_weights), stage)
        return metrics

    def _run_iteration(self, stage_progress: float, fraction_in_stage: float) -> dict[str, float]:
        """Collect rollouts, train on them, and update the moving average of the weights.

        Args:
            stage_progress: The fraction of the stage that is done, which drives the schedules.
            fraction_in_stage: The fraction of the run's progress so far that was made in this
                stage, which sets the window of the moving average.
        """
        settings = self._settings
        imitating = self.steps < settings.imitation_steps
        if snapshot_is_due(len(self._snapshots), settings, stage_progress):
            self._snapshots.append(self._averaged_weights)

        # `settings.lanes` is a budget of 2 × lanes seats, which is split among the collectors.
        matchup_count = max(2 * settings.lanes // SEATS_PER_COLLECTOR, 1)
        keys = self._match_sampler.draw(matchup_count, self._snapshots or [self._averaged_weights])
        collectors = [self._match_sampler.collectors[key] for key in keys]
        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            collectors, rollouts = self._collect_rollouts(collectors, imitating, threads)
            minibatches = self._make_minibatches(collectors, rollouts, threads)
        # Rollout workers play on copies of the collectors, which replace the originals.
        self._match_sampler.collectors.update(zip(keys, collectors, strict=True))

        if imitating:
            learning_rate = _IMITATION_LEARNING_RATE_FACTOR * settings.learning_rate
        else:
            learning_rate = annealed_learning_rate(settings.learning_rate, stage_progress)
        self._optimizer.param_groups[0]["lr"] = learning_rate
        entropy_weight = entropy_coefficient(settings, stage_progress)
        # Every epoch takes the same minibatches, so that their inputs are encoded only once.
        logs = [
            self._optimizer_step(minibatch, entropy_weight, imitating)
            for _ in range(settings.epochs)
            for minibatch in minibatches
        ]

        decisions = sum(collector.decisions for collector in collectors)
        self.steps += decisions
        window = _AVERAGING_WINDOW * fraction_in_stage * self.steps
        tau = decisions / max(window, decisions)
        self._averaged_weights = {
            name: (1 - tau) * self._averaged_weights[name] + tau * current
            for name, current in self._current_weights().items()
        }

        metrics = {name: float(np.mean([log[name] for log in logs])) for name in logs[0]}
        games = sum(collector.games for collector in collectors)
        if games:
            unfinished = sum(collector.unfinished for collector in collectors)
            metrics["rollout/unfinished"] = unfinished / games
        return metrics

    def _collect_rollouts(
        self, collectors: list[RolloutCollector], imitating: bool, threads: ThreadPoolExecutor
    ) -> tuple[list[RolloutCollector], list[RolloutBatch]]:
        """Run each collector once, on the rollout workers if there are any, or else in threads."""
        collect = partial(_collect, collectors, self._current_weights(), self._settings, imitating)
        indices = range(len(collectors))
        if self.rollout_workers:
            pickles = dict(self.rollout_workers.run(partial(_pickle_result, collect), indices))
            results = [cloudpickle.loads(pickles[index]) for index in indices]
        else:
            results = list(threads.map(collect, indices))
        return [collector for collector, _ in results], [rollout for _, rollout in results]

    def _make_minibatches(
        self,
        collectors: list[RolloutCollector],
        rollouts: list[RolloutBatch],
        threads: ThreadPoolExecutor,
    ) -> list[Minibatch]:
        """Split the shuffled rollouts so that each minibatch has a chunk of every one."""
        sizes = [len(rollout.masks) for rollout in rollouts]
        count = min(math.ceil(sum(sizes) / self._settings.minibatch), max(sizes))

        def make_minibatch(index: int) -> Minibatch:
            chunks = [
                Minibatch.from_rollout(
                    collector.rules,
                    rollout.chunk(index, count),
                    pure_self_play=not collector.opponent,
                )
                for collector, rollout in zip(collectors, rollouts, strict=True)
            ]
            return Minibatch.concatenate(chunks)

        return list(threads.map(make_minibatch, range(count)))

    def _optimizer_step(
        self, minibatch: Minibatch, entropy_weight: float, imitating: bool
    ) -> dict[str, float]:
        """Take one gradient step on a minibatch of N samples, and return its metrics."""
        batch: Any = Minibatch._make(
            torch.from_numpy(array).to(self._device) for array in minibatch
        )
        output = self._network(batch)
        sum_over_actions = partial(
            segment_sum, segment_ids=output.sample_of_action, count=len(batch.own_inputs)
        )

        # Samples have importance weights, so each mean below is a dot product with (N,) weights.
        total_weight = batch.sample_weights.sum()
        value_weights = batch.sample_weights / total_weight
        # Value-only samples have no legal actions, and take no part in the policy's loss. These
        # weights therefore sum to a little less than 1.
        policy_weights = value_weights * (batch.action_count > 0)

        log_policy = output.log_probabilities  # One entry for each legal action of each sample.
        log_probabilities = sum_over_actions(batch.action_targets * log_policy)  # (N,)
        # The critic's targets lie between 0 and 1, so it is trained by cross-entropy.
        critic_losses = binary_cross_entropy_with_logits(
            output.critic_logits, batch.critic_targets, reduction="none"
        )
        entropy = -policy_weights @ sum_over_actions(log_policy.exp() * log_policy)
        critic_loss = value_weights @ critic_losses
        outcome_loss = batch.outcome_weights @ output.outcome_cross_entropy / total_weight
        metrics = {"entropy": entropy, "critic_loss": critic_loss, "chances_loss": outcome_loss}

        if imitating:
            policy_loss = -policy_weights @ log_probabilities
            metrics["imitation_loss"] = policy_loss
        else:
            # The collectors' scaling balances the matchups. This is PPO's usual normalisation.
            advantages = batch.advantages - policy_weights @ batch.advantages
            advantages = advantages / ((policy_weights @ advantages.square()).sqrt() + 1e-6)
            log_ratio = log_probabilities - batch.old_log_probabilities
            surrogate, approx_kl = clipped_surrogate(
                log_ratio, advantages, self._settings.clip_range
            )
            policy_loss = -policy_weights @ surrogate - entropy_weight * entropy
            metrics["approx_kl"] = policy_weights @ approx_kl

        loss = policy_loss + _CRITIC_COEFFICIENT * critic_loss + _OUTCOME_COEFFICIENT * outcome_loss
        self._optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), _MAX_GRAD_NORM)
        self._optimizer.step()
        return {f"train/{name}": value.item() for name, value in metrics.items()}

    def _current_weights(self) -> Weights:
        state = self._network.state_dict()
        return {name: tensor.cpu().numpy().copy() for name, tensor in state.items()}


def _collect(
    collectors: list[RolloutCollector],
    weights: Weights,
    settings: Training,
    imitating: bool,
    index: int,
) -> tuple[RolloutCollector, RolloutBatch]:
    """Run one collector, and return it with its rollout, since a remote worker plays on a copy."""
    collector = collectors[index]
    return collector, collector.collect(weights, settings, imitating)


def _pickle_result(work: Callable[[int], object], index: int) -> bytes:
    """Run a task and pickle its result, since Ray would hand its arrays back as read-only."""
    return bytes(cloudpickle.dumps(work(index)))
