"""What `mutant explain FOLDER` found, as tables, as JSON and as a report."""

from dataclasses import dataclass
from typing import Any, Self

from mutant_env.atomic_files import as_yaml, write_file
from mutant_env.switches import changed_switches
from mutant_experiments.reports import Report
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.studies.explain.people.analysis import Comparison, PeopleFindings
from mutant_experiments.studies.explain.people.report import (
    people_report,
    rule_file_name,
    summary_sentences,
)


@dataclass(frozen=True)
class PeopleExplanation(PeopleFindings, Result):
    """The result of `explain` for a folder of played games."""

    def tables(self) -> dict[str, Rows]:
        """Return the rows of each CSV file, by its name without the suffix."""
        return {
            "figures": [
                {"rules": comparison.name} | result.row()
                for comparison in self.comparisons
                for result in comparison.figures
            ],
            "played": [
                {
                    "name": game.name,
                    "rules": comparison.name,
                    "players": ", ".join(game.replay.agents),
                    "people": " ".join(map(str, game.replay.people)),
                    "people_decisions": game.people_decisions,
                    "rounds": game.rounds,
                    "winners": " ".join(map(str, game.replay.game.winners)),
                    "over": game.replay.game.over,
                    "changed_hands": game.changed_hands,
                }
                for comparison in self.by_rules
                for game in comparison.games
            ],
            "skipped": [{"name": name, "reason": why} for name, why in self.skipped.items()],
        }

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {
            "games": len(self.games),
            "agent_games": self.agent_games,
            "people_differ": bool(self.differences),
            "rule_sets": [_rule_set_dict(comparison) for comparison in self.by_rules],
            **self.tables(),
            "practice": None,
            "sentences": summary_sentences(self),
            "seed": self.seed,
            "folder": str(self.folder),
        }

    def report(self) -> Report:
        """Build the report."""
        return people_report(self)

    def save(self) -> Self:
        """Write each set of rules as a rule file, and then the tables, the JSON and the report."""
        for comparison in self.by_rules:
            rules = comparison.rule_sets[0].rules
            rule_file = {"game": rules.game, "rules": changed_switches(rules)}
            write_file(self.folder / rule_file_name(comparison), as_yaml(rule_file))
        return super().save()


def _rule_set_dict(comparison: Comparison) -> dict[str, Any]:
    (rule_set,) = comparison.rule_sets
    return {
        "name": comparison.name,
        "game": rule_set.rules.game,
        "rules": rule_set.rules.to_dict(),
        "games": len(rule_set.games),
        "agent": rule_set.agent.source,
        "replaced_opponents": rule_set.replaced,
    }
