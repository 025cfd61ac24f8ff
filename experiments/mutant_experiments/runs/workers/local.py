"""Spreading numbered tasks over this process and others on the same machine."""

import os
import queue
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Sequence
from multiprocessing import resource_tracker
from typing import Any, TypeVar

import cloudpickle
import loky
from loky.backend import resource_tracker as loky_tracker

from mutant_experiments.runs.workers import serialization

TaskResult = TypeVar("TaskResult")
# Without this, a Python that loky starts looks for modules in the working folder first, and would
# run a user's random.py in place of the library's.
_SAFE_PATH = "PYTHONSAFEPATH"


def run(
    work: Callable[[int], TaskResult], tasks: Sequence[int], workers: int
) -> Generator[tuple[int, TaskResult], None, None]:
    """Yield each task with its result, in any order.

    This process is one of the workers, and the others take tasks only once they have started. So a
    short job never waits for them.
    """
    waiting: queue.SimpleQueue[int] = queue.SimpleQueue()
    finished: queue.SimpleQueue[tuple[int, Any, BaseException | None]] = queue.SimpleQueue()
    for task in tasks:
        waiting.put(task)
    extra_workers = min(workers, len(tasks)) - 1
    pickled_work = _pickle_work(work) if extra_workers > 0 else None
    processes = []
    if pickled_work:
        _start_resource_trackers()
        processes = [_WorkerProcess(pickled_work, waiting, finished) for _ in range(extra_workers)]
    try:
        for _ in tasks:
            if finished.empty() and (local_task := _next_task(waiting)) is not None:
                yield local_task, work(local_task)
                continue
            task, result, error = finished.get()
            if error is not None:
                raise error
            yield task, result
    finally:
        for process in processes:
            process.stop()


def _start_resource_trackers() -> None:
    """Start the processes that loky would start by itself, but with `_SAFE_PATH`."""
    was_set = _SAFE_PATH in os.environ
    os.environ.setdefault(_SAFE_PATH, "1")
    try:
        loky_tracker.ensure_running()
        if os.name == "posix":
            resource_tracker.ensure_running()
    finally:
        if not was_set:
            os.environ.pop(_SAFE_PATH, None)


def _pickle_work(work: Callable[[int], Any]) -> bytes | None:
    """Pickle the work. If that fails, warn and return None, so that it runs in this process."""
    try:
        return bytes(cloudpickle.dumps(work))
    except Exception as error:
        warnings.warn(
            f"using one core, as {serialization.pickling_error_message(error)}", stacklevel=2
        )
        return None


def _next_task(waiting: queue.SimpleQueue[int]) -> int | None:
    try:
        return waiting.get_nowait()
    except queue.Empty:
        return None


class _WorkerProcess:
    """One spawned process, fed by a thread, and replaced if it dies."""

    def __init__(
        self,
        work: bytes,
        waiting: queue.SimpleQueue[int],
        finished: queue.SimpleQueue[Any],
    ) -> None:
        self._work, self._waiting, self._finished = work, waiting, finished
        self._lock = threading.Lock()
        self._stopped = False
        self._executor: Any = None
        self._thread = threading.Thread(target=self._feed, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            if self._executor:
                self._executor.shutdown(kill_workers=True)
        self._thread.join()

    def _feed(self) -> None:
        """Start the process, and hand it waiting tasks until there are none."""
        try:
            self._run(None)
        except BaseException:
            return  # The main process does the work, and meets any real fault itself.
        while not self._stopped and (task := _next_task(self._waiting)) is not None:
            try:
                self._finished.put((task, self._run(task), None))
            except BaseException as error:
                self._finished.put((task, None, error))

    def _run(self, task: int | None) -> Any:
        """Run a task in the process, which is restarted if it dies. None only starts it."""
        for _ in range(serialization.ATTEMPTS):
            try:
                with self._lock:
                    if self._stopped:
                        return None
                    self._executor = self._executor or loky.ProcessPoolExecutor(
                        1,
                        env=serialization.ONE_THREAD | {_SAFE_PATH: "1"},
                        initializer=_init_worker,
                        initargs=(os.getpid(),),
                    )
                    future = self._executor.submit(serialization.run_pickled, self._work, task)
                return future.result()
            except loky.BrokenProcessPool:
                self._executor = None
        raise serialization.lost_worker_error(task or 0)


def _init_worker(parent: int) -> None:
    """Leave Ctrl-C to the main process, and end with it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.pop(_SAFE_PATH, None)  # An agent's own scripts may import their neighbours.

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
