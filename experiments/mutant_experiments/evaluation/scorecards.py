"""What agents scored on the suite."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mutant_experiments.evaluation.challenges import Challenge
from mutant_experiments.reports import Intervals, Matrix, Report, Section, Table
from mutant_experiments.reports.words import rate_text
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.stats.intervals import Rate, mean_rate


@dataclass(frozen=True)
class Scorecards(Result):
    folder: Path
    suite: str
    # Whether the suite's own number of games was played.
    standard: bool
    # All of the suite's, played or not.
    table_names: list[str]
    opponents: list[str]
    sources: dict[str, str]
    # By agent and table.
    challenges: dict[tuple[str, str], Challenge]

    def by_table(self, agent: str) -> dict[str, Rate]:
        return {
            table: each.mean for (name, table), each in self.challenges.items() if name == agent
        }

    def score(self, agent: str) -> Rate:
        """The mean win rate over all opponents, at the tables that the agent played."""
        played = (self.challenges[agent, table] for table in self.by_table(agent))
        return mean_rate([sample for each in played for sample in each.samples.values()])

    def complete(self, agent: str) -> bool:
        return len(self.by_table(agent)) == len(self.table_names)

    @property
    def ranked(self) -> list[str]:
        return sorted(self.sources, key=lambda a: (not self.complete(a), -self.score(a).win_rate))

    def tables(self) -> dict[str, Rows]:
        challenges = self.challenges.items()
        return {
            "summary": [self._summary(agent) for agent in self.ranked],
            "by_table": [
                {"name": name, "table": table, **vars(each.mean), "unfinished": each.unfinished}
                for (name, table), each in challenges
            ],
            "head_to_head": [
                {"name": name, "table": table, "opponent": opponent, **vars(rate)}
                for (name, table), each in challenges
                for opponent, rate in each.rates.items()
            ],
        }

    def to_dict(self) -> dict[str, Any]:
        tables = self.tables()
        return {
            "suite": self.suite,
            "standard": self.standard,
            "games": sum(row["games"] for row in tables["by_table"]),
            "unfinished": sum(row["unfinished"] for row in tables["by_table"]),
            "agents": [self._summary(agent) for agent in self.sources],
            "by_table": tables["by_table"],
            "head_to_head": tables["head_to_head"],
            "folder": str(self.folder),
        }

    def report(self) -> Report:
        totals = self.to_dict()
        subtitle = f"{totals['games']:,} games; {totals['unfinished']:,} unfinished"
        if not self.standard:
            subtitle += ". That is not the suite's number, so do not cite these as its figures"
        played = {table for _, table in self.challenges}
        tables = [self._at(table) for table in self.table_names if table in played]
        return Report(f"Benchmark {self.suite}", subtitle, [self._leaderboard(), *tables])

    def _summary(self, agent: str) -> dict[str, Any]:
        return {
            "name": agent,
            **vars(self.score(agent)),
            "tables": " ".join(self.by_table(agent)),
            "comparable": self.standard and self.complete(agent),
            "source": self.sources[agent],
        }

    def _leaderboard(self) -> Section:
        scores = {agent: self.score(agent) for agent in self.ranked if self.complete(agent)}
        rows = []
        for agent in self.ranked:
            rates = [scores.get(agent), *map(self.by_table(agent).get, self.table_names)]
            rows.append([agent, *map(rate_text, rates)])
        estimates = {agent: score.estimate for agent, score in scores.items()}
        return Section(
            "Leaderboard: mean win rate",
            Table(["%", "Score", *self.table_names], rows),
            [Intervals("scores", "Score", None, estimates)] if scores else [],
            [
                f"{agent} played only {', '.join(self.by_table(agent))}, so it has no score."
                for agent in self.ranked
                if agent not in scores
            ],
            "In percent, with 95% intervals. At each table, the agent plays alone "
            "against each opponent, in every seat of fixed deals. The score is the mean of all.",
        )

    def _at(self, table: str) -> Section:
        agents = [agent for agent in self.ranked if (agent, table) in self.challenges]
        rates = {agent: self.challenges[agent, table].rates for agent in agents}
        rows = [[agent, *map(rate_text, rates[agent].values())] for agent in agents]
        shares = {(a, other): rate.win_rate for a in agents for other, rate in rates[a].items()}
        fair_share = self.challenges[agents[0], table].fair_share
        measure = "Row's win rate against column"
        return Section(
            f"{table}: a fair share is {fair_share:.1%}",
            Table(["%", *self.opponents], rows),
            [Matrix(table, measure, fair_share, agents, self.opponents, shares)],
        )
