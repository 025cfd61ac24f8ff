"""Running numbered tasks in parallel, on this machine's cores or on Ray."""

import contextlib
import multiprocessing
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import loky

from mutant_env.errors import InputError, check_choice, check_integer, option
from mutant_env.parsing.model import lower_case
from mutant_experiments.runs.workers import local

TaskResult = TypeVar("TaskResult")
BACKENDS = ("local", "ray")


@dataclass(frozen=True)
class Workers:
    """A pool of worker processes, which are started only while tasks run.

    Attributes:
        count: The number of workers. None means one a core, of this machine or of the cluster.
        backend: "local" or "ray".
        address: The Ray cluster to join. With None, Ray starts on this machine.
    """

    count: int | None = None
    backend: str = "local"
    address: str | None = None

    @classmethod
    def from_options(cls, count: int | None, backend: str | None, address: str | None) -> Self:
        """Check a user's options, and return their pool. An address alone means Ray."""
        default_backend = "ray" if address else "local"
        backend = check_choice("backend", lower_case(backend or default_backend), BACKENDS)
        if backend == "ray":
            from mutant_experiments.runs.workers import cluster

            cluster.check_address(address)
        elif address:
            raise InputError(f"an address is for a Ray cluster; use {option('backend', 'ray')}")
        count = None if count is None else check_integer("workers", count, 1, 1024)
        return cls(count, backend, address)

    @property
    def shares_disk(self) -> bool:
        """Whether the workers are sure to see this process's files."""
        return self.backend == "local"

    @property
    def cores(self) -> int:
        """The number of cores to assume in estimates of time. A cluster may well have more."""
        local_cores = int(loky.cpu_count())
        requested = self.count or local_cores
        return requested if self.address else min(requested, local_cores)

    def connected(self) -> contextlib.AbstractContextManager[None]:
        """Return a context manager that keeps Ray running between calls of `run`."""
        from mutant_experiments.runs.workers import cluster

        return cluster.connected(self.count, self.address)

    def run(
        self,
        work: Callable[[int], TaskResult],
        tasks: Sequence[int],
        devices: Mapping[int, str] | None = None,
    ) -> Generator[tuple[int, TaskResult], None, None]:
        """Run `work` on each task. Closing the generator stops the workers.

        Args:
            work: A function from a task's number to its result. It is pickled for other processes.
            tasks: The numbers of the tasks.
            devices: The torch device of each task that is not for the CPU. On Ray, "cuda" gets a
                GPU, and so does "auto" if there are any.

        Yields:
            Each task with its result, in any order.
        """
        if self.backend == "ray":
            from mutant_experiments.runs.workers import cluster

            return cluster.run(work, tasks, self.count, self.address, devices or {})
        return local.run(work, tasks, self.count or int(loky.cpu_count()))


def in_worker() -> bool:
    """Return whether this is a local worker process, and not the main one."""
    return multiprocessing.current_process().name != "MainProcess"
