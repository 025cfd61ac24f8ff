"""What the `mutant` command prints, and the status with which it exits."""

import contextlib
import json
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TextIO

import typer

if TYPE_CHECKING:
    from mutant_experiments.runs.results import Result


@contextlib.contextmanager
def reporting(as_json: bool) -> Iterator[Callable[["Result"], None]]:
    """Run a command under `exit_on_error`, and print its result as a report or as JSON.

    Yields:
        A function that the command calls with its result, which is printed when the block ends.
    """
    results: list[Result] = []
    out = sys.stdout
    # Whatever a user's agent prints must stay out of the results.
    with exit_on_error(), contextlib.redirect_stdout(sys.stderr):
        yield results.append
        try:
            if as_json:
                print(json.dumps(results[0].to_dict()), file=out)
            else:
                _print_result(results[0], out)
            out.flush()
        except OSError as error:
            # What is still buffered would fail again as Python exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), out.fileno())
            error.filename = "standard output"
            error.add_note(f"The results are in {results[0].folder}")
            raise


@contextlib.contextmanager
def exit_on_error() -> Iterator[None]:
    """Turn a user's mistake into a message and exit status 2, and Ctrl-C into status 130."""
    from mutant_env.errors import InputError, MissingExtraError, under_command

    try:
        with under_command(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print_text(f"Warning: {message}")
            yield
    except (InputError, MissingExtraError, OSError) as error:
        print_text("\n".join([f"Error: {_error_message(error)}", *getattr(error, "__notes__", [])]))
        raise typer.Exit(2) from None
    except SystemExit as stop:
        print_text(f"Error: an agent called exit({stop.code!r:.80})")
        raise typer.Exit(2) from None
    except KeyboardInterrupt as interrupt:
        print_text(" ".join(["Interrupted.", *getattr(interrupt, "__notes__", [])]))
        raise typer.Exit(130) from None


def print_text(text: str, file: TextIO | None = None) -> None:
    """Print a text that may quote a user's, to standard error unless `file` is given."""
    from mutant_env.errors import printable

    print(printable(text), file=file or sys.stderr)


def _error_message(error: Exception) -> str:
    """Describe an error in one line, without Python's "[Errno N]"."""
    from mutant_experiments.runs.folders import is_disk_full

    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    if is_disk_full(error):
        return f"cannot write {error.filename or 'a file'}: {error.strerror}. Free some space."
    return f"{error.filename}: {error.strerror}" if error.filename else error.strerror


def _print_result(result: "Result", out: TextIO) -> None:
    from mutant_experiments.reports.terminal import print_report

    print_report(result.report(), out)
    print_text(f"\nThe report is {result.folder / 'report.html'}", out)
    if any(result.folder.rglob("tensorboard")):
        print_text(f"For all curves, run: tensorboard --logdir {result.folder}", out)
