"""The SOAP optimizer."""

import pytest
import torch

from mutant_experiments.runs.folders import DamagedRunError
from mutant_experiments.training.optimizer_state import (
    pack_optimizer_state,
    restore_optimizer_state,
)
from mutant_experiments.training.self_play.networks.adapter import load_weights, module_weights
from mutant_experiments.training.soap import Soap


def new_layer():
    layer = torch.nn.Linear(12, 5)
    torch.nn.init.zeros_(layer.weight)
    torch.nn.init.zeros_(layer.bias)
    return layer


def fit(layer, optimizer, steps):
    """Regress on inputs that are strongly correlated, and return the loss."""
    rng = torch.Generator().manual_seed(0)
    rotation = torch.linalg.qr(torch.randn(12, 12, generator=rng)).Q
    causes = torch.randn(256, 12, generator=rng)
    inputs = causes * torch.logspace(1.5, -0.5, 12) @ rotation
    targets = causes @ torch.randn(12, 5, generator=rng) / 4
    for _ in range(steps):
        optimizer.zero_grad()
        loss = (layer(inputs) - targets).square().mean()
        loss.backward()
        optimizer.step()
    return loss.item()


def test_it_fits_correlated_inputs_sooner_than_adam_at_any_rate():
    def best_loss(optimizer_class):
        layers = {rate: new_layer() for rate in (0.003, 0.01, 0.03, 0.1)}
        return min(
            fit(layer, optimizer_class(layer.parameters(), rate), 100)
            for rate, layer in layers.items()
        )

    assert best_loss(Soap) < best_loss(torch.optim.Adam) / 3


def test_it_goes_on_from_its_stored_state_as_if_it_had_not_stopped():
    layer, copy = new_layer(), new_layer()
    optimizer, restored = Soap(layer.parameters(), 0.01), Soap(copy.parameters(), 0.01)
    fit(layer, optimizer, 30)
    weights = module_weights(layer)
    state = {key: array.copy() for key, array in pack_optimizer_state(optimizer, []).items()}
    load_weights(copy, weights)
    restore_optimizer_state(state, restored, weights)
    assert fit(copy, restored, 30) == fit(layer, optimizer, 30)
    del state["optimizer.0.basis_inputs"]
    with pytest.raises(DamagedRunError, match="basis_inputs"):
        restore_optimizer_state(state, restored, weights)
