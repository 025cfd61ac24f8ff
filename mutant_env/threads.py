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

# The calling thread plays about this many rows before another has woken up.
_HEAD_START = 512

Job: TypeAlias = Callable[[], None]
_Endings: TypeAlias = SimpleQueue[BaseException | None]
_Orders: TypeAlias = SimpleQueue[tuple[Job, _Endings]]


def share_rows(rows: int, threads: int, work: Callable[[slice], None]) -> None:
    """Call `work` for slices that cover the rows, one on each thread."""
    share = (rows - _HEAD_START) // threads
    if threads == 1 or share < 1:
        work(slice(rows))
        return
    own = rows - share * (threads - 1)
    others = [functools.partial(work, slice(at, at + share)) for at in range(own, rows, share)]
    run_together(functools.partial(work, slice(own)), others)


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
