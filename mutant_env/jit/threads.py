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
_MIN_ROWS_PER_SLICE = 192

Job: TypeAlias = Callable[[], None]
_ResultQueue: TypeAlias = SimpleQueue[BaseException | None]
_JobQueue: TypeAlias = SimpleQueue[tuple[Job, _ResultQueue]]


def run_in_slices(rows: int, threads: int, work: Callable[[slice], None]) -> None:
    """Call `work` for slices that cover the rows, on this many threads.

    A thread takes the next slice when it is free, so one that wakes late or runs slowly holds up
    no other.
    """
    if threads == 1 or rows < 3 * _MIN_ROWS_PER_SLICE:
        work(slice(rows))
        return
    slices = iter(_shrinking_slices(rows, threads))

    def take_slices() -> None:
        for row_slice in slices:
            work(row_slice)

    run_in_parallel(take_slices, [take_slices] * (threads - 1))


@functools.lru_cache(maxsize=16)
def _shrinking_slices(rows: int, threads: int) -> list[slice]:
    """Split the rows into ever smaller slices: there are few, yet the threads end together."""
    slices, start = [], 0
    while start < rows:
        size = max((rows - start) // (threads + 1), _MIN_ROWS_PER_SLICE)
        slices.append(slice(start, start + size))
        start += size
    return slices


def run_in_parallel(main_job: Job, other_jobs: Sequence[Job]) -> None:
    """Run `main_job` here, and each other job on a worker. Wait for all, even if one raises."""
    jobs = _start_threads(len(other_jobs), os.getpid())
    results: _ResultQueue = SimpleQueue()
    for job in other_jobs:
        jobs.put((job, results))
    try:
        main_job()
    finally:
        errors = [results.get() for _ in other_jobs]
    for error in errors:
        if error is not None:
            raise error


@functools.cache
def _start_threads(count: int, process_id: int) -> _JobQueue:
    """Start worker threads, and return the queue that they take jobs from.

    The cache is keyed on the process too, since threads do not survive a fork.
    """
    jobs: _JobQueue = SimpleQueue()

    def serve() -> None:
        while True:
            _run_job(*jobs.get())

    for _ in range(count):
        threading.Thread(target=serve, name="mutant-batch", daemon=True).start()
    return jobs


def _run_job(job: Job, results: _ResultQueue) -> None:
    """Run a job, and put its exception, or None, into the queue."""
    try:
        job()
        results.put(None)
    except BaseException as error:
        results.put(error)
