"""What `mutant explain` found, as tables, as JSON and as a report."""

from dataclasses import dataclass
from typing import Any

from mutant_experiments.reports import Report
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.studies.balance.metrics.measures import length_quantiles
from mutant_experiments.studies.explain.analysis import ExplanationFindings
from mutant_experiments.studies.explain.report import explanation_report, summary_sentences


@dataclass(frozen=True)
class Explanation(ExplanationFindings, Result):
    """The result of `explain`."""

    def tables(self) -> dict[str, Rows]:
        """Return the rows of each CSV file, by its name without the suffix."""
        return {
            "mechanics": [result.row() for result in self.mechanics],
            "rulings": [result.row() for result in self.rulings],
            "effects": [result.row() for result in self.effects],
            "effect_changes": [
                {"effect": result.name} | change.row()
                for result in self.effects
                for change in result.changes
            ],
            "habits": [{"measure": name} | vars(share) for name, share in self.habits.items()],
            "steps": [
                {"level": step.agent, "opponent": name, **vars(rate)}
                | {"fair_share": step.challenge.fair_share}
                for step in self.steps
                for name, rate in step.challenge.rates.items()
            ],
            "pace": [
                {"measure": name} | vars(result) for name, result in self.pace.figures.items()
            ],
        }

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        tables = self.tables()
        dead_rulings = [ruling.switch for ruling in self.rulings if ruling.dead]
        return {
            "agent": self.pace.agent,
            "games": self.games,
            **{name: tables[name] for name in ("mechanics", "rulings", "steps")},
            "effects": tables["effects"],
            "effect_changes": tables["effect_changes"],
            "dead_effects": [result.name for result in self.effects if result.dead],
            "practice": self.finding.practice,
            "coalition": self.coalition and self.coalition.to_dict(),
            "unlearnt_switches": self.finding.unlearnt_switches,
            "most_valuable": [result.mechanic.name for result in self.most_valuable],
            "dead_rules": [result.mechanic.name for result in self.dead] + dead_rulings,
            "habits": {name: vars(share) for name, share in self.habits.items()},
            "luck": self.luck and vars(self.luck),
            "pace": self.pace.to_dict() | {"rounds": length_quantiles(self.outcomes)},
            "sentences": summary_sentences(self),
            "rules": self.rules.to_dict(),
            "seed": self.seed,
            "folder": str(self.folder),
        }

    def report(self) -> Report:
        """Build the report."""
        return explanation_report(self)
