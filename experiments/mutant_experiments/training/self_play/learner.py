"""PPO over the decisions of many tables, with weights that are averaged over the updates."""

from bisect import bisect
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
from mutant_experiments.training import optimizer_state
from mutant_experiments.training.devices import find_device
from mutant_experiments.training.learner import Learner, Start
from mutant_experiments.training.self_play.batches import Minibatch
from mutant_experiments.training.self_play.match_sampler import MatchSampler
from mutant_experiments.training.self_play.network import Network, sum_by
from mutant_experiments.training.self_play.rollouts import (
    SEATS_A_TABLE,
    RolloutCollector,
    pickled,
    play_one_of,
)
from mutant_experiments.training.updates import annealed, clipped_gains, entropy_weight_at

# A teacher gives clearer lessons than wins do, so imitation takes larger steps.
_IMITATION_RATE = 4
# The weights of the two values' losses, beside the policy's.
_CRITIC, _CHANCES = 3.0, 1.0
# The agent is an average of the weights over about this share of the stage's steps so far.
_AVERAGED_SHARE = 0.03


class SelfPlayLearner(Learner):
    architecture = ExpertAgent
    needs_sizes, can_delegate = False, True

    def __init__(self, config: Config, agents: dict[str, Agent], start: Start) -> None:
        self._config, self._agents = config, agents
        # The run's progress at which each stage starts.
        shares = (stage.share for stage in config.training.opening or ())
        self._starts = list(accumulate(shares, initial=0.0))
        self._begin(start, self._stage_at(start.progress))

    def _stage_at(self, progress: float) -> int:
        return bisect(self._starts, progress) - 1

    def _begin(self, start: Start, stage: int) -> None:
        """In each stage, learning starts anew from the last weights, at the full learning rate."""
        self.steps, self._stage = start.steps, stage
        config = self._config.stages()[stage]
        self._settings = settings = config.training
        # A resumed run deals new games, rather than the first ones again.
        generator = np.random.default_rng([config.seed, start.steps])
        torch_generator = torch.Generator().manual_seed(int(generator.integers(2**32)))
        self._mixture = MatchSampler(config, self._agents, generator)
        self._device = find_device(settings.device)
        sizes = ExpertAgent(config.game_rules(), start.weights).sizes if start.weights else None
        self._network = Network(sizes or settings.network, torch_generator).to(self._device)
        self._optimizer = torch.optim.Adam(self._network.parameters(), eps=1e-6, fused=True)
        self._averaged = latest = start.weights or self._latest()
        self._snapshots: list[Weights] = []
        if start.memory is not None:
            latest, *self._snapshots = optimizer_state.unpack(
                start.memory, self._optimizer, self._averaged
            )
        self._network.load_state_dict({name: torch.tensor(each) for name, each in latest.items()})
        self._tables: list[RolloutCollector] = []

    def weights(self) -> Weights:
        return self._averaged

    def memory(self) -> Weights:
        return optimizer_state.pack(self._optimizer, [self._latest(), *self._snapshots])

    def improve(self, progress: float) -> dict[str, float]:
        first, last = [*self._starts, 1.0][self._stage : self._stage + 2]
        in_stage = min((progress - first) / (last - first), 1.0)
        figures = self._improve(in_stage, 1 - first / progress if first else 1.0)
        # Under a time limit the progress runs ahead of the steps, and each stage gets its share.
        stage = self._stage_at(max(progress, self.steps / self._settings.steps))
        if stage > self._stage:
            self._begin(Start(self.steps, self._averaged), stage)
        return figures

    def _improve(self, progress: float, share: float) -> dict[str, float]:
        """`progress` is that of the stage, which has had this `share` of the steps so far."""
        settings, imitating = self._settings, self.steps < self._settings.imitation_steps
        if len(self._snapshots) + 1 <= progress * (settings.snapshots + 1):
            self._snapshots.append(self._averaged)
        count = max(2 * settings.lanes // SEATS_A_TABLE, 1)
        places = self._mixture.draw(count, self._snapshots or [self._averaged])
        self._tables = [self._mixture.tables[place] for place in places]
        minibatches = self._gather(imitating)
        self._mixture.tables.update(zip(places, self._tables, strict=True))

        rate = settings.learning_rate
        rate = _IMITATION_RATE * rate if imitating else annealed(rate, progress)
        self._optimizer.param_groups[0]["lr"] = rate
        entropy = entropy_weight_at(settings, progress)
        losses = [self._update(each, entropy, imitating) for each in minibatches * settings.epochs]

        decisions = sum(table.decisions for table in self._tables)
        self.steps += decisions
        new = decisions / max(_AVERAGED_SHARE * share * self.steps, decisions)
        self._averaged = {
            name: (1 - new) * self._averaged[name] + new * value
            for name, value in self._latest().items()
        }
        figures = {name: float(np.mean([each[name] for each in losses])) for name in losses[0]}
        if games := sum(table.games for table in self._tables):
            figures["rollout/unfinished"] = sum(table.unfinished for table in self._tables) / games
        return figures

    def _gather(self, imitating: bool) -> list[Minibatch]:
        """Each minibatch has a part of every table."""
        settings, numbers = self._settings, range(len(self._tables))
        play = partial(play_one_of, self._tables, self._latest(), settings, imitating)
        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            if self.gatherers:
                answers = dict(self.gatherers.run(partial(pickled, play), numbers))
                played = [cloudpickle.loads(answers[number]) for number in numbers]
            else:
                played = list(threads.map(play, numbers))
            self._tables, lessons = map(list, zip(*played, strict=True))
            sizes = [len(each.masks) for each in lessons]
            count = min(-(-sum(sizes) // settings.minibatch), max(sizes))

            def minibatch(number: int) -> Minibatch:
                parts = [
                    Minibatch.of(
                        table.rules,
                        each.part(number, count),
                        not table.opponent,
                    )
                    for table, each in zip(self._tables, lessons, strict=True)
                ]
                return Minibatch.joined(parts)

            return list(threads.map(minibatch, range(count)))

    def _update(
        self, arrays: Minibatch, entropy_weight: float, imitating: bool
    ) -> dict[str, float]:
        samples: Any = Minibatch._make(torch.from_numpy(each).to(self._device) for each in arrays)
        judged, count = self._network(samples), len(samples.own)
        total = samples.weights.sum()
        weights = samples.weights / total
        deciding = weights * (samples.action_count > 0)
        logs = judged.log_probabilities
        chosen = sum_by(samples.choices * logs, judged.rows, count)
        critic = binary_cross_entropy_with_logits(
            judged.critic, samples.values[:, 2], reduction="none"
        )
        figures = {
            "entropy": -deciding @ sum_by(logs.exp() * logs, judged.rows, count),
            "critic_loss": weights @ critic,
            "chances_loss": samples.chance_weights @ judged.surprise / total,
        }
        if imitating:
            loss = figures["imitation_loss"] = -deciding @ chosen
        else:
            advantages = samples.advantages - deciding @ samples.advantages
            advantages = advantages / ((deciding @ advantages.square()).sqrt() + 1e-6)
            change = chosen - samples.log_probabilities
            gains, divergences = clipped_gains(change, advantages, self._settings.clip_range)
            loss = -deciding @ gains - entropy_weight * figures["entropy"]
            figures["approx_kl"] = deciding @ divergences
        self._optimizer.zero_grad()
        (loss + _CRITIC * figures["critic_loss"] + _CHANCES * figures["chances_loss"]).backward()
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
        self._optimizer.step()
        return {f"train/{name}": value.item() for name, value in figures.items()}

    def _latest(self) -> Weights:
        return {
            name: each.cpu().numpy().copy() for name, each in self._network.state_dict().items()
        }
