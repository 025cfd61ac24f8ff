"""An exit status that can be trusted, whatever an agent does to its process.

Nothing inside a process can catch `os._exit(0)`, a C library's `exit` or a crash. So the command
runs in a child, which leaves word when it ends in order, and the parent only waits.
"""

import contextlib
import mmap
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, NoReturn

# Ctrl-C in a terminal reaches the child twice: at once, and through the parent.
_SECONDS_OF_ECHO = 0.5


def run_guarded(command: Callable[[], None]) -> None:
    if sys.platform == "win32":  # It has no fork, so only Python's own way out is covered.
        leave = os._exit
        os._exit = lambda status: leave(_ended_early(f"with status {status}"))
        command()
        return
    # Whether the command came to its end, and with what status.
    word, (lifeline, held) = mmap.mmap(-1, 2), os.pipe()
    if child := os.fork():
        _wait_for(child, word)
    os.close(held)
    threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupter())
    status = 1
    try:
        command()
        status = 0
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else 1
        raise
    except KeyboardInterrupt:
        sys.exit(status := 130)
    finally:
        word[:] = bytes([True, status % 256])


def _wait_for(child: int, word: mmap.mmap) -> NoReturn:
    def pass_on(number: int, _: Any) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(child, number)

    stops = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    for number in stops:
        signal.signal(number, pass_on)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if word[0]:
        os._exit(word[1])
    if -status in (*stops, signal.SIGKILL):  # The shell should see that it was killed.
        for number in stops:
            signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(-status)
    how = f"with status {status}" if status >= 0 else f"({signal.strsignal(-status)})"
    os._exit(_ended_early(how))


def _ended_early(how: str) -> int:
    print(
        f"Error: the process ended {how} before the work was done; an agent or one of its "
        "libraries may have ended it. A run can go on with --resume --out FOLDER",
        file=sys.stderr,
    )
    return 2


def _end_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)  # Nothing is ever written, so this returns when the parent is gone.
    os.kill(os.getpid(), signal.SIGKILL)


def _interrupter() -> Callable[[int, Any], None]:
    last = -float("inf")

    def interrupt(number: int, _: Any) -> None:
        nonlocal last
        if time.monotonic() - last > _SECONDS_OF_ECHO:
            last = time.monotonic()
            raise KeyboardInterrupt

    return interrupt
