"""The result of an experiment: each setting's scores over seeds, and the report."""

import itertools
import statistics
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from mutant_env.protocol import GameRules
from mutant_experiments.config.variants import Variant
from mutant_experiments.evaluation.challenges import Challenge
from mutant_experiments.reports import Curves, Intervals, Report, Section, Table
from mutant_experiments.reports.formatting import interval_text, rules_text
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.stats.across_seeds import interquartile_mean, probability_of_improvement
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.training.command import EXPLOITABILITY_METHOD, SAMPLED_POLICY, Trained

_MIN_RELIABLE_SEEDS = 5
# An exploitability is stored with six decimals, so it is as fine as a rate from this many games.
_EXPLOITABILITY_RESOLUTION = 10**6

_PlotType = TypeVar("_PlotType", Curves, Intervals)


@dataclass(frozen=True)
class Replicate:
    """One setting, trained and evaluated with one seed."""

    trained: Trained
    challenge: Challenge

    def curve(self) -> list[tuple[int, float]]:
        """Return (steps, mean win rate against the training's baselines) at each evaluation."""
        rates = list(self.trained.rates().values())
        steps = rates[0] if rates else {}
        return [
            (step, statistics.fmean(by_step[step].win_rate for by_step in rates)) for step in steps
        ]

    @property
    def exploitability(self) -> float | None:
        """The exploitability at the last evaluation, or None if the rules are too large for it."""
        rows = self.trained.exploitability
        return rows[-1]["exploitability"] if rows else None

    @property
    def exploitability_is_sampled(self) -> bool:
        """Whether the policy had to be sampled for it, at any evaluation."""
        return any(row["samples"] for row in self.trained.exploitability)

    @property
    def games_per_point(self) -> int:
        """The number of games behind each point of the curve."""
        return sum(next(iter(by_step.values())).games for by_step in self.trained.rates().values())


