"""SB3 models that were trained on normalised observations. This module imports no torch."""

import base64
import os
import pickle
import pickletools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mutant_env import InputError
from mutant_env.arrays import Doubles, Floats


@dataclass(frozen=True)
class Normalized:
    """A policy, and the numbers of its `VecNormalize`, which itself may not survive a copy."""

    network: Any
    mean: Doubles
    deviation: Doubles
    clip: float

    def normalize(self, observations: Floats) -> Floats:
        scaled = (observations - self.mean) / self.deviation
        return np.clip(scaled, -self.clip, self.clip).astype(np.float32)


def with_statistics(model: Any, statistics: Any) -> Any:
    """An SB3 model as an agent that sees what it saw under `VecNormalize`.

    `statistics` is the `VecNormalize`, or the file from its `save`. That file is a pickle, which
    this runs, so pass only one that you trust.
    """
    if not hasattr(model, "policy"):
        raise InputError(f"give a model, such as MaskablePPO.load(...), not {model!r:.80}")
    if isinstance(statistics, str | os.PathLike):
        try:
            statistics = pickle.loads(Path(statistics).read_bytes())
        except Exception as error:
            raise InputError(f"cannot read the statistics in {statistics}: {error}") from None
    if not hasattr(statistics, "norm_obs"):
        raise InputError(f"give a VecNormalize or its file, not {statistics!r:.80}")
    if not statistics.norm_obs:
        return model
    moments, shape = statistics.obs_rms, model.observation_space.shape
    if moments.mean.shape != shape:
        raise InputError(f"the statistics have shape {moments.mean.shape}, and the model {shape}")
    deviation = np.sqrt(moments.var + statistics.epsilon)
    return Normalized(model.policy, moments.mean.copy(), deviation, statistics.clip_obs)


class NormalizedError(InputError):
    """A model would play on other observations than it learnt from."""


def check_model(model: Any, name: str) -> None:
    """A model that was loaded from a file has no environment, but still has what it last saw."""
    wrapper = model.get_vec_normalize_env() if hasattr(model, "get_vec_normalize_env") else None
    seen = getattr(model, "_last_obs", None)
    if (wrapper and wrapper.norm_obs) or (isinstance(seen, np.ndarray) and _is_scaled(seen)):
        raise _refusal(name)


def check_saved(data: dict[str, Any], name: str) -> None:
    """The same from a model's file. The array's bytes are lifted out of a pickle that is not run.

    PPO sets `_last_original_obs` only at its first step and DQN sets it with any environment, so
    that it differs from `_last_obs` says nothing.
    """
    pickled = base64.b64decode((data.get("_last_obs") or {}).get(":serialized:", ""))
    values = [value for _, value, _ in pickletools.genops(pickled)] if pickled else []
    array = max(
        (each for each in values if isinstance(each, bytes | bytearray)), key=len, default=b""
    )
    if _is_scaled(np.frombuffer(array, np.float64 if "f8" in values else np.float32)):
        raise _refusal(name)


def _is_scaled(observations: np.ndarray) -> bool:
    """No game's observations go below 0, and normalised ones always do."""
    return bool((observations < 0).any())


def _refusal(name: str) -> NormalizedError:
    return NormalizedError(
        f"'{name}' was trained on normalised observations, as under VecNormalize, and would play "
        "badly on raw ones. Enter a Python file like this, with your own algorithm and paths:\n"
        "  from sb3_contrib import MaskablePPO\n"
        "  from mutant_agents import with_statistics\n"
        '  agent = with_statistics(MaskablePPO.load("model.zip"), "vecnormalize.pkl")\n'
        "The second file comes from VecNormalize.save. In Python, pass the model and the "
        "VecNormalize themselves."
    )
