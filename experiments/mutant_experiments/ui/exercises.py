"""The checks of the course's exercises."""

import contextlib
import re
import traceback
from collections.abc import Iterator

_LIBRARY = re.compile(r"(site-packages|mutant_(env|agents|experiments))[/\\]")


@contextlib.contextmanager
def check() -> Iterator[None]:
    """Around assertions: say whether they hold, and let the rest of the notebook run either way."""
    try:
        yield
    except Exception as error:
        # A tournament wraps the error of an agent.
        if isinstance(error.__cause__ or error, NotImplementedError):
            print("Not answered yet.")
            return
        frames = traceback.extract_tb(error.__traceback__)[1:]
        own = [frame for frame in frames if not _LIBRARY.search(frame.filename)] or frames
        fault = error if isinstance(error, AssertionError) else f"{type(error).__name__}: {error}"
        print(f"Not right yet. {fault}".strip(), f"    at: {own[-1].line}", sep="\n")
    else:
        print("Right.")
