"""What agents scored on the suite."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mutant_env import InputError
from mutant_experiments.evaluation.challenges import Challenge
from mutant_experiments.evaluation.suites import SuiteTable
from mutant_experiments.reports import Intervals, Matrix, Report, Section, Table
from mutant_experiments.reports.formatting import rate_text
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.stats.intervals import Estimate, Rate, mean_rate


@dataclass(frozen=True)
class Scorecards(Result):
    """The scores of agents on a benchmark suite, as `suite` returns them.

    Attributes:
        folder: The run's folder.
        suite: The suite's version, such as "suite-v1".
        standard: Whether the suite's own number of games was played.
        definitions: All of the suite's tables by name, played or not.
        sources: What loads each agent, by its name.
        challenges: The results, by agent and table.
        sat_out: By agent and then by table, why it did not play there.

    Example:
        >>> cards = suite(["heuristic"])  # doctest: +SKIP
        >>> cards.by_table("heuristic")["3p"].win_rate  # doctest: +SKIP
    """

    folder: Path
    suite: str
    standard: bool
    definitions: dict[str, SuiteTable]
    sources: dict[str, str]
    challenges: dict[tuple[str, str], Challenge]
    sat_out: dict[str, dict[str, str]]

    def by_table(self, agent: str) -> dict[str, Rate]:
        """Return an agent's mean win rate at each table that it played.

        Args:
            agent: The agent's name in this run.

        Returns:
            By table, the mean over its opponents, with a 95% interval.
        """
        return {
            table: challenge.mean
            for (name, table), challenge in self.challenges.items()
            if name == agent
        }

    def score(self, agent: str) -> Rate:
        """Return an agent's mean win rate over all opponents, at the tables that it played.

        Args:
            agent: The agent's name in this run.

        Returns:
            The mean, with a 95% interval. It compares with others only if the agent is `complete`.
        """
        played = (self.challenges[agent, table] for table in self.by_table(agent))
        return mean_rate([sample for challenge in played for sample in challenge.samples.values()])

    def scaled_score(self, agent: str, track: str | None = None) -> Estimate | None:
        """Return an agent's score in fair shares, on a suite that has tracks.

        Args:
            agent: The agent's name in this run.
            track: "strength", "unseen" or "teammate". The default is the mean of the three.

        Returns:
            An estimate with `value`, `low` and `high`, where 1 is a fair share. It is None unless
                the agent played all the tables that it covers.

        Raises:
            InputError: The suite has no tracks, as `suite-v1` has none, or the track is unknown.
        """
        raise InputError(f"{self.suite} has no scaled score; use score, or suite-v2")

    def complete(self, agent: str) -> bool:
        """Return whether an agent played every table of the suite.

        Args:
            agent: The agent's name in this run.

        Returns:
            False if it sat out a table, or if only some tables were asked for.
        """
        return len(self.by_table(agent)) == len(self.definitions)

    @property
    def ranked(self) -> list[str]:
        """The agents' names, best first. Those that did not play every table come last."""
        return sorted(self.sources, key=lambda a: (not self.complete(a), -self.score(a).win_rate))

    def tables(self) -> dict[str, Rows]:
        """Return the rows of `summary`, `by_table` and `head_to_head`."""
        challenges = self.challenges.items()
        return {
            "summary": [self._summary_row(agent) for agent in self.ranked],
            "by_table": [
                {
                    "name": name,
                    "table": table,
                    **vars(challenge.mean),
                    "unfinished": challenge.unfinished,
                }
                for (name, table), challenge in challenges
            ],
            "head_to_head": [
                {"name": name, "table": table, "opponent": opponent, **vars(rate)}
                for (name, table), challenge in challenges
                for opponent, rate in challenge.rates.items()
            ],
        }

    def to_dict(self) -> dict[str, Any]:
        """Return the scores as plain data, with the agents in the order given."""
        tables = self.tables()
        return {
            "suite": self.suite,
            "standard": self.standard,
            "games": sum(row["games"] for row in tables["by_table"]),
            "unfinished": sum(row["unfinished"] for row in tables["by_table"]),
            "agents": [self._summary_row(agent) for agent in self.sources],
            "by_table": tables["by_table"],
            "head_to_head": tables["head_to_head"],
            "sat_out": [
                {"name": name, "table": table, "reason": reason}
                for name, reasons in self.sat_out.items()
                for table, reason in reasons.items()
            ],
            "folder": str(self.folder),
        }

    def report(self) -> Report:
        """Return the leaderboard, followed by a section for each table."""
        played = {table for _, table in self.challenges}
        tables = [self._table_section(table) for table in self.definitions if table in played]
        return Report(f"Benchmark {self.suite}", self._subtitle(), [self._leaderboard(), *tables])

    def _subtitle(self) -> str:
        totals = self.to_dict()
        subtitle = f"{totals['games']:,} games; {totals['unfinished']:,} unfinished"
        if not self.standard:
            subtitle += ". That is not the suite's number, so do not cite these as its figures"
        return subtitle

    def _absence_notes(self) -> list[str]:
        """Say of each incomplete agent what it played, and why it first sat out."""
        lines = []
        for agent in (agent for agent in self.ranked if not self.complete(agent)):
            lines.append(
                f"{agent} played only {', '.join(self.by_table(agent))}, so it has no score."
            )
            for table, reason in list(self.sat_out[agent].items())[:1]:
                lines[-1] += f" It sat out {table}: {reason.splitlines()[0].split('. ')[0]}"
        return lines

    def _summary_row(self, agent: str) -> dict[str, Any]:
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
            rates = [scores.get(agent), *map(self.by_table(agent).get, self.definitions)]
            rows.append([agent, *map(rate_text, rates)])
        estimates = {agent: score.estimate for agent, score in scores.items()}
        return Section(
            "Leaderboard: mean win rate",
            Table(["%", "Score", *self.definitions], rows),
            [Intervals("scores", "Score", None, estimates)] if scores else [],
            self._absence_notes(),
            "In percent, with 95% intervals. At each table, the agent plays alone "
            "against each opponent, in every seat of fixed deals. The score is the mean of all.",
        )

    def _table_section(self, table: str) -> Section:
        agents = [agent for agent in self.ranked if (agent, table) in self.challenges]
        rates = {agent: self.challenges[agent, table].rates for agent in agents}
        rows = [[agent, *map(rate_text, rates[agent].values())] for agent in agents]
        shares = {(a, other): rate.win_rate for a in agents for other, rate in rates[a].items()}
        fair_share = self.challenges[agents[0], table].fair_share
        opponents = self.definitions[table].opponents
        measure = "Row's win rate against column"
        return Section(
            f"{table}: a fair share is {fair_share:.1%}",
            Table(["%", *opponents], rows),
            [Matrix(table, measure, fair_share, agents, opponents, shares)],
        )
