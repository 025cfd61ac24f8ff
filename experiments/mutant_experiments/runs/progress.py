"""Progress of long work: a bar in a terminal or a notebook, and a few lines in a log."""

import contextlib
import html
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from rich import progress
from rich.console import Console

from mutant_env.errors import printable

Advance = Callable[[int, str], None]
_SECONDS_BETWEEN_LINES = 30
_SECONDS_BETWEEN_NOTEBOOK_UPDATES = 0.25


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
    if shown and Console().is_jupyter:
        with _notebook_bar(title, total, unit, done) as advance_in_notebook:
            yield advance_in_notebook
        return
    console = _console(shown)
    live = shown and sys.stderr.isatty()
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


@contextlib.contextmanager
def _notebook_bar(title: str, total: int, unit: str, start: int) -> Iterator[Advance]:
    """Show a bar in the running cell, and remove it when the work is done.

    Rich's own bar needs ipywidgets in a notebook, whereas every front end can update a display.
    """
    from IPython import display  # It comes with the notebook's kernel.

    handle: Any = display.DisplayHandle()  # type: ignore[no-untyped-call]
    started_at = updated_at = time.monotonic()

    def content(done: int, note: str) -> dict[str, str]:
        parts = [f"{title}: {done:,} of {total:,} {unit}", printable(note)]
        if start < done < total:
            seconds_left = (time.monotonic() - started_at) * (total - done) / (done - start)
            parts.append(f"{duration_text(seconds_left)} left")
        text = " · ".join(filter(None, parts))
        bar = f'<progress value="{done}" max="{total}"></progress>'
        return {"text/plain": text, "text/html": f"{bar} {html.escape(text)}"}

    def advance(done: int, note: str) -> None:
        nonlocal updated_at
        if time.monotonic() - updated_at >= _SECONDS_BETWEEN_NOTEBOOK_UPDATES:
            updated_at = time.monotonic()
            handle.update(content(done, note), raw=True)

    handle.display(content(start, ""), raw=True)
    yield advance
    # After an error or an interrupt the bar stays, and shows how far the work came.
    handle.update({"text/plain": ""}, raw=True)


def print_status(line: str, shown: bool) -> None:
    """Print one line to standard error, with control codes escaped, if `shown` is true."""
    _console(shown).print(printable(line), soft_wrap=True)


def _console(shown: bool) -> Console:
    return Console(stderr=True, quiet=not shown, force_jupyter=False, markup=False, highlight=False)


def duration_text(seconds: float) -> str:
    """Return a rough duration in words, such as "about 3 minutes"."""
    for unit, length in (("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"about {seconds / length:.0f} {unit}"
    return f"about {seconds:.0f} seconds" if seconds >= 2 else "a second or two"
