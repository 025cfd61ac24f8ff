"""The global random generators of Python, NumPy and torch, which users' agents and SB3 draw on."""

import contextlib
import random
import sys
from collections.abc import Iterator

import numpy as np


@contextlib.contextmanager
def borrowed_generators() -> Iterator[None]:
    """Put them back afterwards, so that a notebook's own draws are not disturbed."""
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    torch = sys.modules.get("torch")
    try:
        with torch.random.fork_rng(_gpus_in_use()) if torch else contextlib.nullcontext():
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)
        for gpu in _gpus_in_use():
            torch.cuda.default_generators[gpu].manual_seed(seed)


def _gpus_in_use() -> range:
    cuda = sys.modules["torch"].cuda
    return range(cuda.device_count() if cuda.is_initialized() else 0)
