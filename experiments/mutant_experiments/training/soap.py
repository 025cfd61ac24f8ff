"""The SOAP optimizer: Adam, run in the eigenbasis of each weight matrix's gradients.

See Vyas et al. (2025), "SOAP: Improving and Stabilizing Shampoo Using Adam". The inputs of a layer
are strongly correlated, and Adam scales each weight on its own. Rotating the gradient first undoes
those correlations. For our small networks that costs little beside playing the games.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _SECOND_MOMENT_DECAY, _COVARIANCE_DECAY = 0.9, 0.99, 0.98
_EPSILON = 1e-7
# The learning rate rises over these steps, while the eigenbases rest on few gradients.
_WARM_UP_STEPS = 20
# After that, the covariances take one gradient in so many, and the eigenbases follow them seldom.
_STEPS_PER_COVARIANCE, _STEPS_PER_BASIS = 2, 40
_EARLY_BASIS_STEPS = (2, 5, 10, 20)
# The two axes of a matrix. Each has a covariance of the gradients, and that one's eigenbasis.
_AXES = ("outputs", "inputs")


class Soap(torch.optim.Optimizer):
    """SOAP for matrices, and Adam for all other parameters. Its state is only float32 tensors."""

    def __init__(self, parameters: Iterable[Tensor], learning_rate: float = 1e-3) -> None:
        super().__init__(parameters, {"lr": learning_rate})

    @staticmethod
    def basis_shapes(parameter: Tensor) -> dict[str, tuple[int, ...]]:
        """Return the shapes of the state that a parameter has beyond Adam's."""
        if parameter.ndim != 2:
            return {}
        return {
            f"{kind}_{axis}": (size, size)
            for axis, size in zip(_AXES, parameter.shape, strict=True)
            for kind in ("covariance", "basis")
        }

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        """Update every parameter that has a gradient."""
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is None:
                    continue
                if state := self.state[parameter]:
                    _update(parameter, parameter.grad, state, group["lr"])
                else:
                    # The first gradient only gives the bases. In its own basis it would be
                    # diagonal, and Adam would blow up the rounding errors in all other entries.
                    state.update(_initial_state(parameter.grad))


def _initial_state(gradient: Tensor) -> dict[str, Tensor]:
    state = {name: torch.zeros_like(gradient) for name in ("exp_avg", "exp_avg_sq")}
    state["step"] = torch.zeros(())
    if gradient.ndim == 2:
        for axis, rows in zip(_AXES, (gradient, gradient.T), strict=True):
            covariance = state[f"covariance_{axis}"] = rows @ rows.T
            # Not every device has float64, without which the solver may fail to converge.
            eigenvectors = torch.linalg.eigh(covariance.cpu().double()).eigenvectors
            state[f"basis_{axis}"] = eigenvectors.flip(1).to(gradient)
    return state


def _update(parameter: Tensor, gradient: Tensor, state: dict[str, Any], rate: float) -> None:
    state["step"] += 1
    step = int(state["step"])
    is_matrix = gradient.ndim == 2
    rotated = _rotate(gradient, state) if is_matrix else gradient
    state["exp_avg"].lerp_(rotated, 1 - _MOMENTUM)
    state["exp_avg_sq"].lerp_(rotated.square(), 1 - _SECOND_MOMENT_DECAY)
    scale = (state["exp_avg_sq"] / (1 - _SECOND_MOMENT_DECAY**step)).sqrt_().add_(_EPSILON)
    direction = state["exp_avg"] / scale
    rate *= min(step / _WARM_UP_STEPS, 1) / (1 - _MOMENTUM**step)
    parameter.sub_(_rotate_back(direction, state) if is_matrix else direction, alpha=rate)

    if is_matrix and (step < _WARM_UP_STEPS or step % _STEPS_PER_COVARIANCE == 0):
        for axis, rows in zip(_AXES, (gradient, gradient.T), strict=True):
            state[f"covariance_{axis}"].addmm_(
                rows, rows.T, beta=_COVARIANCE_DECAY, alpha=1 - _COVARIANCE_DECAY
            )
    if is_matrix and (step in _EARLY_BASIS_STEPS or step % _STEPS_PER_BASIS == 0):
        _update_bases(state)


def _update_bases(state: dict[str, Tensor]) -> None:
    """Move each basis toward its covariance's eigenvectors, by one step of orthogonal iteration."""
    momentum = _rotate_back(state["exp_avg"], state)
    for dimension, axis in enumerate(_AXES):
        basis = state[f"basis_{axis}"]
        product = state[f"covariance_{axis}"] @ basis
        # The iteration needs the largest eigenvalues first. The second moments keep in step.
        order = (basis * product).sum(dim=0).argsort(descending=True, stable=True)
        state["exp_avg_sq"] = state["exp_avg_sq"].index_select(dimension, order)
        new_basis = torch.linalg.qr(product[:, order].cpu()).Q
        state[f"basis_{axis}"] = new_basis.contiguous().to(basis)
    state["exp_avg"] = _rotate(momentum, state)


def _rotate(matrix: Tensor, state: dict[str, Tensor]) -> Tensor:
    return state["basis_outputs"].T @ matrix @ state["basis_inputs"]


def _rotate_back(matrix: Tensor, state: dict[str, Tensor]) -> Tensor:
    return state["basis_outputs"] @ matrix @ state["basis_inputs"].T
