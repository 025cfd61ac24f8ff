"""What both kinds of worker share."""

import functools
from typing import Any

import cloudpickle

from mutant_env.errors import InputError

# How often a task may lose its worker before that counts as the task's own fault.
ATTEMPTS = 3
# Workers share the cores, so their numeric libraries must not each claim all of them.
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",  # Apple's Accelerate, which NumPy uses on macOS.
}


def run_shipped(work: bytes, task: int | None) -> Any:
    """With no task, this only imports what the work needs."""
    function = _unpacked(work)
    return None if task is None else function(task)


@functools.lru_cache(maxsize=1)
def _unpacked(work: bytes) -> Any:
    return cloudpickle.loads(work)


def cannot_ship(error: Exception) -> str:
    return (
        f"an agent cannot be sent to other processes ({error}); "
        "enter a function that builds it, with nothing but plain data outside that function"
    )


def lost_worker(task: int) -> InputError:
    return InputError(
        f"a worker died {ATTEMPTS} times on part {task}; an agent may be crashing it, or memory "
        "may have run out"
    )
