"""Who is ahead, by one level or by several runs of one training."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mutant_experiments.stats.intervals import Estimate, envelope
from mutant_experiments.studies.balance.metrics.fairness import largest_distance
from mutant_experiments.studies.balance.running.conditions import LevelResult
from mutant_experiments.studies.balance.running.skill_levels import TRAINED


@dataclass(frozen=True)
class Advantage:
    """The sides' distances from a fair share, for one level or for several training seeds.

    With several runs, a figure is their mean, and its interval contains all of theirs.
    """

    runs: Sequence[LevelResult]

    @property
    def agent(self) -> str:
        """The level's name, or "trained" for several runs."""
        return self.runs[0].name if len(self.runs) == 1 else TRAINED

    @property
    def rates(self) -> list[Estimate]:
        """Each side's win rate."""
        return [*map(envelope, zip(*(run.fairness.rates for run in self.runs), strict=True))]

    @property
    def distances(self) -> list[Estimate]:
        """Each side's win rate minus the fair share."""
        return [*map(envelope, zip(*(run.fairness.distances for run in self.runs), strict=True))]

    @property
    def turn_order(self) -> list[Estimate] | None:
        """For uneven teams, what each side wins more than its mean over all starting seats."""
        effects = [run.fairness.turn_order for run in self.runs if run.fairness.turn_order]
        if len(effects) < len(self.runs):
            return None
        return [*map(envelope, zip(*effects, strict=True))]

    def furthest_shown(self, sign: int) -> int | None:
        """Find the furthest side that is shown to be above (1) or below (-1) its fair share."""
        sides = [side for side, distance in enumerate(self.distances) if distance.sign == sign]
        return max(sides, key=lambda side: abs(self.distances[side].value), default=None)

    @property
    def leader(self) -> int:
        """The side with the highest win rate, whether or not that is significant."""
        return self._argmax([distance.value for distance in self.distances])

    @property
    def last(self) -> int:
        """The side with the lowest win rate, whether or not that is significant."""
        return self._argmax([-distance.value for distance in self.distances])

    @property
    def furthest(self) -> int:
        """The side furthest from its fair share. Of two that mirror each other, the leader."""
        above, below = self.distances[self.leader].value, -self.distances[self.last].value
        return self.leader if above >= below - 1e-9 else self.last

    @property
    def gap(self) -> Estimate:
        """The largest distance of a side from its fair share."""
        return largest_distance(self.distances)

    @property
    def unfairness(self) -> float:
        """The point estimate of `gap`."""
        return self.gap.value

    @property
    def unfair(self) -> bool:
        """Whether any side's interval excludes the fair share."""
        return any(distance.sign for distance in self.distances)

    @property
    def unfairness_bound(self) -> float:
        """The largest distance that any run's intervals leave possible."""
        return max(run.fairness.unfairness_bound for run in self.runs)

    @property
    def favourites(self) -> dict[str, int]:
        """Each run's leader if two runs are shown to favour different sides, and else empty."""
        leaders = []
        for run in self.runs:
            side = Advantage([run]).leader
            if run.fairness.advantage_sign(side) > 0:
                leaders.append((run, side))
        for (run, side), (other_run, other_side) in itertools.permutations(leaders, 2):
            if side != other_side and exceeds(run, other_run, side):
                return {run.name: side for run, side in leaders}
        return {}

    def to_dict(self) -> dict[str, Any]:
        """Describe the furthest side, in percentage points. A team goes by its first seat."""
        points = self.distances[self.furthest].times(100)
        seat = self.runs[0].condition.variant.rules.sides.index(self.furthest)
        figures = {"points": points.value, "low": points.low, "high": points.high}
        return {"agent": self.agent, "seat": seat, **figures}

    @staticmethod
    def _argmax(values: list[float]) -> int:
        return values.index(max(values))


def exceeds(one: LevelResult, other: LevelResult, side: int) -> bool:
    """Say whether the side's interval at one level lies wholly above that at the other."""
    return one.fairness.distances[side].low > other.fairness.distances[side].high


def favour_different_sides(one: Advantage, other: Advantage) -> bool:
    """Say whether each is shown to favour a side that is shown to do less well in the other."""
    first, second = one.furthest_shown(1), other.furthest_shown(1)
    if first is None or second is None or first == second:
        return False
    return (
        one.distances[first].low > other.distances[first].high
        and other.distances[second].low > one.distances[second].high
    )
