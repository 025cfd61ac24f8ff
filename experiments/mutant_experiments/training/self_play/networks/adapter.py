"""The interface between the learner and a torch network.

A network needs only `forward(observations)`, which returns the logits of all actions and a value.
`NetworkAdapter` does the rest. A network with other inputs or outputs subclasses the adapter.
"""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mutant_agents.networks.agent import NetworkAgent, Weights
from mutant_agents.networks.layers import masked_softmax
from mutant_env import Agent
from mutant_env.arrays import Events, Floats, Ints, Masks
from mutant_env.games import shaping_potential
from mutant_env.protocol import GameRules
from mutant_experiments.training.self_play.batches import (
    LegalActions,
    Minibatch,
    RolloutBatch,
    no_columns,
)


class ActorOutput(NamedTuple):
    """A network's outputs for N observations during a rollout.

    Attributes:
        probabilities: (N, action_count). The policy.
        values: (N, 1). The critic's estimate of the observer's discounted share of the win.
        memory: (N, memory_size). What each seat gets back at its next decision.
        outcomes: As in `Steps`.
        goals: As in `Steps`.
        goal_log_probabilities: (N,). Of those goals, or 0 if the policy has none.
    """

    probabilities: Floats
    values: Floats
    memory: Floats
    outcomes: Floats
    goals: Floats
    goal_log_probabilities: Floats | float = 0.0


# Plays one rollout with fixed weights. It takes observations, masks and the seats' memories.
Actor = Callable[[Floats, Masks, Floats], ActorOutput]


class NetworkOutput(NamedTuple):
    """A network's outputs for a `Minibatch` of N samples with L legal actions in all.

    Attributes:
        logits: (L,). The policy.
        critic_loss: The mean loss of the network's own critic.
        outcome_loss: That of its outcome head, if it has one.
        goal_log_policy: (N, goal_count). The log-probability of each goal, if the policy has goals.
    """

    logits: Tensor
    critic_loss: Tensor
    outcome_loss: Tensor | None = None
    goal_log_policy: Tensor | None = None


class Imitation(NamedTuple):
    """How a network learns from a teacher, whose labels are less noisy than wins.

    Attributes:
        learning_rate_factor: Multiplies `training.learning_rate`.
        anneals: Whether that rate decays over the imitation.
        minibatch: Replaces `training.minibatch`, unless it is None.
        replay_size: How many of the latest samples are trained on again, for a slow teacher.
        replay_ratio: How many samples are drawn from those for each new one.
    """

    learning_rate_factor: float = 4
    anneals: bool = False
    minibatch: int | None = None
    replay_size: int = 0
    replay_ratio: int = 1


class NetworkAdapter:
    """Runs a network for the learner, in rollouts and in gradient steps.

    Attributes:
        network: The torch module. Its state dict is what a checkpoint stores.
        memory_size: The length of the vector that each seat carries between its decisions.
        critic_coefficient: The weight of the critic's loss. The policy's loss has weight 1.
        imitation: The settings for `training.imitation_steps`.
        subsamples: Whether samples with small advantages are mostly dropped, which pays where a
            gradient costs more than a move.
        trains_on_sequences: Whether each seat's steps must stay together and in order.
        values_every_seat: Whether it also learns the values of seats that are not to act.
    """

    memory_size: int = 0
    critic_coefficient: ClassVar[float] = 4.0
    imitation: ClassVar[Imitation] = Imitation()
    subsamples: ClassVar[bool] = False
    trains_on_sequences: ClassVar[bool] = False
    values_every_seat: ClassVar[bool] = False

    def __init__(self, network: nn.Module) -> None:
        self.network = network

    def weights(self) -> Weights:
        """Return a copy of the network's weights."""
        return module_weights(self.network)

    def start_rollouts(self) -> None:
        """Get ready to play. The weights then stay as they are until the rollouts are over."""
        self.network.eval()

    def history_length(self, rules: GameRules) -> int:
        """Return how many of a seat's latest events the network reads, in place of a memory."""
        return 0

    def summarize_histories(self, rules: GameRules, histories: Events) -> Floats:
        """Turn N seats' latest events into what the actor and `Steps` get as their memory."""
        return no_columns(len(histories))

    def make_actor(self, rules: GameRules, rng: np.random.Generator) -> Actor:
        """Return the function that plays a rollout under these rules."""

        @torch.no_grad()
        def act(observations: Floats, masks: Masks, memory: Floats) -> ActorOutput:
            logits, values, next_memory = (
                output.float().cpu().numpy()
                for output in self._forward(self._tensor(observations), self._tensor(memory))
            )
            nothing = no_columns(len(masks))
            probabilities = masked_softmax(logits, masks)
            return ActorOutput(probabilities, values.reshape(-1, 1), next_memory, nothing, nothing)

        return act

    def make_inputs(
        self, chunks: Sequence[RolloutBatch], legal: Sequence[LegalActions]
    ) -> dict[str, np.ndarray]:
        """Encode the chunks of a minibatch. `evaluate` gets the result as `Minibatch.inputs`."""
        return {"observations": np.concatenate([chunk.steps.observations for chunk in chunks])}

    def evaluate(self, batch: Minibatch) -> NetworkOutput:
        """Run the network on a minibatch."""
        return dense_output(batch, *self.network(batch.inputs["observations"]))

    def compress(self, observations: Floats) -> np.ndarray:
        """Return observations in the form in which `Steps` stores them."""
        return observations

    def potentials(self, rules: GameRules, observations: Floats) -> Floats:
        """Return each observation's potential for reward shaping, with shape (N,)."""
        return shaping_potential(rules, observations)

    def clocks(self, observations: Floats) -> Floats:
        """Return `Steps.clocks`. Without a column, `training.gamma` applies to each decision."""
        return no_columns(len(observations))

    def teacher_targets(
        self, teacher: Agent, observations: Floats, masks: Masks, goals: Floats, seeds: Ints
    ) -> tuple[Floats, Floats]:
        """Return `teacher_policy` and `teacher_goals` for the learner's decisions."""
        if isinstance(teacher, NetworkAgent):
            policy = teacher.probabilities(observations, masks)
        else:
            policy = one_hot(np.asarray(teacher.act(observations, masks, seeds)), masks.shape[1])
        return policy, no_columns(len(masks))

    def _forward(self, observations: Tensor, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logits, values = self.network(observations)
        return logits, values, memory

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(next(self.network.parameters()).device)


def dense_output(batch: Minibatch, logits: Tensor, values: Tensor) -> NetworkOutput:
    """Pick the legal ones of the logits (N, action_count), and take the values' squared error."""
    indices = batch.sample_of_action * logits.shape[1] + batch.actions
    errors = values.flatten() - batch.value_targets[:, 0]
    return NetworkOutput(logits.flatten().gather(0, indices), batch.value_weights @ errors.square())


def one_hot(indices: Ints, size: int) -> Floats:
    """Return an array of shape (N, size), with a 1 at each row's index."""
    return np.asarray(indices[:, None] == np.arange(size), np.float32)


def module_weights(module: nn.Module) -> Weights:
    """Return a copy of a module's state dict, as NumPy arrays."""
    return {name: tensor.cpu().numpy().copy() for name, tensor in module.state_dict().items()}


def load_weights(module: nn.Module, weights: Weights) -> None:
    """Copy the result of `module_weights` into a module."""
    module.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
