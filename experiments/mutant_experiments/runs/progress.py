"""Progress on standard error: a bar in a terminal or notebook, and a few lines in a log."""

import contextlib
import importlib.util
import sys
import time
from collections.abc import Callable, Iterator

from rich import progress
from rich.console import Console

from mutant_env.errors import printable

Advance = Callable[[int, str], None]
_SECONDS_BETWEEN_LINES = 30


@contextlib.contextmanager
def progress_bar(
    title: str, total: int, unit: str, shown: bool, done: int = 0
) -> Iterator[Advance]:
    """Show progress for the length of the block.

    Args:
        title: The text before the bar.
        total: How many units the whole job has.
        unit: What is counted, such as "games".
        shown: Whether to show anything.
        done: How many units are finished at the start.

    Yields:
        A function `advance(done, note)`, to call with the number of units finished so far.
    """
    title = printable(title)
    # In a notebook, a bar needs ipywidgets.
    console = _console(shown, None if importlib.util.find_spec("ipywidgets") else False)
    live = shown and (console.is_jupyter or sys.stderr.isatty())
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(20),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        progress.TextColumn("{task.fields[note]}", markup=False),
        console=console,
        disable=not live,
        redirect_stdout=False,
    )
    task = bar.add_task(title, total=total, completed=done, note="")
    last_printed_at = time.monotonic()

    def advance(done: int, note: str) -> None:
        nonlocal last_printed_at
        note = printable(note)
        bar.update(task, completed=done, note=note)
        if not live and time.monotonic() - last_printed_at > _SECONDS_BETWEEN_LINES:
            last_printed_at = time.monotonic()
            console.print(f"{title}: {done:,} of {total:,} {unit}  {note}", soft_wrap=True)

    with bar if live else contextlib.nullcontext():
        yield advance


def print_status(line: str, shown: bool) -> None:
    """Print one line to standard error, with control codes escaped, if `shown` is true."""
    _console(shown, jupyter=False).print(printable(line), soft_wrap=True)


def _console(shown: bool, jupyter: bool | None) -> Console:
    return Console(
        stderr=True, quiet=not shown, force_jupyter=jupyter, markup=False, highlight=False
    )


def duration_text(seconds: float) -> str:
    """Return a rough duration in words, such as "about 3 minutes"."""
    for unit, length in (("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"about {seconds / length:.0f} {unit}"
    return f"about {seconds:.0f} seconds" if seconds >= 2 else "a second or two"
