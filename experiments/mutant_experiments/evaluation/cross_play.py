"""The result of a tournament with mixed teams: how well each agent plays beside each other one.

Cross-play is the usual test of whether agents can cooperate without having trained together. See Hu
et al. (2020), "'Other-Play' for Zero-Shot Coordination".
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from mutant_env.arrays import Records
from mutant_env.protocol import GameRules
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.evaluation.ranking import Pair
from mutant_experiments.evaluation.schedule import MixedTeamSchedule
from mutant_experiments.reports import Matrix, Report, Section, Table
from mutant_experiments.reports.formatting import (
    leader_text,
    rate_text,
    rules_text,
    signed_points_text,
)
from mutant_experiments.runs.results import Result, Rows
from mutant_experiments.stats.intervals import Estimate, Rate, Sample, difference, mean_rate
from mutant_experiments.stats.scores import side_shares

# With more, the matrix would not fit a screen.
_MAX_AGENTS_IN_TABLE = 12


@dataclass(frozen=True)
class CrossPlay(Result):
    """The results of a tournament with mixed teams, as `tournament` returns them.

    Every team meets the same opponents, which are a table of each agent in turn.

    Attributes:
        folder: The run's folder.
        rules: The rules of the games.
        seed: The schedule's seed.
        games: How many games were played.
        sources: What loads each agent, in the order in which they were given.
        samples: For each (agent, teammate) that the schedule has, that team's scores.
        unfinished_by_team: How many of each such team's games nobody won.
        skipped: For each file of a folder that was not taken for an agent, the reason.

    Example:
        >>> result = tournament(["expert", "ppo"], rules, mixed_teams=True)  # doctest: +SKIP
        >>> print(result.cross_play["expert", "ppo"], result.self_play_gap)  # doctest: +SKIP
    """

    folder: Path
    rules: GameRules
    seed: int
    games: int
    sources: dict[str, str]
    samples: dict[Pair, Sample]
    unfinished_by_team: dict[Pair, int]
    skipped: dict[str, str]

    @classmethod
    def from_outcomes(
        cls, folder: Path, contest: Contest, outcomes: Records, skipped: dict[str, str]
    ) -> Self:
        """Score each team of a contest that has a `MixedTeamSchedule`."""
        schedule, names = contest.schedule, contest.names
        assert isinstance(schedule, MixedTeamSchedule)
        rotations = schedule.rotations
        # The axes are the cycle through all line-ups, the team, the opponent and the rotation.
        winners = outcomes["winners"].reshape(-1, len(schedule.teams), len(names), rotations)
        samples, unfinished = {}, {}
        for index, (agent, teammate) in enumerate(schedule.teams.tolist()):
            team = names[agent], names[teammate]
            # In each rotation, the team holds the side of that number.
            shares = side_shares(winners[:, index], rotations).diagonal(axis1=-2, axis2=-1)
            deal_means = shares.mean(axis=-1).ravel()
            opponents = np.arange(len(deal_means)) % len(names)
            counts = np.ones(len(deal_means), np.int64)
            samples[team] = Sample.from_deals(deal_means, counts, opponents, rotations)
            unfinished[team] = int((winners[:, index] == 0).sum())
        return cls(
            folder=folder,
            rules=contest.rules,
            seed=schedule.seed,
            games=len(outcomes),
            sources={entrant.name: entrant.source for entrant in contest.entrants},
            samples=samples,
            unfinished_by_team=unfinished,
            skipped=skipped,
        )

    @property
    def cross_play(self) -> dict[Pair, Rate]:
        """For every (agent, teammate), the win rate of their team with its 95% interval."""
        return {
            (agent, teammate): self.samples[self._team(agent, teammate)].rate
            for agent in self.sources
            for teammate in self.sources
        }

    @property
    def rates(self) -> dict[str, Rate]:
        """Each agent's mean win rate over all teammates, itself included."""
        return {agent: self._mean_rate(agent, list(self.sources)) for agent in self.sources}

    @property
    def ranked(self) -> list[str]:
        """The agents' names, from the highest of `rates` to the lowest."""
        rates = self.rates
        return sorted(rates, key=lambda agent: -rates[agent].win_rate)

    @property
    def self_play_gap(self) -> Estimate:
        """The mean win rate of the teams of one agent, less that of the mixed teams."""
        unmixed = [sample for team, sample in self.samples.items() if team[0] == team[1]]
        mixed = [sample for team, sample in self.samples.items() if team[0] != team[1]]
        return difference(mean_rate(unmixed).estimate, mean_rate(mixed).estimate)

    @property
    def unfinished(self) -> int:
        """How many games nobody had won at the round limit."""
        return sum(self.unfinished_by_team.values())

    @property
    def fair_share(self) -> float:
        """The win rate that equal teams would each have: one over the number of sides."""
        return 1 / self.rules.side_count

    def tables(self) -> dict[str, Rows]:
        """Return the rows of `summary` and `cross_play`."""
        rates = self.rates
        return {
            "summary": [
                {
                    "name": agent,
                    **vars(rates[agent]),
                    **self._with_itself(agent).estimate.columns("with_itself"),
                    **self._with_others(agent).estimate.columns("with_others"),
                    "source": self.sources[agent],
                }
                for agent in self.ranked
            ],
            "cross_play": [
                {
                    "name": agent,
                    "teammate": teammate,
                    **vars(rate),
                    "unfinished": self.unfinished_by_team[self._team(agent, teammate)],
                }
                for (agent, teammate), rate in self.cross_play.items()
            ],
        }

    def to_dict(self) -> dict[str, Any]:
        """Return the results as plain data, with the agents in the order given."""
        tables = self.tables()
        order = list(self.sources)
        return {
            "games": self.games,
            "unfinished": self.unfinished,
            "agents": sorted(tables["summary"], key=lambda row: order.index(row["name"])),
            "cross_play": tables["cross_play"],
            **self.self_play_gap.columns("self_play_gap"),
            "skipped": [{"name": name, "reason": reason} for name, reason in self.skipped.items()],
            "fair_share": self.fair_share,
            "environment": self.rules.environment,
            "rules": self.rules.to_dict(),
            "seed": self.seed,
            "folder": str(self.folder),
        }

    def report(self) -> Report:
        """Return the matrix, and each agent's win rates with itself and with the others."""
        subtitle = (
            f"{self.games:,} games of {rules_text(self.rules)}, seed {self.seed}; "
            f"{self.unfinished:,} unfinished"
        )
        sections = [self._matrix_section(), self._agents_section()]
        if skipped := [f"{name} {reason}." for name, reason in self.skipped.items()]:
            sections.append(Section("Not taken for agents", findings=skipped))
        title = "Tournament with mixed teams"
        return Report(title, subtitle, sections, self._headline(), self.sources)

    def _headline(self) -> str:
        rates = {agent: rate.estimate for agent, rate in self.rates.items()}
        if not any(rate.value for rate in rates.values()):
            return "Nobody won a game."
        return leader_text(rates, "a mean win rate of {:.1%} over all teammates")

    def _team(self, agent: str, teammate: str) -> Pair:
        """Return a team's key in `samples`. Teams of two are played in only one order."""
        return (agent, teammate) if (agent, teammate) in self.samples else (teammate, agent)

    def _mean_rate(self, agent: str, teammates: list[str]) -> Rate:
        return mean_rate([self.samples[self._team(agent, teammate)] for teammate in teammates])

    def _with_itself(self, agent: str) -> Rate:
        return self._mean_rate(agent, [agent])

    def _with_others(self, agent: str) -> Rate:
        return self._mean_rate(agent, [other for other in self.sources if other != agent])

    def _matrix_section(self) -> Section:
        names, cells = self.ranked, self.cross_play
        rows = [[agent, *(rate_text(cells[agent, other]) for other in names)] for agent in names]
        shares = {team: rate.win_rate for team, rate in cells.items()}
        measure = "Win rate of row with column as its teammate"
        findings = [
            "Every team met the same opponents: copies of each agent in turn. "
            f"A fair share is {self.fair_share:.1%}.",
            "The self-play gap, which is how much more the teams of one agent won than the mixed "
            f"teams, is {signed_points_text(self.self_play_gap)} points.",
        ]
        if self.unfinished:
            findings.append("An unfinished game counts as 0. cross_play.csv has them by team.")
        if len(names) > _MAX_AGENTS_IN_TABLE:
            findings.append("cross_play.csv has the figures of all teams.")
        return Section(
            f"Cross-play: {measure.lower()}",
            Table(["%", *names], rows) if len(names) <= _MAX_AGENTS_IN_TABLE else None,
            [Matrix("cross_play", measure, self.fair_share, names, names, shares)],
            findings,
            "In percent, with 95% intervals over whole deals. The row's agent has one seat of its "
            "side, each in turn, and the column's has the rest.",
        )

    def _agents_section(self) -> Section:
        rates = self.rates
        rows = []
        for agent in self.ranked:
            cells = rates[agent], self._with_itself(agent), self._with_others(agent)
            rows.append([agent, *map(rate_text, cells)])
        return Section(
            "Mean win rate by teammate",
            Table(["%", "Any teammate", "Itself", "The others"], rows),
            method="The first column ranks the agents, since there all have the same teammates.",
        )
