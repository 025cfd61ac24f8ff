"""Loading a run's results as pandas tables."""

import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from mutant_env import InputError
from mutant_experiments.runs.csv_files import open_csv, unescape_formula
from mutant_experiments.runs.folders import read_run_record

# These columns hold names, which stay text even if they look like "007" or "NA".
_TEXT_COLUMNS = re.compile(
    r"name|opponent|teammate|source|setting|start|other|folder|variant|level|measure|drawbacks|wanted|found|tables?|[a-z]+_\d+"
)


@dataclass(frozen=True)
class Run:
    """A stored run's record and result tables, as `load_run` returns them.

    Each table is also an attribute, as in `run.games` and `run.summary`.

    Attributes:
        folder: The run's folder.
        record: The content of run.json: the kind, command, seed, versions and config.
        tables: A DataFrame for each CSV file, by the file's name without its ending.
    """

    folder: Path
    record: dict[str, Any] = field(repr=False)
    tables: dict[str, pd.DataFrame] = field(repr=False)

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables: dict[str, pd.DataFrame] = vars(self).get("tables", {})
        if name not in tables:
            raise AttributeError(f"this run has no table '{name}'; it has {', '.join(tables)}")
        return tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]


def load_run(folder: str | Path) -> Run:
    """Load a run's results as pandas tables.

    Args:
        folder: The folder that a command wrote.

    Returns:
        The run, with a table for each CSV file. If its games lie in subfolders, as a suite's do,
            they come as one table `games` with a column `folder`.

    Raises:
        InputError: The folder is not a run's, or one of its files is damaged.

    Example:
        >>> run = load_run("runs/first")  # doctest: +SKIP
        >>> run.summary[["name", "win_rate"]]  # doctest: +SKIP
    """
    folder = Path(folder)
    record = read_run_record(folder)
    tables = {path.stem: _read(path) for path in sorted(folder.glob("*.csv"))}
    if game_files := sorted(folder.glob("*/**/games.csv")):
        games = [
            _read(path).assign(folder=path.parent.relative_to(folder).as_posix())
            for path in game_files
        ]
        tables["games"] = pd.concat(games, ignore_index=True)
    return Run(folder, record, tables)


def _read(path: Path) -> pd.DataFrame:
    """Read a CSV file. Columns of names stay text, and other empty cells become NaN."""
    with open_csv(path) as (columns, _):
        text_columns = [name for name in columns if _TEXT_COLUMNS.fullmatch(name)]
    na_values = {name: [""] for name in columns if name not in text_columns}
    dtypes = dict.fromkeys(text_columns, str)
    try:
        # Rows with a cell too many would otherwise shift every column, or lose that cell.
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            table = pd.read_csv(
                path, dtype=dtypes, keep_default_na=False, na_values=na_values, index_col=False
            )
    except (ValueError, OverflowError, pd.errors.ParserWarning) as error:
        raise InputError(f"cannot read {path}: {error}") from None
    if list(table.columns) != columns:
        raise InputError(f"cannot read {path}: each column needs a name of its own")
    for column in text_columns:
        # As categories, each name is mapped once, and not once a row.
        names = table[column].astype("category")
        table[column] = names.map(unescape_formula, na_action="ignore").astype(str)
    return table
