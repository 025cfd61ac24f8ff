"""PPO for the shared network. Its game's steps are dear, so it imitates each several times."""

from collections.abc import Iterator

import torch
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from torch import Tensor, nn

from mutant_agents.shared import SharedAgent
from mutant_env.protocol import GameRules
from mutant_experiments.training.ppo import PPOLearner

# The latest steps that it imitates again. They take 5 kB each, and a resumed run starts without.
_LESSONS_KEPT = 2**16
# Imitation bears a learning rate at which reinforcement would undo it.
_REINFORCING_RATE = 0.1


class SharedNetwork(nn.Module):
    def __init__(self, rules: GameRules, sizes: list[int]) -> None:
        super().__init__()
        network = SharedAgent.network_for(rules)
        self._forward = network.forward
        for name, shape in network.shapes(rules, sizes).items():
            spread = 0.1 if name.endswith("_bias") else shape[0] ** -0.5
            spread *= 0.1 if "_out" in name else 1
            self.register_parameter(name, nn.Parameter(spread * torch.randn(shape)))
        self.fixed = nn.Module()
        for name, array in network.constants(rules).items():
            self.fixed.register_buffer(name, torch.tensor(array), persistent=False)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Logits and values."""
        weights, fixed = dict(self.named_parameters()), dict(self.fixed.named_buffers())
        logits, values = self._forward(torch, weights, fixed, observations)
        return logits.contiguous(), values


class SharedLearner(PPOLearner):
    architecture = SharedAgent
    _kept: list[Tensor] | None = None
    _seen = 0

    @staticmethod
    def _network(rules: GameRules, sizes: list[int]) -> nn.Module:
        return SharedNetwork(rules, sizes)

    def _rate(self) -> float:
        return super()._rate() * (1 if self._imitating else _REINFORCING_RATE)

    def _lessons(self) -> Iterator[MaskableRolloutBufferSamples]:
        """As many minibatches as `epochs` passes over the rollout, from all that are kept."""
        new = next(self.rollout_buffer.get())
        count, room = len(new.actions), max(_LESSONS_KEPT, len(new.actions))
        # Half precision holds every observation exactly.
        self._kept = self._kept or [c.half().new_empty(room, *c.shape[1:]) for c in new]
        rows = torch.arange(self._seen, self._seen + count) % room
        for kept, column in zip(self._kept, new, strict=True):
            kept[rows] = column.half()
        self._seen += count
        for _ in range(self._settings.epochs * count // self._settings.minibatch):
            rows = torch.randint(min(self._seen, room), (self._settings.minibatch,))
            yield MaskableRolloutBufferSamples(*(kept[rows].float() for kept in self._kept))
