"""Wasteland's `shared` network as torch trains it. `mutant_agents.wasteland` runs it in NumPy.

The policy is hierarchical: it chooses a goal, and then an action given that goal. PPO takes the two
as one joint action, and imitation fits both to the heuristic.
"""

import numpy as np
import torch
from torch import Tensor, nn

from mutant_agents.networks.layers import masked_softmax
from mutant_agents.wasteland import network
from mutant_agents.wasteland.heuristic import Heuristic
from mutant_agents.wasteland.imitation_targets import imitation_targets
from mutant_env import Agent
from mutant_env.arrays import Floats, Ints, Masks
from mutant_env.protocol import GameRules
from mutant_env.wasteland import Rules
from mutant_env.wasteland.layout import FIGURES, MAX_VALUES, PLACES
from mutant_env.wasteland.layout_records import Overview
from mutant_env.wasteland.observation.shaping import progress
from mutant_experiments.training.self_play.batches import Minibatch, no_columns
from mutant_experiments.training.self_play.networks.adapter import (
    Actor,
    ActorOutput,
    Imitation,
    NetworkAdapter,
    NetworkOutput,
    dense_output,
    one_hot,
)

_GOAL_COUNT = len(FIGURES + PLACES)
# Goals are sampled by the Gumbel-max trick, and the noise is kept for about this many decisions.
# With new noise at every step, the policy would dither between goals, and never find out what the
# second best is worth.
_DECISIONS_PER_NOISE_DRAW = 25
# Noise this large on one goal forces the network to choose it.
_FORCING_NOISE = 1e4
_MAX_ACTION_POINTS = 13


class SharedNetwork(nn.Module):
    """Holds the weights as torch parameters, and runs the same forward pass as NumPy does."""

    def __init__(self, rules: Rules, sizes: list[int], rng: torch.Generator) -> None:
        super().__init__()
        for name, shape in network.shapes(rules, sizes).items():
            std = 0.1 if name.endswith("_bias") else shape[0] ** -0.5
            if "_out" in name:
                std *= 0.1
            initial = std * torch.randn(shape, generator=rng)
            self.register_parameter(name, nn.Parameter(initial))
        self.fixed = nn.Module()
        for name, array in network.constants(rules).items():
            self.fixed.register_buffer(name, torch.tensor(array), persistent=False)

    def forward(self, observations: Tensor, gumbel_noise: Tensor) -> network.NetworkOutput:
        """Choose a goal for each observation, and evaluate the actions given that goal.

        Args:
            observations: (N, observation_size).
            gumbel_noise: (N, places). Added to the goals' logits before the largest is chosen.

        Returns:
            The outputs, with `goal_logits` normalised to log-probabilities.
        """
        weights = dict(self.named_parameters())
        fixed = dict(self.fixed.named_buffers())
        output = network.forward(torch, weights, fixed, observations, gumbel_noise)
        return output._replace(goal_logits=output.goal_logits.log_softmax(1))


class SharedAdapter(NetworkAdapter):
    """Runs `SharedNetwork`. A seat's memory holds only the noise with which it explores goals."""

    memory_size = _GOAL_COUNT
    # A step of this game costs more than a gradient, so samples are replayed. They take 4 kB each.
    imitation = Imitation(
        learning_rate_factor=10, anneals=True, minibatch=256, replay_size=2**17, replay_ratio=4
    )

    def make_actor(self, rules: GameRules, rng: np.random.Generator) -> Actor:
        """Return the function that samples goals, and the policy for each."""

        @torch.no_grad()
        def act(observations: Floats, masks: Masks, noise: Floats) -> ActorOutput:
            is_new_game = ~noise.any(axis=1)
            redraw = is_new_game | (rng.random(len(noise)) < 1 / _DECISIONS_PER_NOISE_DRAW)
            noise = noise.copy()
            noise[redraw] = rng.gumbel(size=(redraw.sum(), _GOAL_COUNT))
            outputs = self.network(self._tensor(observations), self._tensor(noise))
            goal_log_policy, goals, logits, values = (tensor.cpu().numpy() for tensor in outputs)
            return ActorOutput(
                probabilities=masked_softmax(logits, masks),
                values=values[:, None],
                memory=noise,
                outcomes=no_columns(len(masks)),
                goals=goals,
                goal_log_probabilities=(goals * goal_log_policy).sum(axis=1),
            )

        return act

    def evaluate(self, batch: Minibatch) -> NetworkOutput:
        """Run the network on a minibatch, forcing the goals that its samples had."""
        observations = batch.inputs["observations"] / self._tensor(MAX_VALUES)
        output = self.network(observations, _FORCING_NOISE * batch.goals)
        return dense_output(batch, output.logits, output.value)._replace(
            goal_log_policy=output.goal_logits
        )

    def compress(self, observations: Floats) -> np.ndarray:
        """Scale observations back to whole numbers, which take a quarter of the space."""
        return np.asarray(np.rint(observations * MAX_VALUES), np.uint8)

    def potentials(self, rules: GameRules, observations: Floats) -> Floats:
        """Return how far the observer's own hero has come, whatever the rivals have done."""
        return progress(observations)[:, 0]

    def clocks(self, observations: Floats) -> Floats:
        """Return the time in rounds. Action points count as fractions, and free moves as 0."""
        fields = len(Overview._fields)
        overview = Overview._make((observations[:, :fields] * MAX_VALUES[:fields]).T)
        turn_left = overview.ap / _MAX_ACTION_POINTS * (1 - overview.companion_acts)
        return np.asarray(-overview.rounds_left - turn_left, np.float32)[:, None]

    def teacher_targets(
        self, teacher: Agent, observations: Floats, masks: Masks, goals: Floats, seeds: Ints
    ) -> tuple[Floats, Floats]:
        """Return the heuristic's action for the learner's goal, and how it ranks all goals."""
        assert isinstance(teacher, Heuristic)
        teacher_goals, actions = imitation_targets(teacher, observations, masks, goals.argmax(1))
        return one_hot(actions, masks.shape[1]), teacher_goals
