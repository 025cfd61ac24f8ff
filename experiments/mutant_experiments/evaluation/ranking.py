"""What a tournament found."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from mutant_env.arrays import Records
from mutant_env.protocol import GameRules
from mutant_experiments.evaluation.contests import Contest
from mutant_experiments.stats.intervals import Estimate, Rate
from mutant_experiments.stats.ratings import fit_ratings, shortest_cycles
from mutant_experiments.stats.scores import Scores

Pair = tuple[str, str]


@dataclass(frozen=True)
class Ranking:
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
    # How many of the games behind each of `rates` and of `pairs` were unfinished.
    unfinished_by_agent: dict[str, int]
    unfinished_by_pair: dict[Pair, int]

    @classmethod
    def from_outcomes(cls, folder: Path, contest: Contest, outcomes: Records, **more: Any) -> Self:
        schedule, names = contest.schedule, contest.names
        scores = Scores.from_outcomes(schedule, outcomes)
        ratings = fit_ratings(scores, np.random.default_rng(schedule.seed))
        pairs = {
            (names[a], names[b]): (a, b) for a, b in itertools.permutations(range(len(names)), 2)
        }
        # For each line-up: its unfinished games, the agents in it, and those that it scores.
        lineups = schedule.lineup_indices(np.flatnonzero(outcomes["winners"] == 0))
        unfinished = np.bincount(lineups, minlength=len(schedule.lineups))
        places = schedule.lineups == np.arange(len(names))[:, None, None]
        seated, scored = places.any(axis=2), (places & schedule.scored).any(axis=2)
        by_pair = (scored * unfinished) @ seated.T
        return cls(
            folder=folder,
            rules=contest.rules,
            seed=schedule.seed,
            games=len(outcomes),
            unfinished=int((outcomes["winners"] == 0).sum()),
            against_tables=schedule.against_tables,
            sources={entrant.name: entrant.source for entrant in contest.entrants},
            rates={name: rate for agent, name in enumerate(names) if (rate := scores.rate(agent))},
            ratings={name: ratings.rating(agent) for agent, name in enumerate(names)},
            seat_effects=[ratings.seat(side) for side in range(schedule.rotations)],
            pairs={pair: rate for pair, both in pairs.items() if (rate := scores.rate(*both))},
            duels={
                pair: rate for pair, both in pairs.items() if (rate := scores.head_to_head(*both))
            },
            gaps={pair: ratings.gap(*both) for pair, both in pairs.items()},
            unfinished_by_agent=dict(zip(names, (scored @ unfinished).tolist(), strict=True)),
            unfinished_by_pair={pair: int(by_pair[both]) for pair, both in pairs.items()},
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

    def _beats(self, agent: str, other: str) -> bool:
        return (agent, other) in self.duels and self.duels[agent, other].low > 0.5
