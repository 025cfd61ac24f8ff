"""`mutant compare`: the curves and the table of finished experiments, in files for a paper."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from mutant_env import InputError
from mutant_env.atomic_files import write_file
from mutant_env.protocol import GameRules
from mutant_env.switches import differing_switches, switches_text
from mutant_experiments.config.experiment import UNCHANGED
from mutant_experiments.evaluation.entrants import unique_name
from mutant_experiments.reports import Curves, Report, Section, Table, TableFigure
from mutant_experiments.reports.formatting import interval_text, rules_text
from mutant_experiments.runs.folders import open_run
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.runs.settings import Settings
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.studies.stored_experiments import StoredSetting, read_experiment

_Folder = str | Path
Experiments = _Folder | Sequence[_Folder | tuple[str, _Folder]] | Mapping[str, _Folder]


class _ComparisonSettings(Settings):
    """What run.json records: the experiments' folders by name, and the first one's seed."""

    experiments: dict[str, str]
    seed: int


@dataclass(frozen=True)
class Comparison(Result):
    """The settings of one or more experiments, side by side.

    Attributes:
        folder: The comparison's folder.
        settings: Each setting of each experiment, by its name in the figures.
    """

    folder: Path
    settings: dict[str, StoredSetting]

    @property
    def _first(self) -> StoredSetting:
        """Any one setting, for the rules and opponents that all of them share."""
        return next(iter(self.settings.values()))

    def tables(self) -> dict[str, Rows]:
        """Return the rows of `summary`, `curve` and `exploitability`."""
        tables: dict[str, Rows] = {"summary": [], "curve": [], "exploitability": []}
        blank = dict.fromkeys(Estimate(0, 0, 0).columns("exploitability"))
        for name, setting in self.settings.items():
            row = {"setting": name, "seeds": setting.seeds, "steps": setting.steps}
            row |= setting.score.columns("iqm")
            if self._has_exploitability():
                final = setting.final_exploitability
                row |= final.columns("exploitability") if final else blank
            tables["summary"].append(row)
            for table, points in {
                "curve": setting.curve,
                "exploitability": setting.exploitability,
            }.items():
                tables[table] += [
                    {"setting": name, "steps": steps, **mean.columns("iqm")}
                    for steps, mean in points
                ]
        return tables

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        tables = self.tables()
        return {
            "settings": tables.pop("summary"),
            **tables,
            "rules": self._first.rules.to_dict(),
            "folder": str(self.folder),
        }

    def report(self) -> Report:
        """Build the report: the table, and then the curves."""
        section = Section(
            "Settings",
            self._table(),
            self._curves(),
            [f"The figures and the table are in {self.folder / 'plots'}, as SVG and PDF."],
            "Each figure is an interquartile mean over seeds, with its 95% interval. The table's "
            "win rate is against the opponents above, on fresh deals. The curve's is against the "
            "trainings' baselines, on training deals.",
        )
        opponents = ", ".join(self._first.opponents)
        subtitle = f"{rules_text(self._first.rules)}; each run played against {opponents}"
        return Report("Comparison", subtitle, [section])

    def save(self) -> Self:
        """Write each figure and the table as SVG and PDF, and then the other files."""
        from mutant_experiments.reports.plots import export

        for plot in [*self._curves(), TableFigure("summary", "", None, self._table())]:
            for file_type in ("svg", "pdf"):
                path = self.folder / "plots" / f"{plot.name}.{file_type}"
                write_file(path, export(plot, file_type))
        return super().save()

    def _has_exploitability(self) -> bool:
        return any(setting.exploitability for setting in self.settings.values())

    def _table(self) -> Table:
        columns = ["Setting", "Seeds", "Steps", "Win rate", "95% interval"]
        if self._has_exploitability():
            columns += ["Exploitability", "95% interval"]
        rows = []
        for name, setting in self.settings.items():
            row = [name, str(setting.seeds), f"{setting.steps:,}"]
            row += [f"{setting.score.value:.1%}", interval_text(setting.score)]
            if final := setting.final_exploitability:
                row += [f"{final.value:z.3f}", interval_text(final, "z.3f")]
            rows.append(row + [""] * (len(columns) - len(row)))
        return Table(columns, rows)

    def _curves(self) -> list[Curves]:
        settings = self.settings.items()
        win_rates = {name: setting.curve for name, setting in settings if setting.curve}
        exploitabilities = {
            name: setting.exploitability for name, setting in settings if setting.exploitability
        }
        plots = [
            Curves("curve", "Mean win rate", 1 / self._first.rules.side_count, win_rates),
            Curves("exploitability", "Exploitability", None, exploitabilities, percent=False),
        ]
        return [plot for plot in plots if plot.lines]


def compare(experiments: Experiments, *, out: str | Path | None = None) -> Comparison:
    """Plot the learning curves of finished experiments together, and write their table.

    The figures and the table go into the folder `plots` as SVG and PDF, and their numbers into CSV
    files. Only the experiments' JSON files are read, so no learner or agent is run.

    Args:
        experiments: The folder of an `experiment`, or a list of them. As a dict, each gets a name
            of your choice in place of its folder's.
        out: The comparison's folder; by default a new one under runs/.

    Returns:
        The result, whose `tables()` are `summary`, `curve` and `exploitability`.

    Raises:
        InputError: If a folder holds no finished experiment, or if two settings differ in their
            rules or their opponents, so that their figures cannot be compared.

    Example:
        >>> compare({"Ours": "runs/mine", "NFSP": "runs/nfsp"}, out="figure")  # doctest: +SKIP
    """
    folders = _named_folders(experiments)
    settings: dict[str, StoredSetting] = {}
    for name, folder in folders.items():
        for setting_name, setting in read_experiment(folder).items():
            if setting_name == UNCHANGED:
                label = name
            else:
                label = f"{name}: {setting_name}" if len(folders) > 1 else setting_name
            settings[unique_name(label, list(settings))] = setting
    _check_comparable(settings)
    paths = {name: folder.as_posix() for name, folder in folders.items()}
    command = shlex.join(["mutant", "compare", *(f"{name}={path}" for name, path in paths.items())])
    record = _ComparisonSettings(experiments=paths, seed=next(iter(settings.values())).seed)
    with open_run(out, "compare", record, command) as folder:
        return Comparison(folder, settings).save()


def _named_folders(experiments: Experiments) -> dict[str, Path]:
    entries: Any = list(experiments.items()) if isinstance(experiments, Mapping) else experiments
    folders: dict[str, Path] = {}
    for entry in entries if isinstance(entries, list | tuple) else [entries]:
        name, folder = entry if isinstance(entry, tuple) and len(entry) == 2 else (None, entry)
        if not isinstance(folder, str | os.PathLike):
            raise InputError(f"name each experiment by its folder, not by {folder!r:.80}")
        name = str(name or Path(folder).resolve().name)
        folders[unique_name(name, list(folders))] = Path(folder)
    if not folders:
        raise InputError("name at least one experiment's folder")
    return folders


def _check_comparable(settings: dict[str, StoredSetting]) -> None:
    """Refuse settings whose figures would share an axis, but measure different things."""
    (first_name, first), *others = settings.items()
    for name, setting in others:
        prefix = f"'{first_name}' and '{name}' cannot be compared, since"
        if difference := _rules_difference(first.rules, setting.rules):
            raise InputError(f"{prefix} only the second has {difference}")
        for key, expected, found in (
            ("tournament.agents", first.opponents, setting.opponents),
            ("training.baselines", first.baselines, setting.baselines),
        ):
            if expected != found:
                raise InputError(f"{prefix} their {key} are {expected} and {found}")


def _rules_difference(first: GameRules, second: GameRules) -> str:
    if first.environment != second.environment:
        return f"the game {second.environment}"
    return switches_text(differing_switches(second, first))
