"""Reading CSV files within size limits, and writing ones that a spreadsheet opens safely."""

import contextlib
import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from mutant_env import InputError
from mutant_env.atomic_files import write_file

# The longest tournament, with 16 seats, writes about 25 GiB.
MAX_TABLE_BYTES = 64 * 2**30
MAX_LINE_LENGTH = 2**17
MAX_COLUMNS = 1000
# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r", "'")


def escape_formula(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_PREFIXES):
        return f"'{cell}"
    return cell


def unescape_formula(cell: str) -> str:
    """Remove the apostrophe that `escape_formula` added."""
    return cell.removeprefix("'")


def write_table(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """Write rows to a CSV file. The first row's keys name the columns."""
    lines = [csv_line(list(rows[0])), *(csv_line(list(row.values())) for row in rows)]
    write_file(path, "\n".join(lines) + "\n")


@contextlib.contextmanager
def open_csv(path: Path) -> Iterator[tuple[list[str], Iterator[list[str]]]]:
    """Open a CSV file, and yield its column names and an iterator over its rows.

    Raises:
        InputError: The file cannot be read, is not UTF-8, or exceeds a limit.
    """
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise csv.Error("it is larger than the limit of 64 GiB")
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = filter(None, csv.reader(_limited_lines(file)))
            columns = next(rows, list[str]())
            if not 2 <= len(columns) <= MAX_COLUMNS:
                raise csv.Error(f"its first line must name 2 to {MAX_COLUMNS} columns, with commas")
            yield columns, rows
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"cannot read {path}: not UTF-8 text; save it as UTF-8") from None
    except csv.Error as error:
        raise InputError(f"cannot read {path}: {error}") from None


def _limited_lines(file: io.TextIOBase) -> Iterator[str]:
    while line := file.readline(MAX_LINE_LENGTH + 1):
        if len(line) > MAX_LINE_LENGTH:
            raise csv.Error("a line is longer than the limit of 128 KiB")
        yield line


def csv_line(cells: Sequence[Any]) -> str:
    """Format one row without its line end. Floats are rounded to six decimals."""
    text = io.StringIO()
    csv.writer(text).writerow(
        round(cell, 6) if isinstance(cell, float) else escape_formula(cell) for cell in cells
    )
    return text.getvalue().removesuffix("\r\n")
