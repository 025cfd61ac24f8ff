"""The result of `mutant compare`: its tables, its figures and its report."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from mutant_env.atomic_files import write_file
from mutant_experiments.reports import Curves, Report, Section, Table, TableFigure
from mutant_experiments.reports.formatting import (
    join_with_and,
    percent_text,
    reward_text,
    rules_text,
)
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.baseline_results import BaselineResults
from mutant_experiments.studies.stored_experiments import StoredSetting

_TABLES = ("summary", "curve", "exploitability")


@dataclass(frozen=True)
class GameComparison:
    """The settings that played one set of rules, and so share a table and its figures.

    Attributes:
        settings: Each setting of the user's experiments, by its name in the figures.
        baselines: The shipped baselines that are shown beside those, in the same form.
        shipped: The baselines' results under these rules, if there are any and they are wanted.
        why_not: For each of the user's settings, why it cannot be ranked with the baselines. It has
            no entries if the baselines are not wanted.
        notes: What else the reader must know, a paragraph each.
    """

    settings: dict[str, StoredSetting]
    baselines: dict[str, StoredSetting] = field(default_factory=dict)
    shipped: BaselineResults | None = None
    why_not: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def shown(self) -> dict[str, StoredSetting]:
        """The user's settings, and then the baselines."""
        return self.settings | self.baselines

    @property
    def first(self) -> StoredSetting:
        """Any one setting, for the rules and opponents that all of them share."""
        return next(iter(self.shown.values()))

    @property
    def game(self) -> str:
        """The baselines' name for these rules, or an empty text."""
        return self.shipped.game if self.shipped else ""

    def tables(self) -> dict[str, Rows]:
        """Return this game's rows of each CSV file."""
        tables: dict[str, Rows] = {name: [] for name in _TABLES}
        for name, setting in self.shown.items():
            tables["summary"].append(self._summary_row(name, setting))
            for table, points in (
                ("curve", setting.curve),
                ("exploitability", setting.exploitability),
            ):
                tables[table] += [
                    {"setting": name, "steps": steps, **mean.columns("iqm")}
                    for steps, mean in points
                ]
        if self.shipped:
            for name in ("curves", "runs", "trials"):
                rows = getattr(self.shipped, name).to_dict("records")
                tables[f"baseline_{name}"] = [
                    row | {"exploitability": row.get("exploitability")} for row in rows
                ]
        return {name: [row | {"game": self.game} for row in rows] for name, rows in tables.items()}

    def table(self) -> Table:
        """Return the table for a reader, which starts with exploitability if any row has that."""
        has_exploitability = any(setting.exploitability for setting in self.shown.values())
        columns = ["Setting", "Seeds", "Steps"]
        if has_exploitability:
            columns.append("Exploitability")
        rows = []
        for name, setting in self.shown.items():
            row = [name, str(setting.seeds), f"{setting.steps:,}"]
            if has_exploitability:
                final = setting.final_exploitability
                row.append(reward_text(final) if final else "")
            rows.append([*row, percent_text(setting.score) if setting.score else ""])
        return Table([*columns, "Win rate, %"], rows)

    def curves(self) -> list[Curves]:
        """Return the plots that have any line. Beside a user's lines, the baselines' are dashed."""
        shown = self.shown.items()
        exploitabilities = {
            name: each.exploitability for name, each in shown if each.exploitability
        }
        win_rates = {name: each.curve for name, each in shown if each.curve}
        plots = [
            Curves("exploitability", "Exploitability", None, exploitabilities, percent=False),
            Curves("curve", "Mean win rate", 1 / self.first.rules.side_count, win_rates),
        ]
        dashed = list(self.baselines) if self.settings else []
        return [replace(plot, dashed=dashed) for plot in plots if plot.lines]

    def findings(self) -> list[str]:
        """Say which settings cannot be ranked with the baselines, and why."""
        names_by_reasons: dict[str, list[str]] = {}
        for name, reasons in self.why_not.items():
            if reasons:
                names_by_reasons.setdefault("; ".join(reasons), []).append(f"'{name}'")
        findings = [
            f"Not comparable with the baselines: {join_with_and(names)}. {_sentence(reasons)}"
            for reasons, names in names_by_reasons.items()
        ]
        if self.settings and self.baselines:
            findings.append(f"The shipped baselines are {join_with_and(list(self.baselines))}.")
        if self.shipped and not any(each.exploitability for each in self.shown.values()):
            findings.append(
                "A win rate against fixed opponents does not show how exploitable an agent is."
            )
        return findings + self.notes

    def _summary_row(self, name: str, setting: StoredSetting) -> dict[str, Any]:
        reasons = self.why_not.get(name)
        return {
            "setting": name,
            "seeds": setting.seeds,
            "steps": setting.steps,
            **_columns(setting.score, "iqm"),
            **_columns(setting.final_exploitability, "exploitability"),
            "is_baseline": name in self.baselines,
            "comparable": None if reasons is None else not reasons,
            "why_not": "; ".join(reasons or ()),
        }


