"""Where numbered tasks run: on this machine's cores, or on Ray."""

import contextlib
import multiprocessing
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import loky

from mutant_env.errors import InputError, check_choice, check_integer, option
from mutant_env.parsing.model import lower_case
from mutant_experiments.runs.workers import local

Answer = TypeVar("Answer")
BACKENDS = ("local", "ray")


@dataclass(frozen=True)
class Workers:
    # None means one a core, of this machine or of the cluster.
    count: int | None = None
    backend: str = "local"
    address: str | None = None

    @classmethod
    def from_options(cls, count: int | None, backend: str | None, address: str | None) -> Self:
        """Check a user's choice. An address alone means Ray."""
        usual = "ray" if address else "local"
        backend = check_choice("backend", lower_case(backend or usual), BACKENDS)
        if backend == "ray":
            from mutant_experiments.runs.workers import cluster

            cluster.check_address(address)
        elif address:
            raise InputError(f"an address is for a Ray cluster; use {option('backend', 'ray')}")
        count = None if count is None else check_integer("workers", count, 1, 1024)
        return cls(count, backend, address)

    @property
    def shares_disk(self) -> bool:
        return self.backend == "local"

    @property
    def cores(self) -> int:
        """For guessing how long work takes. A cluster may well have more."""
        here = int(loky.cpu_count())
        return self.count or here if self.address else min(self.count or here, here)

    def connected(self) -> contextlib.AbstractContextManager[None]:
        """Keeps Ray running between calls of `run`."""
        from mutant_experiments.runs.workers import cluster

        return cluster.connected(self.count, self.address)

    def run(
        self,
        work: Callable[[int], Answer],
        tasks: Sequence[int],
        devices: Mapping[int, str] | None = None,
    ) -> Generator[tuple[int, Answer], None, None]:
        """Yield each task with its answer, in any order. Closing this stops the workers.

        On Ray, a task whose device is "cuda" gets a GPU, and so does "auto" if there are any.
        """
        if self.backend == "ray":
            from mutant_experiments.runs.workers import cluster

            return cluster.run(work, tasks, self.count, self.address, devices or {})
        return local.run(work, tasks, self.count or int(loky.cpu_count()))


def in_worker() -> bool:
    """Whether this is one of the extra local processes."""
    return multiprocessing.current_process().name != "MainProcess"
