"""A slice of benchmarks/soak.py, and faults that it must notice."""

import dataclasses
import runpy
from pathlib import Path

import numpy as np
import pytest

from mutant_env import Batch, Game, observation_fields, step_result

SOAK = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/soak.py"))
soak, InvariantError = SOAK["soak"], SOAK["InvariantError"]


@pytest.mark.slow
def test_the_invariants_hold_in_every_phase():
    counts = soak(60_000, size=16)
    assert all(counts[phase] for phase in SOAK["PHASES"][:-1])
    assert 0 < counts["won"] < counts["games"]
    assert 0 < counts["rule sets with effects"] < counts["rule sets"]


def with_wrong_observation(field, change):
    original = Batch.observations.fget

    def observations(batch):
        observations = original(batch).copy()
        observation_fields(observations)[field][-1] += change
        return observations

    return Batch, "observations", property(observations)


def with_wrong_result(**changes):
    original = Batch.step

    def step(batch, actions):
        result = original(batch, actions)
        return dataclasses.replace(result, **{k: f(getattr(result, k)) for k, f in changes.items()})

    return Batch, "step", step


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "invariant"),
    [
        (with_wrong_observation("hand_size", 1), "cards are conserved"),
        (with_wrong_observation("round", 2), "observations lie in their space"),
        (with_wrong_observation("mutants", np.nan), "observations lie in their space"),
        ((Batch, "masks", property(lambda b: np.zeros((b.size, 9)))), "has a legal move"),
        ((step_result, "rewards_from_win_shares", lambda shares: shares), "rewards sum to zero"),
        (with_wrong_result(rounds=lambda rounds: rounds + 1000), "round limit"),
        (with_wrong_result(win_shares=lambda shares: shares / 2), "share one win"),
        (with_wrong_result(games=np.zeros_like), "each deal is played once"),
        ((SOAK["Invariants"], "longest_game", 5), "games end"),
        ((Game, "play", lambda game, move: None), "Batch and Game"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_noticed(monkeypatch, fault, invariant):
    monkeypatch.setattr(*fault)
    with pytest.raises(InvariantError, match=f"(?s){invariant}.*To repeat: --seed"):
        soak(10_000, size=8)
