"""A run's folder, read into pandas."""

import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from mutant_env import InputError
from mutant_experiments.runs.csv_files import from_text, reading
from mutant_experiments.runs.folders import read_run_record

# These hold names, which stay text even if they look like "007" or "NA".
_TEXT = re.compile(
    r"name|opponent|source|setting|other|folder|variant|level|measure|drawbacks|wanted|found|tables?|[a-z]+_\d+"
)


@dataclass(frozen=True)
class Run:
    """Each table is also an attribute, as in `run.games` and `run.summary`."""

    folder: Path
    # From run.json: the kind, command, seed, versions and config.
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
    """Games that lie in folders within it come as one table, with a column `folder`."""
    folder = Path(folder)
    record = read_run_record(folder)
    tables = {path.stem: _read(path) for path in sorted(folder.glob("*.csv"))}
    if inner := sorted(folder.glob("*/**/games.csv")):
        places = [path.parent.relative_to(folder).as_posix() for path in inner]
        games = [_read(path).assign(folder=at) for path, at in zip(inner, places, strict=True)]
        tables["games"] = pd.concat(games, ignore_index=True)
    return Run(folder, record, tables)


def _read(path: Path) -> pd.DataFrame:
    with reading(path) as (columns, _):
        texts = [name for name in columns if _TEXT.fullmatch(name)]
    blanks = {name: [""] for name in columns if name not in texts}
    types = dict.fromkeys(texts, str)
    try:
        # Rows with a cell too many would otherwise shift every column, or lose that cell.
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            table = pd.read_csv(
                path, dtype=types, keep_default_na=False, na_values=blanks, index_col=False
            )
    except (ValueError, OverflowError, pd.errors.ParserWarning) as error:
        raise InputError(f"cannot read {path}: {error}") from None
    if list(table.columns) != columns:
        raise InputError(f"cannot read {path}: each column needs a name of its own")
    for column in texts:
        # As categories, each name is mapped once, and not once a row.
        names = table[column].astype("category")
        table[column] = names.map(from_text, na_action="ignore").astype(str)
    return table
