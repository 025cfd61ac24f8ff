"""games.csv: one row for each game of a tournament or a study."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mutant_env import InputError
from mutant_env.arrays import Bools, Ints, Records
from mutant_env.atomic_files import atomic_file
from mutant_env.deals import MAX_SEED
from mutant_experiments.evaluation.contest_records import write_contests
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.schedule import SelfPlaySchedule
from mutant_experiments.runs.csv_files import csv_line, open_csv
from mutant_experiments.stats.scores import side_shares

_GAMES_PER_WRITE = 100_000


class PlayedContest(NamedTuple):
    """A contest, with an outcome record for each of its games."""

    contest: Contest
    outcomes: Records
    # Which of its games have been played; None for all.
    done: Bools | None = None
    # Columns that say which contest it is, where a file has several.
    labels: Mapping[str, Any] = {}


def write_games(folder: Path, contests: Sequence[PlayedContest]) -> None:
    """Write the folder's games.csv and contests.json. Games are numbered across contests."""
    write_contests(folder, [played.contest for played in contests])
    seats = max(played.contest.rules.players for played in contests)
    # Rules with other effects have other counts.
    counts = dict.fromkeys(
        name for played in contests for name in played.outcomes.dtype.names or ()
    )
    del counts["winners"]
    first_game = 0
    with atomic_file(folder / "games.csv") as file:
        for played in contests:
            for start in range(0, len(played.outcomes), _GAMES_PER_WRITE):
                games = np.arange(start, min(start + _GAMES_PER_WRITE, len(played.outcomes)))
                if played.done is not None:
                    games = games[played.done[games]]
                columns = {"game": first_game + games} | _columns(
                    played, games, seats, list(counts)
                )
                row_format = ",".join(["%s"] * len(columns)) + "\n"
                rows = zip(*(column.tolist() for column in columns.values()), strict=True)
                header = "" if file.tell() else ",".join(columns) + "\n"
                file.write((header + "".join(row_format % cells for cells in rows)).encode())
            first_game += len(played.outcomes)


def read_game_row(path: Path, number: int) -> dict[str, str]:
    """Return a game's row of a games.csv. Its deal is checked, and its other cells are not."""
    with open_csv(path) as (columns, rows):
        for cells in rows:
            row = dict(zip(columns, cells, strict=False))
            deal = row.get("deal", "") if row.get("game") == str(number) else ""
            if deal.isdecimal() and len(deal) < 20 and int(deal) <= MAX_SEED:
                return row
    raise InputError(f"{path} has no row with game {number} and its deal")


def _columns(
    played: PlayedContest, games: Ints, seats: int, counts: Sequence[str]
) -> dict[str, NDArray[Any]]:
    """Return the CSV columns of some games, empty for seats and counts that the contest lacks.

    Text that repeats is formatted only once, for speed.
    """
    contest = played.contest
    schedule = contest.schedule
    outcomes = played.outcomes[games]
    empty = np.full(len(games), "")
    self_play = isinstance(schedule, SelfPlaySchedule)
    columns: dict[str, NDArray[Any]] = {"deal": schedule.deal_numbers(games)}
    columns |= {key: _cells([label]).repeat(len(games)) for key, label in played.labels.items()}
    if not self_play:
        names = _cells(contest.names)[schedule.seating(games)]
        columns |= {f"agent_{seat}": names[:, seat] for seat in range(seats)}
    winners, winners_index = np.unique(outcomes["winners"], return_inverse=True)
    shares = side_shares(winners, schedule.rotations)
    columns |= {f"win_share_{seat}": empty for seat in range(seats)}
    for seat, side in enumerate(schedule.sides):
        cells = [share if self_play else f"{share:.6g}" for share in shares[:, side].tolist()]
        columns[f"win_share_{seat}"] = _cells(cells)[winners_index]
    columns["finished"] = (outcomes["winners"] > 0).astype(np.int8)
    own_counts = outcomes.dtype.names or ()
    columns |= {name: outcomes[name] if name in own_counts else empty for name in counts}
    for role in contest.rules.roles():
        for name in [name for name in columns if name.rpartition("_")[0] == role.name]:
            seated = int(name.rpartition("_")[2]) < len(schedule.sides)
            columns[name] = _cells(role.values)[outcomes[name]] if seated else empty
    return columns


def _cells(values: Sequence[Any]) -> NDArray[np.object_]:
    return np.array([csv_line([value]) for value in values], object)
