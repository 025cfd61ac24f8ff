"""What agents scored on a suite with tracks, in fair shares."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from mutant_env.switches import changed_switches, switches_text
from mutant_experiments.evaluation.scorecards import Scorecards
from mutant_experiments.evaluation.suites import STRENGTH, TEAMMATE, UNSEEN
from mutant_experiments.reports import Intervals, Report, Section, Table
from mutant_experiments.reports.formatting import leader_text, rate_text, reward_text
from mutant_experiments.runs.results import Rows
from mutant_experiments.stats.intervals import Estimate, Rate, mean_estimate

_HEADINGS = {
    STRENGTH: "Strength",
    UNSEEN: "Unseen rules and opponents",
    TEAMMATE: "With an unfamiliar teammate",
}


class ExploiterResult(NamedTuple):
    """The best response to an agent that was found, with two players."""

    # Its mean reward, less that of a copy of the agent in its place.
    gain: Estimate
    rate: Rate
    unfinished: int
    # Whether every trained exploiter did worse than a copy of the agent.
    training_failed: bool
    # Whether it was trained as the suite says.
    standard: bool

    @property
    def comparable(self) -> bool:
        """Whether the gain may be cited as the suite's figure."""
        return self.standard and not self.training_failed


@dataclass(frozen=True)
class TrackScorecards(Scorecards):
    """Scores on a suite whose tables are grouped into tracks, such as `suite-v2`."""

    # By agent, if that track was asked for.
    exploited: dict[str, ExploiterResult]

    def scaled_score(self, agent: str, track: str | None = None) -> Estimate | None:
        """Return an agent's score in fair shares, as `Scorecards.scaled_score` describes."""
        if track is None:
            return self._mean([self.scaled_score(agent, name) for name in _HEADINGS])
        return self._mean([self._table_score(agent, table) for table in self._tables_of(track)])

    @property
    def ranked(self) -> list[str]:
        """The agents' names, best first. Those that played fewer tables come last."""

        def sort_key(agent: str) -> tuple[int, float]:
            table_scores = [self._table_score(agent, table) for table in self.by_table(agent)]
            score = self.scaled_score(agent) or mean_estimate([*filter(None, table_scores)])
            return -len(table_scores), -score.value

        return sorted(self.sources, key=sort_key)

    def tables(self) -> dict[str, Rows]:
        """Return the tables, with each row of `by_table` also given in fair shares."""
        tables = super().tables()
        for row in tables["by_table"]:
            agent, table = row["name"], row["table"]
            row["track"] = self.definitions[table].track
            row["fair_share"] = self.challenges[agent, table].fair_share
            row |= _columns("scaled_score", self._table_score(agent, table))
        return tables

    def report(self) -> Report:
        """Return the leaderboard, a section for each track, and any exploitability."""
        played = {self.definitions[table].track for _, table in self.challenges}
        tracks = [self._track_section(track) for track in _HEADINGS if track in played]
        sections = [self._leaderboard()]
        if self._has_whole_track():
            sections.append(Section("Each table: win rate over a fair share", self._by_table()))
        sections += [*tracks, *self._exploitability_sections()]
        scores = {agent: score for agent in self.ranked if (score := self.scaled_score(agent))}
        headline = leader_text(scores, "a score of {:.2f} times a fair share")
        return Report(f"Benchmark {self.suite}", self._subtitle(), sections, headline, self.sources)

    def _figure_text(self, agent: str, part: str | None) -> str:
        return _score_text(self.scaled_score(agent, part))

    def _table_score(self, agent: str, table: str) -> Estimate | None:
        challenge = self.challenges.get((agent, table))
        return challenge.scaled_score if challenge else None

    @staticmethod
    def _mean(estimates: list[Estimate | None]) -> Estimate | None:
        """Return the mean of the estimates, or None if one is missing."""
        return None if None in estimates else mean_estimate([*filter(None, estimates)])

    def _summary_row(self, agent: str) -> dict[str, Any]:
        row = super()._summary_row(agent) | _columns("scaled_score", self.scaled_score(agent))
        for track in _HEADINGS:
            row |= _columns(track, self.scaled_score(agent, track))
            row[f"{track}_comparable"] = self.comparable(agent, track)
        exploited = self.exploited.get(agent)
        row |= _columns("exploiter_win_rate", exploited.rate.estimate if exploited else None)
        row |= _columns("exploiter_gain", exploited.gain if exploited else None)
        row["exploiter_unfinished"] = exploited.unfinished if exploited else None
        row["exploiter_training_failed"] = exploited.training_failed if exploited else None
        return row | {"exploiter_comparable": bool(exploited and exploited.comparable)}

    def _leaderboard(self) -> Section:
        """Show the score and the tracks, or if no agent has played a whole track, the tables."""
        columns: dict[str, str | None] = {"Score": None} | {t.capitalize(): t for t in _HEADINGS}
        rows = [
            [agent, *(self._figure_text(agent, part) for part in columns.values())]
            for agent in self.ranked
        ]
        table = Table(["Agent", *columns], rows) if self._has_whole_track() else self._by_table()
        scores = {agent: score for agent in self.ranked if (score := self.scaled_score(agent))}
        return Section(
            "Leaderboard: win rate over a fair share",
            table,
            [Intervals("scores", "Scaled score", 1, scores, percent=False)] if scores else [],
            [*self._absence_notes(), *self._citation_notes()],
            "With 95% intervals. A fair share is 1. A table's figure is the mean over its "
            "opponents, a track's is the mean over its tables, and the score is the tracks' mean.",
        )

    def _has_whole_track(self) -> bool:
        return any(self.scaled_score(agent, track) for agent in self.sources for track in _HEADINGS)

    def _by_table(self) -> Table:
        """Tabulate each agent's figure at each table that was played."""
        played = {table for _, table in self.challenges}
        agents = self.ranked
        rows = [
            [table, *(self._figure_text(agent, table) for agent in agents)]
            for table in self.definitions
            if table in played
        ]
        return Table(["Table", *agents], rows)

    def _track_section(self, track: str) -> Section:
        rows, findings = [], []
        for name in self._tables_of(track):
            table = self.definitions[name]
            challenges = [self.challenges.get((agent, name)) for agent in self.ranked]
            for opponent in table.opponents if any(challenges) else ():
                rates = (
                    rate_text(challenge.rates[opponent] if challenge else None)
                    for challenge in challenges
                )
                rows.append([f"{name} {opponent}", f"{100 / table.rules.side_count:.1f}", *rates])
            if any(challenges) and changed_switches(table.rules).keys() - {"players", "teams"}:
                findings.append(f"{name} has {switches_text(changed_switches(table.rules))}.")
        if track == TEAMMATE:
            findings.append(
                "The teammate is weaker than the opponents, so a fair share is not the mark of an "
                "equal here. Compare the agents with each other instead."
            )
        heading = f"{_HEADINGS[track]}: win rates in percent"
        return Section(
            heading, Table(["Table and opponent", "Fair", *self.ranked], rows), [], findings
        )

    def _exploitability_sections(self) -> list[Section]:
        rows = [
            [
                agent,
                reward_text(exploiter.gain),
                f"{exploiter.rate.win_rate:.1%}",
                f"{exploiter.unfinished / exploiter.rate.games:.1%}",
            ]
            for agent, exploiter in self.exploited.items()
        ]
        findings = [
            "The gain is the best response's mean reward with two players, less what a copy of the "
            "agent gets in its place. Lower is better, and a better response may exist. It is no "
            "part of the score."
        ]
        for agent, exploiter in self.exploited.items():
            if exploiter.training_failed:
                findings.append(
                    f"Training failed against {agent}: every trained exploiter does worse than a "
                    "copy of it, so do not cite its gain."
                )
        if not all(exploiter.standard for exploiter in self.exploited.values()):
            findings.append("These exploiters are not the suite's, so do not cite their figures.")
        table = Table(["Agent", "Best response's gain", "Its win rate", "Unfinished"], rows)
        return [Section("Exploitability", table, findings=findings)] if rows else []


def _score_text(score: Estimate | None) -> str:
    return f"{score.value:.2f} ±{max(score.margin, 0.01):.2f}" if score else ""


def _columns(name: str, estimate: Estimate | None) -> dict[str, Any]:
    return estimate.columns(name) if estimate else dict.fromkeys(Estimate(0, 0, 0).columns(name))
