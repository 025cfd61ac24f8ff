"""What a training needs to resume, as named arrays: the optimizer's state and the snapshots."""

from collections import defaultdict
from typing import Any

import numpy as np
import torch

from mutant_agents.networks.agent import Weights, check_weights
from mutant_env import InputError
from mutant_experiments.runs.folders import DamagedRunError
from mutant_experiments.training.soap import Soap


def pack_optimizer_state(optimizer: torch.optim.Optimizer, snapshots: list[Weights]) -> Weights:
    """Flatten the state and the snapshots into arrays named like `optimizer.0.exp_avg`."""
    groups = {f"snapshot.{index}": weights for index, weights in enumerate(snapshots)}
    for index, moments in optimizer.state_dict()["state"].items():
        groups[f"optimizer.{index}"] = {
            name: value.cpu().numpy() for name, value in moments.items()
        }
    return {
        f"{group}.{name}": value
        for group, arrays in groups.items()
        for name, value in arrays.items()
    }


def restore_optimizer_state(
    tensors: Weights, optimizer: torch.optim.Optimizer, weights: Weights
) -> list[Weights]:
    """Load the result of `pack_optimizer_state` into the optimizer, and return the snapshots.

    Raises:
        DamagedRunError: If an array does not fit the optimizer, or a snapshot is not shaped like
            `weights`.
    """
    _check_tensors(tensors, optimizer, weights)
    groups: dict[str, dict[int, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
    for key, value in tensors.items():
        kind, index, name = key.split(".", 2)
        groups[kind][int(index)][name] = torch.tensor(value) if kind == "optimizer" else value
    optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(groups["optimizer"])})
    return [snapshot for _, snapshot in sorted(groups["snapshot"].items())]


def tensor_name(key: str, names: list[str]) -> str:
    """Return which of the network's tensors, given in the optimizer's order, an array is for."""
    for index, name in enumerate(names):
        if key.startswith(f"optimizer.{index}.") or key.endswith(f".{name}"):
            return name
    return key


def split_off_weights(tensors: Weights, prefix: str, like: Weights) -> tuple[Weights, Weights]:
    """Return the weights that are stored under a prefix, and all the other arrays.

    Raises:
        DamagedRunError: If they do not have the names and shapes of `like`.
    """
    rest = {key: value for key, value in tensors.items() if not key.startswith(f"{prefix}.")}
    weights = {key.removeprefix(f"{prefix}."): tensors[key] for key in tensors.keys() - rest.keys()}
    try:
        check_weights(weights, {name: value.shape for name, value in like.items()})
    except InputError as error:
        raise DamagedRunError(f"the checkpoint's {prefix} is damaged: {error}") from None
    return weights, rest


def _check_tensors(tensors: Weights, optimizer: torch.optim.Optimizer, weights: Weights) -> None:
    """Check every array's name, shape and values.

    Fused Adam checks no shapes, and would write past the end of a moment that is too short.
    """
    shapes: dict[str, tuple[int, ...]] = {}
    parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
    for index, parameter in enumerate(parameters):
        moments = dict.fromkeys(("exp_avg", "exp_avg_sq"), tuple(parameter.shape)) | {"step": ()}
        if isinstance(optimizer, Soap):
            moments |= optimizer.basis_shapes(parameter)
        if any(f"optimizer.{index}.{name}" in tensors for name in moments):
            shapes |= {f"optimizer.{index}.{name}": shape for name, shape in moments.items()}
    for index in range(sum(key.startswith("snapshot.") for key in tensors) // len(weights)):
        shapes |= {f"snapshot.{index}.{name}": value.shape for name, value in weights.items()}
    for key in sorted(shapes.keys() | tensors.keys()):
        value = tensors.get(key)
        if (
            value is None
            or value.shape != shapes.get(key)
            or value.dtype != np.float32
            or not np.isfinite(value).all()
            or (key.endswith(("step", "exp_avg_sq")) and (value < 0).any())
        ):
            raise DamagedRunError(f"the checkpoint's training file is damaged, at '{key}'")
