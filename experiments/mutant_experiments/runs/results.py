"""The base class of what every command returns, and how it is saved in its run's folder."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Self

from mutant_env.atomic_files import write_json
from mutant_experiments.reports import Report
from mutant_experiments.runs.csv_files import write_table
from mutant_experiments.runs.folders import read_run_record

Rows = list[dict[str, Any]]


class Result(ABC):
    """What a command that writes a run returns.

    In a notebook, a result displays as its report.

    Attributes:
        folder: The run's folder, in which the result is saved.
    """

    folder: Path

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain data.

        Returns:
            What `--json` prints and results.json holds.
        """

    @abstractmethod
    def tables(self) -> dict[str, Rows]:
        """Return the result's tables.

        Returns:
            For each CSV file's name without its ending, the rows as dicts from column to value.
        """

    @abstractmethod
    def report(self) -> Report:
        """Return the report that is printed and saved as a page."""

    def save(self) -> Self:
        """Write the tables, the JSON and, last of all, the report."""
        from mutant_experiments.reports.page import write_report

        for name, rows in self.tables().items():
            if rows:
                write_table(self.folder / f"{name}.csv", rows)
        write_json(self.folder / "results.json", self.to_dict())
        write_report(self.folder, self.report(), read_run_record(self.folder))
        return self

    def _repr_html_(self) -> str:
        from mutant_experiments.reports.page import html_fragment

        return html_fragment(self.report())
