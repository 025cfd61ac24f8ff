"""Running tasks on Ray. Code and weights are sent with the work, so no disk need be shared."""

import collections
import contextlib
import importlib
import logging
import math
import socket
import sys
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import mutant_agents
import mutant_env
from mutant_agents.loading.pickles import dumps_with_user_code
from mutant_env.errors import InputError, needs_extra
from mutant_env.jit.compiling import fingerprint, package_folder
from mutant_experiments.runs.workers.serialization import (
    ATTEMPTS,
    lost_worker_error,
    pickling_error_message,
    run_pickled,
)

with needs_extra("ray"):
    import ray
    from ray import exceptions

    from mutant_experiments.runs.workers.loopback import on_loopback

TaskResult = TypeVar("TaskResult")
_SECONDS_TO_CONNECT = 10
# A task ended without a result through no exception of its own, and may succeed if it runs again.
_WORKER_LOST_ERRORS = (
    exceptions.WorkerCrashedError,
    exceptions.NodeDiedError,
    exceptions.LocalRayletDiedError,
    exceptions.OutOfMemoryError,
    exceptions.ObjectLostError,
)


def check_address(address: str | None) -> None:
    """Raise `InputError` if nothing listens at the address, which Ray would try for minutes."""
    if address in (None, "auto"):
        return
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if not parts.hostname or not parts.port:
            raise ValueError("expected HOST:PORT or auto")
        socket.create_connection((parts.hostname, parts.port), _SECONDS_TO_CONNECT).close()
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Ray cluster at {address}: {error}") from None


def run(
    work: Callable[[int], TaskResult],
    tasks: Sequence[int],
    workers: int | None,
    address: str | None,
    devices: Mapping[int, str],
) -> Generator[tuple[int, TaskResult], None, None]:
    """Yield each task with its result, in any order. A task whose worker dies is run again."""
    if not tasks:
        return
    pickled_work = _pickle_work(work)
    waiting = collections.deque(tasks)
    running: dict[Any, int] = {}
    failures: collections.Counter[int] = collections.Counter()
    max_in_memory = math.inf
    with connected(workers, address):
        work_ref = ray.put(pickled_work)
        driver_fingerprint = _source_fingerprint()
        submitters = {device: _task_submitter(device) for device in {"cpu", *devices.values()}}
        try:
            while True:
                # Spare tasks keep the cores busy, and let a cluster that scales see the demand.
                max_running = workers or 2 * int(ray.cluster_resources().get("CPU", 1)) + 1
                while waiting and len(running) < min(max_running, max_in_memory):
                    task = waiting.popleft()
                    submit = submitters[devices.get(task, "cpu")]
                    running[submit(work_ref, task, driver_fingerprint)] = task
                if not running:
                    return
                for result_ref in ray.wait(list(running), timeout=1)[0]:
                    task = running.pop(result_ref)
                    try:
                        result = _task_result(result_ref)
                    except _WORKER_LOST_ERRORS as error:
                        failures[task] += 1
                        if failures[task] == ATTEMPTS:
                            raise lost_worker_error(task) from None
                        if isinstance(error, exceptions.OutOfMemoryError):
                            max_in_memory = max(len(running), 1)
                        waiting.appendleft(task)
                    else:
                        yield task, result
        finally:
            for unfinished in running:
                ray.cancel(unfinished, force=True)


def _task_submitter(device: str) -> Any:
    """Return a function that submits a task to Ray, with a GPU if `device` calls for one.

    Ray hides the GPUs from a task that asks for none, or lets all tasks crowd the first.
    """
    has_gpus = ray.cluster_resources().get("GPU", 0) >= 1
    if device == "cuda" and not has_gpus:
        raise InputError("training.device is cuda, but the Ray cluster has no GPU; use auto")
    gpus = int(has_gpus and device in ("cuda", "auto"))
    folder = str(Path.cwd())

    def run_task(work: bytes, task: int, driver_fingerprint: str) -> Any:
        # Ray puts the driver's working folder first on a worker's path, where a user's file would
        # hide a library. This function is nested, so it travels by value and runs before imports.
        if __name__ not in sys.modules and folder in sys.path:
            sys.path.remove(folder)
            sys.path.append(folder)
        return importlib.import_module(__name__)._run_task(work, task, driver_fingerprint)

    # With any other `max_retries`, Ray retries for ever a task that its memory monitor kills.
    remote: Any = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=0, scheduling_strategy="SPREAD")
    return remote(run_task).remote


@contextlib.contextmanager
def connected(workers: int | None, address: str | None) -> Iterator[None]:
    """Start or join Ray for the block. A Ray that is already running is used and left running."""
    if ray.is_initialized():
        yield
        return
    options: dict[str, Any] = {} if address else {"num_cpus": workers, "include_dashboard": False}
    if sys.platform == "darwin" and not address:
        options["num_gpus"] = 0  # Ray counts Apple's GPU, which `auto` does not take.
    with contextlib.nullcontext() if address else on_loopback():
        try:
            ray.init(address or "local", logging_level=logging.ERROR, **options)
        except (ConnectionError, RuntimeError, ValueError) as error:
            raise InputError(f"cannot use Ray at {address or 'this machine'}: {error}") from error
        try:
            yield
        finally:
            ray.shutdown()


def _pickle_work(work: Callable[[int], Any]) -> bytes:
    """Pickle the work, with the user's modules by value, since a worker may lack their files."""
    try:
        return dumps_with_user_code(work)
    except Exception as error:
        raise InputError(pickling_error_message(error)) from error


def _source_fingerprint() -> str:
    return fingerprint(package_folder(mutant_env), package_folder(mutant_agents))


def _run_task(work: bytes, task: int, driver_fingerprint: str) -> Any:
    if driver_fingerprint != _source_fingerprint():
        raise InputError(
            f"the Ray node {socket.gethostname()} has another version of mutant-env, which might "
            "play other games; install the same one on every node"
        )
    return run_pickled(work, task)


def _task_result(result_ref: Any) -> Any:
    """Fetch a task's result, and unwrap the errors that a user can act on."""
    try:
        return ray.get(result_ref)
    except exceptions.RayTaskError as error:
        if isinstance(error.cause, InputError | OSError):
            raise error.cause from None
        if "ModuleNotFoundError" in str(error):
            cause = str(error).strip().splitlines()[-1]
            raise InputError(f"a Ray node lacks a package ({cause}); install it there") from None
        raise
