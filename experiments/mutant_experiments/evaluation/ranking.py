"""The statistics of a tournament: win rates, ratings and head-to-head results."""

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
    """The win rates and ratings of a tournament's agents.

    Attributes:
        folder: The run's folder.
        rules: The rules of the games.
        seed: The schedule's seed.
        games: How many games were played.
        unfinished: How many of them nobody won.
        drawn: How many of them all sides shared.
        against_tables: Whether each agent played alone against a table of another.
        sources: What loads each agent, in the order in which they were given.
        rates: Each agent's win rate.
        ratings: Each agent's rating, on the Elo scale.
        seat_effects: What each side adds to a rating.
        pairs: For (agent, opponent), the agent's win rate in the games that both played.
        duels: The agent's score in those games, which is a half if both won equally often.
        gaps: How far the agent's rating is above the opponent's.
        unfinished_by_agent: How many of the games behind each of `rates` were unfinished.
        unfinished_by_pair: The same for each of `pairs`.
    """

    folder: Path
    rules: GameRules
    seed: int
    games: int
    unfinished: int
    drawn: int
    against_tables: bool
    sources: dict[str, str]
    rates: dict[str, Rate]
    ratings: dict[str, Estimate]
    seat_effects: list[Estimate]
    pairs: dict[Pair, Rate]
    duels: dict[Pair, Rate]
    gaps: dict[Pair, Estimate]
    unfinished_by_agent: dict[str, int]
    unfinished_by_pair: dict[Pair, int]

    @classmethod
    def from_outcomes(
        cls, folder: Path, contest: Contest, outcomes: Records, **extra_fields: Any
    ) -> Self:
        """Score a contest's outcomes and fit its ratings. `extra_fields` are a subclass's."""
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
        seated = places.any(axis=2)
        scored = (places & schedule.scored).any(axis=2)
        by_pair = (scored * unfinished) @ seated.T
        return cls(
            folder=folder,
            rules=contest.rules,
            seed=schedule.seed,
            games=len(outcomes),
            unfinished=int((outcomes["winners"] == 0).sum()),
            drawn=int((outcomes["winners"] == 2**contest.rules.side_count - 1).sum()),
            against_tables=schedule.against_tables,
            sources={entrant.name: entrant.source for entrant in contest.entrants},
            rates={name: rate for agent, name in enumerate(names) if (rate := scores.rate(agent))},
            ratings={name: ratings.rating(agent) for agent, name in enumerate(names)},
            seat_effects=[ratings.seat(side) for side in range(schedule.rotations)],
            pairs={
                pair: rate for pair, indices in pairs.items() if (rate := scores.rate(*indices))
            },
            duels={
                pair: rate
                for pair, indices in pairs.items()
                if (rate := scores.head_to_head(*indices))
            },
            gaps={pair: ratings.gap(*indices) for pair, indices in pairs.items()},
            unfinished_by_agent=dict(zip(names, (scored @ unfinished).tolist(), strict=True)),
            unfinished_by_pair={pair: int(by_pair[indices]) for pair, indices in pairs.items()},
            **extra_fields,
        )

    @property
    def fair_share(self) -> float:
        """The win rate that equal agents would each have: one over the number of sides."""
        return 1 / len(self.seat_effects)

    @property
    def ranked(self) -> list[str]:
        """The agents' names, from the highest win rate to the lowest."""
        return sorted(self.rates, key=lambda name: -self.rates[name].win_rate)

    @property
    def cycles(self) -> list[list[str]]:
        """Lists of agents in which each beats the next head to head, and the last the first."""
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
