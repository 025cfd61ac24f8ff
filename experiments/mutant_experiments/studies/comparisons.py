"""`mutant compare`: finished experiments beside the shipped baselines, in files for a paper."""

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mutant_env import InputError
from mutant_env.errors import advice, option
from mutant_env.protocol import GameRules
from mutant_env.switches import differing_switches, switches_text
from mutant_experiments.config.experiment import UNCHANGED
from mutant_experiments.evaluation.entrants import unique_name
from mutant_experiments.reports.formatting import join_with_and
from mutant_experiments.runs.folders import open_run
from mutant_experiments.runs.settings import Settings
from mutant_experiments.studies.baseline_results import GAMES, BaselineResults
from mutant_experiments.studies.comparison_results import Comparison, GameComparison
from mutant_experiments.studies.stored_experiments import StoredSetting, read_experiment

_Folder = str | Path
Experiments = _Folder | Sequence[_Folder | tuple[str, _Folder]] | Mapping[str, _Folder]


class _ComparisonSettings(Settings):
    """What run.json records: the experiments' folders by name, and the first one's seed."""

    experiments: dict[str, str]
    baselines: bool
    seed: int


def compare(
    experiments: Experiments = (), *, baselines: bool = True, out: str | Path | None = None
) -> Comparison:
    """Plot finished experiments over the shipped baselines of their game, and write their table.

    The figures and the table go into the folder `plots` as SVG and PDF, and their numbers into CSV
    files. Only the experiments' JSON files are read, so no learner or agent is run.

    Args:
        experiments: The folder of an `experiment`, or a list of them. As a dict, each gets a name
            of your choice in place of its folder's. With none, the baselines of every game are
            shown alone.
        baselines: Whether to include the shipped baselines.
        out: The comparison's folder; by default a new one under runs/.

    Returns:
        The result, whose `tables()` are `summary`, `curve` and `exploitability`, and the baselines'
        own `baseline_curves`, `baseline_runs` and `baseline_trials`. In `summary`, `comparable`
        says whether a setting was measured as the baselines were, and `why_not` gives the reasons.

    Raises:
        InputError: If a folder holds no finished experiment, or if two of the experiments' settings
            differ in their rules or their opponents, so that their figures cannot be compared.

    Example:
        >>> compare("runs/mine", out="figure")  # doctest: +SKIP
    """
    folders = _named_folders(experiments)
    settings = _read_settings(folders)
    if settings:
        _check_comparable(settings)
        games = [_beside_baselines(settings) if baselines else GameComparison(settings)]
    elif baselines:
        games = [_baselines_alone(BaselineResults.load(game)) for game in GAMES]
    else:
        raise InputError(f"name an experiment's folder, or drop {option('baselines', False)}")
    paths = {name: folder.as_posix() for name, folder in folders.items()}
    command = ["mutant", "compare", *(f"{name}={path}" for name, path in paths.items())]
    if not baselines:
        command.append("--no-baselines")
    record = _ComparisonSettings(experiments=paths, baselines=baselines, seed=games[0].first.seed)
    with open_run(out, "compare", record, shlex.join(command)) as folder:
        return Comparison(folder, games).save()


def _read_settings(folders: dict[str, Path]) -> dict[str, StoredSetting]:
    """Read every setting of every experiment, and name each for the figures."""
    settings: dict[str, StoredSetting] = {}
    for name, folder in folders.items():
        for setting_name, setting in read_experiment(folder).items():
            if setting_name == UNCHANGED:
                label = name
            else:
                label = f"{name}: {setting_name}" if len(folders) > 1 else setting_name
            settings[unique_name(label, list(settings))] = setting
    return settings


def _baselines_alone(shipped: BaselineResults) -> GameComparison:
    return GameComparison({}, shipped.settings(), shipped)


def _beside_baselines(settings: dict[str, StoredSetting]) -> GameComparison:
    """Add the baselines that played the settings' rules, and say where the two do not match."""
    first = next(iter(settings.values()))
    nearest = min(
        (BaselineResults.load(game) for game in GAMES),
        key=lambda shipped: len(differing_switches(first.rules, shipped.rules)),
    )
    if difference := _rules_difference(nearest.rules, first.rules):
        configs = join_with_and([f"baselines-{game}" for game in GAMES])
        reason = f"it has {difference}, unlike the nearest of their games, {nearest.game}"
        note = f"The baselines are left out. Their games have the packaged configs {configs}."
        why_not = {name: [reason] for name in settings}
        return GameComparison(settings, why_not=why_not, notes=[note])

    baselines = {}
    for name, baseline in nearest.beside(first).items():
        label = f"{name} (baseline)" if name in settings else name
        baselines[unique_name(label, list(settings))] = baseline
    why_not = {name: nearest.differences(setting) for name, setting in settings.items()}
    notes = []
    measured = next(iter(nearest.settings().values()))
    for place, key, theirs, ours in (
        ("table", "tournament.agents", measured.opponents, first.opponents),
        ("curve", "training.baselines", measured.baselines, first.baselines),
    ):
        if theirs != ours:
            notes.append(
                f"The baselines' win rates are left out of the {place}, since their {key} are "
                f"{join_with_and(theirs)}."
            )
    has_metric = all(each.exploitability for each in settings.values())
    if notes or (measured.exploitability and not has_metric):
        name = nearest.config_name
        run_it = advice(command=f"mutant experiment {name}", python=f"load_config({name!r})")
        notes.append(f"For the baselines' budget and evaluation, start from {run_it}.")
    elif not all(map(nearest.has_same_budget, settings.values())):
        notes.append(f"To match the baselines' budget, train for {measured.steps:,} steps.")
    if len(settings) > nearest.trials_per_baseline:
        notes.append(
            f"The best of these {len(settings)} settings had more tuning than a baseline, which "
            f"had {nearest.trials_per_baseline} trials on another seed."
        )
    return GameComparison(settings, baselines, nearest, why_not, notes)


def _named_folders(experiments: Experiments) -> dict[str, Path]:
    entries: Any = list(experiments.items()) if isinstance(experiments, Mapping) else experiments
    folders: dict[str, Path] = {}
    for entry in entries if isinstance(entries, list | tuple) else [entries]:
        name, folder = entry if isinstance(entry, tuple) and len(entry) == 2 else (None, entry)
        if not isinstance(folder, str | os.PathLike):
            raise InputError(f"name each experiment by its folder, not by {folder!r:.80}")
        name = str(name or Path(folder).resolve().name)
        folders[unique_name(name, list(folders))] = Path(folder)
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
