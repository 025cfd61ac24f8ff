"""The command's standard streams: results alone on standard output, and pipes that may close."""

import errno
import io
import os
import sys
from typing import Any, TextIO


def redirect_standard_streams() -> None:
    """Replace the standard streams, so that only `sys.stdout` reaches standard output.

    File descriptor 1 points at standard error from here on. It is never restored, because a C
    library may flush its buffer as late as the exit.
    """
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass  # A stream that was closed from the start now leads nowhere.
    os.close(spare)
    # A name may not fit the terminal's encoding.
    sys.stdout = _open_stream(os.dup(1), sys.stdout, "replace")
    sys.stderr = _open_stream(2, sys.stderr, "backslashreplace")
    os.dup2(2, 1)


def _open_stream(descriptor: int, original: TextIO | None, errors: str) -> TextIO:
    """Open a line-buffered text stream on a descriptor, in the encoding of `original`."""
    encoding = original.encoding if original else "utf-8"
    if os.isatty(descriptor):
        return open(descriptor, "w", 1, encoding, errors, closefd=False)
    file = io.BufferedWriter(_BrokenPipeTolerantFile(descriptor, "w", closefd=False))
    return io.TextIOWrapper(file, encoding, errors, line_buffering=True)


class _BrokenPipeTolerantFile(io.FileIO):
    """A file that ignores a closed pipe, so that `| head` changes neither work nor status."""

    def write(self, content: Any, /) -> int:
        try:
            return super().write(content)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second.
                raise
            return len(content)