@dataclass(frozen=True)
class Comparison(Result):
    """Experiments and baselines, side by side.

    Attributes:
        folder: The comparison's folder.
        games: The experiments' game, or every game of the baselines if they are shown alone.
    """

    folder: Path
    games: list[GameComparison]

    def tables(self) -> dict[str, Rows]:
        """Return the rows of each CSV file, by its name."""
        tables: dict[str, Rows] = {}
        for game in self.games:
            for name, rows in game.tables().items():
                tables.setdefault(name, []).extend(rows)
        return tables

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints. `rules` is None if there are several games."""
        tables = self.tables()
        return {
            "settings": tables["summary"],
            "curve": tables["curve"],
            "exploitability": tables["exploitability"],
            "notes": [finding for game in self.games for finding in game.findings()],
            "baselines": {
                game.game: game.shipped.record.model_dump(mode="json")
                for game in self.games
                if game.shipped
            },
            "rules": self.games[0].first.rules.to_dict() if len(self.games) == 1 else None,
            "folder": str(self.folder),
        }

    def report(self) -> Report:
        """Build the report: for each game, the table and then the curves."""
        sections = [
            Section(
                game.game or "Settings",
                game.table(),
                [replace(plot, name=self._stem(plot.name, game)) for plot in game.curves()],
                game.findings(),
            )
            for game in self.games
        ]
        files = Section(
            "Files",
            findings=[
                "Each figure is an interquartile mean over seeds, with its 95% interval. The "
                f"tables are in {self.folder}, as CSV files. For a paper, "
                f"{self.folder / 'plots'} has the plots and the summary table as SVG and PDF."
            ],
            method="A table's win rate is against the opponents above, on fresh deals. A curve's "
            "is against the agents of training.baselines, on training deals.",
        )
        first = self.games[0].first
        played = rules_text(first.rules) if len(self.games) == 1 else "The shipped baselines"
        subtitle = f"{played}; each run played against {', '.join(first.opponents)}"
        return Report("Comparison", subtitle, [*sections, files])

    def save(self) -> Self:
        """Write each figure and table as SVG and PDF, and then the other files."""
        from mutant_experiments.reports.plots import export

        for game in self.games:
            for plot in [*game.curves(), TableFigure("summary", "", None, game.table())]:
                for file_type in ("svg", "pdf"):
                    path = self.folder / "plots" / f"{self._stem(plot.name, game)}.{file_type}"
                    write_file(path, export(plot, file_type))
        return super().save()

    def _stem(self, name: str, game: GameComparison) -> str:
        return f"{name}-{game.game}" if len(self.games) > 1 else name


def _columns(estimate: Estimate | None, name: str) -> dict[str, Any]:
    return estimate.columns(name) if estimate else dict.fromkeys(Estimate(0, 0, 0).columns(name))


def _sentence(clauses: str) -> str:
    return f"{clauses[0].upper()}{clauses[1:]}."
