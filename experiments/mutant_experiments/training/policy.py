"""The `ppo` learner's policy: the flat network, in the form that SB3 expects."""

from typing import Any

import torch
from gymnasium.spaces import Box, Discrete
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor

from mutant_agents.networks.agent import Weights
from mutant_experiments.training.flat_network import FlatNetwork

# Added to the logits of illegal actions.
_ILLEGAL_LOGIT = -1e4


class Policy(MaskableActorCriticPolicy):
    """An SB3 policy with one trunk for the policy and the value.

    It uses none of SB3's distribution objects, which normalise the logits three times.
    """

    def __init__(
        self,
        observation_space: Box,
        action_space: Discrete[Any],
        schedule: Any,
        sizes: list[int],
        rng: torch.Generator,
    ) -> None:
        self._rng = rng
        self._sizes = [observation_space.shape[0], *sizes]
        self._action_count = int(action_space.n)
        super().__init__(observation_space, action_space, schedule)

    def _build(self, lr_schedule: Any) -> None:
        self.network = FlatNetwork(self._sizes, self._action_count, self._rng)
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Sample actions, and return them (N,) with values (N, 1) and log-probabilities (N,)."""
        log_probabilities, values = self._evaluate(obs, action_masks)
        cumulative = _masked_exp(log_probabilities, action_masks).cumsum(dim=1)
        # A point above zero and not above the total always falls on a legal action.
        uniform = torch.rand(values.shape, generator=self._rng).to(values.device)
        point = (1 - uniform) * cumulative[:, -1:]
        actions = torch.searchsorted(cumulative, point)
        return actions.squeeze(1), values, log_probabilities.gather(1, actions).squeeze(1)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the values (N, 1), the actions' log-probabilities (N,) and the entropies (N,)."""
        log_probabilities, values = self._evaluate(obs, action_masks)
        entropy = -(_masked_exp(log_probabilities, action_masks) * log_probabilities).sum(dim=1)
        return values, log_probabilities.gather(1, actions[:, None]).squeeze(1), entropy

    def predict_values(self, obs: Any) -> Tensor:
        """Return the values of observations, with shape (N, 1)."""
        values: Tensor = self.network(obs)[1]
        return values

    def get_weights(self) -> Weights:
        """Return a copy of the network's weights as NumPy arrays."""
        return {
            name: value.cpu().numpy().copy() for name, value in self.network.state_dict().items()
        }

    def set_weights(self, weights: Weights) -> None:
        """Load NumPy arrays into the network."""
        self.network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})

    def _evaluate(self, obs: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Return the log-probabilities of all actions, (N, actions), and the values, (N, 1)."""
        logits, values = self.network(obs)
        return torch.add(logits, 1 - masks, alpha=_ILLEGAL_LOGIT).log_softmax(dim=1), values


def _masked_exp(log_probabilities: Tensor, masks: Tensor) -> Tensor:
    # exp takes a slow path for very negative numbers, so illegal actions go in as zeros.
    return (log_probabilities * masks).exp() * masks
