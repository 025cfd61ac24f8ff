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
_PYTHON_COMMAND = [sys.executable, "-P", "-m", "mutant_experiments.runs.processes"]
# What a pickled NumPy array or scalar calls.
_NUMPY_BUILDERS = ("dtype", "ndarray", "_frombuffer", "_reconstruct", "scalar")


class _DataUnpickler(pickle.Unpickler):
    """Reads plain data and NumPy arrays. Any other pickle could run code in this process."""

    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] == "numpy" and name in _NUMPY_BUILDERS:
            return super().find_class(module, name)
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data")


class Channel:
    """One end of a connection between two processes, which carries pickled messages.

    `Connection`'s own `send` and `poll` take five times as long.
    """

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._poller = select.poll()
        self._poller.register(connection, select.POLLIN)

    def send(self, message: Any) -> None:
        """Send a message to the other end."""
        self.connection.send_bytes(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))

    def wait(self, seconds: float) -> bool:
        """Wait up to `seconds`, and return whether a message came or the other end closed."""
        return bool(self._poller.poll(1000 * seconds))

    def receive(self) -> Any:
        """Receive any pickled message. Use it only for those from the owner, who is trusted."""
        return pickle.loads(self.connection.recv_bytes())

    def receive_data(self) -> Any:
        """Read a message from a process that runs a user's code.

        Raises:
            pickle.UnpicklingError: It holds more than plain data and arrays.
        """
        return _DataUnpickler(io.BytesIO(self.connection.recv_bytes())).load()


class Process(NamedTuple):
    """A started process, and the owner's end of the channel to it."""

    pid: int
    channel: Channel


class ProcessLauncher:
    """Starts and stops processes.

    Args:
        server: A function, as "module:name", that prepares a process. It returns the function
            that the process then runs with its end of the channel.
        silent: Whether to drop what the processes print. Otherwise it goes to standard error,
            with its control codes escaped.
    """

    def __init__(self, server: str, silent: bool) -> None:
        self._control, child_end = Pipe()
        self._running: set[Process] = set()
        path = os.pathsep.join(entry or "." for entry in sys.path)
        with child_end:
            output_mode = "silent" if silent else "shown"
            self._launcher = subprocess.Popen(
                [*_PYTHON_COMMAND, START_METHOD, server, str(child_end.fileno()), output_mode],
                bufsize=0,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[child_end.fileno()],
                env=os.environ | ONE_THREAD | {"PYTHONPATH": path, "PYTHONHASHSEED": "0"},
                start_new_session=True,  # A signal for the owner's group must leave it to tidy up.
            )
        self._relay_thread = threading.Thread(
            target=_relay_output, args=[self._launcher.stdout], daemon=True
        )
        self._relay_thread.start()

    def start(self, libraries: Sequence[str] = ()) -> Process:
        """Start a process. A launcher that forks first imports `libraries`, for all to share."""
        owner_end, child_end = Pipe()
        with child_end:
            process = Process(self._request(list(libraries), child_end), Channel(owner_end))
        self._running.add(process)
        return process

    def stop(self, process: Process) -> int:
        """Kill a process and its children, and return its exit status or minus its signal."""
        self._running.remove(process)
        with process.channel.connection:
            return self._request(process.pid)

    def close(self) -> None:
        """Kill all running processes, and wait for the launcher to end."""
        for process in self._running:
            _kill(process.pid)
            process.channel.connection.close()
        self._running.clear()
        self._control.close()
        self._launcher.wait()
        self._relay_thread.join(timeout=1)  # A daemon that an agent started may hold the pipe open.

    def _request(self, request: Any, handle: Connection | None = None) -> int:
        """Ask the launcher to kill a process or to start one.

        A pid kills that process, and returns its status. A list of libraries starts a process that
        is given `handle`, and returns its pid.
        """
        try:
            self._control.send(request)
            if handle:
                reduction.send_handle(self._control, handle.fileno(), self._launcher.pid)
            return int(self._control.recv())
        except (EOFError, OSError):
            raise InputError(
                "the process that starts the agents has ended; memory may have run out"
            ) from None


def _relay_output(pipe: IO[bytes]) -> None:
    """Copy what the processes print to standard error, as text that a terminal does not obey."""
    decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")
    with pipe:
        while chunk := pipe.read(2**16):
            # Reading must go on without a standard error, or a full pipe would block an agent.
            with contextlib.suppress(OSError, ValueError):
                print(printable(decoder.decode(chunk)), end="", file=sys.stderr, flush=True)


def _run_launcher(control: Connection, method: str, server: str, output_mode: str) -> None:
    """Run the launcher: start and kill processes on request, until the owner is gone."""
    # Spawned processes gain from this too, since it fills Numba's cache before their clocks run.
    serve = pkgutil.resolve_name(server)()
    running: set[int] = set()
    try:
        while True:
            if isinstance(request := control.recv(), int):
                running.remove(request)
                control.send(_kill_and_wait(request))
                continue
            with Connection(reduction.recv_handle(control)) as connection:
                if method == "fork":
                    pid = _fork(serve, connection, control, request, output_mode)
                else:
                    pid = _spawn(server, connection, output_mode)
            running.add(pid)
            control.send(pid)
    except (EOFError, ConnectionError):
        pass
    finally:
        for pid in running:
            _kill_and_wait(pid)


def _fork(
    serve: Callable[[Channel], None],
    connection: Connection,
    control: Connection,
    libraries: Sequence[str],
    output_mode: str,
) -> int:
    for library in libraries:
        importlib.import_module(library)
    if (pid := os.fork()) == 0:
        control.close()
        _run_child(serve, connection, output_mode)
    os.setpgid(pid, pid)
    return pid


def _spawn(server: str, connection: Connection, output_mode: str) -> int:
    os.set_inheritable(connection.fileno(), True)
    command = [*_PYTHON_COMMAND, "serve", server, str(connection.fileno()), output_mode]
    return os.posix_spawn(sys.executable, command, os.environ, setpgroup=0)


def _run_child(serve: Callable[[Channel], None], connection: Connection, output_mode: str) -> None:
    """Run a started process. This never returns."""
    try:
        os.set_inheritable(connection.fileno(), False)
        if output_mode == "silent":
            for descriptor in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        sys.stdout = sys.stderr  # It is not buffered, so a kill loses nothing.
        serve(Channel(connection))
    finally:
        os._exit(1)


def _kill_and_wait(pid: int) -> int:
    _kill(pid)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _kill(pid: int) -> None:
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            kill(pid, signal.SIGKILL)


def _main(role: str, server: str, descriptor: str, output_mode: str) -> None:
    """Run this module as a launcher, or as a process that a launcher spawned.

    `role` is the launcher's start method, or "serve" for a spawned process.
    """
    connection = Connection(int(descriptor))
    os.set_inheritable(connection.fileno(), False)
    if role == "serve":
        _run_child(pkgutil.resolve_name(server)(), connection, output_mode)
    else:
        _run_launcher(connection, role, server, output_mode)
    os._exit(0)  # Unloading the libraries would keep the owner waiting.


if __name__ == "__main__":
    _main(*sys.argv[1:])
