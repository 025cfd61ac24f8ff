"""A critic that sees the hidden cards. It is used in training only, and is no part of the agent."""

import numpy as np
import torch
from torch import Tensor, nn

from mutant_env import Batch
from mutant_env.arrays import Floats, Ints
from mutant_env.protocol import GameRules
from mutant_experiments.training.initialization import linear_layer
from mutant_experiments.training.self_play.networks.adapter import one_hot

_WIDTH = 128


class CentralCritic(nn.Module):
    """Estimates a seat's return from the game's state together with that seat's observation.

    A value of the state alone would be biased, since play depends on what the seat knows. See
    Baisero and Amato (2022), "Unbiased Asymmetric Reinforcement Learning under Partial
    Observability".
    """

    def __init__(self, rules: GameRules, rng: torch.Generator) -> None:
        super().__init__()
        inputs = rules.state_space().shape[0] + rules.observation_space().shape[0] + rules.players
        self.layers = nn.Sequential(
            linear_layer(inputs, _WIDTH, rng),
            nn.ReLU(),
            linear_layer(_WIDTH, _WIDTH, rng),
            nn.ReLU(),
            linear_layer(_WIDTH, 1, rng),
        )

    def forward(self, inputs: Tensor) -> Tensor:
        """Map the inputs that `estimate` returned to values, with shape (N, 1)."""
        values: Tensor = self.layers(inputs)
        return values

    @torch.no_grad()
    def estimate(
        self, batch: Batch, rows: Ints, seats: Ints, observations: Floats
    ) -> tuple[Floats, Floats]:
        """Return the inputs (N, size) and the values (N, 1) for a seat in each of these rows."""
        seat_flags = one_hot(seats, batch.rules.players)
        inputs = np.hstack([batch.states()[rows], observations, seat_flags])
        device = next(self.parameters()).device
        return inputs, self(torch.from_numpy(inputs).to(device)).cpu().numpy()
