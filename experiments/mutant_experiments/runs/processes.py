"""Processes that are quick to start, safe to kill, and never outlive their owner.

A launcher, which is a fresh Python, starts each process. So a process holds nothing of its owner's
memory. The launcher runs no other code, and when its owner is gone, however that came about, it
kills them all. On Linux it imports the slow libraries once, and forks each process from itself.
"""

import codecs
import contextlib
import importlib
import io
import os
import pickle
import pkgutil
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from multiprocessing import Pipe, reduction
from multiprocessing.connection import Connection
from typing import IO, Any, NamedTuple

from mutant_env.errors import InputError, printable
from mutant_experiments.runs.workers.serialization import ONE_THREAD

# On macOS, system libraries such as Metal break in a process that was forked without exec.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
# -P keeps the user's files in the working folder from replacing Python's own modules.
_PYTHON = [sys.executable, "-P", "-m", "mutant_experiments.runs.processes"]
# What a pickled NumPy array or scalar calls.
_NUMPY_BUILDERS = ("dtype", "ndarray", "_frombuffer", "_reconstruct", "scalar")


class _DataUnpickler(pickle.Unpickler):
    """Reads plain data and NumPy arrays. Any other pickle could run code in this process."""

    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] == "numpy" and name in _NUMPY_BUILDERS:
            return super().find_class(module, name)
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data")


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
        """Read any message from the owner."""
        return pickle.loads(self.connection.recv_bytes())

    def receive_data(self) -> Any:
        """Read a message from a process that runs a user's code.

        Raises:
            pickle.UnpicklingError: It holds more than plain data and arrays.
        """
        return _DataUnpickler(io.BytesIO(self.connection.recv_bytes())).load()


class Process(NamedTuple):
    pid: int
    line: Line


class Launcher:
    """Starts and stops processes.

    Args:
        server: A function, as "module:name", that prepares a process. It returns the function
            that the process then runs with its end of the line.
        silent: Whether to drop what the processes print. Otherwise it goes to standard error,
            with its control codes escaped.
    """

    def __init__(self, server: str, silent: bool) -> None:
        self._control, theirs = Pipe()
        self._running: set[Process] = set()
        path = os.pathsep.join(each or "." for each in sys.path)
        with theirs:
            output = "silent" if silent else "shown"
            self._launcher = subprocess.Popen(
                [*_PYTHON, START_METHOD, server, str(theirs.fileno()), output],
                bufsize=0,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
                env=os.environ | ONE_THREAD | {"PYTHONPATH": path, "PYTHONHASHSEED": "0"},
                start_new_session=True,  # A signal for the owner's group must leave it to tidy up.
            )
        self._relay = threading.Thread(target=_relay, args=[self._launcher.stdout], daemon=True)
        self._relay.start()

    def start(self, libraries: Sequence[str] = ()) -> Process:
        """Start a process. A launcher that forks first imports `libraries`, for all to share."""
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
        self._relay.join(timeout=1)  # A daemon that an agent started may hold the pipe open.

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


def _relay(output: IO[bytes]) -> None:
    """Copy what the processes print to standard error, as text that a terminal does not obey."""
    decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")
    with output:
        while chunk := output.read(2**16):
            # Reading must go on without a standard error, or a full pipe would block an agent.
            with contextlib.suppress(OSError, ValueError):
                print(printable(decoder.decode(chunk)), end="", file=sys.stderr, flush=True)


def _launch(control: Connection, method: str, server: str, output: str) -> None:
    """Run the launcher: start and kill processes on request, until the owner is gone."""
    # Spawned processes gain from this too, since it fills Numba's cache before their clocks run.
    serve = pkgutil.resolve_name(server)()
    running: set[int] = set()
    try:
        while True:
            if isinstance(request := control.recv(), int):
                running.remove(request)
                control.send(_end(request))
                continue
            with Connection(reduction.recv_handle(control)) as connection:
                if method == "fork":
                    pid = _fork(serve, connection, control, request, output)
                else:
                    pid = _spawn(server, connection, output)
            running.add(pid)
            control.send(pid)
    except (EOFError, ConnectionError):
        pass
    finally:
        for pid in running:
            _end(pid)


def _fork(
    serve: Callable[[Line], None],
    connection: Connection,
    control: Connection,
    libraries: Sequence[str],
    output: str,
) -> int:
    for library in libraries:
        importlib.import_module(library)
    if (pid := os.fork()) == 0:
        control.close()
        _serve(serve, connection, output)
    os.setpgid(pid, pid)
    return pid


def _spawn(server: str, connection: Connection, output: str) -> int:
    os.set_inheritable(connection.fileno(), True)
    command = [*_PYTHON, "serve", server, str(connection.fileno()), output]
    return os.posix_spawn(sys.executable, command, os.environ, setpgroup=0)


def _serve(serve: Callable[[Line], None], connection: Connection, output: str) -> None:
    """Run a started process. This never returns."""
    try:
        os.set_inheritable(connection.fileno(), False)
        if output == "silent":
            for descriptor in (1, 2):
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


def _main(role: str, server: str, descriptor: str, output: str) -> None:
    """`role` is a launcher's start method, or "serve" for a process that a launcher spawned."""
    connection = Connection(int(descriptor))
    os.set_inheritable(connection.fileno(), False)
    if role == "serve":
        _serve(pkgutil.resolve_name(server)(), connection, output)
    else:
        _launch(connection, role, server, output)
    os._exit(0)  # Unloading the libraries would keep the owner waiting.


if __name__ == "__main__":
    _main(*sys.argv[1:])
