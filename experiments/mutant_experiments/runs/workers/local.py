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

Answer = TypeVar("Answer")
# Without this, a Python that loky starts looks for modules in the working folder first, and would
# run a user's random.py in place of the library's.
_SAFE_PATH = "PYTHONSAFEPATH"


def run(
    work: Callable[[int], Answer], tasks: Sequence[int], workers: int
) -> Generator[tuple[int, Answer], None, None]:
    """This process is one of the workers, and the others take tasks only once they have started.
    So a short job never waits for them."""
    waiting: queue.SimpleQueue[int] = queue.SimpleQueue()
    finished: queue.SimpleQueue[tuple[int, Any, BaseException | None]] = queue.SimpleQueue()
    for task in tasks:
        waiting.put(task)
    others = min(workers, len(tasks)) - 1
    packed = _pack(work) if others > 0 else None
    if packed:
        _start_resource_trackers()
    helpers = [_Helper(packed, waiting, finished) for _ in range(others)] if packed else []
    try:
        for _ in tasks:
            if finished.empty() and (own := _take(waiting)) is not None:
                yield own, work(own)
                continue
            task, result, error = finished.get()
            if error is not None:
                raise error
            yield task, result
    finally:
        for helper in helpers:
            helper.stop()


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


def _pack(work: Callable[[int], Any]) -> bytes | None:
    try:
        return bytes(cloudpickle.dumps(work))
    except Exception as error:
        warnings.warn(f"using one core, as {serialization.cannot_ship(error)}", stacklevel=2)
        return None


def _take(waiting: queue.SimpleQueue[int]) -> int | None:
    try:
        return waiting.get_nowait()
    except queue.Empty:
        return None


class _Helper:
    """One spawned process, fed by a thread, and replaced if it dies."""

    def __init__(
        self,
        work: bytes,
        waiting: queue.SimpleQueue[int],
        finished: queue.SimpleQueue[Any],
    ) -> None:
        self._work, self._waiting, self._finished = work, waiting, finished
        self._lock, self._stopped = threading.Lock(), False
        self._process: Any = None
        self._thread = threading.Thread(target=self._feed, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            if self._process:
                self._process.shutdown(kill_workers=True)
        self._thread.join()

    def _feed(self) -> None:
        try:
            self._run(None)
        except BaseException:
            return  # The main process does the work, and meets any real fault itself.
        while not self._stopped and (task := _take(self._waiting)) is not None:
            try:
                self._finished.put((task, self._run(task), None))
            except BaseException as error:
                self._finished.put((task, None, error))

    def _run(self, task: int | None) -> Any:
        for _ in range(serialization.ATTEMPTS):
            try:
                with self._lock:
                    if self._stopped:
                        return None
                    self._process = self._process or loky.ProcessPoolExecutor(
                        1,
                        env=serialization.ONE_THREAD | {_SAFE_PATH: "1"},
                        initializer=_follow_parent,
                        initargs=(os.getpid(),),
                    )
                    future = self._process.submit(serialization.run_shipped, self._work, task)
                return future.result()
            except loky.BrokenProcessPool:
                self._process = None
        raise serialization.lost_worker(task or 0)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the main process, and end with it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.pop(_SAFE_PATH, None)  # An agent's own scripts may import their neighbours.

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
