"""Running pickled work, and the limits and errors that local and Ray workers share."""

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


def run_pickled(work: bytes, task: int | None) -> Any:
    """Unpickle a function, and run it on a task. With no task, only import what it needs."""
    function = _unpickle(work)
    return None if task is None else function(task)


@functools.lru_cache(maxsize=1)
def _unpickle(work: bytes) -> Any:
    return cloudpickle.loads(work)


def pickling_error_message(error: Exception) -> str:
    """Explain that an agent could not be pickled, and how to fix that."""
    return (
        f"an agent cannot be sent to other processes ({error}); "
        "enter a function that builds it, with nothing but plain data outside that function"
    )


def lost_worker_error(task: int) -> InputError:
    """Return the error for a task whose worker died on every attempt."""
    return InputError(
        f"a worker died {ATTEMPTS} times on part {task}; an agent may be crashing it, or memory "
        "may have run out"
    )
