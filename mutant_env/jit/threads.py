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

# Fewer rows are played sooner than they are handed to another thread.
_LEAST_ROWS = 192

Job: TypeAlias = Callable[[], None]
_Endings: TypeAlias = SimpleQueue[BaseException | None]
_Orders: TypeAlias = SimpleQueue[tuple[Job, _Endings]]


def run_in_slices(rows: int, threads: int, work: Callable[[slice], None]) -> None:
    """Call `work` for slices that cover the rows, on this many threads.

    A thread takes the next slice when it is free, so one that wakes late or runs slowly holds up
    no other.
    """
    if threads == 1 or rows < 3 * _LEAST_ROWS:
        work(slice(rows))
        return
    slices = iter(_slices(rows, threads))

    def take_slices() -> None:
        for part in slices:
            work(part)

    run_in_parallel(take_slices, [take_slices] * (threads - 1))


@functools.lru_cache(maxsize=16)
def _slices(rows: int, threads: int) -> list[slice]:
    """Ever smaller, so that there are few, and yet the threads end together."""
    slices, start = [], 0
    while start < rows:
        size = max((rows - start) // (threads + 1), _LEAST_ROWS)
        slices.append(slice(start, start + size))
        start += size
    return slices


def run_in_parallel(own: Job, others: Sequence[Job]) -> None:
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
