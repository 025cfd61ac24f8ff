"""What every command returns, and how it is written to its run's folder."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Self

from mutant_env.atomic_files import write_json
from mutant_experiments.reports import Report
from mutant_experiments.runs.csv_files import write_table
from mutant_experiments.runs.folders import read_run_record

Rows = list[dict[str, Any]]


class Result(ABC):
    folder: Path

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints, and results.json holds."""

    @abstractmethod
    def tables(self) -> dict[str, Rows]:
        """By the stem of their CSV files."""

    @abstractmethod
    def report(self) -> Report: ...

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
