"""Processes that are quick to start, safe to kill, and never outlive their owner.

A launcher, which is a fresh Python, imports the slow libraries once and then forks each process
from itself. So a process holds nothing of its owner's memory. The launcher runs no other code, and
when its owner is gone, however that came about, it kills them all.
"""

import contextlib
import importlib
import os
import pickle
import pkgutil
import select
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from multiprocessing import Pipe, reduction
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from mutant_env.errors import InputError
from mutant_experiments.runs.workers.shipping import ONE_THREAD


class Line:
    """One end of a connection. `Connection`'s own `send` and `poll` take five times as long."""

    def __init__(self, connection: Connection) -> None:
        self.connection, self._poller = connection, select.poll()
        self._poller.register(connection, select.POLLIN)

    def send(self, message: Any) -> None:
        self.connection.send_bytes(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))

    def wait(self, seconds: float) -> bool:
        """Whether there is something to receive, or the other end has closed."""
        return bool(self._poller.poll(1000 * seconds))

    def receive(self) -> Any:
        return pickle.loads(self.connection.recv_bytes())


class Process(NamedTuple):
    pid: int
    line: Line


class Launcher:
    """`server` names a function as "module:name". The launcher calls it once, and each process
    then runs what it returned, with its end of the line."""

    def __init__(self, server: str, silent: bool) -> None:
        self._control, theirs = Pipe()
        self._running: set[Process] = set()
        path = os.pathsep.join(each or "." for each in sys.path)
        with theirs:
            self._launcher = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, server, str(theirs.fileno()), str(+silent)],
                stdin=subprocess.DEVNULL,
                stdout=2,
                pass_fds=[theirs.fileno()],
                env=os.environ | ONE_THREAD | {"PYTHONPATH": path, "PYTHONHASHSEED": "0"},
                start_new_session=True,  # A signal for the owner's group must leave it to tidy up.
            )

    def start(self, libraries: Sequence[str] = ()) -> Process:
        """The launcher first imports `libraries`, so that all later processes share them."""
        ours, theirs = Pipe()
        with theirs:
            process = Process(self._ask(list(libraries), theirs), Line(ours))
        self._running.add(process)
        return process

    def stop(self, process: Process) -> int:
        """Kill it with all that it has started. Returns its status, or minus its signal."""
        self._running.remove(process)
        with process.line.connection:
            return self._ask(process.pid)

    def close(self) -> None:
        for process in self._running:
            _kill(process.pid)
            process.line.connection.close()
        self._running.clear()
        self._control.close()
        self._launcher.wait()

    def _ask(self, request: Any, handle: Connection | None = None) -> int:
        try:
            self._control.send(request)
            if handle:
                reduction.send_handle(self._control, handle.fileno(), self._launcher.pid)
            return int(self._control.recv())
        except (EOFError, OSError):
            raise InputError(
                "the process that starts the agents has ended; memory may have run out"
            ) from None


def _launch(control: Connection, serve: Callable[[Line], None], silent: bool) -> None:
    running: set[int] = set()
    try:
        while True:
            if isinstance(request := control.recv(), int):
                running.remove(request)
                control.send(_end(request))
                continue
            with Connection(reduction.recv_handle(control)) as connection:
                for library in request:
                    importlib.import_module(library)
                if (pid := os.fork()) == 0:
                    _become(serve, connection, control, silent)
            running.add(pid)
            os.setpgid(pid, pid)
            control.send(pid)
    except (EOFError, ConnectionError):
        pass
    finally:
        for pid in running:
            _end(pid)


def _become(
    serve: Callable[[Line], None], connection: Connection, control: Connection, silent: bool
) -> None:
    try:
        control.close()
        os.set_inheritable(connection.fileno(), False)
        for descriptor in (1, 2) if silent else ():
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        sys.stdout = sys.stderr  # It is not buffered, so a kill loses nothing.
        serve(Line(connection))
    finally:
        os._exit(1)


def _end(pid: int) -> int:
    _kill(pid)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _kill(pid: int) -> None:
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            kill(pid, signal.SIGKILL)


if __name__ == "__main__":
    _, _server, _descriptor, _silent = sys.argv
    _launch(Connection(int(_descriptor)), pkgutil.resolve_name(_server)(), _silent == "1")
    os._exit(0)  # Unloading the libraries would keep the owner waiting.
