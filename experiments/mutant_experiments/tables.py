"""CSV files that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mutant_env.arrays import Bools, Records
from mutant_env.files import atomic_file, write_file
from mutant_experiments.matches import side_shares
from mutant_experiments.schedule import Schedule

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


def _line(cells: Sequence[Any]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(round(c, 6) if isinstance(c, float) else as_text(c) for c in cells)
    return text.getvalue().removesuffix("\r\n")
