"""SB3 models that were trained on normalised observations. This module imports no torch."""

import base64
import os
import pickle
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
        """Standardise and clip observations, as `VecNormalize` did in training."""
        scaled = (observations - self.mean) / self.deviation
        return np.clip(scaled, -self.clip, self.clip).astype(np.float32)


def with_statistics(model: Any, statistics: Any) -> Any:
    """Make an SB3 model play on observations that are normalised as they were in its training.

    Args:
        model: An SB3 model, such as `MaskablePPO.load("model.zip")`.
        statistics: Its `VecNormalize`, or the file from that object's `save`. The file is a
            pickle, which this runs, so pass only one that you trust.

    Returns:
        An object to enter wherever an agent is taken.

    Raises:
        InputError: An argument is of another kind, the file cannot be read, or the statistics
            have another shape than the model's observations.

    Example:
        >>> model = MaskablePPO.load("model.zip")  # doctest: +SKIP
        >>> agent = with_statistics(model, "vecnormalize.pkl")  # doctest: +SKIP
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
    moments = statistics.obs_rms
    shape = model.observation_space.shape
    if moments.mean.shape != shape:
        raise InputError(f"the statistics have shape {moments.mean.shape}, and the model {shape}")
    deviation = np.sqrt(moments.var + statistics.epsilon)
    return Normalized(model.policy, moments.mean.copy(), deviation, statistics.clip_obs)


class NormalizedError(InputError):
    """A model would play on other observations than it learnt from."""


def check_model(model: Any, name: str) -> None:
    """Raise `NormalizedError` if a model was trained on normalised observations.

    A loaded model has no environment, but it still has its last observations.
    """
    wrapper = model.get_vec_normalize_env() if hasattr(model, "get_vec_normalize_env") else None
    last_observations = getattr(model, "_last_obs", None)
    if (wrapper and wrapper.norm_obs) or (
        isinstance(last_observations, np.ndarray) and not _is_raw(last_observations)
    ):
        raise _normalized_error(name)


def check_saved(data: dict[str, Any], name: str) -> None:
    """Do the same as `check_model` for the JSON in a model's file, without unpickling.

    The file records normalisation only in its last observations. They are a pickled array, whose
    values lie whole among the pickle's bytes. So if they are raw, some offset shows raw values.
    """
    content = base64.b64decode((data.get("_last_obs") or {}).get(":serialized:", ""))
    space = data["observation_space"]
    dtype, (size,) = np.dtype(space["dtype"]), space["_shape"]
    # The rest of the pickle is shorter than one observation.
    rows, rest = divmod(len(content), size * dtype.itemsize)
    windows = (np.frombuffer(content, dtype, rows * size, offset) for offset in range(rest + 1))
    if not any(map(_is_raw, windows)):
        raise _normalized_error(name)


def _is_raw(observations: np.ndarray) -> bool:
    """No game's observations go below 0, and normalised ones always do."""
    return bool((observations >= 0).all())


def _normalized_error(name: str) -> NormalizedError:
    return NormalizedError(
        f"'{name}' was trained on normalised observations, as under VecNormalize, and would play "
        "badly on raw ones. Enter a Python file like this, with your own algorithm and paths:\n"
        "  from sb3_contrib import MaskablePPO\n"
        "  from mutant_agents import with_statistics\n"
        '  agent = with_statistics(MaskablePPO.load("model.zip"), "vecnormalize.pkl")\n'
        "The second file comes from VecNormalize.save. In Python, pass the model and the "
        "VecNormalize themselves."
    )