@dataclass(frozen=True)
class ExperimentResult(Result):
    """The scores of every setting and seed of an experiment.

    Attributes:
        folder: The experiment's folder.
        rules: The config's rules, before the grid changes them.
        seed: The config's seed.
        replicates: For each setting, one replicate for each seed.
        variants: For each setting, the rules that it was trained and evaluated under.
    """

    folder: Path
    rules: GameRules
    seed: int
    replicates: dict[str, list[Replicate]]
    variants: dict[str, Variant]

    def groups(self) -> list[list[str]]:
        """Group the settings that share their rules, and so can be compared, in grid order."""
        groups: dict[str, list[str]] = {}
        for setting, variant in self.variants.items():
            groups.setdefault(variant.name, []).append(setting)
        return list(groups.values())

    def fair_share(self, setting: str) -> float:
        """Return the win rate that equal players would have under a setting's rules."""
        return self.replicates[setting][0].challenge.fair_share

    def scores(self, setting: str) -> list[float]:
        """Return each seed's mean win rate against the opponents, on fresh deals."""
        return [replicate.challenge.mean.win_rate for replicate in self.replicates[setting]]

    def means(self) -> dict[str, Estimate]:
        """Return each setting's interquartile mean, group by group and best first in each."""
        means = {
            setting: interquartile_mean(self.scores(setting), replicates[0].challenge.mean.games)
            for setting, replicates in self.replicates.items()
        }
        ranked = (
            sorted(group, key=lambda setting: -means[setting].value) for group in self.groups()
        )
        return {setting: means[setting] for group in ranked for setting in group}

    def improvements(self) -> dict[tuple[str, str], Estimate]:
        """Return the probability of improvement for each pair of settings in a group.

        That is the chance that a run of the first setting scores above a run of the second.
        """
        return {
            (setting, other): probability_of_improvement(self.scores(setting), self.scores(other))
            for setting, other in itertools.combinations(self.means(), 2)
            if self.variants[setting].name == self.variants[other].name
        }

    def curves(self) -> dict[str, list[tuple[float, Estimate]]]:
        """Return each setting's learning curve, as (steps, interquartile mean over seeds).

        Under a time limit, seeds are evaluated at different steps. Their mean is used then.
        """
        curves: dict[str, list[tuple[float, Estimate]]] = {}
        for setting, replicates in self.replicates.items():
            for points in zip(
                *_aligned([replicate.curve() for replicate in replicates]), strict=True
            ):
                steps, rates = zip(*points, strict=True)
                point = (
                    statistics.fmean(steps),
                    interquartile_mean(rates, replicates[0].games_per_point),
                )
                curves.setdefault(setting, []).append(point)
        return curves

    def exploitabilities(self) -> dict[str, list[float]]:
        """Return each seed's last exploitability, for the settings whose rules are small enough."""
        finals: dict[str, list[float]] = {}
        for setting, replicates in self.replicates.items():
            for replicate in replicates:
                if replicate.exploitability is not None:
                    finals.setdefault(setting, []).append(replicate.exploitability)
        return finals

    def exploitability_curves(self) -> dict[str, list[tuple[float, Estimate]]]:
        """Return the curves of exploitability, as `curves` returns those of the win rate."""
        curves: dict[str, list[tuple[float, Estimate]]] = {}
        for setting, replicates in self.replicates.items():
            by_seed = [
                [(row["steps"], row["exploitability"]) for row in replicate.trained.exploitability]
                for replicate in replicates
            ]
            if not all(by_seed):
                continue
            for points in zip(*_aligned(by_seed), strict=True):
                steps, values = zip(*points, strict=True)
                point = statistics.fmean(steps), mean_exploitability(list(values))
                curves.setdefault(setting, []).append(point)
        return curves

    def tables(self) -> dict[str, Rows]:
        """Return the rows of each CSV file, by its name."""
        replicates = [
            (setting, replicate)
            for setting, by_seed in self.replicates.items()
            for replicate in by_seed
        ]
        tables: dict[str, Rows] = {
            "summary": [
                {
                    "setting": setting,
                    **mean.columns("iqm"),
                    "seeds": len(self.replicates[setting]),
                    "variant": self.variants[setting].name,
                    "fair_share": self.fair_share(setting),
                }
                for setting, mean in self.means().items()
            ],
            "improvement": [
                {"setting": setting, "other": other, **probability.columns("probability")}
                for (setting, other), probability in self.improvements().items()
            ],
            "curve": _curve_rows(self.curves()),
            "runs": [
                {
                    "setting": setting,
                    "seed": replicate.trained.seed,
                    **vars(replicate.challenge.mean),
                    "unfinished": replicate.challenge.unfinished,
                    "steps": replicate.trained.steps,
                    "folder": replicate.trained.folder.relative_to(self.folder).as_posix(),
                }
                for setting, replicate in replicates
            ],
            "head_to_head": [
                {"setting": setting, "seed": replicate.trained.seed, "opponent": name, **vars(rate)}
                for setting, replicate in replicates
                for name, rate in replicate.challenge.rates.items()
            ],
        }
        if finals := self.exploitabilities():
            tables["exploitability"] = _curve_rows(self.exploitability_curves())
            for row, (_, replicate) in zip(tables["runs"], replicates, strict=True):
                row["exploitability"] = replicate.exploitability
                row["sampled"] = replicate.exploitability_is_sampled
            blank = dict.fromkeys(Estimate(0, 0, 0).columns("exploitability"))
            for row in tables["summary"]:
                values = finals.get(row["setting"])
                row |= mean_exploitability(values).columns("exploitability") if values else blank
        return tables

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        tables = self.tables()
        return {
            "settings": tables.pop("summary"),
            **tables,
            "rules": self.rules.to_dict(),
            "variants": {
                variant.name: variant.rules.to_dict() for variant in self.variants.values()
            },
            "seed": self.seed,
            "folder": str(self.folder),
        }

    def report(self) -> Report:
        """Build the report: the ranked settings, their comparisons and the learning curves."""
        first_replicates = next(iter(self.replicates.values()))
        groups = self.groups()
        seeds = ", ".join(str(replicate.trained.seed) for replicate in first_replicates)
        games = min(by_seed[0].challenge.mean.games for by_seed in self.replicates.values())
        if len(groups) == 1:
            rules = rules_text(next(iter(self.variants.values())).rules)
            games_text = f"{games:,}"
        else:
            rules = f"{rules_text(self.rules)} changed by each setting's switches"
            games_text = f"at least {games:,}"
        subtitle = (
            f"{rules}, seeds {seeds}; each run played "
            f"{games_text} fresh games against {', '.join(first_replicates[0].challenge.rates)}"
        )
        sections = [self._settings_section(len(first_replicates))]
        if len(self.replicates) > len(groups):
            sections.append(self._improvements_section())
        if plots := self._plots(Curves, "curve", "Mean win rate", self.curves()):
            method = (
                "The interquartile mean over seeds of the mean win rate against the training's "
                "baselines, on training deals. Bands are 95% intervals."
            )
            sections.append(Section("Learning curves", plots=plots, method=method))
        if self.exploitabilities():
            sections.append(self._exploitability_section())
        return Report("Experiment", subtitle, sections)

    def _exploitability_section(self) -> Section:
        finals = self.exploitabilities()
        means = {setting: mean_exploitability(values) for setting, values in finals.items()}
        rows = [
            [
                setting,
                f"{means[setting].value:z.4f}",
                interval_text(means[setting], "z.4f"),
                f"{max(finals[setting]):z.4f}",
                f"{min(finals[setting]):z.4f}",
            ]
            for group in self.groups()
            for setting in sorted(filter(means.get, group), key=lambda name: means[name].value)
        ]
        curves = self.exploitability_curves()
        plots = self._plots(Curves, "exploitability", "Exploitability", curves)
        runs = itertools.chain.from_iterable(self.replicates.values())
        sampled = any(run.exploitability_is_sampled for run in runs)
        return Section(
            "Exploitability",
            Table(["Setting", "IQM", "95% interval", "Worst seed", "Best seed"], rows),
            [replace(plot, neutral=None, percent=False) for plot in plots],
            [SAMPLED_POLICY] if sampled else [],
            f"{EXPLOITABILITY_METHOD} The table has each run's last evaluation. Curves are "
            "interquartile means over seeds, and bands are 95% intervals.",
        )

    def _plots(
        self, plot_class: type[_PlotType], stem: str, measure: str, values: dict[str, Any]
    ) -> list[_PlotType]:
        """Make one plot for each set of rules, so that no axis invites comparing across them."""
        groups = self.groups()
        plots: list[_PlotType] = []
        for number, settings in enumerate(groups, start=1):
            if group_values := {
                setting: value for setting, value in values.items() if setting in settings
            }:
                name = f"{stem}-{number}" if len(groups) > 1 else stem
                plots.append(plot_class(name, measure, self.fair_share(settings[0]), group_values))
        return plots

    def _settings_section(self, seeds: int) -> Section:
        means = self.means()
        rows = []
        for setting, mean in means.items():
            scores = self.scores(setting)
            shares = (min(scores), max(scores), self.fair_share(setting))
            rows.append(
                [
                    setting,
                    f"{mean.value:.1%}",
                    interval_text(mean),
                    *(f"{share:.1%}" for share in shares),
                ]
            )
        findings = []
        if len(self.groups()) > 1:
            findings.append(
                "Settings are ranked only within one set of rules. "
                "Other rules change the opponents' strength, and can change a fair share."
            )
        if seeds < _MIN_RELIABLE_SEEDS:
            findings.append(
                f"With fewer than {_MIN_RELIABLE_SEEDS} seeds, "
                "the intervals are wide and say little."
            )
        return Section(
            "Settings, by win rate",
            Table(
                ["Setting", "IQM", "95% interval", "Worst seed", "Best seed", "Fair share"], rows
            ),
            self._plots(Intervals, "settings", "Interquartile mean of the win rate", means),
            findings,
            "A run's score is its mean win rate against the opponents. The interquartile mean "
            "(IQM) leaves out the best and the worst quarter of the seeds.",
        )

    def _improvements_section(self) -> Section:
        rows = [
            [setting, other, f"{probability.value:.0%}", interval_text(probability, ".0%")]
            for (setting, other), probability in self.improvements().items()
        ]
        return Section(
            "Probability of improvement in win rate",
            Table(["Setting", "Over", "Probability", "95% interval"], rows),
            method="The chance that a run of one setting wins more than a run of the other. "
            "Where the interval holds 50%, these seeds cannot tell the two apart.",
        )


def _aligned(curves: list[list[tuple[int, float]]]) -> list[list[tuple[int, float]]]:
    """Give the seeds' curves equally many points, by interpolating at the steps of the sparsest.

    A user's learner is evaluated only when it reports, which can differ from seed to seed.
    """
    steps = [step for step, _ in min(curves, key=len)]
    if all(len(curve) == len(steps) for curve in curves):
        return curves
    return [
        list(zip(steps, np.interp(steps, *np.transpose(curve)).tolist(), strict=True))
        for curve in curves
    ]


def mean_exploitability(values: list[float]) -> Estimate:
    """Return the interquartile mean of the seeds' exploitabilities."""
    return interquartile_mean(values, _EXPLOITABILITY_RESOLUTION)


def _curve_rows(curves: dict[str, list[tuple[float, Estimate]]]) -> Rows:
    return [
        {"setting": setting, "steps": round(steps), **mean.columns("iqm")}
        for setting, points in curves.items()
        for steps, mean in points
    ]
