"""What agents scored on the suite."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mutant_env.errors import InputError, check_choice, option
from mutant_experiments.evaluation.challenges import Challenge
from mutant_experiments.evaluation.suites import SuiteTable
from mutant_experiments.reports import Intervals, Matrix, Report, Section, Table
from mutant_experiments.reports.formatting import (
    join_with_and,
    leader_text,
    percent_text,
    rate_text,
)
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
            track: "strength", "unseen" or "teammate", or the name of one table. The default is the
                mean of the three tracks.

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

    def comparable(self, agent: str, part: str | None = None) -> bool:
        """Return whether an agent's figure may be cited, and compared with those of other runs.

        A table has the same games whichever other tables are played, so each table and each track
        is comparable on its own.

        Args:
            agent: The agent's name in this run.
            part: The name of a table or a track. The default is the whole suite.

        Returns:
            True if it played every table of that part, with the suite's number of games.

        Raises:
            InputError: There is no such agent, table or track.
        """
        check_choice("agent", agent, self.sources)
        tables = self.definitions if part is None else self._tables_of(part)
        return self.standard and all((agent, table) in self.challenges for table in tables)

    def citation(self, agent: str, part: str | None = None) -> str:
        """Return a sentence for a paper, with the suite's version, a figure and its interval.

        Args:
            agent: The agent's name in this run.
            part: The name of a table or a track. The default is the whole suite, or if the agent
                did not play all of it, each track that it played whole and each other table.

        Returns:
            The sentence.

        Raises:
            InputError: The figure is not `comparable`, or there is no such agent, table or track.
        """
        source = f"{self.suite} of mutant-env"
        if part is None and self.comparable(agent):
            parts = ", ".join(f"{p} {self._figure_text(agent, p)}" for p in self._main_parts())
            return f"{agent} scores {self._figure_text(agent, None)} on {source} ({parts})."
        if not self.standard:
            raise InputError(
                f"a run with {option('games', None)} has no figures to cite, since it does not "
                f"play the number of games of {self.suite}"
            )
        if part is not None and not self.comparable(agent, part):
            raise InputError(f"{agent} has not played all of {part}, so it has no figure to cite")
        figures = [
            f"{self._figure_text(agent, name)} on the {self._part_kind(name)} {name}"
            for name in ([part] if part else self._largest_comparable_parts(agent))
        ]
        return f"In {source}, {agent} scores {join_with_and(figures)}."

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
                    "comparable": self.comparable(name, table),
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
        sections = [self._leaderboard(), *tables]
        scores = {
            agent: self.score(agent).estimate for agent in self.ranked if self.complete(agent)
        }
        headline = leader_text(scores, "a score of {:.1%}")
        return Report(f"Benchmark {self.suite}", self._subtitle(), sections, headline, self.sources)

    def _tracks(self) -> list[str]:
        return list(dict.fromkeys(t.track for t in self.definitions.values() if t.track))

    def _main_parts(self) -> list[str]:
        """Return the parts of which the score is the mean: the tracks, or else the tables."""
        return self._tracks() or list(self.definitions)

    def _tables_of(self, part: str) -> list[str]:
        """Return a track's tables, or for a table, only itself."""
        check_choice("table or track", part, [*self._tracks(), *self.definitions])
        return [name for name, table in self.definitions.items() if part in (name, table.track)]

    def _part_kind(self, part: str) -> str:
        return "table" if part in self.definitions else "track"

    def _largest_comparable_parts(self, agent: str) -> list[str]:
        """Return the tracks that an agent played whole, and then its tables outside them."""
        tracks = [track for track in self._tracks() if self.comparable(agent, track)]
        tables = [t for t in self.by_table(agent) if self.definitions[t].track not in tracks]
        return [*tracks, *tables]

    def _figure_text(self, agent: str, part: str | None) -> str:
        """Write an agent's figure for one table, or with None its score."""
        rate = self.score(agent) if part is None else self.by_table(agent)[part]
        return percent_text(rate.estimate).replace(" ", "% ", 1)

    def _citation_notes(self) -> list[str]:
        return [f"To cite: {self.citation(agent)}" for agent in self.ranked if self.standard]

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
            played = ", ".join(self.by_table(agent))
            lines.append(f"{agent} played only {played}, so it has no score for the whole suite.")
            for table, reason in list(self.sat_out[agent].items())[:1]:
                lines[-1] += f" It sat out {table}: {reason.splitlines()[0].split('. ')[0]}"
        return lines

    def _summary_row(self, agent: str) -> dict[str, Any]:
        return {
            "name": agent,
            **vars(self.score(agent)),
            "tables": " ".join(self.by_table(agent)),
            "comparable": self.comparable(agent),
            "source": self.sources[agent],
            "citation": self.citation(agent) if self.standard else None,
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
            [*self._absence_notes(), *self._citation_notes()],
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
