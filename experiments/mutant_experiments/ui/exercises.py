"""The checks of the course's exercises."""

import contextlib
import re
import traceback
from collections.abc import Iterator

_LIBRARY_PATH = re.compile(r"(site-packages|mutant_(env|agents|experiments))[/\\]")


@contextlib.contextmanager
def check() -> Iterator[None]:
    """Run an exercise's assertions, and print whether they hold instead of raising.

    The rest of a notebook therefore runs either way. It prints "Right.", "Not answered yet." for a
    `NotImplementedError`, or "Not right yet." with the error and the line that raised it.

    Yields:
        Nothing. Put the assertions in the `with` block.

    Example:
        >>> with check():
        ...     assert 1 + 1 == 2
        Right.
    """
    try:
        yield
    except Exception as error:
        # A tournament wraps the error of an agent.
        if isinstance(error.__cause__ or error, NotImplementedError):
            print("Not answered yet.")
            return
        frames = traceback.extract_tb(error.__traceback__)[1:]
        user_frames = [
            frame for frame in frames if not _LIBRARY_PATH.search(frame.filename)
        ] or frames
        message = error if isinstance(error, AssertionError) else f"{type(error).__name__}: {error}"
        print(f"Not right yet. {message}".strip(), f"    at: {user_frames[-1].line}", sep="\n")
    else:
        print("Right.")
