"""A tournament's result, as tables, as JSON and as a report."""

from dataclasses import dataclass
from typing import Any

from mutant_experiments.evaluation.ranking import Ranking
from mutant_experiments.evaluation.tournament_report import tournament_report
from mutant_experiments.reports import Report
from mutant_experiments.runs.results import Result, Rows


@dataclass(frozen=True)
class Standings(Ranking, Result):
    def leaderboard(self) -> Rows:
        """One row an agent, best first."""
        return [
            {
                "name": name,
                **vars(self.rates[name]),
                **self.ratings[name].columns("rating"),
                "source": self.sources[name],
            }
            for name in self.ranked
        ]

    def head_to_head(self) -> Rows:
        return [
            {
                "name": pair[0],
                "opponent": pair[1],
                **vars(rate),
                **self.duels[pair].estimate.columns("score"),
                **self.gaps[pair].columns("rating_gap"),
            }
            for pair, rate in self.pairs.items()
        ]

    def tables(self) -> dict[str, Rows]:
        effects = enumerate(self.seat_effects)
        return {
            "summary": self.leaderboard(),
            "head_to_head": self.head_to_head(),
            "seats": [{"side": side, **effect.columns("effect")} for side, effect in effects],
        }

    def to_dict(self) -> dict[str, Any]:
        """Agents stand in the order in which they were given."""
        tables, order = self.tables(), list(self.sources)
        return {
            "games": self.games,
            "unfinished": self.unfinished,
            "agents": sorted(tables["summary"], key=lambda row: order.index(row["name"])),
            "head_to_head": tables["head_to_head"],
            "seat_effects": tables["seats"],
            "cycles": self.cycles,
            "indistinct": [list(pair) for pair in self.indistinct],
            "undecided": [list(pair) for pair in self.undecided],
            "fair_share": self.fair_share,
            "against_tables": self.against_tables,
            "environment": self.rules.environment,
            "rules": self.rules.to_dict(),
            "seed": self.seed,
            "folder": str(self.folder),
        }

    def report(self) -> Report:
        return tournament_report(self)
