"""The network as torch trains it. `mutant_agents.expert` plays the same weights."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from mutant_agents.expert.forward import layers_of
from mutant_agents.expert.inputs import ALLY
from mutant_agents.expert.logits import CRITIC, NO_SIDE, OWN_OUTPUTS, OWN_SIDE, SEAT_OUTPUTS
from mutant_experiments.training.initialization import init_orthogonal, linear_layer


class NetworkOutput(NamedTuple):
    # For each legal action, and the observation that it is of.
    log_probabilities: Tensor
    rows: Tensor
    # For each observation: the critic's logit, and the cross-entropy of the chances to win.
    critic: Tensor
    surprise: Tensor


class Network(nn.ModuleDict):
    def __init__(self, sizes: list[int], generator: torch.Generator) -> None:
        layers = {name: linear_layer(*shape, generator) for name, shape in layers_of(sizes).items()}
        for name, layer in layers.items():
            init_orthogonal(layer, 0.01 if name in ("own", "head", "threat") else 1.4, generator)
        super().__init__(layers)

    def forward(self, samples: Any) -> NetworkOutput:
        """`samples` are `Samples` of tensors."""
        numbers = torch.arange(len(samples.own), device=samples.own.device)
        row_of_seat = numbers.repeat_interleave(samples.other_count)
        ally = samples.others[:, ALLY] > 0
        codes = self["encoder"](samples.others).relu_()

        # Each observation has two bags: its rivals, and then its teammates.
        bags = 2 * row_of_seat + ally
        sizes = bags.bincount(minlength=2 * len(numbers))
        order = bags.argsort(stable=True)
        largest = embedding_bag(order, codes, sizes.cumsum(0) - sizes, mode="max")
        largest = largest.view(len(numbers), 2, -1)
        shares = (~ally / sizes[bags])[:, None]
        mean = codes.new_zeros(len(numbers), codes.shape[1]).index_add_(
            0, row_of_seat, codes * shares
        )
        trunk = self["first"](torch.cat([samples.own, mean, largest.flatten(1)], dim=1)).relu_()
        trunk = self["second"](trunk).relu_()
        own = self["own"](trunk)

        rows = numbers.repeat_interleave(samples.action_count)
        first_seats = samples.other_count.cumsum(0) - samples.other_count
        on_others = (samples.offsets > 0).nonzero()[:, 0]
        seats = (first_seats[rows] + samples.offsets - 1)[on_others]
        seats, seat_of_action = seats.unique_consecutive(return_inverse=True)
        asking, row_of_target = torch.unique_consecutive(row_of_seat[seats], return_inverse=True)
        queries = self["query"](trunk.index_select(0, asking)).index_select(0, row_of_target)
        heads = self["head"]((queries + self["key"](codes.index_select(0, seats))).relu_())
        places = rows * OWN_OUTPUTS
        places[on_others] = own.numel() + seat_of_action * SEAT_OUTPUTS
        logits = torch.cat([own.flatten(), heads.flatten()]).index_select(
            0, places + samples.outputs
        )
        log_probabilities = _log_softmax(logits + samples.shifts, rows, len(numbers))

        copies = (samples.chance_weights > 0).nonzero()[:, 0]
        place_of_copy = (samples.chance_weights > 0).cumsum(0) - 1
        rivals = (~ally & (samples.chance_weights > 0)[row_of_seat]).nonzero()[:, 0]
        threats = self["threat"](trunk.index_select(0, copies))
        threats = threats.index_select(0, place_of_copy[row_of_seat[rivals]])
        threats = (threats * codes.index_select(0, rivals)).sum(dim=1)
        critic, own_side, no_side = own[:, CRITIC], own[:, OWN_SIDE], own[:, NO_SIDE]
        owners = torch.cat([numbers, numbers, row_of_seat[rivals]])
        logs = _log_softmax(torch.cat([own_side, no_side, threats]), owners, len(numbers))
        true = torch.cat(
            [samples.values[:, 0], samples.values[:, 1], samples.other_chances[rivals]]
        )
        return NetworkOutput(
            log_probabilities, rows, critic, -sum_by(true * logs, owners, len(numbers))
        )


def sum_by(values: Tensor, rows: Tensor, count: int) -> Tensor:
    return values.new_zeros(count).index_add(0, rows, values)


def _log_softmax(logits: Tensor, rows: Tensor, count: int) -> Tensor:
    """Over the entries of each row."""
    highest = logits.new_zeros(count).scatter_reduce(
        0, rows, logits.detach(), "amax", include_self=False
    )
    logits = logits - highest[rows]
    return logits - sum_by(logits.exp(), rows, count).index_select(0, rows).log()
