"""Which sides win more or less than their fair share when equals play."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mutant_env.protocol import GameRules
from mutant_experiments.stats.intervals import Estimate, envelope
from mutant_experiments.studies.balance.metrics.fairness import max_distance
from mutant_experiments.studies.balance.running.conditions import LevelResult
from mutant_experiments.studies.balance.running.skill_levels import TRAINED

# A change of a side's win rate by this much, between tables of equals, is worth a mention.
NOTABLE_SHIFT = 0.02


@dataclass(frozen=True)
class SideBias:
    """Each side's distance from a fair share, at one level or pooled over trained agents.

    Reports and the JSON call this the "advantage". A pooled figure is the mean over the levels, and
    its interval contains all of theirs.

    Attributes:
        levels: One level's result, or those of the agents that were trained with different seeds.
    """

    levels: Sequence[LevelResult]

    @property
    def agent(self) -> str:
        """The level's name, or "trained" for several levels."""
        return self.levels[0].name if len(self.levels) == 1 else TRAINED

    @property
    def rates(self) -> list[Estimate]:
        """Each side's win rate."""
        return [*map(envelope, zip(*(level.fairness.rates for level in self.levels), strict=True))]

    @property
    def distances(self) -> list[Estimate]:
        """Each side's win rate minus the fair share."""
        return [
            *map(envelope, zip(*(level.fairness.distances for level in self.levels), strict=True))
        ]

    @property
    def turn_order(self) -> list[Estimate] | None:
        """For uneven teams, each side's win rate minus its mean win rate over all rotations."""
        effects = [level.fairness.turn_order for level in self.levels if level.fairness.turn_order]
        if len(effects) < len(self.levels):
            return None
        return [*map(envelope, zip(*effects, strict=True))]

    def furthest_significant_side(self, sign: int) -> int | None:
        """Find the furthest side that is shown to be above (1) or below (-1) its fair share."""
        sides = [side for side, distance in enumerate(self.distances) if distance.sign == sign]
        return max(sides, key=lambda side: abs(self.distances[side].value), default=None)

    @property
    def leading_side(self) -> int:
        """The side with the highest win rate, whether or not that is significant."""
        return self._argmax([distance.value for distance in self.distances])

    @property
    def trailing_side(self) -> int:
        """The side with the lowest win rate, whether or not that is significant."""
        return self._argmax([-distance.value for distance in self.distances])

    @property
    def furthest_side(self) -> int:
        """The side furthest from its fair share. Of two that mirror each other, the leading one."""
        above, below = (
            self.distances[self.leading_side].value,
            -self.distances[self.trailing_side].value,
        )
        return self.leading_side if above >= below - 1e-9 else self.trailing_side

    @property
    def max_distance(self) -> Estimate:
        """The largest distance of a side from its fair share."""
        return max_distance(self.distances)

    @property
    def unfairness(self) -> float:
        """The point estimate of `max_distance`, which the JSON has under this name."""
        return self.max_distance.value

    @property
    def unfair(self) -> bool:
        """Whether any side's interval excludes the fair share."""
        return any(distance.sign for distance in self.distances)

    @property
    def unfairness_bound(self) -> float:
        """The largest distance that any level's intervals leave possible."""
        return max(level.fairness.unfairness_bound for level in self.levels)

    @property
    def conflicting_leaders(self) -> dict[str, int]:
        """Each level's leading side, if two are shown to favour different sides, or else empty."""
        leaders = []
        for level in self.levels:
            side = SideBias([level]).leading_side
            if level.fairness.advantage_sign(side) > 0:
                leaders.append((level, side))
        for (level, side), (other_level, other_side) in itertools.permutations(leaders, 2):
            if side != other_side and exceeds(level, other_level, side):
                return {level.name: side for level, side in leaders}
        return {}

    @property
    def widest_spread(self) -> float:
        """The largest difference between two levels in one side's win rate."""
        return max(map(self._spread, range(len(self.rates))))

    @property
    def runs_differ(self) -> bool:
        """Whether two levels are shown to differ in a side's win rate, and by a notable amount."""
        return any(map(self._is_shown_to_vary, range(len(self.rates))))

    @property
    def depends_on_play(self) -> bool:
        """Whether the levels are shown to favour different sides, or to differ notably."""
        return bool(self.conflicting_leaders) or self.runs_differ

    @property
    def most_variable_side(self) -> int:
        """The side whose win rate differs most between levels. A shown difference comes first."""
        return max(
            range(len(self.rates)),
            key=lambda side: (self._is_shown_to_vary(side), round(self._spread(side), 9)),
        )

    def extreme_levels(self, side: int) -> tuple[LevelResult, LevelResult]:
        """Return the levels at which a side wins least and most."""
        ranked = sorted(self.levels, key=lambda level: level.fairness.rates[side].value)
        return ranked[0], ranked[-1]

    def to_dict(self) -> dict[str, Any]:
        """Describe the furthest side, in percentage points. A team goes by its first seat."""
        points = self.distances[self.furthest_side].times(100)
        seat = self.levels[0].condition.variant.rules.sides.index(self.furthest_side)
        figures = {"points": points.value, "low": points.low, "high": points.high}
        return {"agent": self.agent, "seat": seat, **figures}

    def _spread(self, side: int) -> float:
        least, most = self.extreme_levels(side)
        return most.fairness.rates[side].value - least.fairness.rates[side].value

    def _is_shown_to_vary(self, side: int) -> bool:
        return any(
            exceeds(one, other, side)
            and one.fairness.rates[side].value - other.fairness.rates[side].value > NOTABLE_SHIFT
            for one, other in itertools.permutations(self.levels, 2)
        )

    @staticmethod
    def _argmax(values: list[float]) -> int:
        return values.index(max(values))


def side_name(rules: GameRules, side: int) -> str:
    """Name a side by its seats, as in "seat 1" or "team 0+2"."""
    seats = [str(seat) for seat, seat_side in enumerate(rules.sides) if seat_side == side]
    return f"seat {seats[0]}" if len(seats) == 1 else f"team {'+'.join(seats)}"


def exceeds(one: LevelResult, other: LevelResult, side: int) -> bool:
    """Say whether the side's interval at one level lies wholly above that at the other."""
    return one.fairness.distances[side].low > other.fairness.distances[side].high


def favour_different_sides(one: SideBias, other: SideBias) -> bool:
    """Say whether each is shown to favour a side that is shown to do less well in the other."""
    first, second = one.furthest_significant_side(1), other.furthest_significant_side(1)
    if first is None or second is None or first == second:
        return False
    return (
        one.distances[first].low > other.distances[first].high
        and other.distances[second].low > one.distances[second].high
    )
