"""Who is ahead, by one level or by several runs of one training."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mutant_experiments.stats.intervals import Estimate, envelope
from mutant_experiments.studies.lab.cells import Level
from mutant_experiments.studies.lab.ladder import TRAINED


@dataclass(frozen=True)
class Advantage:
    """By side. With several runs, a figure is their mean, and its interval holds all of theirs."""

    runs: Sequence[Level]

    @property
    def agent(self) -> str:
        return self.runs[0].name if len(self.runs) == 1 else TRAINED

    @property
    def rates(self) -> list[Estimate]:
        return [*map(envelope, zip(*(run.fairness.rates for run in self.runs), strict=True))]

    @property
    def distances(self) -> list[Estimate]:
        return [*map(envelope, zip(*(run.fairness.distances for run in self.runs), strict=True))]

    @property
    def leader(self) -> int:
        return self._most([each.value for each in self.distances])

    @property
    def last(self) -> int:
        return self._most([-each.value for each in self.distances])

    @property
    def furthest(self) -> int:
        """Of two that mirror each other, the leader."""
        above, below = self.distances[self.leader].value, -self.distances[self.last].value
        return self.leader if above >= below - 1e-9 else self.last

    @property
    def gap(self) -> Estimate:
        """The furthest side's distance, without its sign."""
        distance = self.distances[self.furthest]
        return distance.times(-1) if distance.value < 0 else distance

    @property
    def unfairness(self) -> float:
        return self.gap.value

    @property
    def unfair(self) -> bool:
        return any(distance.sign for distance in self.distances)

    @property
    def bound(self) -> float:
        return max(run.fairness.bound for run in self.runs)

    @property
    def favourites(self) -> dict[str, int]:
        """Each run's leader, if two runs are shown to favour different sides."""
        tops = [(run, Advantage([run]).leader) for run in self.runs]
        leaders = [(run, side) for run, side in tops if run.fairness.leaning(side) > 0]
        pairs = itertools.permutations(leaders, 2)
        if any(side != its and exceeds(one, other, side) for (one, side), (other, its) in pairs):
            return {run.name: side for run, side in leaders}
        return {}

    def to_dict(self) -> dict[str, Any]:
        """In percentage points. A team goes by its first seat."""
        points = self.distances[self.furthest].times(100)
        seat = self.runs[0].cell.variant.rules.sides.index(self.furthest)
        figures = {"points": points.value, "low": points.low, "high": points.high}
        return {"agent": self.agent, "seat": seat, **figures}

    @staticmethod
    def _most(values: list[float]) -> int:
        return values.index(max(values))


def exceeds(one: Level, other: Level, side: int) -> bool:
    """Whether the side is shown to do better with the one than with the other."""
    return one.fairness.distances[side].low > other.fairness.distances[side].high
