"""CSV files that a spreadsheet opens safely."""

import contextlib
import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mutant_env import InputError
from mutant_env.arrays import Bools, Records
from mutant_env.deals import MAX_SEED
from mutant_env.files import atomic_file, write_file
from mutant_experiments.matches import side_shares
from mutant_experiments.schedule import Schedule

# The longest tournament, with 16 seats, writes about 25 GiB.
MAX_TABLE_BYTES = 64 * 2**30
MAX_LINE_LENGTH, MAX_COLUMNS = 2**17, 1000
_GAMES_AT_ONCE = 100_000
# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA = ("=", "+", "-", "@", "\t", "\r", "'")


def as_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run. `from_text` takes it off."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA) else cell


def from_text(cell: str) -> str:
    return cell.removeprefix("'")


def write_table(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    lines = [_line(list(rows[0])), *(_line(list(row.values())) for row in rows)]
    write_file(path, "\n".join(lines) + "\n")


def write_games(
    path: Path, schedule: Schedule, names: Sequence[str], outcomes: Records, played: Bools
) -> None:
    """One row a played game. Cells that repeat are formatted once."""
    seats = range(len(schedule.sides))
    header = ["game", "deal", *(f"agent_{seat}" for seat in seats)]
    header += [*(f"win_share_{seat}" for seat in seats), "finished", "rounds", "decisions"]
    cycle = np.arange(min(len(schedule.lineups) * schedule.rotations, schedule.games))
    seatings = [_line([names[agent] for agent in row]) for row in schedule.seating_of(cycle)]
    endings = {}
    for winners in np.unique(outcomes["winners"]).tolist():
        shares = side_shares(winners, schedule.rotations)[list(schedule.sides)]
        endings[winners] = ",".join([*(f"{share:.6g}" for share in shares), str(int(winners > 0))])
    with atomic_file(path) as file:
        file.write(f"{_line(header)}\n".encode())
        for start in range(0, len(outcomes), _GAMES_AT_ONCE):
            games = start + np.flatnonzero(played[start : start + _GAMES_AT_ONCE])
            columns = games.tolist(), schedule.deal_of(games).tolist(), outcomes[games].tolist()
            lines = (
                f"{game},{deal},{seatings[game % len(cycle)]},{endings[winners]},"
                f"{rounds},{decisions}\n"
                for game, deal, (winners, rounds, decisions) in zip(*columns, strict=True)
            )
            file.write("".join(lines).encode())


def columns_of(path: Path) -> list[str]:
    with _reading(path) as (columns, _):
        return columns


def row_of_game(path: Path, number: int) -> dict[str, str]:
    """From a games.csv. Its deal is a valid number, and its other cells are unchecked text."""
    with _reading(path) as (columns, rows):
        for cells in rows:
            row = dict(zip(columns, cells, strict=False))
            deal = row.get("deal", "") if row.get("game") == str(number) else ""
            if deal.isdecimal() and len(deal) < 20 and int(deal) <= MAX_SEED:
                return row
    raise InputError(f"{path} has no row with game {number} and its deal")


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[tuple[list[str], Iterator[list[str]]]]:
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise csv.Error("it is larger than the limit of 64 GiB")
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = filter(None, csv.reader(_lines(file)))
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


def _lines(file: io.TextIOBase) -> Iterator[str]:
    while line := file.readline(MAX_LINE_LENGTH + 1):
        if len(line) > MAX_LINE_LENGTH:
            raise csv.Error("a line is longer than the limit of 128 KiB")
        yield line


def _line(cells: Sequence[Any]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(round(c, 6) if isinstance(c, float) else as_text(c) for c in cells)
    return text.getvalue().removesuffix("\r\n")
