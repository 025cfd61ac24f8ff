"""What agents scored on a suite with tracks, in fair shares."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from mutant_env.errors import InputError, check_choice
from mutant_env.switches import changed_switches, switches_text
from mutant_experiments.evaluation.scorecards import Scorecards
from mutant_experiments.evaluation.suites import STRENGTH, TEAMMATE, UNSEEN
from mutant_experiments.reports import Intervals, Report, Section, Table
from mutant_experiments.reports.formatting import rate_text, reward_text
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
        tables = self._track_tables(check_choice("track", track, _HEADINGS))
        return self._mean([self._table_score(agent, table) for table in tables])

    @property
    def ranked(self) -> list[str]:
        """The agents' names, best first. Those without a score come last, in the order given."""
        scores = {agent: self.scaled_score(agent) for agent in self.sources}
        return sorted(scores, key=lambda a: -score.value if (score := scores[a]) else 1)

    def citation(self, agent: str) -> str:
        """Return a sentence that reports an agent's scores on the whole, standard suite."""
        if not (self.standard and (score := self.scaled_score(agent))):
            raise InputError(f"{agent} has not played the whole of {self.suite}")
        tracks = ", ".join(f"{t} {_score_text(self.scaled_score(agent, t))}" for t in _HEADINGS)
        return f"{agent} scores {_score_text(score)} on {self.suite} of mutant-env ({tracks})."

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
        sections = [self._leaderboard(), *tracks, *self._exploitability_sections()]
        return Report(f"Benchmark {self.suite}", self._subtitle(), sections)

    def _track_tables(self, track: str) -> list[str]:
        return [name for name, table in self.definitions.items() if table.track == track]

    def _table_score(self, agent: str, table: str) -> Estimate | None:
        challenge = self.challenges.get((agent, table))
        return challenge.mean.estimate.times(1 / challenge.fair_share) if challenge else None

    @staticmethod
    def _mean(estimates: list[Estimate | None]) -> Estimate | None:
        """Return the mean of the estimates, or None if one is missing."""
        return None if None in estimates else mean_estimate([*filter(None, estimates)])

    def _summary_row(self, agent: str) -> dict[str, Any]:
        row = super()._summary_row(agent) | _columns("scaled_score", self.scaled_score(agent))
        for track in _HEADINGS:
            row |= _columns(track, self.scaled_score(agent, track))
        exploited = self.exploited.get(agent)
        row |= _columns("exploiter_win_rate", exploited.rate.estimate if exploited else None)
        row |= _columns("exploiter_gain", exploited.gain if exploited else None)
        row["exploiter_unfinished"] = exploited.unfinished if exploited else None
        row["exploiter_training_failed"] = exploited.training_failed if exploited else None
        return row | {"exploiter_comparable": bool(exploited and exploited.comparable)}

    def _leaderboard(self) -> Section:
        rows = [
            [agent, *(_score_text(self.scaled_score(agent, track)) for track in (None, *_HEADINGS))]
            for agent in self.ranked
        ]
        scores = {agent: score for agent in self.ranked if (score := self.scaled_score(agent))}
        return Section(
            "Leaderboard: win rate over a fair share",
            Table(["Agent", "Score", *map(str.capitalize, _HEADINGS)], rows),
            [Intervals("scores", "Scaled score", 1, scores, percent=False)] if scores else [],
            [
                *self._absence_notes(),
                *(f"To cite: {self.citation(a)}" for a in scores if self.standard),
            ],
            "With 95% intervals. A fair share is 1. A table's figure is the mean over its "
            "opponents, a track's is the mean over its tables, and the score is the tracks' mean.",
        )

    def _track_section(self, track: str) -> Section:
        rows, findings = [], []
        for name in self._track_tables(track):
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
