"""The global random generators of Python, NumPy and torch, which users' agents may draw on.

All threads of a process share them, so runs take turns with them. Our own code never draws on them.
"""

import contextlib
import random
import sys
import threading
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

_LOCK = threading.RLock()


@contextlib.contextmanager
def borrow_global_rngs() -> Iterator[None]:
    """Lock the global generators for the block, and restore their states afterwards."""
    with _LOCK:
        restore = _snapshot()
        try:
            yield
        finally:
            restore()


def seed_global_rngs(seed: int) -> None:
    """Seed all the global generators."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)
        for gpu in _gpus_in_use():
            torch.cuda.default_generators[gpu].manual_seed(seed)


class GlobalRngStates:
    """One run's private states of the global generators, which it swaps in while it works."""

    def __init__(self, seed: int) -> None:
        self._restore: Callable[[], None] = partial(seed_global_rngs, seed)

    @contextlib.contextmanager
    def swapped_in(self) -> Iterator[None]:
        """Make the global generators go on from where this run last left them."""
        with borrow_global_rngs():
            self._restore()
            yield
            self._restore = _snapshot()


def _snapshot() -> Callable[[], None]:
    """Return a function that sets the global generators back to their present states."""
    python_state = random.getstate()
    numpy_state = np.random.get_state()  # noqa: NPY002
    generators = []
    if torch := sys.modules.get("torch"):
        generators = [torch.default_generator]
        generators += [torch.cuda.default_generators[gpu] for gpu in _gpus_in_use()]
    states = [generator.get_state() for generator in generators]

    def restore() -> None:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
        for generator, state in zip(generators, states, strict=True):
            generator.set_state(state)

    return restore


def _gpus_in_use() -> range:
    cuda = sys.modules["torch"].cuda
    return range(cuda.device_count() if cuda.is_initialized() else 0)
