"""What a training needs to go on later, as named arrays: Adam's moments and the snapshots."""

from collections import defaultdict
from typing import Any

import torch

from mutant_agents.network import Weights


def pack(optimizer: torch.optim.Optimizer, snapshots: list[Weights]) -> Weights:
    groups = {f"snapshot.{number}": weights for number, weights in enumerate(snapshots)}
    for number, moments in optimizer.state_dict()["state"].items():
        groups[f"optimizer.{number}"] = {
            name: value.cpu().numpy() for name, value in moments.items()
        }
    return {
        f"{group}.{name}": value for group, named in groups.items() for name, value in named.items()
    }


def unpack(tensors: Weights, optimizer: torch.optim.Optimizer) -> list[Weights]:
    """Restore the optimiser, and return the snapshots."""
    groups: dict[str, dict[int, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
    for key, value in tensors.items():
        kind, number, name = key.split(".", 2)
        groups[kind][int(number)][name] = torch.tensor(value) if kind == "optimizer" else value
    optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(groups["optimizer"])})
    return [weights for _, weights in sorted(groups["snapshot"].items())]
