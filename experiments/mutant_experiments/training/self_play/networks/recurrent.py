"""Networks with a memory: the one that ships, and the adapter that trains any on sequences."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from mutant_agents.networks.gru import layer_sizes
from mutant_experiments.training.initialization import init_orthogonal, linear_layer
from mutant_experiments.training.self_play.batches import LegalActions, Minibatch, RolloutBatch
from mutant_experiments.training.self_play.networks.adapter import (
    NetworkAdapter,
    NetworkOutput,
    dense_output,
)

# Gradients flow back through at most this many of a seat's decisions.
_MAX_SEQUENCE_LENGTH = 16
_GAINS = {"encoder": 2**0.5, "trunk": 2**0.5, "policy": 0.01, "value": 0.1}


class GruNetwork(nn.ModuleDict):
    """The network that `mutant_agents.networks.gru` describes, and plays without torch."""

    def __init__(self, inputs: int, sizes: list[int], actions: int, rng: torch.Generator) -> None:
        shapes = layer_sizes(inputs, sizes, actions)
        layers = {name: linear_layer(*shape, rng) for name, shape in shapes.items()}
        for name, gain in _GAINS.items():
            init_orthogonal(layers[name], gain, rng)
        super().__init__(layers)
        self.memory_size = sizes[1]

    def forward(self, observations: Tensor, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the logits (N, actions), the values (N, 1) and the next memory."""
        features = self["encoder"](observations).relu_()
        widths = [2 * self.memory_size, self.memory_size]
        input_gates, input_candidate = self["input_gates"](features).split(widths, dim=1)
        memory_gates, memory_candidate = self["memory_gates"](memory).split(widths, dim=1)
        reset, update = (input_gates + memory_gates).sigmoid().chunk(2, dim=1)
        candidate = (input_candidate + reset * memory_candidate).tanh()
        memory = torch.lerp(candidate, memory, update)
        trunk = self["trunk"](torch.cat([features, memory], dim=1)).relu_()
        return self["policy"](trunk), self["value"](trunk), memory


class RecurrentAdapter(NetworkAdapter):
    """Trains a network whose `forward(observations, memory)` also returns the next memory.

    It uses truncated backpropagation through time. A sequence is a run of one seat's decisions, and
    starts from the memory that the seat had in play: the "stored state" of Kapturowski et al.
    (2019), "Recurrent Experience Replay in Distributed Reinforcement Learning".
    """

    trains_on_sequences = True

    def __init__(self, network: nn.Module) -> None:
        super().__init__(network)
        self.memory_size = getattr(network, "memory_size")  # noqa: B009 (a module's are untyped)

    def make_inputs(
        self, chunks: Sequence[RolloutBatch], legal: Sequence[LegalActions]
    ) -> dict[str, np.ndarray]:
        """Pack the sequences: all first steps, then all second steps, and so on.

        Longer sequences come first, so those that go on are always a prefix of the last step's.
        """
        is_first = np.concatenate(
            [np.diff(chunk.steps.trajectory_ids, prepend=-1) != 0 for chunk in chunks]
        )
        rows = np.arange(len(is_first))
        times = (rows - np.maximum.accumulate(np.where(is_first, rows, 0))) % _MAX_SEQUENCE_LENGTH
        sequences = np.cumsum(times == 0) - 1
        lengths = np.bincount(sequences)[sequences]
        packed = np.lexsort((sequences, -lengths, times))
        sequence_counts = np.bincount(times)
        memory = np.concatenate([chunk.steps.memory for chunk in chunks])
        return {
            "observations": super().make_inputs(chunks, legal)["observations"][packed],
            "first_memory": memory[packed[: sequence_counts[0]]],
            "sequence_counts": sequence_counts,
            "unpacked": np.argsort(packed),
        }

    def evaluate(self, batch: Minibatch) -> NetworkOutput:
        """Unroll the network over the packed sequences."""
        inputs = batch.inputs
        memory = inputs["first_memory"]
        outputs = []
        for observations in inputs["observations"].split(inputs["sequence_counts"].tolist()):  # type: ignore[no-untyped-call]
            logits, values, memory = self.network(observations, memory[: len(observations)])
            outputs.append((logits, values))
        logits, values = (
            torch.cat(parts).index_select(0, inputs["unpacked"])
            for parts in zip(*outputs, strict=True)
        )
        return dense_output(batch, logits, values)

    def _forward(self, observations: Tensor, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logits, values, memory = self.network(observations, memory)
        return logits, values, memory
