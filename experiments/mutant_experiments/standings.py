"""What a tournament found."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from mutant_env.arrays import Records
from mutant_env.protocol import GameRules
from mutant_experiments.cycles import shortest_cycles
from mutant_experiments.intervals import Estimate, Rate, Scores
from mutant_experiments.parts import Parts
from mutant_experiments.ratings import fit_ratings
from mutant_experiments.reports import Report
from mutant_experiments.results import Result, Rows

Pair = tuple[str, str]


@dataclass(frozen=True)
class Standings(Result):
    folder: Path
    rules: GameRules
    seed: int
    games: int
    unfinished: int
    # Whether each agent played alone against a table of another.
    against_tables: bool
    # In the order in which the agents were given.
    sources: dict[str, str]
    rates: dict[str, Rate]
    ratings: dict[str, Estimate]
    # In rating points, for each side.
    seat_effects: list[Estimate]
    # For (agent, opponent): the agent's rate in the games where that opponent sat at the table,
    pairs: dict[Pair, Rate]
    # its score there, which is a half if both won equally often,
    duels: dict[Pair, Rate]
    # and how far its rating is above the opponent's.
    gaps: dict[Pair, Estimate]

    @classmethod
    def of(cls, folder: Path, parts: Parts, outcomes: Records, **more: Any) -> Self:
        schedule, names = parts.schedule, parts.names
        scores = Scores.of(schedule, outcomes)
        ratings = fit_ratings(scores, np.random.default_rng(schedule.seed))
        pairs = {
            (names[a], names[b]): (a, b) for a, b in itertools.permutations(range(len(names)), 2)
        }
        return cls(
            folder=folder,
            rules=parts.rules,
            seed=schedule.seed,
            games=len(outcomes),
            unfinished=int((outcomes["winners"] == 0).sum()),
            against_tables=schedule.against_tables,
            sources={entrant.name: entrant.source for entrant in parts.entrants},
            rates={name: rate for agent, name in enumerate(names) if (rate := scores.rate(agent))},
            ratings={name: ratings.rating(agent) for agent, name in enumerate(names)},
            seat_effects=[ratings.seat(side) for side in range(schedule.rotations)],
            pairs={pair: rate for pair, both in pairs.items() if (rate := scores.rate(*both))},
            duels={pair: rate for pair, both in pairs.items() if (rate := scores.duel(*both))},
            gaps={pair: ratings.gap(*both) for pair, both in pairs.items()},
            **more,
        )

    @property
    def fair_share(self) -> float:
        return 1 / len(self.seat_effects)

    @property
    def ranked(self) -> list[str]:
        """The agents, best first."""
        return sorted(self.rates, key=lambda name: -self.rates[name].win_rate)

    @property
    def cycles(self) -> list[list[str]]:
        """Each agent of a cycle beats the next one head to head, and the last beats the first."""
        names = self.ranked
        beats = np.array([[self._beats(a, b) for b in names] for a in names])
        return [[names[agent] for agent in cycle] for cycle in shortest_cycles(beats)]

    @property
    def indistinct(self) -> list[Pair]:
        """Pairs whose ratings the games cannot tell apart."""
        pairs = itertools.combinations(self.ranked, 2)
        return [pair for pair in pairs if self.gaps[pair].low <= 0 <= self.gaps[pair].high]

    @property
    def undecided(self) -> list[Pair]:
        """Pairs of which neither is shown to beat the other head to head."""
        pairs = itertools.combinations(self.ranked, 2)
        return [(a, b) for a, b in pairs if not (self._beats(a, b) or self._beats(b, a))]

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
        from mutant_experiments.reports.tournament import tournament_report

        return tournament_report(self)

    def _beats(self, agent: str, other: str) -> bool:
        return (agent, other) in self.duels and self.duels[agent, other].low > 0.5
