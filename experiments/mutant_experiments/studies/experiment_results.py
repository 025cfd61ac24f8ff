"""What an experiment found."""

import itertools
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mutant_env.protocol import GameRules
from mutant_experiments.config.rule_files import Variant
from mutant_experiments.evaluation.challenges import Challenge
from mutant_experiments.reports import Curves, Intervals, Plot, Report, Section, Table
from mutant_experiments.reports.formatting import interval_text, rules_text
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.stats.across_seeds import interquartile_mean, probability_of_improvement
from mutant_experiments.stats.intervals import Estimate
from mutant_experiments.training.command import Trained

_ENOUGH_SEEDS = 5


@dataclass(frozen=True)
class Replicate:
    """One setting, trained and scored with one seed."""

    trained: Trained
    played: Challenge

    def curve(self) -> list[tuple[int, float]]:
        """The mean win rate against the training's baselines, at each evaluation."""
        rates = list(self.trained.rates().values())
        steps = rates[0] if rates else {}
        return [(step, statistics.fmean(by[step].win_rate for by in rates)) for step in steps]

    @property
    def games_a_point(self) -> int:
        """The games behind each point of the curve."""
        return sum(next(iter(by.values())).games for by in self.trained.rates().values())


@dataclass(frozen=True)
class ExperimentResult(Result):
    folder: Path
    # The config's, before the grid changes them.
    rules: GameRules
    seed: int
    # For each setting, one a seed.
    replicates: dict[str, list[Replicate]]
    # For each setting, the rules that it was trained and scored under.
    variants: dict[str, Variant]

    def groups(self) -> list[list[str]]:
        """The settings that share their rules, and so can be compared. In the grid's order."""
        groups: dict[str, list[str]] = {}
        for setting, variant in self.variants.items():
            groups.setdefault(variant.name, []).append(setting)
        return list(groups.values())

    def fair_share(self, setting: str) -> float:
        return self.replicates[setting][0].played.fair_share

    def scores(self, setting: str) -> list[float]:
        """Each seed's mean win rate against the opponents, on fresh deals."""
        return [replicate.played.mean.win_rate for replicate in self.replicates[setting]]

    def means(self) -> dict[str, Estimate]:
        """Each setting's interquartile mean: group by group, and best first in each."""
        means = {
            setting: interquartile_mean(self.scores(setting), replicates[0].played.mean.games)
            for setting, replicates in self.replicates.items()
        }
        ranked = (sorted(group, key=lambda each: -means[each].value) for group in self.groups())
        return {setting: means[setting] for group in ranked for setting in group}

    def improvements(self) -> dict[tuple[str, str], Estimate]:
        """For each pair in a group, the chance that a run of the first scores above the second."""
        return {
            (setting, other): probability_of_improvement(self.scores(setting), self.scores(other))
            for setting, other in itertools.combinations(self.means(), 2)
            if self.variants[setting].name == self.variants[other].name
        }

    def curves(self) -> dict[str, list[tuple[float, Estimate]]]:
        """Under a time limit, seeds are evaluated at different steps; then their mean stands."""
        curves: dict[str, list[tuple[float, Estimate]]] = {}
        for setting, replicates in self.replicates.items():
            for points in zip(*(replicate.curve() for replicate in replicates), strict=False):
                steps, rates = zip(*points, strict=True)
                point = (
                    statistics.fmean(steps),
                    interquartile_mean(rates, replicates[0].games_a_point),
                )
                curves.setdefault(setting, []).append(point)
        return curves

    def tables(self) -> dict[str, Rows]:
        replicates = [
            (setting, replicate) for setting, each in self.replicates.items() for replicate in each
        ]
        return {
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
                {"setting": setting, "other": other, **chance.columns("probability")}
                for (setting, other), chance in self.improvements().items()
            ],
            "curve": [
                {"setting": setting, "steps": round(steps), **mean.columns("iqm")}
                for setting, points in self.curves().items()
                for steps, mean in points
            ],
            "runs": [
                {
                    "setting": setting,
                    "seed": replicate.trained.seed,
                    **vars(replicate.played.mean),
                    "unfinished": replicate.played.unfinished,
                    "steps": replicate.trained.steps,
                    "folder": replicate.trained.folder.relative_to(self.folder).as_posix(),
                }
                for setting, replicate in replicates
            ],
            "head_to_head": [
                {"setting": setting, "seed": replicate.trained.seed, "opponent": name, **vars(rate)}
                for setting, replicate in replicates
                for name, rate in replicate.played.rates.items()
            ],
        }

    def to_dict(self) -> dict[str, Any]:
        tables = self.tables()
        return {
            "settings": tables.pop("summary"),
            **tables,
            "rules": self.rules.to_dict(),
            "variants": {each.name: each.rules.to_dict() for each in self.variants.values()},
            "seed": self.seed,
            "folder": str(self.folder),
        }

    def report(self) -> Report:
        first, groups = next(iter(self.replicates.values())), self.groups()
        seeds = ", ".join(str(replicate.trained.seed) for replicate in first)
        games = min(each[0].played.mean.games for each in self.replicates.values())
        if len(groups) == 1:
            rules, count = rules_text(next(iter(self.variants.values())).rules), f"{games:,}"
        else:
            rules = f"{rules_text(self.rules)} changed by each setting's switches"
            count = f"at least {games:,}"
        subtitle = (
            f"{rules}, seeds {seeds}; each run played "
            f"{count} fresh games against {', '.join(first[0].played.rates)}"
        )
        sections = [self._settings(len(first))]
        if len(self.replicates) > len(groups):
            sections.append(self._improvements())
        if plots := self._plots(Curves, "curve", "Mean win rate", self.curves()):
            method = (
                "The interquartile mean over seeds of the mean win rate against the training's "
                "baselines, on training deals. Bands are 95% intervals."
            )
            sections.append(Section("Learning curves", plots=plots, method=method))
        return Report("Experiment", subtitle, sections)

    def _plots(
        self, kind: type[Curves | Intervals], stem: str, measure: str, values: dict[str, Any]
    ) -> list[Plot]:
        """One for each set of rules, so that no axis invites a comparison across them."""
        groups, plots = self.groups(), list[Plot]()
        for number, settings in enumerate(groups, start=1):
            if own := {setting: each for setting, each in values.items() if setting in settings}:
                name = f"{stem}-{number}" if len(groups) > 1 else stem
                plots.append(kind(name, measure, self.fair_share(settings[0]), own))
        return plots

    def _settings(self, seeds: int) -> Section:
        means, rows = self.means(), []
        for setting, mean in means.items():
            scores = self.scores(setting)
            shares = (min(scores), max(scores), self.fair_share(setting))
            rows.append(
                [setting, f"{mean.value:.1%}", interval_text(mean), *(f"{s:.1%}" for s in shares)]
            )
        findings = []
        if len(self.groups()) > 1:
            findings.append(
                "Settings are ranked only within one set of rules. "
                "Other rules change the opponents' strength, and can change a fair share."
            )
        if seeds < _ENOUGH_SEEDS:
            findings.append(
                f"With fewer than {_ENOUGH_SEEDS} seeds, the intervals are wide and say little."
            )
        return Section(
            "Settings",
            Table(
                ["Setting", "IQM", "95% interval", "Worst seed", "Best seed", "Fair share"], rows
            ),
            self._plots(Intervals, "settings", "Interquartile mean of the win rate", means),
            findings,
            "A run's score is its mean win rate against the opponents. The interquartile mean "
            "(IQM) leaves out the best and the worst quarter of the seeds.",
        )

    def _improvements(self) -> Section:
        rows = [
            [setting, other, f"{chance.value:.0%}", interval_text(chance, ".0%")]
            for (setting, other), chance in self.improvements().items()
        ]
        return Section(
            "Probability of improvement",
            Table(["Setting", "Over", "Probability", "95% interval"], rows),
            method="The chance that a run of one setting scores above a run of the other. "
            "Where the interval holds 50%, these seeds cannot tell the two apart.",
        )
