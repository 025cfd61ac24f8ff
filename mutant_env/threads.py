"""Running a few jobs at once, each of which takes well under a millisecond.

At that scale the futures of `ThreadPoolExecutor` are a large part of the time, so this uses bare
queues.
"""

import functools
import os
import threading
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import TypeAlias

Job: TypeAlias = Callable[[], None]
_Endings: TypeAlias = SimpleQueue[BaseException | None]
_Orders: TypeAlias = SimpleQueue[tuple[Job, _Endings]]


def run_together(own: Job, others: Sequence[Job]) -> None:
    """Run `own` here and each other job on a thread. Wait for all, even if one raises."""
    orders = _start_threads(len(others), os.getpid())
    endings: _Endings = SimpleQueue()
    for job in others:
        orders.put((job, endings))
    try:
        own()
    finally:
        errors = [endings.get() for _ in others]
    for error in errors:
        if error is not None:
            raise error


@functools.cache
def _start_threads(count: int, process: int) -> _Orders:
    """Keyed on the process too, since threads do not survive a fork."""
    orders: _Orders = SimpleQueue()

    def serve() -> None:
        while True:
            _run(*orders.get())

    for _ in range(count):
        threading.Thread(target=serve, name="mutant-batch", daemon=True).start()
    return orders


def _run(job: Job, endings: _Endings) -> None:
    try:
        job()
        endings.put(None)
    except BaseException as error:
        endings.put(error)
