"""The command's standard streams: results alone on standard output, and pipes that may close."""

import errno
import io
import os
import sys
from typing import Any, TextIO


def claim_streams() -> None:
    """From here on, only `sys.stdout` leads to standard output.

    Descriptor 1 leads to standard error for good, since a C library empties its buffer as late as
    the exit.
    """
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass  # A stream that was closed from the start now leads nowhere.
    os.close(spare)
    # A name may not fit the terminal's encoding.
    sys.stdout = _stream(os.dup(1), sys.stdout, "replace")
    sys.stderr = _stream(2, sys.stderr, "backslashreplace")
    os.dup2(2, 1)


def _stream(descriptor: int, usual: TextIO | None, errors: str) -> TextIO:
    encoding = usual.encoding if usual else "utf-8"
    if os.isatty(descriptor):
        return open(descriptor, "w", 1, encoding, errors, closefd=False)
    file = io.BufferedWriter(_Outlet(descriptor, "w", closefd=False))
    return io.TextIOWrapper(file, encoding, errors, line_buffering=True)


class _Outlet(io.FileIO):
    """A reader that has seen enough, as `head` does, changes neither the work nor the status."""

    def write(self, content: Any, /) -> int:
        try:
            return super().write(content)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second.
                raise
            return len(content)
